"""Runs a problem on PyOpenCL arrays, behind their events. It is imported when one first arrives."""

import struct
import threading
from typing import Any

import numpy as np
import pyopencl as cl
from pyopencl.array import Array, zeros

from . import _numpy, _opencl, _types
from ._binding import Copy
from ._devices import Queue, adopt
from ._layout import DType, byte_span
from ._library import BUFFER, FOLDER, SVM, Role, pack_memory
from ._problem import Enqueue, Problem

# Looked up once, for the warm path.
_Buffer, _Event, _SVMPointer = cl.Buffer, cl.Event, cl.SVMPointer
_event_from = cl.Event.from_int_ptr
_pack_pointer = struct.Struct("P").pack
_READ_WRITE, _D = _opencl.READ_WRITE, int(Role.D)

_INTEGERS = {1: "char", 2: "short", 4: "int", 8: "long", 16: "long2"}
_copier_lock = threading.Lock()  # a kernel's arguments are set in place


def _c_type(dtype: DType) -> str:
    if dtype.isnative and dtype.kind in "biu":
        return "u" * (dtype.kind != "i") + _INTEGERS[dtype.itemsize]
    if dtype in _types.BLAS_TYPES:
        return ("float", "double", "float2", "double2")[_types.BLAS_TYPES.index(dtype)]
    raise TypeError(f"clgemm cannot convert a PyOpenCL array of type {dtype}")


def _conversion(source: DType, target: DType, is_mask: bool) -> tuple[str, str, str]:
    """The types and the expression that copy.cl takes."""
    if source == target:
        return _INTEGERS[source.itemsize], _INTEGERS[source.itemsize], "x"
    types = _c_type(source), _c_type(target)
    if target.kind == "c":
        return *types, f"({types[1]})(x.s0,x.s1)" if source.kind == "c" else f"({types[1]})(x,0)"
    if is_mask:
        return *types, "x?0:-INFINITY"
    if target.kind == "b":
        return *types, "x!=0"
    if source.kind == "f" and target.kind != "f":
        return *types, f"({types[1]})(long)x"  # wraps
    return *types, "convert_int_sat(x)" if target == _types.S32 else f"({types[1]})x"


def _copier(
    queue: Any, source: DType, target: DType, is_mask: bool, is_gather: bool, is_svm: bool
) -> Any:
    source_type, target_type, expression = _conversion(source, target, is_mask)
    prelude = f"#define FROM {source_type}\n#define TO {target_type}\n"
    prelude += f"#define CONVERT(x) ({expression})\n#define IS_GATHER {int(is_gather)}\n"
    copiers = adopt(queue).context.copiers
    # On NVIDIA's driver, a kernel's argument that has been an SVM pointer takes no buffer again.
    key = prelude, is_svm
    if key not in copiers:
        # PyOpenCL's own build warns of any log, and NVIDIA's and Intel's compilers leave one.
        text = prelude + (FOLDER / "copy.cl").read_text()
        program = _opencl.build(queue.context.int_ptr, queue.device.int_ptr, text)
        copiers[key] = cl.Kernel(cl.Program.from_int_ptr(program.pointer), "copy")
    return copiers[key]


