"""Runs a user's solver in a child process, and records each call of its functions with the variables in sight."""

import sys
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from inspect import CO_GENERATOR
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any, NamedTuple, TypeAlias

from experiments.analysis.verdict import Finding
from experiments.isolation.asking import Questions
from experiments.isolation.backend import Backend
from experiments.isolation.channel import Channel, Failure
from experiments.isolation.pool import Pool
from experiments.isolation.worker import Limits
from experiments.teaching.check.attempts import Attempt, attempt_of
from experiments.teaching.check.diagnosis import fault_in
from solvers import Queens
from solvers.errors import InputError, Unsupported
from solvers.submissions.backend import Submission

_PATIENCE = 60  # A function that has not called itself after this many calls is no longer watched.
_MOST_CHANGES = 2000  # A call that changes its variables more often than this may be in an endless loop.
_LONGEST = 256  # A collection with more items than this is not taken for a board.
_COMPREHENSIONS = ("<genexpr>", "<listcomp>", "<setcomp>", "<dictcomp>", "<module>")


# In the child process, which knows nothing of boards


class Call(NamedTuple):
    """The start of one call."""

    function: str
    number: int
    parent: int | None  # the call of the same function that it is within
    numbers: dict[str, int]  # its whole-number arguments
    holders: dict[str, Any]  # a copy of each collection that it can see, by name


class Change(NamedTuple):
    """A whole-number variable of a call has a new value."""

    function: str
    number: int  # the call's
    name: str
    line: int
    value: int


class Unrestored(NamedTuple):
    """One of the first calls returns, and these collections are not as it found them."""

    function: str
    holders: set[str]


class Enough(NamedTuple):
    """The function runs on, and is watched no longer."""

    function: str


Event: TypeAlias = Call | Change | Unrestored | Enough


class Watcher:
    """Sends a list of events at each call, so that a solver that is killed has told nearly all that it did."""

    def __init__(self, file: Path, n: int, most_calls: int, send: Callable[[list[Event]], None]) -> None:
        self._n = n
        self._most_calls = most_calls
        self._send = send
        self._is_users = cache(lambda name: Path(name).absolute() == file.absolute())
        self._events: list[Event] = []
        self._calls: Counter[CodeType] = Counter()
        self._recursive: set[CodeType] = set()
        self._ignored: set[CodeType] = set()

    @contextmanager
    def watching(self) -> Iterator[None]:
        earlier = sys.gettrace()
        sys.settrace(self._entered)
        try:
            yield
        finally:
            sys.settrace(earlier)
            self._flush()

    def report(self, event: Event) -> None:
        self._events.append(event)

    def _flush(self) -> None:
        self._send(self._events)
        self._events = []

    def _entered(self, frame: FrameType, *_: object) -> "_Frame | None":
        code = frame.f_code
        if code in self._ignored:
            return None
        if isinstance(frame.f_trace, _Frame):  # a generator that goes on
            return frame.f_trace
        if code.co_name in _COMPREHENSIONS or not self._is_users(code.co_filename):
            self._ignored.add(code)
            return None
        callers = list(_callers(frame))
        ancestors = [caller.f_trace for caller in callers if caller.f_code is code]
        parent = next((ancestor.call.number for ancestor in ancestors if isinstance(ancestor, _Frame)), None)
        if parent is not None:
            self._recursive.add(code)
        function = f"{code.co_name}:{code.co_firstlineno}"
        number = self._calls[code]
        self._calls[code] += 1
        is_bottomless = len(ancestors) > self._n**2 + self._n + 2
        if is_bottomless or number >= (self._most_calls if code in self._recursive else _PATIENCE):
            self._ignored.add(code)
            self.report(Enough(function))
            self._flush()
            if code in self._recursive and self._recursive <= self._ignored:
                sys.settrace(None)  # so that it gets to its answer at full speed
            return None
        call = Call(function, number, parent, _numbers_in(frame), self.holders_in(frame))
        self.report(call)
        self._flush()
        return _Frame(self, call)

    def holders_in(self, frame: FrameType) -> dict[str, Any]:
        """A copy of each collection among the frame's variables, the globals, and its callers' variables."""
        variables = dict(frame.f_globals)
        for caller in reversed(list(_callers(frame))):
            if caller.f_code is not frame.f_code and self._is_users(caller.f_code.co_filename):
                variables.update(caller.f_locals)
        return dict(_holders_in(variables | dict(frame.f_locals), self._n))


