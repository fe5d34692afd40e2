"""The three passes of a convolution on .npy files, against NumPy."""

import numpy as np
from harness import ProgramTest
from oracle import Convolution, joined, square


class Conv(ProgramTest):
    def check_passes(self, conv: Convolution, layout: str) -> None:
        x, w = self.normal(2, 6, *conv.size), self.normal(12, 6 // conv.groups, *conv.filter)
        bias, dy = self.normal(12), self.normal(2, 12, *conv.output_size())
        words = f"{conv.words()} layout={layout}"
        y = self.compute(words, x=x, w=w, bias=bias)
        self.assert_close(y, (conv.forward(x, w).T + bias[:, None]).T)
        dx = self.compute(f"{words} pass=data size={joined(conv.size)}", dy=dy, w=w)
        self.assert_close(dx, conv.data(dy, w))
        words += f" pass=weights filter={joined(conv.filter)} b_sums=db.npy"
        self.assert_close(self.compute(words, x=x, dy=dy), conv.weights(x, dy))
        self.assert_close(self.load("db.npy"), dy.swapaxes(0, 1).reshape(12, -1).sum(1))

    def test_one_dimension_depthwise(self) -> None:
        self.check_passes(Convolution((11,), (3,), (1,), (4,), (0,), (2,), 6), "nchw")

    def test_two_dimensions_in_groups(self) -> None:
        self.check_passes(Convolution((9, 8), (3, 2), (2, 1), (1, 0), (2, 1), (1, 2), 2), "nhwc")

    def test_three_dimensions(self) -> None:
        ones = (1, 1, 1)
        self.check_passes(Convolution((4, 5, 6), (2, 3, 1), ones, ones, ones, ones), "nchw")

    def test_an_image_with_no_batch_dimension(self) -> None:
        x, w, dy = self.normal(3, 6, 6), self.normal(4, 3, 3, 3), self.normal(4, 4, 4)
        self.assert_close(self.compute("conv", x=x, w=w), square(6, 3).forward(x[None], w)[0])
        dx = self.compute("conv pass=data size=6", dy=dy, w=w)
        self.assert_close(dx, square(6, 3).data(dy[None], w)[0])

    def test_output_padding_below_the_dilation(self) -> None:
        dy, w = np.array([[[1, 2]]], np.float32), np.array([[[1, 10]]], np.float32)
        dx = self.compute("conv pass=data dilation=2 size=5", dy=dy, w=w)
        np.testing.assert_array_equal(dx, [[[1, 2, 10, 20, 0]]])
        conv = Convolution((12, 9), (2, 3), (2, 1), (1, 0), (1, 1), (3, 3))
        dy, w = self.normal(2, 4, *conv.output_size()), self.normal(4, 3, *conv.filter)
        dy[:, :, -1:] = dy[:, :, :, -2:] = 0
        for words in ("layout=nhwc --guard", "math=atomic"):
            words = f"{conv.words()} pass=data size={joined(conv.size)} {words}"
            self.assert_close(self.compute(words, dy=dy[:, :, :-1, :-2], w=w), conv.data(dy, w))

    def test_int8_pads_with_zero_after_dequantising(self) -> None:
        x, w = self.whole(0, 255, 1, 3, 4, 4), self.whole(-128, 127, 4, 3, 3, 3)
        zero, scales = np.array(131), self.normal(4)
        got = self.compute("conv pad=1 x_type=u8", x=x, w=w, x_zero=zero, w_scale=scales)
        wanted = square(4, 3, pad=1).forward(x - zero, w) * scales[:, None, None]
        self.assert_close(got, wanted)
