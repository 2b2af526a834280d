"""The count in shards. A shard is every k-th split, so that all shards take about as long."""

from collections.abc import Iterator
from threading import local

from solvers.backends.halves.counter import SplitCounter
from solvers.backends.halves.layout import layout_for
from solvers.backends.halves.listing import strips_for
from solvers.backends.halves.rotations import rotation_term
from solvers.backends.halves.splits import splits_for
from solvers.errors import Unsupported
from solvers.problems.queens import Queens
from solvers.search.memory import free_memory
from solvers.search.shards import ShardedSearch

# By N: the number of shards, which is prime so that no pattern in the splits lines up with it, and
# the megabytes for the shared tables and for each thread.
_SHARDS = {14: 7, 15: 13, 16: 61, 17: 127, 18: 509, 19: 1021, 20: 4093, 21: 8191, 22: 16381, 23: 32749, 24: 65521}
_MEGABYTES = {20: (80, 30), 21: (140, 30), 22: (250, 120), 23: (400, 120), 24: (900, 500)}


def _check_memory(n: int, threads: int) -> None:
    """Refuse at once a count that would run out of memory later."""
    if n not in _MEGABYTES:
        return
    shared, each = _MEGABYTES[n]
    needed = shared + threads * each
    free = free_memory() >> 20
    if needed > free:
        raise Unsupported(f"needs {needed:,} MB for N={n} on {threads} threads, but {free:,} MB are free")


class HalvesSearch(ShardedSearch):
    """The shards of the splits and then, for distinct boards, one for each pair of columns of the rotations' term."""

    plan = "halves-1"

    def __init__(self, problem: Queens, threads: int) -> None:
        n = self.n = problem.n
        if n > 13:  # smaller boards are done before a thread has started
            self.threads = threads
        _check_memory(n, threads)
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
