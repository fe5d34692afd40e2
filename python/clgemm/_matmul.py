"""Matrix products: NumPy's matmul and PyTorch's linear."""

from typing import Any, TypedDict

from typing_extensions import Unpack

from ._call import call
from ._keywords import Array, LayerKeywords, ProductKeywords
from ._problem import Operation
from ._product import lower_product
from ._weight import Weight


class ExpertKeywords(TypedDict, total=False):
    gate: str | None
    row_ends: Array | None
    out_rows: Array | None


class MatmulKeywords(ProductKeywords, ExpertKeywords, total=False):
    b_index: Array | None
    a_rows: Array | None
    a_block: tuple[int, int] | None
    b_block: tuple[int, int] | None


class LinearKeywords(LayerKeywords, ExpertKeywords, total=False):
    weight_index: Array | None
    x_rows: Array | None
    group_size: int | None


_MATMUL = Operation("matmul", ("a", "b"), lambda draft: lower_product(draft, ("a", "b"), False))
_LINEAR = Operation(
    "linear", ("x", "weight", "bias"), lambda draft: lower_product(draft, ("x", "weight"), True)
)


def matmul(
    a: Array, b: Array | Weight, out: Array | None = None, **keywords: Unpack[MatmulKeywords]
) -> Any:
    """The matrix product `a @ b`, with NumPy's rules for vectors, batches and types.

    In full, it is `activation(alpha * (a @ b) + beta * residual + bias)`, computed in one pass.
    NumPy arrays give a NumPy array. If any argument is a PyOpenCL array, the work is enqueued on
    that array's queue, and the result is a PyOpenCL array that carries its event.

    A complex product takes only `alpha`, `residual` and `beta`, each of which may be complex, and
    `out`, `dtype`, `math` and `device`.

    Args:
        a: An array of shape (..., m, k), or a vector.
        b: An array of shape (..., k, n), a vector, or `weight.T` of a `Weight`.
        out: The array that receives the result, which is then returned. It may overlap the others.
        bias: Broadcast over the result and added.
        residual: Likewise, after it is multiplied by `beta`, which is 1 by default.
        alpha: A factor for the product.
        activation: A name such as "relu", "gelu" or "silu", or a tuple such as ("clip", 0, 6).
        a_scale, a_zero, b_scale, b_zero: An input stands for `scale * (input - zero)`. Each value
            covers an equal block of it: for b, shape (k / 32, n) means groups of 32 along k.
        a_min, b_min: Added after the scale, in place of a zero point.
        a_block, b_block: The rows and columns of such a block, where the last one is short.
        out_scale, out_zero: The result is stored as `result / out_scale + out_zero`, rounded and
            saturated.
        seed: Makes the rounding of the result stochastic.
        gate: An activation, for a gated unit such as SwiGLU. b has shape (2, k, n), and the product
            is `gate(a @ b[0]) * (a @ b[1])`.
        b_index: The product is `a @ b[b_index]`, with no copy. b has shape (matrices, k, n).
        row_ends: For such a b, matrix g multiplies a's rows from `row_ends[g - 1]` to `row_ends[g]`.
            With either, b is (matrices, 2, k, n) for a gate. The bias may have a row for each matrix.
        a_rows: The product takes `a[..., a_rows, :]`, with no copy.
        out_rows: The product goes to `out[..., out_rows, :]`. Rows that this or `row_ends` leaves
            out keep their values, or are zero in a new array.
        dtype: The result's type, in place of the promoted one.
        math: Permissions to be less strict, such as "tf32" or "bf16,atomic".
        device: A `Device`, its number, "gpu", "cpu", part of a name, or a PyOpenCL queue.

    Raises:
        ValueError: The shapes do not fit, or a keyword has a bad value.
        IndexError: A NumPy array of indices has one that is out of range.
        TypeError: An array has a type that clgemm does not take.
    """
    return call(_MATMUL, {"a": a, "b": b, "out": out, **keywords})


def linear(
    x: Array,
    weight: Array | Weight,
    bias: Array | None = None,
    *,
    out: Array | None = None,
    **keywords: Unpack[LinearKeywords],
) -> Any:
    """`x @ weight.T + bias`, as in `torch.nn.functional.linear`.

    Args:
        x: An array of shape (..., in_features).
        weight: An array or a `Weight` of shape (out_features, in_features).
        bias: Broadcast over the result, so usually of shape (out_features,).
        x_scale, x_zero, weight_scale, weight_zero: As `a_scale` and the like in `matmul`. A vector
            for the weight has a value for each output feature.
        group_size: How many input features share a scale of the weight, if the last group is short.
        weight_index: For a weight of shape (matrices, out_features, in_features), the matrix that
            each vector of x takes. It broadcasts with `x.shape[:-1]`.
        x_rows: As `a_rows` in `matmul`.

    The other keywords are those of `matmul`.
    """
    return call(_LINEAR, {"x": x, "weight": weight, "bias": bias, "out": out, **keywords})