class _Frame:
    """Python calls this before each line of one call, and as it returns."""

    def __init__(self, watcher: Watcher, call: Call) -> None:
        self.call = call
        self._watcher = watcher
        self._numbers = call.numbers
        self._line = 0
        self._changes = 0

    def __call__(self, frame: FrameType, event: str, _: object) -> "_Frame":
        call = self.call
        numbers = _numbers_in(frame)
        if numbers != self._numbers and self._changes < _MOST_CHANGES:
            for name, value in numbers.items() - self._numbers.items():
                self._watcher.report(Change(call.function, call.number, name, self._line, value))
            self._numbers = numbers
            self._changes += 1
            if self._changes == _MOST_CHANGES:  # a loop that may never end
                self._watcher.report(Enough(call.function))
                frame.f_trace_lines = False
        self._line = frame.f_lineno
        if event == "return" and call.number < _PATIENCE and not frame.f_code.co_flags & CO_GENERATOR:
            holders = self._watcher.holders_in(frame)
            changed = {name for name, copy in call.holders.items() if holders.get(name) != copy}
            self._watcher.report(Unrestored(call.function, changed))
        return self


def _callers(frame: FrameType) -> Iterator[FrameType]:
    while frame.f_back:
        frame = frame.f_back
        yield frame


def _numbers_in(frame: FrameType) -> dict[str, int]:
    return {name: value for name, value in frame.f_locals.items() if type(value) is int}


def _holders_in(variables: dict[str, Any], n: int, owner: str = "") -> Iterator[tuple[str, Any]]:
    """The collections among the variables, and among their attributes."""
    for name, value in variables.items():
        if name.startswith("__") or isinstance(value, int | ModuleType):
            continue
        with suppress(Exception):  # an object that objects to being looked at must not crash its solver
            if isinstance(copy := _copied(value, n), str | tuple | frozenset):
                yield owner + name, copy
            elif owner.count(".") < 2 and (not callable(value) or _is_plain_class(value)):
                yield from _holders_in(_attributes(value), n, f"{owner}{name}.")


def _is_plain_class(value: Any) -> bool:
    return type(value) is type and value.__module__.partition(".")[0] not in sys.stdlib_module_names


def _attributes(value: Any) -> dict[str, Any]:
    slots = getattr(type(value), "__slots__", ())
    return {name: getattr(value, name, None) for name in slots} | dict(getattr(value, "__dict__", {}))


def _copied(value: Any, n: int, depth: int = 0) -> Any:
    """A copy made of whole numbers, strings, tuples and frozen sets, or None. A dict becomes the set of its items."""
    if isinstance(value, int):
        return int(value)
    if isinstance(value, str):
        return str.__str__(value)[:_LONGEST]
    if isinstance(value, float):
        return int(value) if value.is_integer() else None
    if depth > 2:
        return None
    if type(value).__module__ in ("numpy", "array") and hasattr(value, "tolist"):
        return _copied(value.tolist(), n, depth)
    if not isinstance(value, list | tuple | deque | bytearray | set | frozenset | dict):
        numbers = tuple(field for field in _attributes(value).values() if type(field) is int)
        return numbers[:2] if depth and len(numbers) >= 2 else None  # such as a Queen, with a row and a column
    if len(value) > _LONGEST:
        return None
    if isinstance(value, dict):
        return frozenset(_copied(item, n, depth + 1) for item in value.items())
    if isinstance(value, set | frozenset):
        return frozenset(_copied(item, n, depth + 1) for item in value)
    items = list(value)
    if depth or (items and isinstance(items[0], list | tuple)):
        del items[n + 2 :]  # a grid may be larger than the board
    return tuple([item if type(item) is int else _copied(item, n, depth + 1) for item in items])


