"""Tensor contractions. With `transpose`, these make the package a back end of opt_einsum."""

import math
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from opt_einsum import contract_path, get_symbol, parser
from typing_extensions import Unpack

from . import _types
from ._call import Recorder, call, is_device_array
from ._draft import Draft
from ._keywords import Array, ProductKeywords, as_integer
from ._layout import Layout, Shape, check_rank
from ._library import Kind, Role
from ._problem import Operation
from ._rank import fit_rank

_FOR_EVERY_STEP = ("math", "device")


def _parse(subscripts: object, shapes: Sequence[Shape]) -> tuple[list[str], str]:
    """The letters of each input and of the result, with any ellipsis spelled out."""
    if not isinstance(subscripts, str):
        raise TypeError(f"the subscripts must be a string, not {type(subscripts).__name__}")
    count = subscripts.count(",") + 1
    if count != len(shapes):
        raise ValueError(f"'{subscripts}' names {count} operands, but there are {len(shapes)}")
    if not all(each.isalpha() or each in ",.-> " or not each.isascii() for each in subscripts):
        raise ValueError(f"'{subscripts}' has a subscript that is no letter")
    inputs, result, _ = parser.parse_einsum_input((subscripts, *shapes), shapes=True)
    terms = inputs.split(",")
    for position, (term, shape) in enumerate(zip(terms, shapes, strict=True)):
        if len(term) != len(shape):
            raise ValueError(
                f"operand {position} has {len(shape)} dimensions, which '{subscripts}' does not fit"
            )
    return terms, result


def _lengths(terms: Sequence[str], shapes: Sequence[Shape]) -> dict[str, int]:
    lengths: dict[str, int] = {}
    for term, shape in zip(terms, shapes, strict=True):
        for letter, size in zip(term, shape, strict=True):
            before = lengths.get(letter, 1)
            is_diagonal_uneven = size != shape[term.index(letter)]
            if is_diagonal_uneven or (size != before and 1 not in (size, before)):
                raise ValueError(f"index {letter} has both size {before} and size {size}")
            lengths[letter] = before if size == 1 else size
    return lengths


def _spread(layout: Layout, term: str, indices: str) -> Layout:
    """Gives an array a dimension for each index. Its own are the last letters of `term`."""
    shape, strides = [1] * max(len(indices), 1), [0] * max(len(indices), 1)
    for letter, size, stride in zip(term[len(term) - layout.rank :], *layout[1:], strict=True):
        if size != 1:
            shape[indices.index(letter)] = size
            strides[indices.index(letter)] += stride  # a second one makes it a diagonal
    return Layout(layout.dtype, tuple(shape), tuple(strides))


def _lower(draft: Draft) -> None:
    draft.start(Kind.EINSUM)
    inputs = draft.array("a"), draft.array("b")
    shapes = [each.shape for each in inputs]
    terms, result = _parse(draft.setting("subscripts"), shapes)
    lengths = _lengths(terms, shapes)
    summed = "".join(letter for letter in lengths if letter not in result)
    indices = summed + result
    draft.depth = math.prod(lengths[letter] for letter in summed)
    for name, role, array, term in zip("ab", (Role.A, Role.B), inputs, terms, strict=True):
        draft.bind(name, role, _spread(array, term, indices))
        for own_name, own_role, layout in draft.quantisers(name, role):
            check_rank(own_name, layout, array.rank, name)
            draft.bind(own_name, own_role, _spread(layout, term, indices))

    def place(name: str, layout: Layout) -> Layout:
        check_rank(name, layout, len(result), "the result")
        return _spread(layout, result, indices)

    draft.bind_epilogue(place)
    draft.bind_result(tuple(lengths[each] for each in result), lambda out: place("out", out))
    draft.settle_types()
    fit_rank(draft.bindings, fixed=0)


_EINSUM = Operation("einsum", ("a", "b"), _lower)


def _as_array(value: Any) -> Any:
    return value if is_device_array(value) else np.asanyarray(value)


def _contract_one(subscripts: str, array: Any, keywords: dict[str, Any]) -> Any:
    """A sum, a diagonal or a transpose is a product with 1."""
    array = _as_array(array)
    (term,), result = _parse(subscripts, [array.shape])
    one = np.ones((), array.dtype)
    return call(_EINSUM, {"a": array, "b": one, "subscripts": f"{term},->{result}", **keywords})


def _contract_many(subscripts: str, operands: Any, optimize: Any, keywords: dict[str, Any]) -> Any:
    """Contracts pair by pair, in the order that opt_einsum finds. The last step is the fused one."""
    for name in ("a_scale", "a_zero", "a_min", "b_scale", "b_zero", "b_min"):
        if keywords.get(name) is not None:
            raise TypeError(f"{name} needs an einsum of two operands")
    if isinstance(keywords.get("device"), Recorder):
        raise TypeError("an einsum of more than two operands is several problems, not one")
    arrays = [_as_array(each) for each in operands]
    shapes = [each.shape for each in arrays]
    terms, result = _parse(subscripts, shapes)
    _lengths(terms, shapes)
    if optimize == "greedy" or isinstance(optimize, bool):
        optimize = "greedy" if optimize == "greedy" else "auto"
    elif isinstance(optimize, list) and optimize[:1] == ["einsum_path"]:  # from numpy.einsum_path
        optimize = optimize[1:]
    expression = f"{','.join(terms)}->{result}"
    path, _ = contract_path(expression, *shapes, shapes=True, optimize=optimize)
    shared = {name: keywords.get(name) for name in _FOR_EVERY_STEP}
    shared["dtype"] = _step_type(arrays, keywords)
    pending = list(zip(terms, arrays, strict=True))
    for positions in path:
        group = [pending.pop(at) for at in sorted(positions, reverse=True)]
        while len(group) > 1:
            (first, a), (second, b) = group.pop(), group.pop()
            step = {"a": a, "b": b}
            if not pending and not group:
                step["subscripts"] = f"{first},{second}->{result}"
                return call(_EINSUM, step | keywords | {"dtype": _final_type(arrays, keywords)})
            needed = result + "".join(term for term, _ in pending + group)
            kept = "".join(each for each in dict.fromkeys(first + second) if each in needed)
            step["subscripts"] = f"{first},{second}->{kept}"
            group.append((kept, call(_EINSUM, step | shared)))
        pending += group
    raise ValueError(f"the path {path} does not contract all the operands")


