"""The rest of level 3 BLAS: symmetric, Hermitian and triangular matrices.

All arrays may have batch dimensions in front, which broadcast. They are brought to the narrowest of
float32, float64, complex64 and complex128 that holds them all.
"""

import functools
from typing import Any, Literal

import numpy as np
from typing_extensions import Unpack

from ._call import call
from ._draft import Draft
from ._keywords import Array, Keywords
from ._layout import Layout, check_rank
from ._library import Kind, Role, check, lib
from ._problem import Operation

_LEFT, _UPPER, _NON_UNIT = 141, 121, 131  # the first values of the library's enumerations
_SIDED = (Kind.SYMM, Kind.HEMM, Kind.TRMM, Kind.TRSM)
_TRIANGULAR = (Kind.TRMM, Kind.TRSM)


class Scaled(Keywords, total=False):
    alpha: complex | None
    lower: bool
    out: Array | None


class UpdateKeywords(Scaled, total=False):
    beta: complex | None
    trans: str


class SymmetricKeywords(Scaled, total=False):
    beta: complex | None
    side: Literal["left", "right"]


class TriangularKeywords(Scaled, total=False):
    side: Literal["left", "right"]
    trans: str
    unit_diagonal: bool


def _choice(draft: Draft, name: str, choices: list[str]) -> str:
    value = draft.setting(name, choices[0])
    if not isinstance(value, str) or value.lower() not in choices:
        raise ValueError(f"{name} is {value!r}, but must be one of {', '.join(choices)}")
    return value.lower()


def _read_transposes(draft: Draft) -> str:
    """A letter for A, and one for B."""
    if draft.kind == Kind.GEMMT:
        return _choice(draft, "trans", [a + b for a in "ntc" for b in "ntc"])
    if draft.kind in _SIDED:
        return (_choice(draft, "trans", list("ntc")) if draft.kind in _TRIANGULAR else "n") + "n"
    return 2 * _choice(draft, "trans", ["n", "c" if draft.kind.name[0] == "H" else "t"])


def _read_triangle(draft: Draft, trans: str) -> bool:
    """Gives whether A is on the right. The library's triangle is the one after a transpose."""
    is_right = draft.kind in _SIDED and _choice(draft, "side", ["left", "right"]) == "right"
    is_triangular = draft.kind in _TRIANGULAR
    is_lower = bool(draft.setting("lower", True)) != (is_triangular and trans[0] != "n")
    is_unit = is_triangular and bool(draft.setting("unit_diagonal", False))
    values = _LEFT + is_right, _UPPER + is_lower, _NON_UNIT + is_unit
    check(lib.clgemm_problem_set_triangle(draft.problem.pointer, *values))
    return is_right


def _lower(kind: Kind, names: str, draft: Draft) -> None:
    draft.start(kind)
    draft.is_blas, draft.is_partial = True, kind not in _SIDED
    trans = _read_transposes(draft)
    is_right = _read_triangle(draft, trans)
    inputs = [draft.array(name) for name in names]
    is_vector = kind in _SIDED and inputs[1].rank == 1

    def as_matrix(layout: Layout) -> Layout:
        return layout.with_dim(-2 if is_right else -1) if is_vector and layout.rank else layout

    for role, name in zip((Role.A, Role.B), names):
        layout = as_matrix(inputs[role]) if role == Role.B else inputs[role]
        if layout.rank < 2:
            raise ValueError(f"{name} must be a matrix, or a batch of them")
        inputs[role] = layout if trans[role] == "n" else layout.transposed()
        draft.bind(name, role, inputs[role])
        check(lib.clgemm_problem_set_conjugate(draft.problem.pointer, role, trans[role] == "c"))
    try:
        batch = np.broadcast_shapes(*(each.shape[:-2] for each in inputs))
    except ValueError:
        raise ValueError("the batch dimensions do not broadcast") from None
    matrix = inputs[1].shape[-2:] if kind in _SIDED else (inputs[0].shape[-2],) * 2
    shape = (*batch, *((matrix[is_right],) if is_vector else matrix))
    if kind not in _TRIANGULAR and (c := draft.optional("c")) is not None:
        check_rank("c", c, len(shape), "the result")
        draft.bind("c", Role.C, as_matrix(c).with_rank(len(batch) + 2))
    draft.read_scalars("c")
    draft.bind_result(shape, as_matrix)
    draft.settle_types()


def _operation(kind: Kind, names: str) -> Operation:
    inputs = (*names, *(() if kind in _TRIANGULAR else ("c",)))
    return Operation(kind.name.lower(), inputs, functools.partial(_lower, kind, names))


