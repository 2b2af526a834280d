"""One thread's count of some splits: list both halves, sort them, and match them block by block."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from solvers.backends.halves.layout import Layout
from solvers.backends.halves.listing import OVERFLOW, Strips, list_halves
from solvers.backends.halves.matching import BLOCK, WORKSPACE, aligned, match_block, sort_keys
from solvers.backends.halves.splits import unpack
from solvers.kernels.compiling import Array, kernel

BURST = 20_000_000  # bottoms that may be looked up in one call, some tens of milliseconds
_FIRST_ROOM = 1 << 13  # keys; enough for the subsets and the choices of the 12 columns of the largest half


class Buffers(NamedTuple):
    listed: Array
    tops: Array
    bottoms: Array
    scratch: Array
    top_ends: Array
    bottom_ends: Array
    tables: Array


@kernel
def _advance(
    layout: Layout, strips: Strips, splits: Array, buffers: Buffers, index: int, start: int
) -> tuple[int, int, int]:
    """Go on from the top at `start` of splits[index], for one burst.

    Returns where to go on from and the half solutions found. A start of OVERFLOW asks for larger buffers.
    """
    found, work, buckets = 0, 0, 1 << layout.bucket_bits
    looked_up = (1 << layout.crossing_bits - layout.bucket_bits) - 1
    while index < len(splits) and work < BURST:
        split = unpack(splits[index], layout, strips.diagonals)
        for half in range(2 if start == 0 else 0):
            count = list_halves(layout, strips, split, half == 1, buffers.scratch, buffers.listed)
            if count == OVERFLOW:
                return index, OVERFLOW, found
            if half == 1:
                sort_keys(layout, buffers.listed, count, looked_up, buffers.bottoms, buffers.bottom_ends)
            else:
                sort_keys(layout, buffers.listed, count, -1, buffers.tops, buffers.top_ends)
            work += 8 * count
        first_tie, tops = buffers.top_ends[buckets - 1], buffers.top_ends[2 * buckets - 1]
        stop = min(start + BLOCK, first_tie if start < first_tie else tops)  # a block's tops all tie, or none does
        untied, tied = match_block(
            layout, buffers.tops, start, stop, buffers.bottoms, buffers.bottom_ends, buffers.tables
        )
        found += split.weight * ((2 if start < first_tie else 1) * untied + tied)
        work += buffers.bottom_ends[2 * buckets - 1]
        start = stop
        if stop == tops:
            index, start = index + 1, 0
    return index, start, found


def _buffers(layout: Layout, room: int) -> Buffers:
    listed, tops, bottoms, scratch = (np.empty(room, np.int64) for _ in range(4))
    top_ends, bottom_ends = np.zeros((2, 4 << layout.bucket_bits), np.int64)
    return Buffers(listed, tops, bottoms, scratch, top_ends, bottom_ends, aligned(WORKSPACE))


class SplitCounter:
    def __init__(self, layout: Layout, strips: Strips) -> None:
        self._layout, self._strips = layout, strips
        self._buffers = _buffers(layout, _FIRST_ROOM)

    def count(self, splits: Array) -> Iterator[int]:
        """Yield the splits' count, in half solutions, a burst at a time."""
        index = start = 0
        while index < len(splits):
            index, start, found = _advance(self._layout, self._strips, splits, self._buffers, index, start)
            if start == OVERFLOW:
                self._buffers, start = _buffers(self._layout, 2 * len(self._buffers.listed)), 0
            yield found
