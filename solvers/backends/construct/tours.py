"""A knight's tour of any board, block by block; and the theorems that say which boards have none.

One small block, which holds the start, is toured by search. Each other block is then spliced in: a
move a -> b of the tour so far becomes a -> (a path through the block) -> b. Splicing keeps the
tour's ends, so a closed tour stays closed. Few kinds of block occur, and each is searched once.
"""

from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from itertools import pairwise, product
from random import Random
from typing import NamedTuple

from solvers.errors import GaveUp
from solvers.problem import Solution
from solvers.problems.knights_tour import KnightsTour
from solvers.problems.squares import Square
from solvers.search.knight_moves import JUMPS

_STEPS_PER_SQUARE = (20,) * 20 + (100, 1000)  # for each restart; the last is enough to exhaust a tiny board

_ATTEMPTS = 24
_ATTEMPTS_PER_SIZE = 3  # of the first block
_NOT_TOURED = -1


def has_closed_tour(rows: int, columns: int) -> bool:
    """By Schwenk's theorem ("Which rectangular chessboards have a knight's tour?", Mathematics Magazine, 1991)."""
    short, long = sorted((rows, columns))
    if (rows * columns) % 2 or short in (1, 2, 4):
        return False
    return (short, long) not in ((3, 4), (3, 6), (3, 8))


def has_open_tour(rows: int, columns: int) -> bool:
    """Whether some path, from any start, visits every square."""
    short, long = sorted((rows, columns))
    if short <= 2:
        return long == 1
    return (short, long) not in ((3, 3), (3, 5), (3, 6), (4, 4))


def has_tour(rows: int, columns: int, closed: bool) -> bool:
    if closed:
        return has_closed_tour(rows, columns)
    return has_open_tour(rows, columns)


def is_ruled_out(problem: KnightsTour) -> bool:
    """Whether a theorem shows that there is no such tour. If none does, there may still be no tour."""
    rows = problem.rows
    columns = problem.columns
    if not has_tour(rows, columns, problem.closed):
        return True
    row, column = problem.start or (0, 0)
    # Colours alternate, so with an odd number of squares the tour starts on the corners' colour.
    wrong_colour = (rows * columns) % 2 and (row + column) % 2
    # On four lines, the outer two hold half the squares and are never adjacent, so a tour ends on them.
    inner_line = (rows == 4 and row in (1, 2)) or (columns == 4 and column in (1, 2))
    return bool(wrong_colour or inner_line)


def neighbours(square: Square, among: Collection[Square]) -> list[Square]:
    """The squares of `among` that are a knight's move from `square`."""
    row, column = square
    landings = [(row + down, column + across) for down, across in JUMPS]
    return [near for near in landings if near in among]


def path_through(
    piece: frozenset[Square], start: Square, ends: Collection[Square], random: Random
) -> list[Square] | None:
    """A path from `start` to one of `ends`, or None if there is none. Raises GaveUp if it cannot tell soon.

    Warnsdorff's rule with backtracking, restarted with other tie-breaks when it goes astray.
    """
    moves = {square: set(neighbours(square, piece)) for square in piece}

    def extensions(path: list[Square], unvisited: set[Square]) -> Iterator[Square]:
        """The squares worth going to next, the most promising first."""
        onward = {square: len(moves[square] & unvisited) for square in sorted(moves[path[-1]] & unvisited)}
        open_ends = unvisited.intersection(ends)
        forced = [square for square, ways in onward.items() if ways < 2 and square not in open_ends]
        if not open_ends or len(forced) > 1:
            return
        options = forced or list(onward)
        if len(open_ends) == 1 and len(unvisited) > 1:  # the only end is saved for last
            options = [square for square in options if square not in open_ends]

        def promise(square: Square) -> tuple[int, float]:
            return onward[square] + (square in open_ends), random.random()

        yield from sorted(options, key=promise)

    for steps in _STEPS_PER_SQUARE:
        path = [start]
        unvisited = set(piece) - {start}
        untried = [extensions(path, unvisited)]
        for _ in range(steps * len(piece)):
            if not unvisited:
                return path
            square = next(untried[-1], None)
            if square is not None:
                path.append(square)
                unvisited.remove(square)
                untried.append(extensions(path, unvisited))
            elif len(path) == 1:
                return None
            else:
                unvisited.add(path.pop())
                untried.pop()
    raise GaveUp("no path was found through a block of the board")


