"""One thread's count of some splits: list both halves, sort them, and match them block by block."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from solvers.backends.halves.layout import Layout
from solvers.backends.halves.listing import OVERFLOW, Strips, list_halves
from solvers.backends.halves.matching import BLOCK, WORKSPACE, aligned, match_block, sort_keys
from solvers.backends.halves.splits import Split, unpack
from solvers.kernels.bits import low_bits
from solvers.kernels.compiling import Array, inlined, kernel

BURST = 20_000_000  # bottoms that may be looked up in one call, some tens of milliseconds
_ALL_BITS = -1
_FIRST_ROOM = 1 << 13  # keys; enough for the subsets and the choices of the 12 columns of the largest half


class Buffers(NamedTuple):
    """One thread's working memory."""

    listed: Array  # a half's keys, before they are sorted
    tops: Array
    bottoms: Array
    scratch: Array
    top_ends: Array  # where each bucket of `tops` ends
    bottom_ends: Array
    tables: Array


@inlined
def _list_and_sort(layout: Layout, strips: Strips, split: Split, bottom: bool, buffers: Buffers) -> int:
    """Fill the buffers with a split's tops or bottoms. Returns how many there are, or OVERFLOW."""
    count = list_halves(layout, strips, split, bottom, buffers.scratch, buffers.listed)
    if count == OVERFLOW:
        return OVERFLOW
    if bottom:
        looked_up = low_bits(layout.crossing_bits - layout.bucket_bits)
        sort_keys(layout, buffers.listed, count, looked_up, buffers.bottoms, buffers.bottom_ends)
    else:
        sort_keys(layout, buffers.listed, count, _ALL_BITS, buffers.tops, buffers.top_ends)
    return count


@kernel
def _advance(
    layout: Layout, strips: Strips, splits: Array, buffers: Buffers, index: int, start: int
) -> tuple[int, int, int]:
    """Go on from the top at `start` of splits[index], for one burst.

    Returns where to go on from and the half solutions found. A start of OVERFLOW asks for larger buffers.
    """
    found = work = 0
    buckets = 1 << layout.bucket_bits
    while index < len(splits) and work < BURST:
        split = unpack(splits[index], layout, strips.diagonals)
        if start == 0:
            for half in range(2):
                count = _list_and_sort(layout, strips, split, half == 1, buffers)
                if count == OVERFLOW:
                    return index, OVERFLOW, found
                work += 8 * count

        first_tie = buffers.top_ends[buckets - 1]
        tops = buffers.top_ends[2 * buckets - 1]
        stop = min(start + BLOCK, tops)
        untied_worth = 1
        if start < first_tie:  # a block's tops all tie, or none does
            stop = min(stop, first_tie)
            untied_worth = 2
        untied, tied = match_block(
            layout, buffers.tops, start, stop, buffers.bottoms, buffers.bottom_ends, buffers.tables
        )
        found += split.weight * (untied_worth * untied + tied)
        work += buffers.bottom_ends[2 * buckets - 1]
        start = stop
        if stop == tops:
            index += 1
            start = 0
    return index, start, found


def _buffers(layout: Layout, room: int) -> Buffers:
    return Buffers(
        listed=np.empty(room, np.int64),
        tops=np.empty(room, np.int64),
        bottoms=np.empty(room, np.int64),
        scratch=np.empty(room, np.int64),
        top_ends=np.zeros(4 << layout.bucket_bits, np.int64),
        bottom_ends=np.zeros(4 << layout.bucket_bits, np.int64),
        tables=aligned(WORKSPACE),
    )


class SplitCounter:
    """Counts splits on one thread, in buffers that grow as they must."""

    def __init__(self, layout: Layout, strips: Strips) -> None:
        self._layout = layout
        self._strips = strips
        self._buffers = _buffers(layout, _FIRST_ROOM)

    def count(self, splits: Array) -> Iterator[int]:
        """Yield the splits' count, in half solutions, a burst at a time."""
        index = start = 0
        while index < len(splits):
            index, start, found = _advance(self._layout, self._strips, splits, self._buffers, index, start)
            if start == OVERFLOW:
                self._buffers = _buffers(self._layout, 2 * len(self._buffers.listed))
                start = 0
            yield found
