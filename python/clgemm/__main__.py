"""Starts the clgemm program, which lies beside the library."""

import os
import signal
import subprocess
import sys

from ._library import LIBRARY


def main() -> None:
    if sys.platform == "win32":  # where exec() does not wait
        sys.exit(subprocess.call([LIBRARY.with_name("clgemm.exe"), *sys.argv[1:]]))
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and exec() keeps that
        signal.signal(number, signal.SIG_DFL)
    program = str(LIBRARY.with_name("clgemm"))
    os.execv(program, [program, *sys.argv[1:]])


if __name__ == "__main__":
    main()
