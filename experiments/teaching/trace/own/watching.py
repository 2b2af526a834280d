"""Runs a user's solver in a child process, and collects what was seen of it, its answer, and the hints on that."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from experiments.analysis.verdict import Finding
from experiments.isolation.asking import Questions, answers
from experiments.isolation.backend import Backend
from experiments.isolation.channel import Channel, Failure
from experiments.isolation.pool import Pool
from experiments.isolation.worker import Limits
from experiments.teaching.check import hints
from experiments.teaching.check.attempts import Attempt, attempt_of
from experiments.teaching.check.diagnosis import fault_in
from experiments.teaching.check.trials import Trial
from experiments.teaching.trace.own.calls import Call, Change, Enough, Event, Ran, Unrestored, Watchable, Watcher
from solvers import KnightsTour, Queens
from solvers.errors import InputError, Unsupported
from solvers.formats.files import TextFile
from solvers.submissions.backend import Submission


@dataclass
class Run:
    """All that was seen of one call of a solver."""

    options: dict[str, Any] = field(default_factory=dict)
    events: dict[str, list[Call | Change | Ran]] = field(default_factory=dict)  # by function
    unfinished: set[str] = field(default_factory=set)  # the functions that were not watched to the end
    unrestored: dict[str, set[str]] = field(default_factory=dict)  # by function, what its calls leave changed
    attempt: Attempt | None = None
    failure: Failure | None = None
    hints: list[str] = field(default_factory=list)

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

    def recursive_calls(self) -> dict[str, list[Call]]:
        """The calls of each function that calls itself."""
        calls = {function: [e for e in events if isinstance(e, Call)] for function, events in self.events.items()}
        return {function: each for function, each in calls.items() if any(call.parent is not None for call in each)}

    def saw_all_of(self, function: str) -> bool:
        return not self.failure and function not in self.unfinished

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
    problem: Watchable
    most_calls: int

    def __call__(self, channel: Channel) -> None:
        assert self.backend.file
        channel.send(clock="start")
        solver, options = self.backend.create(threads=1)
        channel.send(options)
        watcher = Watcher(self.backend.file, self.problem, self.most_calls, channel.send)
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


def run_watched(backend: Backend, problem: Watchable, limits: Limits, most_calls: int) -> Run:
    """Run a user's solver under `limits`, and record up to `most_calls` calls of each recursive function.

    Raises InputError if the solver cannot be asked for this board.
    """
    run = Run()
    try:
        with Pool("nothing", warm_outsiders=False, timeout=limits.seconds) as pool:
            for message in pool.run(backend, Watched(backend, problem, most_calls), limits, None):
                run.take(message)
            if run.attempt and run.finding:
                run.hints = _hints_for(run.attempt, pool, backend, limits)
    except Failure as failure:
        if failure.bad_input:
            raise InputError(failure.message) from None
        if failure.status == "unsupported":
            raise InputError(f"{backend.label} {failure.message}") from None
        run.failure = failure
    if run.attempt and (own := run.attempt.problem) != problem:
        if not isinstance(own, Queens):
            raise InputError(f"{backend.label} takes no input, and solves a {own.name} {own.label} that is fixed in it")
        raise InputError(f"{backend.label} has N={own.label} fixed in it: use cpbench trace queens {own.label}")
    return run


def _hints_for(attempt: Attempt, pool: Pool, backend: Backend, limits: Limits) -> list[str]:
    """What `check` says of a wrong answer. For queens it asks again, on the board that tells the usual slips apart."""
    if isinstance(attempt.problem, KnightsTour):
        missing = hints.unlisted_moves(TextFile(str(backend.file), Path()).whole())
        return list(map(hints.missing_move, missing[:1]))
    if not isinstance(attempt.problem, Queens) or attempt.is_fixed or attempt.kind in ("silent", "unreadable"):
        return hints.in_attempt(attempt, Trial(attempt.problem, attempt.problem.label))
    with suppress(Failure):
        [probe] = answers(pool, backend, [partial(attempt_of, problem=hints.PROBE)], limits, like=None)
        return list(hints.in_probe(probe))
    return []
