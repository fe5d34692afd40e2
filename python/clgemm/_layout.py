"""Views of memory, with no memory: a type, a shape, and strides that count elements."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

Shape: TypeAlias = tuple[int, ...]
DType: TypeAlias = np.dtype[Any]


class Layout(NamedTuple):
    dtype: DType
    shape: Shape
    strides: Shape

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def span(self) -> int:
        """The elements from its first to its last, gaps included."""
        steps = ((size - 1) * abs(stride) for size, stride in zip(self.shape, self.strides))
        return 1 + sum(steps) if self.size else 0

    @property
    def byte_strides(self) -> Shape:
        return tuple(stride * self.dtype.itemsize for stride in self.strides)

    @property
    def order(self) -> Shape:
        """The dimensions as they lie in memory, slowest first."""
        return tuple(sorted(range(self.rank), key=lambda dim: -abs(self.strides[dim])))

    @property
    def is_reversed(self) -> bool:
        return self.size > 0 and any(stride < 0 for stride in self.strides)

    @property
    def is_dense(self) -> bool:
        """Whether its elements fill a range of memory, in any order of dimensions."""
        return self == dense(self.dtype, self.shape, self.order)

    def pick(self, dims: Sequence[int | None]) -> "Layout":
        """These dimensions in this order, with a new one of size 1 for each None."""
        shape = tuple(1 if dim is None else self.shape[dim] for dim in dims)
        strides = tuple(0 if dim is None else self.strides[dim] for dim in dims)
        return Layout(self.dtype, shape, strides)

    def with_rank(self, rank: int) -> "Layout":
        """With dimensions of size 1 in front, as in broadcasting."""
        return self.pick([*[None] * (rank - self.rank), *range(self.rank)])

    def with_dim(self, position: int) -> "Layout":
        """With a dimension of size 1 at this position from the end of the result."""
        at = self.rank + 1 + position
        return self.pick([*range(at), None, *range(at, self.rank)])

    def transposed(self) -> "Layout":
        return self.pick([*range(self.rank - 2), -1, -2])


def swap_last(values: Shape) -> Shape:
    return values[:-2] + values[-2:][::-1]


def layout_of(name: str, dtype: DType, shape: Shape, byte_strides: Shape) -> Layout:
    """An array's layout. The stride of a dimension of size 1 means nothing, and becomes 0."""
    used = [int(stride) * (size != 1) for size, stride in zip(shape, byte_strides, strict=True)]
    itemsize = max(dtype.itemsize, 1)
    if any(stride % itemsize for stride in used):
        raise ValueError(f"{name} has strides {byte_strides}, which are not whole {dtype} elements")
    return Layout(dtype, tuple(map(int, shape)), tuple(stride // itemsize for stride in used))


def check_rank(name: str, layout: Layout, rank: int, owner: str) -> None:
    if layout.rank > rank:
        raise ValueError(f"{name} has more dimensions than the {rank} of {owner}")


def dense(dtype: DType, shape: Shape, order: Sequence[int] | None = None) -> Layout:
    strides, stride = [0] * len(shape), 1
    for dim in reversed(order or range(len(shape))):
        strides[dim] = stride * (shape[dim] != 1)
        stride *= max(shape[dim], 1)
    return Layout(dtype, shape, tuple(strides))


def array_strides(dtype: DType, shape: Shape, order: Sequence[int] | None) -> Shape:
    """The byte strides that array libraries give a new array, also where its size is 1."""
    strides, stride = [0] * len(shape), dtype.itemsize
    for dim in reversed(order or range(len(shape))):
        strides[dim] = stride
        stride *= max(shape[dim], 1)
    return tuple(strides)


def byte_span(array: Any) -> tuple[int, int]:
    """Where an array's memory begins and ends, counted from its first element."""
    if 0 in array.shape:
        return 0, 0
    low, high = 0, array.dtype.itemsize
    for size, stride in zip(array.shape, array.strides, strict=True):
        if stride < 0:
            low += (size - 1) * stride
        else:
            high += (size - 1) * stride
    return low, high
