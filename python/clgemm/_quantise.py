"""Weights on the host: rounding to a narrow format, and storing in it."""

from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from ._library import check, lib
from ._types import block_of, code_of

NDArray: TypeAlias = npt.NDArray[Any]

_CHUNK = 1 << 20  # elements that are held as f64 at a time; a multiple of every block
# The largest magnitude of each format that is quantised symmetrically.
_LARGEST = {"s8": 127, "s4": 7, "e4m3": 448, "e5m2": 57344, "e2m1": 6, "e3m0": 16, "nf4": 1}
# The highest code of each format that is quantised with zero points.
_HIGHEST = {"u8": 255, "u4": 15}
INTEGER_RANGES = {"s8": (-128, 127), "s4": (-8, 7), "u8": (0, 255), "u4": (0, 15)}


def encode(values: NDArray, format: str) -> NDArray:
    """The bytes of the values in C order, rounded and saturated as kernels do it."""
    elements, size = block_of(format)
    flat = values.reshape(-1)
    data = np.zeros(-(-flat.size // elements) * size, np.uint8)
    for first in range(0, flat.size, _CHUNK):
        chunk = np.ascontiguousarray(flat[first : first + _CHUNK], np.float64)
        check(
            lib.clgemm_encode(
                code_of(format), chunk.ctypes.data, chunk.size, data.ctypes.data, first
            )
        )
    return data


def quantise(rows: NDArray, format: str, group: int) -> tuple[NDArray, NDArray, NDArray | None]:
    """Scales each group of a row to a format's range. Gives the values, scales and zero points."""
    if format not in _LARGEST | _HIGHEST:
        names = ", ".join(_LARGEST | _HIGHEST)
        raise ValueError(f"cannot quantise to {format}; use a block format or one of {names}")
    starts = np.arange(0, rows.shape[1], group)
    low = np.minimum(np.minimum.reduceat(rows, starts, axis=1), 0)
    high = np.maximum(np.maximum.reduceat(rows, starts, axis=1), 0)
    if format in _HIGHEST:
        scale = high / _HIGHEST[format] - low / _HIGHEST[format]
    else:
        scale = np.maximum(high, -low) / _LARGEST[format]
    scale[scale == 0] = 1
    column_groups = np.arange(rows.shape[1]) // group
    values = rows / scale[:, column_groups]
    if format not in _HIGHEST:
        return values, scale, None
    zero = np.rint(-low / scale).astype(np.uint8)
    return values + zero[:, column_groups], scale, zero
