"""Counts that split into independent shards, for threads, progress, checkpoints and clusters."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from math import gcd

from solvers.interface import Search
from solvers.search.threads import in_threads


class ShardedSearch(Search):
    """The count is the sum of the shards' counts, divided by `divisor`."""

    plan: str  # names the method and its version: equal plans number the same shards alike
    shard_count: int
    divisor = 1  # symmetry can make a solution worth a fraction
    threads = 1
    _shards_done = 0

    @abstractmethod
    def steps(self, shard: int) -> Iterator[tuple[int, int] | None]:
        """Yield None between short bursts of work, and at the end (shard, its count)."""

    def order(self) -> list[int]:
        """The shards, scattered so that any stretch of them is a fair sample, which makes progress even."""
        stride = round(self.shard_count * 0.618)
        while gcd(stride, self.shard_count) > 1:
            stride += 1
        return [step * stride % self.shard_count for step in range(self.shard_count)]

    def count_shards(self, shards: Sequence[int]) -> Iterator[tuple[int, int]]:
        for result in in_threads(self.steps, shards, min(self.threads, max(1, len(shards)))):
            if result is not None:
                self._shards_done += 1
                yield result

    def total(self, counts: Iterable[int]) -> int:
        quotient, remainder = divmod(sum(counts), self.divisor)
        if remainder:
            raise ArithmeticError("the shards' counts do not add up to a whole number of solutions")
        return quotient

    def count(self, limit: int | None = None) -> int:
        counts, so_far = [], 0
        for _, count in self.count_shards(self.order()):
            counts.append(count)
            so_far += count
            if limit is not None and so_far >= limit * self.divisor:
                return limit
        return self.total(counts)

    def progress(self) -> float | None:
        return self._shards_done / self.shard_count if self.shard_count else None
