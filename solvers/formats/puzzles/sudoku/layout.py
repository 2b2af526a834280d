"""What the layout of a grid shows.

Bars, rules and spaces show the shape of its boxes and, where its blanks are spaces, the place of each cell.
A spreadsheet adds empty rows and columns around it, and numbers along its edges.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from string import ascii_uppercase

from solvers.errors import InputError
from solvers.formats.puzzles.sudoku.cells import BARS, Box, Gap, Row
from solvers.problems.sudoku import SMALLEST_GRID

NO_COLUMNS = "the blanks of this grid seem to be spaces, and its columns are not clear; write the blanks as dots"

_WRITTEN_BLANK = re.compile(r"[._*,;]|\b0")  # a delimiter counts, since a cell beside it may be empty

_USUAL_SIZES = (4, 6, 9, 12, 16, 25)


def shown_box(grid: list[Row]) -> Box:
    """The box shape that the grid's bars, spacing, rules and empty lines show. Raises InputError if they differ."""
    size = len(grid)
    widths = {row.box_width for row in grid}
    width = widths.pop() if len(widths) == 1 else None
    ruled = _band_height(grid, Gap.RULE)
    if width and ruled and width * ruled != size:
        raise InputError(f"the rules show boxes of {ruled}x{width}, which do not fit a {size}x{size} grid")
    if width:
        return size // width, width
    if height := ruled or _band_height(grid, Gap.EMPTY):
        return height, size // height
    return None


def may_hide_blanks(rows: list[Row]) -> bool:
    """Whether the rows line up as a drawing does, with no blank written and with spaces where cells are missing."""
    if not rows or any(_WRITTEN_BLANK.search(row.text) or " " in row.cells for row in rows):
        return False
    if _is_packed(rows):
        return any(" " in row.text for row in rows)
    if len({_bars(row) for row in rows}) > 1 or not _bars(rows[0]):
        return False
    if len({row.width for row in rows}) > 1 or rows[0].width < SMALLEST_GRID:
        return True
    if any("" in list(row.cells) for row in rows):  # a bar between every two cells, unless there is room for a box
        return any(" " * (2 * row.width - 1) in row.text.strip() for row in rows)
    return _are_staggered(rows)


def by_position(rows: list[Row]) -> list[Row]:
    """The rows with a space for each blank, if the bars and the givens show every column. Else as they were."""
    if not may_hide_blanks(rows) or _is_packed(rows):
        return rows
    stacks = _stacks(rows)
    box_width, remainder = divmod(len(rows), max(len(stacks), 1))
    if not stacks or remainder or box_width < 2:
        return rows
    # Each stack of boxes shows its own columns. If one of them is empty, the other stacks can show where it is.
    shared = _columns([text for stack in stacks for text in stack], box_width)
    columns = [_columns(stack, box_width) or shared for stack in stacks]
    if not all(columns) or (len(stacks) > 2 and _leave_room(columns[1], len(stacks[1][0]))):
        return rows
    placed = []
    for row, *texts in zip(rows, *stacks, strict=True):
        cells = [text[column].strip() or " " for text, stack in zip(texts, columns, strict=True) for column in stack]
        placed.append(replace(row, cells=cells, box_width=box_width if len(stacks) > 1 else None))
    return placed


def _band_height(grid: list[Row], gap: Gap) -> int | None:
    """How many rows stand between such gaps, if that is always the same."""
    starts = [at for at, row in enumerate(grid) if at and row.gap is gap]
    if not starts or starts[0] == 1 or len(grid) % starts[0]:
        return None
    if starts != list(range(starts[0], len(grid), starts[0])):
        return None
    return starts[0]


def _is_packed(rows: list[Row]) -> bool:
    """Whether each row is a character to a cell, spaces included, and they are not just cells with spaces between."""
    if any(len(row.text) != len(rows[0].text) or BARS.search(row.text) for row in rows):
        return False
    return len({row.width for row in rows}) > 1 or len(rows) == len(rows[0].text) != 2 * rows[0].width


def _are_staggered(rows: list[Row]) -> bool:
    """Whether rows with equally many cells have them in different places."""
    starts = {tuple(cell.start() for cell in re.finditer(r"\S+", row.text)) for row in rows}
    ends = {tuple(cell.end() for cell in re.finditer(r"\S+", row.text)) for row in rows}
    return len(starts) > 1 and len(ends) > 1


def _bars(row: Row) -> tuple[int, ...]:
    return tuple(bar.start() for bar in BARS.finditer(row.text))


def _stacks(rows: list[Row]) -> list[list[str]]:
    """The text between each two bars, row by row. Nothing stands outside a frame."""
    stacks = [list(stack) for stack in zip(*(BARS.split(row.text) for row in rows), strict=True)]
    is_framed = not "".join(stacks[0] + stacks[-1]).strip()
    if is_framed:
        return stacks[1:-1]
    if len(stacks) > 2:
        stacks[0] = [text.rjust(len(stacks[1][0])) for text in stacks[0]]  # no bar opens it, and no space
    return stacks


def _leave_room(columns: list[slice], length: int) -> bool:
    """Whether the cells stand off the middle of their box, so that one more could stand beside them."""
    pitch = columns[1].stop - columns[0].stop
    right_margin = length - columns[-1].stop
    return bool(abs(columns[0].start - right_margin) >= pitch)


def _columns(texts: list[str], count: int) -> list[slice]:
    """Where `count` cells stand in these texts, or nothing if the characters do not show that."""
    used = sorted({at for text in texts for at, character in enumerate(text) if character != " "})
    if len(used) == count:
        return [slice(at, at + 1) for at in used]
    # Numbers of two figures: neighbouring characters belong to one cell.
    starts = [at for at in used if at - 1 not in used]
    stops = [at + 1 for at in used if at + 1 not in used]
    if len(starts) != count:
        return []
    return list(map(slice, starts, stops))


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
    """The grid without a spreadsheet's numbers for its rows and columns. As givens, they would clash in a box."""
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
    return next((row for row in rows if row.text and not re.search("[,;\t|│┃║]", row.text)), None)


def check_margin(grid: list[Row]) -> None:
    """Raises InputError if a 10x10 grid could as well be a 9x9 one with a margin."""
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
