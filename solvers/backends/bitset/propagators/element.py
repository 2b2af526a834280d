"""result == entries[index]. An index is removed when its entry shares no value with the result.

The result keeps the values that some remaining entry has. Once the index is fixed, that entry and the result are equal.

Cost: linear in the values of the index.
See Van Hentenryck and Carillon, "Generality versus specificity: an experience with AI and OR techniques", AAAI 1988.
"""

from solvers.backends.bitset.core.domains import WORD, contains, high, is_fixed, is_wide, low, next_value, window
from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import keep, remove, restrict
from solvers.backends.bitset.core.schedule import BY_VALUES, ENTAILED, NARROWED, arity, variable
from solvers.backends.bitset.propagators.unit_sum import follow
from solvers.flat import Element
from solvers.kernels.bits import has_several
from solvers.kernels.records import Routine

_ENTRIES = 2  # their position among the variables
_LARGEST_RESIDUE = 2**62


def post(layout: Layout, constraint: Element) -> None:
    """The index's domain is within range."""
    layout.post(
        element, [constraint.result, constraint.index, *constraint.entries], NARROWED, memory=reachable_values.address
    )


@Routine
def element(engine: Engine, propagator: int) -> bool:
    result = variable(engine, propagator, 0)
    index = variable(engine, propagator, 1)
    if is_fixed(engine, index):
        entry = variable(engine, propagator, _ENTRIES + low(engine, index))
        follow(engine, result, 1, entry, 0)
        follow(engine, entry, 1, result, 0)
        return False
    # Values are compared one by one in the result's first word, and by their bounds beyond it.
    first = low(engine, result)
    last = high(engine, result)
    values = window(engine, result, first)
    offered = 0
    least = last + 1
    most = first - 1
    position = low(engine, index)
    while position <= high(engine, index):
        entry = variable(engine, propagator, _ENTRIES + position)
        shared = window(engine, entry, first) & values
        meets_beyond = max(low(engine, entry), first + WORD) <= min(high(engine, entry), last)
        if shared or meets_beyond:
            offered |= shared
            least = min(least, low(engine, entry))
            most = max(most, high(engine, entry))
        else:
            remove(engine, index, position)
        position = next_value(engine, index, position + 1)
    restrict(engine, result, least, most)
    keep(engine, result, first, offered)
    return False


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
