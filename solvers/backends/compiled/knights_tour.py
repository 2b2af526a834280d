"""Compiled Knight's Tour: paths through a board of at most 64 squares, kept as one bitmask.

A neighbour of the knight with at most one other way in must be visited next, or else last. So the
search tracks the squares on which the path may still end, and stops when there are none. To count,
it fixes both ends, and takes one pair of ends from each class under the symmetries and reversal.
"""

from collections import Counter, deque
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from solvers.interface import Search
from solvers.kernels.compiling import Array, inlined, kernel, unsigned
from solvers.kernels.vectors import bit_count, lowest_index
from solvers.problem import Solution
from solvers.problems.knights_tour import KnightsTour
from solvers.search.knight_moves import moves_on
from solvers.search.shards import ShardedSearch

BURST = 2_000_000
_SMALL_BOARD, _ENOUGH_SHARDS = 30, 500

# The search's state is a table with a line for each step of the path. These are its columns.
ALLOWED, UNTRIED, UNVISITED, ENDS, TIGHT, SQUARE = range(6)


@inlined
def _fewest_onward(moves: Array, squares: int, unvisited: int) -> int:
    """Warnsdorff's rule, which finds a first tour soon."""
    best, fewest = 0, 9
    while squares:
        onward = bit_count(moves[lowest_index(squares)] & unvisited)
        if onward < fewest:
            best, fewest = squares & -squares, onward
        squares &= squares - 1
    return best


@kernel
def _advance(moves: Array, steps: Array, step: int, pause: bool) -> tuple[int, int, int]:
    """Returns the step to go on from (-1 at the end), the paths found and the squares visited."""
    at, one, found, nodes = unsigned(step), unsigned(1), 0, 0
    while nodes < BURST:
        untried = steps[at, UNTRIED]
        if not untried:
            if at == 0:
                return -1, found, nodes
            at -= one
            continue
        square = _fewest_onward(moves, untried, steps[at, UNVISITED]) if pause else untried & -untried
        steps[at, UNTRIED], steps[at, SQUARE] = untried ^ square, square
        unvisited, ends, passed_over = steps[at, UNVISITED] ^ square, steps[at, ENDS], steps[at, TIGHT] & ~square
        nodes += 1
        if not unvisited:
            found += (ends & square) != 0
            if pause:
                break
            continue
        ends &= passed_over or unvisited
        if not ends or passed_over & passed_over - 1:
            continue
        options = remaining = moves[unsigned(lowest_index(square))] & unvisited
        tight = 0
        while remaining:
            onward = moves[unsigned(lowest_index(remaining))] & unvisited
            tight |= remaining & -remaining if onward & onward - 1 == 0 else 0
            remaining &= remaining - 1
        forced = tight & ~ends
        options = (forced or options) & steps[at + one, ALLOWED]
        if ends != unvisited and not ends & ends - 1:
            options &= ~ends
        if options and not forced & forced - 1:
            at += one
            steps[at, UNTRIED], steps[at, UNVISITED], steps[at, ENDS], steps[at, TIGHT] = (
                options,
                unvisited,
                ends,
                tight,
            )
    return np.int64(at), found, nodes  # type: ignore[return-value]


class _Paths(NamedTuple):
    """The paths that begin with `prefix` and end in `ends`, each standing for `weight` tours."""

    prefix: tuple[int, ...]
    ends: int
    weight: int = 1


