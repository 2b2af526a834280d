"""A flag that says whether a comparison holds. Once it is fixed, the comparison or its opposite is enforced.

Until then, the flag is fixed as soon as the bounds settle the comparison. The flag is the last variable.

Cost: linear in the terms.
See Schulte and Carlsson, "Finite domain constraint programming systems", Handbook of Constraint Programming, 2006.
"""

from solvers.backends.bitset.core.domains import is_fixed, low
from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import restrict
from solvers.backends.bitset.core.schedule import BOUNDS, ENTAILED, NARROWED, arity, data_of, variable
from solvers.backends.bitset.propagators.linear import (
    NO_LIMIT,
    bound_of,
    data_for,
    hold_apart,
    hold_between,
    last_open_term,
    span_of,
    value_that_equals,
)
from solvers.flat import Reified
from solvers.kernels.compiling import called, inlined
from solvers.kernels.records import Routine

_UNKNOWN = -1


def post(layout: Layout, constraint: Reified) -> None:
    """After the sum's data comes whether it is an equation."""
    linear = constraint.linear
    is_equation = linear.relation == "=="
    events = NARROWED if is_equation else BOUNDS
    data = [*data_for(linear), int(is_equation)]
    layout.post(reified, [*linear.variables, constraint.flag], events, data, flag_and_fixed_sum.address)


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
    if not is_fixed(engine, flag):
        truth = _truth(engine, propagator)
        if truth != _UNKNOWN:
            restrict(engine, flag, truth, truth)
    elif _is_equation(engine, propagator):
        if low(engine, flag):
            hold_between(engine, propagator, bound, bound)
            return False
        hold_apart(engine, propagator)
    elif low(engine, flag):
        hold_between(engine, propagator, -NO_LIMIT, bound)
    else:
        hold_between(engine, propagator, bound + 1, NO_LIMIT)
    return True


@Routine
def flag_and_fixed_sum(engine: Engine, propagator: int) -> int:
    """All that the open variables need to know of the fixed ones."""
    flag = _flag(engine, propagator)
    if is_fixed(engine, flag) and _truth(engine, propagator) == low(engine, flag):
        return ENTAILED
    _, total = last_open_term(engine, propagator)
    return 2 * total + low(engine, flag)
