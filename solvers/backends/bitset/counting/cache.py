"""The counts of components, by a key that describes a component fully. Keys are compared whole, not by their hash.

A key has the component's variables, the domains that have changed, and what the propagators remember.
Entries fill one array, in chains from a table of buckets. An entry's count is a record of its own, further on, since
its length is known only later. When the array is full, a part of it is evicted.

What stays is the newest entries, and all those of certain sizes. A count that misses then soon comes down to a size at
which it hits. If a share of every size went, the misses would multiply at each level.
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
_WORDS = 0  # how many it has in all
_NEXT = 1
_HASH = 2
COUNT = 3  # where its count is, or 0 until that is known
EFFORT = 4  # the work that it would take to count it with no cache
FRAME_OF = 4  # until then, the frame that is counting it. A frame's first word is its entry, or 0 once that is evicted
_RANK = 5  # the highest ranks are evicted first. It is 0 until there is a count
ENTRY_HEADER = 6

# A count's header. Its _WORDS is negated, to tell it from an entry, and its digits follow.
_OWNER = 1  # its entry, or 0 if that has been evicted
_DIGITS = 2

# Each item of a key starts with a variable or a propagator, and one of these in its last two bits.
_RUN_STARTS = 0  # of consecutive variables
_RUN_ENDS = 1
_DOMAIN = 2
_PROPAGATOR = 3

FEWEST_BUCKETS = 256

# A size's rank goes round in steps of a Fibonacci ratio, so that the sizes below any rank are evenly spread.
_RANKS = 55
_RANK_STEP = 34


@inlined
def make_room(engine: Engine) -> None:
    """For one more entry or count. The first call sets the cache up."""
    if not 0 < engine.cache_end <= engine.cache_limit:
        _evict(engine)


@inlined
def _words_with_count(engine: Engine, entry: int) -> int:
    count = engine.cache[entry + COUNT]
    return engine.cache[entry + _WORDS] - (engine.cache[count + _WORDS] if count else 0)


@inlined
def _last_rank(engine: Engine, newest: int, room: int) -> tuple[int, int]:
    """The first rank whose entries before `newest` do not all fit, and the room that is left for them."""
    totals = engine.buckets  # which are about to be filled again
    for rank in range(_RANKS + 1):
        totals[rank] = 0
    record = 1
    while record < newest:
        if engine.cache[record + _WORDS] > 0:
            totals[engine.cache[record + _RANK]] += _words_with_count(engine, record)
        record += abs(engine.cache[record + _WORDS])
    rank = 0
    while rank < _RANKS and totals[rank] <= room:
        room -= totals[rank]
        rank += 1
    return rank, room


@called
def _evict(engine: Engine) -> None:
    """The newest eighth of the array stays, and five eighths more by rank. They are moved to the front."""
    newest = engine.cache_end - engine.cache_limit // 8
    last_rank, room = _last_rank(engine, newest, engine.cache_limit * 5 // 8)
    record = 1  # 0 ends a chain
    end = 1
    while record < engine.cache_end:
        words = engine.cache[record + _WORDS]
        if words < 0:
            words = -words
            stays = engine.cache[record + _OWNER] != 0
            if stays:
                engine.cache[engine.cache[record + _OWNER] + COUNT] = end
        else:
            count = engine.cache[record + COUNT]
            frame = engine.cache[record + FRAME_OF]
            stays = record >= newest or engine.cache[record + _RANK] < last_rank
            if not stays and engine.cache[record + _RANK] == last_rank:
                room -= _words_with_count(engine, record)
                stays = room >= 0
            if count:
                engine.cache[count + _OWNER] = end * stays
            elif frame <= engine.frame and engine.frames[frame] == record:
                engine.frames[frame] = end * stays
        if stays:
            for place in range(words):
                engine.cache[end + place] = engine.cache[record + place]
            end += words
        record += words
    engine.flushes += engine.cache_end > 0
    engine.cache_end = end
    _chain_entries(engine, max(engine.bucket_mask + 1, FEWEST_BUCKETS))


@called
def _chain_entries(engine: Engine, buckets: int) -> None:
    engine.bucket_mask = buckets - 1
    for bucket in range(buckets):
        engine.buckets[bucket] = 0
    engine.entries = 0
    record = 1
    while record < engine.cache_end:
        if engine.cache[record + _WORDS] > 0:
            _chain(engine, record)
        record += abs(engine.cache[record + _WORDS])


@inlined
def _chain(engine: Engine, entry: int) -> None:
    bucket = engine.cache[entry + _HASH] & engine.bucket_mask
    engine.cache[entry + _NEXT] = engine.buckets[bucket]
    engine.buckets[bucket] = entry
    engine.entries += 1


@called
def look_up(engine: Engine, component: int) -> int:
    """The component's entry, which is a new one if it had none.

    There must be room, and its residues must be as `split` left them.
    """
    entry = engine.cache_end
    end = _write_propagators(engine, component, _write_variables(engine, component, entry + ENTRY_HEADER))
    hashed = 0
    for place in range(entry + ENTRY_HEADER, end):
        hashed = mixed(hashed, engine.cache[place])
    engine.cache[entry + _HASH] = hashed
    engine.cache[entry + _WORDS] = end - entry
    engine.work += 40 + end - entry

    other = engine.buckets[hashed & engine.bucket_mask]
    while other:
        if engine.cache[other + _HASH] == hashed and _have_equal_keys(engine, entry, other):
            return other
        other = engine.cache[other + _NEXT]
    engine.cache[entry + COUNT] = 0
    engine.cache[entry + _RANK] = 0
    engine.cache_end = end
    _chain(engine, entry)
    if engine.entries > engine.bucket_mask:
        _chain_entries(engine, 2 * (engine.bucket_mask + 1))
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
            end = _put(engine, end, residue)
            if residue != BY_VALUES:
                continue
            for position in range(arity(engine, propagator)):
                y = variable(engine, propagator, position)
                if is_fixed(engine, y):
                    end = _put(engine, end, low(engine, y))
        engine.work += engine.first_watch[x + 1] - engine.first_watch[x]
    return end


@inlined
def _have_equal_keys(engine: Engine, entry: int, other: int) -> bool:
    length = engine.cache[entry + _WORDS]
    if engine.cache[other + _WORDS] != length:
        return False
    differences = 0
    for place in range(ENTRY_HEADER, length):
        differences |= engine.cache[entry + place] ^ engine.cache[other + place]
    return differences == 0


@inlined
def remember(engine: Engine, entry: int, variables: int, effort: int) -> None:
    """Give an entry the number on top of the stack as its count. There must be room."""
    length = top_length(engine)
    count = engine.cache_end
    engine.cache[entry + COUNT] = count
    engine.cache[entry + EFFORT] = effort
    engine.cache[entry + _RANK] = 1 + variables * _RANK_STEP % _RANKS
    engine.cache[count + _WORDS] = -(_DIGITS + length)
    engine.cache[count + _OWNER] = entry
    for place in range(length):
        engine.cache[count + _DIGITS + place] = engine.numbers[engine.numbers_end - 1 - length + place]
    engine.cache_end = count + _DIGITS + length


@inlined
def recall(engine: Engine, entry: int) -> None:
    """Push an entry's count."""
    count = engine.cache[entry + COUNT]
    length = -engine.cache[count + _WORDS] - _DIGITS
    for place in range(length):
        engine.numbers[engine.numbers_end + place] = engine.cache[count + _DIGITS + place]
    close(engine, engine.numbers_end, length)
