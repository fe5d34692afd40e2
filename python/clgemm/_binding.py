"""How arrays and the tensors of a Weight take their roles in a problem."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from . import _library, _types
from ._layout import DType, Layout, Shape, dense, swap_last
from ._library import Handle, Role, check, lib

# The input that each tensor is, or describes. All others lie as the result does.
OWNERS = {
    **dict.fromkeys((Role.A, Role.A_SCALE, Role.A_ZERO, Role.A_MIN), Role.A),
    **dict.fromkeys((Role.B, Role.B_SCALE, Role.B_ZERO, Role.B_MIN), Role.B),
    **dict.fromkeys((Role.V, Role.V_SCALE), Role.V),
}


class Part(NamedTuple):
    """A tensor as the library takes it. Those of a Weight keep its own order of dimensions."""

    role: int
    format: str
    shape: Shape
    strides: Shape
    block: Shape = ()
    is_packed: bool = False

    def as_k_by_n(self) -> "Part":
        """A matrix product takes its weights transposed."""
        shape, strides, block = map(swap_last, (self.shape, self.strides, self.block))
        return self._replace(shape=shape, strides=strides, block=block)

    def bind(self, problem: Handle) -> None:
        code = _types.code_of(self.format)
        _library.set_tensor(problem, self.role, code, self.shape, self.strides)
        if self.block:
            _library.set_block(problem, self.role, self.block)
        if self.is_packed:
            check(lib.clgemm_problem_set_packed(problem.pointer, self.role, True))


class WeightForm(NamedTuple):
    """All that a problem must know of a Weight."""

    dtype: DType | None  # None if it is quantised
    shape: Shape
    parts: tuple[Part, ...]
    is_transposed: bool = False  # `shape` is, and the parts are not


class Copy(NamedTuple):
    """A view of an array, and the temporary that kernels take in its place."""

    view: Layout
    temporary: Layout
    is_mask: bool = False  # true becomes 0, and false minus infinity


@dataclass
class Binding:
    """The array `name` in a role. `view` is what the library sees."""

    name: str
    role: Role
    view: Layout
    block: Shape = ()
    highest: int | None = None  # of an index
    format: str | None = None  # the block format whose bytes the array holds
    copy: Copy | None = None

    def as_part(self) -> Part:
        dtype, shape, strides = self.view
        if self.format:
            _, shape, strides = in_elements(self.name, self.view, self.format)
        format = self.format or _types.format_of(dtype) or dtype.name
        return Part(self.role, format, shape, strides, self.block)

    def copy_to(self, dtype: DType, order: Sequence[int], shape: Shape | None = None) -> None:
        """Puts a temporary in the array's place. A `shape` broadcasts it."""
        source = self.copy.view if self.copy else self.view
        self.copy_as(dense(dtype, shape or source.shape, order))

    def copy_as(self, temporary: Layout) -> None:
        source = (self.copy.view if self.copy else self.view)._replace(shape=temporary.shape)
        self.view = temporary
        self.copy = Copy(source, temporary, self.role == Role.MASK and is_boolean(source.dtype))


def in_elements(name: str, layout: Layout, format: str) -> Layout:
    """The layout of the elements that an array of blocks holds."""
    elements, size = _types.block_of(format)
    if layout.dtype.name != "uint8":
        raise TypeError(f"{name} must hold the bytes of {format} as uint8, not {layout.dtype}")
    *outer, row = layout.shape
    if layout.strides[-1] != 1 or any(count % size for count in (row, *layout.strides[:-1])):
        raise ValueError(f"{name} must have rows of whole, adjacent blocks of {size} bytes")
    strides = [stride // size * elements for stride in layout.strides[:-1]]
    return Layout(layout.dtype, (*outer, row // size * elements), (*strides, 1))


def is_boolean(dtype: DType) -> bool:
    """PyOpenCL's comparisons give int8."""
    return dtype.name in ("bool", "int8", "uint8")
