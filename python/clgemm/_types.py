"""NumPy's types as the library's, and the rules of promotion."""

import functools
from collections.abc import Sequence
from ctypes import byref, c_int

import numpy as np

from ._layout import DType
from ._library import c_string, check, lib, text_of

F32, F64, S32 = np.dtype(np.float32), np.dtype(np.float64), np.dtype(np.int32)
C64, C128 = np.dtype(np.complex64), np.dtype(np.complex128)
BLAS_TYPES = (F32, F64, C64, C128)

# By name, so that ml_dtypes need not be installed.
_FLOATS = {
    "float64": "f64",
    "float32": "f32",
    "float16": "f16",
    "bfloat16": "bf16",
    "float8_e4m3fn": "e4m3",
    "float8_e5m2": "e5m2",
}
_OTHERS = {"int8": "s8", "uint8": "u8", "bool": "u8", "int32": "s32", "float8_e8m0fnu": "e8m0"}
_OTHERS |= {"complex64": "c64", "complex128": "c128"}
# ml_dtypes gives each of these elements a byte, where the library gives it half of one.
NIBBLE_FORMATS = {"int4": "s4", "uint4": "u4", "float4_e2m1fn": "e2m1"}


@functools.cache
def code_of(format: str) -> int:
    """The clgemm_type with this name."""
    code = c_int()
    check(lib.clgemm_type_parse(c_string("a format", format), byref(code)))
    return code.value


def spelling_of(format: str) -> str:
    """The library's own name for a format, which has several."""
    return text_of(lib.clgemm_type_name(code_of(format)))


def block_of(format: str) -> tuple[int, int]:
    """The fewest elements that fill whole bytes, and those bytes."""
    code = code_of(format)
    return lib.clgemm_type_block_elements(code), lib.clgemm_type_block_bytes(code)


def has_own_scales(format: str) -> bool:
    """Whether it is one of GGUF's block formats."""
    return block_of(format)[0] > 2


def format_of(dtype: DType) -> str | None:
    """The library's type with the same bits."""
    return (_FLOATS.get(dtype.name) or _OTHERS.get(dtype.name)) if dtype.isnative else None


def is_integer(dtype: DType) -> bool:
    return dtype.kind in "biu" or dtype.name.startswith(("int", "uint"))


def is_float(dtype: DType) -> bool:
    """Whether it is one of the floating-point types that kernels read and write."""
    return dtype.isnative and dtype.name in _FLOATS


def check_number(name: str, dtype: DType) -> None:
    is_real = is_integer(dtype) or dtype.name.startswith(("float", "bfloat"))
    if not is_real or dtype.itemsize > F64.itemsize:
        raise TypeError(f"{name} has type {dtype}, but must hold real numbers of up to 64 bits")


def exact_float(dtype: DType) -> DType:
    """The type in which kernels take an array whose own type they lack."""
    return F32 if dtype.itemsize < (F32 if is_integer(dtype) else F64).itemsize else F64


def largest(dtype: DType) -> float:
    """A bound on the magnitude of an integer type's values."""
    return 1.0 if dtype.kind == "b" else 2.0 ** (8 * dtype.itemsize - (dtype.kind == "i"))


def _promote_pair(first: DType, second: DType) -> DType:
    try:
        return np.result_type(first, second)
    except TypeError:  # NumPy knows no common type for some pairs from ml_dtypes
        return np.result_type(exact_float(first), exact_float(second))


def promote(dtypes: Sequence[DType]) -> DType:
    """NumPy's common type. As in its matmul, floats of 8 bits or fewer give float32."""
    common = functools.reduce(_promote_pair, dtypes, dtypes[0])
    if is_integer(common):
        return common if common.kind in "biu" else np.dtype(np.int8)
    return common if common.itemsize > 1 else F32


def blas_type(dtypes: Sequence[DType]) -> DType:
    """The narrowest of BLAS's four types that holds them all."""
    parts = [np.finfo(each).dtype if each.kind == "c" else each for each in dtypes]
    is_single = all(exact_float(part) == F32 for part in parts)
    return BLAS_TYPES[2 * any(each.kind == "c" for each in dtypes) + (not is_single)]
