"""Tasks that run one at a time. Four rules look at the earliest time by which a set of tasks can be complete.

overload checking       A set must be complete by the latest end of its tasks.
edge finding            If it cannot be once another task joins it, then that task comes after them all.
detectable precedences  A task comes after all those that must start before it can end.
not-last                If a set cannot be complete by a task's latest start, that task ends before one of them starts.

They run again with time reversed. The set is kept in a Θ-Λ-tree,
whose leaves are the tasks by earliest start: Θ is the set, and one task of Λ may join it.

Cost: n log n, for n tasks.
See Vilím, "Global constraints in scheduling", PhD thesis, Charles University, 2007.
"""

from dataclasses import dataclass

from solvers.backends.bitset.core.domains import bounds, high, low
from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import restrict
from solvers.backends.bitset.core.schedule import BOUNDS, REDUNDANT, REMEMBERS_VALUES, arity, data_of, variable
from solvers.backends.bitset.propagators import hall_intervals
from solvers.backends.bitset.propagators.tasks import sort, task_at
from solvers.kernels.compiling import called, inlined
from solvers.kernels.records import Routine

_LONG_AGO = -(2**62)


@dataclass(frozen=True)
class Machine:
    """Of these tasks, those that demand over half the capacity run one at a time. Each start is moved by its offset."""

    variables: tuple[int, ...]  # see tasks.py
    offsets: tuple[int, ...]
    is_implied: bool


# The scratch array has the tree's nodes, with the root at 1 and the children of n at 2n and 2n + 1
_TOTAL = 0  # the durations in Θ
_END = 1  # the earliest time by which Θ is complete
_TOTAL_WITH_ONE = 2  # the most that one task of Λ can make of those two
_END_WITH_ONE = 3
_NODE = 4
# and then a record for each task. The tasks are kept in order of each of the first four fields.
_EARLIEST_START = 0
_LATEST_END = 1
_EARLIEST_END = 2
_LATEST_START = 3
_DURATION = 4  # 0 for a task that may be in nobody's way
_LEAF = 5
_NEW_START = 6
_NEW_END = 7
_TASK = 8


def post(layout: Layout, machine: Machine) -> None:
    """The data is the number of leaves, the offsets, and the four orders for each direction of time."""
    memory = REDUNDANT if machine.is_implied else REMEMBERS_VALUES
    *fields, capacity = machine.variables
    if all(layout.domains[x].intervals == ((1, 1),) for x in (*fields[1::3], *fields[2::3], capacity)):
        hall_intervals.post(layout, fields[::3], machine.offsets, memory)  # the same rules, for unit tasks
        return
    tasks = len(machine.offsets)
    leaves = 1 << (tasks - 1).bit_length()
    records = range(2 * leaves * _NODE, 2 * leaves * _NODE + tasks * _TASK, _TASK)
    layout.need_scratch(records.stop)
    layout.post(
        no_overlap, machine.variables, BOUNDS, [leaves, *machine.offsets, *[*records] * 8], memory, is_costly=True
    )


@Routine
def no_overlap(engine: Engine, propagator: int) -> bool:
    tasks = arity(engine, propagator) // 3
    data = data_of(engine, propagator)
    leaves = engine.program[data]
    for is_reversed in range(2):
        orders = data + 1 + tasks + 4 * tasks * is_reversed
        present, longest = _read_tasks(engine, propagator, is_reversed)
        if present < 2:
            return True
        for field in range(4 if longest > 1 else 2):
            sort(engine, orders + field * tasks, tasks, field)
        for rank in range(tasks):
            engine.scratch[engine.program[orders + rank] + _LEAF] = leaves + rank
        _find_edges(engine, leaves, orders, tasks)
        if engine.failed:
            return True
        if longest > 1:  # or edge finding has done it all
            _detect_precedences(engine, leaves, orders, tasks)
            _find_not_last(engine, leaves, orders, tasks)
        for task in range(tasks):
            record = 2 * leaves * _NODE + task * _TASK
            earliest = engine.scratch[record + _NEW_START]
            latest = engine.scratch[record + _NEW_END] - engine.scratch[record + _DURATION]
            if is_reversed:
                earliest, latest = -engine.scratch[record + _NEW_END], -earliest - engine.scratch[record + _DURATION]
            offset = engine.program[data + 1 + task]
            restrict(engine, variable(engine, propagator, 3 * task), earliest - offset, latest - offset)
        engine.work += 20 * present
    return False


