"""Lowers `matmul` and `linear` to the library's GEMM."""

from collections.abc import Callable

import numpy as np

from ._binding import WeightForm
from ._draft import Draft
from ._keywords import as_integers
from ._layout import Layout, Shape, check_rank
from ._library import Kind, Role
from ._rank import fit_rank


class _Frame:
    """Puts each array's dimensions where the library has them: batch, gate, rows and columns.

    A vector has no rows, or no columns. The gate's dimension is there only with a gate.
    """

    def __init__(self, draft: Draft, a: Layout, b: Shape, is_linear: bool) -> None:
        self.is_linear, self.gates = is_linear, int(draft.read_gate())
        self.index_name = "weight_index" if is_linear else "b_index"
        self.index, self.ends = draft.optional(self.index_name), draft.optional("row_ends")
        if self.index is not None and self.ends is not None:
            raise ValueError(f"row_ends and {self.index_name} both pick matrices; give one of them")
        self.picks = self.index is not None or self.ends is not None
        self.stack = self.picks + self.gates  # the dimensions of b that are no batch
        self._check_b(b)
        # In `linear`, each vector of x picks a matrix of its own.
        self.has_rows = a.rank > 1 and not (is_linear and self.index is not None)
        self.has_columns = len(b) > 1
        batches = [a.shape[: -1 - self.has_rows], b[: -2 - self.stack]]
        try:
            self.batch = np.broadcast_shapes(*batches, self.index.shape if self.index else ())
        except ValueError:
            raise ValueError("the batch dimensions do not broadcast") from None
        self.batch_rank = max(len(self.batch), self.picks)
        self.rank = self.batch_rank + self.gates + 2

    def _check_b(self, b: Shape) -> None:
        matrix = ("out", "in") if self.is_linear else ("k", "n")
        wanted = ", ".join(("matrices",) * self.picks + ("2",) * self.gates + matrix)
        if self.stack and len(b) != self.stack + 2:
            name = "weight" if self.is_linear else "b"
            raise ValueError(f"with these keywords, {name} must have shape ({wanted})")
        if self.is_linear and len(b) > self.stack + 2:
            raise ValueError(f"weight has {len(b)} dimensions, but must be a matrix")

    def orient_a(self, layout: Layout) -> Layout:
        layout = layout if self.has_rows else layout.with_dim(-2)
        return (layout.with_dim(-3) if self.gates else layout).with_rank(self.rank)

    def orient_b(self, layout: Layout) -> Layout:
        if not self.has_columns:
            return layout.with_dim(-1).with_rank(self.rank)
        return (layout.transposed() if self.is_linear else layout).with_rank(self.rank)

    def place(self, name: str, layout: Layout) -> Layout:
        """For the result and what broadcasts over it. A stack's bias has a row for each matrix."""
        if name == "bias" and self.stack:
            check_rank(name, layout, self.stack + 1, "a bias for each matrix")
            return layout.with_rank(self.stack + 1).with_dim(-2).with_rank(self.rank)
        rank = len(self.batch) + self.has_rows + self.has_columns
        check_rank(name, layout, rank, "the result")
        layout = layout.with_rank(rank)
        return self.orient_a(layout if self.has_columns else layout.with_dim(-1))


def _bind_input(
    draft: Draft,
    role: Role,
    name: str,
    array: Layout,
    orient: Callable[[Layout], Layout],
    block: Shape,
) -> None:
    """Binds an input with its scales, zero points and mins, which lie as it does."""
    matrix = orient(array)
    draft.bind(name, role, matrix)
    quantisers = draft.quantisers(name, role)
    if block and not quantisers:
        raise ValueError(f"a block is given for {name}, but no scales or zero points")
    for own_name, own_role, layout in quantisers:
        check_rank(own_name, layout, array.rank, name)
        if layout.rank == 1 and array.rank > 1 and layout.size > 1:
            if role == Role.A:
                raise ValueError(
                    f"{own_name} is a vector, which could run along the rows or the columns; "
                    f"give it shape ({layout.size}, 1) or (1, {layout.size})"
                )
            view = layout.with_rank(matrix.rank)  # one for each column of the result
        else:
            view = orient(layout.with_rank(array.rank))
        sizes = zip(block, view.shape[-2:], matrix.shape[-2:], strict=False)
        own = tuple(max(whole, 1) if size == 1 else edge for edge, size, whole in sizes)
        draft.bind(own_name, own_role, view, own)


