"""Weight formats, indices and gates, from arrays."""

import numpy as np
from harness import FAILURE, Array, ProgramTest


def silu(x: Array) -> Array:
    return np.asarray(x / (1 + np.exp(-x)))


class Experts(ProgramTest):
    def test_rows_are_divided_by_their_ends(self) -> None:
        x, w, bias = self.normal(9, 7), self.normal(4, 7, 5), self.normal(4, 5)
        got = self.compute("gemm", a=x, b=w, bias=bias, row_ends=np.array([3, 3, 4, 8]))
        wanted = np.zeros((9, 5))
        for row, group in enumerate([0, 0, 0, 2, 3, 3, 3, 3]):
            wanted[row] = x[row] @ w[group] + bias[group]
        self.assert_close(got, wanted)

    def test_each_item_takes_its_matrix(self) -> None:
        x, w, index = self.normal(4, 2, 7), self.normal(3, 5, 7), np.array([2, 0, 2, 1], np.int32)
        got = self.compute("gemm trans=nt", a=x, b=w, b_index=index)
        self.assert_close(got, x @ w[index].swapaxes(1, 2))
        got = self.compute("gemm trans=nt", a=x[:, 0], b=w, b_index=index)
        self.assert_close(got, np.einsum("ik,ink->in", x[:, 0], w[index]))

    def test_tokens_are_routed_through_gated_experts(self) -> None:
        x, w = self.normal(3, 8), self.normal(2, 2, 8, 5)
        tokens, places = np.array([0, 2, 0, 1]), np.array([0, 5, 1, 2])
        got = self.compute(
            "gemm gate=silu", a=x, b=w, row_ends=np.array([1, 4]), a_rows=tokens, d_rows=places
        )
        wanted = np.zeros((6, 5))
        for token, place, expert in zip(tokens, places, [0, 1, 1, 1], strict=True):
            wanted[place] = silu(x[token] @ w[expert, 0]) * (x[token] @ w[expert, 1])
        self.assert_close(got, wanted)

    def test_a_batch_passes_through_a_gate(self) -> None:
        x, w, bias, skip = (
            self.normal(3, 4, 8),
            self.normal(2, 8, 5),
            self.normal(2, 5),
            self.normal(3, 4, 5),
        )
        got = self.compute("gemm gate=silu post=add", a=x, b=w, bias=bias, post0=skip)
        self.assert_close(got, silu(x @ w[0] + bias[0]) * (x @ w[1] + bias[1]) + skip)

    def test_blocks_are_read_as_gguf_stores_them(self) -> None:
        x, scales, codes = (
            self.normal(2, 64),
            self.normal(5, 2, 1, dtype=np.float16),
            self.whole(0, 15, 5, 2, 32, dtype=np.uint8),
        )
        nibbles = codes[..., :16] | codes[..., 16:] << 4
        stored = np.concatenate([scales.view(np.uint8), nibbles], axis=2).reshape(5, 36)
        weights = ((codes - 8.0) * scales).reshape(5, 64)
        for array in stored, np.asfortranarray(stored):
            self.assert_close(
                self.compute("gemm trans=nt b_type=q4_0", a=x, b=array), x @ weights.T
            )

    def test_e8m0_and_nf4_come_as_their_codes(self) -> None:
        x, codes = self.normal(2, 64), self.random.choice(np.array([0, 7, 15], np.uint8), (64, 5))
        exponents = self.whole(120, 130, 2, 5, dtype=np.uint8)
        got = self.compute("gemm b_type=nf4 b_scale_type=e8m0", a=x, b=codes, b_scale=exponents)
        self.assert_close(got, x @ (np.sign(codes - 7.0) * 2 ** (exponents - 127.0).repeat(32, 0)))


class Refusals(ProgramTest):
    def test_rows_of_blocks(self) -> None:
        x, words = self.normal(2, 256), "gemm trans=nt b_type=q4_k"
        short = np.zeros((5, 143), np.uint8)
        self.refuses(FAILURE, "rows of 143 bytes, which is no whole number", words, a=x, b=short)
        long = np.zeros((5, 288), np.uint8)
        self.refuses(FAILURE, "a has 256 columns, but b has 512 rows", words, a=x, b=long)
        self.refuses(FAILURE, "must be uint8", words, a=x, b=self.normal(5, 256))

    def test_indices(self) -> None:
        x, w = self.normal(4, 7), self.normal(3, 7, 5)
        self.refuses(FAILURE, "row_ends has size 2", "gemm", a=x, b=w, row_ends=np.array([1, 4]))
        self.refuses(FAILURE, "array of integers", "gemm", a=x, b=w, row_ends=self.normal(3))
        self.refuses(FAILURE, "list of matrices", "gemm", a=x, b=w[0], row_ends=np.array([4]))
        self.refuses(
            FAILURE, "outside the range of s32", "gemm", a=x, b=w, row_ends=np.array([1, 2, 2**40])
        )
        self.refuses(FAILURE, "(..., 2, k, n)", "gemm gate=silu", a=x, b=w)
