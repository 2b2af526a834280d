"""The job's side of a time limit: a search that is cut short still says how far it got, and what it used."""

import math
import signal
from collections.abc import Callable
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

from experiments.isolation.backend import Backend, plain_data
from experiments.isolation.channel import Channel, Clock, Failure
from experiments.isolation.worker import Limits, cpu_seconds, peak_memory
from experiments.tasks.task import Outcome, Task
from solvers.backends.programs.command_line import CommandLine
from solvers.errors import GaveUp
from solvers.interface import Search, Solver, found_by
from solvers.problem import Problem, Solution
from solvers.stopwatch import STOPWATCH, Stopwatch, TimeUp

_NEARLY = 0.9  # a program that was told the limit, and stops after this share of it, has stopped because of it


@dataclass
class _Pass:
    """What is known of the search in hand."""

    began_cpu: float
    search: Search | None = None
    build_seconds: float | None = None
    found: int = 0
    is_interruptible: bool = True


@dataclass
class Timekeeper:
    """Performs tasks under the time limit.

    The harness interrupts a search in this process with SIGINT. An outside program has a clock of its own, and is
    stopped by the thread that watches it; the harness then limits only our work for it.
    """

    backend: Backend
    channel: Channel
    limit: float | None
    stopwatch: Stopwatch = field(default_factory=Stopwatch)
    _pass: _Pass = field(default_factory=lambda: _Pass(0.0, is_interruptible=False))

    def __post_init__(self) -> None:
        self.times_program = self.backend.capabilities.starts_program
        self.clock: Clock = "program" if self.times_program else "start"  # what starts the harness's clock
        signal.signal(signal.SIGINT, self._interrupt)

    def _interrupt(self, *_: object) -> None:
        """Half a message would garble the rest. The signal comes again, so it can be passed over."""
        if self._pass.is_interruptible:
            self.stopwatch.is_up = True
            if not self.channel.is_sending:
                self._pass.is_interruptible = False
                raise TimeUp

    def perform(
        self,
        task: Task,
        solver: Solver,
        problem: Problem,
        on_solution: Callable[[Solution], None],
        on_prepared: Callable[[Search], Search] = lambda search: search,
    ) -> Outcome:
        """As `task.perform`. If the search passes the limit or gives up, the Failure has what was measured."""
        knows_limit = self.times_program and isinstance(solver, CommandLine) and "timeout" in solver.given()
        stopwatch = self.stopwatch = Stopwatch(self.limit or math.inf, program_knows_limit=knows_limit)
        token = STOPWATCH.set(stopwatch)
        this = self._pass = _Pass(cpu_seconds())

        def prepared(search: Search) -> Search:
            this.build_seconds = perf_counter() - stopwatch.began
            this.search = on_prepared(search)
            return this.search

        def take(solution: Solution) -> None:
            if stopwatch.is_up and not self.times_program:  # a program may print its best only when it is stopped
                raise TimeUp
            paused = perf_counter()
            this.found += 1
            on_solution(solution)
            stopwatch.began += perf_counter() - paused

        try:
            try:
                outcome = task.perform(solver, problem, take, prepared)
            finally:
                this.is_interruptible = False
                STOPWATCH.reset(token)
        except Failure:
            raise
        except TimeUp:
            raise self._timed_out(task) from None
        except Exception as error:
            if self._is_late():  # whatever it says once it is cut short is no fault of its own
                raise self._timed_out(task) from None
            if not isinstance(error, GaveUp):
                raise
            if knows_limit and stopwatch.program_seconds >= _NEARLY * stopwatch.limit:
                raise self._timed_out(task) from None
            seconds = perf_counter() - stopwatch.began
            if self._ran_program:
                seconds = stopwatch.program_seconds
            raise Failure("gave-up", str(error), measured=self._measured(task, seconds)) from None
        if self._ran_program:
            building = self._building_within(stopwatch.program_seconds)
            outcome = outcome._replace(build_seconds=building, solve_seconds=stopwatch.program_seconds - building)
        if self._is_late() or (outcome.seconds > stopwatch.limit and not self.times_program):
            raise self._timed_out(task)
        return outcome

    def usage(self) -> dict[str, Any]:
        """The processor time and the peak memory of the latest search, as fields of a run."""
        if self._ran_program:
            peak = self.stopwatch.peak_memory_bytes or None  # it may have ended before it could be looked at
            return {"cpu_seconds": self.stopwatch.cpu_seconds, "peak_memory_bytes": peak}
        return {"cpu_seconds": cpu_seconds() - self._pass.began_cpu, "peak_memory_bytes": peak_memory()}

    @property
    def _ran_program(self) -> bool:
        return self.times_program and self.stopwatch.program_starts > 0

    def _is_late(self) -> bool:
        return self.stopwatch.is_up or self.stopwatch.program_seconds > self.stopwatch.limit

    def _timed_out(self, task: Task) -> Failure:
        limits = Limits(self.limit)
        if self.times_program and self.stopwatch.program_seconds < _NEARLY * self.stopwatch.limit:
            failure = limits.out_of_our_time()
        else:
            failure = limits.out_of_time()
        failure.measured = self._measured(task, self.stopwatch.limit)
        return failure

    def _building_within(self, seconds: float) -> float:
        """How much of so many seconds went on building."""
        if self._ran_program:
            return min(self.stopwatch.building_seconds, seconds)
        if self._pass.build_seconds is None:
            return seconds
        return min(self._pass.build_seconds, seconds)

    def _measured(self, task: Task, seconds: float) -> dict[str, Any]:
        building = self._building_within(seconds)
        measured = self.usage() | {"build_seconds": building, "solve_seconds": seconds - building}
        if search := self._pass.search:
            measured["statistics"] = plain_data(dict(search.statistics))
            measured["found"] = self._pass.found if task.shows_solutions else found_by(search)
        return measured
