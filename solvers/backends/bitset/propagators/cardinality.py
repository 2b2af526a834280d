"""How many terms take each of some values. A count lies between the terms that have its value and those that can.

A value whose count is reached leaves the other terms, and one that needs every term that can take it gets them.
The counts also add up to no more than the terms that can be counted, and to no less than those that must be.

Cost: linear in the values of all the domains.
See Régin, "Generalized arc consistency for global cardinality constraint", AAAI 1996, for the constraint. This is its
weaker and quicker propagation by value.
"""

from collections.abc import Sequence

from solvers.backends.bitset.core.domains import WORD, bounds, is_fixed, low, size, window
from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.narrowing import keep, restrict
from solvers.backends.bitset.core.schedule import BOUNDS, BY_VALUES, NARROWED, arity, data_of, variable
from solvers.flat import GlobalCardinality
from solvers.kernels.bits import lowest_bit, without_lowest
from solvers.kernels.compiling import called, inlined
from solvers.kernels.records import Routine
from solvers.kernels.vectors import bit_count, lowest_index

# The data: these two, each word's first value and its bits, and then one more than each count's greatest value
_TERMS = 0
_WORDS = 1

# The scratch array has these for each bit of the words, and then two masks for each word
_TAKEN = 0
_OPEN = 1

_LARGEST_RESIDUE = 2**62


def post(layout: Layout, constraint: GlobalCardinality, words: Sequence[tuple[int, int]]) -> None:
    """`words` has the counted values, ascending. The variables are the terms, and then the counts."""
    events = [NARROWED] * len(constraint.terms) + [BOUNDS] * len(constraint.counts)
    data = [len(constraint.terms), len(words), *(number for word in words for number in word)]
    data += [layout.domains[count].high + 1 for count in constraint.counts]
    layout.need_scratch(2 * (WORD + 1) * len(words))
    layout.post(cardinality, [*constraint.terms, *constraint.counts], events, data, tallies.address, is_costly=True)


@inlined
def _word(engine: Engine, propagator: int, word: int) -> tuple[int, int]:
    place = data_of(engine, propagator) + 2 + 2 * word
    return engine.program[place], engine.program[place + 1]


@inlined
def _tally_of(word: int, bits: int) -> int:
    """Where the tallies of the lowest of these bits are."""
    return 2 * (word * WORD + lowest_index(bits))


@called
def _tally(engine: Engine, propagator: int) -> tuple[int, int]:
    """Note each value's fixed and open terms. Returns how many terms must be counted, and how many can be."""
    data = data_of(engine, propagator)
    words = engine.program[data + _WORDS]
    for word in range(words):
        _, bits = _word(engine, propagator, word)
        while bits:
            engine.scratch[_tally_of(word, bits) + _TAKEN] = 0
            engine.scratch[_tally_of(word, bits) + _OPEN] = 0
            bits = without_lowest(bits)
    must = can = 0
    for term in range(engine.program[data + _TERMS]):
        x = variable(engine, propagator, term)
        field = _TAKEN if is_fixed(engine, x) else _OPEN
        counted = 0
        for word in range(words):
            first, bits = _word(engine, propagator, word)
            bits &= window(engine, x, first)
            counted += bit_count(bits)
            while bits:
                engine.scratch[_tally_of(word, bits) + field] += 1
                bits = without_lowest(bits)
        must += counted == size(engine, x)
        can += counted > 0
        engine.work += words + counted // 2
    return must, can


@Routine
def cardinality(engine: Engine, propagator: int) -> bool:
    terms = engine.program[data_of(engine, propagator) + _TERMS]
    words = engine.program[data_of(engine, propagator) + _WORDS]
    must, can = _tally(engine, propagator)
    room_above = can
    room_below = -must
    for position in range(terms, arity(engine, propagator)):
        least, most = bounds(engine, variable(engine, propagator, position))
        room_above -= least
        room_below += most

    position = terms
    for word in range(words):
        first, bits = _word(engine, propagator, word)
        full = needed = 0
        while bits:
            taken = engine.scratch[_tally_of(word, bits) + _TAKEN]
            possible = taken + engine.scratch[_tally_of(word, bits) + _OPEN]
            count = variable(engine, propagator, position)
            least, most = bounds(engine, count)
            restrict(engine, count, max(taken, most - room_below), min(possible, least + room_above))
            if taken < possible:
                full |= lowest_bit(bits) * (most == taken)
                needed |= lowest_bit(bits) * (least == possible)
            position += 1
            bits = without_lowest(bits)
        engine.scratch[2 * (words * WORD + word)] = full
        engine.scratch[2 * (words * WORD + word) + 1] = needed

    for term in range(0 if engine.failed else terms):
        x = variable(engine, propagator, term)
        for word in range(0 if is_fixed(engine, x) else words):
            first, _ = _word(engine, propagator, word)
            needed = engine.scratch[2 * (words * WORD + word) + 1] & window(engine, x, first)
            if needed:
                restrict(engine, x, first + lowest_index(needed), first + lowest_index(needed))
            keep(engine, x, first, ~engine.scratch[2 * (words * WORD + word)])
    return False


@Routine
def tallies(engine: Engine, propagator: int) -> int:
    """A number with a digit for each value: the terms that have it, or if its count is fixed, those that it lacks."""
    _tally(engine, propagator)
    data = data_of(engine, propagator)
    words = engine.program[data + _WORDS]
    terms = engine.program[data + _TERMS]
    residue = 0
    value = 0
    for word in range(words):
        _, bits = _word(engine, propagator, word)
        while bits:
            count = variable(engine, propagator, terms + value)
            radix = engine.program[data + 2 + 2 * words + value]
            if residue >= _LARGEST_RESIDUE // radix:
                return BY_VALUES
            taken = engine.scratch[_tally_of(word, bits) + _TAKEN]
            residue = residue * radix + (low(engine, count) - taken if is_fixed(engine, count) else taken)
            value += 1
            bits = without_lowest(bits)
    return residue
