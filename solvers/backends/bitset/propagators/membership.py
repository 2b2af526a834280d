"""Flags that each say whether one variable is in an interval, as for x == 3 or x <= 3.

One propagator takes many flags of the variable, since they would all wake together. Those that are still open are kept
in front, so backtracking restores only their number.

Cost: linear in the open flags.
"""

from collections.abc import Sequence

from solvers.backends.bitset.core.domains import bounds, contains
from solvers.backends.bitset.core.engine import Engine, write
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import at_least, keep_bits, remove, restrict
from solvers.backends.bitset.core.schedule import BOUNDS, NARROWED, REMEMBERS_NOTHING, data_of, retire, variable
from solvers.flat import Reified
from solvers.kernels.records import Routine

_EITHER = 0b11  # the bits of an open flag
_MANY_FLAGS = 24  # with these, it waits for the cheap propagators
_MOST_FLAGS = 128  # for one propagator, so that fixing one flag stays cheap

# A flag's record
_FLAG = 0
_INSIDE = 1  # the flag's bit when the variable is in the interval
_FIRST = 2
_LAST = 3
_RECORD = 4


def post(layout: Layout, x: int, constraints: Sequence[Reified]) -> None:
    """Each compares x with a number, and has an open flag of its own. If x is wide, none is an equation."""
    for start in range(0, len(constraints), _MOST_FLAGS):
        some = constraints[start : start + _MOST_FLAGS]
        records = len(layout.program)
        for constraint in some:
            layout.program += _record(layout, x, constraint)
        events = BOUNDS if all(constraint.linear.relation == "<=" for constraint in some) else NARROWED
        data = [layout.add_cells([len(some)]), *range(records, len(layout.program), _RECORD)]
        layout.post(
            membership,
            [x, *[constraint.flag for constraint in some]],
            events,
            data,
            REMEMBERS_NOTHING,
            len(some) >= _MANY_FLAGS,
        )


def _record(layout: Layout, x: int, constraint: Reified) -> tuple[int, int, int, int]:
    """An interval is one value, or else starts at the domain's least."""
    flag = layout.number[constraint.flag]
    linear = constraint.linear
    value = linear.bound * linear.coefficients[0]
    if linear.relation != "<=":
        return flag, 0b10 if linear.relation == "==" else 0b01, value, value
    if linear.coefficients[0] > 0:
        return flag, 0b10, layout.domains[x].low, value
    return flag, 0b01, layout.domains[x].low, value - 1


@Routine
def membership(engine: Engine, propagator: int) -> bool:
    x = variable(engine, propagator, 0)
    cell = engine.program[data_of(engine, propagator)]
    records = data_of(engine, propagator) + 1
    end = records + engine.state[cell]
    is_settled = True
    least, most = bounds(engine, x)
    for place in range(end - 1, records - 1, -1):
        record = engine.program[place]
        flag = engine.program[record + _FLAG]
        inside = engine.program[record + _INSIDE]
        first = engine.program[record + _FIRST]
        last = engine.program[record + _LAST]
        can_be_in = contains(engine, x, first) if first == last else least <= last
        can_be_out = (least < first) | (most > last)
        if not (can_be_in and can_be_out):
            keep_bits(engine, flag, inside if can_be_in else ~inside)
        elif engine.state[flag] == _EITHER:
            continue
        else:
            is_settled = False
            if engine.state[flag] == inside:
                restrict(engine, x, first, last)
            elif first == last:
                remove(engine, x, first)
            else:
                at_least(engine, x, last + 1)
            least, most = bounds(engine, x)
        end -= 1
        engine.program[place] = engine.program[end]
        engine.program[end] = record
    if end == records:
        retire(engine, propagator)
    elif end - records != engine.state[cell]:
        write(engine, cell, end - records)
    return is_settled
