"""Sudoku: each digit once in every row, column and box."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from math import isqrt
from operator import itemgetter
from typing import Any, ClassVar

from solvers.errors import InputError
from solvers.modelling.model import Model
from solvers.problem import Picture, Problem, Solution
from solvers.validation import as_integer_rows, as_integers, integer, listed

SMALLEST_GRID = 4
LARGEST_GRID = 25


@dataclass(frozen=True, init=False)
class Sudoku(Problem):
    """`rows` holds the givens, with 0 or None for a blank. A solution is the rows, as integers from 1.

    `box` is (rows, columns); by default it is as square as possible, and wider than tall.

    Raises InputError unless the grid is square with 4 to 25 rows, the boxes fit it, and each given is in range.
    Givens that clash are no error: such a puzzle has no solution.
    """

    name: ClassVar[str] = "sudoku"
    solution_name: ClassVar[str] = "grid"
    cells: bytes  # row by row
    box: tuple[int, int]

    def __init__(self, rows: Sequence[Sequence[int | None]], box: tuple[int, int] | None = None) -> None:
        grid = [listed(row, "a Sudoku's row") for row in listed(rows, "a Sudoku's rows")]
        size = len(grid)
        box = box_of(size, box)
        cells = bytearray()
        for index, row in enumerate(grid, 1):
            if len(row) != size:
                raise InputError(f"row {index} has {len(row)} cells, but the grid has {size} rows")
            cells.extend(0 if cell is None else integer(cell, f"a cell of row {index}", 0, size) for cell in row)
        self.__dict__.update(cells=bytes(cells), box=box)

    @property
    def size(self) -> int:
        """The number of rows."""
        return self.box[0] * self.box[1]

    @property
    def rows(self) -> tuple[tuple[int, ...], ...]:
        """The givens, with 0 for a blank."""
        return self.decode(tuple(self.cells))

    def violation(self, solution: Any) -> str | None:
        rows = as_integer_rows(solution)
        size = self.size
        if rows is None or len(rows) != size or any(len(row) != size for row in rows):
            return f"a solution is {size} rows of {size} whole numbers"
        cells = sum(rows, ())
        digits = set(range(1, size + 1))
        for unit, read in _units(*self.box):
            if missing := digits.difference(read(cells)):
                return f"{unit} has no {min(missing)}"
        for index, given in enumerate(self.cells):
            if given and cells[index] != given:
                return f"the given {given} in row {index // size + 1}, column {index % size + 1} was changed"
        return None

    def clash(self) -> str | None:
        for unit, read in _units(*self.box):
            givens = list(filter(None, read(self.cells)))
            if len(set(givens)) < len(givens):
                return f"{max(givens, key=givens.count)} is given more than once in {unit}"
        return None

    def to_model(self) -> Model:
        model = Model()
        height, width = self.box
        lines = range(self.size)
        grid = []
        for r, givens in enumerate(self.rows, 1):
            domains = [[given] if given else range(1, self.size + 1) for given in givens]
            grid.append([model.int_var(f"r{r}c{c}", domain) for c, domain in enumerate(domains, 1)])
        for line in lines:
            model.all_different(grid[line])
            model.all_different([row[line] for row in grid])
        for top in lines[::height]:
            for left in lines[::width]:
                model.all_different([cell for row in grid[top : top + height] for cell in row[left : left + width]])
        return model

    def decode(self, values: Sequence[int]) -> Solution:
        cells = tuple(values)
        size = self.size
        return tuple([cells[start : start + size] for start in range(0, size * size, size)])

    @property
    def model_size(self) -> int:
        return self.size**3

    @property
    def label(self) -> str:
        return f"{self.size}x{self.size}"

    def identity(self) -> dict[str, Any]:
        return {"cells": self.cells, "box": self.box}

    def miniature(self) -> "Sudoku":
        """A grid of the same shape, filled but for its first cell."""
        height, width = self.box
        size = self.size
        cells = [(r % height * width + r // height + c) % size + 1 for r in range(size) for c in range(size)]
        return from_cells(bytes([0, *cells[1:]]), self.box)

    def picture(self, solution: Solution | None = None) -> Picture:
        cells = [[str(digit or "") for digit in row] for row in solution or self.rows]
        givens = [divmod(index, self.size) for index, given in enumerate(self.cells) if given]
        return Picture(cells, box=self.box, marked=givens)


def from_cells(cells: bytes, box: tuple[int, int]) -> Sudoku:
    """A Sudoku from cells that a reader has already checked; files of many puzzles need the speed."""
    puzzle = object.__new__(Sudoku)
    puzzle.__dict__.update(cells=cells, box=box)
    return puzzle


def box_of(size: int, box: Sequence[int] | None = None) -> tuple[int, int]:
    """The shape of the boxes on a grid with `size` rows: `box` if it fits, or else the default."""
    if not SMALLEST_GRID <= size <= LARGEST_GRID:
        raise InputError(f"a Sudoku has {SMALLEST_GRID} to {LARGEST_GRID} rows, not {size}")
    if box is None:
        height = max(h for h in range(1, isqrt(size) + 1) if size % h == 0)
        if height == 1:
            raise InputError(f"a {size}x{size} grid has no boxes; for a Latin square, give the box as 1x{size}")
        return height, size // height
    shape = as_integers(box)
    if shape is None or len(shape) != 2:
        raise InputError(f"a box is a pair (rows, columns), not {box!r}")
    if min(shape) < 1 or shape[0] * shape[1] != size:
        raise InputError(f"boxes of {shape[0]}x{shape[1]} do not fit a {size}x{size} grid")
    return shape[0], shape[1]


@cache
def _units(height: int, width: int) -> list[tuple[str, Any]]:
    """The name of each row, column and box, with a function that picks its cells out of a flat grid."""
    size = height * width

    def units_of(index: int) -> Iterator[str]:
        row, column = divmod(index, size)
        yield f"row {row + 1}"
        yield f"column {column + 1}"
        yield f"box {row // height * height + column // width + 1}"

    members: dict[str, list[int]] = {}
    for index in range(size * size):
        for unit in units_of(index):
            members.setdefault(unit, []).append(index)
    return [(unit, itemgetter(*members[unit])) for unit in sorted(members, reverse=True)]
