"""`solve` and `count` on a bundle of Sudoku: one job answers thousands on every thread, and `printed` writes them out.

That job only ever reports answers. A puzzle that is slow, passes a limit or fails is handed back to be run alone,
so batch.py deals with limits, progress and errors for every instance.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, NamedTuple, TypeVar

import psutil

from experiments.isolation.backend import Backend
from experiments.isolation.channel import Channel, Failure
from experiments.isolation.pool import Pool
from experiments.records import Answer
from experiments.running.chunk import Request
from experiments.tasks import Count, Solve, Task
from experiments.tasks.task import Outcome
from experiments.units import format_seconds
from solvers.formats.bundle import CELLS, Bundle, leading_solutions
from solvers.formats.instance import Instance, Note

Event = TypeVar("Event")

_HANDED_BACK = 16  # puzzles at a time, since a hard one often has hard neighbours

_GAP = "\0"  # marks where a value is filled in; no label or option has one
_ANY_GRID = ((1,) * 9,) * 9
_AS_FIGURES = bytes.maketrans(bytes(range(10)), b"0123456789")
_BELOW_1000 = [str(number) for number in range(1000)]
_LAST_THREE = [figures.zfill(3) for figures in _BELOW_1000]
_MOST_REMEMBERED = 2**15
_ROWS_AT_ONCE = 200  # a much longer text would outgrow the processor's cache


def takes_bundles(backends: Sequence[Backend], request: Request) -> bool:
    """Whether this job can be done on a bundle."""
    is_compiled = [backend.family for backend in backends] == ["compiled"]
    is_brief = isinstance(request.task, Count) or request.task == Solve(limit=1)
    return is_compiled and is_brief and not request.long_count


class Answers(NamedTuple):
    """The answers to a bundle, with an item of each sequence for each puzzle."""

    bundle: Bundle
    backend: str
    options: dict[str, Any]
    found: Sequence[int]
    nodes: Sequence[int]
    build_nanoseconds: Sequence[int]
    solve_nanoseconds: Sequence[int]
    nanoseconds: Sequence[int]  # the two together
    grids: bytes  # for `solve`: the 81 digits of each puzzle's solution, checked; zeros if it has none

    def unsolvable(self) -> list[int]:
        """The places of the puzzles that have no solution."""
        if all(self.found):
            return []
        return [index for index, found in enumerate(self.found) if not found]

    def typical(self, task: Task, found: int) -> Answer:
        """The answer to any puzzle with this many solutions, but for its label, its times and its nodes."""
        fields = task.fields_of(Outcome(found, 0.0, 0.0, {}))
        return Answer(problem="sudoku", instance="", backend=self.backend, options=self.options, **fields)


@dataclass
class _Job:
    """Sends the backend's options, and then the tallies of as many of the first puzzles as it can answer quickly."""

    backend: Backend
    cells: bytes
    request: Request

    def __call__(self, channel: Channel) -> None:
        _, options = self.backend.create(**self.request.settings)
        channel.send(options)
        from solvers.backends.compiled.sudoku_bulk import answer_leading

        task = self.request.task
        limits = self.request.limits
        tallies = answer_leading(self.cells, task.limit, task.shows_solutions, limits.seconds, options["threads"])
        limits.enforce(psutil.Process().memory_info().rss)
        channel.send(tuple(tallies))  # its own class would make the harness import Numba


class _Running:
    """A job that has been started."""

    def __init__(self, pool: Pool, request: Request, bundle: Bundle, backend: Backend) -> None:
        self.bundle = bundle
        self.backend = backend
        job = _Job(backend, bundle.cells, request)
        self._messages = pool.run(backend, job, request.limits, bundle.first.problem, in_server=True)
        self._options = next(self._messages)

    def answers(self) -> Answers:
        """Wait for the job. Its answers are cut off at the first solution that the solution checker rejects."""
        [(*columns, grids)] = self._messages
        count = len(columns[0])
        if grids:
            count = leading_solutions(self.bundle.cells[: len(grids)], grids, columns[0])
        found, nodes, build, solve, total = (column[:count] for column in columns)
        answered, _ = self.bundle.split(count)
        grids = grids[: CELLS * count]
        return Answers(answered, self.backend.label, self._options, found, nodes, build, solve, total, grids)


