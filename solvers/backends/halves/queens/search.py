"""The count in shards. A shard is every k-th split, so that all shards take about as long.

A thread counts a split by listing both its halves, sorting them, and matching them block by block.
"""

from collections.abc import Iterator
from threading import local
from typing import NamedTuple

import numpy as np

from solvers.backends.halves.queens.layout import Layout, layout_for
from solvers.backends.halves.queens.listing import OVERFLOW, Strips, list_halves, strips_for
from solvers.backends.halves.queens.matching import BLOCK, WORKSPACE, aligned, match_block, sort_keys
from solvers.backends.halves.queens.rotations import rotation_term
from solvers.backends.halves.queens.splits import Split, splits_for, unpack
from solvers.kernels.bits import low_bits
from solvers.kernels.compiling import Array, inlined, kernel
from solvers.problems.queens import Queens
from solvers.search.memory import require_memory
from solvers.search.shards import ShardedSearch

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


# By N: the number of shards, which is prime so that no pattern in the splits lines up with it, and
# the megabytes for the shared tables and for each thread.
_SHARDS = {14: 7, 15: 13, 16: 61, 17: 127, 18: 509, 19: 1021, 20: 4093, 21: 8191, 22: 16381, 23: 32749, 24: 65521}
_MEGABYTES = {20: (80, 30), 21: (140, 30), 22: (250, 120), 23: (400, 120), 24: (900, 500)}


class HalvesSearch(ShardedSearch):
    """The shards of the splits and then, for distinct boards, one for each pair of columns of the rotations' term."""

    plan = "halves-1"

    def __init__(self, problem: Queens, threads: int) -> None:
        n = self.n = problem.n
        if n > 13:  # smaller boards are done before a thread has started
            self.threads = threads
        if n in _MEGABYTES:
            shared, each = _MEGABYTES[n]
            require_memory((shared + threads * each) << 20, f"N={n}", threads)
        self.layout = layout_for(n)
        self.strips = strips_for(self.layout)
        self.splits = splits_for(self.layout)
        self._per_thread = local()
        self._split_shards = _SHARDS.get(n, 1)
        self.shard_count = self._split_shards
        self.divisor = 2  # shards count half solutions
        if problem.distinct and n >= 4:  # below that, there is at most one solution
            self.shard_count += n * n
            self.divisor *= 8
        self.statistics["splits"] = len(self.splits)

    def steps(self, shard: int) -> Iterator[tuple[int, int] | None]:
        if not hasattr(self._per_thread, "counter"):
            self._per_thread.counter = SplitCounter(self.layout, self.strips)
        if shard >= self._split_shards:
            first, second = divmod(shard - self._split_shards, self.n)
            yield shard, 2 * rotation_term(self.n, first, second)
            return
        total = 0
        splits = self.splits[shard :: self._split_shards].copy()
        for found in self._per_thread.counter.count(splits):
            total += found
            yield None
        yield shard, total
