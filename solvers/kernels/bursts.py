"""The Search around a kernel that runs in bursts, for puzzles that are not counted in shards."""

from abc import abstractmethod
from collections.abc import Iterator

from solvers.interface import Search, keep_found
from solvers.problem import Solution

NO_LIMIT = 2**62


class BurstSearch(Search):
    """Lists and counts by calling `advance` again and again. Ctrl-C is noticed between the calls."""

    @abstractmethod
    def advance(self, wanted: int) -> tuple[bool, int, int]:
        """Search on for a moment, stopping at the `wanted`-th solution.

        Returns whether anything is left to search, the solutions found, and the nodes visited.
        """

    @abstractmethod
    def latest(self) -> Solution:
        """The solution that `advance` stopped at."""

    def solutions(self) -> Iterator[Solution]:
        more = True
        while more:
            more, found, nodes = self.advance(1)
            self.statistics["nodes"] = self.statistics.get("nodes", 0) + nodes
            if found:
                yield self.latest()

    def count(self, limit: int | None = None) -> int:
        more = True
        count = all_nodes = 0
        while more and count != limit:
            wanted = NO_LIMIT
            if limit is not None:
                wanted = min(limit - count, NO_LIMIT)
            more, found, nodes = self.advance(wanted)
            count += found
            all_nodes += nodes
            self.statistics["nodes"] = all_nodes
            keep_found(self, count)
        return count
