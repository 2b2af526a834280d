"""The untimed pass: list a backend's solutions, check each by the rules, and digest the set."""

import gc
import tracemalloc
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from hashlib import blake2b
from reprlib import repr as brief
from typing import Any

from experiments.isolation.backend import Backend
from experiments.isolation.channel import Channel, Failure
from experiments.isolation.pool import Pool
from experiments.isolation.worker import Limits
from experiments.records import MOST_AUDITED, Audit
from experiments.tasks import Count, Task
from solvers.interface import Search
from solvers.problem import Problem, Solution
from solvers.validation import as_integer_rows, as_integers

LEAST_AUDIT_SECONDS = 10.0
AUDIT_TIME_FACTOR = 3
_LONGEST_KEPT = 2000  # entries in a solution that is stored as an example


class _Faulty(Exception):
    """Ends the listing at its first fault."""

    def __init__(self, record: Audit) -> None:
        self.record = record


@dataclass
class AuditJob:
    """The job. It sends `record` filled in, with the solutions too if `return_set`."""

    problem: Problem
    task: Task
    record: Audit
    seed: int = 0
    heap: bool = False  # also measure the peak of Python's heap while counting
    return_set: bool = False

    def __call__(self, backend: Backend, channel: Channel) -> None:
        solver, _ = backend.create(threads=1, seed=self.seed)
        if self.task.listing.ability not in solver.tasks:
            raise Failure("unsupported", "it only counts")
        channel.send(clock="start")
        seen: dict[Solution, None] = {}  # a set that keeps its order
        try:
            self.task.listing.perform(solver, self.problem, partial(self._examine, seen))
            record = replace(self.record, listed=len(seen), digest=digest(list(seen)))
            if seen:
                record = with_example(record, self.problem, next(iter(seen)))
        except _Faulty as faulty:
            record = faulty.record
        if self.heap:
            channel.send(clock="start")
            Count().perform(solver, self.problem, on_prepared=_start_tracing)
            record = replace(record, heap_bytes=tracemalloc.get_traced_memory()[1])
        channel.send((record, list(seen) if self.return_set else []))

    def _examine(self, seen: dict[Solution, None], given: Solution) -> None:
        solution = canonical(given)
        if reason := self.problem.violation(given):
            raise _Faulty(with_example(self.record, self.problem, solution, fault="invalid", message=reason))
        if solution in seen:
            raise _Faulty(with_example(self.record, self.problem, solution, fault="repeated"))
        if len(seen) > 2 * MOST_AUDITED:
            raise Failure("error", "it lists far more solutions than it counts")
        seen[solution] = None


def _start_tracing(search: Search) -> Search:
    gc.collect()  # empties the free lists, whose memory would be reused without being traced
    tracemalloc.start()
    return search


def audit(pool: Pool, backend: Backend, job: AuditJob, limits: Limits) -> tuple[Audit, list[Solution]]:
    """Checking takes longer than counting, so it gets more time; running out of it is no fault."""
    seconds = limits.seconds and max(LEAST_AUDIT_SECONDS, AUDIT_TIME_FACTOR * limits.seconds)
    try:
        [result] = pool.run(backend, partial(job, backend), replace(limits, seconds=seconds), job.problem)
    except Failure as failure:
        crashed = failure.status == "error"
        return replace(job.record, status="error" if crashed else "skipped", message=failure.message), []
    return result[0], result[1]


def canonical(solution: Any) -> Any:
    """Tuples of built-in ints, whatever sequences a backend used; or, for anything else, its repr."""
    numbers = as_integers(solution)
    return numbers if numbers is not None else as_integer_rows(solution) or brief(solution)


def digest(solutions: Sequence[Solution]) -> str:
    """The same for the same solutions in any order."""
    return blake2b(repr(sorted(solutions)).encode(), digest_size=16).hexdigest()


def with_example(record: Audit, problem: Problem, solution: Any, **changes: Any) -> Audit:
    """The record, with a solution stored and drawn in it."""
    if len(solution) > _LONGEST_KEPT:
        return replace(record, solution=brief(solution), **changes)
    drawing = drawing_of(problem, solution)
    picture = problem.picture(solution) if drawing else None
    return replace(record, solution=solution, picture=asdict(picture) if picture else None, drawing=drawing, **changes)


def drawing_of(problem: Problem, solution: Any) -> str | None:
    """None for an invalid solution that does not fit the board."""
    with suppress(LookupError, TypeError, ValueError):
        return None if isinstance(solution, str) else problem.draw(solution)
    return None
