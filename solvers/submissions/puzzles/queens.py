"""Queens: a count, all the solutions, or just one; returned or printed, with a board in any of the usual forms."""

import re
from collections.abc import Iterable, Sequence, Sized
from functools import partial
from typing import Any

from solvers.problems.queens import Queens
from solvers.submissions.choosing import Outline
from solvers.submissions.printed import (
    Row,
    grids_in,
    in_groups,
    last_line,
    numbers_of,
    rows_in,
    says_none,
    squares_in,
    stated_count,
    without_labels,
)
from solvers.submissions.questions import Kind, Puzzle, Question, Reading, Reply, plain, text_of
from solvers.validation import as_integer_rows, as_integers

# A board's queens are marked by the first of these that it has: X is a queen among dots, and a blank beside Q.
_MARKS = ({"Q", "q", "♛", "♕", "👑", "👸"}, {"1", "True", "true"}, {"X", "x"}, {"*"}, {"#", "@"})
_BLANKS = {".", "0", "-", "_", "·", "O", "o", "False", "false", "□", "■", "⬜", "⬛", "+"}
_SYMBOLS = _BLANKS.union(*_MARKS)
_NUMBERED_QUEEN = re.compile(r"[Qq]?\d+")


class QueensPuzzle(Puzzle[Queens]):
    """The solver is given N and nothing else."""

    scope = "queens on a plain board"
    wanted = "a count nor a board"

    def takes(self, problem: Queens) -> bool:
        return type(problem) is Queens and problem.plain and not problem.distinct

    def question(self, problem: Queens, form: str) -> Question:
        return Question.of_size(problem.n)

    def is_solvable(self, problem: Queens) -> bool:
        return problem.n not in (2, 3)

    def own_instance(self, reply: Reply, outline: Outline | None) -> Queens | None:
        stated = outline.size if outline else None
        sizes = _printed_sizes(text_of(reply))
        if sizes and stated not in sizes:
            return Queens(sizes[0])
        return None if stated is None else Queens(stated)

    def read(self, reply: Reply, problem: Queens, expected: Kind | None) -> Reading:
        n = problem.n
        returned = plain(reply.returned)
        if hasattr(returned, "__index__") and not isinstance(returned, bool) and returned >= 0:
            return _counted(int(returned), reply.printed, n, expected)
        is_collection = isinstance(returned, Iterable) and not isinstance(returned, str | bytes)
        if isinstance(returned, dict) and not as_integers(list(returned)):
            return self.without_boards(reply) if returned else Reading("none")
        if is_collection and returned != []:
            return _returned(returned, n, expected)
        if not is_collection and not reply.raised and (answer := _printed(text_of(reply), n, expected)):
            return answer
        return self.without_boards(reply)


def _counted(count: int, text: str, n: int, expected: Kind | None) -> Reading:
    """A returned number is the whole answer, unless boards are expected too, or it is a 0 or 1 used as a flag."""
    is_flag = count < 2 and (n > 3 or (n == 1 and expected is not None))
    if (is_flag or expected in ("all", "one")) and (printed := _printed(text, n, expected)) and printed.boards:
        if not is_flag:
            printed.count = count
        return printed
    return Reading("count", count=count)


def _returned(value: Any, n: int, expected: Kind | None) -> Reading:
    if expected == "all" or not _is_one_board(value, n, expected):
        return Reading("all", value, as_columns)
    rows = drawn_rows(value)
    if (rows and not _queens_on(rows)) or set(as_integers(value) or ()) == {-1}:
        return Reading("none")  # the board as it was before the search
    return Reading("all" if n == 1 and not expected else "one", [value], as_columns)


def _is_one_board(value: Any, n: int, expected: Kind | None) -> bool:
    """Whether it is one board and not a list of them. A grid can look like a list of boards given as columns."""
    if not isinstance(value, Sized):
        return False
    if isinstance(value, dict) or as_integers(value) is not None:
        return True
    items = [plain(item) for item in value]  # type: ignore[attr-defined]
    if len(items) != n:
        return False
    if all(isinstance(item, str) for item in items):
        return not any("\n" in item.strip() for item in items)
    if n == 1 and items in ([[0]], [[[0]]], [[[1]]]):
        return expected == "one" and items == [[0]]
    rows = drawn_rows(items)
    return bool(rows and all(len(row) == n for row in rows))


def _printed(text: str, n: int, expected: Kind | None) -> Reading | None:
    """None if it holds neither a board nor a count."""
    if n <= 1:
        return _printed_tiny(text, n, expected)
    rows = rows_in(text)
    grids = _printed_grids(rows, n)
    if grids and _queens_on(grids[0]) < n and says_none(text):
        grids = []
    boards = grids or _printed_lists(text, rows, n)
    last = last_line(text)
    is_last_row = bool(boards) and len(last) == n
    count = int(last) if last.isdecimal() and not is_last_row else stated_count(text)
    if count is not None and count != len(boards):
        # Whole boards are examples of what was counted. Other numbers may be anything.
        examples = [grid for grid in grids if _queens_on(grid) >= n]
        return Reading("count", examples, as_columns, count, is_printed=True)
    if not boards:
        return None if count is None else Reading("count", count=0, is_printed=True)
    is_one = len(boards) == 1 and expected != "all"
    return Reading("one" if is_one else "all", boards, as_columns, is_printed=True)


