"""Bad input raises the exception that a user of NumPy expects, and names the cause."""

from typing import Any

import numpy as np
import pyopencl as cl
import pytest
from arrays import F32, normal, on_device

import clgemm

A, B = normal(3, 4), normal(4, 5)
X, FILTERS = normal(1, 4, 6, 6), normal(2, 4, 3, 3)
READ_ONLY = np.broadcast_to(normal(5), (3, 5))

VALUE_ERRORS: list[tuple[str, Any, tuple[Any, ...], dict[str, Any]]] = [
    (r"k, the columns of a, is 4; the shapes are a \(3, 4\), b \(3, 4\)", "matmul", (A, A), {}),
    ("b is a scalar", "matmul", (A, 2.0), {}),
    ("do not broadcast", "matmul", (normal(2, 3, 4), normal(3, 4, 5)), {}),
    (r"out has shape \(3, 4\), but the result has shape \(3, 5\)", "matmul", (A, B, A), {}),
    ("out is read-only", "matmul", (A, B, READ_ONLY), {}),
    ("bias has size 4", "matmul", (A, B), {"bias": normal(4)}),
    ("bias has more dimensions", "matmul", (A, B), {"bias": normal(2, 3, 5)}),
    ("'gelo'.*gelu", "matmul", (A, B), {"activation": "gelo"}),
    ("'fast'", "matmul", (A, B), {"math": "fast"}),
    ("no residual", "matmul", (A, B), {"beta": 2}),
    (r"give it shape \(3, 1\)", "matmul", (A, B), {"a_scale": normal(3)}),
    ("no scales", "matmul", (A, B), {"b_block": (2, 1)}),
    ("no device matches 'abacus'", "matmul", (A, B), {"device": "abacus"}),
    ("must be a matrix", "linear", (A, normal(2, 5, 4)), {}),
    ("groups do not divide", "conv", (X, FILTERS), {"groups": 3}),
    ("stride", "conv", (X, FILTERS), {"stride": 0}),
    ("must have 2 values", "conv", (X, FILTERS), {"stride": (1, 1, 1)}),
    ("needs a stride of 1", "conv", (X, FILTERS), {"stride": 2, "padding": "same"}),
    ("the output is empty", "conv", (X, FILTERS), {"dilation": 4}),
    ("output_padding", "conv_transpose", (X[:, :2], FILTERS), {"output_padding": 1}),
    ("output size", "conv_grad_input", (X.shape, FILTERS, X[:, :2]), {}),
    ("head size is 5 in k", "attention", (A, B, B), {}),
    ("index j has both size 4 and size 3", "einsum", ("ij,jk", A, A), {}),
    ("names 2 operands, but there are 1", "einsum", ("ij,jk", A), {}),
    ("has 2 dimensions", "einsum", ("ijk,jk", A, B), {}),
    ("more than once", "einsum", ("ij,jk->ii", A, B), {}),
    ("no letter", "einsum", ("i1,1k", A, B), {}),
    ("do not match", "tensordot", (A, A, 1), {}),
    ("profile", "explain", ("gemm m=8 n=8 k=8",), {"profile": "abacus"}),
]
TYPE_ERRORS: list[tuple[str, Any, tuple[Any, ...], dict[str, Any]]] = [
    ("has type complex64", "einsum", ("ij,jk", A * 1j, B), {}),
    ("b has type <U3", "matmul", (A, "abc"), {}),
    ("b must be an array, not None", "matmul", (A, None), {}),
    ("masked array", "matmul", (A.view(np.ma.MaskedArray), B), {}),
    ("unexpected keyword argument 'bais'", "matmul", (A, B), {"bais": normal(5)}),
    ("unexpected keyword argument 'stride'", "matmul", (A, B), {"stride": 2}),
    ("out must be", "matmul", (A, B, [[0] * 5] * 3), {}),
    ("cannot have type int32", "matmul", (A, B, np.zeros((3, 5), np.int32)), {}),
    ("out has type float32", "matmul", (A, B, np.zeros((3, 5), F32)), {"dtype": float}),
    ("alpha must be a real number", "matmul", (A, B), {"alpha": "2"}),
    ("device must be", "matmul", (A, B), {"device": 1.5}),
    ("stride must be an integer", "conv", (X, FILTERS), {"stride": 1.5}),
    ("one of clgemm's functions", "plan", (np.matmul, A, B), {}),
]


@pytest.mark.parametrize(
    ("kind", "message", "function", "args", "keywords"),
    [(ValueError, *row) for row in VALUE_ERRORS] + [(TypeError, *row) for row in TYPE_ERRORS],
)
def test_refusal(
    kind: type[Exception], message: str, function: str, args: Any, keywords: dict[str, Any]
) -> None:
    with pytest.raises(kind, match=message):
        getattr(clgemm, function)(*args, **keywords)


def test_refusals_of_device_arrays(queue: Any) -> None:
    a, b = on_device(queue, normal(16, 16)), on_device(queue, normal(16, 16))
    other_context = cl.Context([queue.device])
    elsewhere = cl.CommandQueue(other_context)
    with pytest.raises(ValueError, match="another cl_context"):
        clgemm.matmul(a, on_device(elsewhere, normal(16, 16)))
    with pytest.raises(ValueError, match="no array has a queue"):
        clgemm.matmul(a.with_queue(None), b.with_queue(None))
    with pytest.raises(TypeError, match="device can only be a queue"):
        clgemm.matmul(a, b, device="cpu")
    with pytest.raises(TypeError, match="out is a NumPy array"):
        clgemm.matmul(a, b, out=normal(16, 16))


def test_a_recipe_that_cannot_run() -> None:
    with pytest.raises(clgemm.UnsupportedError):
        clgemm.plan(clgemm.matmul, A, B, recipe="loop=sliding")
