"""Reading a variable's domain, which has one of three forms.

narrow   state[x] has a bit for each value, from base[x]
long     state[place[x]] and the next word are its bounds; words of bits follow, which mean nothing outside the bounds
wide     only the bounds, so a value between them cannot be removed

For the last two, state[x] is OPEN until the variable is fixed. So in every form, fixed means that state[x] is one bit.
"""

from solvers.backends.bitset.core.engine import Engine
from solvers.kernels.bits import has_several
from solvers.kernels.compiling import called, inlined
from solvers.kernels.vectors import bit_count, highest_index, lowest_index, reversed_bits

WORD = 62  # values to a word. The two spare bits keep the arithmetic positive
FULL = (1 << WORD) - 1


@inlined
def _clamped(position: int) -> int:
    return min(max(position, 0), WORD)


@inlined
def between(first: int, last: int) -> int:
    """The bits from `first` to `last`, as far as they lie in a word."""
    up_to_last = (1 << _clamped(last + 1)) - 1
    from_first = -1 << _clamped(first)
    return up_to_last & from_first


@inlined
def shifted(bits: int, places: int) -> int:
    """Moved up, or down if `places` is negative. What leaves the word is lost."""
    return ((bits << _clamped(places)) & FULL) >> _clamped(-places)


@inlined
def mirrored(bits: int) -> int:
    """Bit 0 changes places with bit 61, and so on."""
    return reversed_bits(bits << (64 - WORD))


OPEN = 0b11
BITS = 2  # where a long variable's bits start, after its place. The first word and the last are empty


@inlined
def is_fixed(engine: Engine, x: int) -> bool:
    """Whether it has one value left."""
    return not has_several(engine.state[x])


@inlined
def is_wide(engine: Engine, x: int) -> bool:
    """Whether only its bounds are kept."""
    return engine.place[x] != 0 and engine.words[x] == 0


@inlined
def low(engine: Engine, x: int) -> int:
    """Its least value."""
    place = engine.place[x]
    if place:
        return engine.state[place]
    return engine.base[x] + lowest_index(engine.state[x])


@inlined
def high(engine: Engine, x: int) -> int:
    """Its greatest value."""
    place = engine.place[x]
    if place:
        return engine.state[place + 1]
    return engine.base[x] + highest_index(engine.state[x])


@inlined
def bounds(engine: Engine, x: int) -> tuple[int, int]:
    """Its least and its greatest value."""
    place = engine.place[x]
    if place:
        return engine.state[place], engine.state[place + 1]
    return engine.base[x] + lowest_index(engine.state[x]), engine.base[x] + highest_index(engine.state[x])


@inlined
def window(engine: Engine, x: int, first: int) -> int:
    """A word whose bit i says whether x can be first + i."""
    place = engine.place[x]
    if not place:
        return shifted(engine.state[x], engine.base[x] - first)
    inside = between(engine.state[place] - first, engine.state[place + 1] - first)
    if inside == 0 or engine.words[x] == 0:
        return inside
    position = first - engine.base[x]
    index = place + BITS + position // WORD
    shift = position % WORD
    return inside & ((engine.state[index] >> shift) | (engine.state[index + 1] << (WORD - shift)))


@inlined
def falling_window(engine: Engine, x: int, first: int) -> int:
    """A word whose bit i says whether x can be first - i."""
    return mirrored(window(engine, x, first - (WORD - 1)))


@inlined
def contains(engine: Engine, x: int, value: int) -> bool:
    """Whether x can be this value."""
    position = value - engine.base[x]
    place = engine.place[x]
    if not place:
        return 0 <= position < WORD and (engine.state[x] >> position) & 1 != 0
    if value < engine.state[place] or value > engine.state[place + 1]:
        return False
    return engine.words[x] == 0 or (engine.state[place + BITS + position // WORD] >> (position % WORD)) & 1 != 0


@inlined
def size(engine: Engine, x: int) -> int:
    """How many values it has."""
    if engine.place[x]:
        return _size_within_bounds(engine, x)
    return bit_count(engine.state[x])


@called
def _size_within_bounds(engine: Engine, x: int) -> int:
    if engine.words[x] == 0:
        return high(engine, x) - low(engine, x) + 1
    total = 0
    for first in range(low(engine, x), high(engine, x) + 1, WORD):
        total += bit_count(window(engine, x, first))
    return total


@called
def next_value(engine: Engine, x: int, value: int) -> int:
    """The least of its values from `value` on. If there is none, a number above them all."""
    for first in range(max(value, low(engine, x)), high(engine, x) + 1, WORD):
        bits = window(engine, x, first)
        if bits:
            return first + lowest_index(bits)
    return high(engine, x) + 1


@called
def previous_value(engine: Engine, x: int, value: int) -> int:
    """The greatest of its values up to `value`. If there is none, a number below them all."""
    for last in range(min(value, high(engine, x)), low(engine, x) - 1, -WORD):
        bits = window(engine, x, last - (WORD - 1))
        if bits:
            return last - (WORD - 1) + highest_index(bits)
    return low(engine, x) - 1