def _bind_weight(draft: Draft, weight: WeightForm, is_linear: bool) -> None:
    if weight.is_transposed == is_linear:
        raise ValueError("a Weight multiplies as in linear(x, weight) or matmul(x, weight.T)")
    for part in weight.parts:
        part.as_k_by_n().bind(draft.problem)


def _read_block(draft: Draft, name: str) -> Shape:
    value = draft.setting(name)
    block = () if value is None else as_integers(name, value, 2)
    if block and min(block) < 1:
        raise ValueError(f"{name} is {value}, but must be at least 1")
    return block


def _read_blocks(draft: Draft, is_linear: bool) -> tuple[Shape, Shape]:
    if not is_linear:
        return _read_block(draft, "a_block"), _read_block(draft, "b_block")
    group = _read_block(draft, "group_size")
    return (), (group[0], 1) if group else ()


def _row_list(draft: Draft, frame: _Frame, name: str) -> Layout | None:
    layout = frame.ends if name == "row_ends" else draft.optional(name)
    if layout is not None and (layout.rank != 1 or not frame.has_rows):
        raise ValueError(f"{name} must be a vector, and needs a product with rows")
    return layout


def _bind_indices(draft: Draft, frame: _Frame, name: str, a: Layout, b: Shape) -> Shape:
    """Gives the result's rows, as a shape."""
    rows = a.shape[-2] if frame.has_rows else 1
    if frame.index is not None:
        index = frame.index.with_rank(frame.batch_rank)
        view = index.pick([*range(index.rank), *[None] * (frame.rank - index.rank)])
        draft.bind(frame.index_name, Role.B_INDEX, view, highest=b[0] - 1)
    if gathered := _row_list(draft, frame, f"{name}_rows"):
        draft.bind(f"{name}_rows", Role.A_ROWS, gathered, highest=rows - 1)
        rows = gathered.size
    if ends := _row_list(draft, frame, "row_ends"):
        draft.bind("row_ends", Role.ROW_ENDS, ends, highest=rows)
    if scattered := _row_list(draft, frame, "out_rows"):
        out = draft.shape_of("out") if draft.is_given("out") else ()
        rows = out[len(frame.batch)] if len(out) > len(frame.batch) else rows
        draft.bind("out_rows", Role.D_ROWS, scattered, highest=rows - 1)
    return (rows,) * frame.has_rows


def lower_product(draft: Draft, names: tuple[str, str], is_linear: bool) -> None:
    draft.start(Kind.GEMM)
    draft.is_blas = draft.is_complex()
    a = draft.array(names[0])
    b = draft.take_weight(names[1]) or draft.array(names[1])
    for name, shape in zip(names, (a.shape, b.shape), strict=True):
        if not shape:
            raise ValueError(f"{name} is a scalar, but must have at least one dimension")
    frame, blocks = _Frame(draft, a, b.shape, is_linear), _read_blocks(draft, is_linear)
    draft.depth = a.shape[-1]
    _bind_input(draft, Role.A, names[0], a, frame.orient_a, blocks[0])
    if isinstance(b, WeightForm):
        _bind_weight(draft, b, is_linear)
    else:
        _bind_input(draft, Role.B, names[1], b, frame.orient_b, blocks[1])
    rows = _bind_indices(draft, frame, names[0], a, b.shape)
    columns = b.shape[-2 if is_linear else -1 :][: frame.has_columns]
    draft.bind_epilogue(frame.place)
    draft.bind_result((*frame.batch, *rows, *columns), lambda layout: frame.place("out", layout))
    draft.settle_types()
    # Dimensions can be joined only if every tensor is an array that has them all.
    is_plain = not frame.stack and all(each.view.rank == frame.rank for each in draft.bindings)
    if is_plain and not (draft.weight and len(b.shape) > 2):
        fit_rank(draft.bindings, fixed=2)
