"""libclgemm through ctypes, which releases the GIL around every call."""

import ctypes
import os
import site
import struct
import sys
from collections.abc import Callable
from ctypes import byref, c_bool, c_char_p, c_double, c_int, c_int64, c_size_t, c_uint, c_void_p
from enum import IntEnum
from pathlib import Path
from typing import Any

from . import _process

FOLDER = Path(__file__).parent
_SUFFIX = {"win32": "dll", "darwin": "dylib"}.get(sys.platform, "so")
LIBRARY = Path(os.environ.get("CLGEMM_LIBRARY") or FOLDER / f"libclgemm.{_SUFFIX}").absolute()
MAX_RANK = 8
DEFAULT_ALIGNMENT = 16


class Error(RuntimeError):
    """The driver failed, or a kernel did not build."""

    __module__ = "clgemm"


class UnsupportedError(Error):
    """The request is valid, but this device or the forced recipe cannot do it."""

    __module__ = "clgemm"


class Role(IntEnum):
    A = 0
    B = 1
    C = 2
    D = 3
    BIAS = 4
    A_SCALE = 5
    A_ZERO = 6
    B_SCALE = 7
    B_ZERO = 8
    D_SCALE = 9
    D_ZERO = 10
    A_MIN = 13
    B_MIN = 14
    ROW_ENDS = 15
    B_INDEX = 16
    A_ROWS = 17
    D_ROWS = 18
    K_ORDER = 19
    V = 32
    V_SCALE = 33
    MASK = 34
    SINKS = 35
    LENGTHS = 36
    PAGES = 37
    WORKSPACE = 256
    ALPHA = 257
    BETA = 258
    SEED = 259
    SIZE_BATCH = 260
    SIZE_M = 261
    SIZE_N = 262
    SIZE_K = 263
    ALPHA_IMAG = 264
    BETA_IMAG = 265


class Kind(IntEnum):
    """clgemm_operation."""

    GEMM = 1
    CONV_FORWARD = 2
    CONV_DATA = 3
    CONV_WEIGHTS = 4
    ATTENTION = 5
    EINSUM = 6
    GEMMT = 7
    SYRK = 8
    HERK = 9
    SYR2K = 10
    HER2K = 11
    SYMM = 12
    HEMM = 13
    TRMM = 14
    TRSM = 15


# A clgemm_arg is a role, a kind of memory, an offset and a value.
BUFFER, SCALAR, INTEGER, SVM = 1, 2, 3, 4
pack_memory = struct.Struct("iiQQ").pack
pack_scalar = struct.Struct("iiQd").pack
ARG_BYTES = struct.calcsize("iiQQ")
# A clgemm_range is the role of a size, and its least value.
pack_range = struct.Struct("qq").pack
RANGE_BYTES = struct.calcsize("qq")


def _register_cpu_driver() -> None:
    """Names the driver of the extra `cpu` to the ICD loader, which does not look in `lib`."""
    for folder in (sys.prefix, site.getuserbase()):
        if (driver := Path(folder, "lib", "libintelocl.so")).is_file():
            os.environ.setdefault("OCL_ICD_FILENAMES", str(driver))


def _load() -> ctypes.CDLL:
    _register_cpu_driver()
    try:
        return ctypes.CDLL(str(LIBRARY))
    except OSError as error:
        raise ImportError(
            f"cannot load clgemm's library: {error}. To use the package from a checkout, set "
            "CLGEMM_LIBRARY to the library in the build folder"
        ) from error


def declare(library: ctypes.CDLL, name: str, result: Any, *arguments: Any) -> None:
    function = getattr(library, name)
    function.restype, function.argtypes = result, arguments


