"""The counts of components, by a key that describes a component fully. Keys are compared whole, not by their hash.

A key has the component's variables, the domains that have changed, and what the propagators remember.
Entries fill one array, in chains from a table of buckets. When it is full, all are dropped.
See Sang, Bacchus, Beame, Kautz and Pitassi, "Combining component caching and clause learning for effective model
counting", SAT 2004.
"""

from solvers.backends.bitset.core.domains import WORD, high, is_fixed, is_wide, low, window
from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.core.schedule import (
    BY_VALUES,
    ENTAILED,
    EVENT_BITS,
    NO_RESIDUE,
    RESIDUE,
    VISITED,
    arity,
    variable,
)
from solvers.backends.bitset.counting.components import LENGTH, MEMBERS
from solvers.backends.bitset.counting.numbers import close, top_length
from solvers.kernels.compiling import called, inlined
from solvers.kernels.vectors import mixed

# An entry's header. Its key follows.
_NEXT = 0
_HASH = 1
_KEY_END = 2
COUNT = 3  # where its count is, or 0 until that is known
EFFORT = 4  # the work that it would take to count it with no cache
ENTRY_HEADER = 5

# Each item of a key starts with a variable or a propagator, and one of these in its last two bits.
_RUN_STARTS = 0  # of consecutive variables
_RUN_ENDS = 1
_DOMAIN = 2
_PROPAGATOR = 3

FEWEST_BUCKETS = 256


@called
def flush(engine: Engine) -> None:
    """Drop every entry."""
    engine.flushes += 1
    engine.cache_end = 1  # 0 ends a chain
    engine.entries = 0
    engine.bucket_mask = FEWEST_BUCKETS - 1
    for bucket in range(FEWEST_BUCKETS):
        engine.buckets[bucket] = 0


@called
def look_up(engine: Engine, component: int) -> int:
    """The component's entry, which is a new one if it had none. Its residues must be as `split` left them."""
    if engine.cache_end > engine.cache_limit:
        flush(engine)
    entry = engine.cache_end
    end = _write_propagators(engine, component, _write_variables(engine, component, entry + ENTRY_HEADER))
    hashed = 0
    for place in range(entry + ENTRY_HEADER, end):
        hashed = mixed(hashed, engine.cache[place])
    engine.cache[entry + _HASH] = hashed
    engine.cache[entry + _KEY_END] = end
    engine.work += 40 + end - entry

    bucket = hashed & engine.bucket_mask
    other = engine.buckets[bucket]
    while other:
        if engine.cache[other + _HASH] == hashed and _have_equal_keys(engine, entry, other):
            return other
        other = engine.cache[other + _NEXT]
    engine.cache[entry + COUNT] = 0
    engine.cache[entry + _NEXT] = engine.buckets[bucket]
    engine.buckets[bucket] = entry
    engine.cache_end = end
    engine.entries += 1
    if engine.entries > engine.bucket_mask:
        _double_buckets(engine)
    return entry


@inlined
def _put(engine: Engine, end: int, word: int) -> int:
    engine.cache[end] = word
    return end + 1


@inlined
def _write_variables(engine: Engine, component: int, end: int) -> int:
    first = component + MEMBERS
    previous = engine.components[first] - 1
    end = _put(engine, end, 4 * engine.components[first] + _RUN_STARTS)
    for place in range(first, first + engine.components[component + LENGTH]):
        x = engine.components[place]
        if x != previous + 1:
            end = _put(engine, end, 4 * previous + _RUN_ENDS)
            end = _put(engine, end, 4 * x + _RUN_STARTS)
        previous = x
        if engine.place[x]:
            end = _write_bounds(engine, x, _put(engine, end, 4 * x + _DOMAIN))
        elif engine.state[x] != engine.start[x]:
            end = _put(engine, end, 4 * x + _DOMAIN)
            end = _put(engine, end, engine.state[x])
    engine.work += engine.components[component + LENGTH]
    return _put(engine, end, 4 * previous + _RUN_ENDS)


@inlined
def _write_bounds(engine: Engine, x: int, end: int) -> int:
    end = _put(engine, end, low(engine, x))
    end = _put(engine, end, high(engine, x))
    if not is_wide(engine, x):
        for first in range(low(engine, x), high(engine, x) + 1, WORD):
            end = _put(engine, end, window(engine, x, first))
    return end


@inlined
def _write_propagators(engine: Engine, component: int, end: int) -> int:
    engine.visit += 1
    for place in range(component + MEMBERS, component + MEMBERS + engine.components[component + LENGTH]):
        x = engine.components[place]
        for watch in range(engine.first_watch[x], engine.first_watch[x + 1]):
            propagator = engine.watches[watch] >> EVENT_BITS
            residue = engine.program[propagator + RESIDUE]
            if residue in (ENTAILED, NO_RESIDUE) or engine.program[propagator + VISITED] == engine.visit:
                continue
            engine.program[propagator + VISITED] = engine.visit
            end = _put(engine, end, 4 * propagator + _PROPAGATOR)
            if residue != BY_VALUES:
                end = _put(engine, end, residue)
                continue
            for position in range(arity(engine, propagator)):
                y = variable(engine, propagator, position)
                if is_fixed(engine, y):
                    end = _put(engine, end, low(engine, y))
        engine.work += engine.first_watch[x + 1] - engine.first_watch[x]
    return end


@inlined
def _have_equal_keys(engine: Engine, entry: int, other: int) -> bool:
    length = engine.cache[entry + _KEY_END] - entry
    if engine.cache[other + _KEY_END] - other != length:
        return False
    differences = 0
    for place in range(ENTRY_HEADER, length):
        differences |= engine.cache[entry + place] ^ engine.cache[other + place]
    return differences == 0


@inlined
def _double_buckets(engine: Engine) -> None:
    """One more bit of the hash shares each chain between its bucket and a new one."""
    old = engine.bucket_mask + 1
    engine.bucket_mask += old
    for bucket in range(old):
        entry = engine.buckets[bucket]
        engine.buckets[bucket] = 0
        engine.buckets[bucket + old] = 0
        while entry:
            following = engine.cache[entry + _NEXT]
            home = engine.cache[entry + _HASH] & engine.bucket_mask
            engine.cache[entry + _NEXT] = engine.buckets[home]
            engine.buckets[home] = entry
            entry = following


@inlined
def remember(engine: Engine, entry: int, effort: int) -> None:
    """Give an entry the number on top of the stack as its count."""
    if engine.cache_end > engine.cache_limit:
        return
    length = top_length(engine)
    engine.cache[entry + COUNT] = engine.cache_end
    engine.cache[entry + EFFORT] = effort
    end = _put(engine, engine.cache_end, length)
    for place in range(engine.numbers_end - 1 - length, engine.numbers_end - 1):
        end = _put(engine, end, engine.numbers[place])
    engine.cache_end = end


@inlined
def recall(engine: Engine, entry: int) -> None:
    """Push an entry's count."""
    count = engine.cache[entry + COUNT]
    for place in range(engine.cache[count]):
        engine.numbers[engine.numbers_end + place] = engine.cache[count + 1 + place]
    close(engine, engine.numbers_end, engine.cache[count])
