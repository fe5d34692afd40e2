"""Matrix products of .npy files, against NumPy's matmul."""

import numpy as np
from harness import ProgramTest


class Gemm(ProgramTest):
    def test_vectors_batches_and_empty_sizes(self) -> None:
        for of_a, of_b in (
            ((7,), (7,)),
            ((7,), (2, 7, 5)),
            ((2, 5, 7), (7,)),
            ((2, 1, 5, 7), (3, 7, 9)),
            ((1, 1, 7), (7, 1)),
            ((5, 0), (0, 3)),
            ((0, 7), (7, 3)),
            ((0, 5, 7), (7, 3)),
        ):
            with self.subTest(a=of_a, b=of_b):
                a, b = self.normal(*of_a), self.normal(*of_b)
                self.assert_close(self.compute("gemm", a=a, b=b), a @ b)

    def test_words_about_memory_change_no_value(self) -> None:
        a, b, c = self.normal(5, 7), self.normal(7, 3), self.normal(5, 3)
        for words in ("order=col", "lda=9 ldb=4 ldc=6 --guard", "b_packed=yes"):
            self.assert_close(self.compute(f"gemm {words}", a=a, b=b, c=c), a @ b + c)

    def test_trans_applies_to_an_array_and_its_scales(self) -> None:
        a, b, scales = self.normal(2, 6, 5), self.normal(3, 6), self.normal(3, 2)
        got = self.compute("gemm trans=tt", a=a, b=b, b_scale=scales)
        self.assert_close(got, a.swapaxes(1, 2) @ (b * scales.repeat(3, 1)).T)

    def test_the_whole_epilogue(self) -> None:
        a, b, c = self.normal(2, 5, 7), self.normal(7, 3), self.normal(5, 3)
        bias, gate, residual = self.normal(3), self.normal(5, 1), self.normal(2, 5, 3)
        self.save(gate=gate)
        words = "gemm alpha=0.5 beta=-2 post=clip:-1:2,mul:gate.npy,add --check --time"
        got = self.compute(words, a=a, b=b, c=c, bias=bias.astype(np.float64), post2=residual)
        self.assert_close(got, np.clip(0.5 * a @ b - 2 * c + bias, -1, 2) * gate + residual)

    def test_c_is_not_read_when_beta_is_zero(self) -> None:
        a, b = self.normal(5, 7), self.normal(7, 3)
        self.assert_close(self.compute("gemm beta=0", a=a, b=b, c=np.full((5, 3), np.nan)), a @ b)

    def test_addends_follow_a_result_that_lacks_a_dimension(self) -> None:
        matrices, vector, bias = self.normal(4, 4, 4), self.normal(4), self.normal(4, 4)
        for a, b in ((matrices, vector), (vector, matrices)):
            got = self.compute("gemm", a=a, b=b, bias=bias, c=vector)
            self.assert_close(got, a @ b + bias + vector)

    def test_sums(self) -> None:
        a, b, scale = self.normal(2, 5, 7), self.whole(-99, 99, 7, 3), self.normal()
        self.compute("gemm a_sums=rows.npy b_sums=columns.npy", a=a, b=b, b_scale=scale)
        self.assert_close(self.load("rows.npy"), a.sum(-1))
        self.assert_close(self.load("columns.npy"), b.sum(-2) * scale)

    def test_nan_and_infinity_come_through(self) -> None:
        a, b = self.normal(3, 4), self.normal(4, 3)
        a[0, 1], a[2, 2] = np.nan, np.inf
        got = self.compute("gemm", a=a, b=b)
        np.testing.assert_allclose(got, (a[:, :, None] * b).sum(1), atol=1e-5)
