"""forward[i] == j exactly when backward[j] == i: what one side loses or fixes, the other does too.

Cost: linear in the values of all the domains.
See Cheng, Choi, Lee and Wu, "Increasing constraint propagation by redundant modeling", Constraints, 1999.
"""

from solvers.backends.bitset.core.domains import WORD, contains, high, is_fixed, low, window
from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import remove, restrict
from solvers.backends.bitset.core.schedule import NARROWED, REMEMBERS_NOTHING, REMEMBERS_VALUES, arity, variable
from solvers.flat import Inverse
from solvers.kernels.bits import without_lowest
from solvers.kernels.compiling import called
from solvers.kernels.records import Routine
from solvers.kernels.vectors import lowest_index


def post(layout: Layout, constraint: Inverse) -> None:
    """The domains hold only indexes."""
    variables = [*constraint.forward, *constraint.backward]
    memory = REMEMBERS_NOTHING if layout.are_exact(variables) else REMEMBERS_VALUES
    layout.post(inverse, variables, NARROWED, [], memory, is_costly=True)


@Routine
def inverse(engine: Engine, propagator: int) -> bool:
    length = arity(engine, propagator) // 2
    for index in range(length):
        _match(engine, propagator, variable(engine, propagator, index), index, length)
        _match(engine, propagator, variable(engine, propagator, length + index), index, 0)
    return False


@called
def _match(engine: Engine, propagator: int, x: int, index: int, other_side: int) -> None:
    for first in range(low(engine, x), high(engine, x) + 1, WORD):
        values = window(engine, x, first)
        while values:
            value = first + lowest_index(values)
            if not contains(engine, variable(engine, propagator, other_side + value), index):
                remove(engine, x, value)
            values = without_lowest(values)
            engine.work += 1
    if is_fixed(engine, x):
        restrict(engine, variable(engine, propagator, other_side + low(engine, x)), index, index)
