"""Random arrays in every kind of layout, on the host and on a device, and their comparison."""

import os
import subprocess
import sys
import textwrap
from typing import Any

import numpy as np
import numpy.typing as npt
import pyopencl as cl
import pyopencl.array
from hypothesis import strategies as st

Array = npt.NDArray[Any]
F16, F32, F64 = np.float16, np.float32, np.float64
_RANDOM = np.random.default_rng(1)
_MARGINS = {"float64": 1e-13, "float32": 1e-5, "float16": 2e-3, "bfloat16": 1e-2}


def normal(*shape: int, dtype: npt.DTypeLike = F32) -> Array:
    return np.asarray(_RANDOM.standard_normal(shape)).astype(dtype)


def whole(low: int, high: int, *shape: int, dtype: npt.DTypeLike = np.int8) -> Array:
    """Integers from `low` to `high`, inclusive."""
    return np.asarray(_RANDOM.integers(low, high + 1, shape)).astype(dtype)


@st.composite
def views(draw: st.DrawFn, shape: tuple[int, ...], dtype: npt.DTypeLike = F32) -> Array:
    """A view that may be transposed, strided, reversed and offset."""
    order = draw(st.permutations(range(len(shape))))
    steps = [draw(st.sampled_from([1, 1, 1, 2, -1])) for _ in shape]
    margins = [draw(st.sampled_from([0, 0, 1])) for _ in shape]
    whole_shape = [shape[dim] * abs(steps[dim]) + margins[dim] for dim in order]
    random = np.random.default_rng(draw(st.integers(0, 9)))
    base = np.asarray(random.standard_normal(whole_shape)).astype(dtype)
    inner: Any = (*(slice(margin, None) for margin in margins), ...)
    stepped: Any = (*(slice(None, None, step) for step in steps), ...)
    return np.asarray(base.transpose(np.argsort(order).tolist())[inner][stepped])


def on_device(queue: Any, view: Array) -> Any:
    """The same view of a copy of all the memory behind it."""
    base = view if view.base is None else view.base
    data = cl.array.to_device(queue, base.ravel("K").view(np.uint8)).base_data
    offset = view.ctypes.data - base.ctypes.data if view.size else 0
    return cl.array.Array(
        queue, view.shape, view.dtype, data=data, offset=offset, strides=view.strides
    )


def on_host(array: Any) -> Array:
    """Unlike `get`, this reads any view. It waits for the array's events, and for no others."""
    if not isinstance(array, cl.array.Array):
        return np.asarray(array)
    if not array.size:
        return np.empty(array.shape, array.dtype)
    memory = np.empty(array.base_data.size, np.uint8)
    cl.enqueue_copy(array.queue, memory, array.base_data, wait_for=array.events)
    return np.ndarray(array.shape, array.dtype, memory.data, array.offset, array.strides)


def wide(array: Any) -> Array:
    return on_host(array).astype(F64)


def assert_close(got: Any, wanted: Any, dtype: npt.DTypeLike = F32) -> None:
    """Shape and type are exact; so are integers, and floats are within a few roundings."""
    got, wanted = on_host(got), np.asarray(wanted)
    assert (got.shape, got.dtype) == (wanted.shape, np.dtype(dtype))
    if got.dtype.name not in _MARGINS:
        np.testing.assert_array_equal(got, wanted)
        return
    margin = _MARGINS[got.dtype.name] * max(float(np.abs(wanted).max(initial=0)), 1)
    np.testing.assert_allclose(wide(got), wanted, rtol=0, atol=margin, equal_nan=False)


def run_python(program: str) -> str:
    """Runs a program in a new interpreter, which must end well and silently. Gives its output."""
    command = [sys.executable, "-W", "ignore:This process", "-c", textwrap.dedent(program)]
    # os.environ is as the process began, whatever an ICD loader has since done to the real one.
    done = subprocess.run(
        command, env=os.environ, capture_output=True, text=True, timeout=600, check=False
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout
