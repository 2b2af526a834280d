"""The result is the greatest of its operands, on bounds. A minimum is the same with every sign turned.

No operand is above the result, and if only one can reach the result, it must.

Cost: linear in the operands.
"""

from solvers.backends.bitset.core.domains import high, low
from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import restrict
from solvers.backends.bitset.core.schedule import BOUNDS, ENTAILED, arity, data_of, variable
from solvers.flat import Maximum, Minimum
from solvers.kernels.compiling import called, inlined
from solvers.kernels.records import Routine

_MANY_OPERANDS = 3  # with these, it waits for the cheap propagators


def post(layout: Layout, constraint: Maximum | Minimum) -> None:
    """The data is the sign."""
    sign = 1 if isinstance(constraint, Maximum) else -1
    is_costly = len(constraint.operands) >= _MANY_OPERANDS
    layout.post(extreme, [constraint.result, *constraint.operands], BOUNDS, [sign], is_attained.address, is_costly)


@inlined
def _signed_span(engine: Engine, x: int, sign: int) -> tuple[int, int]:
    if sign > 0:
        return low(engine, x), high(engine, x)
    return -high(engine, x), -low(engine, x)


@called
def _signed_restrict(engine: Engine, x: int, sign: int, least: int, most: int) -> None:
    if sign > 0:
        restrict(engine, x, least, most)
    else:
        restrict(engine, x, -most, -least)


@Routine
def extreme(engine: Engine, propagator: int) -> bool:
    sign = engine.program[data_of(engine, propagator)]
    result = variable(engine, propagator, 0)
    floor, ceiling = _signed_span(engine, result, sign)
    highest = floor - 1
    supports = 0
    support = result
    is_settled = True
    for position in range(1, arity(engine, propagator)):
        operand = variable(engine, propagator, position)
        least, most = _signed_span(engine, operand, sign)
        if most > ceiling:
            _signed_restrict(engine, operand, sign, least, ceiling)
            is_settled = False
        floor = max(floor, least)
        highest = max(highest, most)
        if most >= floor:
            supports += 1
            support = operand
    _signed_restrict(engine, result, sign, floor, highest)
    if supports == 1 and _signed_span(engine, support, sign)[0] < floor:
        _signed_restrict(engine, support, sign, floor, ceiling)
        return False
    least, most = _signed_span(engine, result, sign)
    return is_settled and least == floor and most == min(highest, ceiling)  # unless a bound fell in a hole


@Routine
def is_attained(engine: Engine, propagator: int) -> int:
    """No fixed operand is above the result's least value, so all that matters is that value and whether one has it."""
    sign = engine.program[data_of(engine, propagator)]
    floor, ceiling = _signed_span(engine, variable(engine, propagator, 0), sign)
    for position in range(1, arity(engine, propagator)):
        least, most = _signed_span(engine, variable(engine, propagator, position), sign)
        if least == most == floor:
            return ENTAILED if floor == ceiling else 2 * floor + 1
    return 2 * floor
