"""The untimed checks, as jobs for a child process: the audit of a backend, and the contrast of formulations.

Every worker imports this module, so what decides on these checks and stores them is apart, in auditor.py.
"""

import gc
import signal
import tracemalloc
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from hashlib import blake2b
from itertools import zip_longest
from reprlib import repr as brief
from time import monotonic
from typing import Any

from experiments.isolation.backend import Backend
from experiments.isolation.channel import Channel, Failure
from experiments.isolation.pool import Pool
from experiments.isolation.worker import Limits
from experiments.records import MOST_AUDITED, Audit, Contrast, Exhibit
from experiments.tasks import Count, Task
from solvers.errors import BadAnswer
from solvers.interface import Search
from solvers.modelling.checker import Witnessed
from solvers.modelling.model import Model
from solvers.problem import Problem, Solution
from solvers.unread import Printed, UnreadProblem
from solvers.validation import as_integer_rows, as_integers

LEAST_AUDIT_SECONDS = 10.0
AUDIT_TIME_FACTOR = 3
LONGEST_KEPT = 2000  # entries in a solution that is stored as an example
SAMPLE_SECONDS = 1.0  # for the first solutions of a listing that is known to be too long
_LONGEST_SAMPLE_CHECK = 3.0  # seconds
_PROGRESS_STEP = 100  # solutions

SAMPLE = 100  # a contrast checks this many solutions of one kind, since more would probably show nothing new


class _Ended(Exception):
    """Ends the listing early: at its first fault, or when it is too long."""

    def __init__(self, record: Audit) -> None:
        self.record = record


@dataclass
class AuditJob:
    """Lists a backend's solutions, checks each one, and hashes the set. It sends `record` filled in.

    Before that it sends how many solutions have passed, and with `return_set` the solutions too, so that this much
    is known even if it is killed.
    """

    problem: Problem
    task: Task
    record: Audit
    seed: int = 0
    heap: bool = False  # also measure the peak of Python's heap while counting
    return_set: bool = False
    sample: bool = False  # stop SAMPLE_SECONDS after the first solution
    _unsent: list[Solution] = field(default_factory=list)
    _first_at: float = 0.0

    def __call__(self, backend: Backend, channel: Channel) -> None:
        solver, _ = backend.create(threads=1, seed=self.seed)
        if self.task.listing.ability not in solver.tasks:
            raise Failure("unsupported", "it only counts")
        channel.send(clock="start")
        seen: dict[Solution, None] = {}  # a set that keeps its order
        try:
            self.task.listing.perform(solver, self.problem, partial(self._examine, seen, channel))
            record = replace(self.record, listed=len(seen), digest=digest(list(seen)))
            if isinstance(self.problem, UnreadProblem) and self.problem.has_floats:  # each solver rounds in its own way
                record = replace(record, digest=None)
        except _Ended as ended:
            record = ended.record
        if seen and not record.fault:
            record = with_example(record, self.problem, next(iter(seen)))
        record = replace(record, checked=len(seen))
        self._send_progress(len(seen), channel)
        if self.heap and record.listed is not None:
            channel.send(record, "start")
            Count().perform(solver, self.problem, on_prepared=_start_tracing)
            record = replace(record, heap_bytes=tracemalloc.get_traced_memory()[1])
        channel.send(record)

    def _examine(self, seen: dict[Solution, None], channel: Channel, given: Solution) -> None:
        solution = canonical(given)
        if reason := self.problem.violation(given):
            raise _Ended(with_example(self.record, self.problem, solution, fault="invalid", message=reason))
        if solution in seen:
            raise _Ended(with_example(self.record, self.problem, solution, fault="repeated"))
        seen[solution] = None
        if self.return_set:
            self._unsent.append(solution)
        if len(seen) == 1:
            self._first_at = monotonic()
        if len(seen) > MOST_AUDITED or (self.sample and monotonic() > self._first_at + SAMPLE_SECONDS):
            raise _Ended(replace(self.record, status="skipped", message=f"more than {MOST_AUDITED:,} solutions"))
        if len(seen) < _PROGRESS_STEP or len(seen) % _PROGRESS_STEP == 0:
            self._send_progress(len(seen), channel)

    def _send_progress(self, checked: int, channel: Channel) -> None:
        channel.send(checked)
        if self._unsent:
            channel.send(self._unsent)
            self._unsent = []


def _start_tracing(search: Search) -> Search:
    gc.collect()  # empties the free lists, whose memory would be reused without being traced
    tracemalloc.start()
    return search


def untimed_limits(limits: Limits) -> Limits:
    """Checking takes longer than counting, so it gets more time."""
    return replace(limits, seconds=limits.seconds and max(LEAST_AUDIT_SECONDS, AUDIT_TIME_FACTOR * limits.seconds))


def audit(pool: Pool, backend: Backend, job: AuditJob, limits: Limits) -> tuple[Audit, list[Solution]]:
    """The record, and the solutions if they were asked for. Running out of time is no fault."""
    record = job.record
    solutions: list[Solution] = []
    try:
        for message in pool.run(backend, partial(job, backend), untimed_limits(limits), job.problem):
            if isinstance(message, int):
                record = replace(record, checked=message)
            elif isinstance(message, list):
                solutions += message
            else:
                record = message
    except Failure as failure:
        if failure.status == "error":
            return replace(record, status="error", message=failure.message), solutions
        if record.listed is None:
            return replace(record, status="skipped", message=failure.message), solutions
    return record, solutions


