"""Sudoku: the solution is returned, filled into the grid that was given, or printed."""

import re
from contextlib import suppress
from functools import partial
from typing import Any, TypeAlias

from solvers.errors import InputError
from solvers.problems.sudoku import Sudoku, box_of
from solvers.submissions.choosing import Outline
from solvers.submissions.printed import Row, grids_in, in_groups, rows_in, says_none, without_labels
from solvers.submissions.questions import Kind, Puzzle, Question, Reading, Reply, first_of, plain, text_of

Grid: TypeAlias = tuple[tuple[int, ...], ...]  # 0 is a blank

_BLANKS = (".", "_", "", " ", "-1", "None")
_POINT = re.compile(r"(?<=\d)\.0?$")  # of a float that is a whole number, as in 3.0, or 3. from NumPy
_OTHER_BLANKS = {"numbers with -1": -1, "numbers with None": None}
_OTHER_TEXTS = ("the size and then numbers", "a number on each line")  # for standard input


class SudokuPuzzle(Puzzle[Sudoku]):
    """No file says how it wants its grid, so each form is tried on a nearly solved puzzle."""

    scope = "sudoku"
    wanted = "a solved grid nor a sign that there is none"
    forms = ("numbers", 'strings with "."', "a NumPy array", *_OTHER_BLANKS, 'one string with "."', *_OTHER_TEXTS)

    def takes(self, problem: Sudoku) -> bool:
        return problem.box[0] > 1 and problem.box == box_of(problem.size)

    def question(self, problem: Sudoku, form: str) -> Question:
        numbers = [list(row) for row in problem.rows]
        strings = [[str(digit or ".") for digit in row] for row in numbers]
        between = "" if problem.size <= 9 else " "
        rows = [between.join(row) for row in strings]
        line = between.join(rows)
        if form == 'strings with "."':
            return Question((strings,), {"{grid}": line}, "\n".join(rows) + "\n")
        if form == 'one string with "."':
            return Question((line,), {"{grid}": line}, line + "\n")
        words = {"{grid}": between.join(str(digit) for digit in problem.cells)}
        if form in ("numbers", *_OTHER_TEXTS):
            gap = "\n" if form == "a number on each line" else " "
            size = f"{problem.size}\n" if form == "the size and then numbers" else ""
            return Question((numbers,), words, size + "".join(gap.join(map(str, row)) + "\n" for row in numbers))
        if form in _OTHER_BLANKS:
            grid = [[digit or _OTHER_BLANKS[form] for digit in row] for row in numbers]
            return Question((grid,), words, words["{grid}"] + "\n")
        import numpy

        text = "".join(between.join(map(str, row)) + "\n" for row in numbers)
        return Question((numpy.array(numbers),), words, text)

    def own_instance(self, reply: Reply, outline: Outline | None) -> Sudoku | None:
        unsolved = [grid for grid in _printed(text_of(reply), 9) if not _is_full(grid)]
        if not unsolved and outline and outline.grid:
            unsolved = [_as_grid(outline.grid, len(outline.grid)) or ()]
        with suppress(InputError, IndexError):
            return Sudoku(unsolved[0])
        return None

    def read(self, reply: Reply, problem: Sudoku, expected: Kind | None) -> Reading:
        size = problem.size
        returned = plain(first_of(reply.returned))
        if grids := _grids_of(returned, size):
            return Reading("none") if grids == [problem.rows] and 0 in problem.cells else Reading("one", grids)
        filled = _as_grid(reply.filled, size)
        is_denied = returned is False or returned == [] or reply.raised
        if filled and _is_full(filled) and not is_denied:
            return Reading("one", [filled])
        printed = _printed(text_of(reply), size)
        if solved := [grid for grid in printed if _is_full(grid)]:
            return Reading("one", list(dict.fromkeys(solved)), is_printed=True)
        if not printed and not is_denied and sum(map(str.isdecimal, reply.printed)) >= size * size:
            return self.without_boards(reply)  # it may have printed a solution in some other form
        if returned is True and filled:
            return Reading("one", [filled])
        if returned is None and not reply.raised and (filled or printed) and not says_none(reply.printed):
            return Reading("none")  # a function that fills the grid in place says so by leaving it unfinished
        return Reading("none") if returned is False else self.without_boards(reply)


def nearly_solved(problem: Sudoku) -> Sudoku:
    """A puzzle of the same shape, with a blank in its first row and one in its last."""
    rows = [list(row) for row in problem.miniature().rows]
    rows[-1][-1] = 0
    return Sudoku(rows, problem.box)


def _is_full(grid: Grid) -> bool:
    return all(map(all, grid))


def _grids_of(value: Any, size: int) -> list[Grid]:
    """One grid, or a list of them."""
    if grid := _as_grid(value, size):
        return [grid]
    if isinstance(value, list):
        return [grid for item in value if (grid := _as_grid(item, size))]
    return []


def _as_grid(value: Any, size: int) -> Grid | None:
    """From rows, or from all the cells in one list, one string, or one dict with keys such as "A1" or (0, 0)."""
    value = plain(value)
    if isinstance(value, dict) and len(value) == size * size and len(set(map(type, value))) == 1:
        value = [value[cell] for cell in sorted(value)]
    if not isinstance(value, list | str):
        return None
    if len(value) == size * size:
        value = in_groups(value, size)
    rows = list(map(plain, value))
    if len(rows) != size or not all(isinstance(row, list | str) for row in rows):
        return None
    grid = tuple(filter(None, (_as_row(list(map(str, row)), size) for row in rows)))
    return grid if len(grid) == size else None


def _as_row(cells: Row, size: int) -> tuple[int, ...] | None:
    if len(cells) < size <= 9:
        cells = list("".join(cells))
    digits = ["0" if cell in _BLANKS else _POINT.sub("", cell) for cell in cells]
    if len(digits) == size and all(digit.isdecimal() for digit in digits):
        return tuple(map(int, digits))
    return None


def _printed(text: str, size: int) -> list[Grid]:
    rows = without_labels(rows_in(text), size)
    grids = [tuple(grid) for grid in grids_in(rows, size, partial(_as_row, size=size)) if len(grid) == size]
    lines = (_as_grid(row[0] if len(row) == 1 else row, size) for row in rows)
    return grids + [grid for grid in lines if grid]