def _final_type(arrays: list[Any], keywords: dict[str, Any]) -> Any:
    """The type that the last step must be told, since its own operands may be wider."""
    common = _types.promote([each.dtype for each in arrays])
    is_widened = common.itemsize < _types.F32.itemsize and not _types.is_integer(common)
    is_open = keywords.get("dtype") is None and keywords.get("out") is None
    return common if is_open and is_widened else keywords.get("dtype")


def _step_type(arrays: list[Any], keywords: dict[str, Any]) -> Any:
    """The type between steps, which must not round or wrap where the result's would not."""
    dtypes = [each.dtype for each in arrays]
    if keywords.get("out") is not None:
        dtypes.append(_as_array(keywords["out"]).dtype)
    if keywords.get("dtype") is not None:
        dtypes.append(np.dtype(keywords["dtype"]))
    common = _types.promote(dtypes)
    is_fused = any(name not in ("out", "dtype", *_FOR_EVERY_STEP) for name in keywords)
    if _types.is_integer(common):
        return np.dtype(np.int64) if is_fused else common
    return _types.promote([common, _types.F32])


def einsum(
    subscripts: Any,
    *operands: Any,
    out: Array | None = None,
    optimize: Any = "auto",
    **keywords: Unpack[ProductKeywords],
) -> Any:
    """A sum of products in Einstein's notation, as in `numpy.einsum`.

    Two operands are one kernel that reads them as they lie, with no transposed copy. More are
    contracted in pairs, in the order that opt_einsum finds. The result is always a new array.

    Args:
        subscripts: Such as "bij,bjk->bik". An ellipsis, a repeated index and an implicit result
            work, and so does NumPy's other form, in which a list of indices follows each operand.
        optimize: How opt_einsum finds the order: "auto", "greedy", "optimal", or a path.

    The other keywords are those of `matmul`. A scale or a zero point broadcasts over its operand.
    """
    if not isinstance(subscripts, str):
        subscripts, operands = parser.convert_interleaved_input((subscripts, *operands))
    if len(operands) == 2:
        a, b = operands
        return call(_EINSUM, {"a": a, "b": b, "out": out, "subscripts": subscripts, **keywords})
    if len(operands) == 1:
        return _contract_one(subscripts, operands[0], {"out": out, **keywords})
    return _contract_many(subscripts, operands, optimize, {"out": out, **keywords})


def _axes(axes: Any, rank: int) -> list[int]:
    dims = [as_integer("an axis", each) for each in (axes if np.iterable(axes) else [axes])]
    if not all(-rank <= dim < rank for dim in dims) or len({d % rank for d in dims}) < len(dims):
        raise ValueError(f"the axes {axes} do not suit an array of {rank} dimensions")
    return [dim % rank for dim in dims]


def tensordot(
    a: Array,
    b: Array,
    axes: int | Sequence[int | Sequence[int]] = 2,
    *,
    out: Array | None = None,
    **keywords: Unpack[ProductKeywords],
) -> Any:
    """Sums the products of `a` and `b` over pairs of axes, as in `numpy.tensordot`.

    `axes` is a count of the last axes of a and the first of b, or a pair of lists. The keywords
    are those of `einsum`.
    """
    first, second = _as_array(a), _as_array(b)
    if not np.iterable(axes):
        count = as_integer("axes", axes)
        axes = range(-count, 0), range(count)
    of_a, of_b = cast(Sequence[Any], axes)
    of_a, of_b = _axes(of_a, first.ndim), _axes(of_b, second.ndim)
    if [first.shape[dim] for dim in of_a] != [second.shape[dim] for dim in of_b]:
        raise ValueError(f"axes {of_a} of {first.shape} do not match axes {of_b} of {second.shape}")
    left = [get_symbol(dim) for dim in range(first.ndim)]
    right = [get_symbol(first.ndim + dim) for dim in range(second.ndim)]
    for dim_a, dim_b in zip(of_a, of_b, strict=True):
        right[dim_b] = left[dim_a]
    result = [each for each in left + right if (each in left) != (each in right)]
    subscripts = "{},{}->{}".format(*map("".join, (left, right, result)))
    return einsum(subscripts, first, second, out=out, **keywords)


def transpose(a: Array, axes: Sequence[int] | None = None) -> Any:
    """A view with its axes in another order, as in `numpy.transpose`. opt_einsum calls it."""
    return _as_array(a).transpose(axes)
