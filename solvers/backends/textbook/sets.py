"""The search of scan.py, with three sets that make testing a square O(1).

Along a rising diagonal (/), row + column is the same on every square; along a falling one, row - column is.
"""

from solvers.backends.textbook.rows import TextbookSolver
from solvers.backends.textbook.scan import ScanSearch
from solvers.problems.queens import Queens


class SetsSearch(ScanSearch):
    """Remembers which columns and diagonals have a queen."""

    def __init__(self, problem: Queens, keep: bool = False) -> None:
        super().__init__(problem, keep)
        self.columns: set[int] = set()
        self.rising: set[int] = set()
        self.falling: set[int] = set()

    def is_safe(self, row: int, column: int) -> bool:
        self.checks += 1
        return not (column in self.columns or row + column in self.rising or row - column in self.falling)

    def place(self, row: int, column: int) -> None:
        self.nodes += 1
        self.board.append(column)
        self.columns.add(column)
        self.rising.add(row + column)
        self.falling.add(row - column)

    def remove(self, row: int, column: int) -> None:
        self.backtracks += 1
        self.board.pop()
        self.columns.remove(column)
        self.rising.remove(row + column)
        self.falling.remove(row - column)


class Sets(TextbookSolver):
    """Textbook N-Queens: three sets for columns, r + c and r - c."""

    search = SetsSearch
