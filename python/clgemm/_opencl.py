"""The few OpenCL calls that the package makes itself, so that it works without PyOpenCL."""

import ctypes
import sys
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p
from enum import IntEnum
from typing import Any

import numpy as np
import numpy.typing as npt

from ._library import Error, Handle, declare, lib, text_of

# Elsewhere, libclgemm's handle also finds the symbols of the ICD loader that it is linked to.
cl = ctypes.CDLL("OpenCL.dll") if sys.platform == "win32" else lib

READ_WRITE, READ_ONLY, USE_HOST_PTR, COPY_HOST_PTR = 1, 4, 8, 32
TYPE_CPU, TYPE_GPU, TYPE_ALL = 2, 4, 0xFFFFFFFF
_MAP_READ = 1
_OUT_OF_MEMORY = (-4, -6, -61)  # of the device, of the host, and CL_INVALID_BUFFER_SIZE


class Info(IntEnum):
    PLATFORM_NAME = 0x0902
    DEVICE_TYPE = 0x1000
    UNITS = 0x1002
    MEGAHERTZ = 0x100C
    MAX_BUFFER_BYTES = 0x1010
    MEMORY_BYTES = 0x101F
    DEVICE_NAME = 0x102B
    DRIVER = 0x102D
    SHARES_MEMORY = 0x1035
    EVENT_STATUS = 0x11D3


_P = c_void_p
_WAITS = (c_uint, _P, _P)
_INFO = (c_int, _P, c_uint, c_size_t, _P, _P)
_PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "clGetPlatformIDs": (c_int, c_uint, _P, _P),
    "clGetDeviceIDs": (c_int, _P, c_uint64, c_uint, _P, _P),
    "clGetPlatformInfo": _INFO,
    "clGetDeviceInfo": _INFO,
    "clGetEventInfo": _INFO,
    "clCreateContext": (_P, _P, c_uint, _P, _P, _P, _P),
    "clCreateCommandQueue": (_P, _P, _P, c_uint64, _P),
    "clCreateBuffer": (_P, _P, c_uint64, c_size_t, _P, _P),
    "clEnqueueReadBuffer": (c_int, _P, _P, c_uint, c_size_t, c_size_t, _P, *_WAITS),
    "clEnqueueMapBuffer": (_P, _P, _P, c_uint, c_uint64, c_size_t, c_size_t, *_WAITS, _P),
    "clEnqueueUnmapMemObject": (c_int, _P, _P, _P, *_WAITS),
    "clCreateProgramWithSource": (_P, _P, c_uint, _P, _P, _P),
    "clBuildProgram": (c_int, _P, c_uint, _P, c_char_p, _P, _P),
    "clWaitForEvents": (c_int, c_uint, _P),
    **dict.fromkeys(("clFlush", "clFinish", "clRetainCommandQueue", "clRetainEvent"), (c_int, _P)),
    **{
        f"clRelease{of}": (c_int, _P)
        for of in ("Context", "CommandQueue", "MemObject", "Event", "Program")
    },
}
for _name, _prototype in _PROTOTYPES.items():
    declare(cl, _name, *_prototype)


def check(code: int, purpose: str) -> None:
    if code:
        kind = MemoryError if code in _OUT_OF_MEMORY else Error
        raise kind(f"OpenCL failed {purpose}, with error {code}")


def create(function: Any, release: Any, purpose: str, *arguments: object) -> Handle:
    """Calls a function that returns a new object, and whose last argument receives a code."""
    code = c_int()
    handle = Handle(function(*arguments, byref(code)), release)
    check(code.value, purpose)
    return handle


def list_ids(function: Any, *arguments: object) -> list[int]:
    """The platforms or devices that a function lists. Finding none is an error code there."""
    count = c_uint()
    if function(*arguments, 0, None, byref(count)) or not count.value:
        return []
    ids = (c_void_p * count.value)()
    check(function(*arguments, count, ids, None), "to list its devices")
    return list(ids)


def get_text(function: Any, of: int, info: Info) -> str:
    text = ctypes.create_string_buffer(1024)
    function(of, info, len(text) - 1, text, None)
    return text_of(text.value).strip()


def get_number(function: Any, of: int, info: Info, kind: Any) -> int:
    """Gives 0 for a fact that the driver withholds."""
    value = kind()
    function(of, info, ctypes.sizeof(value), byref(value), None)
    return int(value.value)


def create_buffer(context: int, flags: int, size: int, host: int | None = None) -> Handle:
    """A null handle for a size of 0, which OpenCL refuses."""
    if not size:
        return Handle(None, cl.clReleaseMemObject)
    purpose = f"to make a buffer of {size} bytes"
    return create(cl.clCreateBuffer, cl.clReleaseMemObject, purpose, context, flags, size, host)


def upload(context: int, array: npt.NDArray[Any]) -> Handle:
    """A buffer with a copy of the array, in C order."""
    array = np.ascontiguousarray(array)
    return create_buffer(context, READ_ONLY | COPY_HOST_PTR, array.nbytes, array.ctypes.data)


def build(context: int, device: int, source: str) -> Handle:
    arguments = context, 1, byref(c_char_p(source.encode())), None
    program = create(
        cl.clCreateProgramWithSource, cl.clReleaseProgram, "to make a program", *arguments
    )
    code = cl.clBuildProgram(program.pointer, 1, byref(c_void_p(device)), b"", None, None)
    check(code, "to build a program")
    return program


def wait(event: Handle) -> None:
    check(cl.clWaitForEvents(1, byref(c_void_p(event.pointer))), "to run a kernel")


def read(queue: int, buffer: Handle, host: int, size: int) -> None:
    """Reads a buffer that nothing is writing."""
    code = cl.clEnqueueReadBuffer(queue, buffer.pointer, True, 0, size, host, 0, None, None)
    check(code, "to read a buffer")


def synchronise(queue: int, buffer: Handle, size: int) -> None:
    """Brings the array behind a USE_HOST_PTR buffer up to date, if the driver works in a copy."""
    code, event = c_int(), c_void_p()
    pointer = cl.clEnqueueMapBuffer(
        queue, buffer.pointer, True, _MAP_READ, 0, size, 0, None, None, byref(code)
    )
    check(code.value, "to map a buffer")
    unmapped = cl.clEnqueueUnmapMemObject(queue, buffer.pointer, pointer, 0, None, byref(event))
    check(unmapped, "to unmap a buffer")
    wait(Handle(event.value, cl.clReleaseEvent))
