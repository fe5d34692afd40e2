"""Complex products and the rest of level 3 BLAS, against NumPy."""

import pickle
from typing import Any

import numpy as np
import pytest
from arrays import Array, normal, on_device, on_host

import clgemm


def complex_normal(*shape: int) -> Array:
    return (normal(*shape) + 1j * normal(*shape)).astype(np.complex64)


def adjoint(a: Array) -> Array:
    return a.conj().swapaxes(-1, -2)


def assert_near(got: Any, wanted: Array, dtype: type = np.complex64) -> None:
    got = on_host(got)
    assert (got.shape, got.dtype) == (wanted.shape, np.dtype(dtype))
    margin = 100 * np.finfo(got.dtype).eps * np.abs(wanted).max()
    np.testing.assert_allclose(got, wanted, rtol=0, atol=margin, equal_nan=False)


# These shapes share their programs with the C tests.
A, B, C = complex_normal(2, 40, 44), complex_normal(2, 44, 36), complex_normal(2, 40, 36)
SQUARE = complex_normal(2, 40, 40) + 12 * np.eye(40, dtype=np.float32)
POISON = np.triu(np.full((40, 40), np.nan, np.float32), 1)


def test_matmul(queue: Any) -> None:
    assert_near(clgemm.matmul(A, B, residual=C, alpha=2j, beta=1 - 1j), 2j * A @ B + (1 - 1j) * C)
    narrow: Any = np.complex64(1j)  # unlike complex128, it is no Python complex
    assert_near(clgemm.matmul(A.real, B.real, alpha=narrow), 1j * A.real @ B.real)
    reversed_b = on_device(queue, B[:, ::-1])
    assert_near(clgemm.matmul(on_device(queue, A.real.copy()), reversed_b), A.real @ B[:, ::-1])


def test_a_plan_takes_other_scalars() -> None:
    plan = pickle.loads(pickle.dumps(clgemm.plan(clgemm.trmm, SQUARE, C, alpha=1j)))
    assert_near(plan(), 1j * np.tril(SQUARE) @ C)
    assert_near(plan(alpha=3), 3 * np.tril(SQUARE) @ C)


def test_updates_write_one_triangle() -> None:
    other, transpose = adjoint(A[::-1]), A.swapaxes(1, 2)
    assert_near(clgemm.syrk(transpose, trans="t", lower=False), np.triu(A @ transpose))
    assert_near(clgemm.gemmt(A, A[::-1], trans="nc", alpha=1j), np.tril(1j * A @ other))
    half = A @ A[::-1].swapaxes(1, 2)
    assert_near(clgemm.syr2k(A, A[::-1]), np.tril(half + half.swapaxes(1, 2)))
    half = 2j * A @ other
    assert_near(clgemm.her2k(A, A[::-1], alpha=2j), np.tril(half + adjoint(half)))


def test_out_keeps_its_other_half(queue: Any) -> None:
    c = SQUARE + adjoint(SQUARE)
    wanted = np.tril(-A @ adjoint(A) + 2 * c) + np.triu(c, 1)
    for out in (c.copy(), on_device(queue, c)):
        assert clgemm.herk(adjoint(A), out, trans="c", alpha=-1, beta=2, out=out) is out
        assert_near(out, wanted)


def test_only_one_triangle_is_read() -> None:
    symmetric, hermitian = SQUARE + SQUARE.swapaxes(1, 2), SQUARE + adjoint(SQUARE)
    assert_near(clgemm.symm(symmetric + POISON, C, C), symmetric @ C + C)
    got = clgemm.hemm(hermitian + POISON.T, adjoint(C), side="right", lower=False)
    assert_near(got, adjoint(C) @ hermitian)
    unit = np.tril(SQUARE, -1) + np.eye(40, dtype=np.float32)
    got = clgemm.trmm(SQUARE + POISON, C, trans="c", unit_diagonal=True)
    assert_near(got, adjoint(unit) @ C)


def test_solves(queue: Any) -> None:
    b = on_device(queue, C)
    clgemm.trsm(on_device(queue, SQUARE + POISON), b, trans="c", out=b)
    assert_near(b, np.linalg.solve(adjoint(np.tril(SQUARE)), C))
    got = clgemm.trsm(SQUARE, C[0, :, 0], side="right", lower=False)
    assert_near(got, C[0, :, 0] @ np.linalg.inv(np.triu(SQUARE)))
    assert_near(clgemm.trsm([[2, 9], [1, 4]], [2, 9]), np.array([1.0, 2.0]), np.float64)


@pytest.mark.parametrize(
    ("error", "message", "function", "args", "keywords"),
    [
        (ValueError, "no post-ops", clgemm.matmul, (A, B), {"activation": "relu"}),
        (TypeError, "cannot be given type float32", clgemm.matmul, (A, B), {"dtype": "f4"}),
        (TypeError, "must be real", clgemm.einsum, ("i,i", [1.0], [1.0]), {"alpha": 1j}),
        (ValueError, "imaginary part", clgemm.herk, (A,), {"alpha": 1j}),
        (ValueError, "must be one of n, t", clgemm.syrk, (A,), {"trans": "c"}),
        (ValueError, "a has size 44", clgemm.trsm, (A, C), {}),
        (ValueError, "must be a matrix", clgemm.syrk, ([1.0],), {}),
        (ValueError, "no c for it", clgemm.syrk, (A,), {"beta": 2}),
        (TypeError, "unexpected keyword argument 'side'", clgemm.syrk, (A,), {"side": "left"}),
    ],
)
def test_refusals(error: Any, message: str, function: Any, args: Any, keywords: Any) -> None:
    with pytest.raises(error, match=message):
        function(*args, **keywords)
