"""`solve` and `count` on a bundle of Sudoku: one job answers thousands, on every thread.

That job only ever reports answers. A puzzle that is slow, passes a limit or fails is handed back to be run alone,
so limits, progress and errors are the business of batch.py for every instance.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import psutil

from experiments.isolation.backend import Backend
from experiments.isolation.channel import Channel, Failure
from experiments.isolation.pool import Pool
from experiments.records import Answer
from experiments.running.chunk import Request
from experiments.tasks import Count, Solve, Task
from experiments.tasks.task import Outcome
from solvers.formats.bundle import CELLS, Bundle
from solvers.formats.instance import Instance

Event = TypeVar("Event")

_HANDED_BACK = 16  # puzzles at a time, since a hard one often has hard neighbours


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
    """It sends the backend's options, and then the tallies of as many of the first puzzles as it can answer at once."""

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
        limits.enforce(0.0, psutil.Process().memory_info().rss)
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
        """Wait for it. Nothing is passed on from the first solution that breaks the rules."""
        [(*columns, grids)] = self._messages
        count = len(columns[0])
        if grids:
            from solvers.problems.sudoku_bulk import leading_solutions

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
        self._has_failed = False  # as under a tight memory limit, which every later bundle would pass too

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
