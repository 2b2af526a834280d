"""Taking values from a domain. A domain is never emptied: `engine.failed` is set, and the caller may carry on."""

from solvers.backends.bitset.core.domains import (
    BITS,
    WORD,
    between,
    contains,
    high,
    is_wide,
    low,
    next_value,
    previous_value,
    shifted,
    window,
)
from solvers.backends.bitset.core.engine import FAILURE_WEIGHT, Engine, write
from solvers.backends.bitset.core.schedule import FIXED, LOWERED, NARROWED, RAISED, announce
from solvers.kernels.bits import has_several, lowest_bit
from solvers.kernels.compiling import called, inlined
from solvers.kernels.records import Routine, call


@inlined
def events_of(before: int, after: int) -> int:
    """What has happened to a narrow domain. Sums stand for tests, whose outcomes the processor could not foresee."""
    gone = before ^ after
    raised = (gone & lowest_bit(before)) != 0
    lowered = gone > after
    fixed = not has_several(after)
    return NARROWED + RAISED * raised + LOWERED * lowered + FIXED * fixed


@inlined
def _fail_on(engine: Engine, x: int) -> None:
    if not engine.failed:
        engine.weights[x] += FAILURE_WEIGHT
    engine.failed = 1


@Routine
def replace_bits(engine: Engine, x: int, after: int) -> int:
    if after == 0:
        _fail_on(engine, x)
        return 0
    events = events_of(engine.state[x], after)
    write(engine, x, after)
    announce(engine, x, events)
    return 0


@inlined
def keep_bits(engine: Engine, x: int, bits: int) -> None:
    """Of a narrow variable, keep only these."""
    after = engine.state[x] & bits
    if after != engine.state[x]:
        call(engine.replace_bits, engine, x, after)


@Routine
def move_bounds(engine: Engine, x: int, least: int, most: int) -> int:
    """For a variable that is not narrow, and has lost a value or is about to."""
    place = engine.place[x]
    least = max(least, engine.state[place])
    most = min(most, engine.state[place + 1])
    if engine.words[x]:
        if not contains(engine, x, least):
            least = next_value(engine, x, least)
        if not contains(engine, x, most):
            most = previous_value(engine, x, most)
    if least > most:
        _fail_on(engine, x)
        return 0
    events = NARROWED + RAISED * (least > engine.state[place]) + LOWERED * (most < engine.state[place + 1])
    write(engine, place, least)
    engine.state[place + 1] = most  # in the same block
    if least == most:
        write(engine, x, 1)
        events += FIXED
    announce(engine, x, events)
    return 0


@inlined
def restrict(engine: Engine, x: int, least: int, most: int) -> None:
    """Keep only the values from `least` to `most`."""
    place = engine.place[x]
    if not place:
        keep_bits(engine, x, between(least - engine.base[x], most - engine.base[x]))
    elif least > engine.state[place] or most < engine.state[place + 1]:
        call(engine.move_bounds, engine, x, least, most)


@inlined
def at_least(engine: Engine, x: int, value: int) -> None:
    """Remove the values below this one."""
    place = engine.place[x]
    if not place:
        keep_bits(engine, x, between(value - engine.base[x], WORD))
    elif value > engine.state[place]:
        call(engine.move_bounds, engine, x, value, engine.state[place + 1])


@inlined
def at_most(engine: Engine, x: int, value: int) -> None:
    """Remove the values above this one."""
    place = engine.place[x]
    if not place:
        keep_bits(engine, x, between(0, value - engine.base[x]))
    elif value < engine.state[place + 1]:
        call(engine.move_bounds, engine, x, engine.state[place], value)


@Routine
def clear_bits(engine: Engine, x: int, first: int, gone: int) -> int:
    """Of a long variable, remove first + i for each bit i."""
    position = first - engine.base[x]
    index = engine.place[x] + BITS + position // WORD
    shift = position % WORD
    write(engine, index, engine.state[index] & ~(gone << shift))
    write(engine, index + 1, engine.state[index + 1] & ~(gone >> (WORD - shift)))
    least = low(engine, x)
    most = high(engine, x)
    if contains(engine, x, least) and contains(engine, x, most):
        announce(engine, x, NARROWED)
    else:
        call(engine.move_bounds, engine, x, least, most)
    return 0


@inlined
def keep(engine: Engine, x: int, first: int, bits: int) -> None:
    """Remove first + i wherever bit i of a word is clear. A wide variable is left as it is."""
    gone = window(engine, x, first) & ~bits
    if gone == 0:
        return
    if not engine.place[x]:
        call(engine.replace_bits, engine, x, engine.state[x] & ~shifted(gone, first - engine.base[x]))
    elif engine.words[x]:
        call(engine.clear_bits, engine, x, first, gone)


@called
def remove(engine: Engine, x: int, value: int) -> None:
    """Remove one value. A wide variable loses it only if it is at one end."""
    if not is_wide(engine, x):
        keep(engine, x, value, ~1)
    elif value == low(engine, x):
        at_least(engine, x, value + 1)
    elif value == high(engine, x):
        at_most(engine, x, value - 1)