class Bundler(Generic[Event]):
    """Keeps one bundle in the worker, while the one before is printed and the one after is read."""

    def __init__(self, pool: Pool, request: Request, alone: Callable[[list[Instance], Backend], Iterator[Event]]):
        """`alone` answers the puzzles that are handed back."""
        self._pool = pool
        self._request = request
        self._alone = alone
        self._running: _Running | None = None
        self._has_failed = False  # one failure ends bundling: a memory limit, say, would stop every later bundle too

    def add(self, bundle: Bundle, backend: Backend) -> Iterator[Answers | Event]:
        """Start on a bundle, and yield the answers to the one before."""
        earlier = self._running
        answers = self._collect()
        if earlier and answers and len(answers.bundle) == len(earlier.bundle):
            self._start(bundle, backend)
            yield answers
        else:
            if earlier:
                yield from self._complete(earlier.bundle, earlier.backend, answers)
            self._start(bundle, backend)
        if not self._running:
            yield from self._complete(bundle, backend, None)

    def finish(self) -> Iterator[Answers | Event]:
        """The answers to the bundle that was added last."""
        if running := self._running:
            yield from self._complete(running.bundle, running.backend, self._collect())

    def _complete(self, bundle: Bundle, backend: Backend, answers: Answers | None) -> Iterator[Answers | Event]:
        """All the answers to a bundle, given those from its first job. None stands for a job that failed."""
        while answers:
            if answers.found:
                _, bundle = bundle.split(len(answers.found))
                yield answers
            else:
                hard, bundle = bundle.split(_HANDED_BACK)
                yield from self._alone(list(hard.instances()), backend)
            if not bundle:
                return
            self._start(bundle, backend)
            answers = self._collect()
        yield from self._alone(list(bundle.instances()), backend)

    def _start(self, bundle: Bundle, backend: Backend) -> None:
        if self._has_failed:
            return
        try:
            self._running = _Running(self._pool, self._request, bundle, backend)
        except Failure:
            self._has_failed = True

    def _collect(self) -> Answers | None:
        running = self._running
        self._running = None
        try:
            return running.answers() if running else None
        except Failure:
            self._has_failed = True
            return None


def printed(answers: Answers, task: Task, as_json: bool, printable: Callable[[str], str]) -> Iterator[str | Note]:
    """In pieces, just what answering each puzzle alone would print. A Note says why a puzzle's givens clash.

    `printable` makes a user's text safe for a terminal. Formatting a line takes as long as solving an easy puzzle,
    so one answer is written in the usual way, and the others are joined from pieces of it.
    """
    if as_json:
        rows = _as_json(answers, task)
    else:
        rows = _as_text(answers, task, printable)
    done = 0
    for index in answers.unsolvable():
        instance = answers.bundle.instance(index)
        if clash := instance.problem.clash():
            yield from rows.text(done, index)
            done = index
            yield Note(f"{instance.problem.name} {instance.label}: {clash}")
    yield from rows.text(done, len(answers.found))


class _Rows:
    """Rows of text, given by their columns. A column that is a string is the same in every row."""

    def __init__(self, count: int, *columns: str | Iterable[str]) -> None:
        self._width = len(columns)
        self._pieces = [column if isinstance(column, str) else "" for column in columns] * count
        for place, column in enumerate(columns):
            if not isinstance(column, str):
                self._pieces[place :: self._width] = column

    def text(self, start: int, stop: int) -> Iterator[str]:
        """The rows in this range, a few hundred at a time."""
        for first in range(start, stop, _ROWS_AT_ONCE):
            last = min(first + _ROWS_AT_ONCE, stop)
            yield "".join(self._pieces[first * self._width : last * self._width])


class _Texts(dict[int, str]):
    """The text for each number, made when it is first asked for."""

    def __init__(self, write: Callable[[int], str]) -> None:
        self._write = write

    def __missing__(self, number: int) -> str:
        if len(self) == _MOST_REMEMBERED:
            self.clear()
        self[number] = self._write(number)
        return self[number]

    def of(self, numbers: Iterable[int]) -> Iterator[str]:
        return map(self.__getitem__, numbers)


_IN_WORDS = _Texts(lambda nanoseconds: f"{format_seconds(nanoseconds / 1e9)})\n")


@cache
def _in_seconds(ending: str) -> _Texts:
    return _Texts(lambda nanoseconds: f"{nanoseconds / 1e9}{ending}")


