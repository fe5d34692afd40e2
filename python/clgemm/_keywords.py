"""The keywords that several functions share, and how their values are read."""

import operator
from collections.abc import Sequence
from ctypes import byref, c_double, c_int, c_uint
from typing import Any, Protocol, TypeAlias, TypedDict

import numpy.typing as npt

from ._devices import DeviceLike
from ._library import check, lib, parse_problem


class DeviceArray(Protocol):
    """A `pyopencl.array.Array`."""

    base_data: Any
    offset: int


Array: TypeAlias = npt.ArrayLike | DeviceArray


class Keywords(TypedDict, total=False):
    """What every function takes."""

    dtype: npt.DTypeLike | None
    math: str | Sequence[str] | None
    device: DeviceLike | None


class Epilogue(Keywords, total=False):
    """What every function but `attention` takes."""

    activation: str | Sequence[str | float] | None
    alpha: complex | None
    residual: Array | None
    beta: complex | None
    out_scale: Array | None
    out_zero: Array | None
    seed: int | None


class ProductKeywords(Epilogue, total=False):
    """What `matmul`, `einsum` and `tensordot` take."""

    bias: Array | None
    a_scale: Array | None
    a_zero: Array | None
    a_min: Array | None
    b_scale: Array | None
    b_zero: Array | None
    b_min: Array | None


class LayerKeywords(Epilogue, total=False):
    """What `linear` and the convolutions take."""

    x_scale: Array | None
    x_zero: Array | None
    x_min: Array | None
    weight_scale: Array | None
    weight_zero: Array | None
    weight_min: Array | None


# Their values are no arrays, and become part of the key under which a problem is kept.
SETTINGS = frozenset(
    {"activation", "gate", "math", "dtype", "a_block", "b_block", "group_size", "subscripts"}
    | {"stride", "padding", "dilation", "groups", "output_padding", "shape"}
    | {"side", "lower", "trans", "unit_diagonal"}
    | {"causal", "window", "scale", "softcap", "kv_format"}
)
RELU = 1


def as_integer(name: str, value: Any) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}") from None
    if abs(number) >= 2**63:
        raise ValueError(f"{name} is {number}, which does not fit in 64 bits")
    return number


def as_integers(name: str, value: Any, count: int) -> tuple[int, ...]:
    """One value stands for all."""
    values = value if isinstance(value, tuple) else (value,)
    if len(values) not in (1, count):
        raise ValueError(f"{name} is {value}, but must have {count} values, or one for all")
    return tuple(as_integer(name, each) for each in values) * (count // len(values))


def as_real(name: str, value: Any) -> float:
    if isinstance(value, str | bytes | complex) or not hasattr(value, "__float__"):
        raise TypeError(f"{name} must be a real number, not {type(value).__name__}")
    return float(value)


def _word(name: str, value: object, separator: str) -> str:
    if not isinstance(value, str | tuple):
        raise TypeError(f"{name} must be a string or a tuple, not {type(value).__name__}")
    text = separator.join(map(str, value)) if isinstance(value, tuple) else value
    return "".join(text.split())


def read_math(value: object) -> int:
    """The flags for a value of `math`. The library reads it, so the names are the program's."""
    problem = parse_problem(f"gemm m=1 n=1 k=1 math={_word('math', value, ',') or 'strict'}")
    flags = c_uint()
    check(lib.clgemm_problem_get_math(problem.pointer, byref(flags)))
    return flags.value


def read_activation(value: object, name: str = "activation") -> list[tuple[int, float, float]]:
    """The post-ops, with their parameters, for a value of `activation`."""
    problem = parse_problem(f"gemm m=1 n=1 k=1 post={_word(name, value, ':')}")
    count, op, p, q = c_int(), c_int(), c_double(), c_double()
    check(lib.clgemm_problem_get_post_op_count(problem.pointer, byref(count)))
    chain = []
    for at in range(count.value):
        check(lib.clgemm_problem_get_post_op(problem.pointer, at, byref(op), byref(p), byref(q)))
        chain.append((op.value, p.value, q.value))
    return chain
