"""Tasks share a capacity, by time-tabling.

A task's compulsory part runs from its latest start to its earliest end. The compulsory parts add up to a profile,
which must fit, and a task is pushed past any stretch of the profile that leaves it no room. A task that may take no
time or demand nothing is optional, and is left out if it fits nowhere.

Cost: linear in the tasks to build the profile. Each open task then finds its place by bisection, and looks only at the
stretches that it meets.
See Baptiste, Le Pape and Nuijten, "Constraint-Based Scheduling", 2001.
"""

from solvers.backends.bitset.core.domains import bounds, high, low, next_value
from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import at_least, at_most, restrict
from solvers.backends.bitset.core.schedule import BOUNDS, arity, data_of, variable
from solvers.backends.bitset.propagators.tasks import sort, task_at, variables_of
from solvers.flat import Cumulative
from solvers.kernels.compiling import called, inlined
from solvers.kernels.records import Routine

# The scratch array has two events for each task, at the ends of its compulsory part: a time, and a change of load.
# Then comes the profile, as points: a time, and the load from then on.
_TIME = 0
_LOAD = 1
_NEVER = 2**62


def post(layout: Layout, constraint: Cumulative) -> None:
    """The data is the events in order of time."""
    tasks = len(constraint.starts)
    layout.need_scratch(8 * tasks + 4)
    layout.post(cumulative, variables_of(constraint), BOUNDS, range(0, 4 * tasks, 2), is_costly=True)


@Routine
def cumulative(engine: Engine, propagator: int) -> bool:
    tasks = arity(engine, propagator) // 3
    capacity = variable(engine, propagator, 3 * tasks)
    last, peak = _build_profile(engine, propagator, tasks)
    at_least(engine, capacity, peak)
    for task in range(tasks):
        if not engine.failed:
            _fit(engine, propagator, task, (4 * tasks, last), high(engine, capacity), peak)
    return False


@inlined
def _build_profile(engine: Engine, propagator: int, tasks: int) -> tuple[int, int]:
    """Its last point, and its greatest load. The first point is before all time, and the last is after it."""
    for task in range(tasks):
        start, duration, demand = task_at(engine, propagator, task)
        earliest, latest = bounds(engine, start)
        earliest_end = earliest + low(engine, duration)
        load = low(engine, demand) if latest < earliest_end else 0
        engine.scratch[4 * task + _TIME] = latest if load else _NEVER
        engine.scratch[4 * task + _LOAD] = load
        engine.scratch[4 * task + 2 + _TIME] = earliest_end if load else _NEVER
        engine.scratch[4 * task + 2 + _LOAD] = -load
    events = data_of(engine, propagator)
    sort(engine, events, 2 * tasks, _TIME)
    point = 4 * tasks
    engine.scratch[point + _TIME] = -_NEVER
    engine.scratch[point + _LOAD] = load = peak = 0
    for place in range(events, events + 2 * tasks):
        event = engine.program[place]
        if engine.scratch[event + _TIME] == _NEVER:
            break
        if engine.scratch[event + _TIME] != engine.scratch[point + _TIME]:
            peak = max(peak, load)
            point += 2
            engine.scratch[point + _TIME] = engine.scratch[event + _TIME]
        load += engine.scratch[event + _LOAD]
        engine.scratch[point + _LOAD] = load
    engine.scratch[point + 2 + _TIME] = _NEVER
    return point + 2, peak


@inlined
def _point_at(engine: Engine, profile: tuple[int, int], time: int) -> int:
    """The point whose stretch holds this time."""
    first, last = profile
    while last - first > 2:
        middle = (first + last) // 4 * 2
        if engine.scratch[middle + _TIME] <= time:
            first = middle
        else:
            last = middle
    return first


@inlined
def _others(engine: Engine, task: int, point: int) -> int:
    """The load at a point, without the task's own compulsory part."""
    is_own = engine.scratch[4 * task + _TIME] <= engine.scratch[point + _TIME] < engine.scratch[4 * task + 2 + _TIME]
    return engine.scratch[point + _LOAD] - is_own * engine.scratch[4 * task + _LOAD]


@inlined
def _fit(engine: Engine, propagator: int, task: int, profile: tuple[int, int], capacity: int, peak: int) -> None:
    start, duration, demand = task_at(engine, propagator, task)
    earliest, latest = bounds(engine, start)
    shortest, longest = bounds(engine, duration)
    least, most = bounds(engine, demand)
    if longest == 0 or most == 0 or peak + most <= capacity:
        return
    if earliest == latest and shortest == longest and least == most:
        return
    # These are the least that it takes, if it takes anything.
    length = shortest if shortest else next_value(engine, duration, 1)
    room = capacity - (least if least else next_value(engine, demand, 1))

    point = _point_at(engine, profile, earliest)
    first = earliest if room >= 0 else latest + 1
    while first <= latest and engine.scratch[point + _TIME] < first + length:
        if _others(engine, task, point) > room:
            first = engine.scratch[point + 2 + _TIME]
        point += 2
        engine.work += 1
    if first > latest and (shortest or least):
        at_most(engine, demand if shortest else duration, 0)
    if first > latest or not shortest or not least:
        return

    point = _point_at(engine, profile, latest + length - 1)
    last = latest
    while last >= first and engine.scratch[point + 2 + _TIME] > last:
        if _others(engine, task, point) > room:
            last = engine.scratch[point + _TIME] - length
        point -= 2
        engine.work += 1
        if point < profile[0]:
            break
    restrict(engine, start, first, last)
    if least < most:
        at_most(engine, demand, capacity)
    if least < most and last < first + length:
        _limit_demand(engine, task, _point_at(engine, profile, last), first + length, demand, capacity)


@called
def _limit_demand(engine: Engine, task: int, point: int, end: int, demand: int, capacity: int) -> None:
    """It must fit beside the others throughout its compulsory part."""
    while engine.scratch[point + _TIME] < end:
        at_most(engine, demand, capacity - _others(engine, task, point))
        point += 2
