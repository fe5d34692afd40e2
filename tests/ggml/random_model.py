"""Writes a model of Llama-3-8B's shape with random weights, for llama-bench. It has no tokenizer.
The package `gguf` is in llama.cpp's source, under gguf-py.

usage: random_model.py F16|Q4_K_M OUTPUT [LAYERS]
"""

import functools
import importlib
import sys
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

gguf = importlib.import_module("gguf")

WIDTH, HIDDEN, HEADS, KV_HEADS, VOCABULARY, LAYERS = 4096, 14336, 32, 8, 128256, 32
DEVIATION = 0.02
POOL_BLOCKS = 100003  # a prime, so that the rows of a matrix differ
# Where a block keeps its f16 factors, and values that give random bytes about that deviation.
FACTORS = {"Q4_K": (0, [8e-5, 6e-4]), "Q6_K": (208, [1.5e-5])}

Bytes = NDArray[np.uint8]


@functools.cache
def pool_of(kind: str) -> Bytes:
    """Blocks of a type, which its tensors repeat: that is much quicker than drawing them all."""
    random = np.random.default_rng(1)
    if kind == "F32":
        return np.ones(WIDTH, np.float32).view(np.uint8)
    if kind == "F16":
        return random.normal(0, DEVIATION, POOL_BLOCKS).astype(np.float16).view(np.uint8)
    block_bytes = gguf.GGML_QUANT_SIZES[gguf.GGMLQuantizationType[kind]][1]
    blocks = random.integers(0, 256, (POOL_BLOCKS, block_bytes), np.uint8)
    start, factors = FACTORS[kind]
    blocks[:, start : start + 2 * len(factors)] = np.array(factors, np.float16).view(np.uint8)
    return blocks.ravel()


def tensors_of(usual: str, finer: str, layers: int) -> Iterator[tuple[str, str, tuple[int, ...]]]:
    """Names, types and shapes. As llama-quantize does, half the layers get finer weights."""
    keys = WIDTH // HEADS * KV_HEADS
    yield "token_embd", usual, (VOCABULARY, WIDTH)
    yield "output_norm", "F32", (WIDTH,)
    yield "output", finer, (VOCABULARY, WIDTH)
    for i in range(layers):
        is_finer = not layers // 8 <= i < 7 * layers // 8 or (i - layers // 8) % 3 == 2
        mixed = finer if is_finer else usual
        yield f"blk.{i}.attn_norm", "F32", (WIDTH,)
        yield f"blk.{i}.attn_q", usual, (WIDTH, WIDTH)
        yield f"blk.{i}.attn_k", usual, (keys, WIDTH)
        yield f"blk.{i}.attn_v", mixed, (keys, WIDTH)
        yield f"blk.{i}.attn_output", usual, (WIDTH, WIDTH)
        yield f"blk.{i}.ffn_norm", "F32", (WIDTH,)
        yield f"blk.{i}.ffn_gate", usual, (HIDDEN, WIDTH)
        yield f"blk.{i}.ffn_up", usual, (HIDDEN, WIDTH)
        yield f"blk.{i}.ffn_down", mixed, (WIDTH, HIDDEN)


def main(mixture: str, output: str, layers: int) -> None:
    writer = gguf.GGUFWriter(output, "llama")
    writer.add_context_length(8192)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(HIDDEN)
    writer.add_block_count(layers)
    writer.add_head_count(HEADS)
    writer.add_head_count_kv(KV_HEADS)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_rope_freq_base(5e5)
    writer.add_vocab_size(VOCABULARY)
    writer.add_tokenizer_model("none")
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{mixture}"])
    usual, finer = {"F16": ("F16", "F16"), "Q4_K_M": ("Q4_K", "Q6_K")}[mixture]
    contents = []
    for name, kind, shape in tensors_of(usual, finer, layers):
        stored = gguf.GGMLQuantizationType[kind]
        size = int(np.prod(gguf.quant_shape_to_byte_shape(shape, stored)))
        writer.add_tensor_info(f"{name}.weight", shape, np.dtype(np.float32), size, stored)
        contents.append((pool_of(kind), size))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()
    writer.close()
    with open(output, "ab") as file:
        for pool, size in contents:
            file.write(bytes(-file.tell() % gguf.GGUF_DEFAULT_ALIGNMENT))
            file.writelines(pool[: size - start].data for start in range(0, size, len(pool)))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]) if len(sys.argv) > 3 else LAYERS)
