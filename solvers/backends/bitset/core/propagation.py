"""Propagation to a fixpoint: apply rows and run propagators until none has anything to remove.

Rows stand for all the binary constraints on narrow variables at once, all-different's pairs among them. For each value
of a variable, a row holds the values of its neighbours that support it. Fixing the variable is then one AND for each
eight neighbours. A row has only the blocks of the state that hold a neighbour; each is called a link.

Where it pays, the rows of all the values that are left are merged after any change, which gives arc consistency.
See Lecoutre and Vion, "Enforcing arc consistency using bitwise operations", Constraint Programming Letters, 2008.
"""

from solvers.backends.bitset.core.engine import FAILURE_WEIGHT, Engine, save
from solvers.backends.bitset.core.narrowing import events_of
from solvers.backends.bitset.core.schedule import (
    IS_QUEUED,
    RUN,
    STRONG,
    announce,
    arity,
    clear_queues,
    dequeue,
    enqueue,
    variable,
)
from solvers.kernels.bits import without_lowest
from solvers.kernels.compiling import inlined
from solvers.kernels.records import Routine, call
from solvers.kernels.vectors import LANES, bit_count, load, lowest_index, nonzero_lanes, store

_CALL = 6  # the work of calling a propagator


@inlined
def propagate(engine: Engine) -> bool:
    """False if it is time to pause first; it can then be called again. `engine.failed` tells the outcome."""
    return call(engine.reach_fixpoint, engine, 0) != 0


@Routine
def reach_fixpoint(engine: Engine, _: int) -> bool:
    while not engine.failed:
        if engine.work >= engine.work_limit:
            return False
        if engine.pending_count:
            engine.pending_count -= 1
            x = engine.pending[engine.pending_count]
            engine.is_pending[x] = 0
            apply_rows(engine, x)
        else:
            propagator = dequeue(engine)
            if not propagator:
                return True
            _run(engine, propagator)
    clear_queues(engine)
    return True


@inlined
def _run(engine: Engine, propagator: int) -> None:
    changes = engine.changes
    is_settled = call(engine.program[propagator + RUN], engine, propagator)
    engine.program[propagator + IS_QUEUED] -= 1
    engine.work += _CALL + arity(engine, propagator)
    if engine.failed:
        share = 1 + 2 * FAILURE_WEIGHT // arity(engine, propagator)
        for position in range(arity(engine, propagator)):
            engine.weights[variable(engine, propagator, position)] += share
    elif not is_settled and engine.changes != changes and not engine.program[propagator + IS_QUEUED]:
        enqueue(engine, propagator)


_ALL_LANES = (1 << LANES) - 1


@inlined
def apply_rows(engine: Engine, x: int) -> None:
    """Leave each neighbour only the values that go with some value of x."""
    first_link = engine.first_link[x]
    links = engine.first_link[x + 1] - first_link
    values = engine.state[x]
    engine.work += 2 + links * (1 + bit_count(values) // 2)
    for link in range(links):
        column = engine.first_row[x] + link * LANES
        allowed = load(engine.rows, column + lowest_index(values) * links * LANES)
        others = without_lowest(values)
        while others:
            allowed |= load(engine.rows, column + lowest_index(others) * links * LANES)
            others = without_lowest(others)

        block = engine.link_blocks[first_link + link]
        before = load(engine.state, block * LANES)
        after = before & allowed
        emptied = nonzero_lanes(after) ^ _ALL_LANES
        if emptied:
            engine.failed = 1
            engine.weights[x] += FAILURE_WEIGHT
            engine.weights[block * LANES + lowest_index(emptied)] += 2 * FAILURE_WEIGHT
            return
        save(engine, block)
        store(engine.state, block * LANES, after)

        fixed = ~nonzero_lanes(after & (after - 1))
        alert = engine.alert_lanes[block] if engine.strength == STRONG else 0
        noticed = nonzero_lanes(before ^ after) & (fixed | alert)
        if noticed:
            store(engine.scratch, 0, before)
        while noticed:
            lane = lowest_index(noticed)
            neighbour = block * LANES + lane
            announce(engine, neighbour, events_of(engine.scratch[lane], engine.state[neighbour]))
            noticed = without_lowest(noticed)
