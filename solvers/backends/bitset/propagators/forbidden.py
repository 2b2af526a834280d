"""A table of forbidden rows, by forward checking.

Once at most one variable is open, each row that the fixed ones match removes a value from it.

Cost: linear in the variables until then, and linear in the size of the table from then on.
See Haralick and Elliott, "Increasing tree search efficiency for constraint satisfaction problems", 1980.
"""

from solvers.backends.bitset.core.domains import contains, is_fixed, low
from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import remove
from solvers.backends.bitset.core.schedule import (
    BY_VALUES,
    ENTAILED,
    FIXED,
    arity,
    data_of,
    variable,
)
from solvers.flat import ForbiddenTable
from solvers.kernels.records import Routine


def post(layout: Layout, constraint: ForbiddenTable) -> None:
    """The data is the number of rows, and then the rows."""
    data = [len(constraint.rows), *(value for row in constraint.rows for value in row)]
    layout.post(forbidden, constraint.variables, FIXED, data, unless_no_row_matches.address)


@Routine
def forbidden(engine: Engine, propagator: int) -> bool:
    columns = arity(engine, propagator)
    open_column = 0  # any will do, if all are fixed
    open_count = 0
    for column in range(columns):
        x = variable(engine, propagator, column)
        engine.scratch[column] = low(engine, x)
        if not is_fixed(engine, x):
            open_column = column
            open_count += 1
    if open_count > 1:
        return True
    data = data_of(engine, propagator)
    for row in range(data + 1, data + 1 + engine.program[data] * columns, columns):
        column = 0
        while column < columns and (column == open_column or engine.program[row + column] == engine.scratch[column]):
            column += 1
        if column == columns:
            remove(engine, variable(engine, propagator, open_column), engine.program[row + open_column])
    engine.work += engine.program[data]
    return False


@Routine
def unless_no_row_matches(engine: Engine, propagator: int) -> int:
    """While some row is still possible, the fixed variables have its values, so there are few keys."""
    columns = arity(engine, propagator)
    data = data_of(engine, propagator)
    engine.work += engine.program[data]
    for row in range(data + 1, data + 1 + engine.program[data] * columns, columns):
        column = 0
        while column < columns and contains(engine, variable(engine, propagator, column), engine.program[row + column]):
            column += 1
        if column == columns:
            return BY_VALUES
    return ENTAILED
