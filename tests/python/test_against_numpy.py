"""Shapes, views and types that Hypothesis draws, on NumPy and PyOpenCL arrays alike."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import oracles
import pyopencl as cl
import pytest
from arrays import F16, F32, F64, Array, assert_close, normal, on_device, on_host, views, wide
from hypothesis import given
from hypothesis import strategies as st

import clgemm

SIZES = st.sampled_from([5, 2, 3, 8, 17, 1, 0])
TYPES = st.sampled_from([F32, F32, F16, F64])


def check_both(
    queue: Any, function: Callable[..., Any], inputs: list[Array], out: Array, wanted: Array
) -> None:
    """Each kind of array gives its own kind, and writes `out` and nothing around it."""
    moved = [on_device(queue, each) for each in (*inputs, out)]
    result = function(*inputs)
    assert isinstance(result, np.ndarray if wanted.ndim else np.generic)
    assert_close(result, wanted, out.dtype)
    assert function(*moved[:-1], out=moved[-1]) is moved[-1]
    assert_close(moved[-1], wanted, out.dtype)
    if out.size and out.base is not None:
        out[...] = on_host(moved[-1])
        memory = np.empty(out.base.nbytes, np.uint8)
        cl.enqueue_copy(queue, memory, moved[-1].base_data)
        assert memory.tobytes() == out.base.tobytes()


@given(st.data())
def test_matmul(queue: Any, data: st.DataObject) -> None:
    m, n, k = (data.draw(SIZES) for _ in range(3))
    batch = data.draw(st.lists(st.integers(2, 3), max_size=2))

    def draw_input(*matrix: int) -> Array:
        own = [data.draw(st.sampled_from([size, 1])) for size in batch]
        shapes = [(*own, *matrix), (*own[1:], *matrix), (k,)]
        return data.draw(views(data.draw(st.sampled_from(shapes)), data.draw(TYPES)))

    a, b = draw_input(m, k), draw_input(k, n)
    wanted = np.asarray(wide(a) @ wide(b))
    out = data.draw(views(wanted.shape, np.result_type(a, b)))
    check_both(queue, clgemm.matmul, [a, b], out, wanted)


@given(st.data())
def test_einsum(queue: Any, data: st.DataObject) -> None:
    sizes = {letter: data.draw(st.sampled_from([3, 2, 4, 9, 1])) for letter in "abcde"}
    terms = [data.draw(st.text("abcde", min_size=1, max_size=4)) for _ in range(2)]
    letters = data.draw(st.permutations(sorted(set("".join(terms)))))
    subscripts = f"{','.join(terms)}->{''.join(letters[data.draw(st.integers(0, 2)) :])}"
    dtype = data.draw(TYPES)
    inputs = [data.draw(views(tuple(sizes[each] for each in term), dtype)) for term in terms]
    wanted = np.asarray(np.einsum(subscripts, *map(wide, inputs)))
    out = data.draw(views(wanted.shape, dtype))
    check_both(queue, partial(clgemm.einsum, subscripts), inputs, out, wanted)


@given(st.data())
def test_conv_and_its_gradients(queue: Any, data: st.DataObject) -> None:
    dims, groups = data.draw(st.sampled_from([2, 1, 3])), data.draw(st.integers(1, 2))

    def each_dim(values: st.SearchStrategy[Any]) -> list[Any]:
        return [data.draw(values) for _ in range(dims)]

    stride, dilation = each_dim(st.integers(1, 2)), each_dim(st.integers(1, 2))
    padding = each_dim(st.tuples(st.integers(0, 2), st.integers(0, 2)))
    geometry: Any = {"stride": stride, "padding": padding, "dilation": dilation, "groups": groups}
    x = data.draw(views((2, 3 * groups, *each_dim(st.integers(5, 7)))))
    weight = data.draw(views((2 * groups, 3, *each_dim(st.sampled_from([3, 1, 2])))))
    y = oracles.conv(x, weight, **geometry)
    dy = normal(*y.shape)
    function = data.draw(st.sampled_from(["conv", "input", "weight"]))
    if function == "conv":
        out = data.draw(views(y.shape))
        check_both(queue, partial(clgemm.conv, **geometry), [x, weight], out, y)
        return
    # A convolution is linear, so its change along any direction is that times the gradient.
    if function == "input":
        gradient = clgemm.conv_grad_input(x.shape, weight, dy, **geometry)
    else:
        gradient = clgemm.conv_grad_weight(x, weight.shape, dy, **geometry)
    for _ in range(3):
        step = normal(*(x if function == "input" else weight).shape)
        image, filters = (step, weight) if function == "input" else (x, step)
        assert gradient.shape == step.shape
        change = (oracles.conv(image, filters, **geometry) * dy).sum()
        assert abs((wide(gradient) * step).sum() - change) < 1e-5 * np.abs(gradient).sum() + 1e-9


@pytest.mark.full
@given(st.data())
def test_attention(queue: Any, data: st.DataObject) -> None:
    queries, more_keys = data.draw(st.sampled_from([9, 1, 33])), data.draw(st.integers(0, 5))
    dim, dtype = data.draw(st.sampled_from([16, 24])), data.draw(st.sampled_from([F32, F16]))
    heads = data.draw(st.sampled_from([2, 4]))
    keywords: dict[str, Any] = {"causal": data.draw(st.booleans())}
    q = data.draw(views((2, heads, queries, dim), dtype))
    k, v = (data.draw(views((2, 2, queries + more_keys, dim), dtype)) for _ in range(2))
    wanted = oracles.attention(q, k, v, **keywords)
    out = data.draw(views(wanted.shape, dtype))
    check_both(queue, partial(clgemm.attention, **keywords), [q, k, v], out, wanted)
