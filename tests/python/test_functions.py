"""Each function's own conventions and keywords."""

import inspect
import typing
from typing import Any

import gguf
import ml_dtypes
import numpy as np
import opt_einsum
import oracles
import pytest
from arrays import F16, F32, F64, assert_close, normal, on_device, whole, wide

import clgemm

BF16, E4M3, E5M2 = ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2


def test_epilogue() -> None:
    a, b, bias, residual = normal(9, 16), normal(16, 8), normal(8), normal(9, 1)
    for alpha in (0.25, 0.75):  # these share a plan
        got = clgemm.matmul(
            a, b, bias=bias, residual=residual, alpha=alpha, beta=-2, activation=("clip", -1, 2)
        )
        assert_close(got, np.clip(alpha * wide(a) @ b - 2 * residual + bias, -1, 2))


@pytest.mark.full
def test_linear() -> None:
    x, weight, bias = normal(2, 9, 16), normal(8, 16), normal(8)
    wanted = wide(x) @ weight.T + bias
    assert_close(clgemm.linear(x, weight, bias, activation="relu"), np.maximum(wanted, 0))
    assert_close(clgemm.linear(x[0, 0], weight, bias, math="tf32x3, atomic"), wanted[0, 0])


@pytest.mark.full
def test_quantised_product() -> None:
    x, weight = whole(0, 255, 9, 40, dtype=np.uint8), whole(-128, 127, 8, 40)
    scale = normal(8, 3)
    got = clgemm.linear(x, weight, x_scale=0.5, x_zero=128, weight_scale=scale, group_size=16)
    assert_close(got, 0.5 * (wide(x) - 128) @ (weight * scale.repeat(16, 1)[:, :40]).T)


@pytest.mark.full
def test_mins() -> None:
    a, b, scale, least = normal(9, 32), whole(0, 99, 32, 8), normal(2, 8), normal(2, 8)
    wanted = wide(a) @ (b * scale.repeat(16, 0) + least.repeat(16, 0))
    assert_close(clgemm.matmul(a, b, b_scale=scale, b_min=least), wanted)


@pytest.mark.full
def test_stochastic_rounding() -> None:
    a, b = np.full((64, 1), 2.25, F32), np.ones((1, 64), F32)
    first, again, other = (
        clgemm.matmul(a, b, out_scale=1, dtype=np.int8, seed=seed) for seed in (1, 1, 2)
    )
    assert (first == again).all() and (first != other).any()
    assert abs(first.mean() - 2.25) < 0.03


@pytest.mark.full
def test_requantised_result() -> None:
    a, b = whole(-9, 9, 9, 16), whole(-9, 9, 16, 8)
    got = clgemm.matmul(a, b, b_scale=np.full(8, 2, F32), out_scale=4, out_zero=3, dtype=np.int8)
    assert_close(got, np.clip(np.rint(wide(a) @ b / 2 + 3), -128, 127), np.int8)


@pytest.mark.full
@pytest.mark.parametrize(
    ("first", "second", "result"),
    [(F16, F32, F32), (np.int8, F16, F16), (np.int32, F32, F64), (">f4", F32, F32)]
    + [(BF16, BF16, BF16), (E4M3, E5M2, F32)],
)
def test_promotion(first: Any, second: Any, result: Any) -> None:
    a, b = (3 * normal(9, 16)).astype(first), normal(16, 8, dtype=second)
    assert_close(clgemm.matmul(a[::-1], b[:, ::-1]), wide(a[::-1]) @ wide(b[:, ::-1]), result)


@pytest.mark.full
@pytest.mark.parametrize("dtype", [np.int8, np.uint16, np.int64, bool])
def test_integers_wrap_as_in_numpy(queue: Any, dtype: Any) -> None:
    a, b = whole(-120, 120, 9, 16, dtype=dtype), whole(-120, 120, 16, 8, dtype=dtype)
    if dtype is bool:
        a, b = normal(9, 16) > 0.7, normal(16, 8) > 0.7
    assert_close(clgemm.matmul(a, b), a @ b, dtype)
    assert_close(clgemm.matmul(on_device(queue, a), on_device(queue, b)), a @ b, dtype)


@pytest.mark.full
def test_integers_are_exact_or_refused(queue: Any) -> None:
    a, b = whole(-128, 127, 9, 16), whole(-128, 127, 16, 8)
    assert_close(clgemm.matmul(a, b, dtype=np.int32), wide(a) @ b, np.int32)
    large = np.full((2, 2), 2**27 + 1)
    for array in (large, on_device(queue, large)):
        with pytest.raises(OverflowError, match=r"exact only below 2\*\*53"):
            clgemm.matmul(array, array)


@pytest.mark.full
def test_many_batch_dimensions() -> None:
    a, b = normal(2, 2, 2, 1, 2, 1, 2, 2, 9, 16), normal(2, 1, 2, 2, 1, 2, 16, 8)
    assert_close(clgemm.matmul(a, b), wide(a) @ b)


def test_out_may_overlap_the_inputs(queue: Any) -> None:
    a, b = normal(16, 16), normal(16, 16)
    wanted, moved = wide(a) @ b + a, on_device(queue, a)
    assert_close(clgemm.matmul(moved, b, residual=moved, out=moved), wanted)
    assert clgemm.matmul(a, b, residual=a, out=a) is a
    assert_close(a, wanted)


