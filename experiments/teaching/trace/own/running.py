"""Run a user's solver in a child process, judge its answer as `check` does, and only then look for a faulty step."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from experiments.analysis.verdict import Finding
from experiments.isolation.backend import Backend
from experiments.isolation.channel import Channel, Failure
from experiments.isolation.pool import Pool
from experiments.isolation.worker import Limits
from experiments.teaching.check.attempt import Attempt, Attempts
from experiments.teaching.check.diagnosis import fault_in
from experiments.teaching.trace.own.watching import Call, Change, Enough, Event, Unrestored, Watcher
from solvers import Queens
from solvers.errors import InputError, Unsupported
from solvers.submissions.backend import Submission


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
        return bool(
            self.failure and self.finding and self.finding.text in ("SystemExit", "SystemExit: 0", "SystemExit: None")
        )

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
        attempt = Attempts(self.backend, [self.problem])
        if isinstance(solver, Submission):
            with watcher.watching():
                attempt(channel)
            return
        # An attempt asks a Solver twice, for its solutions and for its count.
        with watcher.watching():
            try:
                list(solver.solutions(self.problem))
            except Unsupported:
                with suppress(Unsupported):
                    solver.count(self.problem)
        attempt(channel)


def run_watched(backend: Backend, problem: Queens, limits: Limits, most_calls: int) -> Run:
    """Raises InputError if the solver cannot be asked for this board."""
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
