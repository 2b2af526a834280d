"""Compiled Knight's Tour: paths through a board of at most 64 squares, kept as one bitmask.

A neighbour of the knight with at most one other way in must be visited next, or else last. So the
search tracks the squares on which the path may still end, and stops when there are none. To count,
it fixes both ends, and takes one pair of ends from each class under the symmetries and reversal.
"""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from solvers.interface import Search
from solvers.kernels.bits import has_several, lowest_bit, without_lowest
from solvers.kernels.compiling import Array, inlined, kernel, unsigned
from solvers.kernels.vectors import bit_count, lowest_index
from solvers.problem import Solution
from solvers.problems.knights_tour import KnightsTour
from solvers.search.knight_moves import moves_on
from solvers.search.shards import ShardedSearch

BURST = 2_000_000  # squares visited in one call
_SMALL_BOARD = 30  # up to this many squares, a count is over before threads or more shards would help
_ENOUGH_SHARDS = 500
_LONGEST_PREFIX = 12

# The search's state is a table with a line for each step of the path. These are its columns, all sets of squares.
ALLOWED = 0  # where a shard's prefix lets this step go
UNTRIED = 1
UNVISITED = 2
ENDS = 3  # where the path may still end
TIGHT = 4  # the neighbours of the last square that have at most one other way in
SQUARE = 5  # where this step went


@inlined
def _fewest_onward(moves: Array, squares: int, unvisited: int) -> int:
    """The square with the fewest onward moves, which finds a first tour soon. This is Warnsdorff's rule (1823)."""
    best = 0
    fewest = 9
    while squares:
        onward = bit_count(moves[lowest_index(squares)] & unvisited)
        if onward < fewest:
            best = lowest_bit(squares)
            fewest = onward
        squares = without_lowest(squares)
    return best


@inlined
def _tight(moves: Array, squares: int, unvisited: int) -> int:
    """Those of `squares` that have at most one unvisited neighbour."""
    tight = 0
    while squares:
        onward = moves[unsigned(lowest_index(squares))] & unvisited
        if not has_several(onward):
            tight |= lowest_bit(squares)
        squares = without_lowest(squares)
    return tight


@kernel
def _advance(moves: Array, steps: Array, step: int, pause: bool) -> tuple[int, int, int]:
    """Search on from `step` for one burst, or with `pause` until a path stands in the SQUARE column.

    Returns the step to go on from (-1 at the end), the paths found and the squares visited.
    """
    at = unsigned(step)
    one = unsigned(1)
    found = nodes = 0
    while nodes < BURST:
        untried = steps[at, UNTRIED]
        if not untried:
            if at == 0:
                return -1, found, nodes
            at -= one
            continue
        square = lowest_bit(untried)
        if pause:
            square = _fewest_onward(moves, untried, steps[at, UNVISITED])
        steps[at, UNTRIED] = untried ^ square
        steps[at, SQUARE] = square
        unvisited = steps[at, UNVISITED] ^ square
        ends = steps[at, ENDS]
        passed_over = steps[at, TIGHT] & ~square
        nodes += 1
        if not unvisited:
            found += (ends & square) != 0
            if pause:
                break
            continue

        # A tight square that was passed over can only be the last.
        ends &= passed_over or unvisited
        if not ends or has_several(passed_over):
            continue
        options = moves[unsigned(lowest_index(square))] & unvisited
        tight = _tight(moves, options, unvisited)
        forced = tight & ~ends
        options = (forced or options) & steps[at + one, ALLOWED]
        if ends != unvisited and not has_several(ends):  # the only end is saved for last
            options &= ~ends
        if options and not has_several(forced):
            at += one
            steps[at, UNTRIED] = options
            steps[at, UNVISITED] = unvisited
            steps[at, ENDS] = ends
            steps[at, TIGHT] = tight
    return np.int64(at), found, nodes  # type: ignore[return-value]


class _Paths(NamedTuple):
    """The paths that begin with `prefix` and end in `ends`, each standing for `weight` tours."""

    prefix: tuple[int, ...]
    ends: int
    weight: int = 1


