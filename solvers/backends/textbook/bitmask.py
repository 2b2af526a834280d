"""The three sets as three integers, so that one expression tests a whole row.

Bit c of each integer says that column c of the current row is attacked: from above, or along a
rising or a falling diagonal. Going down a row shifts the diagonals by one column.
"""

from collections.abc import Iterator

from solvers.backends.textbook.rows import RowSearch, TextbookSolver
from solvers.problems.queens import Queens


class BitmaskSearch(RowSearch):
    """Finds all of a row's safe squares at once, and never visits the others."""

    def __init__(self, problem: Queens, keep: bool = False) -> None:
        super().__init__(problem, keep)
        self.open_masks = [sum(1 << column for column in columns) for columns in self.open_columns]

    def fill(self, row: int, columns: int = 0, rising: int = 0, falling: int = 0) -> Iterator[tuple[int, ...]]:
        if row == self.n:
            yield tuple(self.board)
            return
        self.checks += 1
        safe = self.open_masks[row] & ~(columns | rising | falling)
        while safe:
            queen = safe & -safe  # the lowest bit that is set
            safe -= queen
            self.nodes += 1
            self.board.append(queen.bit_length() - 1)
            yield from self.fill(row + 1, columns | queen, (rising | queen) >> 1, (falling | queen) << 1)
            self.backtracks += 1
            self.board.pop()


class Bitmask(TextbookSolver):
    """N-Queens on three integers, in plain Python."""

    search = BitmaskSearch
