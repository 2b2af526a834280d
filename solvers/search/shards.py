"""Counts that split into independent shards, for threads, progress, checkpoints and clusters."""

from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from math import gcd
from typing import Any

from solvers.interface import Search, keep_found, taking
from solvers.search.threads import in_threads

_GOLDEN_SECTION = 0.618


class SavedTables:
    """Where a long set-up keeps its tables, so that it can be resumed. This one keeps nothing."""

    def load(self, name: str) -> tuple[int, Sequence[Any]] | None:
        """The stage and the arrays that were last saved under a name."""
        return None

    def offer(self, name: str, stage: int, arrays: Sequence[Any]) -> None:
        """Save them, if it is time to."""

    def discard(self, name: str) -> None:
        """Delete what is saved under a name."""


class ShardedSearch(Search):
    """The count is the sum of the shards' counts, divided by `divisor`."""

    plan: str  # names the method and its version: equal plans number the same shards alike
    shard_count: int
    divisor = 1  # symmetry can make a solution worth a fraction
    threads = 1
    has_long_set_up = False  # whether `count_shards` has much to do before its first shard, however few they are
    saved_tables = SavedTables()  # those of that set-up
    _shards_done: int | None = None  # until the count has begun

    @abstractmethod
    def steps(self, shard: int) -> Iterator[tuple[int, int] | None]:
        """Yield None between short bursts of work, and at the end (shard, its count)."""

    def order(self) -> list[int]:
        """The shards, scattered so that any stretch of them is a fair sample, which makes progress even."""
        stride = round(self.shard_count * _GOLDEN_SECTION)
        while gcd(stride, self.shard_count) > 1:
            stride += 1
        return [step * stride % self.shard_count for step in range(self.shard_count)]

    def count_shards(self, shards: Sequence[int]) -> Iterator[tuple[int, int]]:
        """Each of these shards with its count, in the order that they finish."""
        threads = max(1, min(self.threads, len(shards)))
        for result in in_threads(self.steps, shards, threads):
            if result is not None:
                yield result

    def add_up(self, counted: Iterator[tuple[int, int]], limit: int | None, known: Collection[int] = ()) -> int:
        """The count or `limit`, from shards as they are counted. `known` has the counts of the other shards."""
        so_far = sum(known)
        self._shards_done = len(known)
        with taking(counted) as results:
            for _, count in results:
                so_far += count
                self._shards_done += 1
                keep_found(self, so_far // self.divisor)
                if limit is not None and so_far >= limit * self.divisor:
                    return limit
        if self._shards_done != self.shard_count:
            raise ArithmeticError(f"{self._shards_done:,} shards were counted, of {self.shard_count:,}")
        return self.total([so_far])

    def total(self, counts: Iterable[int]) -> int:
        quotient, remainder = divmod(sum(counts), self.divisor)
        if remainder:
            raise ArithmeticError("the shards' counts do not add up to a whole number of solutions")
        return quotient

    def count(self, limit: int | None = None) -> int:
        return self.add_up(self.count_shards(self.order()), limit)

    def progress(self) -> float | None:
        if self._shards_done is None or not self.shard_count:
            return None
        return self._shards_done / self.shard_count
