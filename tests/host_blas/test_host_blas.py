"""libclgemm_blas under its settings, each in a process of its own."""

import os
import re
import subprocess
import sys
import tempfile
import unittest

PRELOAD = {"LD_PRELOAD": os.environ["CLGEMM_BLAS_LIBRARY"]}
EVERY_CALL = {"CLGEMM_BLAS_THRESHOLD": "0", "CLGEMM_BLAS_TILE": "32"}
NUMPY = """
import numpy as np
a = np.random.default_rng(1).standard_normal(({0}, {0})).astype(np.{1})
b = a[::-1].copy()
v = np.ones({0})
for product, wanted in ((a @ b, a @ (b @ v)), (a @ a.T, a @ (v @ a))):
    assert np.abs(product @ v - wanted).max() < 1e-4 * np.abs(wanted).max()
"""


class HostTest(unittest.TestCase):
    def python(self, *arguments: str, **settings: str) -> tuple[str, str]:
        """Gives the output, and the library's log."""
        done = subprocess.run(
            [sys.executable, "-B", *arguments],
            env=os.environ | {"CLGEMM_VERBOSE": "1"} | settings,
            capture_output=True,
            text=True,
            timeout=900,
            check=False,
        )
        self.assertEqual(done.returncode, 0, done.stderr[-3000:])
        return done.stdout, done.stderr

    def assert_on_device(self, *arguments: str, **settings: str) -> None:
        count, log = self.python("routines.py", *arguments, **EVERY_CALL, **settings)
        self.assertNotIn("system's BLAS", log)
        self.assertEqual(len(re.findall(r"device \d+ made [1-9]", log)), int(count))


class Sample(HostTest):
    """All in c64, which needs few programs."""

    def test_matrices_may_exceed_the_memory(self) -> None:
        self.assert_on_device("variations", CLGEMM_BLAS_MEMORY_MIB="0")

    def test_threads_take_turns(self) -> None:
        self.assert_on_device("threads")

    def test_devices_share_the_tiles(self) -> None:
        count, log = self.python(
            "routines.py", "variations", **EVERY_CALL, CLGEMM_BLAS_DEVICES="0,0"
        )
        self.assertNotIn("system's BLAS", log)
        self.assertGreater(len(re.findall(r"device 0 made [1-9]", log)), int(count))

    def test_a_failure_leaves_the_rest_to_the_system(self) -> None:
        _, log = self.python(
            "routines.py", "failures", **EVERY_CALL, LD_PRELOAD=os.environ["SABOTEUR"]
        )
        self.assertRegex(log, r"ctrsm .* made [1-9].*\n.*system's BLAS made [1-9]")
        self.assertNotIn("no device can", log)

    def test_without_a_driver_the_system_does_it_all(self) -> None:
        with tempfile.TemporaryDirectory() as empty:
            _, log = self.python("routines.py", "variations", **EVERY_CALL, OCL_ICD_VENDORS=empty)
        self.assertIn("no device can", log)

    def test_a_forked_child_uses_the_system(self) -> None:
        _, log = self.python("routines.py", "fork", **EVERY_CALL)
        self.assertEqual(log.count("cgemm"), 1)

    def test_small_calls_never_reach_opencl(self) -> None:
        _, log = self.python("routines.py", "variations", "sdcz", CLGEMM_BLAS_TILE="many")
        self.assertRegex(log, r"^clgemm_blas: CLGEMM_BLAS_TILE is 'many'.*ignored\n$")

    def test_numpy_needs_no_change(self) -> None:
        _, log = self.python("-c", NUMPY.format(70, "complex64"), **EVERY_CALL, **PRELOAD)
        self.assertRegex(log, r"(?s)cgemm .* made 9 tiles.*csyrk .* made 6 tiles")


class Rest(HostTest):
    def test_the_other_types(self) -> None:
        self.assert_on_device("variations", "sdz")

    def test_numpy_on_the_reference_blas_chooses_the_device(self) -> None:
        folder = {"LD_LIBRARY_PATH": os.environ["REFERENCE_BLAS"]}
        _, log = self.python("-c", NUMPY.format(1500, "float64"), **PRELOAD, **folder)
        self.assertRegex(log, r"(?s)dgemm .* made 4 tiles.*dsyrk .* made 3 tiles")
