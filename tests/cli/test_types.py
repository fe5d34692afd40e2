"""The types that arrays get, named types, and quantisation, against NumPy."""

import numpy as np
from harness import Array, ProgramTest


def to_bf16(values: Array) -> Array:
    bits = values.astype(np.float32).view(np.uint32)
    rounded: Array = ((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000).astype(np.uint32)
    return rounded.view(np.float32)


class Types(ProgramTest):
    def test_floats_promote_as_in_numpy(self) -> None:
        for of_a, of_b in (("f2", "f2"), ("f8", "f8"), ("f2", "f4"), ("f4", "f8")):
            a, b = self.normal(5, 7, dtype=of_a), self.normal(7, 3, dtype=of_b)
            wanted = a.astype(np.float64) @ b
            self.assert_close(self.compute("gemm", a=a, b=b), wanted, np.result_type(a, b))

    def test_integer_products_are_exact(self) -> None:
        a, b = self.whole(0, 255, 5, 600), self.whole(100, 127, 600, 3)
        self.assertGreater((a @ b).max(), 2**23)
        self.assert_close(self.compute("gemm", a=a, b=b), a @ b, np.int32)
        got = self.compute("gemm", a=a.astype(np.uint8), b=b.astype(np.int32))
        self.assert_close(got, a @ b, np.int32)

    def test_integer_addends_are_exact_too(self) -> None:
        a, b = self.whole(200, 255, 2, 2000), self.whole(100, 127, 2000, 3)
        bias, c = self.whole(2**28, 2**29, 3), self.whole(-9, 9, 2, 3)
        got = self.compute("gemm alpha=3 post=relu", a=a, b=b, bias=bias, c=c)
        self.assert_close(got, 3 * a @ b + bias + c, np.int32)

    def test_integers_that_could_overflow_s32_give_f64(self) -> None:
        a, b = self.whole(250, 255, 2, 40_000), self.whole(250, 255, 40_000, 3)
        self.assertGreater((a @ b).min(), 2**31)
        np.testing.assert_array_equal(self.compute("gemm", a=a, b=b), a @ b)
        np.testing.assert_array_equal(self.compute("gemm", a=a * 9999, b=-b), a * 9999 @ -b)
        a, b, bias = a[:, :5], b[:5], self.whole(2**40, 2**41, 3)
        np.testing.assert_array_equal(self.compute("gemm", a=a, b=b, bias=bias), a @ b + bias)
        gate = self.whole(901, 999, 2, 3)
        np.testing.assert_array_equal(
            self.compute("gemm post=mul", a=a, b=b, post0=gate), a @ b * gate
        )

    def test_large_integers_that_never_meet_are_exact(self) -> None:
        a, b = np.array([[2**40 + 1, 3]]), np.array([[5], [2**40 + 1]])
        self.assertEqual(int(self.compute("gemm", a=a, b=b)[0, 0]), 8 * (2**40 + 1))
        rounded = self.compute("gemm d_type=f64", a=a, b=b[::-1])
        self.assert_close(rounded, a.astype(np.float64) @ b[::-1], np.float64)

    def test_a_scale_too_small_for_f32_is_kept(self) -> None:
        a = np.full((2, 2), 1e15, np.float32)
        got = self.compute("gemm", a=a, b=a, a_scale=np.array(1e-50))
        self.assert_close(got, np.full((2, 2), 2e-20))

    def test_integers_give_floats_where_a_fraction_can_arise(self) -> None:
        a, b = self.whole(-9, 9, 5, 7), self.whole(-9, 9, 7, 3)
        self.assert_close(self.compute("gemm alpha=0.25", a=a, b=b), a @ b / 4)

    def test_bf16_is_rounded_in_and_widened_out(self) -> None:
        a, b = self.normal(5, 1), self.normal(1, 3)
        wanted = to_bf16(to_bf16(a) @ to_bf16(b))
        report = self.clgemm("run", "gemm", "type=bf16", *self.save(a=a, b=b), "-o", "out.npy")
        self.assertIn("5 of the 5 values in a.npy, to bf16", report)
        np.testing.assert_array_equal(self.load("out.npy"), wanted)
        raw = (to_bf16(a).view(np.uint32) >> 16).astype(np.uint16).view("V2")
        np.testing.assert_array_equal(self.compute("gemm type=bf16", a=raw, b=b), wanted)

    def test_small_floats(self) -> None:
        a = self.random.choice([-448, -0.875, 2**-9, 13], (5, 7))
        b = self.random.choice([-6, -0.5, 1.5, 4], (7, 3))
        self.assert_close(self.compute("gemm a_type=e4m3 b_type=e2m1", a=a, b=b), a @ b)

    def test_four_bit_weights_in_groups(self) -> None:
        a, b = self.normal(3, 64, dtype=np.float16), self.whole(0, 15, 64, 5, dtype=np.uint8)
        scales, zeros = self.normal(4, 5, dtype=np.float16), self.whole(0, 15, 4, 5)
        got = self.compute("gemm b_type=u4", a=a, b=b, b_scale=scales, b_zero=zeros)
        self.assert_close(got, a @ ((b - zeros.repeat(16, 0)) * scales.repeat(16, 0)), np.float16)

    def test_groups_with_a_remainder(self) -> None:
        a, b = self.normal(3, 100), self.whole(-8, 7, 100, 5)
        scales, zeros = self.normal(4, 5), self.whole(-8, 7, 5)
        got = self.compute("gemm b_type=s4 b_block=32x1", a=a, b=b, b_scale=scales, b_zero=zeros)
        self.assert_close(got, a @ ((b - zeros) * scales.repeat(32, 0)[:100]))

    def test_vectors_of_scales_run_along_their_own_length(self) -> None:
        a, b = self.whole(-9, 9, 4, 8), self.whole(-9, 9, 2, 8)
        rows, columns = self.normal(4), self.normal(2)
        got = self.compute("gemm trans=nt", a=a, b=b, a_scale=rows, b_scale=columns)
        self.assert_close(got, a @ b.T * rows[:, None] * columns)

    def test_a_four_bit_result_saturates(self) -> None:
        a, b = self.whole(-3, 3, 5, 7), self.whole(-3, 3, 7, 3)
        got = self.compute("gemm d_type=s4", a=a, b=b, d_scale=np.array(0.5), d_zero=np.array(1))
        self.assert_close(got, np.clip(a @ b * 2 + 1, -8, 7), np.int8)


class Extremes(ProgramTest):
    """Inputs at the ends of their ranges. The program's own check must agree with NumPy too."""

    def checked(self, words: str, **arrays: Array) -> Array:
        return self.compute(f"gemm {words} --check", **arrays)

    def test_a_zero_point_far_outside_its_owners_range(self) -> None:
        a, b = self.whole(0, 255, 2, 1024), self.whole(100, 127, 1024, 3)
        for zero in (-25500, -(2**31)):
            got = self.checked("a_type=u8 d_type=f32", a=a, b=b, a_zero=np.array(zero, np.int32))
            self.assert_close(got, (a - zero) @ b)

    def test_long_integer_sums_are_exact_and_then_saturate(self) -> None:
        a = np.full((2, 40_000), 255, np.uint8)
        got = self.checked("d_type=s32", a=a, b=a.T)
        self.assert_close(got, np.full((2, 2), 2**31 - 1), np.int32)
        got = self.checked("d_type=s32", a=a, b=a.T, a_scale=np.array(2**-8))
        self.assert_close(got, np.full((2, 2), 10160156), np.int32)

    def test_scales_whose_product_underflows(self) -> None:
        a, scale = np.full((4, 4), 1e18, np.float32), np.array(1e-25, np.float32)
        got = self.checked("", a=a, b=a, a_scale=scale, b_scale=scale)
        self.assert_close(got, np.full((4, 4), 4e-14))

    def test_a_long_sum_does_not_drift(self) -> None:
        a, b = np.full((4, 2**20), 0.1, np.float32), np.ones((2**20, 4), np.float32)
        np.testing.assert_allclose(self.checked("", a=a, b=b), a.astype(np.float64) @ b, rtol=1e-4)

    def test_activations_give_their_limits(self) -> None:
        a, b = np.array([[-np.inf], [-1000], [np.inf]], np.float32), np.ones((1, 1), np.float32)
        for name in ("gelu", "gelu_tanh", "silu", "hard_swish"):
            got = self.checked(f"post={name}", a=a, b=b)
            np.testing.assert_array_equal(got, np.maximum(a, 0), name)

    def test_nan_and_infinity_survive(self) -> None:
        a, b = np.ones((3, 9000), np.float32), np.ones((9000, 1), np.float32)
        a[:2, 5] = np.nan, np.inf
        got = self.checked("post=relu,gelu,hard_swish --recipe split=1", a=a, b=b)
        np.testing.assert_array_equal(got, a @ b)

    def test_an_empty_sum_takes_no_alpha(self) -> None:
        c = self.normal(2, 3)
        got = self.checked("alpha=inf beta=2", a=self.normal(2, 0), b=self.normal(0, 3), c=c)
        np.testing.assert_array_equal(got, 2 * c)
