"""The choices of variable and of value that take more work than those of branching.py.

Their meanings are those of FlatZinc's search annotations. Ties go to the first variable, and to the lesser value.
For impacts, see Refalo, "Impact-based search strategies for constraint programming", CP 2004.
"""

from math import exp, log

from solvers.backends.bitset.core.branching import (
    ANTI_FIRST_FAIL,
    DOM_WDEG,
    IMPACT,
    LARGEST,
    MAX_REGRET,
    MOST_CONSTRAINED,
    NEARBY,
    OCCURRENCE,
    SMALLEST,
    TASK_ORDER,
)
from solvers.backends.bitset.core.domains import (
    WORD,
    bounds,
    contains,
    is_fixed,
    is_wide,
    low,
    next_value,
    previous_value,
    size,
    window,
)
from solvers.backends.bitset.core.engine import Engine
from solvers.kernels.bits import without_lowest
from solvers.kernels.compiling import called, inlined
from solvers.kernels.records import Routine
from solvers.kernels.vectors import bit_count, highest_index, lowest_index, mixed

SPLIT = 1
REVERSE_SPLIT = 2
SPLIT_RANDOM = 3
INTERVAL = 4
# From here on, a choice takes single values out of a domain, so the variable must not be wide.
OUT_MIN = 5
OUT_MAX = 6
MEDIAN = 7
MIDDLE = 8
RANDOM = 9
OUT_MEDIAN = 10
OUT_RANDOM = 11

_NEVER = 2**63 - 1
_ONE = 2**32  # ratios and logarithms are kept as whole multiples of its inverse


@Routine
def best_ranked(engine: Engine, order: int) -> int:
    """The open variable of the current stage that has the least rank."""
    best = engine.candidates[engine.cursor]
    stage_end = engine.stage_end[best]
    end = engine.candidate_count
    # In every fourth run all variables compete with the orders of tasks, in case the hard part is not the schedule.
    # If there are no restarts, a run is taken to end each time that the failures double.
    run = engine.restarts if engine.restarts else highest_index(engine.failures + 1)
    is_mixed = order == TASK_ORDER and run % 4 == 3
    if is_mixed:
        order = DOM_WDEG
    if order >= DOM_WDEG:
        # Last conflict: retrying the variable that has just failed soon finds the earlier decision that caused it.
        last = engine.last_conflict
        if last >= 0 and (is_mixed or engine.stage_end[last] == stage_end) and not is_fixed(engine, last):
            return _or_its_start(engine, last)
        end = min(end, engine.cursor + NEARBY + 10 * engine.failures)
    least = _NEVER
    index = engine.cursor
    while index < end and (is_mixed or engine.stage_end[engine.candidates[index]] == stage_end):
        x = engine.candidates[index]
        if not is_fixed(engine, x):
            rank = _rank(engine, x, order)
            if rank < least:
                best = x
                least = rank
        index += 1
    engine.work += index - engine.cursor
    if order == IMPACT:
        engine.probed = best
        engine.space = _space(engine, stage_end)
    return _or_its_start(engine, best)


@inlined
def _or_its_start(engine: Engine, x: int) -> int:
    """Two tasks are ordered only once one of them is roughly placed. Until then, the first one's start is halved.

    An order may close a cycle of precedences. Bounds then creep round it in small steps, until a domain is empty.
    """
    if engine.order[x] != TASK_ORDER:
        return x
    earliest, latest = bounds(engine, engine.first_task[x])
    other_earliest, other_latest = bounds(engine, engine.second_task[x])
    is_loose = min(latest - earliest, other_latest - other_earliest) >= engine.halved_from[x]
    return engine.first_task[x] if is_loose else x


@inlined
def _rank(engine: Engine, x: int, order: int) -> int:
    if order == TASK_ORDER:
        earliest, latest = bounds(engine, engine.first_task[x])
        other_earliest, other_latest = bounds(engine, engine.second_task[x])
        return _ratio(latest - earliest + other_latest - other_earliest + 2, engine.weights[x])
    least, most = bounds(engine, x)
    if order == SMALLEST:
        return least
    if order == LARGEST:
        return -most
    if order == MAX_REGRET:
        return least - next_value(engine, x, least + 1)
    if order == OCCURRENCE:
        return -engine.degrees[x]
    if order == IMPACT:
        return -engine.impacts[x]
    values = size(engine, x)
    if order == ANTI_FIRST_FAIL:
        return -values
    if order == MOST_CONSTRAINED:
        return (min(values, 2**36) << 26) - engine.degrees[x]
    return _ratio(values, engine.weights[x])


@inlined
def _ratio(values: int, weight: int) -> int:
    return int(_ONE * min(values, 2**30) / weight)


@called
def _space(engine: Engine, stage_end: int) -> int:
    """The logarithm of the number of assignments that the stage has left."""
    total = 0.0
    index = engine.cursor
    while index < engine.candidate_count and engine.stage_end[engine.candidates[index]] == stage_end:
        total += log(size(engine, engine.candidates[index]))
        index += 1
    engine.work += 4 * (index - engine.cursor)
    return int(_ONE * total)


@Routine
def note_impact(engine: Engine, x: int) -> int:
    """A decision's impact is the share of the assignments that it ruled out. Recent decisions weigh the most."""
    left = 0.0 if engine.failed else exp(min(0, _space(engine, engine.stage_end[x]) - engine.space) / _ONE)
    engine.impacts[x] = (7 * engine.impacts[x] + int(_ONE * (1 - left))) // 8
    engine.probed = -1
    return 0


@Routine
def hinted_values(engine: Engine, x: int) -> int:
    """Write what `choose_values` returns in the scratch array."""
    choice = engine.value_choice[x]
    least, most = bounds(engine, x)
    middle = least + (most - least) // 2
    if choice == SPLIT_RANDOM:
        choice = SPLIT + _random_below(engine, 2)
    if choice == SPLIT:
        most = middle
    elif choice == REVERSE_SPLIT:
        least = middle + 1
    elif choice == INTERVAL:
        end = most if is_wide(engine, x) else least
        while contains(engine, x, end + 1):
            end += 1
        most = end if end < most else middle
    elif choice == OUT_MIN:
        least += 1
    elif choice == OUT_MAX:
        most -= 1
    elif choice == MIDDLE:
        below = previous_value(engine, x, middle)
        above = next_value(engine, x, middle + 1)
        least = most = below if least + most <= below + above else above
    else:
        values = size(engine, x)
        is_median = choice in (MEDIAN, OUT_MEDIAN)
        value = _value_at(engine, x, (values - 1) // 2 if is_median else _random_below(engine, values))
        is_left_out = choice >= OUT_MEDIAN
        least = value + is_left_out
        most = value - is_left_out
    engine.scratch[0] = least
    engine.scratch[1] = most
    return 0


@inlined
def _random_below(engine: Engine, count: int) -> int:
    """The same numbers come in every run."""
    engine.random = mixed(engine.random, engine.nodes + 1)
    return engine.random % count


@inlined
def _value_at(engine: Engine, x: int, position: int) -> int:
    """The value of x that has so many others below it."""
    first = low(engine, x)
    bits = window(engine, x, first)
    while position >= bit_count(bits):
        position -= bit_count(bits)
        first += WORD
        bits = window(engine, x, first)
    for _ in range(position):
        bits = without_lowest(bits)
    return first + lowest_index(bits)
