"""From the layouts of a call's arrays to the library's problem. Nothing here touches a device.

An operation's `lower` function says which view of which array takes each role. The draft settles
the types, and notes a copy for each view that kernels cannot take as it lies.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from . import _library, _types
from ._binding import Binding, WeightForm, is_boolean
from ._keywords import RELU, read_activation, read_math
from ._layout import DType, Layout, Shape, dense
from ._library import Handle, Kind, Role, check, lib
from ._types import F32, F64, S32

EXACT_IN_F64 = 2.0**53
_INPUTS = (Role.A, Role.B, Role.V)
_ADDENDS = (Role.BIAS, Role.C)
_SCALES = (Role.A_SCALE, Role.B_SCALE, Role.V_SCALE)
_ZEROS = (Role.A_ZERO, Role.B_ZERO)
_MINS = (Role.A_MIN, Role.B_MIN)
_INDICES = (Role.LENGTHS, Role.PAGES, Role.ROW_ENDS, Role.B_INDEX, Role.A_ROWS, Role.D_ROWS)
_COMPLEX = ("complex64", "complex128")
_STOCHASTIC = 1  # a clgemm_rounding


class Draft:
    """A problem in the making. A name that no `lower` function takes is an unknown keyword."""

    def __init__(
        self, arrays: dict[str, Layout | WeightForm], settings: dict[str, Any], is_apart: bool
    ) -> None:
        self._arrays, self._settings = dict(arrays), dict(settings)
        self._is_apart = is_apart  # the result goes through a temporary in any case
        self.scalars = {name for name, array in arrays.items() if not array.shape}
        self.bindings: list[Binding] = []
        self.weight: WeightForm | None = None
        self.kind, self.problem = Kind.GEMM, Handle(None, lib.clgemm_problem_destroy)
        self.alpha, self.beta = 1.0, 0.0
        self.depth = 0  # the terms of each sum
        self.dtype, self.shape = F32, Shape()  # of the result
        self.order: Shape | None = None  # of a new result's dimensions in memory
        self.needs_range_check = False  # integers are summed in f64, which might round them
        self.is_blas = False  # all tensors have one of BLAS's four types, which may be complex
        self.is_partial = False  # kernels write only a triangle of the result
        self._has_complex_scalar = any(isinstance(each, complex) for each in settings.values())
        self._post_ops: list[tuple[int, float, float]] = []
        self._is_gated = False

    def start(self, kind: Kind) -> None:
        self.kind = kind
        self.problem = _library.create(lib.clgemm_problem_create, lib.clgemm_problem_destroy, kind)
        if (math := self.setting("math")) is not None:
            check(lib.clgemm_problem_set_math(self.problem.pointer, read_math(math)))

    def setting(self, name: str, default: Any = None) -> Any:
        return self._settings.pop(name, default)

    def read_gate(self) -> bool:
        if (gate := self.setting("gate")) is not None:
            chain = read_activation(gate, "gate")
            if len(chain) != 1:
                raise ValueError(f"gate is {gate!r}, but must be one activation")
            check(lib.clgemm_problem_set_gate(self.problem.pointer, chain[0][0]))
            self._is_gated = True
        return self._is_gated

    def is_complex(self) -> bool:
        """Whether any array, scalar or the type that is asked for is."""
        dtypes = [each.dtype for each in self._arrays.values() if each.dtype is not None]
        dtypes.append(np.dtype(self._settings.get("dtype", F32)))
        return self._has_complex_scalar or any(each.kind == "c" for each in dtypes)

    def is_given(self, name: str) -> bool:
        return name in self._arrays

    def optional(self, name: str) -> Layout | None:
        layout = self._arrays.pop(name, None)
        if isinstance(layout, WeightForm):
            raise TypeError(f"{name} cannot be a Weight here")
        if layout is not None and not (self.is_blas and layout.dtype.name in _COMPLEX):
            _types.check_number(name, layout.dtype)
        return layout

    def array(self, name: str) -> Layout:
        layout = self.optional(name)
        if layout is None:
            raise TypeError(f"{name} must be an array, not None")
        return layout

    def shape_of(self, name: str) -> Shape:
        return (self._arrays.get(name) or self.array(name)).shape

    def quantisers(self, name: str, role: Role) -> list[tuple[str, Role, Layout]]:
        """The scales, zero points and mins that are given for the input A or B."""
        kinds = {"scale": _SCALES, "zero": _ZEROS, "min": _MINS}
        names = {f"{name}_{kind}": roles[role] for kind, roles in kinds.items()}
        found = [(each, names[each], self.optional(each)) for each in names]
        return [(each, own, layout) for each, own, layout in found if layout is not None]

    def take_weight(self, name: str) -> WeightForm | None:
        form = self._arrays.get(name)
        if not isinstance(form, WeightForm):
            return None
        del self._arrays[name]
        self.weight = form
        return form

    def bind(self, name: str, role: Role, view: Layout, block: Shape = (), **more: Any) -> None:
        self.bindings.append(Binding(name, role, view, block, **more))

    def bind_result(
        self, shape: Shape, place: Callable[[Layout], Layout], order: Shape | None = None
    ) -> None:
        """Binds D. `place` gives an array of the result's rank the library's dimensions."""
        self.shape, self.order = shape, order
        out = self.optional("out")
        if out is not None and out.shape != shape:
            raise ValueError(f"out has shape {out.shape}, but the result has shape {shape}")
        self.dtype = self._blas_type(out) if self.is_blas else self._result_type(out)
        self.bind("out", Role.D, place(out or dense(self.dtype, shape, order)))

    def read_scalars(self, addend: str) -> None:
        """It follows the binding of C. Imaginary parts are left to each call's arguments."""
        if self._has_complex_scalar and not self.is_blas:
            raise TypeError("alpha and beta must be real numbers here, not complex")
        self.alpha = self.setting("alpha", 1.0).real
        self.beta = self.setting("beta", float(self._has(Role.C))).real
        if self.beta and not self._has(Role.C):
            raise ValueError(f"beta is given, but no {addend} for it to multiply")
        check(lib.clgemm_problem_set_scalars(self.problem.pointer, self.alpha, self.beta))

    def bind_epilogue(self, place: Callable[[str, Layout], Layout]) -> None:
        """Binds what is applied to each sum. It precedes `bind_result`, whose type it sways."""
        roles = {"bias": Role.BIAS, "residual": Role.C}
        for name, role in (roles | {"out_scale": Role.D_SCALE, "out_zero": Role.D_ZERO}).items():
            if (layout := self.optional(name)) is not None:
                self.bind(name, role, place(name, layout))
        self.read_scalars("residual")
        if self.setting("seed") is not None:
            check(lib.clgemm_problem_set_rounding(self.problem.pointer, _STOCHASTIC, 0))
        if (activation := self.setting("activation")) is not None:
            self._post_ops = read_activation(activation)
        for post_op in self._post_ops:
            check(lib.clgemm_problem_add_post_op(self.problem.pointer, *post_op))

    def _has(self, *roles: Role) -> bool:
        return any(binding.role in roles for binding in self.bindings)

    def _is_whole(self) -> bool:
        """Whether the result, before any quantisation, is sure to be integers."""
        if self.weight and (self.weight.dtype is None or not _types.is_integer(self.weight.dtype)):
            return False
        read = [each for each in self.bindings if each.role != Role.D]
        return (
            all(_types.is_integer(each.view.dtype) for each in read)
            and not self._has(*_SCALES, Role.V, Role.D_SCALE, Role.D_ZERO)
            and not self._is_gated
            and self.alpha.is_integer()
            and self.beta.is_integer()
            and all(op == RELU for op, _, _ in self._post_ops)
        )

    def _promoted_type(self) -> DType:
        # As Python's numbers do in NumPy, a lone addend leaves the type alone.
        dtypes = [
            each.view.dtype
            for each in self.bindings
            if each.role in _INPUTS or (each.role in _ADDENDS and each.name not in self.scalars)
        ]
        if self.weight and self.weight.dtype is not None:
            dtypes.append(self.weight.dtype)
        dtype = _types.promote(dtypes)
        if not _types.is_integer(dtype):
            return dtype
        if not self._is_whole():
            return _types.exact_float(dtype)
        return np.promote_types(dtype, S32) if self._has(*_ZEROS) else dtype

    def _asked_type(self, out: Layout | None, usual: Callable[[], DType]) -> DType:
        asked = self.setting("dtype")
        dtype = out.dtype if out else usual() if asked is None else np.dtype(asked)
        if out and asked is not None and np.dtype(asked) != dtype:
            raise TypeError(f"dtype is {np.dtype(asked)}, but out has type {dtype}")
        return dtype

    def _blas_type(self, out: Layout | None) -> DType:
        dtypes = [each.view.dtype for each in self.bindings if each.name not in self.scalars]
        has_complex = any(each.view.dtype.kind == "c" for each in self.bindings)
        usual = _types.blas_type(dtypes + [_types.C64] * (has_complex or self._has_complex_scalar))
        dtype = self._asked_type(out, lambda: usual)
        if dtype not in _types.BLAS_TYPES or (usual.kind == "c" and dtype.kind != "c"):
            raise TypeError(f"a result in {usual} cannot be given type {dtype}")
        return dtype

    def _result_type(self, out: Layout | None) -> DType:
        dtype = self._asked_type(out, self._promoted_type)
        _types.check_number("the result", dtype)
        if _types.is_float(dtype) or self._is_requantised(dtype):
            return dtype
        if dtype.kind not in "biu":
            raise TypeError(f"kernels cannot write a result of type {dtype}")
        if not self._is_whole():
            raise TypeError(
                f"the result need not be whole numbers, so it cannot have type {dtype}; to round "
                "it to int8, uint8 or int32, give out_scale"
            )
        return dtype

    def _is_requantised(self, dtype: DType) -> bool:
        return self._has(Role.D_SCALE, Role.D_ZERO) and dtype in (np.int8, np.uint8, S32)

    def _sum_type(self) -> DType:
        """What kernels write. Integers then wrap into the result's type, as they do in NumPy."""
        if self.is_blas or _types.is_float(self.dtype) or self._is_requantised(self.dtype):
            return self.dtype
        read = [each for each in self.bindings if each.role != Role.D]
        bound = self.bound({each.role: _types.largest(each.view.dtype) for each in read})
        are_bytes = all(each.view.dtype.itemsize == 1 for each in read if each.role in _INPUTS)
        if are_bytes and (bound < 2**31 or self.dtype == S32):
            return S32
        self.needs_range_check = bound >= EXACT_IN_F64
        return F64

    def bound(self, magnitudes: Mapping[Role, float]) -> float:
        """A bound on every sum, from one on each tensor."""
        largest = dict.fromkeys(Role, 0.0) | {Role.B: 2.0**8} | dict(magnitudes)  # B: a Weight
        a, b = largest[Role.A] + largest[Role.A_ZERO], largest[Role.B] + largest[Role.B_ZERO]
        addends = abs(self.beta) * largest[Role.C] + largest[Role.BIAS]
        return abs(self.alpha) * self.depth * a * b + addends

    def _kernel_type(self, binding: Binding, sums: DType, is_double: bool) -> DType:
        dtype, role = binding.view.dtype, binding.role
        if role == Role.D or self.is_blas:
            return sums
        if role in _INPUTS:
            is_taken = _types.format_of(dtype) not in (None, "s32", "e8m0")
            return dtype if is_taken else _types.exact_float(dtype)
        if role in _INDICES:
            if not _types.is_integer(dtype) or dtype.kind == "b":
                raise TypeError(f"{binding.name} has type {dtype}, but must hold integers")
            return S32
        if role == Role.MASK and is_boolean(dtype):
            return F64 if is_double else F32
        if _types.format_of(dtype) and (dtype != F64 or is_double):
            return dtype
        if _types.is_integer(dtype) and (role in _ZEROS or sums == S32):
            return S32
        return F64 if is_double else F32  # so that a Python float needs no f64 hardware

    def settle_types(self) -> None:
        """Notes a copy for each array whose type kernels lack, or that runs backwards."""
        sums = self._sum_type()
        inputs = [each.view.dtype for each in self.bindings if each.role in _INPUTS]
        is_double = sums == F64 or F64 in inputs
        for binding in self.bindings:
            view = binding.view
            dtype = self._kernel_type(binding, sums, is_double)
            is_apart = self._is_apart and binding.role == Role.D
            if dtype == view.dtype and not view.is_reversed and not is_apart:
                continue
            if binding.role == Role.D:
                binding.copy_to(dtype, view.order)
                continue
            # What is broadcast is copied once.
            kept = tuple(size if step else min(size, 1) for size, step in zip(*view[1:]))
            binding.copy_to(dtype, view.order, kept)
            binding.view = binding.view._replace(shape=view.shape)

    def finish(self, function: str) -> str:
        """Hands the views to the library. Gives the problem's text, or raises its objection."""
        for name in (*self._arrays, *self._settings):
            raise TypeError(f"{function}() got an unexpected keyword argument '{name}'")
        for each in self.bindings:
            each.as_part().bind(self.problem)
        return _library.problem_text(self.problem)
