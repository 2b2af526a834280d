"""All-different on bounds. A Hall interval holds as many variables as it has values, so the others are moved out of it.

The variables' bounds cut the values into stretches. In order of upper bound, each variable takes a value from the
first stretch that has one free. That finds the new lower bounds, and it runs again with every sign turned.

Cost: about linear in the variables, once they are sorted.
See López-Ortiz, Quimper, Tromp and van Beek, "A fast and simple algorithm for bounds consistency of the alldifferent
constraint", IJCAI 2003.
"""

from collections.abc import Sequence

from solvers.backends.bitset.core.domains import bounds
from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import at_least, at_most
from solvers.backends.bitset.core.schedule import BOUNDS, arity, data_of, variable
from solvers.backends.bitset.propagators.tasks import sort
from solvers.kernels.compiling import inlined
from solvers.kernels.records import Routine

_RECORD = 4  # words. The scratch array has a record for each variable,
_START = 0  # its least value
_END = 1  # one past its greatest
_CUT = 2  # further on from each of those two, the place of its cut
# and then one for each cut, which ends a stretch. A link that points back marks the end of a path.
_VALUE = 0
_FREE = 1  # the values of its stretch that are not taken
_TO_FREE = 2  # a link towards the next stretch that is not full
_TO_HALL_END = 3  # a link towards the end of the Hall interval that it is in


def post(layout: Layout, variables: Sequence[int], offsets: Sequence[int], memory: int) -> None:
    """The data is the offsets, and for each sign the records in order of their starts and of their ends."""
    records = range(0, _RECORD * len(variables), _RECORD)
    layout.need_scratch(3 * records.stop + 2 * _RECORD)
    layout.post(hall_intervals, variables, BOUNDS, [*offsets, *[*records] * 4], memory, is_costly=True)


@Routine
def hall_intervals(engine: Engine, propagator: int) -> bool:
    count = arity(engine, propagator)
    data = data_of(engine, propagator)
    for is_turned in range(2):
        for term in range(count):
            least, most = bounds(engine, variable(engine, propagator, term))
            offset = engine.program[data + term]
            engine.scratch[_RECORD * term + _START] = -most - offset if is_turned else least + offset
            engine.scratch[_RECORD * term + _END] = 1 + (-least - offset if is_turned else most + offset)
        by_start = data + count + 2 * count * is_turned
        by_end = by_start + count
        sort(engine, by_start, count, _START)
        sort(engine, by_end, count, _END)
        _make_cuts(engine, by_start, by_end, count)
        for place in range(by_end, by_end + count):
            record = engine.program[place]
            start = _take_value(engine, record)
            if engine.failed:
                return True
            if start > engine.scratch[record + _START]:
                x = variable(engine, propagator, record // _RECORD)
                offset = engine.program[data + record // _RECORD]
                if is_turned:
                    at_most(engine, x, -start - offset)
                else:
                    at_least(engine, x, start - offset)
    engine.work += 10 * count
    return False


@inlined
def _make_cuts(engine: Engine, by_start: int, by_end: int, count: int) -> None:
    """Merge the starts and the ends. A spare stretch of two values lies on either side."""
    cut = _RECORD * count
    engine.scratch[cut + _VALUE] = engine.scratch[engine.program[by_start] + _START] - 2
    starts = ends = 0
    while ends < count:
        field = engine.program[by_end + ends] + _END
        if starts < count and engine.scratch[engine.program[by_start + starts] + _START] < engine.scratch[field]:
            field = engine.program[by_start + starts] + _START
            starts += 1
        else:
            ends += 1
        if engine.scratch[field] > engine.scratch[cut + _VALUE]:
            cut = _cut_after(engine, cut, engine.scratch[field])
        engine.scratch[field + _CUT] = cut
    _cut_after(engine, cut, engine.scratch[cut + _VALUE] + 2)


@inlined
def _cut_after(engine: Engine, previous: int, value: int) -> int:
    cut = previous + _RECORD
    engine.scratch[cut + _VALUE] = value
    engine.scratch[cut + _FREE] = value - engine.scratch[previous + _VALUE]
    engine.scratch[cut + _TO_FREE] = previous
    engine.scratch[cut + _TO_HALL_END] = previous
    return cut


@inlined
def _take_value(engine: Engine, record: int) -> int:
    """Returns the variable's new start, which is past any Hall interval of the variables before it."""
    first = engine.scratch[record + _START + _CUT]
    last = engine.scratch[record + _END + _CUT]
    cut = _path_end(engine, first + _RECORD, _TO_FREE)
    before_full = engine.scratch[cut + _TO_FREE]  # the stretches between this and `cut` are full
    engine.scratch[cut + _FREE] -= 1
    if engine.scratch[cut + _FREE] == 0:
        engine.scratch[cut + _TO_FREE] = cut + _RECORD
        cut = _path_end(engine, cut, _TO_FREE)
        engine.scratch[cut + _TO_FREE] = before_full
    _redirect(engine, first + _RECORD, cut, _TO_FREE, cut)
    first_free = engine.scratch[cut + _VALUE] - engine.scratch[cut + _FREE]
    start = _path_end(engine, first, _TO_HALL_END)
    _redirect(engine, first, start, _TO_HALL_END, start)
    if first_free > engine.scratch[last + _VALUE]:
        engine.failed = 1
    elif first_free == engine.scratch[last + _VALUE]:  # a Hall interval ends here
        _redirect(engine, engine.scratch[last + _TO_HALL_END], before_full - _RECORD, _TO_HALL_END, last)
        engine.scratch[last + _TO_HALL_END] = before_full - _RECORD
    return engine.scratch[start + _VALUE]


@inlined
def _path_end(engine: Engine, cut: int, link: int) -> int:
    while engine.scratch[cut + link] > cut:
        cut = engine.scratch[cut + link]
    return cut


@inlined
def _redirect(engine: Engine, cut: int, stop: int, link: int, target: int) -> None:
    """Point each link on the path from `cut` to `stop` at the target."""
    while cut != stop:
        following = engine.scratch[cut + link]
        engine.scratch[cut + link] = target
        cut = following
