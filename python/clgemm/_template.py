"""What a plan was made for, and how another call is fitted to it."""

from collections.abc import Mapping
from typing import Any

from ._binding import OWNERS, Binding
from ._draft import Draft
from ._keywords import as_integer
from ._library import INTEGER, Kind, Role, pack_memory, pack_range

_SIZES = {"batch": Role.SIZE_BATCH, "m": Role.SIZE_M, "n": Role.SIZE_N, "k": Role.SIZE_K}
_CHECKED_BY_LIBRARY = ("alpha", "beta")
# The tensors whose dimensions give the sizes, and do not broadcast.
_WITNESSES = (Role.D, Role.D_ROWS, Role.A, Role.B)


def _gemm_dims(binding: Binding, roles: set[Role]) -> dict[str, int]:
    """The dimension in which a tensor has each size."""
    role, owner = binding.role, OWNERS.get(binding.role, Role.D)
    if role in (Role.A_ROWS, Role.D_ROWS):
        return {"m": 0}
    if role == Role.ROW_ENDS:
        return {}
    dims = {Role.A: {"m": -2, "k": -1}, Role.B: {"k": -2, "n": -1}}.get(owner, {"m": -2, "n": -1})
    if (Role.A_ROWS if owner == Role.A else Role.D_ROWS) in roles:
        dims.pop("m", None)
    is_picked = (owner == Role.B or role == Role.BIAS) and roles & {Role.B_INDEX, Role.ROW_ENDS}
    has_batch = binding.view.rank > 2 and not is_picked
    return dims | {"batch": 0} if has_batch else dims


def _attention_dims(binding: Binding, roles: set[Role]) -> dict[str, int]:
    role = binding.role
    if OWNERS.get(role) in (Role.B, Role.V):
        return {} if Role.PAGES in roles else {"batch": 0, "n": 2}
    if role == Role.SINKS or (role == Role.PAGES and binding.view.rank == 1):
        return {}
    if role in (Role.LENGTHS, Role.PAGES):
        return {"batch": 0}
    return {"batch": 0, "m": 2} | ({"n": 3} if role == Role.MASK else {})


def _settings(key: Any) -> dict[str, Any]:
    """Every name that a call gives, but for its result's, with its value if that is no array."""
    return {
        name: None if len(entry) > 1 or name in _CHECKED_BY_LIBRARY else entry[0]
        for name, *entry in key
        if name != "out"
    }


class Template:
    """A planned call. `least` names the sizes that may shrink, and how far."""

    def __init__(self, draft: Draft, key: Any, text: str, least: Mapping[str, int]) -> None:
        self._text, self._settings = text, _settings(key)
        self._bindings = {each.role: each for each in draft.bindings}
        finder = {Kind.GEMM: _gemm_dims, Kind.ATTENTION: _attention_dims}.get(draft.kind)
        self._dims = {
            role: finder(each, set(self._bindings)) if finder and least else {}
            for role, each in self._bindings.items()
        }
        self._most = self._sizes_of(self._bindings, least)
        self.ranges = b"".join(
            pack_range(_SIZES[name], as_integer(name, value)) for name, value in least.items()
        )
        for role, each in self._bindings.items():
            for name, dim in self._ranged_dims(role):
                if each.view.shape[dim] not in (1, self._most[name]):
                    raise ValueError(f"{name} cannot change, since {each.name} has blocks along it")

    def _ranged_dims(self, role: Role) -> list[tuple[str, int]]:
        return [(name, dim) for name, dim in self._dims[role].items() if name in self._most]

    def _sizes_of(self, bindings: dict[Role, Binding], names: Mapping[str, int]) -> dict[str, int]:
        sizes = {}
        for name in names:
            role = next((each for each in _WITNESSES if name in self._dims.get(each, ())), None)
            if role is None:
                raise ValueError(f"'{self._text}' has no size {name!r} that can change")
            sizes[name] = bindings[role].view.shape[self._dims[role][name]]
        return sizes

    def _refusal(self, reason: str) -> ValueError:
        return ValueError(f"the plan is for '{self._text}', but {reason}")

    def _fit(self, binding: Binding, sizes: dict[str, int]) -> None:
        planned, view = self._bindings[binding.role].view, binding.view
        shape = list(planned.shape)
        for name, dim in self._ranged_dims(binding.role):
            shape[dim] = 1 if shape[dim] == 1 else sizes[name]
        if view.dtype != planned.dtype:
            raise self._refusal(f"{binding.name} has type {view.dtype}, not {planned.dtype}")
        if view.shape != tuple(shape):
            raise self._refusal(f"{binding.name} has sizes {view.shape}, not {tuple(shape)}")
        strides = tuple(step * (size != 1) for size, step in zip(shape, planned.strides))
        if view.strides == strides or not view.size:
            return
        # Only in a dense layout is there sure to be a place for each element.
        if not planned.is_dense or (binding.copy and binding.copy.view.rank != view.rank):
            raise self._refusal(f"{binding.name} has strides {view.strides}, not {strides}")
        binding.copy_as(view._replace(strides=strides))

    def fit(self, draft: Draft, key: Any) -> bytes:
        """Has arrays with other strides copied, and gives the call's sizes as arguments."""
        settings = _settings(key)
        for name in settings.keys() | self._settings.keys():
            if name not in self._settings and name in _CHECKED_BY_LIBRARY:
                continue
            if settings.get(name, ...) != self._settings.get(name, ...):
                raise self._refusal(f"the call has another {name}")
        bindings = {each.role: each for each in draft.bindings}
        for role, each in bindings.items():
            if each.view.rank != self._bindings[role].view.rank:
                raise self._refusal(f"{each.name} has another number of dimensions")
        sizes = self._sizes_of(bindings, self._most)
        for each in draft.bindings:
            self._fit(each, sizes)
        return b"".join(pack_memory(_SIZES[name], INTEGER, 0, size) for name, size in sizes.items())