def _printed_tiny(text: str, n: int, expected: Kind | None) -> Reading | None:
    """On one square, "0" may be a count or a column, and "1" a count or a grid."""
    rows = rows_in(text)
    last = last_line(text)
    has_boards = expected in ("all", "one")
    count = int(last) if last.isdecimal() and not has_boards else stated_count(text)
    is_drawn = any(_queens_on(drawn_rows([row[-1:]]) or []) for row in rows if len(row) <= 2 and len(row[-1]) == 1)
    is_shown = is_drawn or ["0"] in rows or bool(squares_in(text))
    if count is not None and (count != 1 or expected == "count" or not is_shown or not n):
        return Reading("count", count=count, is_printed=True)
    if is_shown and n:
        return Reading("one" if expected == "one" else "all", [(0,)], is_printed=True)
    return None


def as_columns(board: Any) -> Any:
    """Column numbers, from those or from a drawn board. Anything else is left for the solution checker to reject."""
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
    if rows := _odd_ones_out(list(board)):
        return rows
    if not all(isinstance(cell, str) or cell in (0, 1, None) for row in board for cell in row):
        return None
    return _from_cells([_cells(row) for row in board])


def _cells(row: Sequence[Any]) -> Row:
    if isinstance(row, str):
        has_spaces_for_blanks = len(row) != 2 and row.count(" ") >= len(row) - 1
        return list(row if has_spaces_for_blanks else row.replace(" ", ""))
    return [cell.strip() if isinstance(cell, str) else str(int(cell or 0)) for cell in row]


def _from_cells(rows: Sequence[Row]) -> list[str]:
    if rows in ([["O"]], [["Q0"]], [["Q1"]]):  # one square has no blank to tell these from
        return ["Q"]
    used = {cell for row in rows for cell in row}
    marks = next((marks for marks in _MARKS if marks & used), set())
    return _odd_ones_out(rows) or ["".join("Q" if cell in marks else "." for cell in row) for row in rows]


def _odd_ones_out(rows: Sequence[Sequence[Any]]) -> list[str] | None:
    """The board, if each row has one cell unlike the rest. So its queens may be numbered, or be O among X."""
    n = len(rows)
    if n < 4 or any(len(row) != n for row in rows):
        return None
    blank = max(rows[0], key=rows[0].count)
    if blank in ("Q", "1", 1) or any(row.count(blank) != n - 1 for row in rows):
        return None
    return ["".join("." if cell == blank else "Q" for cell in row) for row in rows]


def _from_squares(squares: Sequence[Sequence[int]]) -> list[str] | None:
    n = len(squares)
    counts_from_one = min(map(min, squares)) > 0 and max(map(max, squares)) == n
    first = 1 if counts_from_one else 0
    lines = range(first, n + first)
    taken = set(map(tuple, squares))
    if not all(row in lines and column in lines for row, column in taken):
        return None
    return ["".join("Q" if (row, column) in taken else "." for column in lines) for row in lines]


def _printed_grids(rows: Sequence[Row], n: int) -> list[list[str]]:
    """The boards that are drawn. If some are complete, those with too few queens are steps on the way."""
    runs = grids_in(without_labels(rows, n), n, partial(_as_row, n=n))
    grids = [_from_cells(run) for run in runs if len(run) == n]
    grids = [grid for grid in grids if _queens_on(grid)]
    return [grid for grid in grids if _queens_on(grid) >= n] or grids


def _queens_on(grid: Sequence[str]) -> int:
    """How many a drawn board has."""
    return "".join(grid).count("Q")


def _as_row(cells: Row, n: int) -> Row | None:
    if len(cells) == 1:
        cells = list(cells[0])
    others = [cell for cell in cells if cell not in _BLANKS]
    has_numbered_queen = n > 3 and len(others) == 1 and _NUMBERED_QUEEN.fullmatch(others[0])
    return cells if len(cells) == n and (has_numbered_queen or _SYMBOLS.issuperset(cells)) else None


def _printed_lists(text: str, rows: Sequence[Row], n: int) -> list[Any]:
    """The boards that are printed as columns or as squares, counted from 0 or from 1."""
    rows = [list(row[0]) if len(row) == 1 and n > 3 else row for row in rows]  # columns with no spaces, as in 2413
    lists = [numbers for row in rows if len(row) == n and (numbers := numbers_of(row))]
    lists = [columns for columns in lists if max(columns) > 0]  # the others are of a board with nothing on it
    if lists and min(map(min, lists)) == 1:
        return [[column - 1 for column in columns] for columns in lists]
    return lists or [squares for squares in in_groups(squares_in(text), n) if max(map(max, squares)) > 0]


def _is_permutation(row: Row, n: int) -> bool:
    numbers = numbers_of(list(row[0]) if len(row) == 1 else row) or []
    return sorted(numbers) in (list(range(n)), list(range(1, n + 1)))


def _printed_sizes(text: str) -> list[int]:
    """The sizes of the boards that it prints, the largest first."""
    rows = rows_in(text)
    widths = {len(row[0]) if len(row) == 1 else len(row) for row in rows}
    sizes = sorted({n for width in widths for n in (width, width - 1, width - 2) if n >= 4}, reverse=True)
    if drawn := [n for n in sizes if _printed_grids(rows, n)]:
        return drawn
    if listed := [n for n in sizes if any(_is_permutation(row, n) for row in rows)]:
        return listed
    coordinates = {number for square in squares_in(text) for number in square}
    return [len(coordinates)] if len(coordinates) >= 4 else []
