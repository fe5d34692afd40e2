"""Plans and explanations. Both take a function with its arguments, and look at the problem."""

import struct
import threading
from collections.abc import Callable, Mapping
from ctypes import byref, c_void_p
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from . import _library, _numpy, _opencl
from ._call import Recorder, Request, call, is_device_array
from ._devices import Queue, queue_for
from ._keywords import as_integer
from ._library import (
    ARG_BYTES,
    BUFFER,
    RANGE_BYTES,
    Handle,
    Role,
    c_string,
    check,
    lib,
    pack_memory,
    text_of,
)
from ._opencl import cl
from ._problem import Problem, finder_for

_pack_pointer = struct.Struct("P").pack
_POINTER_BYTES = struct.calcsize("P")


def _record(function: Callable[..., Any], args: Any, keywords: dict[str, Any]) -> Request:
    if not getattr(function, "__module__", "").startswith("clgemm."):
        raise TypeError(f"give one of clgemm's functions, such as clgemm.matmul, not {function!r}")
    request = function(*args, **keywords | {"device": Recorder()})
    assert isinstance(request, Request)
    return request._replace(keywords=request.keywords | {"device": keywords.get("device")})


def _options(recipe: str | None, workspace_limit: int | None) -> Handle:
    options = _library.create(lib.clgemm_options_create, lib.clgemm_options_destroy)
    if recipe is not None:
        check(lib.clgemm_options_set_recipe(options.pointer, c_string("recipe", recipe)))
        check(lib.clgemm_options_set_fallback(options.pointer, False))
    if workspace_limit is not None:
        if as_integer("workspace_limit", workspace_limit) < 0:
            raise ValueError(f"workspace_limit is {workspace_limit}, but must not be negative")
        check(lib.clgemm_options_set_workspace_limit(options.pointer, workspace_limit))
    return options


def _inspect(request: Request) -> tuple[Queue, Problem, dict[int, int]]:
    """A call's queue and problem, and where each role's array starts in its buffer."""
    arrays = dict(request.keywords)
    queue, problem = call(request.operation, arrays, None)
    offsets = {}
    for each in (*problem.inputs, problem.output):
        array = arrays.get(each.name)
        if array is None or each.copy:
            continue
        if is_device_array(array):
            offsets[each.role] = array.offset
        elif each.role != Role.D:
            offsets[each.role] = array.ctypes.data
    out = arrays.get("out")
    if isinstance(out, np.ndarray) and _numpy.needs_temporary(problem, arrays, out):
        problem = problem.apart()
    return queue, problem, offsets


