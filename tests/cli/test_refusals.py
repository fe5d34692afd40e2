"""Arrays and words that do not fit together. None of these reaches a device."""

import numpy as np
from harness import FAILURE, USAGE, ProgramTest


class Gemm(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.save(a=self.normal(4, 6), b=self.normal(6, 5))

    def test_words(self) -> None:
        for words, message in (
            ("bais=a.npy", "the nearest is 'bias'"),
            ("b_type=u5", "b_type=u5: unknown type"),
            ("bias=col", "bias=col names no file"),
            ("b_scale=0.5", "b_scale=0.5 names no file"),
            ("post=add:col", "post0=col names no file"),
            ("b_block=2x1", "no scales or zero points"),
            ("d=d.npy", "with -o"),
            ("beta=1", "c=C.npy is needed"),
            ("post=relu,add", "post-op 1 needs an operand"),
            ("bias_type=f16", "no file for bias"),
            ("a_strides=0x1", "shapes come from the files"),
            ("a_sums=b.npy", "would overwrite b.npy"),
            ("a_sums=out.npy", "would overwrite out.npy"),
            ("a_sums=./b.npy", "would overwrite b.npy"),
            (f"a_sums=new.npy b_sums=../{self.folder.name}/new.npy", "would overwrite"),
            ("trans=t", "trans"),
            ("b_scale=b.npy b_block=3", "such as 32x1"),
        ):
            self.refuses(USAGE, message, f"gemm a=a.npy b=b.npy {words}")
        self.refuses(USAGE, "b= is missing", "gemm a=a.npy")
        self.refuses(USAGE, "a= is missing", "gemm a.npy b.npy")
        self.refuses(USAGE, "a= is missing", "gemm m=4 n=4 k=4")
        self.refuses(USAGE, "unknown operation", "a=a.npy b=b.npy")

    def test_shapes(self) -> None:
        for words, name, shape, message in (
            ("", "b", (7, 5), "a has 6 columns, but b has 7 rows\n  a=a.npy has shape (4, 6)"),
            ("", "b", (5, 6), "trans=nt"),
            ("", "b", (), "b is a scalar"),
            ("m=3", "b", (6, 5), "need a to be (3, 6)"),
            ("", "bias", (4,), "bias=bias.npy has shape (4,)"),
            ("", "c", (2, 4, 5), "c has rank 3"),
            ("", "b_scale", (4, 5), "do not divide the 6 of b"),
            ("b_block=4x1", "b_scale", (3, 5), "blocks of 4 over the 6 of b need 2"),
            ("", "a_scale", (2,), "save it with shape (2, 1) or (1, 2)"),
            ("post=relu", "post0", (4, 5), "not binary"),
        ):
            words = f"gemm a=a.npy b=b.npy {words}"
            self.refuses(FAILURE, message, words, **{name: self.normal(*shape)})
        a, b = self.normal(2, 4, 4), self.normal(3, 4, 4)
        self.refuses(FAILURE, "2 of a and 3 of b do not broadcast", "gemm", a=a, b=b)

    def test_a_vector_of_scales_that_could_mean_two_things(self) -> None:
        matrix, scales = self.normal(4, 4), self.normal(4)
        message = "could run along the rows or the columns"
        self.refuses(FAILURE, message, "gemm", a=matrix, b=matrix, a_scale=scales)
        self.refuses(FAILURE, message, "gemm trans=nt", a=matrix, b=matrix, b_scale=scales)

    def test_values_that_a_type_does_not_hold(self) -> None:
        for name, value, message in (
            ("u4", 16, "b.npy: 16, at (2, 3), is outside the range of u4"),
            ("u8", -1, "outside the range of u8"),
            ("s8", 1.5, "no whole number"),
            ("s8", np.nan, "no whole number"),
            ("f16", 1e6, "outside the range of f16"),
            ("e4m3", 500.0, "outside the range of e4m3"),
            ("e5m2", np.inf, "outside the range of e5m2"),
            ("e2m1", np.nan, "outside the range of e2m1"),
            ("e4m3", 17, "not a value of e4m3"),
            ("f64", 2**53 + 1, "too large"),
        ):
            b = np.ones((6, 5), type(value), order="F")
            b[2, 3] = value
            self.refuses(FAILURE, message, f"gemm a=a.npy b_type={name}", b=b)

    def test_scales_that_fit_two_sizes_of_group(self) -> None:
        a, b, scales = self.normal(2, 960), self.normal(960, 3), self.normal(8, 3)
        message = "blocks of 128 with a short last one; give its block, with b_block="
        self.refuses(FAILURE, message, "gemm", a=a, b=b, b_scale=scales)

    def test_whole_results_past_the_bits_of_f64(self) -> None:
        a, b = np.array([[2**31 + 1]]), np.array([[2**25 + 1]])
        self.refuses(FAILURE, "d would not be exact", "gemm", a=a, b=b)
        self.refuses(FAILURE, "y would not be exact", "conv", x=a[None], w=b[None])
        self.refuses(FAILURE, "not be exact", "gemm post=mul", a=a, b=a // a, post0=b)
        self.refuses(FAILURE, "not be exact", f"gemm alpha={2**25 + 1}", a=a, b=a // a)
        # The result is small, but its terms are not.
        a, b = np.array([2**31 + 1, -(2**31)]), np.array([2**25 + 1, 2**25 + 1])
        self.refuses(FAILURE, "not be exact", "gemm d_type=s32", a=a, b=b)
        a = np.full(3, 2**52 + 1)
        self.refuses(FAILURE, "a_sums would not be exact", "gemm a_sums=s.npy", a=a, b=0 * a)

    def test_raw_bits_need_a_name(self) -> None:
        self.refuses(FAILURE, "b_type=bf16", "gemm a=a.npy", b=np.zeros((6, 5), "V2"))


class Conv(ProgramTest):
    def test_geometry(self) -> None:
        x, w = self.normal(1, 4, 5, 5), self.normal(6, 4, 3, 3)
        self.refuses(FAILURE, "groups=2 would fit", "conv", x=x, w=w[:, :2])
        self.refuses(FAILURE, "whatever the layout", "conv layout=nhwc", x=x.swapaxes(1, 3), w=w)
        self.refuses(FAILURE, "3, 4 or 5 dimensions", "conv", x=x, w=w[0])
        self.refuses(USAGE, "4 groups do not divide", "conv groups=4", x=x, w=w[:, :1])
        self.refuses(USAGE, "the output is empty", "conv dilation=3", x=x, w=w)
        self.refuses(USAGE, "stride", "conv stride=0", x=x, w=w)

    def test_backward_passes(self) -> None:
        x, w, dy = self.normal(1, 4, 5, 5), self.normal(6, 4, 3, 3), self.normal(1, 6, 3, 3)
        self.refuses(USAGE, "dy= needs pass=data", "conv size=5x5", dy=dy, w=w)
        self.refuses(USAGE, "size= is missing", "conv pass=data", dy=dy, w=w)
        self.refuses(USAGE, "filter= is missing", "conv pass=weights", x=x, dy=dy)
        self.refuses(FAILURE, "dy to be (1, 6, 4, 4)", "conv pass=data size=6", dy=dy, w=w)
        self.refuses(FAILURE, "dy to be (1, 6, 5, 5)", "conv pass=weights filter=1", x=x, dy=dy)
