"""Tasks share a capacity, by time-tabling.

A task's compulsory part runs from its latest start to its earliest end. The compulsory parts add up to a profile,
which must fit, and a task is pushed past any stretch of the profile that leaves it no room.

Cost: quadratic in the tasks.
See Baptiste, Le Pape and Nuijten, "Constraint-Based Scheduling", 2001.
"""

from solvers.backends.bitset.core.domains import high, low
from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import at_least, at_most, restrict
from solvers.backends.bitset.core.schedule import BOUNDS, arity, variable
from solvers.flat import Cumulative
from solvers.kernels.compiling import called, inlined
from solvers.kernels.records import Routine


def post(layout: Layout, constraint: Cumulative) -> None:
    """The variables are each task's start, duration and demand, and last the capacity."""
    tasks = zip(constraint.starts, constraint.durations, constraint.demands, strict=True)
    variables = [*(x for task in tasks for x in task), constraint.capacity]
    layout.post(cumulative, variables, BOUNDS, is_costly=True)


@Routine
def cumulative(engine: Engine, propagator: int) -> bool:
    tasks = arity(engine, propagator) // 3
    capacity = variable(engine, propagator, 3 * tasks)
    points = 0
    for task in range(tasks):
        start = variable(engine, propagator, 3 * task)
        earliest_end = low(engine, start) + low(engine, variable(engine, propagator, 3 * task + 1))
        demand = low(engine, variable(engine, propagator, 3 * task + 2))
        if high(engine, start) < earliest_end and demand:
            _insert(engine, points, high(engine, start), demand)
            _insert(engine, points + 1, earliest_end, -demand)
            points += 2
    load = 0
    peak = 0
    for point in range(points):
        load += engine.scratch[2 * point + 1]
        engine.scratch[2 * point + 1] = load
        peak = max(peak, load)
    at_least(engine, capacity, peak)
    for task in range(tasks):
        _fit(engine, propagator, task, points, high(engine, capacity), peak)
    engine.work += tasks * points
    return False


@called
def _insert(engine: Engine, points: int, time: int, change: int) -> None:
    """The scratch array has (time, change of load) in order of time, with falls before rises."""
    place = 2 * points
    while place and (engine.scratch[place - 2], engine.scratch[place - 1]) > (time, change):
        engine.scratch[place] = engine.scratch[place - 2]
        engine.scratch[place + 1] = engine.scratch[place - 1]
        place -= 2
    engine.scratch[place] = time
    engine.scratch[place + 1] = change


@inlined
def _fit(engine: Engine, propagator: int, task: int, points: int, capacity: int, peak: int) -> None:
    """The scratch array now has (time, the load from then on)."""
    start = variable(engine, propagator, 3 * task)
    duration = low(engine, variable(engine, propagator, 3 * task + 1))
    demand = variable(engine, propagator, 3 * task + 2)
    if duration == 0:
        return
    at_most(engine, demand, capacity)
    room = capacity - low(engine, demand)
    earliest = low(engine, start)
    latest = high(engine, start)
    if peak <= room or earliest == latest:
        return
    compulsory_part = (latest, earliest + duration)
    for point in range(points - 1):
        begin, end = _blocked(engine, point, room, compulsory_part)
        if begin < end and begin < earliest + duration and earliest < end:
            earliest = end
    for point in range(points - 2, -1, -1):
        begin, end = _blocked(engine, point, room, compulsory_part)
        if begin < end and begin < latest + duration and latest < end:
            latest = begin - duration
    restrict(engine, start, earliest, latest)


@inlined
def _blocked(engine: Engine, point: int, room: int, compulsory_part: tuple[int, int]) -> tuple[int, int]:
    """The stretch from this point to the next, or an empty one if the task fits there or is already counted there."""
    begin = engine.scratch[2 * point]
    end = engine.scratch[2 * point + 2]
    if engine.scratch[2 * point + 1] <= room or (compulsory_part[0] <= begin and end <= compulsory_part[1]):
        return begin, begin
    return begin, end
