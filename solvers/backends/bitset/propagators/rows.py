"""All the binary constraints on narrow variables at once, all-different's pairs among them.

For each value of a variable, a row holds the values of its neighbours that go with it. Fixing the variable is then one
AND for each eight neighbours. A row has only the blocks of the state that hold a neighbour; each is called a link.
Where it pays, the rows of all the values that are left are merged after any change, which gives arc consistency.
"""

from solvers.backends.bitset.core.engine import BLAME, Engine
from solvers.backends.bitset.core.narrowing import events_of
from solvers.backends.bitset.core.schedule import announce
from solvers.backends.bitset.core.trail import save
from solvers.kernels.bits import without_lowest
from solvers.kernels.compiling import inlined
from solvers.kernels.vectors import LANES, bit_count, load, lowest_index, nonzero_lanes, store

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
            engine.weights[x] += BLAME
            engine.weights[block * LANES + lowest_index(emptied)] += 2 * BLAME
            return
        save(engine, block)
        store(engine.state, block * LANES, after)

        fixed = ~nonzero_lanes(after & (after - 1))
        alert = 0 if engine.haste else engine.alert_lanes[block]
        noticed = nonzero_lanes(before ^ after) & (fixed | alert)
        if noticed:
            store(engine.scratch, 0, before)
        while noticed:
            lane = lowest_index(noticed)
            neighbour = block * LANES + lane
            announce(engine, neighbour, events_of(engine.scratch[lane], engine.state[neighbour]))
            noticed = without_lowest(noticed)
