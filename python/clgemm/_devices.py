"""Devices, and the contexts and queues that this process keeps for them."""

import functools
import os
import threading
import weakref
from collections.abc import Callable
from ctypes import byref, c_int, c_uint, c_uint64, c_void_p
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias

from . import _library, _opencl, _process
from ._library import Error, Handle, lib
from ._opencl import Info, cl, get_number, get_text

_MOST_DEVICES = 64  # a larger number is a model, such as 4090


@dataclass(frozen=True)
class Device:
    """An OpenCL device, as `devices` lists it.

    It is pickled as its name, which another process looks up among its own devices.
    """

    __module__ = "clgemm"

    index: int
    name: str
    platform: str
    kind: str
    """'gpu', 'cpu' or 'accelerator'."""
    driver: str = field(repr=False)
    units: int = field(repr=False)
    megahertz: int = field(repr=False)
    memory_bytes: int = field(repr=False)
    shares_memory: bool = field(repr=False)
    """Whether it works in the host's memory, so that NumPy arrays need no copy."""
    int_ptr: int = field(repr=False, compare=False)
    """Its cl_device_id, as PyOpenCL's `Device.from_int_ptr` takes it."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _find_again, (self.name, self.index)


class CommandQueue(Protocol):
    """A `pyopencl.CommandQueue`."""

    @property
    def int_ptr(self) -> int: ...
    def flush(self) -> None: ...


DeviceLike: TypeAlias = Device | int | str | CommandQueue


class Context:
    """A clgemm_context, which holds the compiled kernels for one device of a cl_context."""

    def __init__(self, context: int, device: int) -> None:
        self.cl = context
        self.handle = _library.create(
            lib.clgemm_context_create, lib.clgemm_context_destroy, context, device, None
        )
        self.name = get_text(cl.clGetDeviceInfo, device, Info.DEVICE_NAME)
        self.shares_memory = bool(_fact(device, Info.SHARES_MEMORY, c_uint))
        self.max_buffer_bytes = _fact(device, Info.MAX_BUFFER_BYTES, c_uint64)
        self.copiers: dict[tuple[str, bool], Any] = {}  # the kernels of _pyopencl.py


class Queue:
    """A command queue with its context."""

    def __init__(self, handle: Handle, context: Context) -> None:
        self.handle, self.context = handle, context
        self.c_queue, self.c_context = c_void_p(handle.pointer), c_void_p(context.handle.pointer)
        self.last_event: Any = None  # of the latest call on PyOpenCL arrays
        _queues.add(self)

    def __del__(self, may_release: Callable[[], bool] = _process.may_release) -> None:
        if may_release() and _is_pending(self.last_event):
            cl.clFlush(self.handle.pointer)
            _orphans[:] = [*filter(_is_pending, _orphans), self.last_event]


def _is_pending(event: Any) -> bool:
    if event is None:
        return False
    return get_number(cl.clGetEventInfo, event.int_ptr, Info.EVENT_STATUS, c_int) > 0


def _has_pending_work() -> bool:
    busy = [queue for queue in list(_queues) if _is_pending(queue.last_event)]
    for queue in busy:
        cl.clFlush(queue.handle.pointer)
    return bool(busy) or any(map(_is_pending, _orphans))


_lock = threading.RLock()
_default: Device | None = None
_own_queues: dict[int, Queue] = {}
# A context of the user's is held only as long as a queue, a plan or a weight needs it.
_contexts: "weakref.WeakValueDictionary[tuple[int, int], Context]" = weakref.WeakValueDictionary()
_queues: "weakref.WeakSet[Queue]" = weakref.WeakSet()
_orphans: list[Any] = []  # the last events of queues that were dropped while busy
_process.busy_checks.append(_has_pending_work)


def _fact(device: int, info: Info, kind: Any) -> int:
    return get_number(cl.clGetDeviceInfo, device, info, kind)


def _describe(index: int, platform: int, device: int) -> Device:
    bits = _fact(device, Info.DEVICE_TYPE, c_uint64)
    kinds = (("gpu", _opencl.TYPE_GPU), ("cpu", _opencl.TYPE_CPU))
    return Device(
        index=index,
        name=get_text(cl.clGetDeviceInfo, device, Info.DEVICE_NAME),
        platform=get_text(cl.clGetPlatformInfo, platform, Info.PLATFORM_NAME),
        kind=next((name for name, bit in kinds if bits & bit), "accelerator"),
        driver=get_text(cl.clGetDeviceInfo, device, Info.DRIVER),
        units=_fact(device, Info.UNITS, c_uint),
        megahertz=_fact(device, Info.MEGAHERTZ, c_uint),
        memory_bytes=_fact(device, Info.MEMORY_BYTES, c_uint64),
        shares_memory=bool(_fact(device, Info.SHARES_MEMORY, c_uint)),
        int_ptr=device,
    )


@functools.cache
def _list_devices() -> tuple[Device, ...]:
    _process.has_used_driver = True
    found = [
        (platform, device)
        for platform in _opencl.list_ids(cl.clGetPlatformIDs)
        for device in _opencl.list_ids(cl.clGetDeviceIDs, platform, _opencl.TYPE_ALL)
    ]
    return tuple(_describe(index, *ids) for index, ids in enumerate(found))


def devices() -> list[Device]:
    """The OpenCL devices, numbered as `clgemm devices` numbers them."""
    _process.check()
    with _lock:
        return list(_list_devices())


def _speed(device: Device) -> tuple[bool, bool, int]:
    is_discrete = device.kind == "gpu" and not device.shares_memory
    return is_discrete, device.kind != "cpu", device.units * device.megahertz


def _matches(device: Device, wanted: str) -> bool:
    if wanted in ("gpu", "cpu"):
        return device.kind == wanted
    if wanted.lstrip("-").isdecimal() and int(wanted) < _MOST_DEVICES:
        return device.index == int(wanted)
    return wanted in device.name.lower() or wanted in device.platform.lower()


def _find(wanted: object) -> Device:
    if isinstance(wanted, Device):
        return wanted
    if not isinstance(wanted, int | str):
        raise TypeError(
            "device must be a Device, a number, 'gpu', 'cpu', part of a name or a PyOpenCL queue, "
            f"not {type(wanted).__name__}"
        )
    found = devices()
    if not found:
        raise Error(
            "there is no OpenCL device; install your GPU's OpenCL driver, or one for the CPU "
            "(pip install 'clgemm[cpu]', or apt install pocl-opencl-icd)"
        )
    matching = [device for device in found if _matches(device, str(wanted).lower())]
    if not matching:
        names = ", ".join(f"{device.index}: {device.name}" for device in found)
        raise ValueError(f"no device matches {wanted!r}; there are {names}")
    return max(matching, key=_speed)


def _find_again(name: str, index: int) -> Device:
    alike = [device for device in devices() if device.name == name]
    return next((device for device in alike if device.index == index), None) or _find(name)


def default_device() -> Device:
    """The device for NumPy arrays where a call names none.

    It is the one given to `set_default_device`, or else the one that the environment variable
    CLGEMM_DEVICE names, or else a discrete GPU, an integrated one or a CPU, in that order.
    """
    global _default
    if _default is None:
        _default = _find(os.environ.get("CLGEMM_DEVICE", ""))
    return _default


def set_default_device(device: Device | int | str | None) -> None:
    """Sets the default for all threads: a Device, its number, 'gpu', 'cpu' or part of a name.

    None restores the automatic choice.
    """
    global _default
    _default = None if device is None else _find(device)


def _open(device: int) -> Queue:
    arguments = (None, 1, byref(c_void_p(device)), None, None)
    context = _opencl.create(
        cl.clCreateContext, cl.clReleaseContext, "to make a context", *arguments
    )
    queue = _opencl.create(
        cl.clCreateCommandQueue, cl.clReleaseCommandQueue, "to make a queue", context.pointer,
        device, 0,
    )  # fmt: skip
    return Queue(queue, Context(context.pointer, device))


def adopt(queue: Any) -> Queue:
    """Our side of a PyOpenCL queue. It is kept in that object, which takes no weak reference."""
    try:
        return queue._clgemm_queue  # type: ignore[no-any-return]
    except AttributeError:
        _process.has_used_driver = True
    key = queue.context.int_ptr, queue.device.int_ptr
    with _lock:
        context = _contexts.get(key) or _contexts.setdefault(key, Context(*key))
        _opencl.check(cl.clRetainCommandQueue(queue.int_ptr), "to retain a queue")
        adopted = Queue(Handle(queue.int_ptr, cl.clReleaseCommandQueue), context)
        queue._clgemm_queue = adopted
    return adopted


def is_pyopencl_queue(value: object) -> bool:
    return hasattr(value, "int_ptr") and hasattr(value, "flush")


def queue_for(device: object) -> Queue:
    """The queue on which NumPy arrays are computed, for any value of `device=`."""
    _process.check()
    if is_pyopencl_queue(device):
        return adopt(device)
    found = default_device() if device is None else _find(device)
    with _lock:
        if found.int_ptr not in _own_queues:
            _own_queues[found.int_ptr] = _open(found.int_ptr)
        return _own_queues[found.int_ptr]
