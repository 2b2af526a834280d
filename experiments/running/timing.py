"""One timed run, in a child process."""

import os
import random
import re
import resource
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from reprlib import repr as brief
from time import perf_counter, process_time
from typing import Any, NamedTuple

from experiments.isolation.backend import Backend, plain_data
from experiments.isolation.channel import Channel, Failure
from experiments.isolation.pool import Pool
from experiments.isolation.worker import Limits
from experiments.records import Run
from experiments.storage.environment import host, machine
from solvers.interface import Search, Solver, TaskName, refusal, taking
from solvers.problem import Problem, Solution

SHORTEST_MEASUREMENT, LOOP_SECONDS = 0.01, 0.005  # a shorter run is made again, for at least this long
_CACHE_RATIO, _COLD_START = 20, 0.001  # a pass this much faster than a first one this long did not search


def measure(pool: Pool, backend: Backend, problem: Problem, run: Run, limits: Limits) -> Run:
    """Fill in `run`, which says what to do, with what happened."""
    run = replace(run, host=host(), machine=machine())
    try:
        for fields in pool.run(backend, _TimedRun(backend, problem, run), limits, problem):
            run = replace(run, **fields)
        # A run can pass a limit between two polls.
        if limits.seconds and run.seconds > limits.seconds:
            raise limits.out_of_time()
        if limits.memory and (run.peak_memory_bytes or 0) > limits.memory:
            raise limits.out_of_memory()
    except Failure as failure:
        unknown: dict[str, Any] = dict.fromkeys(("count", "found", "solve_seconds", "cpu_seconds", "loops"))
        return replace(run, status=failure.status, message=failure.message, **unknown)
    return run


class _Pass(NamedTuple):
    found: int
    solution: Solution | None
    search: Search
    build: float
    solve: float


@dataclass
class _TimedRun:
    backend: Backend
    problem: Problem
    run: Run

    def __call__(self, channel: Channel) -> None:
        random.seed(self.run.seed)
        solver, options = self.backend.create(threads=self.run.threads, seed=self.run.seed)
        channel.send({"options": options}, "start")
        insist_on(solver, self.problem, self.run.task)
        began = _cpu_seconds()
        cold = self._once(solver)
        build, solve, cpu, loops = cold.build, cold.solve, _cpu_seconds() - began, 1
        if cold.build + cold.solve < SHORTEST_MEASUREMENT and not self.backend.is_command:
            channel.send(clock="start")
            looped = self._loop(solver, cold)
            suspect = not self.backend.is_built_in and build + solve > _COLD_START
            if not (suspect and build + solve > _CACHE_RATIO * sum(looped[:2])):
                build, solve, cpu, loops = looped
        channel.send({"peak_memory_bytes": peak_memory()}, "stop")
        stopped_early = self.run.task == "solve" and cold.found > 0
        fault = stopped_early and self.problem.violation(cold.solution)
        channel.send(
            {
                "status": "limit" if stopped_early else "complete",
                "count": None if stopped_early else cold.found,
                "found": cold.found,
                "build_seconds": build,
                "solve_seconds": solve,
                "cpu_seconds": cpu,
                "loops": loops,
                "statistics": plain_data(cold.search.statistics),
                "fault": f"{brief(cold.solution)}: {fault}" if fault else None,
            }
        )

    def _once(self, solver: Solver) -> _Pass:
        began = perf_counter()
        search = solver.prepare(self.problem)
        built = perf_counter()
        if self.run.task == "count":
            count = search.count()
            return _Pass(checked_count(count), None, search, built - began, perf_counter() - built)
        with taking(search.solutions(), 1) as solutions:
            found = list(solutions)
            ended = perf_counter()
        return _Pass(len(found), found[0] if found else None, search, built - began, ended - built)

    def _loop(self, solver: Solver, cold: _Pass) -> tuple[float, float, float, int]:
        """Mean times over fresh passes. The first is left out: it paid for the pages that a fork must copy."""
        build = solve = 0.0
        loops, began, until = 0, _cpu_seconds(), perf_counter() + LOOP_SECONDS
        while perf_counter() < until or not loops:
            again = self._once(solver)
            if again.found != cold.found:
                answers = f"it answered {cold.found}, then {again.found} when asked again"
                raise Failure("error", f"{answers}; state may be left over between calls, the warm-up included")
            build, solve, loops = build + again.build, solve + again.solve, loops + 1
        return build / loops, solve / loops, (_cpu_seconds() - began) / loops, loops


def insist_on(solver: Solver, problem: Problem, task: TaskName) -> None:
    if reason := refusal(solver, problem, task):
        raise Failure("unsupported", reason)


def checked_count(count: Any) -> int:
    if isinstance(count, bool) or not hasattr(count, "__index__") or count < 0:
        raise Failure("error", f"its count is {brief(count)}, not a whole number")
    return int(count)


def _cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return process_time() + children.ru_utime + children.ru_stime


def peak_memory() -> int:
    """The most that this process, or a program that it ran, has had resident."""
    unit = 1 if sys.platform == "darwin" else 1024
    programs = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit
    status = Path(f"/proc/{os.getpid()}/status")
    # ru_maxrss can be inherited from a larger parent; VmHWM cannot.
    if status.exists() and (peak := re.search(r"VmHWM:\s*(\d+) kB", status.read_text())):
        return max(programs, int(peak[1]) * 1024)
    return max(programs, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit)
