"""Weights that stay on a device."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _library, _opencl, _process, _quantise, _types
from ._binding import WeightForm
from ._checkpoints import AWQ, GPTQ, GPTQ_V2, import_bitsandbytes, import_layer
from ._devices import DeviceLike, Queue, queue_for
from ._keywords import Array
from ._layout import DType, swap_last
from ._library import BUFFER, Role, lib, pack_memory
from ._quantise import NDArray
from ._storage import (
    Stored,
    check_shape,
    dense_part,
    finish,
    on_host,
    read_group,
    store_quantiser,
    store_values,
    upload,
)

_GGUF_FLOATS = {"f64": np.float64, "f32": np.float32, "f16": np.float16}


def _queue_for(device: object, array: Any) -> Queue:
    """A PyOpenCL array's weight stays on its device."""
    return queue_for(getattr(array, "queue", None) if device is None else device)


def _origin(queue: Queue) -> str:
    """What a packed form is good for."""
    return f"{queue.context.name} with clgemm {_library.text_of(lib.clgemm_version())}"


class Weight:
    """A layer's weights, kept on a device in the form that kernels read fastest.

    It has PyTorch's shape: (out_features, in_features) for `linear(x, weight)` and
    `matmul(x, weight.T)`, or that of the filters for `conv`. A stack of matrices, for experts or a
    gate, has more dimensions in front. It never changes, so threads may share it. Calls on NumPy
    arrays run on its device. A pickled weight loads onto the default device.

    Args:
        array: The values. They stand for `scale * (array - zero)`, or `scale * array + minimum`.
        scale, zero, minimum: Their dimensions are the array's first ones, so a vector has a value
            for each output. Shape (out_features, groups) gives one to each group of input features.
        format: The type to store, such as "u4" or "bf16", if it is not the array's own.
        group_size: The input features in a group, where the last group is short.
        device: As in `matmul`. For use with PyOpenCL arrays, give their queue.
        pack: Whether a matrix is rearranged for this device. If so, it can move only to its like.
    """

    __module__ = "clgemm"

    def __init__(
        self,
        array: Array,
        scale: Array | None = None,
        zero: Array | None = None,
        *,
        minimum: Array | None = None,
        format: str | None = None,
        group_size: int | None = None,
        device: DeviceLike | None = None,
        pack: bool = True,
    ) -> None:
        queue, values, group = (
            _queue_for(device, array),
            on_host("array", array),
            read_group(group_size),
        )
        check_shape(values.shape)
        limits = _quantise.INTEGER_RANGES.get(_types.spelling_of(format)) if format else None
        if limits and not np.array_equal(values, np.clip(np.rint(values * 1.0), *limits)):
            raise ValueError(f"array has values that {format} cannot hold; see Weight.quantize")
        stored = [store_values(queue, values, format)]
        roles = {"scale": Role.B_SCALE, "zero": Role.B_ZERO, "minimum": Role.B_MIN}
        for (name, role), given in zip(roles.items(), (scale, zero, minimum), strict=True):
            if given is not None:
                quantiser = on_host(name, given)
                stored.append(store_quantiser(queue, role, quantiser, values.shape, group))
        is_plain = len(stored) == 1 and stored[0].part.format == _types.format_of(values.dtype)
        self._keep(queue, finish(queue, stored, pack), values.dtype if is_plain else None)

    def _keep(self, queue: Queue, stored: list[Stored], dtype: DType | None) -> None:
        self._queue, self._stored = queue, stored
        self._form = WeightForm(dtype, stored[0].part.shape, tuple(each.part for each in stored))
        self._args = b"".join(
            pack_memory(each.part.role, BUFFER, 0, each.buffer.pointer) for each in stored
        )

    @classmethod
    def _of(cls, queue: Queue, stored: list[Stored], dtype: DType | None) -> "Weight":
        weight = cls.__new__(cls)
        weight._keep(queue, stored, dtype)
        return weight

    @classmethod
    def quantize(
        cls,
        array: Array,
        format: str,
        *,
        group_size: int | None = None,
        device: DeviceLike | None = None,
        pack: bool = True,
    ) -> "Weight":
        """Rounds weights to the nearest values of a narrow format.

        Args:
            format: "s8", "s4", "e4m3", "e5m2", "e2m1" or "nf4", scaled to the largest magnitude;
                "u8" or "u4", scaled to the range, with zero points; or a block format of GGUF's,
                such as "q4_0" or "q6_k".
            group_size: The input features that share a scale. By default, each `array[i]` has one
                scale: an output of a matrix or of filters, but a whole matrix of a stack.
        """
        queue, format = _queue_for(device, array), _types.spelling_of(format)
        values, group = on_host("array", array).astype(np.float32), read_group(group_size)
        check_shape(values.shape)
        if not np.isfinite(values).all():
            raise ValueError("array has values that are not finite in float32")
        if group and _types.has_own_scales(format):
            raise ValueError(f"group_size is given, but {format} has blocks of its own")
        if _types.has_own_scales(format):
            return cls._of(queue, finish(queue, [store_values(queue, values, format)], pack), None)
        outer = values.shape[: -1 if group else 1]
        matrix = values.reshape(math.prod(outer), -1)
        rows, scale, zero = _quantise.quantise(matrix, format, group or matrix.shape[1])
        stored = [store_values(queue, rows.reshape(values.shape), format)]
        for role, quantiser in ((Role.B_SCALE, scale), (Role.B_ZERO, zero)):
            if quantiser is not None:
                shaped = quantiser.reshape(*outer, -1)
                stored.append(store_quantiser(queue, role, shaped, values.shape, group))
        return cls._of(queue, finish(queue, stored, pack), None)

    @classmethod
    def from_gguf(
        cls, tensor: Any, format: Any = None, *, device: DeviceLike | None = None
    ) -> "Weight":
        """A matrix of a GGUF file, or a stack of experts, which kernels read as it is stored.

        Args:
            tensor: One of `gguf.GGUFReader(path).tensors`; or its bytes, as a uint8 array of shape
                (..., out_features, bytes of a row).
            format: For bytes, a name such as "q4_k", or a `gguf.GGMLQuantizationType`.
        """
        if hasattr(tensor, "tensor_type"):
            tensor, format = tensor.data, tensor.tensor_type
        if format is None:
            raise TypeError("give a tensor of a GGUFReader, or its bytes and a format")
        queue, format = queue_for(device), _types.spelling_of(getattr(format, "name", format))
        data = np.ascontiguousarray(on_host("tensor", tensor))
        dtype = np.dtype(_GGUF_FLOATS[format]) if format in _GGUF_FLOATS else None
        if data.dtype != np.uint8 and (dtype is None or data.dtype != dtype):
            raise TypeError(f"the bytes of a tensor in {format} must be uint8, not {data.dtype}")
        elements, size = _types.block_of(format)
        row_bytes = data.shape[-1] * data.itemsize
        if data.ndim < 2 or not data.size or row_bytes % size:
            raise ValueError(
                f"a matrix in {format} has rows of whole blocks of {size} bytes, "
                f"but the tensor has shape {data.shape}"
            )
        part = dense_part(Role.B, format, (*data.shape[:-1], row_bytes // size * elements))
        return cls._of(queue, finish(queue, [upload(queue, part, data)], False), dtype)

    @classmethod
    def from_gptq(
        cls,
        qweight: Array,
        qzeros: Array,
        scales: Array,
        g_idx: Array | None = None,
        *,
        v2: bool = False,
        group_size: int | None = None,
        device: DeviceLike | None = None,
    ) -> "Weight":
        """A layer of a GPTQ checkpoint of 4 bits, from its tensors of these names.

        For a stack of matrices, stack each tensor. They must all have the same `g_idx`.

        Args:
            qweight: int32, of shape (in_features / 8, out_features).
            qzeros: int32, of shape (groups, out_features / 8).
            scales: Of shape (groups, out_features).
            g_idx: The group of each input feature, which a model with `desc_act` needs.
            v2: Whether the checkpoint's format is gptq_v2, whose zero points are not less 1.
            group_size: By default, it follows from the shapes.
        """
        tensors = {"qweight": qweight, "qzeros": qzeros, "scales": scales, "g_idx": g_idx}
        queue = _queue_for(device, qweight)
        return cls._of(
            queue, import_layer(queue, GPTQ_V2 if v2 else GPTQ, tensors, group_size), None
        )

    @classmethod
    def from_awq(
        cls,
        qweight: Array,
        qzeros: Array,
        scales: Array,
        *,
        group_size: int | None = None,
        device: DeviceLike | None = None,
    ) -> "Weight":
        """A layer of an AWQ checkpoint of 4 bits, in its GEMM layout.

        It is as for `from_gptq`, but that qweight has shape (in_features, out_features / 8).
        """
        tensors = {"qweight": qweight, "qzeros": qzeros, "scales": scales}
        queue = _queue_for(device, qweight)
        return cls._of(queue, import_layer(queue, AWQ, tensors, group_size), None)

    @classmethod
    def from_bitsandbytes(
        cls, tensors: Mapping[str, Array], name: str, *, device: DeviceLike | None = None
    ) -> "Weight":
        """A layer that bitsandbytes has quantised to nf4, with or without double quantisation.

        Args:
            tensors: The checkpoint, as `safetensors.numpy.load_file` gives it.
            name: That of the layer's values, such as "model.layers.0.mlp.up_proj.weight".
        """
        queue = queue_for(device)
        return cls._of(queue, import_bitsandbytes(queue, tensors, name), None)

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the weights that it stands for."""
        return self._form.shape

    @property
    def format(self) -> str:
        """The type in which its values are stored, such as "f16", "u4" or "q4_k"."""
        return self._stored[0].part.format

    @property
    def nbytes(self) -> int:
        """The device memory that it takes, with its scales and zero points."""
        return sum(each.nbytes for each in self._stored)

    @property
    def T(self) -> "Weight":
        """The transpose of a matrix, for `matmul(x, weight.T)`. It shares the memory."""
        if len(self.shape) != 2:
            raise ValueError(f"a Weight of shape {self.shape} has no T; for a stack, use mT")
        return self.mT

    @property
    def mT(self) -> "Weight":
        """The transpose of each matrix of a stack. It shares the memory."""
        weight = self._of(self._queue, self._stored, self._form.dtype)
        is_transposed = not self._form.is_transposed
        weight._form = self._form._replace(shape=swap_last(self.shape), is_transposed=is_transposed)
        return weight

    def to(self, device: DeviceLike) -> "Weight":
        """This weight on another device, or in the context of a PyOpenCL queue."""
        return self if queue_for(device) is self._queue else _load(*self._download(), device)

    def _download(self) -> tuple[WeightForm, list[NDArray], str]:
        _process.check()
        arrays: list[NDArray] = [np.empty(each.nbytes, np.uint8) for each in self._stored]
        for each, array in zip(self._stored, arrays, strict=True):
            _opencl.read(self._queue.handle.pointer, each.buffer, array.ctypes.data, each.nbytes)
        return self._form, arrays, _origin(self._queue)

    def __reduce__(self) -> tuple[Any, ...]:
        return _load, self._download()

    def __repr__(self) -> str:
        return f"<clgemm.Weight {self.shape} in {self.format} on {self._queue.context.name}>"


def _load(form: WeightForm, arrays: list[NDArray], origin: str, device: object = None) -> Weight:
    queue = queue_for(device)
    if form.parts[0].is_packed and origin != _origin(queue):
        raise ValueError(
            f"the Weight was packed for {origin}, and cannot move to {_origin(queue)}; "
            "make it there, or with pack=False"
        )
    stored = [upload(queue, *each) for each in zip(form.parts, arrays, strict=True)]
    weight = Weight._of(queue, stored, form.dtype)
    return weight.mT if form.is_transposed else weight
