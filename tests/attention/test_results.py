"""Attention against NumPy in f64.

CLGEMM_TEST_SEED gives other random problems, and CLGEMM_TEST_ENTRIES picks entries by a pattern.
"""

import os
import re
import zlib
from dataclasses import replace

import numpy as np
from attention_problem import UNITS, Problem, plain_problem, random_problem, rounded
from harness import FALLBACK, Array, ProgramTest

SEED = int(os.environ.get("CLGEMM_TEST_SEED", "1"))
ENTRIES = os.environ.get("CLGEMM_TEST_ENTRIES", "")
PORTABLE = [f"attention-fma-{tile}" for tile in ("64x32", "32x32", "32x32-thin", "32x16", "16x16")]
PORTABLE += [f"attention-decode-{rows}" for rows in (1, 2, 4, 8)] + ["attention-plain"]
DIM, QUERIES, KEYS = 64, 70, 392


class Attention(ProgramTest):
    recipe = ""

    def options(self) -> list[str]:
        return ["--recipe", self.recipe, "--no-fallback"] if self.recipe else FALLBACK

    def outputs(self, problem: Problem) -> tuple[Array, Array]:
        words = [*problem.text().split(), *self.save(**problem.arrays), "log_sum_exp=sums.npy"]
        self.clgemm("run", *words, *self.options(), "-o", "out.npy")
        return self.load("out.npy"), self.load("sums.npy")

    def check(self, problem: Problem) -> Array:
        """Operands that are expanded or scaled may be rounded, which moves the scores."""
        output, log_sum_exp = self.outputs(problem)
        wanted = problem.solve()
        unit = UNITS[problem.kind] * (8 if "b_type" in problem.words else 2.5)
        note = (
            f"{problem.text()} {self.recipe} { ({n: x.shape for n, x in problem.arrays.items()}) }"
        )
        self.assertEqual(output.shape, wanted.output.shape)
        excess = np.abs(output - wanted.output) - unit * wanted.magnitudes
        self.assertLessEqual(excess.max(), 1e-7, note)  # NaN fails too
        np.testing.assert_allclose(log_sum_exp, wanted.log_sum_exp, 1e-6, unit, err_msg=note)
        return output

    def takes(self, problem: Problem) -> bool:
        """Whether the recipe is legal for the problem."""
        try:
            self.outputs(problem)
        except AssertionError as failure:
            if "the recipe cannot run this problem" not in str(failure):
                raise
            return False
        return True

    def usual(self, kind: str = "f16") -> Problem:
        """Sizes, lengths, causal masking and windows are arguments, so these share a program."""
        # With tiles of few rows, the larger one would pass a CPU's widest grid.
        heads, queries = (2, 24) if "decode" in self.recipe else (4, QUERIES)
        shapes = (3, heads, queries, DIM), (3, heads // 2, KEYS, DIM)
        problem = plain_problem(self.random, kind, *shapes)
        return problem.having(lengths=np.full(3, KEYS, np.int32))

    def check_hidden_keys(self, kind: str) -> None:
        problem = self.usual(kind)
        lengths = np.array([KEYS - 3, problem.arrays["q"].shape[2] - 20, 0], np.int32)
        for sequence, length in enumerate(lengths):
            problem.arrays["k"][sequence, :, length:] = np.nan
            problem.arrays["v"][sequence, :, length:] = np.nan
        problem = problem.having(lengths=lengths)
        self.assertFalse(self.check(problem)[2].any())
        self.assertFalse(self.check(replace(problem, causal=True))[1, :, :20].any())
        output = self.check(replace(problem, window=150))
        self.assertEqual(self.outputs(replace(problem, window=150))[0].tobytes(), output.tobytes())

    def check_large_scores(self, kind: str) -> None:
        """Whole numbers make the products exact. The scores rise along the keys, or fall."""
        problem = self.usual(kind)
        q, k = (np.sign(problem.arrays[name]) for name in "qk")
        q[..., 0] = 1
        for size in (4.0, 2.0**15):
            for slope in (1, -1):
                k[..., 0] = slope * (np.arange(KEYS) // 4)
                sized = problem.having(q=rounded(q * size, kind), k=rounded(k * 512, kind))
                self.check(replace(sized, scale=2.0**-11 if size == 4 else 1))


class Promises(Attention):
    """With the kernels that the selector chooses."""

    def test_hidden_keys_and_rows_without_keys(self) -> None:
        self.check_hidden_keys("f16")

    def test_large_scores(self) -> None:
        self.check_large_scores("f16")

    def test_soft_caps_of_any_size(self) -> None:
        problem = self.usual()
        for softcap in (0.01, 4, 50, 256, 1e7):
            for scale in (1e-4, 0.125, 1e4 if softcap < 10 else 1):
                self.check(replace(problem, softcap=softcap, scale=scale))

    def test_unused_pages(self) -> None:
        problem = plain_problem(self.random, "bf16", (2, 8, 1, DIM), (40, 2, 16, DIM))
        table = self.random.permutation(40).reshape(2, 20).astype(np.int32)
        for name in "kv":
            problem.arrays[name][[*table[0, 19:], *table[1, 3:]]] = np.nan
            problem.arrays[name][table[1, 2], :, 5:] = np.nan
        self.check(problem.having(pages=table, lengths=np.array([304, 37], np.int32)))

    def test_rows_that_the_mask_hides(self) -> None:
        problem = plain_problem(self.random, "f32", (1, 2, QUERIES, 20), (1, 2, KEYS, 20), 7)
        mask = self.normal(QUERIES, KEYS)
        mask[::3] = mask[:, 200:] = -np.inf
        self.assertFalse(self.check(problem.having(mask=mask))[:, :, ::3].any())

    def test_random_problems(self) -> None:
        random = np.random.default_rng(SEED)
        for kind in UNITS:
            self.check(random_problem(random, kind, is_simple=False))

    def test_a_gpu_kernel_with_split_keys(self) -> None:
        self.recipe = "entry=attention-fma-32x32 split=3"
        self.check_hidden_keys("f16")


class EachEntry(Attention):
    """The device's own entries, and the portable ones."""

    def entries(self) -> list[str]:
        problem = "attention", "queries=64", "keys=64", "dim=64", "type=f16"
        ranking = self.clgemm("explain", *problem, "--all")
        names = {*re.findall(r"^ *\d+ +(attention-\S+)", ranking, re.MULTILINE), *PORTABLE}
        chosen = sorted(name for name in names if re.search(ENTRIES, name))
        self.assertTrue(chosen)
        return chosen

    def test_promises(self) -> None:
        for entry in self.entries():
            for split in (1,) if entry == "attention-plain" else (1, 3):
                self.recipe = f"entry={entry} split={split}"
                with self.subTest(self.recipe):
                    self.check_hidden_keys("f16")
                    self.check_large_scores("f16")

    def test_random_problems(self) -> None:
        """Each entry gets a problem that it takes in each type, or else two in one of 16 bits."""
        for entry in self.entries():
            random = np.random.default_rng([SEED, zlib.crc32(entry.encode())])
            is_simple = "wgmma" in entry
            has_f32 = entry in PORTABLE or "cpu" in entry
            for kind in ("f16", "bf16", "f32" if has_f32 else "f16"):
                split = 1 if entry == "attention-plain" else random.choice([1, 1, 2, 5])
                self.recipe = f"entry={entry} split={split}"
                with self.subTest(self.recipe, kind=kind):
                    drawn = (random_problem(random, kind, is_simple) for _ in range(100))
                    self.check(next(problem for problem in drawn if self.takes(problem)))
