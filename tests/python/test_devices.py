"""Where arrays lie: the host's memory, PyOpenCL's queues and events, and shared virtual memory."""

import gc
import tracemalloc
from typing import Any

import numpy as np
import pyopencl as cl
import pyopencl.array
import pyopencl.tools
import pytest
from arrays import F32, assert_close, normal, on_device, wide

import clgemm
from clgemm import _devices, _opencl

A, B = normal(16, 16), normal(16, 16)
COMPLETE = cl.command_execution_status.COMPLETE


def test_choosing_a_device() -> None:
    device = clgemm.default_device()
    assert clgemm.devices()[device.index] == device
    for name in (device, device.index, device.kind, device.name[1:-1].upper()):
        assert_close(clgemm.matmul(A, B, device=name), wide(A) @ B)
    with pytest.raises(ValueError, match="no device matches"):
        clgemm.set_default_device(len(clgemm.devices()))
    assert clgemm.default_device() == device


def test_shared_memory_needs_no_copy(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(_devices.queue_for(None).context, "shares_memory", True)
    a, b, out = normal(512, 1024)[:, :512], normal(512, 512), np.empty((512, 512), F32)
    clgemm.matmul(a, b, out)
    flags, create = [], _opencl.create_buffer

    def spy(*arguments: Any) -> Any:
        flags.append(arguments[1])
        return create(*arguments)

    monkeypatch.setattr(_opencl, "create_buffer", spy)
    tracemalloc.start()
    clgemm.matmul(a, b, out)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < out.nbytes // 16
    assert [each & cl.mem_flags.USE_HOST_PTR for each in flags] == [cl.mem_flags.USE_HOST_PTR] * 3
    assert_close(out, wide(a) @ b)


def test_a_device_with_its_own_memory(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(_devices.queue_for(None).context, "shares_memory", False)
    sparse = normal(16, 160)[:, ::10]
    assert_close(clgemm.matmul(sparse, B), wide(sparse) @ B)


def test_events_on_an_out_of_order_queue(queue: Any) -> None:
    unordered = cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
    other = cl.CommandQueue(queue.context, properties=unordered & queue.device.queue_properties)
    a, b, source = (on_device(other, each) for each in (np.zeros_like(A), B, A))
    clgemm.matmul(b[::-1], b).finish()  # compiles
    gate = cl.UserEvent(queue.context)
    a.add_event(cl.enqueue_copy(other, a.base_data, source.base_data, wait_for=[gate]))
    try:
        results = clgemm.matmul(a, b), clgemm.matmul(a[::-1], b)
        for _ in range(20):  # add_event() would block here
            clgemm.matmul(a, b, out=results[0])
        other.flush()
        assert [len(each.events) for each in results] == [1, 1]
        assert all(each.events[0].command_execution_status != COMPLETE for each in results)
    finally:
        gate.set_status(COMPLETE)
    assert results[0].queue is other
    assert_close(results[0].get(), wide(A) @ B)
    assert_close(results[1].get(), wide(A[::-1]) @ B)


def test_out_waits_for_its_own_events(queue: Any) -> None:
    a, b, out = (on_device(queue, each) for each in (A, B, normal(16, 16)))
    gate = cl.UserEvent(queue.context)
    out.add_event(gate)
    try:
        clgemm.matmul(a, b, out=out)
        queue.flush()
        assert out.events[-1].command_execution_status != COMPLETE
    finally:
        gate.set_status(COMPLETE)
    assert_close(out, wide(A) @ B)


def test_allocators(queue: Any) -> None:
    pool = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue))
    svm = cl.tools.SVMAllocator(queue.context, queue=queue)
    for allocator in (pool, svm, cl.tools.SVMPool(svm)):
        a = cl.array.to_device(queue, np.stack([B, A]), allocator=allocator)
        result = clgemm.matmul(a[1], a[0])
        assert type(result.base_data) is type(a.base_data)
        assert_close(result.get(), wide(A) @ B)
        assert_close(clgemm.matmul(a[1, ::-1], on_device(queue, B)).get(), wide(A[::-1]) @ B)


def test_a_context_is_released_with_its_queue(queue: Any) -> None:
    context = cl.Context([queue.device])
    before = context.reference_count
    own = cl.CommandQueue(context)
    assert_close(clgemm.matmul(on_device(own, A), B).get(), wide(A) @ B)
    own.finish()
    del own
    gc.collect()
    assert context.reference_count == before
