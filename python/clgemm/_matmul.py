"""Matrix products: NumPy's matmul and PyTorch's linear."""

from collections.abc import Callable
from typing import Any

import numpy as np
from typing_extensions import Unpack

from ._call import call
from ._draft import Draft, WeightForm
from ._keywords import Array, LayerKeywords, ProductKeywords, as_integers
from ._layout import Layout, Shape, check_rank
from ._library import Kind, Role
from ._problem import Operation
from ._rank import fit_rank
from ._weight import Weight


class MatmulKeywords(ProductKeywords, total=False):
    a_block: tuple[int, int] | None
    b_block: tuple[int, int] | None


class LinearKeywords(LayerKeywords, total=False):
    group_size: int | None


def _bind_input(
    draft: Draft,
    role: Role,
    name: str,
    array: Layout,
    orient: Callable[[Layout], Layout],
    rank: int,
    block: Shape,
) -> None:
    """Binds an input with its scales and zero points, which lie as it does."""
    matrix = orient(array).with_rank(rank)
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
            view = layout.with_rank(rank)  # one for each column of the result
        else:
            view = orient(layout.with_rank(array.rank)).with_rank(rank)
        sizes = zip(block, view.shape[-2:], matrix.shape[-2:], strict=False)
        own = tuple(max(whole, 1) if size == 1 else edge for edge, size, whole in sizes)
        draft.bind(own_name, own_role, view, own)


def _read_block(draft: Draft, name: str) -> Shape:
    value = draft.setting(name)
    block = () if value is None else as_integers(name, value, 2)
    if block and min(block) < 1:
        raise ValueError(f"{name} is {value}, but must be at least 1")
    return block


def _lower_product(draft: Draft, names: tuple[str, str], is_linear: bool) -> None:
    draft.start(Kind.GEMM)
    a = draft.array(names[0])
    b = draft.take_weight(names[1]) or draft.array(names[1])
    for name, shape in zip(names, (a.shape, b.shape), strict=True):
        if not shape:
            raise ValueError(f"{name} is a scalar, but must have at least one dimension")
    if (is_linear or isinstance(b, WeightForm)) and len(b.shape) > 2:
        raise ValueError(f"{names[1]} has {len(b.shape)} dimensions, but must be a matrix")
    has_rows, has_columns = a.rank > 1, len(b.shape) > 1
    columns = b.shape[-2 if is_linear else -1 :][:has_columns]
    try:
        batch = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    except ValueError:
        raise ValueError("the batch dimensions do not broadcast") from None
    shape = (*batch, *a.shape[-2:-1], *columns)
    rank = len(batch) + 2
    draft.depth = a.shape[-1]

    def orient_a(layout: Layout) -> Layout:
        return layout if has_rows else layout.with_dim(-2)

    def orient_b(layout: Layout) -> Layout:
        if not has_columns:
            return layout.with_dim(-1)
        return layout.transposed() if is_linear else layout

    def place(name: str, layout: Layout) -> Layout:
        check_rank(name, layout, len(shape), "the result")
        layout = layout.with_rank(len(shape))
        return orient_a(layout if has_columns else layout.with_dim(-1))

    blocks = _read_blocks(draft, is_linear)
    _bind_input(draft, Role.A, names[0], a, orient_a, rank, blocks[0])
    if isinstance(b, WeightForm):
        _bind_weight(draft, b, is_linear)
    else:
        _bind_input(draft, Role.B, names[1], b, orient_b, rank, blocks[1])
    draft.bind_epilogue(place)
    draft.bind_result(shape, lambda layout: place("out", layout))
    draft.settle_types()
    fit_rank(draft.bindings, fixed=2)


def _read_blocks(draft: Draft, is_linear: bool) -> tuple[Shape, Shape]:
    if not is_linear:
        return _read_block(draft, "a_block"), _read_block(draft, "b_block")
    group = _read_block(draft, "group_size")
    return (), (group[0], 1) if group else ()


def _bind_weight(draft: Draft, weight: WeightForm, is_linear: bool) -> None:
    if weight.is_transposed == is_linear:
        raise ValueError("a Weight multiplies as in linear(x, weight) or matmul(x, weight.T)")
    for part in weight.parts:
        part.as_k_by_n().bind(draft.problem)


_MATMUL = Operation("matmul", ("a", "b"), lambda draft: _lower_product(draft, ("a", "b"), False))
_LINEAR = Operation(
    "linear", ("x", "weight", "bias"), lambda draft: _lower_product(draft, ("x", "weight"), True)
)


def matmul(
    a: Array, b: Array | Weight, out: Array | None = None, **keywords: Unpack[MatmulKeywords]
) -> Any:
    """The matrix product `a @ b`, with NumPy's rules for vectors, batches and types.

    In full, it is `activation(alpha * (a @ b) + beta * residual + bias)`, computed in one pass.
    NumPy arrays give a NumPy array. If any argument is a PyOpenCL array, the work is enqueued on
    that array's queue, and the result is a PyOpenCL array that carries its event.

    Args:
        a: An array of shape (..., m, k), or a vector.
        b: An array of shape (..., k, n), a vector, or `weight.T` of a `Weight`.
        out: The array that receives the result, which is then returned. It may overlap the others.
        bias: Broadcast over the result and added.
        residual: Likewise, after it is multiplied by `beta`, which is 1 by default.
        alpha: A factor for the product.
        activation: A name such as "relu", "gelu" or "silu", or a tuple such as ("clip", 0, 6).
        a_scale, a_zero, b_scale, b_zero: An input stands for `scale * (input - zero)`. Each value
            covers an equal block of it: for b, shape (k / 32, n) means groups of 32 along k.
        a_block, b_block: The rows and columns of such a block, where the last one is short.
        out_scale, out_zero: The result is stored as `result / out_scale + out_zero`, rounded and
            saturated.
        dtype: The result's type, in place of the promoted one.
        math: Permissions to be less strict, such as "tf32" or "bf16,atomic".
        device: A `Device`, its number, "gpu", "cpu", part of a name, or a PyOpenCL queue.

    Raises:
        ValueError: The shapes do not fit, or a keyword has a bad value.
        TypeError: An array has a type that clgemm does not take.
    """
    return call(_MATMUL, {"a": a, "b": b, "out": out, **keywords})


def linear(
    x: Array,
    weight: Array | Weight,
    bias: Array | None = None,
    *,
    out: Array | None = None,
    **keywords: Unpack[LinearKeywords],
) -> Any:
    """`x @ weight.T + bias`, as in `torch.nn.functional.linear`.

    Args:
        x: An array of shape (..., in_features).
        weight: An array or a `Weight` of shape (out_features, in_features).
        bias: Broadcast over the result, so usually of shape (out_features,).
        x_scale, x_zero, weight_scale, weight_zero: As `a_scale` and the like in `matmul`. A vector
            for the weight has a value for each output feature.
        group_size: How many input features share a scale of the weight, if the last group is short.

    The other keywords are those of `matmul`.
    """
    return call(_LINEAR, {"x": x, "weight": weight, "bias": bias, "out": out, **keywords})
