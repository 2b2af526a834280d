"""All different, by forward checking: when a term is fixed, its value is removed from the others.

It is used where rows cannot hold the constraint. The terms that have been dealt with are moved to the front, so
backtracking restores only their number.

Cost: linear in the terms, for each term that has been fixed.
See van Hoeve, "The alldifferent constraint: a survey", 2001.
"""

from collections.abc import Sequence

from solvers.backends.bitset.core.domains import contains, is_fixed, is_wide, low
from solvers.backends.bitset.core.engine import Engine, write
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import remove
from solvers.backends.bitset.core.schedule import (
    FIXED,
    HEADER,
    REMEMBERS_NOTHING,
    REMEMBERS_VALUES,
    arity,
    data_of,
    variable,
)
from solvers.kernels.compiling import inlined
from solvers.kernels.records import Routine


def post(layout: Layout, variables: Sequence[int], offsets: Sequence[int]) -> None:
    """The data is the cell that counts the terms dealt with, their order, and the offsets."""
    memory = REMEMBERS_NOTHING if layout.are_exact(variables) else REMEMBERS_VALUES
    data = [layout.add_cells([0]), *range(len(variables)), *offsets]
    layout.post(all_different, variables, FIXED, data, memory)


@Routine
def all_different(engine: Engine, propagator: int) -> bool:
    terms = arity(engine, propagator)
    cell = engine.program[data_of(engine, propagator)]
    order = data_of(engine, propagator) + 1
    done = engine.state[cell]
    for place in range(done, terms):
        term = engine.program[order + place]
        if is_fixed(engine, variable(engine, propagator, term)):
            engine.program[order + place] = engine.program[order + done]
            engine.program[order + done] = term
            done += 1
            _take_value(engine, propagator, term, done)
            if engine.failed:
                return True
    write(engine, cell, done)
    return False


@inlined
def _take_value(engine: Engine, propagator: int, term: int, done: int) -> None:
    terms = arity(engine, propagator)
    order = data_of(engine, propagator) + 1
    offsets = order + terms
    x = engine.program[propagator + HEADER + term]
    taken = low(engine, x) + engine.program[offsets + term]
    # A wide variable may have kept a value that an earlier term took.
    first = 0 if is_wide(engine, x) else done
    for place in range(first, terms):
        other = engine.program[order + place]
        y = variable(engine, propagator, other)
        value = taken - engine.program[offsets + other]
        if other != term and contains(engine, y, value):
            remove(engine, y, value)
    engine.work += terms - first
