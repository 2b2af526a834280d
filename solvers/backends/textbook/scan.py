"""Backtracking on a board array. Testing a square looks at every earlier row: O(N)."""

from collections.abc import Iterator

from solvers.backends.textbook.rows import RowSearch, TextbookSolver


class ScanSearch(RowSearch):
    """Tries each column of each row in turn: place, recurse, remove."""

    def fill(self, row: int) -> Iterator[tuple[int, ...]]:
        if row == self.n:
            yield tuple(self.board)  # a copy, because the search goes on changing the board
            return
        for column in self.open_columns[row]:
            if self.is_safe(row, column):
                self.place(row, column)
                yield from self.fill(row + 1)
                self.remove(row, column)

    def is_safe(self, row: int, column: int) -> bool:
        for earlier_row, earlier_column in enumerate(self.board):
            self.checks += 1
            if earlier_column == column or abs(earlier_column - column) == row - earlier_row:
                return False
        return True

    def place(self, row: int, column: int) -> None:
        self.nodes += 1
        self.board.append(column)

    def remove(self, row: int, column: int) -> None:
        self.backtracks += 1
        self.board.pop()


class Scan(TextbookSolver):
    """Textbook N-Queens: a board array, safety checked against each earlier row."""

    search = ScanSearch
