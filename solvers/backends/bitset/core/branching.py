"""Which variable to decide next, and which of its values to try first.

Variables come in stages, each with its own order. A stage is over when all its variables are fixed.

first-fail     Haralick and Elliott, "Increasing tree search efficiency for constraint satisfaction problems", 1980
dom/wdeg       Boussemart, Hemery, Lecoutre and Sais, "Boosting systematic search by weighting constraints", ECAI 2004
last conflict  Lecoutre, Sais, Tabary and Vidal, "Reasoning from last conflict(s) in constraint programming", 2009
task order     Grimes, Hebrard and Malapert, "Closing the open shop: contradicting conventional wisdom", CP 2009
"""

from solvers.backends.bitset.core.domains import bounds, contains, is_fixed, is_wide, size
from solvers.backends.bitset.core.engine import Engine
from solvers.kernels.compiling import inlined
from solvers.kernels.records import call

# The orders that a model's hint can ask for
INPUT = 0
FIRST_FAIL = 1
SMALLEST = 2
LARGEST = 3
ANTI_FIRST_FAIL = 4
OCCURRENCE = 5
MOST_CONSTRAINED = 6
MAX_REGRET = 7
IMPACT = 8
PLAIN_DOM_WDEG = 9  # the least ratio of domain size to weight, which grows with the failures that involve the variable
# Ours, for the variables that it leaves out. They look at only so many variables, since a model can have millions.
NEARBY_FIRST_FAIL = 10
DOM_WDEG = 11  # with last conflict
TASK_ORDER = 12  # likewise, for flags that order two tasks. A flag's size is that of the two starts
NEARBY = 200

HALVED = 4096  # a domain of this many values is cut in two, so that bounds can rule out many at once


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
        return _with_fewest_values(engine, min(cursor + NEARBY, engine.candidate_count))
    if order == INPUT:
        return first
    return call(engine.best_ranked, engine, order)


@inlined
def _with_fewest_values(engine: Engine, end: int) -> int:
    best = engine.candidates[engine.cursor]
    stage_end = engine.stage_end[best]
    fewest = size(engine, best)
    index = engine.cursor + 1
    while fewest > 2 and index < end and engine.stage_end[engine.candidates[index]] == stage_end:
        x = engine.candidates[index]
        values = size(engine, x)
        if (values > 1) & (values < fewest):
            best = x
            fewest = values
        index += 1
    engine.work += index - engine.cursor
    return best


@inlined
def choose_values(engine: Engine, x: int) -> tuple[int, int]:
    """The least and the greatest of the values to try first: one value, or one end of the domain.

    If the least is the greater, all values are tried first but the one between the two.
    """
    if engine.value_choice[x]:
        call(engine.hinted_values, engine, x)
        return engine.scratch[0], engine.scratch[1]
    least, most = bounds(engine, x)
    reach = 0
    if most - least >= engine.halved_from[x]:
        reach = (most - least) // 2
    descends = engine.descends[x] != 0
    if engine.order[x] == TASK_ORDER:  # the task that can start sooner, on average, goes first
        earliest, latest = bounds(engine, engine.first_task[x])
        other_earliest, other_latest = bounds(engine, engine.second_task[x])
        descends = earliest + latest <= other_earliest + other_latest
    # A better solution is likeliest near the best one. Every third run looks elsewhere, in case it is not.
    value = engine.best_values[x]
    is_guided = engine.has_best and engine.order[x] == engine.guided_order and engine.restarts % 3 != 2
    if is_guided and contains(engine, x, value):
        if not reach and not is_wide(engine, x):
            return value, value
        reach = (most - least) // 2
        descends = value > least + reach
    if descends:
        return most - reach, most
    return least, least + reach
