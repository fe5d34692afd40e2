"""Runs clang-tidy on the files given, but not on one that has passed as it stands.

A verdict is kept under a hash of the file with all that it includes, its flags, the checks and
the tool. The checkout's path is left out, so that another clone finds it.
"""

import argparse
import hashlib
import json
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path.cwd()
# The analyser's search of each function is most of the time. This cuts it to a fifteenth.
SHORT_SEARCH = [
    f"--extra-arg={word}" for word in ("-Xclang", "-analyzer-config", "-Xclang", "max-nodes=15000")
]


@dataclass(frozen=True)
class Unit:
    file: Path
    flags: list[str]


def units_of(files: list[Path]) -> list[Unit]:
    """A file that this configuration does not build has no flags to be parsed with."""
    wanted = {file.resolve() for file in files}
    units = []
    for entry in json.loads(Path("build/compile_commands.json").read_text()):
        # Clang refuses a tuning flag of GCC's.
        command = re.sub(r" -mstringop-strategy=\w+| -o \S+ -c .*", "", entry["command"])
        unit = Unit(Path(entry["file"]), shlex.split(command)[1:])
        if unit.file.resolve() in wanted and unit not in units:
            units.append(unit)
    return sorted(units, key=lambda unit: -unit.file.stat().st_size)


@dataclass(frozen=True)
class Tidy:
    command: list[str]
    settings: bytes
    store: Path

    def key(self, unit: Unit) -> str:
        # Unlike plain preprocessing, this keeps the macros and the NOLINT comments.
        expand = ["clang", "-E", "-frewrite-includes", "-w", *unit.flags, str(unit.file)]
        text = subprocess.check_output(expand) + shlex.join(expand).encode()
        return hashlib.sha256(self.settings + text.replace(bytes(ROOT), b"")).hexdigest()

    def passes(self, unit: Unit) -> bool:
        verdict = self.store / self.key(unit)
        if verdict.exists():
            return True
        # Given several files, its analyser misreads va_start in all but the first.
        command = [*self.command, "--quiet", str(unit.file), "--", "-fno-caret-diagnostics"]
        if subprocess.run([*command, *unit.flags], check=False).returncode != 0:
            return False
        verdict.touch()
        return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", required=True)
    parser.add_argument("--store", type=Path, required=True, help="the folder of the verdicts")
    parser.add_argument("--jobs", type=int, required=True)
    parser.add_argument("--deep", action="store_true", help="the analyser's whole search")
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()
    arguments.store.mkdir(parents=True, exist_ok=True)
    settings = subprocess.check_output([arguments.program, "--version"])
    settings += Path(".clang-tidy").read_bytes() + Path(__file__).read_bytes()
    search = [] if arguments.deep else SHORT_SEARCH
    settings += shlex.join(search).encode()
    tidy = Tidy([arguments.program, *search], settings, arguments.store)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        failures = list(pool.map(tidy.passes, units_of(arguments.files))).count(False)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
