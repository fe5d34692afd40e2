"""Threads, processes, memory and exit."""

import gc
import pickle
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pyopencl as cl
from arrays import assert_close, normal, on_device, run_python, wide

import clgemm

A, B = normal(16, 16), normal(16, 16)
START = """
        import os, threading, numpy as np, clgemm
        a = np.ones((16, 16), np.float32)
"""


def test_threads(queue: Any) -> None:
    def work(factor: int) -> None:
        a = A * factor
        moved = on_device(queue, a)
        for _ in range(25):
            assert_close(clgemm.matmul(a, B), wide(a) @ B)
            assert_close(clgemm.matmul(moved[::-1], B), wide(a[::-1]) @ B)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(1, 7)))


def test_the_gil_is_free_while_a_call_waits(queue: Any) -> None:
    """Only Python code in another thread can let the call finish."""
    own, gate = cl.CommandQueue(queue.context), cl.UserEvent(queue.context)
    clgemm.matmul(A, B, device=own)
    cl.enqueue_barrier(own, [gate])
    threading.Timer(0.2, gate.set_status, [cl.command_execution_status.COMPLETE]).start()
    assert_close(clgemm.matmul(A, B, device=own), wide(A) @ B)


def test_calls_leak_nothing(queue: Any) -> None:
    a, out = on_device(queue, A), on_device(queue, B)

    def work() -> tuple[int, int, int]:
        for _ in range(250):
            clgemm.matmul(A, B, device=queue)
            clgemm.matmul(a[::-1], B, out=out)
        clgemm.plan(clgemm.matmul, a, a)()
        queue.finish()
        gc.collect()
        # The interpreter keeps the names of attributes that extension modules have looked up.
        (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
        # Each buffer and event holds a reference to its context.
        held = queue.context.reference_count
        return tracemalloc.get_traced_memory()[0], held, a.base_data.reference_count

    tracemalloc.start()
    before, after = work(), work()
    tracemalloc.stop()
    assert np.all(np.subtract(after, before) < (4000, 20, 20))


def test_functions_and_devices_are_pickled_by_name() -> None:
    sent = pickle.dumps((clgemm.matmul, clgemm.default_device(), A))
    program = f"""
        import pickle
        matmul, device, a = pickle.loads({sent!r})
        print(abs(matmul(a, a, device=device) - a @ a).max() < 1e-4)
    """
    assert run_python(program) == "True\n"


def test_fork() -> None:
    program = """
        def in_child():
            if os.fork():
                assert os.wait()[1] == 0
                return
            try:
                print(clgemm.matmul(a, a)[0, 0], flush=True)
            except RuntimeError as error:
                print(error, flush=True)
            raise SystemExit

        in_child()
        plan = clgemm.plan(clgemm.matmul, a, a)
        in_child()
        print(plan()[0, 0])
    """
    before, after, parent = run_python(START + program).splitlines()
    assert before == parent == "16.0"
    assert "fork" in after and "spawn" in after


def test_exit_with_work_in_flight() -> None:
    program = """
        import pyopencl as cl, pyopencl.array

        def work():
            while True:
                clgemm.matmul(a, a)
                started.set()

        started = threading.Event()
        threading.Thread(target=work, daemon=True).start()
        assert started.wait(300)
        context = cl.Context([cl.Device.from_int_ptr(clgemm.default_device().int_ptr)])
        moved = cl.array.to_device(cl.CommandQueue(context), a)
        for _ in range(200):
            moved = clgemm.matmul(moved, a)
    """
    assert run_python(START + program) == ""