lib = _load()
_P = c_void_p
_PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "version": (c_char_p,),
    "last_error": (c_char_p,),
    "type_parse": (c_int, c_char_p, _P),
    "type_name": (c_char_p, c_int),
    "type_block_elements": (c_int, c_int),
    "type_block_bytes": (c_int, c_int),
    "encode": (c_int, c_int, _P, c_size_t, _P, c_size_t),
    "problem_create": (c_int, c_int, _P),
    "problem_parse": (c_int, c_char_p, _P),
    "problem_copy": (c_int, _P, _P),
    "problem_destroy": (None, _P),
    "problem_set_tensor": (c_int, _P, c_int, c_int, c_int, _P, _P),
    "problem_set_block": (c_int, _P, c_int, c_int, _P),
    "problem_set_alignment": (c_int, _P, c_int, c_size_t),
    "problem_set_packed": (c_int, _P, c_int, c_bool),
    "problem_set_scalars": (c_int, _P, c_double, c_double),
    "problem_set_conjugate": (c_int, _P, c_int, c_bool),
    "problem_set_triangle": (c_int, _P, c_int, c_int, c_int),
    "problem_set_math": (c_int, _P, c_uint),
    "problem_set_rounding": (c_int, _P, c_int, ctypes.c_uint64),
    "problem_set_gate": (c_int, _P, c_int),
    "problem_add_post_op": (c_int, _P, c_int, c_double, c_double),
    "problem_set_convolution": (c_int, _P, c_int, _P, _P, _P, _P, c_int64),
    "problem_set_attention": (c_int, _P, c_double, c_bool, c_int64, c_double),
    "problem_text": (c_int, _P, _P, c_size_t, _P),
    "problem_get_math": (c_int, _P, _P),
    "problem_get_post_op_count": (c_int, _P, _P),
    "problem_get_post_op": (c_int, _P, c_int, _P, _P, _P),
    "options_create": (c_int, _P),
    "options_destroy": (None, _P),
    "options_set_workspace_limit": (c_int, _P, c_size_t),
    "options_set_recipe": (c_int, _P, c_char_p),
    "options_set_fallback": (c_int, _P, c_bool),
    "context_create": (c_int, _P, _P, _P, _P),
    "context_create_offline": (c_int, c_char_p, _P, _P),
    "context_destroy": (None, _P),
    "plan_create": (c_int, _P, _P, _P, _P),
    "plan_create_for_ranges": (c_int, _P, _P, _P, c_int, _P, _P),
    "plan_create_pack": (c_int, _P, _P, c_int, _P, _P),
    "plan_create_import": (c_int, _P, _P, c_int, c_int, _P, _P),
    "plan_destroy": (None, _P),
    "plan_workspace_size": (c_size_t, _P),
    "plan_recipe": (c_char_p, _P),
    "plan_fallback": (c_char_p, _P),
    "plan_launch_count": (c_int, _P),
    "plan_enqueue": (c_int, _P, _P, _P, c_size_t, c_uint, _P, _P),
    "ranking_create": (c_int, _P, _P, _P, _P),
    "ranking_destroy": (None, _P),
    "ranking_count": (c_int, _P),
    "ranking_entry": (c_char_p, _P, c_int),
    "ranking_recipe": (c_char_p, _P, c_int),
    "ranking_rejection": (c_char_p, _P, c_int),
    "ranking_suits_device": (c_bool, _P, c_int),
    "ranking_nanoseconds": (c_double, _P, c_int),
    "ranking_workspace_size": (c_size_t, _P, c_int),
}
for _name, _prototype in _PROTOTYPES.items():
    declare(lib, f"clgemm_{_name}", *_prototype)

_EXCEPTIONS: dict[int, type[Exception]] = {
    1: ValueError,
    2: UnsupportedError,
    3: MemoryError,
    6: OSError,
}


def text_of(string: bytes | None) -> str:
    return (string or b"").decode(errors="replace")


def check(status: int) -> None:
    """Raises the exception for a clgemm_status, with the library's message."""
    if status:
        raise _EXCEPTIONS.get(status, Error)(text_of(lib.clgemm_last_error()))


def c_string(name: str, value: object) -> bytes:
    if not isinstance(value, str):
        raise TypeError(f"{name} must be a string, not {type(value).__name__}")
    if "\0" in value:
        raise ValueError(f"{name} has a null character")
    return value.encode()


def c_sizes(values: tuple[int, ...]) -> bytes:
    try:
        return struct.pack(f"{len(values)}q", *values)
    except struct.error:
        raise ValueError(f"{values} has a value that does not fit in 64 bits") from None


class Handle:
    """Owns a C object. Whoever passes `pointer` to C holds the handle until that call returns."""

    __slots__ = ("_release", "pointer")

    def __init__(self, pointer: int | None, release: Callable[[int], object]) -> None:
        self.pointer, self._release = pointer or 0, release

    def __del__(self, may_release: Callable[[], bool] = _process.may_release) -> None:
        if self.pointer and may_release():
            self._release(self.pointer)

    def __reduce__(self) -> str:
        raise TypeError("an object of OpenCL's or clgemm's cannot leave its process")


def create(function: Any, release: Callable[[int], object], *arguments: object) -> Handle:
    """Calls a function of the library whose last argument receives a new object."""
    pointer = c_void_p()
    check(function(*arguments, byref(pointer)))
    return Handle(pointer.value, release)


def problem_text(problem: Handle) -> str:
    """The problem's text form. It raises ValueError if the problem is not valid."""
    length = c_size_t()
    check(lib.clgemm_problem_text(problem.pointer, None, 0, byref(length)))
    text = ctypes.create_string_buffer(length.value + 1)
    check(lib.clgemm_problem_text(problem.pointer, text, len(text), None))
    return text_of(text.value)


def parse_problem(text: str) -> Handle:
    return create(lib.clgemm_problem_parse, lib.clgemm_problem_destroy, c_string("a problem", text))


def set_tensor(
    problem: Handle, role: int, code: int, shape: tuple[int, ...], strides: tuple[int, ...]
) -> None:
    sizes, steps = c_sizes(shape), c_sizes(strides)
    check(lib.clgemm_problem_set_tensor(problem.pointer, role, code, len(shape), sizes, steps))


def set_block(problem: Handle, role: int, block: tuple[int, ...]) -> None:
    check(lib.clgemm_problem_set_block(problem.pointer, role, len(block), c_sizes(block)))
