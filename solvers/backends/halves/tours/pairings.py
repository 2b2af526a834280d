"""How many tours the top and bottom halves of one class make.

Two halves with matching degrees have the same path ends, and each pairs them up in its own way. They make a tour if
the two pairings together are a single cycle. To try every pair would be slow. Instead a bottom's paths are laid into
all the tops at once, one path at a time. Each leaves two ends fewer, so many tops become equal and are merged.
Bottoms that begin with the same paths share that work.

A pairing has a number in mixed radix. Its first digit says which of the other ends the lowest end is paired with, and
so on for the ends that are left. So in the order of their numbers, pairings that begin alike are next to each other.
"""

from typing import NamedTuple

import numpy as np

from solvers.backends.halves.tours.frontiers import CYCLE, DIGIT_BITS, DIGIT_MASK, PAIRINGS, Pile, in_slot, with_move
from solvers.kernels.bits import low_bits, without_lowest
from solvers.kernels.compiling import Array, called, inlined, unsigned
from solvers.kernels.vectors import bit_count, lowest_index

SAME_SLOTS = 0xFEDC_BA98_7654_3210 - (1 << 64)  # each slot holds its own number

# Where the room for each number of paths starts: in the lists of tops, and in the table of outcomes.
_LIST_STARTS = np.cumsum([0, *(PAIRINGS + 2)])
_OUTCOME_STARTS = np.cumsum([0, 0, *PAIRINGS[1:] * np.arange(1, 16, 2)])
_UNKNOWN = 0
_CLOSED_EARLY = 1
_FIRST_PAIRING = 2  # other outcomes are a pairing's number plus this
_SLICE = PAIRINGS[7] // 64 + 1  # words of bottoms; a class with eight paths takes too long for one call


class Workspace(NamedTuple):
    """One thread's memory for matching."""

    outcomes: Array  # of laying each first path into each pairing; filled in as needed, and shared by all threads
    sizes: Array  # of the class in hand: its paths, and its tops
    top_numbers: Array
    numbers: Array  # for each number of paths, a list of what the tops have become,
    ways: Array  # and in how many ways
    lengths: Array  # of those lists
    laid: Array  # for each list, the leading digits of the bottom that it was made for
    sums: Array  # by outcome; all zero between uses
    present: Array  # a bit for each pairing that is among the bottoms
    rows: Array  # where that bottom is in its pile


