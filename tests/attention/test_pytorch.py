"""Attention at full size against PyTorch's, on an NVIDIA GPU."""

from dataclasses import replace

import numpy as np
import torch
from attention_problem import UNITS, plain_problem
from harness import ProgramTest
from torch.nn.attention.bias import causal_lower_right
from torch.nn.functional import scaled_dot_product_attention

# The batch, the heads of q and of k, the queries, the keys, the head size, and whether it is causal.
SHAPES = [
    (1, 2, 1, 32768, 32768, 128, True),
    (2, 16, 16, 2048, 2048, 128, False),
    (4, 16, 16, 1024, 1024, 64, True),
    (4, 32, 8, 1, 8192, 128, False),
    (2, 32, 8, 300, 1500, 96, True),
    (2, 8, 8, 4096, 77, 40, False),
    (8, 16, 16, 257, 257, 80, False),
    (1, 8, 2, 1000, 1000, 256, True),
]


class AgainstPyTorch(ProgramTest):
    def test_shapes(self) -> None:
        """PyTorch works in f32, on the same rounded inputs."""
        for number, (batch, heads, key_heads, queries, keys, dim, causal) in enumerate(SHAPES):
            kind = ("f16", "bf16")[number % 2]
            shapes = (batch, heads, queries, dim), (batch, key_heads, keys, dim)
            problem = replace(plain_problem(self.random, kind, *shapes), causal=causal)
            with self.subTest(problem.text(), shapes=shapes):
                got = self.compute(problem.text(), **problem.arrays)
                q, k, v = (torch.from_numpy(problem.arrays[name]).cuda().float() for name in "qkv")
                k, v = (x.repeat_interleave(heads // key_heads, dim=1) for x in (k, v))
                mask = causal_lower_right(queries, keys) if causal else None
                wanted = scaled_dot_product_attention(q, k, v, mask).cpu().numpy()
                errors = np.linalg.norm(got - wanted, axis=-1) / np.linalg.norm(wanted, axis=-1)
                self.assertLess(errors.max(), 2 * UNITS[kind])
