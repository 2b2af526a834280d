"""Frontiers, and the tables that count the ways to each.

The squares that have some of their moves decided, but not all, sit in up to 16 slots. A frontier is two words that
give four bits to each slot:

degrees  how many moves the square has: 0, 1 or 2. Frontiers with equal degrees are a class.
key      for the end of a path, its slot XOR that of the other end. For any other square, 0.

A number of ways can be of any size, so it is a row of digits, the least first.
"""

from math import prod
from typing import NamedTuple

import numpy as np

from solvers.kernels.compiling import Array, called, inlined, unsigned
from solvers.kernels.vectors import bit_count, highest_index, mixed

ONES = 0x1111_1111_1111_1111  # a 1 in every slot
DIGIT_BITS = 30
DIGIT_MASK = (1 << DIGIT_BITS) - 1
PAIRINGS = np.array([prod(range(1, 2 * paths, 2)) for paths in range(9)])  # of the ends of so many paths
CYCLE = 1  # in place of a key; none has a path with only one end


class Table(NamedTuple):
    """Frontiers, class by class."""

    degrees: Array  # of each class, in rising order
    spans: Array  # where each class starts and stops in the next two
    keys: Array
    ways: Array


class Step(NamedTuple):
    """Some moves to be decided. Each array has an item for each choice among them."""

    least: Array  # the choice is open to a class whose degrees are at least these in every slot,
    most: Array  # and at most these
    change: Array  # what it adds to the degrees
    move_count: Array
    moves: Array  # pairs of slots


class Pile(NamedTuple):
    """Room for the frontiers of one class, while equal ones are merged."""

    keys: Array
    ways: Array  # with no carry from digit to digit yet
    places: Array  # a hash table of where each key is
    sources: Array  # each choice that leads to the class, with the class that it leads from


def first_table() -> Table:
    """There is one way to have made no move."""
    return Table(np.zeros(1, np.int64), np.array([[0, 1]]), np.zeros(1, np.int64), np.ones((1, 1), np.int32))


def pile_for(table: Table, step: Step, slots: int) -> Pile:
    """Room for the largest class that there can be. Most of it is never touched, and so takes no memory."""
    room = PAIRINGS[slots // 2]
    return Pile(
        keys=np.empty(room, np.int64),
        ways=np.empty((room, table.ways.shape[1]), np.int64),
        places=np.empty(8 * room, np.int32),
        sources=np.empty((len(step.change), 2), np.int64),
    )


@inlined
def in_slot(word: int, slot: int) -> int:
    return (word >> 4 * slot) & 15


@inlined
def path_count(degrees: int) -> int:
    return int(bit_count(degrees & ONES)) >> 1


@inlined
def is_between(degrees: int, least: int, most: int) -> bool:
    """In all slots at once: a 4 is added to each, and it survives a subtraction that would not go below zero."""
    fours = 4 * ONES
    return (degrees + fours - least) & (most + fours - degrees) & fours == fours


@inlined
def with_move(key: int, a: int, b: int) -> int:
    """The key after a move between two slots, or CYCLE. A square with no move is both ends of its own path."""
    far_a = a ^ in_slot(key, a)
    far_b = b ^ in_slot(key, b)
    if far_a == b:
        return CYCLE
    key &= ~((15 << 4 * a) | (15 << 4 * b) | (15 << 4 * far_a) | (15 << 4 * far_b))
    link = far_a ^ far_b
    return key | (link << 4 * far_a) | (link << 4 * far_b)


@inlined
def first_from(rising: Array, value: int) -> int:
    """Where the first item that is at least `value` is, by binary search."""
    low = 0
    length = len(rising)
    while length > 1:
        half = length >> 1
        low += half * (rising[unsigned(low + half - 1)] < value)
        length -= half
    return low + int(length == 1 and rising[low] < value)


@inlined
def _find_sources(table: Table, step: Step, degrees: int, sources: Array) -> tuple[int, int]:
    """Fill in the sources of a class. Returns how many there are, and how many frontiers they hold."""
    found = frontiers = 0
    for choice in range(len(step.change)):
        change = step.change[choice]
        if is_between(degrees, step.least[choice] + change, step.most[choice] + change):
            source = first_from(table.degrees, degrees - change)
            if source < len(table.degrees) and table.degrees[source] == degrees - change:
                sources[found, 0] = choice
                sources[found, 1] = source
                found += 1
                frontiers += table.spans[source, 1] - table.spans[source, 0]
    return found, frontiers


@called
def gather(table: Table, step: Step, degrees: int, pile: Pile) -> int:
    """Fill the pile with the frontiers of one class after a step, and return how many there are."""
    sources, frontiers = _find_sources(table, step, degrees, pile.sources)
    if sources == 0:
        return 0
    # The hash table is no larger than this class needs, so it stays in the processor's cache.
    mask = (8 << highest_index(min(frontiers, PAIRINGS[path_count(degrees)]))) - 1
    for place in range(mask + 1):
        pile.places[place] = -1
    size = 0
    for found in range(sources):
        choice = pile.sources[found, 0]
        source = pile.sources[found, 1]
        for frontier in range(table.spans[source, 0], table.spans[source, 1]):
            key = table.keys[unsigned(frontier)]
            for move in range(step.move_count[choice]):
                key = with_move(key, step.moves[choice, move, 0], step.moves[choice, move, 1])
                if key == CYCLE:  # it would leave out the squares of the other half
                    break
            else:
                size = _add(pile, size, mask, key, table.ways, frontier)
    return size


@inlined
def _add(pile: Pile, size: int, mask: int, key: int, ways: Array, row: int) -> int:
    """Add ways[row] to those of a key, and return the pile's new size."""
    place = (mixed(0, key) >> 40) & mask
    while pile.places[unsigned(place)] >= 0:
        at = pile.places[unsigned(place)]
        if pile.keys[unsigned(at)] == key:
            pile.ways[unsigned(at), 0] += ways[unsigned(row), 0]
            for digit in range(1, ways.shape[1]):
                pile.ways[unsigned(at), digit] += ways[unsigned(row), digit]
            return size
        place = (place + 1) & mask
    pile.places[unsigned(place)] = size
    pile.keys[unsigned(size)] = key
    pile.ways[unsigned(size), 0] = ways[unsigned(row), 0]
    for digit in range(1, ways.shape[1]):
        pile.ways[unsigned(size), digit] = ways[unsigned(row), digit]
    return size + 1
