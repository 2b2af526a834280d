"""Joining the halves, class by class. A top fits only bottoms that bring each middle square's degree to 2.

The table after a half's last step would be the largest of all, so it is never stored. Each class of it is gathered
when it is needed.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from solvers.backends.halves.tours.frontiers import (
    DIGIT_BITS,
    Pile,
    Step,
    Table,
    gather,
    in_slot,
    path_count,
    pile_for,
)
from solvers.backends.halves.tours.pairings import SAME_SLOTS, Workspace, add_tours, number_of, workspace_for
from solvers.backends.halves.tours.steps import Board, Square
from solvers.backends.halves.tours.sweep import classes_after
from solvers.kernels.compiling import Array, inlined, kernel

BURST = 200_000  # halves in one call, some tens of milliseconds


class Half(NamedTuple):
    """A half board, before its last step. The bottom half is upside down, so that both are swept alike."""

    table: Table
    step: Step
    slots: dict[Square, int]


class Side(NamedTuple):
    """A half as one thread's kernel sees it."""

    table: Table
    step: Step
    pile: Pile


class Seam(NamedTuple):
    """How the halves meet. A map is a word that holds, in each slot, the slot that its square goes to."""

    slots: int
    full: int  # degree 2 in every slot
    to_bottom: int
    to_top: int
    symmetries: Array  # for each: its map of the top's slots, and whether it swaps the halves


def seam_of(board: Board, top: Half, bottom: Half) -> Seam:
    def slot_map(before: Half, image: Callable[[Square], Square], after: Half) -> int:
        word = sum(after.slots[image(square)] << 4 * slot for square, slot in before.slots.items())
        return int(np.uint64(word).astype(np.int64))

    symmetries = [(SAME_SLOTS, False)]
    if board.start is None:
        symmetries.append((slot_map(top, board.mirrored, top), False))
        if board.rows % 2 == board.width % 2 == 0:  # otherwise one half has more moves than the other
            symmetries.append((slot_map(top, board.flipped, top), True))
            symmetries.append((slot_map(top, lambda square: board.flipped(board.mirrored(square)), top), True))
    return Seam(
        slots=board.slot_count,
        full=int("2" * board.slot_count, 16),
        to_bottom=slot_map(top, board.flipped, bottom),
        to_top=slot_map(bottom, board.flipped, top),
        symmetries=np.array(symmetries, np.int64),
    )


@inlined
def _mapped(degrees: int, slot_map: int, slots: int) -> int:
    image = 0
    for slot in range(slots):
        image |= in_slot(degrees, slot) << 4 * in_slot(slot_map, slot)
    return image


@inlined
def _weight(seam: Seam, degrees: int) -> int:
    """Symmetric classes have as many tours as each other, so the lowest counts for them all, and the rest for none."""
    unchanged = 0
    for symmetry in range(len(seam.symmetries)):
        image = _mapped(degrees, seam.symmetries[symmetry, 0], seam.slots)
        if seam.symmetries[symmetry, 1]:
            image = seam.full - image
        if image < degrees:
            return 0
        unchanged += image == degrees
    return len(seam.symmetries) // unchanged


@inlined
def _take_up(seam: Seam, top: Side, bottom: Side, space: Workspace, degrees: int) -> int:
    """Gather a class of tops and the bottoms that match it, and number their pairings.

    Returns how many halves that is, or 0 if they can make no tour.
    """
    paths = path_count(degrees)
    wanted = _mapped(seam.full - degrees, seam.to_bottom, seam.slots)
    bottoms = gather(bottom.table, bottom.step, wanted, bottom.pile)
    if bottoms == 0 or paths == 0:
        return 0
    tops = gather(top.table, top.step, degrees, top.pile)
    space.sizes[0] = paths
    space.sizes[1] = tops
    ends = 0
    for slot in range(seam.slots):
        ends |= (in_slot(degrees, slot) & 1) << slot
    for row in range(tops):
        space.top_numbers[row] = number_of(top.pile.keys[row], ends, SAME_SLOTS, SAME_SLOTS)
    for row in range(bottoms):
        number = number_of(bottom.pile.keys[row], ends, seam.to_bottom, seam.to_top)
        space.present[number >> 6] |= 1 << (number & 63)
        space.rows[number] = row
    return tops + bottoms


@kernel
def _join(
    seam: Seam, top: Side, bottom: Side, space: Workspace, classes: Array, word: int, total: Array
) -> tuple[int, int]:
    """Add one burst's tours to the digits of `total`, going on from a word of the first class's bottoms.

    Returns how many classes it finished, and the word to go on from.
    """
    work = 0
    for done in range(len(classes)):
        if work > BURST:
            return done, 0
        weight = _weight(seam, classes[done])
        if word == 0:
            halves = _take_up(seam, top, bottom, space, classes[done]) if weight else 0
            work += 1 + halves * top.pile.ways.shape[1] * bottom.pile.ways.shape[1]
            if halves == 0:
                continue
        word = add_tours(space, top.pile, bottom.pile, weight, word, total)
        if word:
            return done, word
    return len(classes), 0


class Joiner:
    """Joins classes on one thread."""

    def __init__(self, seam: Seam, top: Half, bottom: Half, outcomes: Array) -> None:
        self._seam = seam
        self._top = Side(top.table, top.step, pile_for(top.table, top.step, seam.slots))
        self._bottom = Side(bottom.table, bottom.step, pile_for(bottom.table, bottom.step, seam.slots))
        self._space = workspace_for(seam.slots, outcomes)
        self._digits = top.table.ways.shape[1] + bottom.table.ways.shape[1] + 2

    def cycles(self, lowest: int, highest: int) -> Iterator[int]:
        """Yield the number of cycles whose tops are in a range of classes, a burst at a time."""
        classes = classes_after(self._top.table, self._top.step, lowest, highest).degrees
        word = 0
        while len(classes):
            total = np.zeros(self._digits, np.int64)
            done, word = _join(self._seam, self._top, self._bottom, self._space, classes, word, total)
            classes = classes[done:]
            yield sum(digit << DIGIT_BITS * place for place, digit in enumerate(total.tolist()))
