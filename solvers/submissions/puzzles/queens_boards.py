"""A board of queens, in each of the ways that people write one."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

from solvers.submissions.printed import (
    Row,
    grids_in,
    in_groups,
    numbers_of,
    rows_in,
    squares_in,
    without_labels,
)
from solvers.validation import as_integer_rows, as_integers

# A board's queens are marked by the first of these that it has: X is a queen among dots, and a blank beside Q.
_MARKS = ({"Q", "q", "♛", "♕", "👑", "👸"}, {"1", "True", "true"}, {"X", "x"}, {"*"}, {"#", "@"})
_BLANKS = {".", "0", "-", "_", "·", "O", "o", "False", "false", "□", "■", "⬜", "⬛", "+"}
_SYMBOLS = _BLANKS.union(*_MARKS)


def as_columns(board: Any) -> Any:
    """Column numbers, from those or from a drawn board. Anything else is left for the rules to reject."""
    if (columns := as_integers(board)) is not None:
        return columns
    rows = drawn_rows(board)
    if rows and all(len(row) == len(rows) and row.count("Q") == 1 for row in rows):
        return tuple(row.index("Q") for row in rows)
    return board


def drawn_rows(board: Any) -> list[str] | None:
    """A grid, a drawing or a list of squares, as rows such as ".Q..". None if it is none of those."""
    if hasattr(board, "tolist"):
        board = board.tolist()
    if isinstance(board, str):
        board = board.strip("\n").split("\n")
    if isinstance(board, dict):
        board = list(board.items())
    if not isinstance(board, list | tuple | set | frozenset):
        return None
    if not all(isinstance(row, str | list | tuple) for row in board):
        return None
    numbers = as_integer_rows(list(board))
    if numbers and len(numbers) != 2 and all(len(row) == 2 for row in numbers):
        return _from_squares(numbers)
    if numbers and sum(row.count(0) for row in numbers) > 2 * len(numbers):  # its queens may be numbered
        return ["".join("Q" if cell > 0 else "." for cell in row) for row in numbers]
    if not all(isinstance(cell, str) or cell in (0, 1, None) for row in board for cell in row):
        return None
    return _from_cells([_cells(row) for row in board])


def _cells(row: Sequence[Any]) -> Row:
    if isinstance(row, str):
        return list(row.replace(" ", "") if row.count(" ") < len(row) - 1 or len(row) == 2 else row)
    return [cell.strip() if isinstance(cell, str) else str(int(cell or 0)) for cell in row]


def _from_cells(rows: Sequence[Row]) -> list[str]:
    used = Counter(cell for row in rows for cell in row)
    marks = next((marks for marks in _MARKS if marks & used.keys()), set())
    if used.keys() == {"O", "X"} and used["O"] == len(rows) < used["X"]:
        marks = {"O"}
    return ["".join("Q" if cell in marks else "." for cell in row) for row in rows]


def _from_squares(squares: Sequence[Sequence[int]]) -> list[str] | None:
    n = len(squares)
    first = int(min(map(min, squares)) > 0 and max(map(max, squares)) == n)
    lines = range(first, n + first)
    taken = set(map(tuple, squares))
    if not all(row in lines and column in lines for row, column in taken):
        return None
    return ["".join("Q" if (row, column) in taken else "." for column in lines) for row in lines]


def printed_grids(rows: Sequence[Row], n: int) -> list[list[str]]:
    """The boards that are drawn. If some are complete, those with too few queens are steps on the way."""
    grids = [
        _from_cells(grid) for grid in grids_in(without_labels(rows, n), n, partial(_as_row, n=n)) if len(grid) == n
    ]
    grids = [grid for grid in grids if queens_on(grid)]
    return [grid for grid in grids if queens_on(grid) >= n] or grids


def queens_on(grid: Sequence[str]) -> int:
    """How many a drawn board has."""
    return "".join(grid).count("Q")


def _as_row(cells: Row, n: int) -> Row | None:
    if len(cells) == 1:
        cells = list(cells[0])
    return cells if len(cells) == n and _SYMBOLS.issuperset(cells) else None


def printed_lists(text: str, rows: Sequence[Row], n: int) -> list[Any]:
    """The boards that are printed as columns or as squares, counted from 0 or from 1."""
    rows = [list(row[0]) if len(row) == 1 and n > 3 else row for row in rows]  # 2413
    lists = [numbers for row in rows if len(row) == n and (numbers := numbers_of(row))]
    lists = [columns for columns in lists if max(columns) > 0]  # the others are of a board with nothing on it
    if lists and min(map(min, lists)) == 1:
        return [[column - 1 for column in columns] for columns in lists]
    return lists or [squares for squares in in_groups(squares_in(text), n) if max(map(max, squares)) > 0]


def _is_permutation(row: Row, n: int) -> bool:
    numbers = numbers_of(list(row[0]) if len(row) == 1 else row) or []
    return sorted(numbers) in (list(range(n)), list(range(1, n + 1)))


def printed_sizes(text: str) -> list[int]:
    """The sizes of the boards that it prints, the largest first."""
    rows = rows_in(text)
    widths = {len(row[0]) if len(row) == 1 else len(row) for row in rows}
    sizes = sorted({n for width in widths for n in (width, width - 1, width - 2) if n >= 4}, reverse=True)
    if drawn := [n for n in sizes if printed_grids(rows, n)]:
        return drawn
    if listed := [n for n in sizes if any(_is_permutation(row, n) for row in rows)]:
        return listed
    coordinates = {number for square in squares_in(text) for number in square}
    return [len(coordinates)] if len(coordinates) >= 4 else []
