"""A flag that says whether a narrow variable is in a set, as for x == 3 or x <= 3. The set is one word.

Cost: constant.
"""

from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import keep_bits
from solvers.backends.bitset.core.schedule import NARROWED, REMEMBERS_NOTHING, data_of, variable
from solvers.kernels.records import Routine

NO = 0b01  # the bits of a flag
YES = 0b10


def post(layout: Layout, flag: int, x: int, members: int) -> None:
    """The flag must be open, so that its bit 0 stands for 0."""
    layout.post(membership, [flag, x], NARROWED, [members], REMEMBERS_NOTHING)


@Routine
def membership(engine: Engine, propagator: int) -> bool:
    flag = variable(engine, propagator, 0)
    x = variable(engine, propagator, 1)
    members = engine.program[data_of(engine, propagator)]
    if engine.state[flag] == YES:
        keep_bits(engine, x, members)
    elif engine.state[flag] == NO:
        keep_bits(engine, x, ~members)
    elif engine.state[x] & members == 0:
        keep_bits(engine, flag, NO)
    elif engine.state[x] & ~members == 0:
        keep_bits(engine, flag, YES)
    return True