# The job, and what the parent process makes of its messages


@dataclass
class Run:
    """All that was seen of one call of a solver."""

    options: dict[str, Any] = field(default_factory=dict)
    events: dict[str, list[Call | Change]] = field(default_factory=dict)  # by function
    unfinished: set[str] = field(default_factory=set)  # the functions that were not watched to the end
    unrestored: dict[str, set[str]] = field(default_factory=dict)  # by function, what its calls leave changed
    attempt: Attempt | None = None
    failure: Failure | None = None

    def take(self, message: object) -> None:
        """One of the messages of a Watched job."""
        if isinstance(message, Attempt):
            self.attempt = message
        elif isinstance(message, dict):
            self.options = message
        elif isinstance(message, list):
            for event in message:
                self._take_event(event)

    def _take_event(self, event: Event) -> None:
        if isinstance(event, Enough):
            self.unfinished.add(event.function)
        elif isinstance(event, Unrestored):
            self.unrestored.setdefault(event.function, set()).update(event.holders)
        elif event.function not in self.unfinished:
            self.events.setdefault(event.function, []).append(event)

    def saw_all_of(self, function: str) -> bool:
        return (not self.failure or self.has_exited) and function not in self.unfinished

    @property
    def has_exited(self) -> bool:
        """Whether its function called `exit()`, which is one way to stop at a solution."""
        if not self.failure or not self.finding:
            return False
        return self.finding.text in ("SystemExit", "SystemExit: 0", "SystemExit: None")

    @cached_property
    def finding(self) -> Finding | None:
        """What is wrong with its answer. Running into a limit is not known to be wrong."""
        if self.failure:
            return Finding.of_message("", self.failure.message) if self.failure.status == "error" else None
        assert self.attempt
        return fault_in(self.attempt)


@dataclass
class Watched:
    """A job that sends the solver's options, lists of events, and an Attempt."""

    backend: Backend
    problem: Queens
    most_calls: int

    def __call__(self, channel: Channel) -> None:
        assert self.backend.file
        channel.send(clock="start")
        solver, options = self.backend.create(threads=1)
        channel.send(options)
        watcher = Watcher(self.backend.file, self.problem.n, self.most_calls, channel.send)
        attempt = Questions(self.backend, [partial(attempt_of, problem=self.problem)])
        if isinstance(solver, Submission):
            with watcher.watching():
                attempt(channel)
            return
        # An attempt makes a Solver search twice, to list and to count. So one search is watched apart from it.
        with watcher.watching():
            try:
                list(solver.solutions(self.problem))
            except Unsupported:
                with suppress(Unsupported):
                    solver.count(self.problem)
        attempt(channel)


def run_watched(backend: Backend, problem: Queens, limits: Limits, most_calls: int) -> Run:
    """Run a user's solver under `limits`, and record up to `most_calls` calls of each recursive function.

    Raises InputError if the solver cannot be asked for this board.
    """
    run = Run()
    try:
        with Pool("nothing", warm_outsiders=False, timeout=limits.seconds) as pool:
            for message in pool.run(backend, Watched(backend, problem, most_calls), limits, None):
                run.take(message)
    except Failure as failure:
        if failure.bad_input:
            raise InputError(failure.message) from None
        if failure.status == "unsupported":
            raise InputError(f"{backend.label} {failure.message}") from None
        run.failure = failure
    if run.attempt and (own := run.attempt.problem) != problem:
        raise InputError(f"{backend.label} has N={own.label} fixed in it: use cpbench trace queens {own.label}")
    return run
