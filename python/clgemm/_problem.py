"""The problem behind a call, kept so that a call with the same layouts need not make it again."""

import functools
import math
from collections.abc import Callable, Mapping
from ctypes import c_void_p
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

import numpy as np

from ._devices import Queue
from ._draft import EXACT_IN_F64, Draft, WeightForm
from ._layout import Layout, array_strides, layout_of
from ._library import Role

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

    def __init__(self, operation: Operation, key: Key, is_apart: bool) -> None:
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
        except ValueError as error:
            shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
            raise ValueError(f"{operation.name}: {error}; the shapes are {shapes}") from None
        self.operation, self.key, self._draft = operation, key, draft
        self.c_problem = c_void_p(draft.problem.pointer)
        self.inputs = [each for each in draft.bindings if each.role != Role.D]
        self.output = next(each for each in draft.bindings if each.role == Role.D)
        # Plain tuples, which the warm path unpacks fastest.
        self.routes = tuple((each.name, int(each.role), each.copy) for each in self.inputs)
        self.needs_range_check = draft.needs_range_check
        self.is_staged = draft.needs_range_check or any(each.copy for each in self.inputs)
        self.dtype, self.shape, self.size = draft.dtype, draft.shape, math.prod(draft.shape)
        self.strides = array_strides(draft.dtype, draft.shape, draft.order)  # of a new result

    def apart(self) -> "Problem":
        """The same, with the result made in a temporary, for an `out` that overlaps an input."""
        return problem_for(self.operation, self.key, True)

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


@functools.lru_cache(maxsize=_MOST_PROBLEMS)
def problem_for(operation: Operation, key: Key, is_apart: bool = False) -> Problem:
    return Problem(operation, key, is_apart)


class Enqueue(Protocol):
    """Enqueues a problem behind a packed list of events, and gives its own event to the caller."""

    def __call__(self, queue: Queue, problem: Problem, args: bytes, waits: bytes, /) -> int: ...
