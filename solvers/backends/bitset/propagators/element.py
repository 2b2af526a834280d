"""result == entries[index]. An index is removed when its entry shares no value with the result.

The result keeps the values that some remaining entry has. Once the index is fixed, that entry and the result are equal.

Cost: linear in the values of the index.
See Van Hentenryck and Carillon, "Generality versus specificity: an experience with AI and OR techniques", AAAI 1988.
"""

from solvers.backends.bitset.core.domains import WORD, bounds, contains, high, is_fixed, is_wide, low, window
from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import keep, restrict
from solvers.backends.bitset.core.schedule import BY_VALUES, ENTAILED, NARROWED, arity, retire, variable
from solvers.backends.bitset.propagators.unit_sum import follow
from solvers.flat import Element
from solvers.kernels.bits import has_several, lowest_bit, without_lowest
from solvers.kernels.records import Routine
from solvers.kernels.vectors import highest_index, lowest_index

_ENTRIES = 2  # their position among the variables
_MANY_ENTRIES = 8  # with these, it waits for the cheap propagators
_LARGEST_RESIDUE = 2**62


def post(layout: Layout, constraint: Element) -> None:
    """The index's domain is within range."""
    variables = [constraint.result, constraint.index, *constraint.entries]
    layout.post(element, variables, NARROWED, (), reachable_values.address, len(constraint.entries) >= _MANY_ENTRIES)


@Routine
def element(engine: Engine, propagator: int) -> bool:
    result = variable(engine, propagator, 0)
    index = variable(engine, propagator, 1)
    if is_fixed(engine, index):
        entry = variable(engine, propagator, _ENTRIES + low(engine, index))
        follow(engine, result, 1, entry, 0)
        follow(engine, entry, 1, result, 0)
        if is_fixed(engine, result):
            retire(engine, propagator)
        return False
    # Values are compared one by one in the result's first word, and by their bounds beyond it.
    first, last = bounds(engine, result)
    is_one_word = last - first < WORD
    values = window(engine, result, first)
    offered = 0
    least = last + 1
    most = first - 1
    last_position, first_position = bounds(engine, index)
    for start in range(low(engine, index), high(engine, index) + 1, WORD):
        positions = window(engine, index, start)
        kept = 0
        while positions:
            entry = variable(engine, propagator, _ENTRIES + start + lowest_index(positions))
            shared = window(engine, entry, first) & values
            meets = shared != 0
            if not is_one_word:
                bottom, top = bounds(engine, entry)
                meets |= max(bottom, first + WORD) <= min(top, last)
                least = min(least, bottom) if meets else least
                most = max(most, top) if meets else most
            offered |= shared
            kept |= lowest_bit(positions) * meets
            positions = without_lowest(positions)
        keep(engine, index, start, kept)
        if kept:
            first_position = min(first_position, start + lowest_index(kept))
            last_position = start + highest_index(kept)
    restrict(engine, index, first_position, last_position)  # in case it is wide
    if is_one_word:
        least = first + lowest_index(offered)  # past the last, if nothing is offered
        most = first + highest_index(offered)
    restrict(engine, result, least, most)
    keep(engine, result, first, offered)
    return is_one_word and result != index and not is_fixed(engine, index)


@Routine
def reachable_values(engine: Engine, propagator: int) -> int:
    """Only the entries that the index can still reach matter. Those that are fixed lie within the result's bounds."""
    result = variable(engine, propagator, 0)
    index = variable(engine, propagator, 1)
    if is_fixed(engine, index):
        return ENTAILED if is_fixed(engine, result) else low(engine, index)
    if is_wide(engine, index):  # it cannot lose the entries that differ from the result
        return BY_VALUES
    least = low(engine, result)
    if is_fixed(engine, result):
        return least
    # Their values are the digits of one number, if that fits a word. Constants need no digit.
    radix = high(engine, result) - least + 1
    residue = 0
    for position in range(arity(engine, propagator) - _ENTRIES):
        entry = variable(engine, propagator, _ENTRIES + position)
        if is_fixed(engine, entry) and has_several(engine.start[entry]) and contains(engine, index, position):
            if residue >= _LARGEST_RESIDUE // radix:
                return BY_VALUES
            residue = residue * radix + low(engine, entry) - least
    return residue
