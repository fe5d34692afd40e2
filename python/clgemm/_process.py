"""Keeps calls out of the driver where it would hang or crash: after a fork, and during exit."""

import atexit
import os
import threading
import time
from collections.abc import Callable

_EXIT_SECONDS = 20.0  # work may wait for an event that nobody will set
_POLL_SECONDS = 0.002

has_used_driver = False
is_forked = False  # from a process that had used the driver
is_exiting = False
# An item for each call in progress. Appending and popping need no lock.
calls: list[None] = []
# Each says whether some device has work of ours left.
busy_checks: list[Callable[[], bool]] = []


def check() -> None:
    """Raises an error if this thread must not call the driver."""
    if is_forked:
        raise RuntimeError(
            "OpenCL does not work after fork(), and this process was forked from one that had used "
            "it; start workers with multiprocessing's 'spawn' or 'forkserver' method, or fork "
            "before the first call to clgemm"
        )
    if is_exiting and threading.current_thread() is not threading.main_thread():
        raise SystemExit  # ends a daemon thread quietly


def may_release() -> bool:
    """Whether a finaliser may call the driver. If not, the system frees the object soon enough."""
    return not (is_forked or is_exiting)


def _note_fork() -> None:
    global is_forked
    is_forked = has_used_driver
    calls.clear()


@atexit.register
def _drain() -> None:
    """A driver's threads crash if they still compile while its static objects are destroyed."""
    global is_exiting
    is_exiting = True
    deadline = time.monotonic() + _EXIT_SECONDS
    while not is_forked and time.monotonic() < deadline:
        if not calls and not any(is_busy() for is_busy in busy_checks):
            return
        time.sleep(_POLL_SECONDS)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)
