"""Fits a problem of many dimensions into the library's eight, by joining those that nest."""

from collections.abc import Hashable, Sequence

from ._binding import OWNERS, Binding
from ._layout import Layout
from ._library import MAX_RANK, Role

_MOST_OF_A_KIND = MAX_RANK - 2


def _fits(kinds: Sequence[Hashable]) -> bool:
    return len(kinds) <= MAX_RANK and all(kinds.count(kind) <= _MOST_OF_A_KIND for kind in kinds)


def _nests(view: Layout, outer: int, inner: int) -> bool:
    if (view.shape[outer] == 1) != (view.shape[inner] == 1):
        return False
    return view.strides[outer] == view.strides[inner] * view.shape[inner] or not view.size


def _join(view: Layout, outer: int, inner: int) -> Layout:
    shape = list(view.shape)
    shape[inner] *= shape[outer]
    return view._replace(shape=tuple(shape)).pick([d for d in range(view.rank) if d != outer])


def _join_all(views: list[Layout], kinds: list[Hashable]) -> tuple[list[Layout], list[Hashable]]:
    for outer, kind in enumerate(kinds):
        is_unused = all(view.shape[outer] == 1 for view in views)
        for inner in range(len(kinds) if kind is not None else 0):
            if inner == outer:
                continue
            if is_unused or (
                kinds[inner] == kind and all(_nests(view, outer, inner) for view in views)
            ):
                joined = [_join(view, outer, inner) for view in views]
                return _join_all(joined, kinds[:outer] + kinds[outer + 1 :])
    return views, kinds


def _regroup(bindings: list[Binding], kinds: list[Hashable]) -> None:
    """Copies every array so that the dimensions of each kind are adjacent."""
    order = sorted(range(len(kinds)), key=lambda dim: kinds.index(kinds[dim]))
    shapes = {each.role: each.view.shape for each in bindings}
    for each in bindings:
        owner = shapes[OWNERS.get(each.role, Role.D)]
        sizes = zip(kinds, each.view.shape, owner, strict=True)
        shape = tuple(own if kind is None or own != 1 else whole for kind, own, whole in sizes)
        each.copy_to(each.view.dtype, order, shape)


def fit_rank(bindings: list[Binding], fixed: int) -> None:
    """Joins dimensions, but for the last `fixed`, if the library would refuse so many.

    Dimensions are of one kind if the same of A, B and D have them.
    """
    shapes = {each.role: each.view.shape for each in bindings}
    rank = len(shapes[Role.D])
    owners = [shapes[role] for role in (Role.A, Role.B, Role.D) if role in shapes]
    kinds: list[Hashable] = [
        tuple(shape[dim] != 1 for shape in owners) if dim < rank - fixed else None
        for dim in range(rank)
    ]
    if _fits(kinds):
        return
    views, left = _join_all([each.view for each in bindings], kinds)
    if not _fits(left):
        _regroup(bindings, kinds)
        views, _ = _join_all([each.view for each in bindings], kinds)
    for each, view in zip(bindings, views, strict=True):
        each.view = view