def build_tour(problem: KnightsTour) -> Solution | None:
    """A tour, or None if there is certainly none. Raises GaveUp if the blocks do not fit together."""
    if is_ruled_out(problem):
        return None
    start = problem.start or (0, 0)
    closed = has_closed_tour(problem.rows, problem.columns)  # a cycle can be entered anywhere, so it serves every start
    for attempt in range(_ATTEMPTS):
        builder = _TourBuilder(problem.rows, problem.columns, Random(attempt))
        try:
            tour = builder.build(start, closed, extra=attempt // _ATTEMPTS_PER_SIZE)
        except GaveUp:
            continue
        if tour is None:
            return None
        if problem.closed and tour[1] > tour[-1]:  # a cycle is given in one of its two directions
            tour[1:] = reversed(tour[1:])
        return tuple(tour)
    raise GaveUp("its blocks do not fit together on this board")


class _Cut(NamedTuple):
    """One side of the board, cut into the spans of its blocks."""

    first: range  # the first block's
    spans: list[range]  # all of them


def _cuts(length: int, other: int, at: int, extra: int) -> Iterator[_Cut]:
    """Ways to cut a side so that the first block holds `at`, the smallest first. `other` is the other side's length."""
    # 3x4 and 4x3 blocks can be spliced in; so can any of 5x6 or more.
    narrow = other in (3, 4) and length > 4
    narrow_span = 7 - other

    def can_be_cut(margin: int) -> bool:
        if narrow:
            return margin % narrow_span == 0
        return margin == 0 or (margin >= 6 and margin % 2 == 0)

    def spans(start: int, stop: int) -> list[range]:
        if narrow:
            return [range(low, low + narrow_span) for low in range(start, stop, narrow_span)]
        edges = [start, *range(start + 6, stop - 5, 6), stop]  # six lines each, and the last takes what is left over
        return [range(low, high) for low, high in pairwise(edges) if high > low]

    for size in range(min(length, 5 + extra), length + 1):
        for before in range(max(0, at - size + 1), min(at, length - size) + 1):
            first = range(before, before + size)
            if can_be_cut(before) and can_be_cut(length - first.stop):
                yield _Cut(first, [*spans(0, before), first, *spans(first.stop, length)])


class _Piece(NamedTuple):
    """What is spliced in at once: a block or, on a board of four lines, one half of it."""

    rows: int
    columns: int
    half: int | None

    def squares(self) -> frozenset[Square]:
        block = product(range(self.rows), range(self.columns))
        return frozenset(square for square in block if self.half is None or self._half_of(*square) == self.half)

    def _half_of(self, row: int, column: int) -> int:
        """One half is the light squares of the outer lines with the dark ones of the inner lines."""
        line = row if self.rows == 4 else column
        is_inner = line in (1, 2)
        return (row + column + is_inner) % 2

    def doors(self) -> dict[Square, tuple[Square, ...]]:
        """Each square around the block, with the squares of the piece that it can jump to."""
        squares = self.squares()
        doors = {}
        for row, column in product(range(-2, self.rows + 2), range(-2, self.columns + 2)):
            if 0 <= row < self.rows and 0 <= column < self.columns:
                continue
            entries = neighbours((row, column), squares)
            if entries:
                doors[row, column] = tuple(entries)
        return doors


class _TourBuilder:
    """The tour so far, as a linked list. Squares are numbered row * columns + column."""

    def __init__(self, rows: int, columns: int, random: Random) -> None:
        self.rows = rows
        self.columns = columns
        self.random = random
        self.after = [_NOT_TOURED] * (rows * columns)
        self.path_through = cache(self._path_through)
        self.doors = cache(_Piece.doors)

    def build(self, start: Square, closed: bool, extra: int) -> list[Square] | None:
        """`extra` enlarges the first block, for when a smaller one has failed."""
        down, across = next(
            (down, across)
            for down in _cuts(self.rows, self.columns, start[0], extra)
            for across in _cuts(self.columns, self.rows, start[1], extra)
            if has_tour(len(down.first), len(across.first), closed)
        )
        first_block = frozenset(product(down.first, across.first))
        if not self._tour_first_block(first_block, start, closed):
            if len(first_block) == len(self.after):
                return None
            raise GaveUp
        self._splice_other_blocks(down, across)
        return self._squares_from(start)

    def _tour_first_block(self, block: frozenset[Square], start: Square, closed: bool) -> bool:
        if closed:
            corner = min(block)
            path = path_through(block, corner, neighbours(corner, block)[:1], self.random)
            if path is not None:
                path.append(corner)
        else:
            path = path_through(block, start, block, self.random)
        if path is None:
            return False
        self._link([row * self.columns + column for row, column in path])
        return True

    def _splice_other_blocks(self, down: _Cut, across: _Cut) -> None:
        def distance(block: tuple[range, range]) -> int:
            rows, columns = block
            return abs(rows.start - down.first.start) + abs(columns.start - across.first.start)

        halves: list[int | None] = [None]
        if 4 in (self.rows, self.columns):  # a tour covers one half and then the other
            halves = [0, 1]
        # Nearest first, so that each block touches one that is already toured.
        _, *others = sorted(product(down.spans, across.spans), key=distance)
        for rows, columns in others:
            for half in halves:
                self._splice(rows.start, columns.start, _Piece(len(rows), len(columns), half))

    def _splice(self, top: int, left: int, piece: _Piece) -> None:
        """Find a move of the tour between two doors of the piece, and lead it through the piece."""
        doors = self.doors(piece)
        corner = top * self.columns + left
        for (row, column), entries in doors.items():
            if not (0 <= top + row < self.rows and 0 <= left + column < self.columns):
                continue
            before = corner + row * self.columns + column
            after = self.after[before]
            if after == _NOT_TOURED:
                continue
            after_row, after_column = divmod(after, self.columns)
            exits = doors.get((after_row - top, after_column - left))
            if exits is None:
                continue
            for entry in entries:
                path = self.path_through(piece, entry, exits)
                if path is not None:
                    detour = [corner + r * self.columns + c for r, c in path]
                    self._link([before, *detour, after])
                    return
        raise GaveUp

    def _path_through(self, piece: _Piece, entry: Square, exits: tuple[Square, ...]) -> list[Square] | None:
        with suppress(GaveUp):
            return path_through(piece.squares(), entry, exits, self.random)
        return None

    def _link(self, squares: list[int]) -> None:
        for square, following in pairwise(squares):
            self.after[square] = following

    def _squares_from(self, start: Square) -> list[Square]:
        tour = []
        square = start[0] * self.columns + start[1]
        for _ in self.after:
            tour.append(divmod(square, self.columns))
            square = self.after[square]
        return tour
