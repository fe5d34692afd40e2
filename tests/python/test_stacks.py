"""Grouped, indexed and gated products."""

from typing import Any

import gguf
import numpy as np
import pytest
from arrays import F32, Array, assert_close, normal, on_device, wide

import clgemm
from clgemm import _devices

EXPERTS, N, K = 3, 8, 32
X, STACK, BIAS = normal(7, K), normal(EXPERTS, N, K), normal(EXPERTS, N)
ENDS, OWN = np.array([2, 2, 6]), [0, 0, 2, 2, 2, 2]  # the last row is in no group


def swiglu(pair: Array) -> Array:
    gate, up = pair[..., 0, :], pair[..., 1, :]
    return np.asarray(gate / (1 + np.exp(-gate)) * up)


def test_rows_in_groups(queue: Any) -> None:
    wanted = np.zeros((7, N))
    wanted[:6] = np.einsum("mk,mnk->mn", wide(X[:6]), STACK[OWN]) + BIAS[OWN]
    for x in (X, on_device(queue, X)):
        assert_close(clgemm.linear(x, STACK, BIAS, row_ends=ENDS), wanted)


@pytest.mark.full
@pytest.mark.parametrize("shares_memory", [True, False])
@pytest.mark.parametrize("step", [1, -1])
def test_unwritten_rows_keep_their_values(
    queue: Any, monkeypatch: pytest.MonkeyPatch, shares_memory: bool, step: int
) -> None:
    monkeypatch.setattr(_devices.queue_for(None).context, "shares_memory", shares_memory)
    out, sources, targets = normal(9, N)[::step], [6, 0, 0, 3], [8, 1, 4, 2]
    wanted = wide(out)
    wanted[targets] = wide(X[sources]) @ STACK[0].T
    for each in (on_device(queue, out), out):
        clgemm.matmul(X, STACK[0].T, each, a_rows=sources, out_rows=targets)
        assert_close(each, wanted)


@pytest.mark.full
def test_a_matrix_for_each_batch_item() -> None:
    a, b = normal(4, 5, K), normal(EXPERTS, K, N)
    for index in ([2, 0, 2, 1], [[1], [2]], 1):
        assert_close(clgemm.matmul(a, b, b_index=index), wide(a) @ b[index])


def test_gated_experts_of_a_gguf_file() -> None:
    kind = gguf.GGMLQuantizationType.Q8_0
    data, bias = gguf.quantize(normal(EXPERTS, 2, N, K), kind), normal(EXPERTS, 2, N)
    chosen = np.array([[0, 2], [1, 0], [2, 1]])
    pairs = np.einsum("tk,tegnk->tegn", wide(X[:3]), gguf.dequantize(data, kind)[chosen])
    weight = clgemm.Weight.from_gguf(data, kind)
    got = clgemm.linear(X[:3, None], weight, bias, weight_index=chosen, gate="silu")
    assert_close(got, swiglu(pairs + bias[chosen]))


@pytest.mark.full
def test_gate() -> None:
    x, pair = normal(2, 5, K), normal(2, N, K)
    wanted = swiglu(np.einsum("bmk,gnk->bmgn", wide(x), pair))
    assert_close(clgemm.linear(x, pair, gate="silu"), wanted)
    assert_close(clgemm.matmul(x[0, 0], clgemm.Weight(pair).mT, gate="silu"), wanted[0, 0])


@pytest.mark.full
def test_a_quantised_stack() -> None:
    weight = clgemm.Weight.quantize(STACK, "u8", group_size=16)
    rounded = clgemm.matmul(np.eye(K, dtype=F32), weight.mT).swapaxes(1, 2)
    assert 0 < np.abs(rounded - STACK).max() < 0.02
    got = clgemm.linear(X[:6], weight, row_ends=ENDS)
    assert_close(got, np.einsum("mk,mnk->mn", wide(X[:6]), rounded[OWN]))


@pytest.mark.parametrize(
    ("kind", "message", "weight", "keywords"),
    [
        (IndexError, "has 3, but must be from 0 to 2", STACK, {"weight_index": 3}),
        (IndexError, "x_rows has -1", STACK[0], {"x_rows": [0, -1]}),
        (IndexError, "row_ends has 8", STACK, {"row_ends": [1, 2, 8]}),
        (ValueError, "must not decrease", STACK, {"row_ends": [4, 2, 1]}),
        (ValueError, "a row twice", STACK[0], {"x_rows": [0, 1], "out_rows": [1, 1]}),
        (ValueError, r"shape \(matrices, 2, out, in\)", STACK, {"row_ends": ENDS, "gate": "silu"}),
        (ValueError, "the gate and the up projection", STACK, {"gate": "silu"}),
        (TypeError, "must hold integers", STACK, {"row_ends": ENDS * 1.0}),
        (TypeError, "x_rows has type bool", STACK[0], {"x_rows": X[:, 0] > 0}),
        (ValueError, "both pick matrices", STACK, {"row_ends": ENDS, "weight_index": 0}),
    ],
)
def test_refusal(kind: type[Exception], message: str, weight: Array, keywords: Any) -> None:
    with pytest.raises(kind, match=message):
        clgemm.linear(X, weight, **keywords)
