"""result == left * right, on bounds. The extremes of a product or a quotient are at the corners of its operands.

Cost: constant.
See Apt and Zoeteweij, "An analysis of arithmetic constraints on integer intervals", Constraints, 2007.
"""

from solvers.backends.bitset.core.domains import contains, high, low
from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import remove, restrict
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
    corners = (
        low(engine, left) * low(engine, right),
        low(engine, left) * high(engine, right),
        high(engine, left) * low(engine, right),
        high(engine, left) * high(engine, right),
    )
    restrict(engine, result, min(corners), max(corners))
    _divide(engine, left, result, right)
    _divide(engine, right, result, left)
    return False


@called
def _divide(engine: Engine, quotient: int, dividend: int, divisor: int) -> None:
    least = low(engine, dividend)
    most = high(engine, dividend)
    if low(engine, divisor) > 0 or high(engine, divisor) < 0:
        near = low(engine, divisor)
        far = high(engine, divisor)
        rounded_down = max(least // near, least // far, most // near, most // far)
        rounded_up = -max(-least // near, -least // far, -most // near, -most // far)
        restrict(engine, quotient, rounded_up, rounded_down)
    elif not contains(engine, dividend, 0):
        largest = max(-least, most)
        restrict(engine, quotient, -largest, largest)
        remove(engine, divisor, 0)
