"""What a spreadsheet adds to a grid: empty rows and columns around it, and numbers along its edges."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from string import ascii_uppercase

from solvers.errors import InputError
from solvers.formats.puzzles.sudoku.rows import Row
from solvers.problems.sudoku import SMALLEST_GRID

_USUAL_SIZES = (4, 6, 9, 12, 16, 25)


def trimmed(rows: list[Row]) -> list[Row]:
    """Without the empty rows and outer columns, if that is the one way to make whole grids. Else as they were."""
    if len({row.width for row in rows}) != 1 or all(all(row.cells) for row in rows) or stray_row(rows):
        return rows
    for candidate in _row_choices(rows):
        if len(candidate) % rows[0].width == 0:
            return candidate
        if narrower := _without_margins(candidate):
            return narrower
    return rows


def has_gap_after_each_grid(rows: list[Row]) -> bool:
    """Whether an empty row follows each of several grids."""
    width = rows[0].width
    between_grids = rows[width :: width + 1]
    return len(between_grids) > 1 and not any(any(row.cells) for row in between_grids)


def without_labels(grid: list[Row]) -> list[Row]:
    """A spreadsheet may number the rows and the columns. As givens, those would clash in the first box."""
    size = len(grid) - 1
    labels = [["", *map(str, range(first, first + size))] for first in (0, 1)]
    top = list(grid[0].cells)
    side = [row.cells[0] for row in grid]
    if side in labels and top in (side, ["", *ascii_uppercase[:size]]):
        return [replace(row, cells=row.cells[1:]) for row in grid[1:]]
    return grid


def without_empty(grids: list[list[Row]]) -> list[list[Row]]:
    """Empty rows that happen to be as many as a grid's are no puzzle, unless there is nothing else."""
    return [grid for grid in grids if any(any(row.cells) for row in grid)] or grids


def stray_row(rows: list[Row]) -> Row | None:
    """A line with no delimiter, among a spreadsheet's rows that have empty cells."""
    if all(all(row.cells) for row in rows):
        return None
    return next((row for row in rows if row.text and not re.search("[,;\t|│┃║!]", row.text)), None)


def check_margin(grid: list[Row]) -> None:
    if len(grid) == 10 and not any(grid[-1].cells) and not any(row.cells[-1] for row in grid):
        raise InputError("is this 10x10, or 9x9 with an empty row and column? Give the box")


def _row_choices(rows: list[Row]) -> Iterator[list[Row]]:
    """The rows that may be meant, the likeliest first. An empty row is a row of blanks, or else a gap."""
    width = rows[0].width
    filled = [row for row in rows if any(row.cells)]
    if not filled:
        return
    heights = [len(list(band)) for is_filled, band in groupby(rows, lambda row: any(row.cells)) if is_filled]
    spanned = rows[rows.index(filled[0]) : rows.index(filled[-1]) + 1]
    if width > SMALLEST_GRID:  # small grids could line up like this by chance
        if all(height % width == 0 for height in heights):
            yield filled  # whole grids, with gaps between them
        if len(spanned) == width:
            yield spanned
    if has_gap_after_each_grid(rows):
        yield [row for at, row in enumerate(rows) if at % (width + 1) != width]
    are_bands = len(set(heights)) == 1 and heights[0] > 1 and len(heights) > 1
    if are_bands and len(filled) % width == 0:
        yield filled
    yield rows
    if are_bands or len(rows) < 2 * width or len(set(heights)) == 1:
        yield filled
    if len(rows) == 2 * width + 1 and not any(rows[width].cells):
        yield rows[:width] + rows[width + 1 :]
    if len(spanned) == width:
        yield spanned


def _without_margins(rows: list[Row]) -> list[Row] | None:
    width = rows[0].width
    filled = [column for column in range(width) if any(row.cells[column] for row in rows)]
    options = []
    for left in range(filled[0] + 1):
        for right in range(filled[-1] + 1, width + 1):
            size = right - left
            if size < SMALLEST_GRID or len(rows) % size:
                continue
            narrower = [replace(row, cells=row.cells[left:right]) for row in rows]
            # A grid that has lost a row, and whose last column is blank, must not pass for a smaller one.
            is_likelier = size in _USUAL_SIZES and width not in _USUAL_SIZES
            if is_likelier or all(all(row.cells) for row in narrower):
                options.append(narrower)
    if len(options) == 1:
        return options[0]
    if options and options[0][0].width == len(rows) == filled[-1] + 1:
        return options[0]  # it starts in the corner
    return None
