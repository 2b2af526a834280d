"""A weighted sum against a bound. A term can rise from its least value only by the slack that the whole sum has.

The data is the number of terms, the bound, and the coefficients. reified.py uses the same steps on the same data.

Cost: linear in the terms; for a long sum, in those that are open.
See Harvey and Schimpf, "Bounds consistency techniques for long linear constraints", TRICS 2002.
"""

from solvers.backends.bitset.core.domains import bounds, contains, is_fixed, low
from solvers.backends.bitset.core.engine import Engine, write
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import at_least, at_most, remove, restrict
from solvers.backends.bitset.core.schedule import (
    BOUNDS,
    ENTAILED,
    FIXED,
    LOWERED,
    RAISED,
    arity,
    data_of,
    retire,
    variable,
)
from solvers.flat import Linear
from solvers.kernels.compiling import called, inlined
from solvers.kernels.records import Routine

TERMS = 0
BOUND = 1
COEFFICIENTS = 2
NO_LIMIT = 2**62
LONG = 6  # a sum of this many terms sets its fixed ones aside, and waits for the cheap propagators


def post(layout: Layout, linear: Linear) -> None:
    """An inequality wakes only when its least sum rises."""
    data = data_for(linear)
    if linear.relation == "!=":
        layout.post(sum_differs, linear.variables, FIXED, data, fixed_sum.address)
        return
    is_equation = linear.relation == "=="
    events = [BOUNDS if is_equation else RAISED if coefficient > 0 else LOWERED for coefficient in linear.coefficients]
    memory = fixed_sum if is_equation else fixed_sum_unless_entailed
    routine = sum_equals if is_equation else sum_at_most
    if not is_equation and linear.coefficients in ((1, -1), (-1, 1)):
        routine = precedence
    elif len(linear.variables) >= LONG:
        routine = long_sum
        data += [linear.bound if is_equation else -NO_LIMIT, layout.add_cells([len(linear.variables), 0])]
        data += [number for x, coefficient in linear.parts for number in (layout.number[x], coefficient)]
    layout.post(routine, linear.variables, events, data, memory.address, is_costly=routine is long_sum)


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
        bottom, top = bounds(engine, variable(engine, propagator, term))
        one_end = engine.program[data + COEFFICIENTS + term] * bottom
        other_end = engine.program[data + COEFFICIENTS + term] * top
        least += min(one_end, other_end)
        most += max(one_end, other_end)
        widest = max(widest, abs(other_end - one_end))
    return least, most, widest


@called
def hold_between(engine: Engine, propagator: int, floor: int, ceiling: int) -> bool:
    """One round of keeping the sum from `floor` to `ceiling`. Returns whether a second would be useless."""
    is_settled = True
    least, most, widest = span_of(engine, propagator)
    engine.work += arity(engine, propagator)
    room_above, room_below = _rooms(engine, propagator, least, most, floor, ceiling)
    if 0 <= min(room_above, room_below) < widest:
        data = data_of(engine, propagator)
        for term in range(engine.program[data + TERMS]):
            x = variable(engine, propagator, term)
            is_settled &= _narrow_term(engine, x, engine.program[data + COEFFICIENTS + term], room_above, room_below)
    return is_settled


@inlined
def _rooms(engine: Engine, propagator: int, least: int, most: int, floor: int, ceiling: int) -> tuple[int, int]:
    """How far the sum may rise from its least value, and fall from its greatest. It fails or retires if it can."""
    if least > ceiling or most < floor:
        engine.failed = 1
    elif floor <= least and most <= ceiling:
        retire(engine, propagator)
    return min(ceiling, most) - least, most - max(floor, least)


@inlined
def _narrow_term(engine: Engine, x: int, coefficient: int, room_above: int, room_below: int) -> bool:
    """False if it is now fixed, or if rounding or a hole may have moved a bound further than the sum asked."""
    rise = room_above if coefficient > 0 else room_below
    fall = room_below if coefficient > 0 else room_above
    weight = abs(coefficient)
    bottom, top = bounds(engine, x)
    if weight * (top - bottom) > min(rise, fall):
        if weight > 1:  # division is slow
            rise //= weight
            fall //= weight
        restrict(engine, x, top - fall, bottom + rise)
        least, most = bounds(engine, x)
        return weight == 1 and least < most and most - least == min(top, bottom + rise) - max(bottom, top - fall)
    return True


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
    return hold_between(engine, propagator, bound_of(engine, propagator), bound_of(engine, propagator))


@Routine
def long_sum(engine: Engine, propagator: int) -> bool:
    """After the usual data come the sum's floor, two cells, and each variable with its coefficient.

    The open terms are kept in front. The cells hold their number, and the sum of the others.
    """
    own = data_of(engine, propagator) + COEFFICIENTS + arity(engine, propagator)
    floor = engine.program[own]
    cells = engine.program[own + 1]
    terms = own + 2
    end = terms + 2 * engine.state[cells]
    fixed = engine.state[cells + 1]
    least = most = widest = 0
    for place in range(end - 2, terms - 2, -2):
        x = engine.program[place]
        coefficient = engine.program[place + 1]
        bottom, top = bounds(engine, x)
        if bottom == top:
            fixed += coefficient * bottom
            end -= 2
            engine.program[place] = engine.program[end]
            engine.program[place + 1] = engine.program[end + 1]
            engine.program[end] = x
            engine.program[end + 1] = coefficient
        else:
            least += min(coefficient * bottom, coefficient * top)
            most += max(coefficient * bottom, coefficient * top)
            widest = max(widest, abs(coefficient) * (top - bottom))
    write(engine, cells, (end - terms) // 2)
    write(engine, cells + 1, fixed)
    ceiling = bound_of(engine, propagator)
    room_above, room_below = _rooms(engine, propagator, fixed + least, fixed + most, floor, ceiling)
    if 0 <= min(room_above, room_below) < widest:
        for place in range(terms, end, 2):
            _narrow_term(engine, engine.program[place], engine.program[place + 1], room_above, room_below)
    return floor == -NO_LIMIT


@inlined
def hold_ahead(engine: Engine, propagator: int, x: int, gap: int, y: int) -> None:
    """Keep x + gap <= y."""
    x_low, x_high = bounds(engine, x)
    y_low, y_high = bounds(engine, y)
    if x_high + gap <= y_low:
        retire(engine, propagator)
    if x_low + gap > y_low:
        at_least(engine, y, x_low + gap)
    if x_high + gap > y_high:
        at_most(engine, x, y_high - gap)


@inlined
def plus_and_minus(engine: Engine, propagator: int) -> tuple[int, int]:
    """For a difference x - y, whose terms may come in either order: x and y."""
    minus = engine.program[data_of(engine, propagator) + COEFFICIENTS] > 0
    return variable(engine, propagator, 1 - minus), variable(engine, propagator, int(minus))


@Routine
def precedence(engine: Engine, propagator: int) -> bool:
    x, y = plus_and_minus(engine, propagator)
    hold_ahead(engine, propagator, x, -bound_of(engine, propagator), y)
    return True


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
