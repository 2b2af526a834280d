"""Tasks in pywrapcp. Its own constraints want fixed durations; others are stated for each pair of tasks."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any


def no_overlap(solver: Any, starts: Sequence[Any], durations: Sequence[Any]) -> Iterator[Any]:
    tasks = [(start, duration) for start, duration in zip(starts, durations, strict=True) if duration.Max() > 0]
    if len(tasks) > 1 and all(duration.Bound() for _, duration in tasks):
        yield solver.DisjunctiveConstraint([_interval(solver, *task) for task in tasks], "")
        return
    for (start, duration), (other_start, other_duration) in combinations(tasks, 2):
        ways = [start + duration <= other_start, other_start + other_duration <= start]
        ways += [duration == 0, other_duration == 0]
        yield solver.SumGreaterOrEqual([way.Var() for way in ways], 1)


def cumulative(
    solver: Any, starts: Sequence[Any], durations: Sequence[Any], demands: Sequence[Any], capacity: Any
) -> Iterator[Any]:
    tasks = [task for task in zip(starts, durations, demands, strict=True) if task[1].Max() > 0]
    if tasks and all(duration.Bound() for _, duration, _ in tasks):
        intervals = [_interval(solver, start, duration) for start, duration, _ in tasks]
        yield solver.Cumulative(intervals, [demand for _, _, demand in tasks], capacity, "")
        return
    for moment, _, _ in tasks:  # the load is greatest when some task starts
        loads = [demand * (start <= moment) * (moment < start + duration) for start, duration, demand in tasks]
        yield solver.Sum([load.Var() for load in loads]) <= capacity


def _interval(solver: Any, start: Any, duration: Any) -> Any:
    return solver.FixedDurationIntervalVar(start, duration.Min(), "")
