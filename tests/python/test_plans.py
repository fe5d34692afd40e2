"""Plans and explanations."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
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
    with pytest.raises(ValueError, match=r"the plan is for 'gemm m=9 .* the call is 'gemm m=8 "):
        plan(normal(2, 8, 16))


def test_threads_and_queues_share_a_workspace(queue: Any) -> None:
    a, b = normal(8, 512), normal(512, 8)
    plan = clgemm.plan(clgemm.matmul, on_device(queue, a), on_device(queue, b), recipe="split=4")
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
