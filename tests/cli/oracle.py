"""Convolutions in f64, from their definition: one small product for each tap of the filter."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from harness import Array

Sizes = tuple[int, ...]


def joined(sizes: Sizes) -> str:
    return "x".join(map(str, sizes))


@dataclass(frozen=True)
class Convolution:
    size: Sizes
    filter: Sizes
    stride: Sizes
    pad: Sizes
    pad_end: Sizes
    dilation: Sizes
    groups: int = 1

    def words(self) -> str:
        keys = ("stride", "pad", "pad_end", "dilation")
        spatial = " ".join(f"{key}={joined(getattr(self, key))}" for key in keys)
        return f"conv {spatial} groups={self.groups}"

    def output_size(self) -> Sizes:
        reach = (np.array(self.filter) - 1) * self.dilation + 1
        padded = np.array(self.size) + self.pad + self.pad_end
        return tuple((padded - reach) // self.stride + 1)

    def padded(self, x: Array) -> Array:
        return np.pad(x.astype(np.float64), [(0, 0), (0, 0), *zip(self.pad, self.pad_end)])

    def pieces(self, inputs: int, outputs: int) -> Iterator[tuple[tuple[slice, ...], ...]]:
        """For each group and tap, the parts of padded x, of w and of y that meet."""
        every = slice(None)
        inputs, outputs = inputs // self.groups, outputs // self.groups
        for group, *tap in np.ndindex(self.groups, *self.filter):
            of_x = slice(group * inputs, (group + 1) * inputs)
            of_y = slice(group * outputs, (group + 1) * outputs)
            window = [
                slice(t * d, t * d + (o - 1) * s + 1, s)
                for t, d, o, s in zip(tap, self.dilation, self.output_size(), self.stride)
            ]
            taps = [slice(t, t + 1) for t in tap]
            yield (every, of_x, *window), (of_y, every, *taps), (every, of_y)

    def forward(self, x: Array, w: Array) -> Array:
        y = np.zeros((len(x), len(w), *self.output_size()))
        x = self.padded(x)
        for in_x, in_w, in_y in self.pieces(x.shape[1], len(w)):
            y[in_y] += np.einsum("ni...,oi...->no...", x[in_x], w[in_w])
        return y

    def data(self, dy: Array, w: Array) -> Array:
        dx = self.padded(np.zeros((len(dy), w.shape[1] * self.groups, *self.size)))
        for in_x, in_w, in_y in self.pieces(dx.shape[1], len(w)):
            dx[in_x] += np.einsum("no...,oi...->ni...", dy[in_y], w[in_w].astype(np.float64))
        inside = [slice(p, p + s) for p, s in zip(self.pad, self.size)]
        return dx[(slice(None), slice(None), *inside)]

    def weights(self, x: Array, dy: Array) -> Array:
        dw = np.zeros((dy.shape[1], x.shape[1] // self.groups, *self.filter))
        x = self.padded(x)
        pixels = tuple(range(2, x.ndim))
        for in_x, in_w, in_y in self.pieces(x.shape[1], len(dw)):
            dw[in_w] = np.einsum("ni...,no...->oi...", x[in_x], dy[in_y]).sum(pixels, keepdims=True)
        return dw


def square(size: int, taps: int, stride: int = 1, pad: int = 0) -> Convolution:
    return Convolution((size,) * 2, (taps,) * 2, (stride,) * 2, (pad,) * 2, (pad,) * 2, (1, 1))