def check_sample(problem: Problem, sample: Sequence[Solution]) -> None:
    """Raise BadAnswer if a count has taken in an invalid solution, or one twice. It runs in a job's main thread.

    To check a solution that shows only its outputs takes a search, so an alarm ends a check that takes too long.
    """

    def give_up(*_: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGALRM, give_up)
    signal.setitimer(signal.ITIMER_REAL, _LONGEST_SAMPLE_CHECK)
    seen = set()
    try:
        with suppress(TimeoutError):
            for given in sample:
                solution = canonical(given)
                if reason := problem.violation(given):
                    raise BadAnswer(f"it counted an invalid solution, {brief(solution)}: {reason}")
                if solution in seen:
                    raise BadAnswer(f"it counted the solution {brief(solution)} twice")
                seen.add(solution)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def canonical(solution: Any) -> Any:
    """Tuples of built-in ints, whatever sequences a backend used; or, for anything else, its repr."""
    if isinstance(solution, Printed):  # we made it, and it must keep its objective
        return solution
    numbers = as_integers(solution)
    return numbers if numbers is not None else as_integer_rows(solution) or brief(solution)


def portable(solution: Any) -> Any:
    """The canonical form, keeping any hidden values: without them the checker would have to search for some."""
    plain = canonical(solution)
    if not isinstance(solution, Witnessed) or isinstance(plain, str):
        return plain
    witnessed = Witnessed(plain)
    witnessed.assignment = as_integers(solution.assignment) or ()
    return witnessed


def digest(solutions: Sequence[Solution]) -> str:
    """The same for the same solutions in any order."""
    return blake2b(repr(sorted(solutions)).encode(), digest_size=16).hexdigest()


def with_example(record: Audit, problem: Problem, solution: Any, **changes: Any) -> Audit:
    """The record, with a solution stored and drawn in it."""
    if len(solution) > LONGEST_KEPT:
        return replace(record, solution=brief(solution), **changes)
    drawing = drawing_of(problem, solution)
    picture = problem.picture(solution) if drawing else None
    return replace(record, solution=solution, picture=asdict(picture) if picture else None, drawing=drawing, **changes)


def drawing_of(problem: Problem, solution: Any) -> str | None:
    """None for an invalid solution that does not fit the board."""
    with suppress(LookupError, TypeError, ValueError):
        return None if isinstance(solution, str) else problem.draw(solution)
    return None


@dataclass
class ContrastJob:
    """Checks the solutions of each formulation against the constraints of the others.

    It sends each exhibit as it is found, and how many solutions it has checked.
    """

    models: Mapping[str, Model]
    listed: Mapping[str, set[Solution]]  # valid solutions of each formulation, from any backend
    digests: Mapping[str, set[str]]  # of the listings among those that came to their end
    task: Task
    thorough: bool  # whether a solution may be hiding among those that could not be compared as sets

    def __call__(self, channel: Channel) -> None:
        channel.send(clock="start")
        patterns = set()
        for checked, solution in enumerate(self._candidates(), 1):
            exhibit = self._exhibit(solution)
            pattern = tuple(exhibit.allowed.items()), tuple(exhibit.absent_from)
            if pattern not in patterns:
                patterns.add(pattern)
                channel.send(self._drawn(exhibit))
            channel.send(checked)

    def _candidates(self) -> Iterator[Solution]:
        """Solutions are of one kind if the same formulations listed them. The kinds take turns."""
        kinds: dict[frozenset[str], list[Solution]] = {}
        for solution in sorted(set().union(*self.listed.values())):
            holders = frozenset(name for name in self.models if solution in self.listed[name])
            kinds.setdefault(holders, []).append(solution)
        queues = [solutions[: self._how_many(holders)] for holders, solutions in kinds.items()]
        for turn in zip_longest(*queues):
            yield from (solution for solution in turn if solution is not None)

    def _how_many(self, holders: frozenset[str]) -> int | None:
        """How many to check of the solutions that these formulations listed. None means all of them."""
        others = self.models.keys() - holders
        if not others and not self.task.improves:
            return 0
        if self.thorough and any(not self.digests[name] and not self.models[name].breaks_symmetry for name in others):
            return None
        return SAMPLE

    def _exhibit(self, solution: Solution) -> Exhibit:
        exhibit = Exhibit(solution=solution, allowed={}, forbidden={}, absent_from=[])
        for name, model in self.models.items():
            is_listed = solution in self.listed[name]
            if not is_listed and (reason := model.violation(solution)):
                exhibit.forbidden[name] = reason
            elif not self.task.improves:
                exhibit.allowed[name] = None
                if not is_listed:
                    exhibit.absent_from += sorted(self.digests[name])
            elif (objective := model.objective_of(solution)) is None:
                exhibit.forbidden[name] = "the objective is undefined for it"
            else:
                exhibit.allowed[name] = objective
        return exhibit

    def _drawn(self, exhibit: Exhibit) -> Exhibit:
        if len(exhibit.solution) > LONGEST_KEPT:
            return replace(exhibit, solution=brief(exhibit.solution))
        owner = next(name for name in self.models if exhibit.solution in self.listed[name])
        return replace(exhibit, drawing=drawing_of(self.models[owner], exhibit.solution))


def contrast(pool: Pool, host: Backend, job: ContrastJob, record: Contrast, limits: Limits) -> Contrast:
    """`record`, filled in. The job runs in a worker of `host`, but does not use that backend."""
    try:
        for message in pool.run(host, job, untimed_limits(limits), None):
            if isinstance(message, Exhibit):
                record = replace(record, exhibits=[*record.exhibits, message])
            else:
                record = replace(record, checked=message)
    except Failure as failure:
        return replace(record, message=failure.message)
    return record
