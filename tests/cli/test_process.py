"""Signals and limits, as POSIX has them."""

import signal
import subprocess
import time

import numpy as np
from harness import FAILURE, PROGRAM, ProgramTest


class Signals(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        # The result has 64 MiB, which take a moment to write.
        self.words = self.save(a=np.ones((4096, 1), np.float32), b=np.ones((1, 4096), np.float32))

    def signal_while_saving(self, number: signal.Signals, *launcher: str) -> int:
        """Gives the exit status. The program is stopped first, so that the signal is in time."""
        for _ in range(10):
            (self.folder / "out.npy").write_text("precious")
            with subprocess.Popen(
                [*launcher, PROGRAM, "run", "gemm", *self.words, "-o", "out.npy"],
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
            ) as process:
                aside = self.folder / f"out.npy.{process.pid}.tmp"
                while process.poll() is None and not aside.exists():
                    time.sleep(0.001)
                process.send_signal(signal.SIGSTOP)
                time.sleep(0.05)
                is_in_time = aside.exists() and aside.stat().st_size < 2**25
                process.send_signal(number)
                process.send_signal(signal.SIGCONT)
            names = sorted(path.name for path in self.folder.iterdir())
            self.assertEqual(names, ["a.npy", "b.npy", "out.npy"])
            if is_in_time:
                return process.returncode
        self.fail("the program was never caught saving")

    def test_a_signal_leaves_the_old_file_and_nothing_else(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            self.assertEqual(self.signal_while_saving(number, "env", "--default-signal"), -number)
            self.assertEqual((self.folder / "out.npy").read_text(), "precious")

    def test_an_ignored_signal_costs_no_result(self) -> None:
        self.assertEqual(self.signal_while_saving(signal.SIGHUP, "nohup"), 0)
        np.testing.assert_array_equal(self.load("out.npy"), np.ones((4096, 4096), np.float32))


class Memory(ProgramTest):
    def test_running_out_gives_a_message(self) -> None:
        words = ["run", "gemm", "m=30000", "n=30000", "k=16", "--device", "cpu"]
        done = subprocess.run(
            ["prlimit", f"--as={2_500_000 * 1024}", PROGRAM, *words],
            # Each thread of the driver, and its heap, takes address space too.
            env={**self.environment, "POCL_MAX_PTHREAD_COUNT": "2", "MALLOC_ARENA_MAX": "2"},
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(done.returncode, FAILURE, done.stderr)
        self.assertRegex(done.stderr, r"^clgemm: d needs 36\d{8} bytes")