@cache
def _in_figures(ending: str) -> _Texts:
    return _Texts(lambda number: f"{number}{ending}")


def _by_count(answers: Answers, write: Callable[[int], str]) -> str | Iterable[str]:
    """A column that depends on the number of solutions, which most files have the same throughout."""
    found = answers.found
    if found[1:] == found[:-1]:
        return write(found[0])
    return _Texts(write).of(found)


def _as_text(answers: Answers, task: Task, printable: Callable[[str], str]) -> _Rows:
    """For each puzzle: its solution if that is shown, and the line with its answer."""

    def in_words(found: int) -> str:
        return printable(f": {task.in_words(answers.typical(task, found))} ({answers.backend}, ")

    bundle = answers.bundle
    columns: list[Iterable[str]] = []
    if task.shows_solutions:
        columns.append(_filled_in(bundle.first.problem.draw(_ANY_GRID) + "\n\n", answers))
    columns += _numbered(printable(f"sudoku {bundle.name}:"), bundle.lines)
    columns.append(_by_count(answers, in_words))
    columns.append(_IN_WORDS.of(answers.nanoseconds))
    return _Rows(len(bundle), *columns)


def _as_json(answers: Answers, task: Task) -> _Rows:
    """For each puzzle, a line with its object. Of what stands around the gaps, only one piece depends on the count."""
    bundle = answers.bundle
    opening, _, before_solve, before_nodes, *closing = _frame(answers, task, answers.found[0])
    name = json.dumps(f"{bundle.name}:").removesuffix('"')
    counts = _by_count(answers, lambda found: '"' + _frame(answers, task, found)[1])
    columns: list[Iterable[str]] = [*_numbered(opening + name, bundle.lines), counts]
    columns.append(_in_seconds(before_solve).of(answers.build_nanoseconds))
    columns.append(_in_seconds(before_nodes).of(answers.solve_nanoseconds))
    columns.append(_in_figures(closing[0]).of(answers.nodes))
    if task.shows_solutions:
        grids = _filled_in(json.dumps(_ANY_GRID), answers)
        before_values, ending = closing[1:]
        key = f'{before_values}{{"{bundle.first.problem.solution_name}": '
        columns += [grids, _by_count(answers, lambda found: key if found else f"{before_values}null")]
        columns += [grids, _by_count(answers, lambda found: f"}}{ending}" if found else ending)]
    return _Rows(len(bundle), *columns)


def _frame(answers: Answers, task: Task, found: int) -> list[str]:
    """The pieces of an object that stand around its label, its two times, its nodes, any solution and its values."""
    record = vars(answers.typical(task, found))
    record |= {"instance": _GAP, "build_seconds": _GAP, "solve_seconds": _GAP, "statistics": {"nodes": _GAP}}
    if task.shows_solutions:
        record |= {"solutions": [_GAP], "values": _GAP}
    return (json.dumps(record) + "\n").split(json.dumps(_GAP))


def _numbered(prefix: str, lines: list[range]) -> tuple[list[str], list[str]]:
    """The prefix and each line's number, as two columns: up to the thousands, and the last three figures."""
    heads: list[str] = []
    tails: list[str] = []
    for stretch in lines:
        for thousands in range(stretch[0] // 1000, stretch[-1] // 1000 + 1):
            base = 1000 * thousands
            endings = _LAST_THREE if thousands else _BELOW_1000
            taken = endings[max(stretch.start - base, 0) : stretch.stop - base]
            heads += [f"{prefix}{thousands or ''}"] * len(taken)
            tails += taken
    return heads, tails


def _filled_in(drawing: str, answers: Answers) -> list[str]:
    """For each puzzle, the drawing of _ANY_GRID with its solution's digits; or nothing if it has no solution."""
    length = len(drawing)
    places = [place for place, character in enumerate(drawing) if character == "1"]
    filled = []
    for first in range(0, len(answers.grids), CELLS * _ROWS_AT_ONCE):
        figures = answers.grids[first : first + CELLS * _ROWS_AT_ONCE].translate(_AS_FIGURES)
        drawings = bytearray(drawing.encode()) * (len(figures) // CELLS)
        for cell, place in enumerate(places):
            drawings[place::length] = figures[cell::CELLS]
        text = drawings.decode()
        filled += [text[start : start + length] for start in range(0, len(text), length)]
    for index in answers.unsolvable():
        filled[index] = ""
    return filled
