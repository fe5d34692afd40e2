"""Layers of GPTQ, AWQ and bitsandbytes checkpoints, which the library rearranges on the device."""

import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _opencl
from ._binding import Part
from ._devices import Queue
from ._layout import Shape, dense, swap_last
from ._library import Handle, Role, lib
from ._quantise import NDArray
from ._storage import (
    Stored,
    check_shape,
    dense_part,
    on_host,
    problem_of,
    read_group,
    store_quantiser,
    transform,
    upload,
)
from ._types import F32

GPTQ, GPTQ_V2, AWQ, _BITSANDBYTES = 1, 2, 3, 4  # clgemm_checkpoint
_PER_WORD = 8  # values of 4 bits in an int32


def _check_words(name: str, array: NDArray, shape: Shape) -> None:
    if array.dtype not in (np.int32, np.uint32):
        raise TypeError(f"{name} has type {array.dtype}, but must be int32")
    if array.shape != shape:
        raise ValueError(f"{name} has shape {array.shape}, but weights of 4 bits need {shape}")


def _group_of(depth: int, groups: int, group_size: object) -> int:
    """Checkpoints write -1 for one group. Their groups are a power of two, unless they are equal."""
    if group_size not in (None, -1):
        return read_group(group_size)
    usual = 1 << (-(-depth // groups) - 1).bit_length()
    return usual if -(-depth // usual) == groups else -(-depth // groups)


def _order_of(g_idx: NDArray, depth: int, group: int) -> NDArray | None:
    """The order of k in which each group is adjacent, or None if it is so already."""
    in_order = np.arange(depth) // group
    if g_idx.shape != (depth,) or not np.array_equal(np.sort(g_idx), in_order):
        raise ValueError(f"g_idx must put each of the {depth} inputs in a group of {group}")
    if np.array_equal(g_idx, in_order):
        return None
    return np.argsort(g_idx, kind="stable").astype(np.int32)


def _import(
    queue: Queue, problem: Handle, checkpoint: int, part: Part, source: NDArray, *more: Stored
) -> Stored:
    inputs = {each.part.role: each.buffer for each in more}
    inputs[part.role] = _opencl.upload(queue.context.cl, source)
    arguments = problem.pointer, part.role, checkpoint
    output = transform(queue, lib.clgemm_plan_create_import, arguments, inputs)
    return Stored(part._replace(is_packed=part.role == Role.B), *output)


def import_layer(
    queue: Queue, checkpoint: int, tensors: dict[str, Any], group_size: object
) -> list[Stored]:
    """For GPTQ and AWQ."""
    arrays = {name: on_host(name, each) for name, each in tensors.items() if each is not None}
    words, scales = arrays["qweight"], arrays["scales"]
    if min(words.ndim, scales.ndim) < 2 or not words.size or not scales.size:
        raise ValueError(f"qweight {words.shape} and scales {scales.shape} must be matrices")
    *stack, groups, n = scales.shape
    rows, row_words = words.shape[-2], -(-n // _PER_WORD)
    k = rows * (1 if checkpoint == AWQ else _PER_WORD)
    _check_words("qweight", words, (*stack, rows, row_words if checkpoint == AWQ else n))
    _check_words("qzeros", arrays["qzeros"], (*stack, groups, row_words))
    group = _group_of(k, groups, group_size)
    values = dense_part(Role.B, "u4", (*stack, n, k))
    n_adjacent = swap_last(dense(F32, scales.shape).strides)
    zeros = Part(int(Role.B_ZERO), "u4", swap_last(scales.shape), n_adjacent, (1, group))
    others = [store_quantiser(queue, Role.B_SCALE, scales.swapaxes(-1, -2), values.shape, group)]
    order = _order_of(arrays["g_idx"], k, group) if "g_idx" in arrays else None
    if order is not None:
        others.append(upload(queue, dense_part(Role.K_ORDER, "s32", (k,)), order))
    problem = problem_of([values, zeros, *(each.part for each in others)])
    return [
        _import(queue, problem, checkpoint, values, words, *others[1:]),
        _import(queue, problem, checkpoint, zeros, arrays["qzeros"]),
        *others,
    ]


def import_bitsandbytes(queue: Queue, tensors: Mapping[str, Any], name: str) -> list[Stored]:
    def tensor(suffix: str) -> NDArray:
        if name + suffix not in tensors:
            raise ValueError(f"there is no tensor {name + suffix}, which a layer in nf4 has")
        return on_host(name + suffix, tensors[name + suffix])

    if f"{name}.quant_state.bitsandbytes__fp4" in tensors:
        raise ValueError(f"{name} is in fp4, but of bitsandbytes' formats clgemm reads only nf4")
    state = json.loads(tensor(".quant_state.bitsandbytes__nf4").tobytes())
    shape, group = tuple(state["shape"]), read_group(state["blocksize"])
    check_shape(shape)
    data, scales = tensor(""), tensor(".absmax").reshape(-1)
    if shape[-1] % group:
        raise ValueError(f"{name} has shape {shape}, whose rows are not whole blocks of {group}")
    if (2 * data.nbytes, group * scales.size) != (math.prod(shape),) * 2:
        raise ValueError(f"{data.nbytes} bytes and {scales.size} scales do not fit shape {shape}")
    if "nested_blocksize" in state:  # the scales are quantised too
        factors = tensor(".nested_absmax")[np.arange(scales.size) // state["nested_blocksize"]]
        scales = tensor(".nested_quant_map")[scales] * factors + np.float32(state["nested_offset"])
    values = dense_part(Role.B, "nf4", shape)
    scale = store_quantiser(queue, Role.B_SCALE, scales.reshape(*shape[:-1], -1), shape, group)
    return [_import(queue, problem_of([values, scale.part]), _BITSANDBYTES, values, data), scale]
