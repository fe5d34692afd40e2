"""ResNet-18 with its published weights, against the same network in NumPy and f64."""

from collections.abc import Callable
from typing import Any

import numpy as np
import oracles
import pytest
from arrays import F16, F32, F64, Array
from numpy.lib.stride_tricks import sliding_window_view

import clgemm

pytestmark = pytest.mark.full
EPSILON = 1e-5
Tensors = dict[str, Array]
# Takes an image, the names of a convolution and of its batch norm, a stride, and a shortcut.
Layer = Callable[[Array, str, str, int, Array | None], Array]


@pytest.fixture(scope="module")
def tensors() -> Tensors:
    from huggingface_hub import hf_hub_download
    from safetensors.numpy import load_file

    return dict(load_file(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors")))


def pictures() -> Array:
    """Waves of several lengths in each colour, which excite the network more than noise does."""
    random = np.random.default_rng(1)
    y, x = np.mgrid[:224, :224]
    fy, fx, phase = random.normal(0, [0.1, 0.1, 3], (5, 2, 3, 1, 1, 3)).transpose(5, 0, 1, 2, 3, 4)
    return np.asarray(np.sin(fy * y + fx * x + phase).sum(0) * 0.6, F32)


def features(x: Array, layer: Layer) -> Array:
    x = layer(x, "conv1", "bn1", 2, None)
    padded = np.pad(x, [(0, 0), (0, 0), (1, 1), (1, 1)])
    x = sliding_window_view(padded, (3, 3), (2, 3))[:, :, ::2, ::2].max((-1, -2))  # type: ignore[call-overload]
    for stage, block in np.ndindex(4, 2):
        name, stride = f"layer{stage + 1}.{block}", 2 if stage and not block else 1
        shortcut = x
        if stride == 2:
            shortcut = layer(x, f"{name}.downsample.0", f"{name}.downsample.1", 2, None)
        x = layer(x, f"{name}.conv1", f"{name}.bn1", stride, None)
        x = layer(x, f"{name}.conv2", f"{name}.bn2", 1, shortcut)
    return np.asarray(x.mean((2, 3)))


@pytest.fixture(scope="module")
def wanted(tensors: Tensors) -> Array:
    def layer(x: Array, conv: str, norm: str, stride: int, shortcut: Array | None) -> Array:
        filters = tensors[f"{conv}.weight"]
        y = oracles.conv(x, filters, (stride, stride), [(filters.shape[2] // 2,) * 2] * 2)
        gain, shift, mean, variance = (
            tensors[f"{norm}.{name}"].astype(F64)[:, None, None]
            for name in ("weight", "bias", "running_mean", "running_var")
        )
        y = (y - mean) / np.sqrt(variance + EPSILON) * gain + shift
        y = y if shortcut is None else y + shortcut
        return np.asarray(y if "downsample" in conv else np.maximum(y, 0))

    return np.asarray(features(pictures(), layer) @ tensors["fc.weight"].T + tensors["fc.bias"])


@pytest.mark.parametrize(("dtype", "margin"), [(F32, 1e-5), (F16, 1e-2)])
def test_logits(tensors: Tensors, wanted: Array, dtype: Any, margin: float) -> None:
    def layer(x: Array, conv: str, norm: str, stride: int, shortcut: Array | None) -> Array:
        gain = tensors[f"{norm}.weight"] / np.sqrt(tensors[f"{norm}.running_var"] + EPSILON)
        bias = tensors[f"{norm}.bias"] - gain * tensors[f"{norm}.running_mean"]
        filters = clgemm.Weight(tensors[f"{conv}.weight"].astype(dtype), scale=gain)
        activation = None if "downsample" in conv else "relu"
        geometry = stride, filters.shape[2] // 2
        return np.asarray(
            clgemm.conv(
                x, filters, bias, *geometry, residual=shortcut, activation=activation, dtype=dtype
            )
        )

    pooled = features(pictures().astype(dtype), layer)
    logits = clgemm.linear(pooled, tensors["fc.weight"], tensors["fc.bias"])
    error = np.abs(logits - wanted).max() / np.abs(wanted).max()
    print(f"relative error {error:.1e}")
    assert error < margin
    assert (logits.argmax(1) == wanted.argmax(1)).all()
