"""The form with one row to a line.

Rows are held until they make whole grids and something ends them, so a stray row cannot shift a puzzle.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from solvers.errors import InputError
from solvers.formats.puzzles.sudoku import drawings, spreadsheets
from solvers.formats.puzzles.sudoku.blocks import is_whole, read_block, usual_width
from solvers.formats.puzzles.sudoku.lines import Kind, Lines, content_of
from solvers.formats.puzzles.sudoku.rows import WIDEST_ROW, Gap, Row
from solvers.formats.puzzles.sudoku.symbols import Box, Found
from solvers.formats.puzzles.sudoku.titles import is_number_or_date
from solvers.problems.sudoku import SMALLEST_GRID

_MOST_HELD = 2000  # rows; a longer run of grids with nothing between them is passed on as it comes
_YEAR = re.compile(r"\s*(19|20)\d\d\s*")


def read(lines: Lines, box: Box, empty_sheet: list[Found]) -> Iterator[Found]:
    """The grids up to the next line of another form. A grid of nothing but empty fields goes to `empty_sheet`."""
    for run in _runs(lines):
        rows = run.rows()
        if run.is_ambiguous():
            yield rows[0].number, InputError("is a line here a rule, or a row of blanks? Write the blanks as dots")
        elif any(any(row.cells) for row in rows):
            yield from _read_run(rows, box)
        elif is_whole(rows) and not empty_sheet:
            empty_sheet.extend(read_block(rows[: rows[0].width], box))


class _Run:
    """The lines that are held. A line such as ------ is a row if - is the others' blank, and else a rule."""

    def __init__(self) -> None:
        self.lines: list[tuple[Row, Kind]] = []
        self.certain: list[Row] = []
        self._symbols: set[str] = set()
        self._widths: Counter[int] = Counter()

    def add(self, row: Row, kind: Kind) -> None:
        self.lines.append((row, kind))
        if kind is Kind.ROW:
            self.certain.append(row)
            self._symbols.update(row.cells)
            self._widths[row.width] += 1

    def takes_as_row(self, row: Row, kind: Kind) -> bool:
        if kind is Kind.ROW:
            return True
        return row.width in self._widths and row.width >= SMALLEST_GRID and row.cells[0] in self._symbols

    def rows(self) -> list[Row]:
        """The rows, without a number or a date above them."""
        if len(self.lines) == len(self.certain):
            return _without_titles(self.certain)
        rows = []
        gap = Gap.NONE
        for row, kind in self.lines:
            gap = max(gap, row.gap)
            if self.takes_as_row(row, kind):
                rows.append(replace(row, gap=gap))
                gap = Gap.NONE
            elif kind is Kind.RULE and "+ " not in row.text:  # + + + only marks the corners of the cells
                gap = Gap.RULE
        return _without_titles(rows)

    def is_ambiguous(self) -> bool:
        """Whether the rows make whole grids both with the doubtful lines and without them."""
        without = _without_titles(self.certain)
        rows = self.rows()
        return len(rows) > len(without) and is_whole(rows) and is_whole(without)

    def ends_before(self, row: Row, kind: Kind) -> bool:
        if len(self.lines) > 2 * _MOST_HELD:
            return True
        if not self.certain:
            return False
        last = self.certain[-1]
        is_row = self.takes_as_row(row, kind)
        changes_width = is_row and row.width != last.width
        if changes_width and max(row.width, last.width) > WIDEST_ROW:
            return True
        is_parted = row.gap is not Gap.NONE or not is_row
        if _is_title_of(row, self.certain[-SMALLEST_GRID:]) and is_whole(_tidied(self.rows())):
            return True
        if not (is_parted or changes_width or len(self.lines) > _MOST_HELD):
            return False

        rows = drawings.by_position(self.rows())
        if drawings.may_hide_blanks(rows):
            return False
        if changes_width and abs(row.width - last.width) > 3 and all(held.could_be_a_puzzle() for held in rows):
            return True
        if len(self.lines) > _MOST_HELD and spreadsheets.has_gap_after_each_grid(rows):
            return len(rows) % (rows[0].width + 1) == 0
        if changes_width or len(self.lines) > _MOST_HELD:
            return _is_full_height(rows)
        return _is_full_height(rows) and _can_end_at(row.gap if is_row else Gap.RULE, rows)


