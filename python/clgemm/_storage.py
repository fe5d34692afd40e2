"""Puts the tensors of a Weight on a device."""

from ctypes import byref, c_size_t, c_void_p
from typing import Any, NamedTuple

import numpy as np

from . import _library, _opencl, _quantise, _types
from ._binding import Part
from ._devices import Queue
from ._keywords import as_integer
from ._layout import Shape, dense
from ._library import ARG_BYTES, BUFFER, Handle, Kind, Role, check, lib, pack_memory
from ._quantise import NDArray


class Stored(NamedTuple):
    part: Part
    buffer: Handle
    nbytes: int


def on_host(name: str, value: Any) -> NDArray:
    array = np.asarray(value.get() if hasattr(value, "base_data") else value)
    _types.check_number(name, array.dtype)
    return array


def check_shape(shape: Shape) -> None:
    if not 2 <= len(shape) <= 5 or 0 in shape:
        raise ValueError(
            f"a Weight is a matrix, a stack of them or a convolution's filters, not of shape {shape}"
        )


def upload(queue: Queue, part: Part, data: NDArray) -> Stored:
    return Stored(part, _opencl.upload(queue.context.cl, data), data.nbytes)


def dense_part(role: Role, format: str, shape: Shape, block: Shape = ()) -> Part:
    return Part(int(role), format, shape, dense(_types.F32, shape).strides, block)


def store_values(queue: Queue, array: NDArray, format: str | None) -> Stored:
    own = _types.format_of(array.dtype)
    format = format or own or _types.NIBBLE_FORMATS.get(array.dtype.name)
    if format in (None, "s32"):
        raise TypeError(f"a Weight cannot have type {array.dtype}; give a format")
    format = _types.spelling_of(format)
    elements, _ = _types.block_of(format)
    if _types.has_own_scales(format) and array.shape[-1] % elements:
        raise ValueError(
            f"{format} needs rows of whole blocks of {elements}, not shape {array.shape}"
        )
    data = array if format == own else _quantise.encode(array, format)
    return upload(queue, dense_part(Role.B, format, array.shape), data)


def store_quantiser(queue: Queue, role: Role, array: NDArray, shape: Shape, group: int) -> Stored:
    """A vector has a value for each output. A Python number must not bring in f64."""
    if array.ndim > len(shape):
        raise ValueError(f"scales or zero points of shape {array.shape} do not fit {shape}")
    if array.dtype == _types.F64 or not _types.format_of(array.dtype):
        is_whole = role == Role.B_ZERO and _types.is_integer(array.dtype)
        is_whole = is_whole and np.array_equal(array.astype(np.int32), array)
        array = array.astype(np.int32 if is_whole else np.float32)
    sizes = array.shape + (1,) * (len(shape) - array.ndim)
    block: Shape = ()
    if group and sizes[-1] > 1:
        block = (-(-shape[-2] // sizes[-2]), group)
    part = dense_part(role, _types.format_of(array.dtype) or "", sizes, block)
    return upload(queue, part, array)


def problem_of(parts: list[Part]) -> Handle:
    """A valid product that has these parts, as the library's pack and import plans want one."""
    *stack, n, k = parts[0].shape
    problem = _library.create(lib.clgemm_problem_create, lib.clgemm_problem_destroy, Kind.GEMM)
    dense_part(Role.A, "f32", (1, k)).bind(problem)
    dense_part(Role.D, "f32", (*stack, 1, n)).bind(problem)
    for part in parts:
        part.as_k_by_n().bind(problem)
    _library.problem_text(problem)
    return problem


def transform(queue: Queue, function: Any, arguments: Any, inputs: dict[int, Handle]) -> Any:
    """Makes and runs a pack or import plan. Gives its output and that one's size."""
    pointer, size, event = c_void_p(), c_size_t(), c_void_p()
    check(function(queue.context.handle.pointer, *arguments, byref(pointer), byref(size)))
    plan = Handle(pointer.value, lib.clgemm_plan_destroy)
    output = _opencl.create_buffer(queue.context.cl, _opencl.READ_WRITE, size.value)
    buffers = inputs | {Role.D: output}
    args = b"".join(pack_memory(role, BUFFER, 0, each.pointer) for role, each in buffers.items())
    count = len(args) // ARG_BYTES
    check(
        lib.clgemm_plan_enqueue(
            plan.pointer, queue.handle.pointer, args, count, 0, None, byref(event)
        )
    )
    _opencl.wait(Handle(event.value, _opencl.cl.clReleaseEvent))
    return output, size.value


def finish(queue: Queue, stored: list[Stored], pack: bool) -> list[Stored]:
    """Checks the parts against each other, and packs the values if that can help."""
    problem = problem_of([each.part for each in stored])
    part, buffer, _ = stored[0]
    if not pack or len(part.shape) != 2 or _types.has_own_scales(part.format):
        return stored
    arguments = problem.pointer, Role.B
    packed = transform(queue, lib.clgemm_plan_create_pack, arguments, {Role.B: buffer})
    return [Stored(part._replace(is_packed=True), *packed), *stored[1:]]


def read_group(group_size: object) -> int:
    group = 0 if group_size is None else as_integer("group_size", group_size)
    if group_size is not None and group < 1:
        raise ValueError(f"group_size is {group}, but must be at least 1")
    return group
