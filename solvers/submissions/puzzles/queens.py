"""Queens: a count, all the solutions, or just one; returned or printed."""

from collections.abc import Iterable, Sized
from typing import Any

from solvers.problems.queens import Queens
from solvers.submissions.calling import Question, Reply
from solvers.submissions.outline import Outline
from solvers.submissions.printed import last_line, rows_in, says_none, squares_in, stated_count
from solvers.submissions.puzzles.base import Answer, Kind, Puzzle, plain, text_of
from solvers.submissions.puzzles.queens_boards import (
    as_columns,
    drawn_rows,
    printed_grids,
    printed_lists,
    printed_sizes,
    queens_on,
)
from solvers.validation import as_integers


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
        sizes = printed_sizes(text_of(reply))
        if sizes and stated not in sizes:
            return Queens(sizes[0])
        return None if stated is None else Queens(stated)

    def read(self, reply: Reply, problem: Queens, expected: Kind | None) -> Answer:
        n = problem.n
        returned = plain(reply.returned)
        if hasattr(returned, "__index__") and not isinstance(returned, bool) and returned >= 0:
            return _counted(int(returned), reply.printed, n, expected)
        is_collection = isinstance(returned, Iterable) and not isinstance(returned, str | bytes)
        if isinstance(returned, dict) and not as_integers(list(returned)):
            return self.without_boards(reply) if returned else Answer("none")
        if is_collection and returned != []:
            return _returned(returned, n, expected)
        if not is_collection and not reply.raised and (answer := _printed(text_of(reply), n, expected)):
            return answer
        return self.without_boards(reply)


def _counted(count: int, text: str, n: int, expected: Kind | None) -> Answer:
    """A count is the whole answer, unless boards are expected too, or the number is only a function's flag."""
    is_flag = count < 2 and (n > 3 or (n == 1 and expected is not None))
    if (is_flag or expected in ("all", "one")) and (printed := _printed(text, n, expected)) and printed.boards:
        printed.count = printed.count if is_flag else count
        return printed
    return Answer("count", count=count)


def _returned(value: Any, n: int, expected: Kind | None) -> Answer:
    if expected == "all" or not _is_one_board(value, n, expected):
        return Answer("all", value, as_columns)
    rows = drawn_rows(value)
    if (rows and not queens_on(rows)) or set(as_integers(value) or ()) == {-1}:
        return Answer("none")  # the board as it was before the search
    return Answer("all" if n == 1 and not expected else "one", [value], as_columns)


def _is_one_board(value: Any, n: int, expected: Kind | None) -> bool:
    """A list of solutions has a level more than a board, save that a grid looks like a list of lists of columns."""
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


def _printed(text: str, n: int, expected: Kind | None) -> Answer | None:
    """None if it holds neither a board nor a count."""
    if n <= 1:
        return _printed_tiny(text, n, expected)
    rows = rows_in(text)
    grids = printed_grids(rows, n)
    if grids and queens_on(grids[0]) < n and says_none(text):
        grids = []
    boards = grids or printed_lists(text, rows, n)
    last = last_line(text)
    is_last_row = bool(boards) and len(last) == n
    count = int(last) if last.isdecimal() and not is_last_row else stated_count(text)
    if count is not None and count != len(boards):
        # Whole boards are examples of what was counted. Other numbers may be anything.
        examples = [grid for grid in grids if queens_on(grid) >= n]
        return Answer("count", examples, as_columns, count, is_printed=True)
    if not boards:
        return None if count is None else Answer("count", count=0, is_printed=True)
    is_one = len(boards) == 1 and expected != "all"
    return Answer("one" if is_one else "all", boards, as_columns, is_printed=True)


def _printed_tiny(text: str, n: int, expected: Kind | None) -> Answer | None:
    """On one square, "0" may be a count or a column, and "1" a count or a grid."""
    rows = rows_in(text)
    last = last_line(text)
    has_boards = expected in ("all", "one")
    count = int(last) if last.isdecimal() and not has_boards else stated_count(text)
    is_drawn = any(queens_on(drawn_rows([row[-1:]]) or []) for row in rows if len(row) <= 2 and len(row[-1]) == 1)
    is_shown = is_drawn or ["0"] in rows or (has_boards and ["O"] in rows) or bool(squares_in(text))
    if count is not None and (count != 1 or expected == "count" or not is_shown or not n):
        return Answer("count", count=count, is_printed=True)
    if is_shown and n:
        return Answer("one" if expected == "one" else "all", [(0,)], is_printed=True)
    return None
