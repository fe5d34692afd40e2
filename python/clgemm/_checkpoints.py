"""Layers of GPTQ and AWQ checkpoints, which the library rearranges on the device."""

from typing import Any

import numpy as np

from . import _opencl
from ._devices import Queue
from ._draft import Part
from ._layout import Shape
from ._library import Role, lib
from ._quantise import NDArray
from ._storage import (
    Stored,
    dense_part,
    on_host,
    problem_of,
    read_group,
    store_quantiser,
    transform,
    upload,
)

GPTQ, GPTQ_V2, AWQ = 1, 2, 3  # clgemm_checkpoint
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


def import_layer(
    queue: Queue, checkpoint: int, tensors: dict[str, Any], group_size: object
) -> list[Stored]:
    arrays = {name: on_host(name, each) for name, each in tensors.items() if each is not None}
    words, scales = arrays["qweight"], arrays["scales"]
    if words.ndim != 2 or scales.ndim != 2 or not words.size or not scales.size:
        raise ValueError(f"qweight {words.shape} and scales {scales.shape} must be matrices")
    groups, n = scales.shape
    k = words.shape[0] * (1 if checkpoint == AWQ else _PER_WORD)
    row_words = -(-n // _PER_WORD)
    _check_words("qweight", words, (words.shape[0], row_words if checkpoint == AWQ else n))
    _check_words("qzeros", arrays["qzeros"], (groups, row_words))
    group = _group_of(k, groups, group_size)
    values = dense_part(Role.B, "u4", (n, k))
    zeros = Part(int(Role.B_ZERO), "u4", (n, groups), (1, n), (1, group))
    others = [store_quantiser(queue, Role.B_SCALE, scales.T, (n, k), group)]
    order = _order_of(arrays["g_idx"], k, group) if "g_idx" in arrays else None
    if order is not None:
        others.append(upload(queue, dense_part(Role.K_ORDER, "s32", (k,)), order))
    problem = problem_of([values, zeros, *(each.part for each in others)])

    def convert(role: Role, source: NDArray, more: list[Stored]) -> Any:
        inputs = {each.part.role: each.buffer for each in more}
        inputs[role] = _opencl.upload(queue.context.cl, source)
        arguments = problem.pointer, role, checkpoint
        return transform(queue, lib.clgemm_plan_create_import, arguments, inputs)

    stored = [
        Stored(values._replace(is_packed=True), *convert(Role.B, words, others[1:])),
        Stored(zeros, *convert(Role.B_ZERO, arrays["qzeros"], [])),
    ]
    return stored + others
