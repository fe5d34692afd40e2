"""The problem behind a call, kept so that a call with the same layouts need not make it again."""

import functools
import math
from collections.abc import Callable, Mapping
from ctypes import c_void_p
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

import numpy as np

from ._binding import WeightForm
from ._devices import Queue
from ._draft import EXACT_IN_F64, Draft
from ._layout import Layout, array_strides, layout_of
from ._library import Role
from ._template import Template

_MOST_PROBLEMS = 1024

# An entry for each argument: (name, dtype, shape, strides) for an array, and else (name, value).
Key: TypeAlias = tuple[tuple[Any, ...], ...]


@dataclass(frozen=True, eq=False)
class Operation:
    """What a public function has in common with its plans."""

    name: str
    inputs: tuple[str, ...]  # what a plan takes by position
    lower: Callable[[Draft], None]

    def __post_init__(self) -> None:
        _operations[self.name] = self

    def __reduce__(self) -> tuple[Any, ...]:
        return _find_operation, (self.name,)


_operations: dict[str, Operation] = {}


def _find_operation(name: str) -> Operation:
    return _operations[name]


class Problem:
    """A clgemm_problem, and how a call's arrays are bound to it. It never changes."""

    def __init__(
        self,
        operation: Operation,
        key: Key,
        template: Template | None,
        is_apart: bool,
        find: "Finder",
    ) -> None:
        arrays: dict[str, Layout | WeightForm] = {}
        settings: dict[str, Any] = {}
        for name, *entry in key:
            if len(entry) > 1:
                arrays[name] = layout_of(name, *entry)
            else:
                (arrays if isinstance(entry[0], WeightForm) else settings)[name] = entry[0]
        draft = Draft(arrays, settings, is_apart)
        try:
            operation.lower(draft)
            self.text = draft.finish(operation.name)
            self.size_args = template.fit(draft, key) if template else b""
        except ValueError as error:
            shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
            raise ValueError(f"{operation.name}: {error}; the shapes are {shapes}") from None
        self.operation, self.key, self._draft, self._find = operation, key, draft, find
        self.c_problem = c_void_p(draft.problem.pointer)
        self.inputs = [each for each in draft.bindings if each.role != Role.D]
        self.output = next(each for each in draft.bindings if each.role == Role.D)
        # Plain tuples, which the warm path unpacks fastest.
        self.routes = tuple((each.name, int(each.role), each.copy) for each in self.inputs)
        self.indices = [each for each in self.inputs if each.highest is not None]
        # Whether kernels may leave some of the result unwritten.
        self.is_partial = draft.is_partial or any(
            each.role in (Role.ROW_ENDS, Role.D_ROWS) for each in self.indices
        )
        self.needs_range_check = draft.needs_range_check
        self.is_staged = draft.needs_range_check or any(each.copy for each in self.inputs)
        self.dtype, self.shape, self.size = draft.dtype, draft.shape, math.prod(draft.shape)
        self.strides = array_strides(draft.dtype, draft.shape, draft.order)  # of a new result

    def apart(self) -> "Problem":
        """The same, with the result made in a temporary, for an `out` that overlaps an input."""
        return self._find(self.operation, self.key, True)

    def as_template(self, least: Mapping[str, int]) -> Template:
        return Template(self._draft, self.key, self.text, least)

    def check_indices(self, arrays: Mapping[str, Any]) -> None:
        """Checks those on the host. To read the others would stall their queue."""
        for each in self.indices:
            name, values = each.name, arrays[each.name]
            if not isinstance(values, np.ndarray):
                continue
            for value in values[(values < 0) | (values > each.highest)][:1]:
                raise IndexError(f"{name} has {value}, but must be from 0 to {each.highest}")
            if each.role == Role.ROW_ENDS and (values[1:] < values[:-1]).any():
                raise ValueError("row_ends must not decrease: it is the running sum of the counts")
            if each.role == Role.D_ROWS and len(np.unique(values)) < len(values):
                raise ValueError("out_rows names a row twice")

    def check_range(self, arrays: Mapping[int, Any]) -> None:
        """Refuses integers, given by role as NumPy arrays, whose sums f64 might round."""
        magnitudes = {
            Role(role): max(-float(np.min(array)), float(np.max(array))) if array.size else 0.0
            for role, array in arrays.items()
        }
        if (bound := self._draft.bound(magnitudes)) >= EXACT_IN_F64:
            raise OverflowError(
                f"{self.operation.name}: sums of these integers may reach {bound:.3g}, but are "
                "exact only below 2**53; for a rounded result, give dtype=float"
            )


Finder: TypeAlias = Callable[[Operation, Key, bool], Problem]


def finder_for(template: Template | None) -> Finder:
    """A cache of problems. Each plan has its own, for the calls that are fitted to its template."""

    @functools.lru_cache(maxsize=_MOST_PROBLEMS)
    def find(operation: Operation, key: Key, is_apart: bool) -> Problem:
        return Problem(operation, key, template, is_apart, find)

    return find


find_problem = finder_for(None)


class Enqueue(Protocol):
    """Enqueues a problem behind a packed list of events, and gives its own event to the caller."""

    def __call__(self, queue: Queue, problem: Problem, args: bytes, waits: bytes, /) -> int: ...
