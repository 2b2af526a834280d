"""An all-different with no value to spare must use every value.

It fails if no term can take some value, and if only one term can take a value, that term gets it. In Sudoku this is
called a hidden single. It is redundant, since the all-different is posted too.

Cost: linear in the terms, for each word of values.
See Hnich, Smith and Walsh, "Dual modelling of permutation and injection problems", JAIR 2004.
"""

from collections.abc import Sequence

from solvers.backends.bitset.core.domains import is_fixed, window
from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import restrict
from solvers.backends.bitset.core.schedule import NARROWED, REDUNDANT, arity, data_of, variable
from solvers.kernels.compiling import inlined
from solvers.kernels.records import Routine
from solvers.kernels.vectors import lowest_index


def post(layout: Layout, variables: Sequence[int], offsets: Sequence[int], words: Sequence[tuple[int, int]]) -> None:
    """`words` has the values that must be used: each word's first value, and its bits."""
    data = [*offsets, len(words), *(number for word in words for number in word)]
    layout.post(each_value, variables, NARROWED, data, REDUNDANT, is_costly=True)


@Routine
def each_value(engine: Engine, propagator: int) -> bool:
    words = data_of(engine, propagator) + arity(engine, propagator)
    for word in range(engine.program[words]):
        _cover(engine, propagator, engine.program[words + 1 + 2 * word], engine.program[words + 2 + 2 * word])
    return False


@inlined
def _cover(engine: Engine, propagator: int, first: int, needed: int) -> None:
    offsets = data_of(engine, propagator)
    once = 0
    twice = 0
    for term in range(arity(engine, propagator)):
        x = variable(engine, propagator, term)
        values = window(engine, x, first - engine.program[offsets + term])
        twice |= (once & values) | (values * is_fixed(engine, x))  # a value that is placed needs no more thought
        once |= values
    engine.work += arity(engine, propagator)
    if needed & ~once:
        engine.failed = 1
    elif needed & ~twice:
        for term in range(arity(engine, propagator)):
            x = variable(engine, propagator, term)
            own_first = first - engine.program[offsets + term]
            alone = window(engine, x, own_first) & needed & ~twice
            if alone:
                value = own_first + lowest_index(alone)
                restrict(engine, x, value, value)
