"""Records each call of a user's functions, with the variables in sight and the lines that it runs.

This runs in the child process, and knows nothing of boards.
"""

import sys
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from inspect import CO_GENERATOR
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any, NamedTuple, TypeAlias

from experiments.teaching.trace.steps import Spot
from solvers import KnightsTour, Queens, Sudoku
from solvers.modelling.expression import is_plain_truth
from solvers.sources import PACKAGES, ROOT

_PATIENCE = 60  # A function that has not called itself after this many calls is no longer watched.
_MOST_CHANGES = 2000  # A call that changes its variables more often than this may be in an endless loop.
_LONGEST = 256  # A collection with more items than this is not taken for a board.
_COMPREHENSIONS = ("<genexpr>", "<listcomp>", "<setcomp>", "<dictcomp>", "<module>")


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


class Ran(NamedTuple):
    """A call runs a line, or gets an answer there from another of the user's functions."""

    function: str
    number: int  # the call's
    spot: Spot
    answer: Spot | None = None  # where that function returned, or yielded
    is_truth: bool = False  # whether the answer is True or False


class Unrestored(NamedTuple):
    """One of the first calls returns, and these collections are not as it found them."""

    function: str
    holders: set[str]


class Enough(NamedTuple):
    """The function runs on, and is watched no longer."""

    function: str


Event: TypeAlias = Call | Change | Ran | Unrestored | Enough
Watchable: TypeAlias = Queens | Sudoku | KnightsTour


def _side_of(problem: Watchable) -> int:
    if isinstance(problem, Queens):
        return problem.n
    return problem.size if isinstance(problem, Sudoku) else problem.rows


def _is_part_of(solver: Path, name: str) -> bool:
    """Whether a file is the solver's own, or a module in its folder that is neither Python's, a library nor ours."""
    file = Path(name).resolve()
    others = [Path(sys.prefix), Path(sys.base_prefix), *(ROOT / package for package in PACKAGES)]
    is_near = file.suffix == ".py" and file.is_relative_to(solver.parent) and "site-packages" not in file.parts
    return file == solver or (is_near and not any(map(file.is_relative_to, others)))


class Watcher:
    """Sends a list of events at each call, so that a solver that is killed has told nearly all that it did."""

    def __init__(self, file: Path, problem: Watchable, most_calls: int, send: Callable[[list[Event]], None]) -> None:
        self.wants_numbers = isinstance(problem, Queens)
        self._n = _side_of(problem)
        self._most_calls = most_calls
        self._send = send
        self._is_users = cache(partial(_is_part_of, file.resolve()))
        self._events: list[Event] = []
        self._ran: dict[Ran, None] = {}  # since the latest other event. A loop's lines are kept once.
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
        if isinstance(event, Ran):
            self._ran.pop(event, None)
            self._ran[event] = None
        else:
            self._events += [*self._ran, event]
            self._ran.clear()

    def _flush(self) -> None:
        self._send([*self._events, *self._ran])
        self._events = []
        self._ran.clear()

    def answered(self, frame: FrameType, event: str, value: object) -> Any:
        """Tells the watched call that asked a function, such as `is_safe`, where that has returned."""
        if event == "return" and value is not None:
            asker = next(caller for caller in _callers(frame) if caller.f_code.co_name not in _COMPREHENSIONS)
            if isinstance(asker.f_trace, _Frame) and asker.f_code is not frame.f_code:
                call = asker.f_trace.call
                self.report(Ran(call.function, call.number, _spot_of(asker), _spot_of(frame), is_plain_truth(value)))
        return self.answered

    def _entered(self, frame: FrameType, *_: object) -> Any:
        code = frame.f_code
        if code.co_name in _COMPREHENSIONS or not self._is_users(code.co_filename):
            return None
        if code in self._ignored:
            frame.f_trace_lines = False
            return self.answered
        if isinstance(frame.f_trace, _Frame):  # a generator that goes on
            return frame.f_trace
        callers = list(_callers(frame))
        ancestors = [caller.f_trace for caller in callers if caller.f_code is code]
        parent = next((ancestor.call.number for ancestor in ancestors if isinstance(ancestor, _Frame)), None)
        if parent is not None:
            self._recursive.add(code)
        function = f"{code.co_name}:{code.co_firstlineno}:{code.co_filename}"
        number = self._calls[code]
        self._calls[code] += 1
        is_bottomless = len(ancestors) > self._n**2 + self._n + 2
        if is_bottomless or number >= (self._most_calls if code in self._recursive else _PATIENCE):
            self._ignored.add(code)
            self.report(Enough(function))
            self._flush()
            if code in self._recursive and self._recursive <= self._ignored:
                sys.settrace(None)  # so that it gets to its answer at full speed
            frame.f_trace_lines = False
            return self.answered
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

    def __call__(self, frame: FrameType, event: str, value: object) -> "_Frame":
        call = self.call
        numbers = _numbers_in(frame) if self._watcher.wants_numbers else self._numbers
        if numbers != self._numbers and self._changes < _MOST_CHANGES:
            for name, number in numbers.items() - self._numbers.items():
                self._watcher.report(Change(call.function, call.number, name, self._line, number))
            self._numbers = numbers
            self._changes += 1
            if self._changes == _MOST_CHANGES:  # a loop that may never end
                self._watcher.report(Enough(call.function))
                frame.f_trace_lines = False
        self._line = frame.f_lineno
        if event == "line":
            self._watcher.report(Ran(call.function, call.number, _spot_of(frame)))
        else:
            self._watcher.answered(frame, event, value)
        if event == "return" and call.number < _PATIENCE and not frame.f_code.co_flags & CO_GENERATOR:
            holders = self._watcher.holders_in(frame)
            changed = {name for name, copy in call.holders.items() if holders.get(name) != copy}
            self._watcher.report(Unrestored(call.function, changed))
        return self


def _spot_of(frame: FrameType) -> Spot:
    return Spot(frame.f_code.co_filename, frame.f_lineno, frame.f_code.co_name)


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
    if depth or (items and isinstance(items[0], list | tuple) and len(items[0]) > 2):
        del items[n + 2 :]  # a grid may be larger than the board
    return tuple([item if type(item) is int else _copied(item, n, depth + 1) for item in items])