def _runs(lines: Lines) -> Iterator[_Run]:
    run = _Run()
    gap = Gap.NONE
    for number, line in lines:
        content = content_of(line)
        if content.row:
            row = Row(content.text, content.row.cells, content.row.box_width, number, gap)
            if run.ends_before(row, content.kind):
                yield run
                run = _Run()
            run.add(row, content.kind)
            gap = Gap.NONE
        elif content.kind is Kind.RULE:
            gap = Gap.RULE
        elif content.kind is Kind.EMPTY:
            gap = max(gap, Gap.EMPTY)
        elif content.kind is not Kind.COMMENT:
            lines.put_back((number, line))
            break
    yield run


def _read_run(rows: list[Row], box: Box) -> Iterator[Found]:
    if len(rows) == 1 and is_number_or_date(rows[0]) and "0" not in rows[0].text:
        return
    rows = _tidied(rows)
    if is_whole(rows):
        yield from read_block(rows, box)
        return
    # Something is wrong. Rescue the grids that stand whole between empty lines, and report the rest.
    broken: list[Row] = []
    for paragraph in _paragraphs(rows):
        grids = _tidied(_without_titles(paragraph))
        if is_whole(grids):
            yield from _read_broken(broken, box)
            yield from read_block(grids, box)
            broken = []
        else:
            broken += paragraph
    yield from _read_broken(broken, box)


def _read_broken(rows: list[Row], box: Box) -> Iterator[Found]:
    """Rows that are whole in no paragraph. They may still be a grid with empty lines between its bands."""
    are_titles = len(rows) < SMALLEST_GRID and all(map(_is_title_alone, rows))
    if not are_titles and any(any(row.cells) for row in rows):
        yield from read_block(rows, box)


def _tidied(rows: list[Row]) -> list[Row]:
    return spreadsheets.trimmed(drawings.by_position(rows))


def _paragraphs(rows: list[Row]) -> list[list[Row]]:
    paragraphs: list[list[Row]] = []
    for row in rows:
        if not paragraphs or row.gap is Gap.EMPTY:
            paragraphs.append([])
        paragraphs[-1].append(row)
    return paragraphs


def _is_full_height(rows: list[Row]) -> bool:
    """Whether there are as many rows as whole grids have, even if one of them is damaged."""
    width = usual_width(rows)
    damaged = [row for row in rows if row.width != width]
    return width >= SMALLEST_GRID and len(rows) % width == 0 and len(damaged) <= 1 and rows[0].width == width


def _can_end_at(gap: Gap, rows: list[Row]) -> bool:
    """A kind of gap that stands within the grid is weak evidence of its end."""
    gaps = {row.gap for row in rows[1:]}
    if Gap.NONE not in gaps:  # every line is followed by an empty one, and a spreadsheet may have rows to spare
        return all(any(row.cells) for row in rows)
    return gap is Gap.EMPTY or Gap.EMPTY not in gaps


def _without_titles(rows: list[Row]) -> list[Row]:
    """Without the numbers or dates at the top."""
    start = 0
    while start < min(len(rows), SMALLEST_GRID) - 1 and _heads(rows[start], rows[start + 1 :]):
        start += 1
    return rows[start:]


def _heads(row: Row, below: list[Row]) -> bool:
    """Whether a line is the title of the rows below it, and not the first of them or the rest of another grid."""
    if not _is_title_of(row, below):
        return False
    if row.text.strip().isdecimal() and abs(row.width - usual_width(below)) == 1:
        return is_whole(below)  # or else it is a first row with a cell too few or too many
    if _is_title_alone(row):
        return True
    return below[0].width != row.width and (below[0].gap is Gap.NONE or "0" not in row.text)


def _is_title_of(row: Row, grid: list[Row]) -> bool:
    if not is_number_or_date(row):
        return False
    if drawings.may_hide_blanks([row, *grid]):
        return False
    if row.width != usual_width(grid) or row.width < SMALLEST_GRID:
        return True
    # It is as wide as a row, as a year is above a 4x4 grid. Then it must be written unlike them.
    others = grid[:SMALLEST_GRID]
    if isinstance(row.cells, str) and not any(isinstance(other.cells, str) for other in others):
        return True
    written_alike = all(other.text.strip().isdecimal() for other in others)
    return _is_year(row) and (max(row.cells) > "4" or not written_alike)


def _is_title_alone(row: Row) -> bool:
    """With no grid to compare it to, a number is a title unless it could be all that is left of one."""
    if row.width < SMALLEST_GRID or _is_year(row):
        return True
    if not is_number_or_date(row):
        return False
    return not row.text.strip().isdecimal() or row.repeats_a_digit() or int(max(row.cells)) > row.width


def _is_year(row: Row) -> bool:
    return row.width == SMALLEST_GRID and bool(_YEAR.fullmatch(row.text))
