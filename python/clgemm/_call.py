"""The way of every call: look up its problem, choose a queue, and hand both to the arrays' side.

A warm call on PyOpenCL arrays runs little more than `call` and `_pyopencl.run`, so these two keep
clear of further function calls.
"""

import struct
import sys
from ctypes import c_size_t, c_void_p
from typing import Any, NamedTuple

import numpy as np

from . import _numpy, _process
from ._devices import Queue, adopt, is_pyopencl_queue, queue_for
from ._keywords import SETTINGS, as_integer, as_real
from ._library import ARG_BYTES, INTEGER, SCALAR, Role, check, lib, pack_memory, pack_scalar
from ._problem import Enqueue, Finder, Operation, Problem, find_problem
from ._weight import Weight

_POINTER_BYTES = struct.calcsize("P")
_SCALARS = {"alpha": Role.ALPHA, "beta": Role.BETA}
_IMAGINARY_PARTS = {"alpha": Role.ALPHA_IMAG, "beta": Role.BETA_IMAG}
_COMPLEX = (complex, np.complexfloating)
_A_FRACTION = 0.5
# It has no prototype, and gets arguments of the right C types, which ctypes passes a third faster.
_clgemm_run = lib["clgemm_run"]
_COUNTS = [c_size_t(count) for count in range(len(Role) + 1)]
_OneEvent = c_void_p * 1

# PyOpenCL's array type and our module for it, once the application has imported it.
_device_array: Any = None
_pyopencl: Any = None


class Request(NamedTuple):
    """A call that was not made."""

    operation: Operation
    keywords: dict[str, Any]


class Recorder:
    """As the value of `device`, it makes a function return its Request."""


def is_device_array(value: object) -> bool:
    global _device_array, _pyopencl
    if _device_array is None and hasattr(value, "base_data") and "pyopencl.array" in sys.modules:
        from . import _pyopencl as module

        _pyopencl, _device_array = module, sys.modules["pyopencl.array"].Array
    return _device_array is not None and isinstance(value, _device_array)


def run_once(queue: Queue, problem: Problem, args: bytes, waits: bytes) -> int:
    """The Enqueue that leaves plans and workspace to the library's context."""
    event = _OneEvent()
    status = _clgemm_run(
        queue.c_context, queue.c_queue, problem.c_problem,
        args, _COUNTS[len(args) // ARG_BYTES], len(waits) // _POINTER_BYTES, waits or None, event,
    )  # fmt: skip
    if status:
        check(status)
    return event[0]  # type: ignore[return-value]


def _hashable(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        value = value.tolist()
    return tuple(map(_hashable, value)) if isinstance(value, list | tuple) else value


def _queue_of_arrays(keywords: dict[str, Any], device: object) -> Any:
    """The PyOpenCL queue for a call that names one, or whose first array has none."""
    if device is not None and not is_pyopencl_queue(device):
        raise TypeError("PyOpenCL arrays stay on their device, so device can only be a queue")
    queues = (value.queue for value in keywords.values() if is_device_array(value))
    queue = device or next(filter(None, queues), None)
    if queue is None:
        raise ValueError("no array has a queue; give one as device=, or use with_queue()")
    return queue


def _check_weight(weight: Weight, queue: Queue) -> None:
    if weight._queue.context is not queue.context:
        raise ValueError(
            "the Weight is in another context or on another device than the call; make it with "
            "device=, or move it with to()"
        )


def _compact(
    keywords: dict[str, Any], key: list[Any], queue: Queue, is_shared: bool, is_planned: bool
) -> None:
    for at, (name, *_) in enumerate(key):
        array = keywords[name]
        if name != "out" and type(array) is np.ndarray and name not in SETTINGS:
            array = keywords[name] = _numpy.compact(array, queue.context, is_shared, is_planned)
            key[at] = name, array.dtype, array.shape, array.strides


def call(
    operation: Operation,
    keywords: dict[str, Any],
    enqueue: Enqueue | None = run_once,
    find: Finder = find_problem,
    home: Queue | None = None,
) -> Any:
    """Runs an operation on its arguments, all given by name. It may change `keywords`.

    With no `enqueue`, it gives the queue and the problem instead. A plan gives its own `find`, and the
    queue on which it was made as `home`.
    """
    device = keywords.pop("device", None)
    if type(device) is Recorder:
        return Request(operation, keywords)
    key: list[Any] = []
    args = b""
    first = weight = None
    has_host_arrays = False
    for name, value in keywords.items():
        if value is None:
            continue
        if name in SETTINGS:
            key.append((name, value if type(value) in (str, int) else _hashable(value)))
        elif type(value) is _device_array or is_device_array(value):
            key.append((name, value.dtype, value.shape, value.strides))
            if first is None:
                first = value
        elif name in _SCALARS and isinstance(value, _COMPLEX):
            key.append((name, complex(_A_FRACTION)))
            args += pack_scalar(_SCALARS[name], SCALAR, 0, value.real)
            args += pack_scalar(_IMAGINARY_PARTS[name], SCALAR, 0, value.imag)
        elif name in _SCALARS:
            # Only whole numbers change the problem, so the others share one plan.
            number = as_real(name, value)
            key.append((name, number if number.is_integer() else _A_FRACTION))
            args += pack_scalar(_SCALARS[name], SCALAR, 0, number)
        elif name == "seed":
            key.append((name, 0))
            args += pack_memory(Role.SEED, INTEGER, 0, as_integer(name, value) % 2**64)
        elif isinstance(value, Weight):
            key.append((name, value._form))
            args += value._args
            weight = value
        else:
            array = keywords[name] = _numpy.as_array(name, value)
            key.append((name, array.dtype, array.shape, array.strides))
            has_host_arrays = True

    _process.calls.append(None)
    try:
        if _process.is_forked or _process.is_exiting:
            _process.check()
        if first is None:
            usual = home or (weight._queue if weight else None)
            ours = usual if usual and device is None else queue_for(device)
        else:
            queue = first.queue
            if device is not None or queue is None:
                queue = _queue_of_arrays(keywords, device)
            ours = adopt(queue)
        if weight is not None:
            _check_weight(weight, ours)
        if has_host_arrays:
            if first is not None and isinstance(keywords.get("out"), np.ndarray):
                raise TypeError("out is a NumPy array, but a result of PyOpenCL arrays is one too")
            is_shared = first is None and ours.context.shares_memory
            _compact(keywords, key, ours, is_shared, home is not None)
        problem = find(operation, tuple(key), False)
        if problem.indices:
            problem.check_indices(keywords)
        if enqueue is None:
            return ours, problem
        if first is None:
            return _numpy.run(problem, keywords, args, ours, enqueue)
        return _pyopencl.run(problem, keywords, args, queue, ours, enqueue, first, has_host_arrays)
    finally:
        _process.calls.pop()
