"""Runs a problem on NumPy arrays, and waits for it."""

import math
import mmap
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
from numpy.lib.stride_tricks import as_strided

from . import _opencl
from ._binding import Copy
from ._devices import Context, Queue
from ._layout import DType, Layout, Shape, byte_span
from ._library import BUFFER, DEFAULT_ALIGNMENT, Handle, Role, pack_memory
from ._opencl import cl
from ._problem import Enqueue, Problem

NDArray: TypeAlias = npt.NDArray[Any]

# Some drivers work in an array itself only if it starts at a page. Small ones are quickly copied.
_PAGE = mmap.PAGESIZE
_LEAST_PAGED_BYTES = 16 * _PAGE
_MOST_SPAN = 2  # of a view that is uploaded whole, in multiples of its elements' bytes


def as_array(name: str, value: Any) -> NDArray:
    if isinstance(value, np.ma.MaskedArray):
        raise TypeError(f"{name} is a masked array, whose mask clgemm would ignore")
    if name == "out" and not isinstance(value, np.ndarray):
        raise TypeError(f"out must be a NumPy or PyOpenCL array, not {type(value).__name__}")
    array = np.asarray(value)
    if name == "out" and not array.flags.writeable:
        raise ValueError("out is read-only")
    if name == "out" and not array.flags.aligned:
        raise ValueError(f"out is not aligned to its {array.dtype} elements")
    return array if array.flags.aligned else array.copy()


def compact(array: NDArray, context: Context, is_shared: bool, is_planned: bool) -> NDArray:
    """The array, or a copy if the device should not be given all the memory that it spans.

    A plan's kernels may also need more alignment than the array has.
    """
    if is_planned and is_shared and array.ctypes.data % DEFAULT_ALIGNMENT:
        return array.copy(order="K")
    if array.flags.forc:
        return array
    low, high = byte_span(array)
    most = context.max_buffer_bytes - 2 * _PAGE if is_shared else _MOST_SPAN * array.nbytes
    return array if high - low <= most else array.copy(order="K")


def _view(array: NDArray, layout: Layout) -> NDArray:
    # as_strided() does not know all of ml_dtypes' types.
    bits = array if array.dtype.kind == "c" else array.view(f"u{array.itemsize}")
    return as_strided(bits, layout.shape, layout.byte_strides).view(array.dtype)


def _empty(dtype: DType, shape: Shape, strides: Shape, span: int) -> NDArray:
    nbytes = span * dtype.itemsize
    if nbytes < _LEAST_PAGED_BYTES and span == math.prod(shape):
        return np.ndarray(shape, dtype, strides=strides)
    memory = np.empty(nbytes + _PAGE, np.uint8)
    return np.ndarray(shape, dtype, memory.data, -memory.ctypes.data % _PAGE, strides)


def _temporary(layout: Layout) -> NDArray:
    return _empty(layout.dtype, layout.shape, layout.byte_strides, layout.span)


def copy_in(name: str, array: NDArray, copy: Copy) -> NDArray:
    source, temporary = _view(array, copy.view), _temporary(copy.temporary)
    with np.errstate(over="ignore"):  # a mask of -1e300 is meant to become infinite
        temporary[...] = np.where(source, 0, -np.inf) if copy.is_mask else source
    if temporary.dtype.kind == "i" and not np.array_equal(temporary, source):
        raise OverflowError(f"{name} has values that do not fit in {temporary.dtype}")
    return temporary


def _copy_out(temporary: NDArray, out: NDArray, copy: Copy) -> None:
    wraps = temporary.dtype.kind == "f" and out.dtype.kind in "iu"
    _view(out, copy.view)[...] = temporary.astype(np.int64) if wraps else temporary


def lend(context: Context, array: NDArray, is_shared: bool) -> tuple[Handle, int]:
    """A buffer from which kernels read an array with no negative strides, and its offset there."""
    start, size = array.ctypes.data, array.nbytes if array.flags.forc else byte_span(array)[1]
    if not is_shared or not size:
        flags = _opencl.READ_ONLY | _opencl.COPY_HOST_PTR
        return _opencl.create_buffer(context.cl, flags, size, start), 0
    offset = start % _PAGE
    whole_pages = (offset + size + _PAGE - 1) // _PAGE * _PAGE
    flags = _opencl.READ_ONLY | _opencl.USE_HOST_PTR
    return _opencl.create_buffer(context.cl, flags, whole_pages, start - offset), offset


def needs_temporary(problem: Problem, arrays: dict[str, Any], out: NDArray) -> bool:
    """A driver may write back all that `out` spans, so it must have no gaps either."""
    return not problem.output.view.is_dense or any(
        np.may_share_memory(out, arrays[name]) for name, _, _ in problem.routes
    )


def _compute(
    problem: Problem, queue: Queue, enqueue: Enqueue, args: bytes, result: NDArray
) -> None:
    context, pointer = queue.context, queue.handle.pointer
    host, size = result.ctypes.data, problem.output.view.span * result.itemsize
    is_shared = context.shares_memory and host % DEFAULT_ALIGNMENT == 0
    use = _opencl.USE_HOST_PTR if is_shared else _opencl.COPY_HOST_PTR * problem.is_partial
    buffer = _opencl.create_buffer(
        context.cl, _opencl.READ_WRITE | use, size, host if use else None
    )
    args += pack_memory(Role.D, BUFFER, 0, buffer.pointer)
    try:
        _opencl.wait(Handle(enqueue(queue, problem, args, b""), cl.clReleaseEvent))
    except ValueError:  # nothing was enqueued
        raise
    except BaseException:  # such as Ctrl-C: no kernel may outlive the arrays
        cl.clFinish(pointer)
        raise
    if is_shared:
        _opencl.synchronise(pointer, buffer, size)
    else:
        _opencl.read(pointer, buffer, host, size)


def run(
    problem: Problem, arrays: dict[str, Any], args: bytes, queue: Queue, enqueue: Enqueue
) -> Any:
    """`args` binds whatever is no array. As in NumPy, a new result of rank 0 is a scalar."""
    out = arrays.get("out")
    if out is None:
        out = _empty(problem.dtype, problem.shape, problem.strides, problem.size)
        if problem.is_partial:
            out[...] = 0
    elif needs_temporary(problem, arrays, out):
        problem = problem.apart()
    inputs = {
        role: copy_in(name, arrays[name], copy) if copy else arrays[name]
        for name, role, copy in problem.routes
    }
    if problem.needs_range_check:
        problem.check_range(inputs)
    if problem.size:
        context = queue.context
        buffers = {
            role: lend(context, each, context.shares_memory) for role, each in inputs.items()
        }
        for role, (buffer, offset) in buffers.items():
            args += pack_memory(role, BUFFER, offset, buffer.pointer)
        copy = problem.output.copy
        result = out
        if copy:
            result = copy_in("out", out, copy) if problem.is_partial else _temporary(copy.temporary)
        _compute(problem, queue, enqueue, args, result)
        if copy:
            _copy_out(result, out, copy)
    return out if out.ndim or out is arrays.get("out") else out[()]
