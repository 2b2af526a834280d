"""A flag that says whether a comparison holds. Once it is fixed, the comparison or its opposite is enforced.

Until then, the flag is fixed as soon as the bounds settle the comparison. The flag is the last variable.

Cost: linear in the terms.
See Schulte and Carlsson, "Finite domain constraint programming systems", Handbook of Constraint Programming, 2006.
"""

from solvers.backends.bitset.core.domains import WORD, bounds, contains, is_fixed, is_wide, low, window
from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import remove, restrict
from solvers.backends.bitset.core.schedule import BOUNDS, ENTAILED, NARROWED, arity, data_of, retire, variable
from solvers.backends.bitset.propagators.linear import (
    NO_LIMIT,
    bound_of,
    data_for,
    hold_ahead,
    hold_apart,
    hold_between,
    last_open_term,
    plus_and_minus,
    span_of,
    value_that_equals,
)
from solvers.backends.bitset.propagators.unit_sum import follow
from solvers.flat import Reified
from solvers.kernels.compiling import called, inlined
from solvers.kernels.records import Routine

_UNKNOWN = -1


def post(layout: Layout, constraint: Reified) -> None:
    """After the sum's data come whether it is an equation, and the flag's value when that or the inequality holds."""
    linear = constraint.linear
    is_equation = linear.relation != "<="
    events = NARROWED if is_equation else BOUNDS
    data = [*data_for(linear), int(is_equation), int(linear.relation != "!=")]
    routine = reified_difference if linear.coefficients in ((1, -1), (-1, 1)) else reified
    layout.post(routine, [*linear.variables, constraint.flag], events, data, flag_and_fixed_sum.address)


@inlined
def _flag_for(engine: Engine, propagator: int, truth: int) -> int:
    """The flag's value, given the truth of the comparison; or the reverse."""
    return int(truth == engine.program[data_of(engine, propagator) + arity(engine, propagator) + 2])


@inlined
def _settle(engine: Engine, propagator: int, truth: int) -> None:
    value = _flag_for(engine, propagator, truth)
    restrict(engine, _flag(engine, propagator), value, value)
    retire(engine, propagator)


@inlined
def _flag(engine: Engine, propagator: int) -> int:
    return variable(engine, propagator, arity(engine, propagator) - 1)


@inlined
def _is_equation(engine: Engine, propagator: int) -> bool:
    return engine.program[data_of(engine, propagator) + arity(engine, propagator) + 1] != 0


@called
def _truth(engine: Engine, propagator: int) -> int:
    """1 if the comparison must hold, 0 if it cannot, or _UNKNOWN."""
    least, most, _ = span_of(engine, propagator)
    bound = bound_of(engine, propagator)
    if least > bound:
        return 0
    if not _is_equation(engine, propagator):
        return 1 if most <= bound else _UNKNOWN
    if most < bound:
        return 0
    if least == most:
        return 1
    term, total = last_open_term(engine, propagator)
    if term >= 0 and value_that_equals(engine, propagator, term, total) == NO_LIMIT:
        return 0
    return _UNKNOWN


@Routine
def reified(engine: Engine, propagator: int) -> bool:
    flag = _flag(engine, propagator)
    bound = bound_of(engine, propagator)
    holds = _flag_for(engine, propagator, low(engine, flag))
    if not is_fixed(engine, flag):
        truth = _truth(engine, propagator)
        if truth != _UNKNOWN:
            _settle(engine, propagator, truth)
    elif _is_equation(engine, propagator):
        if holds:
            hold_between(engine, propagator, bound, bound)
            return False
        hold_apart(engine, propagator)
    elif holds:
        hold_between(engine, propagator, -NO_LIMIT, bound)
    else:
        hold_between(engine, propagator, bound + 1, NO_LIMIT)
    return True


@Routine
def reified_difference(engine: Engine, propagator: int) -> bool:
    """For x - y, the commonest sum. An equation looks at the values, and not just at the bounds."""
    flag = _flag(engine, propagator)
    bound = bound_of(engine, propagator)
    x, y = plus_and_minus(engine, propagator)
    is_equation = _is_equation(engine, propagator)
    if not is_fixed(engine, flag):
        x_low, x_high = bounds(engine, x)
        y_low, y_high = bounds(engine, y)
        first = max(x_low, y_low + bound)  # the least value of x that could make an equation hold
        last = min(x_high, y_high + bound)
        if not is_equation:
            if x_high - y_low <= bound or x_low - y_high > bound:
                _settle(engine, propagator, int(x_high - y_low <= bound))
        elif last - first < WORD and window(engine, x, first) & window(engine, y, first - bound) == 0:
            _settle(engine, propagator, 0)
        elif x_low == x_high and y_low == y_high:
            _settle(engine, propagator, 1)
        return True
    holds = _flag_for(engine, propagator, low(engine, flag))
    if not is_equation:
        earlier, gap, later = (x, -bound, y) if holds else (y, bound + 1, x)
        hold_ahead(engine, propagator, earlier, gap, later)
    elif holds:
        follow(engine, x, 1, y, bound)
        follow(engine, y, 1, x, -bound)
        return not is_wide(engine, x)
    elif is_fixed(engine, x) or is_fixed(engine, y):
        other, value = (y, low(engine, x) - bound) if is_fixed(engine, x) else (x, low(engine, y) + bound)
        remove(engine, other, value)
        if not contains(engine, other, value):
            retire(engine, propagator)
    return True


@Routine
def flag_and_fixed_sum(engine: Engine, propagator: int) -> int:
    """All that the open variables need to know of the fixed ones."""
    flag = _flag(engine, propagator)
    if is_fixed(engine, flag) and _truth(engine, propagator) == _flag_for(engine, propagator, low(engine, flag)):
        return ENTAILED
    _, total = last_open_term(engine, propagator)
    return 2 * total + low(engine, flag)