class TourSearch(ShardedSearch):
    """A shard fixes where a path may end, and its first few squares."""

    plan = "compiled-knights-tour-1"

    def __init__(self, problem: KnightsTour, threads: int) -> None:
        self.problem = problem
        self.neighbours = moves_on(problem.rows, problem.columns)
        self.moves = _words([_mask(near) for near in self.neighbours])
        self.squares = list(range(problem.rows * problem.columns))
        if len(self.squares) > _SMALL_BOARD:
            self.threads = threads
        self.home: int | None = None  # the first square, if the problem fixes it
        if problem.first_square:
            row, column = problem.first_square
            self.home = row * problem.columns + column
        if problem.closed:
            # A closed tour is a path through all the other squares, between two neighbours of its first.
            self.squares = [square for square in self.squares if square != self.home]
        self.colours = [_mask(s for s in self.squares if self._colour(s) == colour) for colour in (0, 1)]
        self.statistics["nodes"] = 0

    def _colour(self, square: int) -> int:
        row, column = divmod(square, self.problem.columns)
        return (row + column) % 2

    def _ends_from(self, start: int) -> int:
        """Colours alternate, so the start's colour must have half the squares, rounded up."""
        own = self.colours[self._colour(start)]
        other = self.colours[1 - self._colour(start)]
        if own.bit_count() == other.bit_count():
            return other
        if own.bit_count() == other.bit_count() + 1:
            return own
        return 0

    def _all_paths(self) -> list[_Paths]:
        if self.home is None:
            return [_Paths((start,), self._ends_from(start)) for start in self.squares]
        if not self.problem.closed:
            return [_Paths((self.home,), self._ends_from(self.home))]
        pairs = combinations(sorted(self.neighbours[self.home]), 2)
        return [_Paths((second,), self._ends_from(second) & (1 << last)) for second, last in pairs]

    def _one_of_each_class(self) -> list[_Paths]:
        """One pair of ends from each class under the symmetries and reversal, weighted by the class's size."""
        symmetries = _symmetries(self.problem.rows, self.problem.columns)
        classes: Counter[tuple[int, ...]] = Counter()
        for start in self.squares:
            ends = self._ends_from(start)
            for end in self.squares:
                if (ends >> end) & 1:
                    images = [sorted((image[start], image[end])) for image in symmetries]
                    classes[tuple(min(images))] += 1
        return [_Paths((start,), 1 << end, weight) for (start, end), weight in classes.items()]

    def _one_move_longer(self, paths: _Paths) -> Iterator[_Paths]:
        for square in self.neighbours[paths.prefix[-1]]:
            if square not in paths.prefix and square in self.squares:
                yield paths._replace(prefix=(*paths.prefix, square))

    @cached_property
    def shards(self) -> list[_Paths]:
        """Lengthen the prefixes until there are enough of them to share out."""
        starts = self._one_of_each_class() if self.home is None else self._all_paths()
        shards = [paths for paths in starts if paths.ends]
        if len(self.squares) <= _SMALL_BOARD:
            return shards
        while 0 < len(shards) < _ENOUGH_SHARDS and len(shards[0].prefix) < _LONGEST_PREFIX:
            shards = [longer for paths in shards for longer in self._one_move_longer(paths)]
        return shards

    @property
    def shard_count(self) -> int:  # type: ignore[override]
        return len(self.shards)

    def _table(self, paths: _Paths) -> Array:
        """The kernel's state before its first step."""
        steps = np.zeros((len(self.squares), 8), np.int64)
        steps[:, ALLOWED] = -1
        steps[: len(paths.prefix), ALLOWED] = _words([1 << square for square in paths.prefix])
        steps[0, [UNTRIED, UNVISITED, ENDS]] = _words([1 << paths.prefix[0], sum(self.colours), paths.ends])
        return steps

    def steps(self, shard: int) -> Iterator[tuple[int, int] | None]:
        paths = self.shards[shard]
        table = self._table(paths)
        step = total = 0
        while step >= 0:
            step, found, nodes = _advance(self.moves, table, step, False)
            self.statistics["nodes"] += nodes
            total += found
            if step >= 0:
                yield None
        yield shard, total * paths.weight

    def count(self, limit: int | None = None) -> int:
        if limit is None:
            return super().count()
        # With both ends fixed, a large board may take very long to yield its first few tours.
        return Search.count(self, limit)

    def solutions(self) -> Iterator[Solution]:
        """The starts take turns, a burst each, so that one with no tour does not hold up the others."""
        turns = deque((self._table(paths), 0) for paths in self._all_paths())
        while turns:
            table, step = turns.popleft()
            step, found, nodes = _advance(self.moves, table, step, True)
            self.statistics["nodes"] += nodes
            if found:  # so it paused, and has more to search
                turns.appendleft((table, step))
                yield self._tour_in(table)
            elif step >= 0:
                turns.append((table, step))

    def _tour_in(self, table: Array) -> Solution:
        squares = [bit.bit_length() - 1 for bit in table[:, SQUARE].tolist()]
        path = [divmod(square, self.problem.columns) for square in squares]
        if self.problem.closed:
            return (self.problem.first_square, *path)
        return tuple(path)


def _symmetries(rows: int, columns: int) -> list[list[int]]:
    """For each way to turn or mirror the board onto itself, where each square goes."""
    grid = np.arange(rows * columns).reshape(rows, columns)
    boards = [grid, grid[:, ::-1], grid[::-1], grid[::-1, ::-1]]
    if rows == columns:
        boards += [board.T for board in boards]
    return [board.ravel().tolist() for board in boards]


def _mask(squares: Iterable[int]) -> int:
    return sum(1 << square for square in squares)


def _words(masks: list[int]) -> Array:
    """The masks as signed words, in which square 63 is the sign."""
    return np.array(masks, np.uint64).view(np.int64)


prepare = TourSearch
