"""Puts the tensors of a Weight on a device."""

from ctypes import byref, c_size_t, c_void_p
from typing import Any, NamedTuple

import numpy as np

from . import _library, _opencl, _quantise, _types
from ._devices import Queue
from ._draft import Part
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
        raise ValueError(f"a Weight is a matrix or a convolution's filters, not of shape {shape}")


def upload(queue: Queue, part: Part, data: NDArray) -> Stored:
    return Stored(part, _opencl.upload(queue.context.cl, data), data.nbytes)


def dense_part(role: Role, format: str, shape: Shape, block: Shape = ()) -> Part:
    return Part(int(role), format, shape, dense(_types.F32, shape).strides, block)


def store_values(queue: Queue, array: NDArray, format: str | None) -> Stored:
    own = _types.format_of(array.dtype)
    format = format or own or _types.NIBBLE_FORMATS.get(array.dtype.name)
    if format in (None, "s32"):
        raise TypeError(f"a Weight cannot have type {array.dtype}; give a format")
    format = _quantise.spelling_of(format)
    elements, _ = _quantise.block_of(format)
    if _quantise.has_own_scales(format) and (array.ndim != 2 or array.shape[1] % elements):
        raise ValueError(
            f"{format} needs a matrix whose rows are whole blocks of {elements}, "
            f"not one of shape {array.shape}"
        )
    data = array if format == own else _quantise.encode(array, format)
    return upload(queue, dense_part(Role.B, format, array.shape), data)


def store_quantiser(queue: Queue, role: Role, array: NDArray, shape: Shape, group: int) -> Stored:
    """A vector has a value for each output. A Python number must not bring in f64."""
    if array.ndim > len(shape):
        raise ValueError(f"scales or zero points of shape {array.shape} do not fit {shape}")
    if array.dtype == _types.F64 or not _types.format_of(array.dtype):
        is_whole = _types.is_integer(array.dtype) and np.array_equal(array.astype(np.int32), array)
        array = array.astype(np.int32 if is_whole else np.float32)
    sizes = array.shape + (1,) * (len(shape) - array.ndim)
    block: Shape = ()
    if group and len(sizes) == 2 and sizes[1] > 1:
        block = (-(-shape[0] // sizes[0]), group)
    part = dense_part(role, _types.format_of(array.dtype) or "", sizes, block)
    return upload(queue, part, array)


def problem_of(parts: list[Part]) -> Handle:
    """A valid problem that has these parts, as the library's pack and import plans want one."""
    shape = parts[0].shape
    is_matrix = len(shape) == 2
    kind = Kind.GEMM if is_matrix else Kind.CONV_FORWARD
    problem = _library.create(lib.clgemm_problem_create, lib.clgemm_problem_destroy, kind)
    ones = (1,) * (len(shape) - 2)
    for role, sizes in ((Role.A, (1, *shape[1:])), (Role.D, (1, shape[0], *ones))):
        strides = dense(_types.F32, sizes).strides
        _library.set_tensor(problem, role, _types.code_of("f32"), sizes, strides)
    for part in parts:
        (part.as_k_by_n() if is_matrix else part).bind(problem)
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
    if not pack or len(part.shape) != 2 or _quantise.has_own_scales(part.format):
        return stored
    arguments = problem.pointer, Role.B
    packed = transform(queue, lib.clgemm_plan_create_pack, arguments, {Role.B: buffer})
    return [Stored(part._replace(is_packed=True), *packed), *stored[1:]]


def read_group(group_size: object) -> int:
    group = 0 if group_size is None else as_integer("group_size", group_size)
    if group_size is not None and group < 1:
        raise ValueError(f"group_size is {group}, but must be at least 1")
    return group