@inlined
def _read_tasks(engine: Engine, propagator: int, is_reversed: int) -> tuple[int, int]:
    """Fill in the records, with each task as short as it can be. Returns how many take time, and the longest time."""
    tasks = arity(engine, propagator) // 3
    data = data_of(engine, propagator)
    capacity = high(engine, variable(engine, propagator, 3 * tasks))
    present = longest = 0
    for task in range(tasks):
        start, duration, demand = task_at(engine, propagator, task)
        length = low(engine, duration) if 2 * low(engine, demand) > capacity else 0
        earliest, latest = bounds(engine, start)
        earliest += engine.program[data + 1 + task]
        latest += engine.program[data + 1 + task]
        if is_reversed:
            earliest, latest = -latest - length, -earliest - length
        record = 2 * engine.program[data] * _NODE + task * _TASK
        engine.scratch[record + _EARLIEST_START] = earliest
        engine.scratch[record + _LATEST_END] = latest + length
        engine.scratch[record + _EARLIEST_END] = earliest + length
        engine.scratch[record + _LATEST_START] = latest
        engine.scratch[record + _DURATION] = length
        engine.scratch[record + _NEW_START] = earliest
        engine.scratch[record + _NEW_END] = latest + length
        present += length > 0
        longest = max(longest, length)
    return present, longest


@inlined
def _set_node(engine: Engine, node: int, total: int, end: int, total_with_one: int, end_with_one: int) -> None:
    engine.scratch[node * _NODE + _TOTAL] = total
    engine.scratch[node * _NODE + _END] = end
    engine.scratch[node * _NODE + _TOTAL_WITH_ONE] = total_with_one
    engine.scratch[node * _NODE + _END_WITH_ONE] = end_with_one


@inlined
def _get(engine: Engine, node: int, field: int) -> int:
    return engine.scratch[node * _NODE + field]


@inlined
def _join_children(engine: Engine, node: int) -> None:
    left = 2 * node
    right = left + 1
    later = _get(engine, right, _TOTAL)
    later_with_one = _get(engine, right, _TOTAL_WITH_ONE)
    through_left = max(_get(engine, left, _END) + later_with_one, _get(engine, left, _END_WITH_ONE) + later)
    _set_node(
        engine,
        node,
        _get(engine, left, _TOTAL) + later,
        max(_get(engine, left, _END) + later, _get(engine, right, _END)),
        max(_get(engine, left, _TOTAL_WITH_ONE) + later, _get(engine, left, _TOTAL) + later_with_one),
        max(through_left, _get(engine, right, _END_WITH_ONE)),
    )


@called
def _put_in_lambda(engine: Engine, leaf: int, duration: int, end: int) -> None:
    _set_node(engine, leaf, 0, _LONG_AGO, duration, end)
    while leaf > 1:
        leaf >>= 1
        _join_children(engine, leaf)


@inlined
def _responsible_leaf(engine: Engine, leaves: int) -> int:
    """The task of Λ that gives the root its _END_WITH_ONE, which must be past its _END."""
    node = 1
    is_about_end = True  # and otherwise about the total
    while node < leaves:
        left = 2 * node
        right = left + 1
        later = _get(engine, right, _TOTAL)
        if is_about_end:
            end = _get(engine, node, _END_WITH_ONE)
            node = left if end == _get(engine, left, _END_WITH_ONE) + later else right
            is_about_end = node == left or end == _get(engine, right, _END_WITH_ONE)
        else:
            node = left if _get(engine, node, _TOTAL_WITH_ONE) == _get(engine, left, _TOTAL_WITH_ONE) + later else right
    return node


@inlined
def _raise_start(engine: Engine, record: int, time: int) -> None:
    engine.scratch[record + _NEW_START] = max(engine.scratch[record + _NEW_START], time)


