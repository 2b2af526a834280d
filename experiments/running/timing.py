"""One timed run, in a child process."""

import random
from dataclasses import dataclass, replace
from reprlib import repr as brief
from time import perf_counter
from typing import Any, NamedTuple

from experiments.isolation.backend import Backend, plain_data
from experiments.isolation.channel import Channel, Failure
from experiments.isolation.pool import Pool
from experiments.isolation.usage import cpu_seconds, peak_memory
from experiments.isolation.worker import Limits
from experiments.records import Run
from experiments.storage.environment import host, machine
from experiments.tasks import task_named
from experiments.tasks.task import Outcome, Task
from solvers.interface import Solver
from solvers.problem import Problem, Solution

# The first pass after a fork pays a few milliseconds for the pages that it must copy.
LONGEST_WARMED = 0.2  # so a shorter run, where that would show, is made again,
LOOP_SECONDS = 0.005  # for at least this long

# A later pass that is both so many times and so many seconds faster than the first has not done the same work.
_SIGNS_OF_A_CACHE = ((20, 0.001), (2, 0.01))


def measure(pool: Pool, backend: Backend, problem: Problem, run: Run, limits: Limits) -> Run:
    """Fill in `run`, which says what to do, with what happened."""
    run = replace(run, host=host(), machine=machine())
    try:
        for fields in pool.run(backend, _TimedRun(backend, problem, run), limits, problem):
            run = replace(run, **fields)
        limits.enforce(run.seconds, run.peak_memory_bytes or 0)
    except Failure as failure:
        unknown: dict[str, Any] = dict.fromkeys(("count", "found", "solve_seconds", "cpu_seconds", "loops"))
        return replace(run, status=failure.status, message=failure.message, **unknown)
    return run


class _Timing(NamedTuple):
    """The mean over `loops` passes."""

    build_seconds: float
    solve_seconds: float
    cpu_seconds: float
    loops: int


@dataclass
class _TimedRun:
    """The job. It sends the run's fields as they become known."""

    backend: Backend
    problem: Problem
    run: Run

    def __call__(self, channel: Channel) -> None:
        task = task_named(self.run.task)
        random.seed(self.run.seed)
        solver, options = self.backend.create(threads=self.run.threads, seed=self.run.seed)
        channel.send({"options": options}, "start")
        task.require_support(solver, self.problem)

        solutions: list[Solution] = []
        began = cpu_seconds()
        cold = task.perform(solver, self.problem, solutions.append)
        timing = _Timing(cold.build_seconds, cold.solve_seconds, cpu_seconds() - began, 1)
        channel.send({"peak_memory_bytes": peak_memory()}, "stop")
        if cold.seconds < LONGEST_WARMED and not self.backend.capabilities.starts_program:
            channel.send(clock="start")
            looped = self._loop(task, solver, cold)
            if not self._remembered(cold, looped):
                timing = looped
            channel.send(clock="stop")

        checked = {"statistics": plain_data(cold.statistics), "fault": self._fault(solutions)}
        channel.send(task.fields_of(cold) | timing._asdict() | checked)

    def _loop(self, task: Task, solver: Solver, cold: Outcome) -> _Timing:
        """Mean times over fresh passes. The first is left out: it paid for the pages that a fork must copy."""
        random.seed(self.run.seed)
        build = solve = 0.0
        loops = 0
        began = cpu_seconds()
        until = perf_counter() + LOOP_SECONDS
        while perf_counter() < until or not loops:
            again = task.perform(solver, self.problem)
            if again.found != cold.found:
                answers = f"it answered {cold.found}, then {again.found} when asked again"
                raise Failure("error", f"{answers}; state may be left over between calls, the warm-up included")
            build += again.build_seconds
            solve += again.solve_seconds
            loops += 1
        return _Timing(build / loops, solve / loops, (cpu_seconds() - began) / loops, loops)

    def _remembered(self, cold: Outcome, looped: _Timing) -> bool:
        """Whether the later passes were so much faster that the backend must have kept its answer."""
        if self.backend.capabilities.trusted:
            return False
        warm = looped.build_seconds + looped.solve_seconds
        return any(cold.seconds > max(ratio * warm, warm + saved) for ratio, saved in _SIGNS_OF_A_CACHE)

    def _fault(self, solutions: list[Solution]) -> str | None:
        for solution in solutions:
            if reason := self.problem.violation(solution):
                return f"{brief(solution)}: {reason}"
        return None
