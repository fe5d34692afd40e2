"""Matrix products, convolutions, attention and level 3 BLAS on any OpenCL device.

>>> import numpy as np, clgemm
>>> a = np.ones((512, 512), np.float32)
>>> clgemm.matmul(a, a, activation="relu").shape
(512, 512)

NumPy arrays give NumPy arrays. PyOpenCL arrays stay on their device and queue.
"""

from . import _library
from ._attention import attention
from ._conv import conv, conv_grad_input, conv_grad_weight, conv_transpose
from ._devices import Device, default_device, devices, set_default_device
from ._einsum import einsum, tensordot, transpose
from ._level3 import gemmt, hemm, her2k, herk, symm, syr2k, syrk, trmm, trsm
from ._library import Error, UnsupportedError
from ._matmul import linear, matmul
from ._plan import Candidate, Explanation, Plan, explain, plan
from ._weight import Weight

__version__: str = _library.text_of(_library.lib.clgemm_version())

__all__ = [
    "Candidate",
    "Device",
    "Error",
    "Explanation",
    "Plan",
    "UnsupportedError",
    "Weight",
    "attention",
    "conv",
    "conv_grad_input",
    "conv_grad_weight",
    "conv_transpose",
    "default_device",
    "devices",
    "einsum",
    "explain",
    "gemmt",
    "hemm",
    "her2k",
    "herk",
    "linear",
    "matmul",
    "plan",
    "set_default_device",
    "symm",
    "syr2k",
    "syrk",
    "tensordot",
    "transpose",
    "trmm",
    "trsm",
]