def test_out_with_gaps() -> None:
    a, b, memory = normal(16, 16), normal(16, 16), np.zeros((16, 32), F32)
    clgemm.matmul(a, b, memory[::-1, ::2])
    assert_close(memory[::-1, ::2], wide(a) @ b)
    assert not memory[:, 1::2].any()


@pytest.mark.full
def test_conv_keeps_channels_last_and_pads_the_same() -> None:
    x, weight, bias = normal(7, 6, 4).transpose(2, 0, 1), normal(5, 4, 3, 2), normal(5)
    residual = normal(6)
    got = clgemm.conv(x, weight, bias, padding="same", residual=residual)
    wanted = oracles.conv(x[None], weight, padding=[(1, 1), (0, 1)])[0]
    assert_close(got, wanted + bias[:, None, None] + residual)
    assert got.transpose(1, 2, 0).flags.c_contiguous


@pytest.mark.full
def test_conv_transpose() -> None:
    x, weight, bias = normal(2, 4, 5), normal(4, 3, 3), normal(6)
    wanted = np.zeros((2, 6, 14))
    for channel, pixel, tap in np.ndindex(4, 5, 3):
        outputs = slice(channel // 2 * 3, channel // 2 * 3 + 3)
        wanted[:, outputs, 2 * pixel + 2 * tap] += np.outer(
            x[:, channel, pixel], weight[channel, :, tap]
        )
    got = clgemm.conv_transpose(x, weight, bias, 2, 1, output_padding=1, groups=2, dilation=2)
    assert_close(got, wanted[:, :, 1:13] + bias[:, None])


def test_attention_masks(queue: Any) -> None:
    q, k, v, keeps = normal(5, 16), normal(9, 16), normal(9, 16), normal(5, 9) > -0.5
    keeps[:, 0] = True
    wanted = oracles.attention(q, k, v, np.where(keeps, 0, -np.inf), scale=0.3, softcap=2)
    for mask in (keeps, on_device(queue, keeps), np.where(keeps, 0, -np.inf)):
        assert_close(clgemm.attention(q, k, v, mask, scale=0.3, softcap=2), wanted)


@pytest.mark.full
@pytest.mark.parametrize("format", ["q8_0", "q4_0"])
def test_attention_on_a_cache_of_blocks(format: str) -> None:
    kind, q = gguf.GGMLQuantizationType[format.upper()], normal(1, 4, 2, 64)
    k, v = (gguf.quantize(normal(1, 2, 40, 64), kind)[:, :, :33] for _ in range(2))
    wanted = oracles.attention(q, gguf.dequantize(k, kind), gguf.dequantize(v, kind))
    assert_close(clgemm.attention(q, k, v, kv_format=format), wanted)


@pytest.mark.full
def test_attention_on_a_paged_cache() -> None:
    q, k, v = normal(2, 4, 1, 16), normal(5, 2, 16, 16), normal(5, 2, 16, 16)
    pages, lengths = [[3, 0], [1, 4]], [30, 7]
    got = clgemm.attention(q, k, v, pages=pages, lengths=lengths, causal=True, window=20)
    for at, length in enumerate(lengths):
        keys, values = (np.concatenate(each[pages[at]], 1)[:, :length] for each in (k, v))
        assert_close(got[at], oracles.attention(q[at], keys, values, causal=True, window=20))


@pytest.mark.full
@pytest.mark.parametrize(
    ("subscripts", "shapes"),
    [
        ("...ij, j...", [(2, 1, 4, 5), (5, 3)]),
        ("iij->j", [(4, 4, 5)]),
        ("abcdefg,gfehijk->kaibjchd", [(2,) * 7] * 2),  # too many indices to run with no copy
        ("ab,bc,cd,de", [(9, 8), (8, 16), (16, 9), (9, 8)]),
    ],
)
def test_einsum_notation(queue: Any, subscripts: str, shapes: list[tuple[int, ...]]) -> None:
    arrays = [normal(*shape) for shape in shapes]
    wanted = np.einsum(subscripts, *map(wide, arrays))
    assert_close(clgemm.einsum(subscripts, *arrays), wanted)
    assert_close(clgemm.einsum(subscripts, *(on_device(queue, each) for each in arrays)), wanted)


def test_einsum_is_one_kernel_with_no_copy() -> None:
    a, b, bias = normal(3, 4, 5, 6), normal(6, 7, 4), normal(7, 1)
    out = np.empty((5, 7, 3), F32)
    plan = clgemm.plan(clgemm.einsum, a, [0, 1, 2, 3], b, [3, 4, 1], [2, 4, 0], bias=bias)
    assert (plan.launches, plan.workspace_bytes) == (1, 0)
    assert "expr=mikj,jli:klm" in plan.problem
    assert_close(plan(out=out), np.einsum("abcd,deb->cea", wide(a), b) + bias)


@pytest.mark.full
def test_back_end_of_opt_einsum(queue: Any) -> None:
    arrays = normal(9, 8), normal(8, 16), normal(16, 9)
    wanted = np.einsum("ab,bc,cd->da", *map(wide, arrays))
    for given in (arrays, [on_device(queue, each) for each in arrays]):
        got = opt_einsum.contract("ab,bc,cd->da", *given, backend="clgemm")
        assert type(got) is type(given[0])
        assert_close(got, wanted)


def test_everything_public_has_hints_and_a_docstring() -> None:
    for name in clgemm.__all__:
        thing = getattr(clgemm, name)
        assert thing.__doc__
        if inspect.isfunction(thing):
            assert set(typing.get_type_hints(thing)) == {
                *inspect.signature(thing).parameters,
                "return",
            }
