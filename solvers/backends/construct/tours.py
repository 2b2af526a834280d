"""A knight's tour of any board, block by block.

One small block, which holds the start, is toured by search. Each other block is then spliced in: a
move a -> b of the tour so far becomes a -> (a path through the block) -> b. Splicing keeps the
tour's ends, so a closed tour stays closed. Few kinds of block occur, and each is searched once.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import count, pairwise, product
from random import Random

from solvers.backends.construct.paths import neighbours, path_through
from solvers.backends.construct.theorems import has_closed_tour, has_open_tour, is_ruled_out
from solvers.errors import GaveUp
from solvers.problem import Solution
from solvers.problems.knights_tour import KnightsTour
from solvers.problems.squares import Square

_ATTEMPTS = 24


def build_tour(problem: KnightsTour) -> Solution | None:
    if is_ruled_out(problem):
        return None
    rows, columns, start = problem.rows, problem.columns, problem.start or (0, 0)
    closed = has_closed_tour(rows, columns)  # a cycle can be entered anywhere, so it serves every start
    for attempt in range(_ATTEMPTS):
        with suppress(GaveUp):
            tour = _Tour(rows, columns, Random(attempt)).build(start, closed, attempt // 3)
            if tour and problem.closed and tour[1] > tour[-1]:
                tour[1:] = tour[:0:-1]
            return (tour and tuple(tour)) or None
    raise GaveUp("its blocks do not fit together on this board")


def _cuts(length: int, other: int, at: int, extra: int) -> Iterator[tuple[range, list[range]]]:
    """Ways to cut a side into blocks: the first block's span, which holds `at`, and all the spans."""
    narrow = other in (3, 4) and length > 4
    unit = 7 - other if narrow else 2  # 3x4 and 4x3 blocks can be spliced in; so can any of 5x6 or more

    def pieces(start: int, stop: int) -> list[range]:
        edges = range(start, stop + 1, unit) if narrow else [*range(start, max(start + 1, stop - 5), 6), stop]
        return [range(low, high) for low, high in pairwise(edges) if high > low]

    for size in count(min(length, 5 + extra)):
        for before in range(max(0, at - size + 1), min(at, length - size) + 1):
            margins = before, length - before - size
            if all(margin % unit == 0 and (narrow or margin == 0 or margin >= 6) for margin in margins):
                first = range(before, before + size)
                yield first, [*pieces(0, before), first, *pieces(first.stop, length)]
        if size >= length:
            return


class _Tour:
    def __init__(self, rows: int, columns: int, random: Random) -> None:
        self.rows, self.columns, self.random = rows, columns, random
        self.after = [-1] * (rows * columns)  # the next square, by row * columns + column
        self.path_through = cache(self._path_through)
        self.doors = cache(self._doors)

    def build(self, start: Square, closed: bool, extra: int) -> list[Square] | None:
        """`extra` enlarges the first block, for when a smaller one has failed."""
        exists = has_closed_tour if closed else has_open_tour
        (first_rows, row_spans), (first_columns, column_spans) = next(
            (down, across)
            for down in _cuts(self.rows, self.columns, start[0], extra)
            for across in _cuts(self.columns, self.rows, start[1], extra)
            if exists(len(down[0]), len(across[0]))
        )
        first = frozenset(product(first_rows, first_columns))
        origin = min(first) if closed else start
        path = path_through(first, origin, neighbours(origin, first)[:1] if closed else first, self.random)
        if path is None:
            if len(first) == len(self.after):
                return None
            raise GaveUp
        self._link([row * self.columns + column for row, column in (path + path[:1] if closed else path)])

        # Nearest first, so that each block touches one that is already toured.
        others = sorted(
            product(row_spans, column_spans),
            key=lambda block: abs(block[0].start - first_rows.start) + abs(block[1].start - first_columns.start),
        )[1:]
        for rows, columns in others:
            for half in (0, 1) if 4 in (self.rows, self.columns) else (None,):
                self._splice(rows.start, columns.start, (len(rows), len(columns), half))
        tour, square = [], start[0] * self.columns + start[1]
        for _ in self.after:
            tour.append(divmod(square, self.columns))
            square = self.after[square]
        return tour

    def _link(self, squares: list[int]) -> None:
        for square, following in pairwise(squares):
            self.after[square] = following

    def _splice(self, top: int, left: int, shape: tuple[int, int, int | None]) -> None:
        doors = self.doors(shape)
        for (row, column), entries in doors.items():
            if not (0 <= top + row < self.rows and 0 <= left + column < self.columns):
                continue
            before = (top + row) * self.columns + left + column
            after_row, after_column = divmod(after := self.after[before], self.columns)
            exits = doors.get((after_row - top, after_column - left)) if after >= 0 else None
            for entry in entries if exits else ():
                if path := self.path_through(shape, entry, exits):
                    self._link([before, *[(top + r) * self.columns + left + c for r, c in path], after])
                    return
        raise GaveUp

    def _piece(self, shape: tuple[int, int, int | None]) -> frozenset[Square]:
        """A block's squares. On a board of four lines, a tour covers one half and then the other:
        the light squares of the outer lines with the dark ones of the inner lines, and the reverse."""
        rows, columns, half = shape
        return frozenset(
            (r, c)
            for r, c in product(range(rows), range(columns))
            if half is None or (r + c + ((r if rows == 4 else c) in (1, 2))) % 2 == half
        )

    def _doors(self, shape: tuple[int, int, int | None]) -> dict[Square, tuple[Square, ...]]:
        """Each square around a block, with the squares of the piece that it can jump to."""
        piece, (rows, columns, _) = self._piece(shape), shape
        around = (
            s
            for s in product(range(-2, rows + 2), range(-2, columns + 2))
            if not (0 <= s[0] < rows and 0 <= s[1] < columns)
        )
        return {square: entries for square in around if (entries := tuple(neighbours(square, piece)))}

    def _path_through(
        self, shape: tuple[int, int, int | None], entry: Square, exits: tuple[Square, ...]
    ) -> list[Square] | None:
        with suppress(GaveUp):
            return path_through(self._piece(shape), entry, exits, self.random)
        return None
