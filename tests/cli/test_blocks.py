"""The examples' transformer and ResNet blocks, against NumPy."""

import subprocess
from pathlib import Path

import numpy as np
import numpy.typing as npt
from harness import PROGRAM, Array, ProgramTest
from oracle import Sizes, square


def rms_norm(x: Array) -> Array:
    return np.asarray(x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-6))


class Blocks(ProgramTest):
    def record(self, example: str, dtype: npt.DTypeLike, shapes: list[Sizes]) -> list[Array]:
        """Runs an example, and cuts what it saved into arrays."""
        path = self.folder / "record"
        subprocess.run([Path(PROGRAM).with_name(f"example_{example}"), path], check=True)
        ends = np.cumsum([np.prod(shape) for shape in shapes])
        pieces = np.split(np.fromfile(path, dtype), ends[:-1])
        return [piece.reshape(shape) for piece, shape in zip(pieces, shapes)]

    def test_transformer(self) -> None:
        tokens, width, head, hidden = 19, 96, 16, 200
        shapes: list[Sizes] = [(tokens, width), (160, width), (160,), (width, width)]
        shapes += [(hidden, width), (hidden, width), (width, hidden), (tokens, width)]
        x, w_qkv, bias, w_out, w_up, w_gate, w_down, got = self.record(
            "transformer_block", np.float32, shapes
        )
        x = x.astype(np.float64)
        heads = (rms_norm(x) @ w_qkv.T + bias).reshape(tokens, -1, head).swapaxes(0, 1)
        q, k, v = heads[:6], heads[6:8].repeat(3, 0), heads[8:].repeat(3, 0)
        weights = np.tril(np.exp(q @ k.swapaxes(1, 2) / np.sqrt(head)))
        mixed = weights / weights.sum(-1, keepdims=True) @ v
        x += mixed.swapaxes(0, 1).reshape(tokens, width) @ w_out.T
        gate, up = rms_norm(x) @ w_gate.T, rms_norm(x) @ w_up.T
        self.assert_close(got, x + (gate / (1 + np.exp(-gate)) * up) @ w_down.T)

    def test_resnet(self) -> None:
        shapes: list[Sizes] = [(2, 14, 14, 32)]
        for filters in ((64, 1, 1, 32), (16, 1, 1, 32), (16, 3, 3, 16), (64, 1, 1, 16)):
            shapes += [filters, (filters[0], 1, 1, 1), (filters[0], 1, 1, 1)]
        record = self.record("resnet_block", np.float16, [*shapes, (2, 7, 7, 64)])
        x, *parameters, got = (np.moveaxis(array, -1, 1) for array in record)

        def layer(image: Array, stride: int) -> Array:
            w, scale, shift = (parameters.pop(0) for _ in range(3))
            conv = square(image.shape[-1], w.shape[-1], stride, w.shape[-1] // 2)
            return np.asarray(conv.forward(image, w) * scale[:, 0] + shift[:, 0])

        shortcut = layer(x, 2)
        spatial = layer(layer(x, 1).clip(0), 2).clip(0)
        self.assert_close(got, (layer(spatial, 1) + shortcut).clip(0), np.float16)