class _Kernels:
    """A clgemm_plan with its workspace, which one call uses at a time."""

    def __init__(
        self,
        queue: Queue,
        problem: Problem,
        offsets: dict[int, int],
        ranges: bytes,
        options: Handle,
    ) -> None:
        self.queue, self.text = queue, problem.text
        aligned = _library.create(
            lib.clgemm_problem_copy, lib.clgemm_problem_destroy, problem.c_problem
        )
        for role, offset in offsets.items():
            bits = offset | _library.DEFAULT_ALIGNMENT
            check(lib.clgemm_problem_set_alignment(aligned.pointer, role, bits & -bits))
        create = lib.clgemm_plan_create_for_ranges if ranges else lib.clgemm_plan_create
        self.handle = _library.create(
            create, lib.clgemm_plan_destroy, queue.context.handle.pointer, aligned.pointer,
            *((ranges, len(ranges) // RANGE_BYTES) if ranges else ()), options.pointer,
        )  # fmt: skip
        size = lib.clgemm_plan_workspace_size(self.handle.pointer)
        self._workspace = _opencl.create_buffer(queue.context.cl, _opencl.READ_WRITE, size)
        self._lock = threading.Lock()
        self._last_use: Handle | None = None

    def enqueue(self, queue: Queue, problem: Problem, args: bytes, waits: bytes) -> int:
        args += problem.size_args
        if not self._workspace.pointer:
            return self._launch(queue, args, waits)
        args += pack_memory(Role.WORKSPACE, BUFFER, 0, self._workspace.pointer)
        with self._lock:
            if self._last_use:
                waits += _pack_pointer(self._last_use.pointer)
            event = self._launch(queue, args, waits)
            cl.clRetainEvent(event)
            self._last_use = Handle(event, cl.clReleaseEvent)
            cl.clFlush(queue.handle.pointer)  # the next call may wait for it on another queue
        return event

    def _launch(self, queue: Queue, args: bytes, waits: bytes) -> int:
        event = c_void_p()
        status = lib.clgemm_plan_enqueue(
            self.handle.pointer, queue.handle.pointer,
            args, len(args) // ARG_BYTES, len(waits) // _POINTER_BYTES, waits or None, byref(event),
        )  # fmt: skip
        check(status)
        return event.value or 0


class Plan:
    """A call whose kernels are compiled, to be made again on other arrays. `plan` makes one.

    Threads may share it. If it is pickled, the receiver plans it again on its own device.
    """

    __module__ = "clgemm"

    def __init__(
        self,
        request: Request,
        least: dict[str, int],
        recipe: str | None,
        workspace_limit: int | None,
    ) -> None:
        self._request, self._choices = request, (least, recipe, workspace_limit)
        queue, problem, offsets = _inspect(request)
        template, options = problem.as_template(least), _options(recipe, workspace_limit)
        self._kernels = _Kernels(queue, problem, offsets, template.ranges, options)
        self._find = finder_for(template)

    def __call__(self, *arrays: Any, **keywords: Any) -> Any:
        """Runs the plan. Arrays go by position or by name; any that is left out stays as planned.

        Each must have the planned type and shape, but for the sizes that `least` named. One with
        other strides is copied. Of the other keywords, only `alpha`, `beta` and `seed` may change.
        """
        operation, planned = self._request
        if len(arrays) > len(operation.inputs):
            raise TypeError(f"the plan takes {operation.inputs} by position, and nothing more")
        given = planned | keywords
        given.update(zip(operation.inputs, arrays, strict=False))
        return call(operation, given, self._kernels.enqueue, self._find, self._kernels.queue)

    @property
    def problem(self) -> str:
        """The problem's text, as the clgemm program takes it."""
        return self._kernels.text

    @property
    def recipe(self) -> str:
        """The kernel of its largest product, in the form that can be forced."""
        return text_of(lib.clgemm_plan_recipe(self._kernels.handle.pointer))

    @property
    def fallback(self) -> str | None:
        """Why a better-ranked kernel was passed over, if one was."""
        return text_of(lib.clgemm_plan_fallback(self._kernels.handle.pointer)) or None

    @property
    def workspace_bytes(self) -> int:
        """The device memory that it holds for temporary results."""
        return int(lib.clgemm_plan_workspace_size(self._kernels.handle.pointer))

    @property
    def launches(self) -> int:
        """The kernels that one call launches."""
        return int(lib.clgemm_plan_launch_count(self._kernels.handle.pointer))

    def __reduce__(self) -> tuple[Any, ...]:
        return Plan, (self._request, *self._choices)

    def __repr__(self) -> str:
        return f"<clgemm.Plan for '{self.problem}'>"


def plan(
    function: Callable[..., Any],
    /,
    *args: Any,
    least: Mapping[str, int] | None = None,
    recipe: str | None = None,
    workspace_limit: int | None = None,
    **keywords: Any,
) -> Plan:
    """Compiles the kernels for `function(*args, **keywords)`, and runs nothing.

    Plain calls keep their plans too. Make one to compile ahead of time, or to steer the choice.

    Args:
        function: `matmul`, `linear`, a convolution, `attention`, or `einsum` of two operands.
        least: For a product or attention, the least value of each size that may change from call
            to call, such as {"m": 1}. The arrays have the most. The sizes are "batch" (the first
            dimension), "m", "n" and "k"; in attention, "m" counts queries and "n" keys.
        recipe: The kernel to force, whole or in part, such as "split=4".
        workspace_limit: The most bytes of temporary device memory.

    Example:
        >>> layer = clgemm.plan(clgemm.linear, x, weight, bias, activation="gelu")
        >>> y = layer(other_x)
    """
    return Plan(_record(function, args, keywords), dict(least or {}), recipe, workspace_limit)


class Candidate(NamedTuple):
    """A kernel that can run a problem."""

    entry: str
    recipe: str
    microseconds: float
    """As predicted."""
    workspace_bytes: int


@dataclass(frozen=True, repr=False)
class Explanation:
    """How the kernels rank for a problem. It prints as a table."""

    __module__ = "clgemm"

    problem: str
    device: str
    candidates: tuple[Candidate, ...]
    """The fastest comes first."""
    rejections: dict[str, str]
    """Why each of the device's other entries cannot run it."""

    def __repr__(self) -> str:
        lines = [f"problem  {self.problem}", f"device   {self.device}"]
        lines += [f"recipe   {each.recipe}" for each in self.candidates[:1]]
        lines += ["", f"rank  {'entry':24} {'predicted us':>14} {'workspace':>12}"]
        for rank, (entry, _, time, workspace) in enumerate(self.candidates, 1):
            lines.append(f"{rank:4}  {entry:24} {time:14.1f} {workspace:12}")
        if self.rejections:
            lines += ["", "rejected"]
        lines += [f"      {entry:24} {reason}" for entry, reason in self.rejections.items()]
        return "\n".join(lines)


def _rank(context: Handle, name: str, problem: Handle, options: Handle) -> Explanation:
    arguments = context.pointer, problem.pointer, options.pointer
    ranking = _library.create(lib.clgemm_ranking_create, lib.clgemm_ranking_destroy, *arguments)
    candidates, rejections = [], {}
    for index in range(lib.clgemm_ranking_count(ranking.pointer)):
        row = ranking.pointer, index
        entry, reason = text_of(lib.clgemm_ranking_entry(*row)), lib.clgemm_ranking_rejection(*row)
        if not reason:
            recipe = text_of(lib.clgemm_ranking_recipe(*row))
            time = lib.clgemm_ranking_nanoseconds(*row) / 1e3
            candidates.append(
                Candidate(entry, recipe, time, lib.clgemm_ranking_workspace_size(*row))
            )
        elif index == 0 or lib.clgemm_ranking_suits_device(*row):
            rejections[entry] = text_of(reason)
    return Explanation(_library.problem_text(problem), name, tuple(candidates), rejections)


def explain(
    function: Callable[..., Any] | str,
    /,
    *args: Any,
    profile: str | None = None,
    recipe: str | None = None,
    workspace_limit: int | None = None,
    **keywords: Any,
) -> Explanation:
    """Ranks the kernels for `function(*args, **keywords)`, and compiles nothing.

    Args:
        function: As for `plan`; or a problem's text, such as "gemm m=512 n=512 k=512 type=f16".
        profile: A device that is not there, such as "nvidia-h100", or the path of a profile.
        recipe, workspace_limit: As for `plan`.
    """
    options = _options(recipe, workspace_limit)
    queue: Queue | None
    if not isinstance(function, str):
        queue, found, _ = _inspect(_record(function, args, keywords))
        problem = _library.parse_problem(found.text)
    elif args or keywords.keys() - {"device"}:
        raise TypeError("a problem's text takes no arrays, and no keywords for them")
    else:
        problem = _library.parse_problem(function)
        queue = None if profile else queue_for(keywords.get("device"))
    if queue and not profile:
        return _rank(queue.context.handle, queue.context.name, problem, options)
    name = c_string("profile", profile)
    offline = _library.create(
        lib.clgemm_context_create_offline, lib.clgemm_context_destroy, name, None
    )
    return _rank(offline, text_of(name), problem, options)
