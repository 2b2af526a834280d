"""result == abs(operand). Each side keeps a value only if the other has that value or its negation.

Cost: linear in the words of the two domains.
"""

from solvers.backends.bitset.core.domains import WORD, falling_window, high, is_wide, low, window
from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import at_least, at_most, keep, restrict
from solvers.backends.bitset.core.schedule import NARROWED, variable
from solvers.flat import Absolute
from solvers.kernels.compiling import called
from solvers.kernels.records import Routine


def post(layout: Layout, constraint: Absolute) -> None:
    """For variables that rows cannot hold."""
    layout.post(absolute, [constraint.result, constraint.operand], NARROWED)


@Routine
def absolute(engine: Engine, propagator: int) -> bool:
    result = variable(engine, propagator, 0)
    operand = variable(engine, propagator, 1)
    least = low(engine, operand)
    most = high(engine, operand)
    restrict(engine, result, max(0, least, -most), max(-least, most))
    restrict(engine, operand, -high(engine, result), high(engine, result))
    if least > -low(engine, result):
        at_least(engine, operand, low(engine, result))
    if most < low(engine, result):
        at_most(engine, operand, -low(engine, result))
    _keep_either_sign(engine, result, operand)
    _keep_either_sign(engine, operand, result)
    return not is_wide(engine, result) and not is_wide(engine, operand)


@called
def _keep_either_sign(engine: Engine, x: int, y: int) -> None:
    if not is_wide(engine, x):
        for first in range(low(engine, x), high(engine, x) + 1, WORD):
            keep(engine, x, first, window(engine, y, first) | falling_window(engine, y, -first))
