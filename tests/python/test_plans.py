"""Plans and explanations."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import oracles
import pyopencl as cl
import pytest
from arrays import F16, assert_close, normal, on_device, wide

import clgemm


def test_a_plan_takes_new_arrays() -> None:
    x, weight, bias = normal(2, 9, 16), normal(8, 16), normal(8)
    plan = clgemm.plan(clgemm.linear, x, weight, bias, activation="relu")
    other, other_bias = normal(2, 9, 16), normal(8)
    assert_close(plan(other), np.maximum(wide(other) @ weight.T + bias, 0))
    again = pickle.loads(pickle.dumps(plan))
    assert_close(again(bias=other_bias), np.maximum(wide(x) @ weight.T + other_bias, 0))
    assert (plan.fallback, plan.launches) == (None, 1)
    transposed = normal(16, 9, 2).T
    assert_close(plan(transposed, alpha=3), np.maximum(3 * wide(transposed) @ weight.T + bias, 0))
    refused: dict[str, dict[str, Any]] = {
        r"x has sizes \(2, 8, 16\), not \(2, 9, 16\)": {"x": normal(2, 8, 16)},
        "x has type float16": {"x": x.astype(F16)},
        "x has another number of dimensions": {"x": x[0]},
        "another activation": {"activation": "gelu"},
        "another bias": {"bias": None},
    }
    for message, keywords in refused.items():
        with pytest.raises(ValueError, match=f"the plan is for 'gemm m=9 .*{message}"):
            plan(**keywords)


def test_a_plan_keeps_its_device_and_takes_unaligned_arrays(queue: Any) -> None:
    a, b = normal(257)[1:].reshape(16, 16), normal(16, 16)
    plan = clgemm.plan(clgemm.matmul, on_device(queue, b), on_device(queue, b))
    assert_close(plan(a, b), wide(a) @ b)


@pytest.mark.full
def test_a_range_of_tokens_for_gated_experts() -> None:
    x, stack, chosen = normal(3, 16), normal(3, 2, 8, 16), np.array([2, 0, 1])
    plan = clgemm.plan(
        clgemm.linear, x, stack, weight_index=chosen, gate="relu", least={"batch": 1}
    )
    gate, up = np.einsum("tk,tgnk->gtn", wide(x), stack[chosen])
    assert_close(plan(x[:2], weight_index=chosen[:2]), (np.maximum(gate, 0) * up)[:2])


@pytest.mark.full
def test_a_range_of_rows(queue: Any) -> None:
    weight, residual = normal(8, 16), normal(2, 3, 8)
    least = {"batch": 1, "m": 2}
    plan = clgemm.plan(
        clgemm.linear, normal(2, 3, 16), weight, residual=residual, least=least, device=queue
    )
    for batch, rows in ((2, 3), (1, 2), (2, 2)):  # the last has other strides than the planned
        x, added = normal(batch, rows, 16), normal(batch, rows, 8)
        for given in (x, on_device(queue, x)):
            assert_close(plan(given, residual=added), wide(x) @ weight.T + added)
    for rows in (1, 4):
        with pytest.raises(ValueError, match=f"m is {rows}"):
            plan(normal(1, rows, 16), residual=normal(1, rows, 8))
    with pytest.raises(ValueError, match="residual has sizes"):
        plan(normal(2, 2, 16), residual=normal(8))
    with pytest.raises(ValueError, match="no size 'm'"):
        clgemm.plan(clgemm.einsum, "ij,kj", weight, weight, least={"m": 1})


@pytest.mark.full
def test_a_range_of_keys(queue: Any) -> None:
    q, k, v = normal(1, 4, 1, 16), normal(1, 2, 300, 16), normal(1, 2, 300, 16)
    cache = [on_device(queue, each) for each in (k, v)]
    plan = clgemm.plan(clgemm.attention, q, *cache, least={"n": 1})
    for keys in (1, 37, 300):
        got = plan(q, *(each[:, :, :keys] for each in cache))
        assert_close(got, oracles.attention(q, k[:, :, :keys], v[:, :, :keys]))


@pytest.mark.full
def test_ranges_of_columns_and_depth() -> None:
    plan = clgemm.plan(clgemm.matmul, normal(4, 40), normal(40, 20), least={"n": 1, "k": 1})
    for n, k in ((20, 40), (1, 33), (7, 1)):
        a, b = normal(4, k), normal(k, n)
        assert_close(plan(a, b), wide(a) @ b)


@pytest.mark.full
def test_threads_and_queues_share_a_workspace(queue: Any) -> None:
    a, b = normal(8, 512), normal(512, 8)
    plan = clgemm.plan(
        clgemm.matmul, on_device(queue, a), on_device(queue, b), recipe="loop=staged split=4"
    )
    assert "split=4" in plan.recipe
    assert plan.workspace_bytes > 0

    def work(factor: int) -> None:
        own = on_device(cl.CommandQueue(queue.context), a * factor)
        for result in [plan(own) for _ in range(20)]:
            assert_close(result, wide(a * factor) @ b)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(1, 5)))


def test_explain() -> None:
    a = normal(64, 64, dtype=F16)
    found = clgemm.explain(clgemm.matmul, a, a.T, activation="gelu")
    assert found.problem == "gemm m=64 n=64 k=64 trans=nt type=f16 post=gelu"
    assert found.device == clgemm.default_device().name
    times = [each.microseconds for each in found.candidates]
    assert times == sorted(times)
    assert found.candidates[0].recipe in str(found)
    absent = clgemm.explain("gemm m=4096 n=4096 k=4096 type=f16", profile="nvidia-h100")
    assert "wgmma" in absent.candidates[0].recipe
    assert absent.rejections