@inlined
def _find_edges(engine: Engine, leaves: int, orders: int, tasks: int) -> None:
    """Θ starts with every task. They move to Λ from the latest end down, and leave it once they have been raised."""
    for rank in range(leaves):
        record = engine.program[orders + min(rank, tasks - 1)]
        duration = engine.scratch[record + _DURATION] if rank < tasks else 0
        end = engine.scratch[record + _EARLIEST_END] if duration else _LONG_AGO
        _set_node(engine, leaves + rank, duration, end, duration, end)
    for node in range(leaves - 1, 0, -1):
        _join_children(engine, node)
    for rank in range(tasks - 1, -1, -1):
        record = engine.program[orders + _LATEST_END * tasks + rank]
        duration = engine.scratch[record + _DURATION]
        if not duration:
            continue
        if _get(engine, 1, _END) > engine.scratch[record + _LATEST_END]:
            engine.failed = 1
            return
        while _get(engine, 1, _END_WITH_ONE) > engine.scratch[record + _LATEST_END]:
            leaf = _responsible_leaf(engine, leaves)
            _raise_start(engine, engine.program[orders + leaf - leaves], _get(engine, 1, _END))
            _put_in_lambda(engine, leaf, 0, _LONG_AGO)
        _put_in_lambda(engine, engine.scratch[record + _LEAF], duration, engine.scratch[record + _EARLIEST_END])


@inlined
def _detect_precedences(engine: Engine, leaves: int, orders: int, tasks: int) -> None:
    """Edge finding has left Θ empty. Tasks join it by latest start, and Λ plays no part."""
    joined = 0
    for rank in range(tasks):
        record = engine.program[orders + _EARLIEST_END * tasks + rank]
        if not engine.scratch[record + _DURATION]:
            continue
        while joined < tasks:
            other = engine.program[orders + _LATEST_START * tasks + joined]
            if engine.scratch[other + _LATEST_START] >= engine.scratch[record + _EARLIEST_END]:
                break
            if engine.scratch[other + _DURATION]:
                _put_in_theta(engine, other)
            joined += 1
        _raise_start(engine, record, _end_without(engine, engine.scratch[record + _LEAF]))


@inlined
def _find_not_last(engine: Engine, leaves: int, orders: int, tasks: int) -> None:
    """Θ has the tasks that must start before the latest end of the task in hand."""
    for node in range(1, 2 * leaves):
        engine.scratch[node * _NODE + _TOTAL] = 0
        engine.scratch[node * _NODE + _END] = _LONG_AGO
    joined = 0
    last_start = _LONG_AGO
    for rank in range(tasks):
        record = engine.program[orders + _LATEST_END * tasks + rank]
        if not engine.scratch[record + _DURATION]:
            continue
        while joined < tasks:
            other = engine.program[orders + _LATEST_START * tasks + joined]
            if engine.scratch[other + _LATEST_START] >= engine.scratch[record + _LATEST_END]:
                break
            if engine.scratch[other + _DURATION]:
                _put_in_theta(engine, other)
                last_start = engine.scratch[other + _LATEST_START]
            joined += 1
        if _end_without(engine, engine.scratch[record + _LEAF]) > engine.scratch[record + _LATEST_START]:
            engine.scratch[record + _NEW_END] = last_start


@called
def _put_in_theta(engine: Engine, record: int) -> None:
    node = engine.scratch[record + _LEAF]
    duration = engine.scratch[record + _DURATION]
    engine.scratch[node * _NODE + _TOTAL] = duration
    engine.scratch[node * _NODE + _END] = engine.scratch[record + _EARLIEST_END]
    while node > 1:
        node >>= 1
        engine.scratch[node * _NODE + _TOTAL] += duration
        through_left = _get(engine, 2 * node, _END) + _get(engine, 2 * node + 1, _TOTAL)
        engine.scratch[node * _NODE + _END] = max(through_left, _get(engine, 2 * node + 1, _END))


@called
def _end_without(engine: Engine, node: int) -> int:
    """The earliest time by which Θ is complete, leaving out this leaf."""
    if not _get(engine, node, _TOTAL):
        return _get(engine, 1, _END)
    total = 0
    end = _LONG_AGO
    while node > 1:
        sibling = node ^ 1
        if sibling < node:
            end = max(end, _get(engine, sibling, _END) + total)
        else:
            end = max(end + _get(engine, sibling, _TOTAL), _get(engine, sibling, _END))
        total += _get(engine, sibling, _TOTAL)
        node >>= 1
    return end
