"""Runs the clgemm program in a folder of its own, where it finds no overlay of the user's."""

import csv
import io
import os
import shlex
import signal
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path

PROGRAM = os.environ["CLGEMM_PROGRAM"]
ROOT = Path(__file__).resolve().parents[2]
FAILURE, USAGE = 1, 2
# The tests compare no times that are close, so they need not wait for steady ones.
BRISK = "--device cpu --rounds 1 --round-ms 0.1 --rotate 0"

Done = subprocess.CompletedProcess[str]


def rows_of(text: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(text)))


class TuningTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.environment = {**os.environ, "XDG_CONFIG_HOME": str(self.folder / "config")}
        for name in ("CLGEMM_CATALOG", "CLGEMM_RECIPE"):
            self.environment.pop(name, None)

    def start(self, words: str, **variables: str) -> "subprocess.Popen[str]":
        return subprocess.Popen(
            [PROGRAM, *shlex.split(words)],
            cwd=self.folder,
            env={**self.environment, **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            start_new_session=True,
        )

    def finish(self, process: "subprocess.Popen[str]", status: int) -> Done:
        """The pipes close only when the compiling processes have ended too."""
        output, errors = process.communicate()
        self.assertEqual(process.returncode, status, f"{process.args!r}\n{output}{errors}")
        return subprocess.CompletedProcess(process.args, status, output, errors)

    def clgemm(self, words: str, status: int = 0, **variables: str) -> Done:
        return self.finish(self.start(words, **variables), status)

    def interrupt(self, words: str, is_ready: Callable[[], bool]) -> Done:
        """Presses Ctrl-C, which a terminal sends to the whole group, once `is_ready`."""
        process = self.start(words)
        while process.poll() is None and not is_ready():
            time.sleep(0.01)
        self.assertIsNone(process.poll(), "it ended before it could be interrupted")
        os.killpg(process.pid, signal.SIGINT)
        return self.finish(process, 0)

    def refuses(self, words: str, status: int, message: str, **variables: str) -> None:
        """The program names the cause, and leaves every file as it was."""
        before = self.contents()
        self.assertIn(message, self.clgemm(words, status, **variables).stderr)
        self.assertEqual(self.contents(), before)

    def contents(self) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def read(self, name: str) -> str:
        path = self.folder / name
        return path.read_text() if path.exists() else ""

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_bytes(text.encode())

    def sabotage(self, kind: str) -> None:
        """See saboteur.c. Programs that it has touched stay out of the user's cache."""
        self.environment |= {
            "LD_PRELOAD": os.environ["CLGEMM_SABOTEUR"],
            "SABOTAGE": kind,
            "CLGEMM_CACHE_DIR": str(self.folder / "cache"),
            "ASAN_OPTIONS": "verify_asan_link_order=0:" + os.environ.get("ASAN_OPTIONS", ""),
        }
