"""What a drawn grid shows: the shape of its boxes, and, where its blanks are spaces, the place of each cell."""

import re
from dataclasses import replace
from itertools import groupby

from solvers.errors import InputError
from solvers.formats.puzzles.sudoku.rows import BARS, Gap, Row
from solvers.formats.puzzles.sudoku.symbols import Box
from solvers.problems.sudoku import SMALLEST_GRID

NO_COLUMNS = "the blanks of this grid seem to be spaces, and its columns are not clear; write the blanks as dots"

_BLANK = re.compile(r"[._*,;]|\b0")


def shown_box(grid: list[Row]) -> Box:
    """The box shape that the grid's bars, spacing, rules and empty lines show, if any."""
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
    if not rows or any(_BLANK.search(row.text) or " " in row.cells for row in rows):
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
    """The rows with a space for each blank, if the places of the givens show every column. Else as they were."""
    if not may_hide_blanks(rows):
        return rows
    if _is_packed(rows):
        has_empty_line = any(row.gap is Gap.EMPTY for row in rows[1:])  # which could be a row of blanks
        if len(rows) != len(rows[0].text) or has_empty_line:
            return rows
        return [replace(row, cells=row.text, box_width=None) for row in rows]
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
    return starts[0] if starts == list(range(starts[0], len(grid), starts[0])) else None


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
    clusters = [[at for _, at in group] for _, group in groupby(enumerate(used), lambda pair: pair[1] - pair[0])]
    if len(clusters) != count:
        return []
    return [slice(cluster[0], cluster[-1] + 1) for cluster in clusters]
