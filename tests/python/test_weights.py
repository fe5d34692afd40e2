"""Weights on the device, against weights that NumPy or the gguf package dequantises."""

import json
import pickle
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes
import numpy as np
import oracles
import pytest
from arrays import F16, F32, Array, assert_close, normal, on_device, whole, wide

import clgemm
from clgemm import Weight

N, K, GROUP = 16, 256, 64
X = normal(3, K)
AWQ_ORDER = [0, 2, 4, 6, 1, 3, 5, 7]
# The table of the QLoRA paper, to six places.
NF4 = np.array(
    [-1, -0.696193, -0.525073, -0.394917, -0.284441, -0.184773, -0.091050, 0]
    + [0.079580, 0.160930, 0.246112, 0.337915, 0.440710, 0.562617, 0.722957, 1]
)


def test_plain_weight(queue: Any) -> None:
    array = normal(N, K)
    weight, wanted = Weight(array), wide(X) @ array.T
    array[:] = 0
    assert (weight.shape, weight.T.shape, weight.format) == ((N, K), (K, N), "f32")
    assert_close(clgemm.linear(X, weight), wanted)
    assert_close(clgemm.matmul(X, pickle.loads(pickle.dumps(weight.T))), wanted)
    assert_close(clgemm.linear(on_device(queue, X), weight.to(queue)), wanted)
    with pytest.raises(ValueError, match="another context"):
        clgemm.linear(on_device(queue, X), weight)
    with pytest.raises(ValueError, match=r"matmul\(x, weight.T\)"):
        clgemm.matmul(normal(3, N), weight)


