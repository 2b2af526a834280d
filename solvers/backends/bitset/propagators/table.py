"""A table of allowed rows, after Compact-Table: one bit for each row says whether it is still possible.

Each value has masks on those bits, for the rows that hold it. A value that has been removed clears its rows, and a
value whose rows are all cleared is removed. Masks that are zero are not stored, so memory follows the table's size.

Cost: linear in the values that are left, and at worst in their masks.
See Demeulenaere and others, "Compact-Table: efficiently filtering table constraints with reversible sparse bit-sets",
CP 2016.
"""

from collections import defaultdict

from solvers.backends.bitset.core.domains import FULL, WORD, bounds, contains, is_wide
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


def post(layout: Layout, constraint: Table) -> None:
    """The domains must hold only values that are in the table.

    For each column, the data has a cell that counts its values, and a list of their records with those first.
    """
    possible = layout.add_cells([FULL] * (len(constraint.rows) // WORD + 1))
    data = []
    for column in zip(*constraint.rows, strict=True):
        masks: dict[int, dict[int, int]] = defaultdict(lambda: defaultdict(int))
        for row, value in enumerate(column):
            masks[value][possible + row // WORD] |= 1 << (row % WORD)
        records = [_add_record(layout, value, pairs) for value, pairs in masks.items()]
        data += [layout.add_cells([len(records)]), layout.add_data(records)]
    is_exact = layout.are_exact(constraint.variables)
    memory = REMEMBERS_WHILE_TWO_ARE_OPEN if is_exact else REMEMBERS_VALUES
    layout.post(table, constraint.variables, NARROWED, [int(is_exact), *data], memory)


def _add_record(layout: Layout, value: int, pairs: dict[int, int]) -> int:
    first_pair = len(layout.program) + _PAIRS
    numbers = [number for pair in pairs.items() for number in pair]
    return layout.add_data([value, first_pair, first_pair + len(numbers), *numbers])


@Routine
def table(engine: Engine, propagator: int) -> bool:
    data = data_of(engine, propagator)
    columns = data + 1
    for column in range(arity(engine, propagator)):
        _drop_lost_values(engine, variable(engine, propagator, column), columns + 2 * column)
    for column in range(arity(engine, propagator)):
        x = variable(engine, propagator, column)
        count = engine.state[engine.program[columns + 2 * column]]
        records = engine.program[columns + 2 * column + 1]
        most, least = bounds(engine, x)
        for place in range(records, records + count):
            record = engine.program[place]
            value = engine.program[record + _VALUE]
            if _is_supported(engine, record):
                least = min(least, value)
                most = max(most, value)
            else:
                remove(engine, x, value)
        if is_wide(engine, x):
            restrict(engine, x, least, most)
        if engine.failed:
            break
    return engine.program[data] != 0


@inlined
def _drop_lost_values(engine: Engine, x: int, column: int) -> None:
    cell = engine.program[column]
    records = engine.program[column + 1]
    count = engine.state[cell]
    engine.work += count
    for place in range(records + count - 1, records - 1, -1):
        record = engine.program[place]
        if contains(engine, x, engine.program[record + _VALUE]):
            continue
        count -= 1
        engine.program[place] = engine.program[records + count]
        engine.program[records + count] = record
        write(engine, cell, count)
        for pair in range(record + _PAIRS, engine.program[record + _END], 2):
            word = engine.program[pair]
            if engine.state[word] & engine.program[pair + 1]:
                write(engine, word, engine.state[word] & ~engine.program[pair + 1])
        engine.work += (engine.program[record + _END] - record) // 2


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
