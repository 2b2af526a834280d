"""One timed run, in a child process."""

import random
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from reprlib import repr as brief
from statistics import median
from time import perf_counter
from typing import Any, ClassVar, NamedTuple

from experiments.isolation.backend import Backend, plain_data
from experiments.isolation.channel import Channel, Failure
from experiments.isolation.pool import Pool
from experiments.isolation.worker import Limits, cpu_seconds
from experiments.records import Run
from experiments.running.audit import AUDIT_TIME_FACTOR, LEAST_AUDIT_SECONDS, portable
from experiments.running.improvements import Fault, Follower, Log, checked, invalid
from experiments.running.stopping import Timekeeper
from experiments.storage.environment import host, machine
from experiments.tasks import Count, Solve, task_named
from experiments.tasks.task import Outcome, Task
from solvers.interface import Solver
from solvers.modelling.model import Model
from solvers.problem import Problem, Solution
from solvers.search.general import GeneralSolver

# The first pass after a fork pays a few milliseconds for the pages that it must copy. That would show in a run of
# under LONGEST_WARMED seconds, so such a run is repeated for at least LOOP_SECONDS, and the repeats are timed instead.
LONGEST_WARMED = 0.2
LOOP_SECONDS = 0.005

_START_UPS = 3  # times that a program's start-up is measured

# A later pass that is both so many times and so many seconds faster than the first has not done the same work.
_SIGNS_OF_A_CACHE = ((20, 0.001), (2, 0.01))


def measure(pool: Pool, backend: Backend, problem: Problem, run: Run, limits: Limits) -> Run:
    """Fill in `run`, which says what to do, with what happened."""
    run = replace(run, host=host(), machine=machine())
    improves = task_named(run.task).improves
    job = _TimedOptimization if improves else _TimedRun
    log = Log(problem.sense)
    try:
        for message in pool.run(backend, job(backend, problem, run), limits, problem):
            if isinstance(message, dict):
                run = replace(run, **message)
            else:
                log.take(message)
        limits.enforce(run.peak_memory_bytes or 0)
    except Failure as failure:
        unknown: dict[str, Any] = dict.fromkeys(("count", "found", "solve_seconds", "cpu_seconds", "loops"))
        run = replace(run, status=failure.status, message=failure.message, **(unknown | failure.measured))
        if improves:
            run = replace(run, **_fields_of(log))
    return run


def start_up_of(pool: Pool, backend: Backend, like: Problem, run: Run, limits: Limits) -> float | None:
    """The median time of an outside program on a trivial instance, or None if it does not end on one.

    It has the settings of `run`. A program that takes no models gets the miniature of `like`.
    """
    with suppress(Failure):
        if seconds := list(pool.run(backend, partial(_start_up, backend, like, run), limits, like)):
            return float(median(seconds))
    return None


def _start_up(backend: Backend, like: Problem, run: Run, channel: Channel) -> None:
    """The job. Only the program's time matters, and not what it answers."""
    keeper = Timekeeper(backend, channel, run.timeout)
    solver, _ = backend.create(run.timeout, threads=run.threads, seed=run.seed)
    trivial = _trivial_model() if isinstance(solver, GeneralSolver) else like.miniature()
    task = Solve() if "solve" in solver.tasks else Count()
    for _ in range(_START_UPS):
        channel.send(clock=keeper.clock)
        with suppress(Exception):
            keeper.perform(task, solver, trivial, lambda _: None)
        stopwatch = keeper.stopwatch
        if stopwatch.is_up or not stopwatch.program_starts:
            return
        channel.send(stopwatch.program_seconds / stopwatch.program_starts)


def _trivial_model() -> Model:
    """Flattening does not settle it, so the program is started."""
    model = Model()
    model.add(model.int_var("x", range(3)) < model.int_var("y", range(3)))
    return model


