"""The Search around a kernel that runs in bursts, for puzzles that are not counted in shards."""

from abc import abstractmethod
from collections.abc import Iterator

from solvers.interface import Search
from solvers.problem import Solution

_NO_LIMIT = 2**62


class BurstSearch(Search):
    @abstractmethod
    def advance(self, wanted: int) -> tuple[bool, int, int]:
        """Search on for a moment, stopping at the `wanted`-th solution.

        Returns whether anything is left to search, the solutions found, and the nodes visited.
        """

    @abstractmethod
    def latest(self) -> Solution:
        """The solution that `advance` stopped at."""

    def solutions(self) -> Iterator[Solution]:
        more, statistics = True, self.statistics
        while more:
            more, found, nodes = self.advance(1)
            statistics["nodes"] = statistics.get("nodes", 0) + nodes
            if found:
                yield self.latest()

    def count(self, limit: int | None = None) -> int:
        more, count, all_nodes = True, 0, 0
        while more and count != limit:
            more, found, nodes = self.advance(_NO_LIMIT if limit is None else min(limit - count, _NO_LIMIT))
            count, all_nodes = count + found, all_nodes + nodes
        self.statistics = {"nodes": all_nodes}
        return count
