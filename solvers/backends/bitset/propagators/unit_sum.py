"""±x ± y ± z ... is a constant, as when z is the distance from x to y.

While three or more terms are open, only their bounds are narrowed. When two are left, each is the other's domain
shifted, or mirrored and shifted, which gives arc consistency.

Cost: linear in the terms, and in the words of the last two domains.
See Harvey and Schimpf, "Bounds consistency techniques for long linear constraints", TRICS 2002.
"""

from solvers.backends.bitset.core.domains import WORD, falling_window, high, is_fixed, is_wide, low, window
from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import keep, keep_bits, restrict
from solvers.backends.bitset.core.schedule import BOUNDS, NARROWED, arity, data_of, variable
from solvers.backends.bitset.propagators.linear import COEFFICIENTS, bound_of, data_for, fixed_sum, hold_between
from solvers.flat import Linear
from solvers.kernels.compiling import called, inlined
from solvers.kernels.records import Routine

SHORT = 4  # a sum of more terms is seldom down to two, so a new hole in a domain does not wake it


def post(layout: Layout, linear: Linear) -> None:
    """Every coefficient is 1 or -1."""
    events = NARROWED if len(linear.variables) <= SHORT else BOUNDS
    layout.post(unit_sum, linear.variables, events, data_for(linear), fixed_sum.address)


@inlined
def _image(engine: Engine, first: int, sign: int, y: int, offset: int) -> int:
    """A word whose bit i says whether sign * y + offset can be first + i."""
    if sign > 0:
        return window(engine, y, first - offset)
    return falling_window(engine, y, offset - first)


@inlined
def follow(engine: Engine, x: int, sign: int, y: int, offset: int) -> None:
    """Keep the values of x that are sign * y + offset for some value of y."""
    if engine.place[x]:
        _follow_by_words(engine, x, sign, y, offset)
    else:
        keep_bits(engine, x, _image(engine, engine.base[x], sign, y, offset))


@called
def _follow_by_words(engine: Engine, x: int, sign: int, y: int, offset: int) -> None:
    one_end = sign * low(engine, y) + offset
    other_end = sign * high(engine, y) + offset
    restrict(engine, x, min(one_end, other_end), max(one_end, other_end))
    if not is_wide(engine, x):
        for first in range(low(engine, x), high(engine, x) + 1, WORD):
            keep(engine, x, first, _image(engine, first, sign, y, offset))


@Routine
def unit_sum(engine: Engine, propagator: int) -> bool:
    signs = data_of(engine, propagator) + COEFFICIENTS
    rest = bound_of(engine, propagator)  # what the open terms must add up to
    still_open = 0
    last = 0
    before_last = 0
    for term in range(arity(engine, propagator)):
        x = variable(engine, propagator, term)
        if is_fixed(engine, x):
            rest -= engine.program[signs + term] * low(engine, x)
        elif still_open == 2:
            return hold_between(engine, propagator, bound_of(engine, propagator), bound_of(engine, propagator))
        else:
            still_open += 1
            before_last = last
            last = term
    x = variable(engine, propagator, last)
    x_sign = engine.program[signs + last]
    if still_open == 0:
        engine.failed = rest != 0
    elif still_open == 1:
        restrict(engine, x, x_sign * rest, x_sign * rest)
    else:
        y = variable(engine, propagator, before_last)
        y_sign = engine.program[signs + before_last]
        follow(engine, x, -x_sign * y_sign, y, x_sign * rest)
        follow(engine, y, -x_sign * y_sign, x, y_sign * rest)
        return not is_wide(engine, x)
    return True