def _fields_of(log: Log) -> dict[str, Any]:
    solutions = [tuple(log.best.solution)] if log.best else []
    return log.fields() | {"solutions": solutions, "fault": log.fault}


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
    _solutions: list[Solution] = field(default_factory=list)
    stops_when_asked: ClassVar[bool] = True

    def __call__(self, channel: Channel) -> None:
        task = task_named(self.run.task)
        if isinstance(task, Solve):
            task = replace(task, accepts_unshown=True)
        keeper = Timekeeper(self.backend, channel, self.run.timeout)
        random.seed(self.run.seed)
        solver, options = self.backend.create(self.run.timeout, threads=self.run.threads, seed=self.run.seed)
        channel.send({"options": options}, keeper.clock)
        task.require_support(solver, self.problem)

        try:
            cold, cpu = self._first_pass(task, solver, keeper)
        except Failure as failure:
            channel.send(clock="stop")
            failure.measured |= self._fault_or_solution()
            raise
        finally:
            if keeper.times_program:
                channel.send({"program_starts": keeper.stopwatch.program_starts})
        timing = _Timing(cold.build_seconds, cold.solve_seconds, cpu, 1)
        is_warm = False
        channel.send({"peak_memory_bytes": keeper.usage()["peak_memory_bytes"]}, "stop")
        if cold.seconds < LONGEST_WARMED and not self.backend.capabilities.starts_program:
            channel.send(clock="start")
            looped = self._loop(task, solver, cold)
            if not self._remembered(cold, looped):
                timing = looped
                is_warm = True
            channel.send(clock="stop")

        statistics = {"statistics": plain_data(cold.statistics)}
        channel.send(task.fields_of(cold) | timing._asdict() | statistics | self._findings(timing, is_warm, channel))

    def _first_pass(self, task: Task, solver: Solver, keeper: Timekeeper) -> tuple[Outcome, float]:
        """Its outcome, and the CPU time that it took."""
        outcome = keeper.perform(task, solver, self.problem, self._solutions.append)
        return outcome, keeper.usage()["cpu_seconds"]

    def _later_pass(self, task: Task, solver: Solver, cold: Outcome) -> Outcome:
        again = task.perform(solver, self.problem)
        if again.found != cold.found:
            raise _changed_answer(cold.found, again.found)
        return again

    def _loop(self, task: Task, solver: Solver, cold: Outcome) -> _Timing:
        """Mean times over fresh passes. The first is left out: it paid for the pages that a fork must copy."""
        random.seed(self.run.seed)
        build = solve = 0.0
        loops = 0
        began = cpu_seconds()
        until = perf_counter() + LOOP_SECONDS
        while perf_counter() < until or not loops:
            again = self._later_pass(task, solver, cold)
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

    def _findings(self, timing: _Timing, is_warm: bool, channel: Channel) -> dict[str, Any]:
        """The fields that come of checking its solutions."""
        return self._fault_or_solution()

    def _fault_or_solution(self) -> dict[str, Any]:
        for solution in self._solutions:
            if reason := self.problem.violation(solution):
                return {"fault": f"{brief(solution)}: {reason}"}
        if self.run.task != Solve.name:
            return {}
        kept = map(portable, self._solutions)
        return {"solutions": [tuple(solution) for solution in kept if isinstance(solution, tuple)]}


@dataclass
class _TimedOptimization(_TimedRun):
    """Its first pass also sends each improvement and bound, in case it is killed."""

    _log: Log = field(init=False)
    _latest_pass: list[tuple[Solution, float]] = field(default_factory=list)

    def _first_pass(self, task: Task, solver: Solver, keeper: Timekeeper) -> tuple[Outcome, float]:
        allowance = max(LEAST_AUDIT_SECONDS, AUDIT_TIME_FACTOR * (self.run.timeout or 0))
        follower = Follower(self.problem, keeper, allowance)
        outcome = follower.perform(task, solver)
        self._log = follower.log
        cpu = keeper.usage()["cpu_seconds"]
        if not keeper.times_program:
            cpu = max(0.0, cpu - follower.checking_cpu_seconds)
        return outcome, cpu

    def _later_pass(self, task: Task, solver: Solver, cold: Outcome) -> Outcome:
        """It may reach the optimum by other steps, as a search with threads does."""
        found = self._latest_pass = []
        began = perf_counter()
        return task.perform(solver, self.problem, lambda solution: found.append((solution, perf_counter() - began)))

    def _findings(self, timing: _Timing, is_warm: bool, channel: Channel) -> dict[str, Any]:
        """A run that is timed warm takes the times of its improvements from a warm pass too."""
        if not is_warm:
            return _fields_of(self._log)
        warm = Log(self._log.sense, bound=self._log.bound)
        for solution, seconds in self._latest_pass:
            news = checked(self.problem, solution, seconds)
            if isinstance(news, Fault):
                raise invalid(news, channel)
            warm.take(news)
        if warm.objective != self._log.objective:
            raise _changed_answer(self._log.objective, warm.objective)
        warm.close(timing.build_seconds + timing.solve_seconds)
        return _fields_of(warm)


def _changed_answer(first: int | None, later: int | None) -> Failure:
    answers = f"it answered {first}, then {later} when asked again"
    return Failure("error", f"{answers}; state may be left over between calls, the warm-up included")
