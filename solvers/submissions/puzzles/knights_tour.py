"""Knight's Tour: a grid of move numbers, or the squares in order; returned or printed."""

from collections.abc import Sequence
from math import isqrt
from typing import Any

from solvers.errors import Unsupported
from solvers.problem import Picture
from solvers.problems.knights_tour import KnightsTour
from solvers.problems.queens import Queens
from solvers.submissions.choosing import Outline
from solvers.submissions.printed import (
    grids_in,
    in_groups,
    last_line,
    numbers_of,
    rows_in,
    says_none,
    squares_in,
    without_labels,
)
from solvers.submissions.puzzles.queens import as_columns
from solvers.submissions.questions import Kind, Puzzle, Question, Reading, Reply, first_of, plain, text_of
from solvers.validation import as_integer_rows, as_integers

_NOT_A_TOUR = "gives a count or a board of queens; a tour must be move numbers or squares"


class TourPuzzle(Puzzle[KnightsTour]):
    """The solver is given the board's side. Its tour may begin anywhere."""

    scope = "knights-tour on a square board, from any square and not closed"
    wanted = "a grid of move numbers nor a list of squares"

    def takes(self, problem: KnightsTour) -> bool:
        return problem.rows == problem.columns and not problem.start and not problem.closed

    def question(self, problem: KnightsTour, form: str) -> Question:
        return Question.of_size(problem.rows)

    def is_solvable(self, problem: KnightsTour) -> bool:
        return problem.rows not in (2, 3, 4)

    def own_instance(self, reply: Reply, outline: Outline | None) -> KnightsTour | None:
        text = text_of(reply)
        widths = {len(row) for row in rows_in(text)} | {isqrt(len(squares_in(text)))}
        side = next((n for n in sorted(widths, reverse=True) if n > 2 and _printed(text, n)), None)
        if side is None and outline:
            side = outline.size
        return KnightsTour(side) if side else None

    def read(self, reply: Reply, problem: KnightsTour, expected: Kind | None) -> Reading:
        n = problem.rows
        returned = plain(first_of(reply.returned))
        if returned is False and reply.returned is not False:  # an empty generator, or a pair (False, board)
            return Reading("none")
        if isinstance(returned, list) and returned not in ([], [-1]):
            return _returned(returned, n)
        if not reply.raised and (tours := _printed(text_of(reply), n)):
            return _answer(tours, n, is_printed=True)
        count = last_line(reply.printed) if returned is None else str(returned)
        if count.isdecimal() and int(count) > 0:
            raise Unsupported(_NOT_A_TOUR)
        return self.without_boards(reply)


def _returned(value: Any, n: int) -> Reading:
    if n > 1 and Queens(n).is_solution(as_columns(value[0])) and len(value) != n:
        raise Unsupported(_NOT_A_TOUR)
    if all(isinstance(name, str) for name in value):
        return _answer([squares_in(" ".join(value))], n)
    if as_integers(value) is None and as_integer_rows(value) is None and all(map(as_integer_rows, value)):
        return _answer(value, n)
    if as_integers(value) is None and all(isinstance(row, list) for row in value):
        value = [[-1 if cell is None else cell for cell in row] for row in value]
    if _is_grid(value, n) and len({cell for row in value for cell in row}) <= 2 and not _is_complete(value):
        return Reading("none")  # the board as it was before the search
    return _answer([value], n)


def _answer(tours: Sequence[Any], n: int, is_printed: bool = False) -> Reading:
    remark = next(filter(None, (_flaw(tour, n) for tour in tours)), "")
    return Reading("one", tours, lambda tour: _as_squares(tour, n), is_printed=is_printed, remark=remark)


def _is_grid(tour: Any, n: int) -> bool:
    rows = as_integer_rows(tour)
    return rows is not None and len(rows) == n and all(len(row) == n for row in rows)


def _is_complete(grid: Any) -> bool:
    numbers = sorted(int(cell) for row in grid for cell in row)
    return numbers[0] in (0, 1) and numbers == list(range(numbers[0], numbers[0] + len(numbers)))


def _flaw(tour: Any, n: int) -> str | None:
    if not _is_grid(tour, n) or _is_complete(tour):
        return None
    picture = Picture([[str(cell) for cell in row] for row in tour])
    return f"{picture}\nits board does not have each move's number once, from 0 or from 1"


def _as_squares(tour: Any, n: int) -> Any:
    if _is_grid(tour, n):
        if not _is_complete(tour):
            return tour
        squares = [(row, column) for row in range(n) for column in range(n)]
        return tuple(sorted(squares, key=lambda square: tour[square[0]][square[1]]))
    if (numbers := as_integers(tour)) and len(numbers) == n * n:  # the squares' numbers, or a grid in one row
        in_order = tuple(divmod(number - min(numbers), n) for number in numbers)
        return in_order if KnightsTour(n).is_solution(in_order) else _as_squares(in_groups(numbers, n), n)
    path = as_integer_rows(tour)
    if not path or any(len(square) != 2 for square in path):
        return tour
    if len(path) == n * n + 1 and path[0] == path[-1]:  # a closed tour that repeats its first square
        path = path[:-1]
    counts_from_one = min(map(min, path)) == 1 and max(map(max, path)) == n
    first = 1 if counts_from_one else 0
    return tuple((row - first, column - first) for row, column in path)


def _printed(text: str, n: int) -> list[Any]:
    """Its tours. A board that is partly filled counts only if it is all that there is."""
    rows = without_labels(rows_in(text), n)
    grids = grids_in(rows, n, lambda cells: numbers_of(cells) if len(cells) == n else None)
    grids = [grid for grid in grids if len(grid) == n]
    full = [grid for grid in grids if len({cell for row in grid for cell in row} - {-1}) == n * n]
    if complete := [grid for grid in full if _is_complete(grid)]:
        return complete
    squares = squares_in(text)
    if len(squares) == n * n + 1:  # it names its first square before the tour, or after it
        return [squares[1:] if squares[0] == squares[1] else squares]
    if paths := in_groups(squares, n * n):
        return paths
    if says_none(text):
        return []
    begun = [grid for grid in grids if len({cell for row in grid for cell in row}) > 2]
    if begun:
        return begun[-1:]
    return [squares] if len(squares) > 1 else []