def outcomes_for(slots: int) -> Array:
    return np.zeros(_OUTCOME_STARTS[slots // 2 + 1], np.int32)


def workspace_for(slots: int, outcomes: Array) -> Workspace:
    paths = slots // 2
    room = PAIRINGS[paths]
    return Workspace(
        outcomes=outcomes,
        sizes=np.empty(2, np.int64),
        top_numbers=np.empty(room, np.int32),
        numbers=np.empty(_LIST_STARTS[paths + 1], np.int32),
        ways=np.empty(_LIST_STARTS[paths + 1], np.int64),
        lengths=np.empty(paths + 1, np.int64),
        laid=np.empty(paths + 1, np.int64),
        sums=np.zeros(room + _FIRST_PAIRING, np.int64),
        present=np.zeros(room // 64 + 1, np.int64),
        rows=np.empty(room, np.int32),
    )


@inlined
def number_of(key: int, ends: int, to_key: int, from_key: int) -> int:
    """The number of a pairing. `ends` has a bit for each end; `to_key` and `from_key` translate their slots."""
    number = 0
    while ends:
        slot = in_slot(to_key, lowest_index(ends))
        mate = in_slot(from_key, slot ^ in_slot(key, slot))
        ends = without_lowest(ends)
        number = number * bit_count(ends) + bit_count(ends & low_bits(mate))
        ends ^= 1 << mate
    return number


@inlined
def _key_of(number: int, paths: int) -> int:
    """The pairing with this number, with its ends in the lowest slots."""
    key = 0
    ends = low_bits(2 * paths)
    for left in range(paths - 1, -1, -1):
        end = lowest_index(ends)
        ends = others = without_lowest(ends)
        for _ in range(number // PAIRINGS[left]):
            others = without_lowest(others)
        number %= PAIRINGS[left]
        key = with_move(key, end, lowest_index(others))
        ends ^= 1 << lowest_index(others)
    return key


@called
def _outcome(number: int, paths: int, digit: int) -> int:
    """What becomes of a pairing when a path joins its lowest end to the one that `digit` names."""
    key = with_move(_key_of(number, paths), 0, digit + 1)
    if key == CYCLE:
        return _CLOSED_EARLY
    ends = low_bits(2 * paths) ^ 1 ^ (2 << digit)
    return _FIRST_PAIRING + number_of(key, ends, SAME_SLOTS, SAME_SLOTS)


@inlined
def _lay_path(space: Workspace, paths: int, digit: int) -> None:
    """From the list of tops with so many paths, make the list with one fewer."""
    start = _LIST_STARTS[paths]
    first = stop = _LIST_STARTS[paths - 1]
    outcomes = _OUTCOME_STARTS[paths] + digit * PAIRINGS[paths]
    space.sums[_CLOSED_EARLY] = 1  # so that it never seems new, and is never listed
    for top in range(start, start + space.lengths[paths]):
        number = space.numbers[unsigned(top)]
        outcome = space.outcomes[unsigned(outcomes + number)]
        if outcome == _UNKNOWN:  # two threads may both write here, but they write the same
            outcome = space.outcomes[outcomes + number] = _outcome(number, paths, digit)
        so_far = space.sums[unsigned(outcome)]
        space.sums[unsigned(outcome)] = so_far + space.ways[unsigned(top)]
        space.numbers[unsigned(stop)] = outcome - _FIRST_PAIRING
        stop += so_far == 0
    for top in range(first, stop):
        outcome = space.numbers[unsigned(top)] + _FIRST_PAIRING
        space.ways[unsigned(top)] = space.sums[unsigned(outcome)]
        space.sums[unsigned(outcome)] = 0
    space.lengths[paths - 1] = stop - first


@inlined
def _fitting_tops(space: Workspace, paths: int, bottom: int) -> int:
    """The ways of all the tops that make one cycle with a bottom."""
    for left in range(paths - 1, 0, -1):
        leading = np.uint32(bottom) // np.uint32(PAIRINGS[left])
        if space.laid[left] != leading:
            space.laid[left] = leading
            _lay_path(space, left + 1, int(np.uint32(leading) % np.uint32(2 * left + 1)))
    # One path is left of the top and one of the bottom, and they close the cycle.
    return int(space.ways[_LIST_STARTS[1]]) if space.lengths[1] else 0


@inlined
def _add_product(total: Array, place: int, a: int, b: int) -> None:
    """Add a * b at a digit of the total. Each may be two digits long."""
    low = (a & DIGIT_MASK) * (b & DIGIT_MASK)
    middle = (a & DIGIT_MASK) * (b >> DIGIT_BITS) + (a >> DIGIT_BITS) * (b & DIGIT_MASK)
    high = (a >> DIGIT_BITS) * (b >> DIGIT_BITS)
    total[place] += low & DIGIT_MASK
    total[place + 1] += (low >> DIGIT_BITS) + (middle & DIGIT_MASK)
    total[place + 2] += (middle >> DIGIT_BITS) + (high & DIGIT_MASK)
    total[place + 3] += high >> DIGIT_BITS


@called
def add_tours(space: Workspace, tops: Pile, bottoms: Pile, weight: int, first_word: int, total: Array) -> int:
    """Add `weight` times the tours of a slice of the bottoms to the digits of `total`.

    Returns the word of `present` at which the next slice starts, or 0 if the class is done.
    Under 2**28 frontiers lead to a class, so one digit of all their ways, times the weight, is under two digits long.
    """
    paths, top_count = space.sizes[0], space.sizes[1]
    words = PAIRINGS[paths] // 64 + 1
    stop_word = min(words, first_word + _SLICE)
    for top_digit in range(tops.ways.shape[1]):
        start = stop = _LIST_STARTS[paths]
        for top in range(top_count):
            space.numbers[stop] = space.top_numbers[top]
            space.ways[stop] = tops.ways[top, top_digit]
            stop += space.ways[stop] != 0  # in `sums`, a zero means that a pairing is not yet listed
        space.lengths[paths] = stop - start
        for left in range(paths):
            space.laid[left] = -1
        for word in range(first_word, stop_word):
            present = space.present[word]
            while present:
                bottom = 64 * word + lowest_index(present)
                present = without_lowest(present)
                fitting = weight * _fitting_tops(space, paths, bottom)
                for digit in range(bottoms.ways.shape[1]):
                    _add_product(total, top_digit + digit, fitting, bottoms.ways[space.rows[bottom], digit])
    for word in range(first_word, stop_word):
        space.present[word] = 0
    return int(stop_word % words)
