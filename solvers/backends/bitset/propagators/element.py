"""result == entries[index]. An index is removed when its entry shares no value with the result.

The result keeps the values that some remaining entry has. Once the index is fixed, that entry and the result are equal.

Cost: linear in the values of the index.
See Van Hentenryck and Carillon, "Generality versus specificity: an experience with AI and OR techniques", AAAI 1988.
"""

from solvers.backends.bitset.core.domains import WORD, high, is_fixed, low, next_value, window
from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import keep, remove, restrict
from solvers.backends.bitset.core.schedule import NARROWED, variable
from solvers.backends.bitset.propagators.unit_sum import follow
from solvers.flat import Element
from solvers.kernels.records import Routine

_ENTRIES = 2  # their position among the variables


def post(layout: Layout, constraint: Element) -> None:
    """The index's domain is within range."""
    layout.post(element, [constraint.result, constraint.index, *constraint.entries], NARROWED)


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
