"""forward[i] == j exactly when backward[j] == i: what one side loses or fixes, the other does too.

It notes the values that each domain has lost, so that each is passed on just once.

Cost: linear in the words of all the domains, and in the values that have gone.
See Cheng, Choi, Lee and Wu, "Increasing constraint propagation by redundant modeling", Constraints, 1999.
"""

from solvers.backends.bitset.core.domains import WORD, between, is_fixed, low, window
from solvers.backends.bitset.core.engine import Engine, write
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import remove, restrict
from solvers.backends.bitset.core.schedule import (
    NARROWED,
    REMEMBERS_NOTHING,
    REMEMBERS_VALUES,
    arity,
    data_of,
    variable,
)
from solvers.flat import Inverse
from solvers.kernels.bits import without_lowest
from solvers.kernels.records import Routine
from solvers.kernels.vectors import lowest_index


def post(layout: Layout, constraint: Inverse) -> None:
    """The domains hold only indexes. The data is the first of the cells that have each variable's lost values."""
    variables = [*constraint.forward, *constraint.backward]
    memory = REMEMBERS_NOTHING if layout.are_exact(variables) else REMEMBERS_VALUES
    gone = layout.add_cells([0] * (len(variables) * (len(constraint.forward) // WORD + 1)))
    layout.post(inverse, variables, NARROWED, [gone], memory, is_costly=True)


@Routine
def inverse(engine: Engine, propagator: int) -> bool:
    length = arity(engine, propagator) // 2
    words = length // WORD + 1
    for position in range(2 * length):
        index, other_side = (position, length) if position < length else (position - length, 0)
        x = variable(engine, propagator, position)
        for word in range(words):
            cell = engine.program[data_of(engine, propagator)] + position * words + word
            gone = between(0, length - 1 - word * WORD) & ~window(engine, x, word * WORD)
            news = gone & ~engine.state[cell]
            if news:
                write(engine, cell, gone)
            while news:
                remove(engine, variable(engine, propagator, other_side + word * WORD + lowest_index(news)), index)
                news = without_lowest(news)
                engine.work += 1
        if is_fixed(engine, x):
            restrict(engine, variable(engine, propagator, other_side + low(engine, x)), index, index)
    return False