def _copy(queue: Any, array: Any, buffer: Any, copy: Copy, is_gather: bool, waits: Any) -> Any:
    """Enqueues a copy from a view of `array` to the temporary in `buffer`, or the other way."""
    view, temporary = copy.view, copy.temporary
    if array.offset % view.dtype.itemsize:
        raise ValueError(f"an array of type {view.dtype} has the unaligned offset {array.offset}")
    dims = [(view.shape[d], view.strides[d], temporary.strides[d]) for d in temporary.order[::-1]]
    flags = cl.mem_flags.READ_ONLY | cl.mem_flags.COPY_HOST_PTR
    table = cl.Buffer(queue.context, flags, hostbuf=np.array([*dims, (1, 0, 0)], np.int64))
    step = 1 if is_gather else -1
    source, target = (view.dtype, temporary.dtype)[::step]
    offset = np.int64(array.offset // view.dtype.itemsize)
    is_svm = isinstance(array.base_data, _SVMPointer)
    with _copier_lock:
        kernel = _copier(queue, source, target, copy.is_mask, is_gather, is_svm)
        kernel.set_args(*(array.base_data, buffer)[::step], offset, table, np.int32(len(dims)))
        return cl.enqueue_nd_range_kernel(queue, kernel, (view.size,), None, wait_for=waits)


def _temporary(queue: Any, copy: Copy) -> Any:
    """A plain buffer, which OpenCL keeps until its kernels end. A pool would hand it out again."""
    layout = copy.temporary
    data = _Buffer(queue.context, _READ_WRITE, max(layout.span, 1) * layout.dtype.itemsize)
    return Array(queue, layout.shape, layout.dtype, strides=layout.byte_strides, data=data)


def _copy_in(queue: Any, array: Any, copy: Copy) -> Any:
    temporary = _temporary(queue, copy)
    if temporary.size:
        temporary.events.append(_copy(queue, array, temporary.base_data, copy, True, array.events))
    return temporary


def _upload(queue: Any, name: str, array: Any, copy: Copy | None) -> Any:
    """A NumPy array among PyOpenCL's is copied at once, so the caller may then change it."""
    array = _numpy.copy_in(name, array, copy) if copy else array
    handle, _ = _numpy.lend(adopt(queue).context, array, False)
    data = _Buffer.from_int_ptr(handle.pointer) if handle.pointer else None
    return _new_array(queue.context, queue, None, array, data)


def _new_array(context: Any, queue: Any, allocator: Any, like: Any, data: Any) -> Any:
    """PyOpenCL's usual constructor alone would take longer than the whole call."""
    return Array(
        None, like.shape, like.dtype, "C", allocator, data, 0, like.strides, None, None,
        True, like.size, context, queue,
    )  # fmt: skip


def _address(data: Any) -> tuple[int, int]:
    """The kind of memory, and its handle or pointer."""
    if isinstance(data, _SVMPointer):
        return SVM, data.svm_ptr
    return BUFFER, 0 if data is None else data.int_ptr


def _overlaps(role: int, array: Any, out: Any) -> bool:
    """For arrays in the same memory. Kernels can add to D what lies exactly in its place."""
    place, out_place = (
        (each.offset, each.dtype, each.shape, each.strides) for each in (array, out)
    )
    if role in (Role.C, Role.BIAS) and place == out_place:
        return False
    (low, high), (out_low, out_high) = byte_span(array), byte_span(out)
    return bool(
        array.offset + low < out.offset + out_high and out.offset + out_low < array.offset + high
    )


def _check_range(problem: Problem, queue: Any, inputs: dict[int, Any]) -> None:
    """Only products of wide integers come here. It waits for their values."""
    values: dict[int, Any] = {}
    for role, array in inputs.items():
        copy = np.empty(byte_span(array)[1], np.uint8)
        if copy.size:
            source = Array(queue, copy.shape, copy.dtype, data=array.base_data, offset=array.offset)
            source.events.extend(array.events)
            source.get(ary=copy)
        values[role] = np.ndarray(array.shape, array.dtype, copy.data, strides=array.strides)
    problem.check_range(values)


def _stage(problem: Problem, arrays: dict[str, Any], queue: Any) -> dict[str, Any]:
    """The inputs as kernels take them."""
    staged = {}
    for name, _, copy in problem.routes:
        array = arrays[name]
        if isinstance(array, np.ndarray):
            array = _upload(queue, name, array, copy)
        elif copy:
            array = _copy_in(queue, array, copy)
        staged[name] = array
    if problem.needs_range_check:
        _check_range(problem, queue, {role: staged[name] for name, role, _ in problem.routes})
    return staged


def _forget(events: list[Any], awaited: list[Any]) -> None:
    """Drops the events that ours waits for, since Array.add_event() blocks on a long list.

    A transfer's event stays, because dropping it waits for the transfer.
    """
    for event in awaited:
        if type(event) is _Event:
            try:
                events.remove(event)
            except ValueError:  # a thread that writes another view of the array was first
                continue


def run(
    problem: Problem,
    arrays: dict[str, Any],
    args: bytes,
    queue: Any,
    ours: Queue,
    enqueue: Enqueue,
    first: Any,
    has_host_arrays: bool,
) -> Any:
    """`args` binds whatever is no array. A new result takes its allocator from the array `first`."""
    out = arrays.get("out")
    if out is None and problem.is_partial:
        out = zeros(queue, problem.shape, problem.dtype, allocator=first.allocator)
    elif out is None:
        out = _new_array(first.context, queue, first.allocator, problem, None)
    if not problem.size:
        return out
    inputs = _stage(problem, arrays, queue) if has_host_arrays or problem.is_staged else arrays
    data = out.base_data
    out_memory, out_pointer = (BUFFER, data.int_ptr) if type(data) is _Buffer else _address(data)
    awaited = out.events[:]
    events = []  # another thread may drop one from its array's list
    for name, role, _ in problem.routes:
        array = inputs[name]
        data = array.base_data
        memory, pointer = (BUFFER, data.int_ptr) if type(data) is _Buffer else _address(data)
        if pointer == out_pointer and not problem.output.copy and _overlaps(role, array, out):
            problem = problem.apart()
        args += pack_memory(role, memory, array.offset, pointer)
        events += array.events
    events += awaited
    waits = b""
    for event in events:
        waits += _pack_pointer(event.int_ptr)
    copy = problem.output.copy
    if copy:
        staged = _copy_in(queue, out, copy) if problem.is_partial else _temporary(queue, copy)
        waits += b"".join(_pack_pointer(event.int_ptr) for event in staged.events)
        temporary = staged.base_data
        args += pack_memory(_D, BUFFER, 0, temporary.int_ptr)
        event = _event_from(enqueue(ours, problem, args, waits), False)
        event = _copy(queue, out, temporary, copy, False, [event])
    else:
        args += pack_memory(_D, out_memory, out.offset, out_pointer)
        event = _event_from(enqueue(ours, problem, args, waits), False)
    if awaited:
        _forget(out.events, awaited)
    out.events.append(event)
    ours.last_event = event
    return out