_OPERATIONS = {
    kind: _operation(kind, "a" if kind in (Kind.SYRK, Kind.HERK) else "ab")
    for kind in Kind
    if kind >= Kind.GEMMT
}


def gemmt(a: Array, b: Array, c: Array | None = None, **keywords: Unpack[UpdateKeywords]) -> Any:
    """One triangle of the square `alpha * a @ b + beta * c`, for about half the work.

    `trans` has a letter for each input: "n", "t", or "c" for the conjugate transpose. The other
    keywords are those of `syrk`.
    """
    return call(_OPERATIONS[Kind.GEMMT], {"a": a, "b": b, "c": c, **keywords})


def syrk(a: Array, c: Array | None = None, **keywords: Unpack[UpdateKeywords]) -> Any:
    """One triangle of `alpha * a @ a.mT + beta * c`.

    Args:
        a: An array of shape (..., n, k).
        c: Broadcast over the result. Only the one triangle of it is read.
        alpha, beta: They are 1 by default, and may be complex.
        lower: Which triangle; by default the lower. The other is zero in a new array, and keeps its
            values in `out`.
        trans: With "t", a has shape (..., k, n), and the product is `a.mT @ a`.
        out: The array that receives the result, which is then returned. It may be `c`.

    `dtype`, `math` and `device` are as in `matmul`.
    """
    return call(_OPERATIONS[Kind.SYRK], {"a": a, "c": c, **keywords})


def herk(a: Array, c: Array | None = None, **keywords: Unpack[UpdateKeywords]) -> Any:
    """As `syrk`, for `alpha * a @ a.conj().mT + beta * c`. Scalars are real; `trans` may be "c"."""
    return call(_OPERATIONS[Kind.HERK], {"a": a, "c": c, **keywords})


def syr2k(a: Array, b: Array, c: Array | None = None, **keywords: Unpack[UpdateKeywords]) -> Any:
    """As `syrk`, for `alpha * (a @ b.mT + b @ a.mT) + beta * c`."""
    return call(_OPERATIONS[Kind.SYR2K], {"a": a, "b": b, "c": c, **keywords})


def her2k(a: Array, b: Array, c: Array | None = None, **keywords: Unpack[UpdateKeywords]) -> Any:
    """As `herk`, for `p + p.conj().mT + beta * c`, where `p = alpha * a @ b.conj().mT`."""
    return call(_OPERATIONS[Kind.HER2K], {"a": a, "b": b, "c": c, **keywords})


def symm(a: Array, b: Array, c: Array | None = None, **keywords: Unpack[SymmetricKeywords]) -> Any:
    """`alpha * a @ b + beta * c`, for a symmetric `a` of which only one triangle is read.

    Args:
        b: An array of shape (..., m, n), or a vector.
        lower: Which triangle of `a`; by default the lower.
        side: With "right", the product is `b @ a`.

    The other keywords are those of `syrk`.
    """
    return call(_OPERATIONS[Kind.SYMM], {"a": a, "b": b, "c": c, **keywords})


def hemm(a: Array, b: Array, c: Array | None = None, **keywords: Unpack[SymmetricKeywords]) -> Any:
    """As `symm`, for a Hermitian `a`. The imaginary parts of its diagonal are ignored."""
    return call(_OPERATIONS[Kind.HEMM], {"a": a, "b": b, "c": c, **keywords})


def trmm(a: Array, b: Array, **keywords: Unpack[TriangularKeywords]) -> Any:
    """`alpha * a @ b`, for a triangular `a`. The keywords are those of `trsm`."""
    return call(_OPERATIONS[Kind.TRMM], {"a": a, "b": b, **keywords})


def trsm(a: Array, b: Array, **keywords: Unpack[TriangularKeywords]) -> Any:
    """Solves `a @ x = alpha * b` for a triangular `a`, as `scipy.linalg.solve_triangular` does.

    A zero on the diagonal gives infinities or NaN, and raises nothing.

    Args:
        b: An array of shape (..., m, n), or a vector.
        lower: Which triangle of `a` is read; by default the lower, unlike in SciPy.
        side: With "right", the equation is `x @ a = alpha * b`.
        trans: "t" or "c" puts the transpose of `a`, or its conjugate transpose, in its place.
        unit_diagonal: Whether the diagonal is taken to be ones, and is not read.
        out: The array that receives the result, which is then returned. It may be `b`.

    `dtype`, `math` and `device` are as in `matmul`.
    """
    return call(_OPERATIONS[Kind.TRSM], {"a": a, "b": b, **keywords})
