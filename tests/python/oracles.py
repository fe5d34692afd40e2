"""Convolution and attention, written out in NumPy and f64."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from arrays import Array
from numpy.lib.stride_tricks import sliding_window_view


def conv(
    x: Array,
    weight: Array,
    stride: Sequence[int] = (1, 1),
    padding: Sequence[tuple[int, int]] = ((0, 0), (0, 0)),
    dilation: Sequence[int] = (1, 1),
    groups: int = 1,
) -> Array:
    dims = x.ndim - 2
    padded = np.pad(x.astype(np.float64), [(0, 0), (0, 0), *padding])
    reach = [(taps - 1) * gap + 1 for taps, gap in zip(weight.shape[2:], dilation, strict=True)]
    windows = sliding_window_view(padded, reach, tuple(range(2, x.ndim)))  # type: ignore[call-overload]
    windows = windows[(..., *(slice(None, None, step) for step in (*stride, *dilation)))]
    axes = [1, *range(2 + dims, 2 + 2 * dims)], list(range(1, x.ndim))
    pairs = zip(
        np.split(windows, groups, 1), np.split(weight.astype(np.float64), groups), strict=True
    )
    return np.moveaxis(np.concatenate([np.tensordot(*pair, axes) for pair in pairs], -1), -1, 1)


def attention(
    q: Array,
    k: Array,
    v: Array,
    mask: Any = 0.0,
    *,
    causal: bool = False,
    scale: float | None = None,
    window: int = 0,
    softcap: float = 0,
) -> Array:
    q, k, v = (each.astype(np.float64) for each in (q, k, v))
    if q.ndim > 2:
        k, v = (np.repeat(each, q.shape[-3] // each.shape[-3], -3) for each in (k, v))
    scores = q @ k.swapaxes(-1, -2) * (scale or q.shape[-1] ** -0.5)
    if softcap:
        scores = softcap * np.tanh(scores / softcap)
    queries, keys = scores.shape[-2:]
    age = np.arange(keys - queries, keys)[:, None] - np.arange(keys)
    hidden = (causal & (age < 0)) | ((window > 0) & ((age >= window) | (age < 0)))
    scores = np.where(hidden, -np.inf, scores + mask)
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return np.asarray(weights / weights.sum(-1, keepdims=True) @ v)
