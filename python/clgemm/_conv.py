"""Convolutions in one to three dimensions, with PyTorch's arguments."""

import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from typing_extensions import Unpack

from ._binding import WeightForm
from ._call import call
from ._draft import Draft
from ._keywords import Array, Epilogue, LayerKeywords, as_integer, as_integers
from ._layout import Layout, Shape, check_rank
from ._library import Kind, Role, c_sizes, check, lib
from ._problem import Operation
from ._weight import Weight

Sizes: TypeAlias = int | Sequence[int]
Padding: TypeAlias = int | Sequence[int | tuple[int, int]] | Literal["same", "valid"]


class _Geometry(NamedTuple):
    stride: Shape
    dilation: Shape
    begin: Shape
    end: Shape
    groups: int
    reach: Shape  # the pixels from a filter's first tap to its last

    def output_of(self, size: Shape) -> Shape:
        dims = zip(size, self.begin, self.end, self.reach, self.stride, strict=True)
        return tuple(max((n + p + q - reach) // step + 1, 0) for n, p, q, reach, step in dims)

    def input_of(self, size: Shape) -> Shape:
        dims = zip(size, self.begin, self.end, self.reach, self.stride, strict=True)
        return tuple((n - 1) * step + reach - p - q for n, p, q, reach, step in dims)


def _read_padding(value: Any, reach: Shape, stride: Shape) -> tuple[Shape, Shape]:
    if value == "same":
        if set(stride) != {1}:
            raise ValueError(f"padding 'same' needs a stride of 1, not {stride}")
        return tuple((each - 1) // 2 for each in reach), tuple(each // 2 for each in reach)
    if isinstance(value, str) and value != "valid":
        raise ValueError(f"padding is '{value}', but must be 'same', 'valid' or numbers")
    items = value if isinstance(value, tuple) else (0 if value == "valid" else value,)
    pairs = [as_integers("a dimension's padding", item, 2) for item in items]
    begin, end = (tuple(pair[side] for pair in pairs) for side in range(2))
    return as_integers("padding", begin, len(reach)), as_integers("padding", end, len(reach))


def _start(draft: Draft, kind: Kind, filters: Shape) -> _Geometry:
    dims = len(filters) - 2
    if not 1 <= dims <= 3:
        raise ValueError(f"the weight has {len(filters)} dimensions, but must have 3, 4 or 5")
    draft.start(kind)
    stride = as_integers("stride", draft.setting("stride", 1), dims)
    dilation = as_integers("dilation", draft.setting("dilation", 1), dims)
    groups = as_integer("groups", draft.setting("groups", 1))
    reach = tuple((taps - 1) * gap + 1 for taps, gap in zip(filters[2:], dilation, strict=True))
    begin, end = _read_padding(draft.setting("padding", 0), reach, stride)
    arrays = map(c_sizes, (stride, dilation, begin, end))
    check(lib.clgemm_problem_set_convolution(draft.problem.pointer, dims, *arrays, groups))
    return _Geometry(stride, dilation, begin, end, groups, reach)


def _image(draft: Draft, name: str, rank: int) -> Layout:
    """An image may come without its batch dimension."""
    image = draft.array(name)
    if image.rank not in (rank - 1, rank):
        raise ValueError(f"{name} must have {rank} dimensions as the weight has, or {rank - 1}")
    return image


def _place(name: str, layout: Layout, rank: int) -> Layout:
    """The library runs a vector along the channels, but a residual broadcasts as in NumPy."""
    check_rank(name, layout, rank, "a convolution's tensors")
    return layout if layout.rank == 1 and name != "residual" else layout.with_rank(rank)


def _bind_input(draft: Draft, role: Role, name: str, array: Layout, rank: int) -> None:
    draft.bind(name, role, array.with_rank(rank))
    for own_name, own_role, layout in draft.quantisers(name, role):
        draft.bind(own_name, own_role, _place(own_name, layout, rank))


def _bind_filters(draft: Draft) -> None:
    weight = draft.take_weight("weight") or draft.array("weight")
    if not isinstance(weight, WeightForm):
        _bind_input(draft, Role.B, "weight", weight, weight.rank)
        return
    if weight.is_transposed:
        raise ValueError("a convolution takes no transposed Weight")
    for part in weight.parts:
        part.bind(draft.problem)


def _finish(draft: Draft, shape: Shape, rank: int, like: Layout) -> None:
    """As in PyTorch, the result has its channels last if the image has."""
    channels = like.rank - rank + 1
    is_channels_last = like.strides[channels] == 1 and any(like.strides[channels + 1 :])
    first = len(shape) - rank + 1
    order = (*range(first), *range(first + 1, len(shape)), first) if is_channels_last else None
    draft.bind_epilogue(lambda name, layout: _place(name, layout, rank))
    draft.bind_result(shape, lambda layout: layout.with_rank(rank), order)
    draft.settle_types()


def _lower_forward(draft: Draft) -> None:
    filters = draft.shape_of("weight")
    geometry, rank = _start(draft, Kind.CONV_FORWARD, filters), len(filters)
    x = _image(draft, "x", rank)
    draft.depth = math.prod(filters[1:])
    _bind_input(draft, Role.A, "x", x, rank)
    _bind_filters(draft)
    shape = (*x.shape[: 1 - rank], filters[0], *geometry.output_of(x.shape[2 - rank :]))
    _finish(draft, shape, rank, x)


def _transposed_size(draft: Draft, geometry: _Geometry, size: Shape) -> Shape:
    extra = as_integers("output_padding", draft.setting("output_padding", 0), len(size))
    for value, *limits in zip(extra, geometry.stride, geometry.dilation, strict=True):
        if not 0 <= value < max(limits):
            raise ValueError(
                f"output_padding is {extra}, but must be from 0 to below the stride or the dilation"
            )
    return tuple(map(sum, zip(geometry.input_of(size), extra, strict=True)))


def _read_shape(draft: Draft, name: str) -> Shape:
    value = draft.setting("shape")
    if not isinstance(value, tuple):
        raise TypeError(f"{name} must be a sequence of integers, not {type(value).__name__}")
    return tuple(as_integer(name, size) for size in value)


def _lower_data(draft: Draft, name: str) -> None:
    filters = draft.shape_of("weight")
    geometry, rank = _start(draft, Kind.CONV_DATA, filters), len(filters)
    image = _image(draft, name, rank)
    draft.depth = math.prod((filters[0], *filters[2:]))
    _bind_input(draft, Role.A, name, image, rank)
    _bind_filters(draft)
    if name == "x":
        size = _transposed_size(draft, geometry, image.shape[2 - rank :])
        shape = (*image.shape[: 1 - rank], filters[1] * geometry.groups, *size)
    else:
        shape = _read_shape(draft, "input_shape")
    if len(shape) != image.rank:
        raise ValueError(f"input_shape is {shape}, but must have the rank of {name}")
    _finish(draft, shape, rank, image)


def _lower_weights(draft: Draft) -> None:
    shape = _read_shape(draft, "weight_shape")
    _start(draft, Kind.CONV_WEIGHTS, shape)
    x, gradient = (_image(draft, name, len(shape)) for name in ("x", "grad_output"))
    draft.depth = gradient.size // max(shape[0], 1)
    _bind_input(draft, Role.A, "x", x, len(shape))
    _bind_input(draft, Role.B, "grad_output", gradient, len(shape))
    _finish(draft, shape, len(shape), x)


_CONV = Operation("conv", ("x", "weight", "bias"), _lower_forward)
_TRANSPOSE = Operation(
    "conv_transpose", ("x", "weight", "bias"), lambda draft: _lower_data(draft, "x")
)
_GRAD_INPUT = Operation(
    "conv_grad_input", ("weight", "grad_output"), lambda draft: _lower_data(draft, "grad_output")
)
_GRAD_WEIGHT = Operation("conv_grad_weight", ("x", "grad_output"), _lower_weights)


def conv(
    x: Array,
    weight: Array | Weight,
    bias: Array | None = None,
    stride: Sizes = 1,
    padding: Padding = 0,
    dilation: Sizes = 1,
    groups: int = 1,
    *,
    out: Array | None = None,
    **keywords: Unpack[LayerKeywords],
) -> Any:
    """A convolution, as in PyTorch's `conv1d`, `conv2d` and `conv3d`: the filter is not reversed.

    Args:
        x: Shape (batch, in, spatial...), or without the batch. If its channels lie last in memory,
            so do the result's.
        weight: An array or a `Weight` of shape (out, in / groups, spatial...).
        bias: A vector runs along the channels, as does a vector of scales or zero points.
        stride, dilation: One value, or one for each spatial dimension.
        padding: Likewise, where each may be a pair (before, after); or "same" or "valid".
        groups: Into how many independent groups the channels fall.

    The other keywords are those of `linear`.
    """
    geometry = {"stride": stride, "padding": padding, "dilation": dilation, "groups": groups}
    return call(_CONV, {"x": x, "weight": weight, "bias": bias, "out": out, **geometry, **keywords})


def conv_transpose(
    x: Array,
    weight: Array | Weight,
    bias: Array | None = None,
    stride: Sizes = 1,
    padding: Padding = 0,
    output_padding: Sizes = 0,
    groups: int = 1,
    dilation: Sizes = 1,
    *,
    out: Array | None = None,
    **keywords: Unpack[LayerKeywords],
) -> Any:
    """A transposed convolution, as in PyTorch's `conv_transpose2d` and its like.

    The weight has shape (in, out / groups, spatial...), and a vector of its scales runs along its
    first dimension. `output_padding` adds pixels at the end of each spatial dimension. The other
    arguments are those of `conv`.
    """
    geometry = {"stride": stride, "padding": padding, "dilation": dilation, "groups": groups}
    arrays = {"x": x, "weight": weight, "bias": bias, "out": out}
    return call(_TRANSPOSE, {**arrays, "output_padding": output_padding, **geometry, **keywords})


def conv_grad_input(
    input_shape: Sequence[int],
    weight: Array | Weight,
    grad_output: Array,
    stride: Sizes = 1,
    padding: Padding = 0,
    dilation: Sizes = 1,
    groups: int = 1,
    *,
    out: Array | None = None,
    **keywords: Unpack[Epilogue],
) -> Any:
    """The gradient of `conv` with respect to x (dgrad), as in `torch.nn.grad.conv2d_input`."""
    geometry = {"stride": stride, "padding": padding, "dilation": dilation, "groups": groups}
    arrays = {"grad_output": grad_output, "weight": weight, "out": out}
    return call(_GRAD_INPUT, {**arrays, "shape": input_shape, **geometry, **keywords})


def conv_grad_weight(
    x: Array,
    weight_shape: Sequence[int],
    grad_output: Array,
    stride: Sizes = 1,
    padding: Padding = 0,
    dilation: Sizes = 1,
    groups: int = 1,
    *,
    out: Array | None = None,
    **keywords: Unpack[Epilogue],
) -> Any:
    """The gradient of `conv` with respect to its weight (wgrad), as in `conv2d_weight`.

    To add it to an earlier gradient, give that as both `residual` and `out`.
    """
    geometry = {"stride": stride, "padding": padding, "dilation": dilation, "groups": groups}
    arrays = {"x": x, "grad_output": grad_output, "out": out}
    return call(_GRAD_WEIGHT, {**arrays, "shape": weight_shape, **geometry, **keywords})
