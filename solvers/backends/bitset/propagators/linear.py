"""A weighted sum against a bound. A term can rise from its least value only by the slack that the whole sum has.

The data is the number of terms, the bound, and the coefficients. reified.py uses the same steps on the same data.

Cost: linear in the terms.
See Harvey and Schimpf, "Bounds consistency techniques for long linear constraints", TRICS 2002.
"""

from solvers.backends.bitset.core.domains import contains, high, is_fixed, low
from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import remove, restrict
from solvers.backends.bitset.core.schedule import BOUNDS, ENTAILED, FIXED, LOWERED, RAISED, arity, data_of, variable
from solvers.flat import Linear
from solvers.kernels.compiling import called, inlined
from solvers.kernels.records import Routine

TERMS = 0
BOUND = 1
COEFFICIENTS = 2
NO_LIMIT = 2**62


def post(layout: Layout, linear: Linear) -> None:
    """An inequality wakes only when its least sum rises."""
    data = data_for(linear)
    if linear.relation == "==":
        layout.post(sum_equals, linear.variables, BOUNDS, data, fixed_sum.address)
    elif linear.relation == "!=":
        layout.post(sum_differs, linear.variables, FIXED, data, fixed_sum.address)
    else:
        events = [RAISED if coefficient > 0 else LOWERED for coefficient in linear.coefficients]
        layout.post(sum_at_most, linear.variables, events, data, fixed_sum_unless_entailed.address)


def data_for(linear: Linear) -> list[int]:
    """What the routines here read."""
    return [len(linear.variables), linear.bound, *linear.coefficients]


@inlined
def bound_of(engine: Engine, propagator: int) -> int:
    """What the sum is compared with."""
    return engine.program[data_of(engine, propagator) + BOUND]


@inlined
def span_of(engine: Engine, propagator: int) -> tuple[int, int, int]:
    """The least sum, the greatest, and the most that one term can move."""
    data = data_of(engine, propagator)
    least = 0
    most = 0
    widest = 0
    for term in range(engine.program[data + TERMS]):
        x = variable(engine, propagator, term)
        one_end = engine.program[data + COEFFICIENTS + term] * low(engine, x)
        other_end = engine.program[data + COEFFICIENTS + term] * high(engine, x)
        least += min(one_end, other_end)
        most += max(one_end, other_end)
        widest = max(widest, abs(other_end - one_end))
    return least, most, widest


@called
def hold_between(engine: Engine, propagator: int, floor: int, ceiling: int) -> None:
    """One round of keeping the sum from `floor` to `ceiling`."""
    least, most, widest = span_of(engine, propagator)
    engine.work += arity(engine, propagator)
    room_above = min(ceiling, most) - least
    room_below = most - max(floor, least)
    if room_above < 0 or room_below < 0:
        engine.failed = 1
        return
    if widest <= min(room_above, room_below):
        return
    data = data_of(engine, propagator)
    for term in range(engine.program[data + TERMS]):
        x = variable(engine, propagator, term)
        coefficient = engine.program[data + COEFFICIENTS + term]
        rise = room_above if coefficient > 0 else room_below
        fall = room_below if coefficient > 0 else room_above
        weight = abs(coefficient)
        if weight * (high(engine, x) - low(engine, x)) > min(rise, fall):
            if weight > 1:  # division is slow
                rise //= weight
                fall //= weight
            restrict(engine, x, high(engine, x) - fall, low(engine, x) + rise)


@called
def last_open_term(engine: Engine, propagator: int) -> tuple[int, int]:
    """The only open term, or -1 if there are none or -2 if there are several; and the sum of the fixed ones."""
    data = data_of(engine, propagator)
    last = -1
    total = 0
    for term in range(engine.program[data + TERMS]):
        x = variable(engine, propagator, term)
        if is_fixed(engine, x):
            total += engine.program[data + COEFFICIENTS + term] * low(engine, x)
        else:
            last = term if last == -1 else -2
    return last, total


@called
def value_that_equals(engine: Engine, propagator: int, term: int, rest: int) -> int:
    """The value of its variable at which this term and `rest` add up to the bound, or NO_LIMIT if it has none."""
    coefficient = engine.program[data_of(engine, propagator) + COEFFICIENTS + term]
    value = (bound_of(engine, propagator) - rest) // coefficient
    is_exact = value * coefficient + rest == bound_of(engine, propagator)
    if is_exact and contains(engine, variable(engine, propagator, term), value):
        return value
    return NO_LIMIT


@called
def hold_apart(engine: Engine, propagator: int) -> None:
    """Keep the sum off its bound, which can be done once at most one term is open."""
    term, total = last_open_term(engine, propagator)
    if term == -1 and total == bound_of(engine, propagator):
        engine.failed = 1
    elif term >= 0:
        value = value_that_equals(engine, propagator, term, total)
        if value != NO_LIMIT:
            remove(engine, variable(engine, propagator, term), value)


@Routine
def sum_at_most(engine: Engine, propagator: int) -> bool:
    hold_between(engine, propagator, -NO_LIMIT, bound_of(engine, propagator))
    return True


@Routine
def sum_equals(engine: Engine, propagator: int) -> bool:
    hold_between(engine, propagator, bound_of(engine, propagator), bound_of(engine, propagator))
    return False


@Routine
def sum_differs(engine: Engine, propagator: int) -> bool:
    hold_apart(engine, propagator)
    return True


@Routine
def fixed_sum(engine: Engine, propagator: int) -> int:
    """All that the open terms need to know of the fixed ones."""
    _, total = last_open_term(engine, propagator)
    return total


@Routine
def fixed_sum_unless_entailed(engine: Engine, propagator: int) -> int:
    _, most, _ = span_of(engine, propagator)
    if most <= bound_of(engine, propagator):
        return ENTAILED
    _, total = last_open_term(engine, propagator)
    return total
