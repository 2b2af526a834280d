"""The holes in a wide variable's domain. Only its bounds are kept, so a bound that lands in a hole is moved past it.

Cost: logarithmic in the intervals of the domain.
"""

from solvers.backends.bitset.core.domains import high, low
from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import restrict
from solvers.backends.bitset.core.schedule import BOUNDS, ENTAILED, data_of, variable
from solvers.kernels.compiling import inlined
from solvers.kernels.records import Routine


def post(layout: Layout, x: int) -> None:
    """The data is the number of intervals, and then the two ends of each."""
    intervals = layout.domains[x].intervals
    data = [len(intervals), *(end for interval in intervals for end in interval)]
    layout.post(gaps, [x], BOUNDS, data, unless_in_one_interval.address)


@inlined
def _interval_from(engine: Engine, propagator: int, value: int) -> int:
    """The place of the first interval that does not end before `value`, by bisection."""
    data = data_of(engine, propagator)
    first = 0
    last = engine.program[data] - 1
    while first < last:
        middle = (first + last) // 2
        if engine.program[data + 2 + 2 * middle] < value:
            first = middle + 1
        else:
            last = middle
    return data + 1 + 2 * first


@Routine
def gaps(engine: Engine, propagator: int) -> bool:
    x = variable(engine, propagator, 0)
    least = engine.program[_interval_from(engine, propagator, low(engine, x))]
    most = high(engine, x)
    interval = _interval_from(engine, propagator, most)
    if engine.program[interval] > most:
        most = engine.program[interval - 1]
    restrict(engine, x, least, most)
    return True


@Routine
def unless_in_one_interval(engine: Engine, propagator: int) -> int:
    x = variable(engine, propagator, 0)
    if _interval_from(engine, propagator, low(engine, x)) == _interval_from(engine, propagator, high(engine, x)):
        return ENTAILED
    return 0
