"""Runs the clgemm program in a folder of its own, on arrays that NumPy saved."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]
PROGRAM = os.environ["CLGEMM_PROGRAM"]
# With CLGEMM_TEST_DRIVER, the program runs on that one of tests/drivers.
DRIVER = os.environ.get("CLGEMM_TEST_DRIVER")
LAUNCHER = [str(Path(__file__).parents[1] / "drivers/run.sh"), DRIVER] if DRIVER else []
COMMAND = [*LAUNCHER, PROGRAM]
# Mesa 25.0 miscompiles some kernels, so there a plan may take its second choice.
FALLBACK = [] if DRIVER in ("rusticl25", "rusticl25-gpu") else ["--no-fallback"]
FAILURE, USAGE = 1, 2


class ProgramTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.random = np.random.default_rng(1)
        self.environment = dict(os.environ)

    def normal(self, *shape: int, dtype: npt.DTypeLike = np.float32) -> Array:
        return np.asarray(self.random.standard_normal(shape)).astype(dtype)

    def whole(self, low: int, high: int, *shape: int, dtype: npt.DTypeLike = np.int64) -> Array:
        """Integers from `low` to `high`, inclusive."""
        return self.random.integers(low, high + 1, shape).astype(dtype)

    def clgemm(self, *arguments: str, status: int = 0) -> str:
        """Gives standard output, or standard error if the program is to fail."""
        done = subprocess.run(
            [*COMMAND, *arguments],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, status, f"{arguments}\n{done.stdout}{done.stderr}")
        return done.stderr if status else done.stdout

    def save(self, **arrays: Array) -> list[str]:
        """Gives the words that name the files."""
        for name, array in arrays.items():
            np.save(self.folder / f"{name}.npy", array)
        return [f"{name}={name}.npy" for name in arrays]

    def load(self, name: str) -> Array:
        return np.asarray(np.load(self.folder / name))

    def compute(self, words: str, **arrays: Array) -> Array:
        self.clgemm("run", *words.split(), *self.save(**arrays), *FALLBACK, "-o", "out.npy")
        return self.load("out.npy")

    def refuses(self, status: int, message: str, words: str, **arrays: Array) -> None:
        """The program names the cause, and leaves the old result and all else as they were."""
        files = self.save(**arrays)
        (self.folder / "out.npy").write_text("precious")
        before = sorted(self.folder.iterdir())
        error = self.clgemm("run", *words.split(), *files, "-o", "out.npy", status=status)
        self.assertIn(message, error)
        self.assertEqual((self.folder / "out.npy").read_text(), "precious")
        self.assertEqual(sorted(self.folder.iterdir()), before)

    def assert_close(self, got: Array, wanted: Array, dtype: npt.DTypeLike = np.float32) -> None:
        """Shape and type are exact; so are integers, and floats are within a few roundings."""
        self.assertEqual((got.shape, got.dtype), (np.shape(wanted), np.dtype(dtype)))
        margin = {"float16": 2e-3, "float32": 1e-5, "float64": 1e-13}.get(got.dtype.name, 0)
        largest = float(np.abs(np.asarray(wanted, np.float64)).max(initial=0))
        np.testing.assert_allclose(got, wanted, rtol=0, atol=margin * largest)
