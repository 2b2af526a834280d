"""One thread's count of some splits: list both halves, sort them, and match them block by block."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from solvers.backends.compiled.native import Array, kernel
from solvers.backends.compiled.vectors import LANES
from solvers.backends.halves.layout import Layout
from solvers.backends.halves.listing import OVERFLOW, Strips, list_halves
from solvers.backends.halves.matching import BLOCK, WORKSPACE, aligned, match_block, sort_keys
from solvers.backends.halves.splits import unpack

BURST = 20_000_000  # bottoms that may be looked up in one call, some tens of milliseconds


class Buffers(NamedTuple):
    listed: Array
    tops: Array
    bottoms: Array
    top_ends: Array
    bottom_ends: Array
    scratch: Array
    tables: Array


@kernel
def _advance(layout: Layout, strips: Strips, splits: Array, buffers: Buffers, index: int, start: int) -> tuple[int, int, int]:
    """Go on from the top at `start` of splits[index], for one burst.

    Returns where to go on from and the half solutions found. A start of OVERFLOW asks for larger buffers.
    """
    found, work, buckets = 0, 0, 1 << layout.bucket_bits
    while index < len(splits) and work < BURST:
        split = unpack(splits[index], layout, strips.diagonals)
        for half in range(2 * (start == 0)):
            count = list_halves(layout, strips, split, half == 1, buffers.scratch, buffers.listed)
            if count == OVERFLOW:
                return index, OVERFLOW, found
            if half == 1:
                sort_keys(layout, buffers.listed, count, buffers.bottoms, buffers.bottom_ends)
            else:
                sort_keys(layout, buffers.listed, count, buffers.tops, buffers.top_ends)
            work += 8 * count
        first_tie, tops = buffers.top_ends[buckets - 1], buffers.top_ends[2 * buckets - 1]
        stop = min(start + BLOCK, first_tie if start < first_tie else tops)  # a block's tops all tie, or none does
        untied, tied = match_block(layout, buffers.tops, start, stop, buffers.bottoms, buffers.bottom_ends, buffers.tables)
        found += split.weight * ((2 if start < first_tie else 1) * untied + tied)
        work += buffers.bottom_ends[2 * buckets - 1]
        start = stop
        if stop == tops:
            index, start = index + 1, 0
    return index, start, found


class SplitCounter:
    def __init__(self, layout: Layout, strips: Strips, longest_group: int) -> None:
        self._layout, self._strips = layout, strips
        self._buffers = Buffers(
            *(np.empty(0, np.int64) for _ in range(3)),
            *(np.zeros(4 << layout.bucket_bits, np.int64) for _ in range(2)),
            scratch=aligned((1 << layout.n // 2) + longest_group + LANES),
            tables=aligned(WORKSPACE),
        )

    def count(self, splits: Array) -> Iterator[int]:
        """Yield the splits' count, in half solutions, a burst at a time."""
        index = start = 0
        while index < len(splits):
            index, start, found = _advance(self._layout, self._strips, splits, self._buffers, index, start)
            if start == OVERFLOW:
                room, start = max(1 << 14, 2 * len(self._buffers.listed)), 0
                self._buffers = Buffers(*(np.empty(room, np.int64) for _ in range(3)), *self._buffers[3:])
            yield found
