"""Scaled dot-product attention."""

import math
from typing import Any

from typing_extensions import Unpack

from . import _types
from ._binding import in_elements
from ._call import call
from ._draft import Draft
from ._keywords import Array, Keywords, as_integer, as_real
from ._layout import Layout, check_rank
from ._library import Kind, Role, check, lib
from ._problem import Operation

_RANK = 4
_BROADCAST = {
    "mask": Role.MASK,
    "q_scale": Role.A_SCALE,
    "k_scale": Role.B_SCALE,
    "v_scale": Role.V_SCALE,
}
_AS_GIVEN = {"sinks": Role.SINKS, "lengths": Role.LENGTHS, "pages": Role.PAGES}


class AttentionKeywords(Keywords, total=False):
    window: int | None
    softcap: float | None
    sinks: Array | None
    lengths: Array | None
    pages: Array | None
    q_scale: Array | None
    k_scale: Array | None
    v_scale: Array | None
    kv_format: str | None


def _place(name: str, layout: Layout) -> Layout:
    check_rank(name, layout, _RANK, "(batch, heads, length, dim)")
    return layout.with_rank(_RANK)


def _lower(draft: Draft) -> None:
    draft.start(Kind.ATTENTION)
    scale = as_real("scale", draft.setting("scale", math.nan))
    window = as_integer("window", draft.setting("window", 0))
    softcap = as_real("softcap", draft.setting("softcap", 0))
    causal = bool(draft.setting("causal", False))
    check(lib.clgemm_problem_set_attention(draft.problem.pointer, scale, causal, window, softcap))
    q, k, v = (draft.array(name) for name in "qkv")
    if min(q.rank, k.rank, v.rank) < 2:
        raise ValueError("q, k and v must each have a length and a dim")
    for name, role in _AS_GIVEN.items():
        if (layout := draft.optional(name)) is not None:
            draft.bind(name, role, layout)
    is_paged = any(each.role == Role.PAGES for each in draft.bindings)
    if (format := draft.setting("kv_format")) is not None and not _types.has_own_scales(format):
        raise ValueError(f"kv_format is {format!r}, but must be a block format")
    query = _place("q", q)
    draft.bind("q", Role.A, query)
    for name, role, layout in (("k", Role.B, k), ("v", Role.V, v)):
        view = _place(name, layout)
        if view.shape[0] == 1 and not is_paged:  # every sequence has the same keys
            view = view._replace(shape=(query.shape[0], *view.shape[1:]))
        draft.bind(name, role, view, format=format)
    for name, role in _BROADCAST.items():
        if (layout := draft.optional(name)) is not None:
            draft.bind(name, role, _place(name, layout))
    dim = (in_elements("v", v, format) if format else v).shape[-1]
    draft.bind_result((*q.shape[:-1], dim), lambda layout: _place("out", layout))
    draft.settle_types()


_ATTENTION = Operation("attention", ("q", "k", "v", "mask"), _lower)


def attention(
    q: Array,
    k: Array,
    v: Array,
    mask: Array | None = None,
    *,
    causal: bool = False,
    scale: float | None = None,
    out: Array | None = None,
    **keywords: Unpack[AttentionKeywords],
) -> Any:
    """`softmax(scale * q @ k.mT + mask) @ v`, as in PyTorch's `scaled_dot_product_attention`.

    The last query lines up with the last key, as decoding needs. PyTorch's `is_causal` lines up
    the first ones, so the two agree only if there are as many queries as keys.

    Args:
        q: Shape (batch, heads, queries, dim). Leading dimensions may be left out.
        k, v: Shape (batch, kv_heads, keys, dim). Adjacent query heads share one of these heads.
        mask: Broadcast over (batch, heads, queries, keys). Floats are added to the scores; of
            booleans, the true ones mark the keys that count.
        causal: Whether a query sees no key after its own.
        scale: By default, 1 / sqrt(dim).
        window: A query sees only so many keys, which end at its own.
        softcap: Scores become `softcap * tanh(score / softcap)`, before the mask.
        sinks: For each head, the score of one more key, whose value is zero.
        lengths: For each sequence, how many keys it has.
        pages: Shape (batch, pages), with indices into k and v, which are then of shape
            (pool, kv_heads, page length, dim).
        q_scale, k_scale, v_scale: Scales for inputs of 8 bits.
        kv_format: "q8_0" or "q4_0", if k and v are uint8 arrays whose rows are such blocks.

    `out`, `dtype`, `math` and `device` are as in `matmul`.
    """
    arrays = {"q": q, "k": k, "v": v, "mask": mask, "out": out}
    return call(_ATTENTION, {**arrays, "causal": causal, "scale": scale, **keywords})
