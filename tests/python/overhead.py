"""Prints the host's time for a warm call on PyOpenCL arrays, beside that of clgemm_run() itself."""

import time
from collections.abc import Callable
from ctypes import c_size_t
from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array

import clgemm
from clgemm import _devices, _library

ROUNDS, CALLS = 100, 100


def microseconds(queue: Any, calls: dict[str, Callable[[], object]]) -> dict[str, float]:
    """The best of alternating rounds. The queue is held back, so no kernel runs meanwhile."""
    best = dict.fromkeys(calls, float("inf"))
    for _ in range(ROUNDS):
        for name, call in calls.items():
            gate = cl.UserEvent(queue.context)
            cl.enqueue_barrier(queue, [gate])
            start = time.thread_time()
            for _ in range(CALLS):
                call()
            best[name] = min(best[name], (time.thread_time() - start) * 1e6 / CALLS)
            gate.set_status(cl.command_execution_status.COMPLETE)
            queue.finish()
    return best


def main() -> None:
    context = cl.Context([cl.Device.from_int_ptr(clgemm.default_device().int_ptr)])
    queue = cl.CommandQueue(context)
    a, b, out = (cl.array.to_device(queue, np.ones((16, 16), np.float32)) for _ in range(3))
    plan = clgemm.plan(clgemm.matmul, a, b, out)
    clgemm.matmul(a, b, out).finish()
    ours, problem = _devices.adopt(queue), _library.parse_problem(plan.problem)
    roles = {_library.Role.A: a, _library.Role.B: b, _library.Role.D: out}
    args = b"".join(
        _library.pack_memory(role, _library.BUFFER, 0, each.data.int_ptr)
        for role, each in roles.items()
    )
    run = _library.lib["clgemm_run"]
    rest = ours.c_queue, c_size_t(problem.pointer), args, c_size_t(len(roles)), 0, None, None
    with_context, with_none = (ours.c_context, *rest), (None, *rest)
    times = microseconds(
        queue,
        {
            "refused": lambda: run(*with_none),  # what ctypes adds to the next
            "clgemm_run": lambda: run(*with_context),
            "matmul with out": lambda: clgemm.matmul(a, b, out),
            "matmul": lambda: clgemm.matmul(a, b),
            "plan": plan,
        },
    )
    in_c = times.pop("clgemm_run") - times.pop("refused")
    print(f"{'clgemm_run in C':16} {in_c:5.1f} us")
    for name, whole in times.items():
        print(f"{name:16} {whole:5.1f} us, {whole - in_c:.1f} more")


if __name__ == "__main__":
    main()