@pytest.mark.full
def test_values_with_scales() -> None:
    values, scale = whole(0, 15, N, K), normal(N, K // GROUP)
    zero = whole(0, 15, N, K // GROUP, dtype=np.uint8)
    wanted = wide(X) @ ((values - wide(zero).repeat(GROUP, 1)) * scale.repeat(GROUP, 1)).T
    for weight in (
        Weight(values, scale, zero, format="u4"),
        Weight(values.astype(ml_dtypes.uint4), scale, zero),
    ):
        assert weight.nbytes == values.size // 2 + scale.nbytes + zero.nbytes
        assert_close(clgemm.linear(X, weight), wanted)


@pytest.mark.full
def test_mins_and_scales_in_e8m0() -> None:
    values, scale, least = whole(0, 15, N, K), normal(N, K // 32), normal(N, K // 32)
    weight = Weight(values, scale, minimum=least, format="u4")
    wanted = values * scale.repeat(32, 1) + least.repeat(32, 1)
    assert_close(clgemm.linear(X, weight), wide(X) @ wanted.T)
    values = (3 * normal(N, K)).astype(ml_dtypes.float4_e2m1fn)
    scale = np.exp2(whole(-3, 3, N, K // 32)).astype(ml_dtypes.float8_e8m0fnu)
    wanted = wide(values) * wide(scale).repeat(32, 1)
    assert_close(clgemm.linear(X, Weight(values, scale)), wide(X) @ wanted.T)


@pytest.mark.full
@pytest.mark.parametrize(
    ("format", "group_size", "error"),
    [("int8", None, 0.01), ("u4", GROUP, 0.11), ("nf4", 96, 0.11), ("q8_0", None, 0.01)],
)
def test_quantize(format: str, group_size: int | None, error: float) -> None:
    array = normal(N, K)
    array[0] = 0
    weight = Weight.quantize(array, format, group_size=group_size)
    rounded = clgemm.linear(np.eye(K, dtype=F32), weight).T
    assert error / 4 < np.linalg.norm(rounded - array) / np.linalg.norm(array) < error


@pytest.mark.full
def test_quantised_filters() -> None:
    x, values, scale = normal(2, 4, 6, 6), whole(-128, 127, 5, 4, 3, 3), normal(5)
    wanted = oracles.conv(x, values * scale[:, None, None, None])
    assert_close(clgemm.conv(x, Weight(values, scale)), wanted)


@pytest.mark.full
def test_gguf_file(tmp_path: Path) -> None:
    kinds = gguf.GGMLQuantizationType
    writer = gguf.GGUFWriter(tmp_path / "model.gguf", "llama")
    for kind in (kinds.Q4_0, kinds.Q8_0, kinds.F16):
        writer.add_tensor(kind.name, gguf.quantize(normal(N, K), kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    for tensor in gguf.GGUFReader(tmp_path / "model.gguf").tensors:
        weight = Weight.from_gguf(tensor)
        assert (weight.shape, weight.nbytes) == ((N, K), tensor.n_bytes)
        wanted = wide(X) @ gguf.dequantize(tensor.data, tensor.tensor_type).T
        assert_close(clgemm.linear(X, weight), wanted)


SAMPLED_FORMATS = ["Q4_K", "Q6_K", "Q5_0"]
OTHER_FORMATS = "Q4_0 Q4_1 Q5_1 Q8_0 Q2_K Q3_K Q5_K IQ4_NL IQ4_XS MXFP4"


@pytest.mark.parametrize(
    "name",
    SAMPLED_FORMATS
    + [pytest.param(each, marks=pytest.mark.full) for each in OTHER_FORMATS.split()],
)
def test_block_format_on_random_bytes(name: str) -> None:
    kind = gguf.GGMLQuantizationType[name]
    elements, size = gguf.GGML_QUANT_SIZES[kind]
    count = N * K // elements
    blocks = whole(0, 255, 40 * count, size, dtype=np.uint8)
    with np.errstate(all="ignore"):
        largest = np.abs(gguf.dequantize(blocks, kind)).max(1)
    data = blocks[(largest > 1e-3) & (largest < 1e3)][:count].reshape(N, -1)
    wanted = gguf.dequantize(data, kind)
    got = clgemm.linear(np.eye(K, dtype=F32), Weight.from_gguf(data, kind)).T
    # A min can cancel a scaled value, so the rounding is that of the block's largest element.
    ulps = np.spacing(np.abs(wanted).reshape(count, -1).max(1, keepdims=True))
    assert (np.abs(got - wanted).reshape(count, -1) <= ulps).all()


def words_of(values: Array, order: Any = range(8)) -> Array:
    """Puts each eight values of a row into an int32, the first of `order` in the low bits."""
    eights = values.reshape(len(values), -1, 8)[..., list(order)].astype(np.uint32)
    return np.asarray((eights << np.arange(0, 32, 4, np.uint32)).sum(-1, np.uint32).view(np.int32))


@pytest.mark.parametrize(
    "kind",
    [
        "gptq",
        *(pytest.param(each, marks=pytest.mark.full) for each in ("gptq_v2", "desc_act", "awq")),
    ],
)
def test_checkpoint(kind: str) -> None:
    values, zeros = whole(0, 15, K, N), whole(1, 15, K // GROUP, N)
    scales, g_idx = normal(K // GROUP, N, dtype=F16), np.arange(K, dtype=np.int32) // GROUP
    if kind == "desc_act":
        np.random.default_rng(1).shuffle(g_idx)
    if kind == "awq":
        weight = Weight.from_awq(words_of(values, AWQ_ORDER), words_of(zeros, AWQ_ORDER), scales)
    else:
        v2 = kind == "gptq_v2"
        stored = words_of(values.T).T, words_of(zeros if v2 else zeros - 1)
        weight = Weight.from_gptq(*stored, scales, g_idx, v2=v2)
    assert_close(
        clgemm.linear(X, weight), wide(X) @ ((values - zeros[g_idx]) * wide(scales)[g_idx])
    )


@pytest.mark.full
@pytest.mark.parametrize("kind", ["gptq", "awq"])
def test_checkpoint_of_experts(kind: str) -> None:
    values, zeros = whole(0, 15, 3, K, N), whole(1, 15, 3, K // GROUP, N)
    scales = normal(3, K // GROUP, N, dtype=F16)
    if kind == "awq":
        stored = [np.stack([words_of(m, AWQ_ORDER) for m in each]) for each in (values, zeros)]
        weight = Weight.from_awq(stored[0], stored[1], scales)
    else:
        words = np.stack([words_of(each.T).T for each in values])
        weight = Weight.from_gptq(words, np.stack([words_of(each - 1) for each in zeros]), scales)
    matrices = (values - zeros.repeat(GROUP, 1)) * wide(scales).repeat(GROUP, 1)
    wanted = np.einsum("mk,mkn->mn", wide(X), matrices[[2, 0, 1]])
    assert_close(clgemm.linear(X, weight, weight_index=[2, 0, 1]), wanted)


@pytest.mark.full
@pytest.mark.parametrize("is_nested", [False, True])
def test_bitsandbytes(is_nested: bool) -> None:
    codes, scales = whole(0, 15, N * K, dtype=np.uint8), normal(N * K // GROUP)
    state: dict[str, Any] = {"quant_type": "nf4", "blocksize": GROUP, "shape": [N, K]}
    tensors: dict[str, Array] = {"w": (codes[::2] << 4 | codes[1::2])[:, None], "w.absmax": scales}
    if is_nested:
        small, table, factors = whole(0, 255, len(scales), dtype=np.uint8), normal(256), normal(4)
        tensors |= {"w.absmax": small, "w.nested_quant_map": table, "w.nested_absmax": factors}
        state |= {"nested_blocksize": len(scales) // 4, "nested_offset": 0.5}
        scales = table[small] * factors.repeat(len(scales) // 4) + 0.5
    text = np.frombuffer(json.dumps(state).encode(), np.uint8)
    weight = Weight.from_bitsandbytes(tensors | {"w.quant_state.bitsandbytes__nf4": text}, "w")
    wanted = (NF4[codes] * scales.repeat(GROUP)).reshape(N, K)
    assert_close(clgemm.linear(X, weight), wide(X) @ wanted.T)
    with pytest.raises(ValueError, match="only nf4"):
        Weight.from_bitsandbytes(tensors | {"w.quant_state.bitsandbytes__fp4": text}, "w")


def test_refusals() -> None:
    words, scales = np.zeros((K // 8, N), np.int32), normal(K // GROUP, N)
    zeros = np.zeros((K // GROUP, N // 8), np.int32)
    calls: dict[str, Any] = {
        "not of shape": lambda: Weight(normal(4)),
        "u4 cannot hold": lambda: Weight(whole(0, 99, N, K), format="u4"),
        "b_scale has 5 values": lambda: Weight(whole(0, 9, N, K), normal(5)),
        "not finite": lambda: Weight.quantize(np.full((N, K), np.nan), "s8"),
        "cannot quantise to f16": lambda: Weight.quantize(normal(N, K), "half"),
        "whole blocks of 256": lambda: Weight.quantize(normal(N, 32), "q4_k"),
        "blocks of 18 bytes": lambda: Weight.from_gguf(np.zeros((N, 20), np.uint8), "q4_0"),
        "qzeros has shape": lambda: Weight.from_gptq(words, words, scales),
        "g_idx must": lambda: Weight.from_gptq(words, zeros, scales, np.zeros(K, int)),
    }
    for message, make in calls.items():
        with pytest.raises(ValueError, match=message):
            make()
