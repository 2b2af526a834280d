"""One step of the sweep: the next table, from the last.

Each class of the next table gathers its frontiers from the few classes that lead to it. So the classes come out in
order, and threads can work on different ranges of them.
"""

from collections.abc import Callable, Iterable
from itertools import product
from math import log
from threading import Lock, local
from typing import NamedTuple

import numpy as np

from solvers.backends.halves.tours.frontiers import (
    DIGIT_BITS,
    DIGIT_MASK,
    ONES,
    Pile,
    Step,
    Table,
    first_from,
    gather,
    is_between,
    pile_for,
)
from solvers.kernels.compiling import Array, kernel
from solvers.search.threads import in_threads

PART = 6_000  # frontiers in the least part of a step that is worth giving to a thread


class Classes(NamedTuple):
    """Some of the classes that a step leads to."""

    degrees: Array
    room: int  # they hold no more frontiers than this


def ranges(slots: int, leading: int) -> list[tuple[int, int]]:
    """For each way to fix the degrees of the `leading` highest slots: the lowest class with those, and the highest."""
    rest = 4 * (slots - leading)
    prefixes = [int("".join(digits) or "0", 16) << rest for digits in product("012", repeat=leading)]
    return [(prefix, prefix + 2 * ONES % (1 << rest)) for prefix in prefixes]


def classes_after(table: Table, step: Step, lowest: int, highest: int) -> Classes:
    reached, room = _reached(table, step, lowest, highest)
    reached.sort()  # NumPy's sort is several times as fast as Numba's
    return Classes(_without_repeats(reached), room)


@kernel
def _reached(table: Table, step: Step, lowest: int, highest: int) -> tuple[Array, int]:
    """The degrees that each class gets from each choice, if they are in range; and the frontiers that get them."""
    bounds = np.empty((len(step.change), 2), np.int64)
    candidates = 0
    for choice, change in enumerate(step.change):
        bounds[choice, 0] = first_from(table.degrees, lowest - change)
        bounds[choice, 1] = first_from(table.degrees, highest - change + 1)
        candidates += bounds[choice, 1] - bounds[choice, 0]
    reached = np.empty(candidates, np.int64)
    count = frontiers = 0
    for choice, change in enumerate(step.change):
        for source in range(bounds[choice, 0], bounds[choice, 1]):
            is_open = is_between(table.degrees[source], step.least[choice], step.most[choice])
            reached[count] = table.degrees[source] + change
            count += is_open
            frontiers += is_open * (table.spans[source, 1] - table.spans[source, 0])
    return reached[:count], frontiers


@kernel
def _without_repeats(rising: Array) -> Array:
    count = min(1, len(rising))
    for value in rising:
        if value != rising[count - 1]:
            rising[count] = value
            count += 1
    return rising[:count].copy()


@kernel
def _fill(table: Table, step: Step, pile: Pile, part: Table) -> tuple[int, int, bool]:
    """Fill in a part that has only its degrees, and drop its empty classes.

    Returns the classes and frontiers that it has, and whether their ways fitted its digits.
    """
    classes = size = overflow = 0
    for degrees in part.degrees:
        count = gather(table, step, degrees, pile)
        if count == 0:
            continue
        part.degrees[classes] = degrees
        part.spans[classes, 0] = size
        part.spans[classes, 1] = size + count
        classes += 1
        for frontier in range(count):
            part.keys[size] = pile.keys[frontier]
            carry = 0
            for digit in range(part.ways.shape[1]):
                if digit < pile.ways.shape[1]:
                    carry += pile.ways[frontier, digit]
                part.ways[size, digit] = carry & DIGIT_MASK
                carry >>= DIGIT_BITS
            overflow |= carry
            size += 1
    return classes, size, overflow == 0


def _empty_table(degrees: Array, room: int, digits: int) -> Table:
    spans = np.empty((len(degrees), 2), np.int64)
    return Table(degrees, spans, np.empty(room, np.int64), np.empty((room, digits), np.int32))


class _NextTable:
    """Threads add parts to it in any order. Room that they do not use is never touched, and so takes no memory."""

    def __init__(self, table: Table, step: Step, slots: int, parts: dict[int, Classes], digits: int) -> None:
        self._before = table, step
        self._slots = slots
        self._parts = parts
        self._whole = _empty_table(np.empty(0, np.int64), sum(part.room for part in parts.values()), digits)
        self._classes: dict[int, tuple[Array, Array]] = {}  # the degrees and spans of each part
        self._size = 0
        self._lock = Lock()
        self._per_thread = local()
        self.needs_another_digit = False

    def add(self, number: int) -> None:
        if self.needs_another_digit:
            return
        if not hasattr(self._per_thread, "pile"):
            self._per_thread.pile = pile_for(*self._before, self._slots)
        degrees, room = self._parts[number]
        part = _empty_table(degrees.copy(), room, self._whole.ways.shape[1])
        classes, size, fits = _fill(*self._before, self._per_thread.pile, part)
        if not fits:
            self.needs_another_digit = True
            return
        with self._lock:
            start = self._size
            self._size += size
        self._whole.keys[start : start + size] = part.keys[:size]
        self._whole.ways[start : start + size] = part.ways[:size]
        self._classes[number] = part.degrees[:classes], part.spans[:classes] + start

    def finished(self) -> Table:
        degrees, spans = zip(*(self._classes[number] for number in range(len(self._parts))), strict=True)
        keys = self._whole.keys[: self._size]
        return Table(np.concatenate(degrees), np.concatenate(spans), keys, self._whole.ways[: self._size])


def _for_each(work: Callable[[int], None], numbers: Iterable[int], threads: int) -> None:
    """Ctrl-C is noticed between the calls. They yield nothing, so the waiting thread is not woken for each."""

    def quietly(number: int) -> list[None]:
        work(number)
        return []

    list(in_threads(quietly, numbers, threads))


def take_step(table: Table, step: Step, slots: int, threads: int) -> Table:
    """The table after a step. It is made in parts, each of which is a range of classes."""
    leading = min(slots, int(log(max(1, table.ways.size / PART), 3)))
    bounds = ranges(slots, leading)
    threads = min(threads, len(bounds))
    parts: dict[int, Classes] = {}

    def list_classes(number: int) -> None:
        parts[number] = classes_after(table, step, *bounds[number])

    _for_each(list_classes, range(len(bounds)), threads)
    largest_first = sorted(parts, key=lambda number: -parts[number].room)
    digits = table.ways.shape[1]
    while True:
        after = _NextTable(table, step, slots, parts, digits)
        _for_each(after.add, largest_first, threads)
        if not after.needs_another_digit:
            return after.finished()
        digits += 1
