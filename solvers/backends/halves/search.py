"""The count in shards. A shard is every k-th split, so that all shards take about as long."""

from collections.abc import Iterator
from threading import local

import psutil

from solvers.backends.halves.counter import SplitCounter
from solvers.backends.halves.layout import layout_for
from solvers.backends.halves.listing import strips_for
from solvers.backends.halves.rotations import rotation_term
from solvers.backends.halves.splits import splits_for
from solvers.errors import Unsupported
from solvers.problems.queens import Queens
from solvers.search.shards import ShardedSearch

# By N: the number of shards, which is prime so that no pattern in the splits lines up with it, and
# the megabytes for the shared tables and for each thread.
_SHARDS = {14: 7, 15: 13, 16: 61, 17: 127, 18: 509, 19: 1021, 20: 4093, 21: 8191, 22: 16381, 23: 32749, 24: 65521}
_MEGABYTES = {20: (80, 30), 21: (140, 30), 22: (250, 120), 23: (400, 120), 24: (900, 500)}


def _memory_needed(n: int, threads: int) -> int:
    shared, each = _MEGABYTES[n]
    return (shared + threads * each) << 20


class HalvesSearch(ShardedSearch):
    plan = "halves-1"

    def __init__(self, problem: Queens, threads: int) -> None:
        n = self.n = problem.n
        self.threads = threads if n > 13 else 1  # smaller boards are done before a thread has started
        if n in _MEGABYTES and (needed := _memory_needed(n, threads)) > (free := psutil.virtual_memory().available):
            raise Unsupported(
                f"needs {needed >> 20:,} MB for N={n} on {threads} threads, but {free >> 20:,} MB are free"
            )
        self.layout = layout_for(n)
        self.strips, self.splits = strips_for(self.layout), splits_for(self.layout)
        self._own = local()
        self._split_shards = _SHARDS.get(n, 1)
        by_burnside = problem.distinct and n >= 4  # below that, there is at most one solution
        self.shard_count = self._split_shards + (n * n if by_burnside else 0)
        self.divisor = 16 if by_burnside else 2
        self.statistics["splits"] = len(self.splits)

    def steps(self, shard: int) -> Iterator[tuple[int, int] | None]:
        if not hasattr(self._own, "counter"):
            self._own.counter = SplitCounter(self.layout, self.strips)
        if shard >= self._split_shards:
            yield shard, 2 * rotation_term(self.n, *divmod(shard - self._split_shards, self.n))
            return
        total = 0
        for found in self._own.counter.count(self.splits[shard :: self._split_shards].copy()):
            total += found
            yield None
        yield shard, total
