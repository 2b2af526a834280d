"""result == left * right, on bounds. The extremes of a product or a quotient are at the corners of its operands.

Cost: constant.
See Apt and Zoeteweij, "An analysis of arithmetic constraints on integer intervals", Constraints, 2007.
"""

from solvers.backends.bitset.core.domains import bounds, contains, high, low
from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import at_least, at_most, remove, restrict
from solvers.backends.bitset.core.schedule import BOUNDS, variable
from solvers.flat import Product
from solvers.kernels.compiling import called
from solvers.kernels.records import Routine


def post(layout: Layout, constraint: Product) -> None:
    """Left and right may be one variable."""
    layout.post(product, [constraint.result, constraint.left, constraint.right], BOUNDS)


@Routine
def product(engine: Engine, propagator: int) -> bool:
    result = variable(engine, propagator, 0)
    left = variable(engine, propagator, 1)
    right = variable(engine, propagator, 2)
    left_low, left_high = bounds(engine, left)
    right_low, right_high = bounds(engine, right)
    corners = left_low * right_low, left_low * right_high, left_high * right_low, left_high * right_high
    restrict(engine, result, min(corners), max(corners))
    changes = engine.changes
    _divide(engine, left, result, right)
    _divide(engine, right, result, left)
    return engine.changes == changes and result != left and result != right


@called
def _divide(engine: Engine, quotient: int, dividend: int, divisor: int) -> None:
    least = low(engine, dividend)
    most = high(engine, dividend)
    if low(engine, divisor) > 0 and low(engine, quotient) >= 0:  # the usual case, which seldom needs a division
        if low(engine, quotient) * high(engine, divisor) < least:
            at_least(engine, quotient, -(-least // high(engine, divisor)))
        if high(engine, quotient) * low(engine, divisor) > most:
            at_most(engine, quotient, most // low(engine, divisor))
    elif low(engine, divisor) > 0 or high(engine, divisor) < 0:
        near = low(engine, divisor)
        far = high(engine, divisor)
        rounded_down = max(least // near, least // far, most // near, most // far)
        rounded_up = -max(-least // near, -least // far, -most // near, -most // far)
        restrict(engine, quotient, rounded_up, rounded_down)
    elif not contains(engine, dividend, 0):
        largest = max(-least, most)
        restrict(engine, quotient, -largest, largest)
        remove(engine, divisor, 0)
