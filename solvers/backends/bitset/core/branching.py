"""Which variable to decide next, and which of its values to try first.

Variables come in stages, each with its own order. A stage is over when all its variables are fixed.

first-fail     Haralick and Elliott, "Increasing tree search efficiency for constraint satisfaction problems", 1980
dom/wdeg       Boussemart, Hemery, Lecoutre and Sais, "Boosting systematic search by weighting constraints", ECAI 2004
last conflict  Lecoutre, Sais, Tabary and Vidal, "Reasoning from last conflict(s) in constraint programming", 2009
"""

from solvers.backends.bitset.core.domains import contains, high, is_fixed, is_wide, low, size
from solvers.backends.bitset.core.engine import Engine
from solvers.kernels.compiling import called, inlined

# The orders that a model's hint can ask for
INPUT = 0
FIRST_FAIL = 1
SMALLEST = 2
LARGEST = 3
# Ours, for the variables that it leaves out. They look at only so many variables, since a model can have millions.
NEARBY_FIRST_FAIL = 4
DOM_WDEG = 5  # the least ratio of domain size to weight, which grows with the failures that involve the variable
_NEARBY = 200

HALVED = 4096  # a domain of this many values is cut in two, so that bounds can rule out many at once
_NEVER = 2**63 - 1


@inlined
def choose_variable(engine: Engine) -> int:
    """An open variable among the candidates, or -1 if all are fixed."""
    cursor = engine.cursor
    while cursor < engine.candidate_count and is_fixed(engine, engine.candidates[cursor]):
        cursor += 1
    engine.work += (cursor - engine.cursor) // 2
    engine.cursor = cursor
    if cursor == engine.candidate_count:
        return -1
    first = engine.candidates[cursor]
    order = engine.order[first]
    if order == FIRST_FAIL:
        return _with_fewest_values(engine, engine.candidate_count)
    if order == NEARBY_FIRST_FAIL:
        return _with_fewest_values(engine, min(cursor + _NEARBY, engine.candidate_count))
    if order == INPUT:
        return first
    return _best_ranked(engine, order)


@inlined
def _with_fewest_values(engine: Engine, end: int) -> int:
    best = engine.candidates[engine.cursor]
    stage_end = engine.stage_end[best]
    fewest = size(engine, best)
    index = engine.cursor + 1
    while fewest > 2 and index < end and engine.candidates[index] < stage_end:
        x = engine.candidates[index]
        values = size(engine, x)
        if (values > 1) & (values < fewest):
            best = x
            fewest = values
        index += 1
    engine.work += index - engine.cursor
    return best


@called
def _best_ranked(engine: Engine, order: int) -> int:
    best = engine.candidates[engine.cursor]
    stage_end = engine.stage_end[best]
    end = engine.candidate_count
    if order == DOM_WDEG:
        # Last conflict: retrying the variable that has just failed soon finds the earlier decision that caused it.
        if best <= engine.last_conflict < stage_end and not is_fixed(engine, engine.last_conflict):
            return engine.last_conflict
        end = min(end, engine.cursor + _NEARBY + 10 * engine.failures)
    least = _NEVER
    index = engine.cursor
    while index < end and engine.candidates[index] < stage_end:
        x = engine.candidates[index]
        if not is_fixed(engine, x):
            rank = _rank(engine, x, order)
            if rank < least:
                best = x
                least = rank
        index += 1
    engine.work += index - engine.cursor
    return best


@inlined
def _rank(engine: Engine, x: int, order: int) -> int:
    if order == SMALLEST:
        return low(engine, x)
    if order == LARGEST:
        return -high(engine, x)
    return int(2.0**32 * min(size(engine, x), 2**30) / engine.weights[x])


@inlined
def choose_values(engine: Engine, x: int) -> tuple[int, int]:
    """The least and the greatest of the values to try first: one value, or one end of the domain."""
    least = low(engine, x)
    most = high(engine, x)
    reach = 0
    if most - least >= engine.halved_from[x]:
        reach = (most - least) // 2
    descends = engine.descends[x] != 0
    # A better solution is likeliest near the best one. Every third run looks elsewhere, in case it is not.
    value = engine.best_values[x]
    if engine.has_best and engine.order[x] == DOM_WDEG and engine.restarts % 3 != 2 and contains(engine, x, value):
        if not reach and not is_wide(engine, x):
            return value, value
        reach = (most - least) // 2
        descends = value > least + reach
    if descends:
        return most - reach, most
    return least, least + reach
