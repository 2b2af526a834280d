"""A table of allowed rows, after Compact-Table: one bit for each row says whether it is still possible.

Each value has masks on those bits, for the rows that hold it. A value that has been removed clears its rows, and a
value whose rows are all cleared is removed. Masks that are zero are not stored, so memory follows the table's size.

Cost: linear in the values that are left, and at worst in their masks.
See Demeulenaere and others, "Compact-Table: efficiently filtering table constraints with reversible sparse bit-sets",
CP 2016.
"""

from collections import defaultdict

from solvers.backends.bitset.core.domains import FULL, WORD, bounds, contains, is_wide, size
from solvers.backends.bitset.core.engine import Engine, write
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import remove, restrict
from solvers.backends.bitset.core.schedule import (
    NARROWED,
    REMEMBERS_VALUES,
    REMEMBERS_WHILE_TWO_ARE_OPEN,
    arity,
    data_of,
    variable,
)
from solvers.flat import Table
from solvers.kernels.compiling import inlined
from solvers.kernels.records import Routine

# A value's record. Its pairs follow: the place of a word in the state, and the mask for it.
_VALUE = 0
_LAST_SUPPORT = 1  # the pair that had a possible row last time, which is tried first
_END = 2
_PAIRS = 3

_MANY_ROWS = 100  # with these, it waits for the cheap propagators


def post(layout: Layout, constraint: Table) -> None:
    """The domains must hold only values that are in the table.

    For each column, the data has a cell that counts its values, and a list of their records with those first.
    """
    possible = layout.add_cells([FULL] * (len(constraint.rows) // WORD + 1))
    places = [(possible + row // WORD, 1 << (row % WORD)) for row in range(len(constraint.rows))]
    data = []
    for column in zip(*constraint.rows, strict=True):
        pairs_of: dict[int, list[int]] = defaultdict(list)
        for value, (word, bit) in zip(column, places, strict=True):
            pairs = pairs_of[value]
            if pairs and pairs[-2] == word:
                pairs[-1] |= bit
            else:
                pairs += word, bit
        records = [_add_record(layout, value, pairs) for value, pairs in pairs_of.items()]
        data += [layout.add_cells([len(records)]), layout.add_data(records)]
    memory = REMEMBERS_WHILE_TWO_ARE_OPEN if layout.are_exact(constraint.variables) else REMEMBERS_VALUES
    layout.post(table, constraint.variables, NARROWED, data, memory, is_costly=len(constraint.rows) >= _MANY_ROWS)


def _add_record(layout: Layout, value: int, pairs: list[int]) -> int:
    first_pair = len(layout.program) + _PAIRS
    return layout.add_data([value, first_pair, first_pair + len(pairs), *pairs])


@Routine
def table(engine: Engine, propagator: int) -> bool:
    """The rows that a column clears hold none of its other values. So if it alone has changed, it loses no more."""
    columns = data_of(engine, propagator)
    changed = 0
    last_changed = -1
    for column in range(arity(engine, propagator)):
        if _drop_lost_values(engine, variable(engine, propagator, column), columns + 2 * column):
            changed += 1
            last_changed = column
    for column in range(arity(engine, propagator)):
        x = variable(engine, propagator, column)
        if not engine.failed and (changed > (column == last_changed) or is_wide(engine, x)):
            _drop_unsupported_values(engine, x, columns + 2 * column)
    return True


@inlined
def _unlist(engine: Engine, column: int, place: int) -> None:
    """The record changes places with the last one that is counted, and the count goes down."""
    cell = engine.program[column]
    write(engine, cell, engine.state[cell] - 1)
    last = engine.program[column + 1] + engine.state[cell]
    engine.program[place], engine.program[last] = engine.program[last], engine.program[place]


@inlined
def _drop_lost_values(engine: Engine, x: int, column: int) -> bool:
    """Clear the rows of the values that x no longer has. Returns whether there were any."""
    cell = engine.program[column]
    records = engine.program[column + 1]
    count = engine.state[cell]
    fewest = 0 if is_wide(engine, x) else size(engine, x)  # only a wide variable has values that are not counted
    place = records + count
    while place > records and engine.state[cell] > fewest:
        place -= 1
        record = engine.program[place]
        if contains(engine, x, engine.program[record + _VALUE]):
            continue
        _unlist(engine, column, place)
        for pair in range(record + _PAIRS, engine.program[record + _END], 2):
            word = engine.program[pair]
            if engine.state[word] & engine.program[pair + 1]:
                write(engine, word, engine.state[word] & ~engine.program[pair + 1])
        engine.work += (engine.program[record + _END] - record) // 2
    engine.work += records + count - place
    return engine.state[cell] < count


@inlined
def _drop_unsupported_values(engine: Engine, x: int, column: int) -> None:
    cell = engine.program[column]
    records = engine.program[column + 1]
    most, least = bounds(engine, x)
    engine.work += engine.state[cell]
    for place in range(records + engine.state[cell] - 1, records - 1, -1):
        record = engine.program[place]
        value = engine.program[record + _VALUE]
        if _is_supported(engine, record):
            least = min(least, value)
            most = max(most, value)
        else:
            _unlist(engine, column, place)
            remove(engine, x, value)
    if engine.state[cell] == 0:
        engine.failed = 1
    elif is_wide(engine, x):
        restrict(engine, x, least, most)


@inlined
def _is_supported(engine: Engine, record: int) -> bool:
    last = engine.program[record + _LAST_SUPPORT]
    if engine.state[engine.program[last]] & engine.program[last + 1]:
        return True
    for pair in range(record + _PAIRS, engine.program[record + _END], 2):
        if engine.state[engine.program[pair]] & engine.program[pair + 1]:
            engine.program[record + _LAST_SUPPORT] = pair
            return True
    return False