class TourSearch(ShardedSearch):
    plan = "compiled-knights-tour-1"

    def __init__(self, problem: KnightsTour, threads: int) -> None:
        self.problem, squares = problem, problem.rows * problem.columns
        self.neighbours = moves_on(problem.rows, problem.columns)
        self.moves = _words([sum(1 << square for square in near) for near in self.neighbours])
        self.threads = threads if squares > _SMALL_BOARD else 1
        self.home = problem.first_square and problem.first_square[0] * problem.columns + problem.first_square[1]
        # A closed tour is a path through all the other squares, between two neighbours of its first.
        self.squares = [square for square in range(squares) if not (problem.closed and square == self.home)]
        self.colours = [sum(1 << s for s in self.squares if self._colour(s) == colour) for colour in (0, 1)]
        self.statistics["nodes"] = 0

    def _colour(self, square: int) -> int:
        return sum(divmod(square, self.problem.columns)) % 2

    def _ends_from(self, start: int) -> int:
        """Colours alternate, so the start's colour must have half the squares, rounded up."""
        own, other = self.colours[self._colour(start)], self.colours[1 - self._colour(start)]
        return {0: other, 1: own}.get(own.bit_count() - other.bit_count(), 0)

    def _all_paths(self) -> list[_Paths]:
        if self.home is None:
            return [_Paths((start,), self._ends_from(start)) for start in self.squares]
        if not self.problem.closed:
            return [_Paths((self.home,), self._ends_from(self.home))]
        pairs = combinations(sorted(self.neighbours[self.home]), 2)
        return [_Paths((second,), self._ends_from(second) & 1 << last) for second, last in pairs]

    def _one_of_each_class(self) -> list[_Paths]:
        rows, columns = self.problem.rows, self.problem.columns
        grid = np.arange(rows * columns).reshape(rows, columns)
        boards = [grid, grid.T] if rows == columns else [grid]
        images = [
            board[::down, ::across].ravel().tolist() for board in boards for down in (1, -1) for across in (1, -1)
        ]
        classes = Counter(
            min(tuple(sorted((image[start], image[end]))) for image in images)
            for start in self.squares
            for end in self.squares
            if self._ends_from(start) >> end & 1
        )
        return [_Paths((start,), 1 << end, weight) for (start, end), weight in classes.items()]

    @cached_property
    def shards(self) -> list[_Paths]:
        shards = [p for p in (self._one_of_each_class() if self.home is None else self._all_paths()) if p.ends]
        while len(self.squares) > _SMALL_BOARD and 0 < len(shards) < _ENOUGH_SHARDS and len(shards[0].prefix) < 12:
            shards = [
                paths._replace(prefix=(*paths.prefix, square))
                for paths in shards
                for square in self.neighbours[paths.prefix[-1]]
                if square not in paths.prefix and square in self.squares
            ]
        return shards

    @property
    def shard_count(self) -> int:  # type: ignore[override]
        return len(self.shards)

    def _table(self, paths: _Paths) -> Array:
        steps = np.zeros((len(self.squares), 8), np.int64)
        steps[:, ALLOWED] = -1
        steps[: len(paths.prefix), ALLOWED] = _words([1 << square for square in paths.prefix])
        steps[0, [UNTRIED, UNVISITED, ENDS]] = _words([1 << paths.prefix[0], sum(self.colours), paths.ends])
        return steps

    def steps(self, shard: int) -> Iterator[tuple[int, int] | None]:
        table, step, total = self._table(self.shards[shard]), 0, 0
        while step >= 0:
            step, found, nodes = _advance(self.moves, table, step, False)
            self.statistics["nodes"] += nodes
            total += found
            yield None if step >= 0 else (shard, total * self.shards[shard].weight)

    def count(self, limit: int | None = None) -> int:
        # With both ends fixed, a large board may take very long to yield its first few tours.
        return super().count() if limit is None else Search.count(self, limit)

    def solutions(self) -> Iterator[Solution]:
        """The starts take turns, a burst each, so that a barren one does not hold up the others."""
        home = [self.problem.first_square] if self.problem.closed else []
        turns = deque((self._table(paths), 0) for paths in self._all_paths())
        while turns:
            table, step = turns.popleft()
            step, found, nodes = _advance(self.moves, table, step, True)
            self.statistics["nodes"] += nodes
            if step >= 0:
                turns.insert(0 if found else len(turns), (table, step))
            if found:
                squares = (bit.bit_length() - 1 for bit in table[:, SQUARE].tolist())
                yield (*home, *(divmod(square, self.problem.columns) for square in squares))


def _words(masks: list[int]) -> Array:
    return np.array(masks, np.uint64).view(np.int64)


prepare = TourSearch
