"""The form with one row to a line.

Rows are held until they make whole grids and something ends them, so a stray row cannot shift a puzzle.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from math import isqrt

from solvers.errors import InputError
from solvers.formats.puzzles.sudoku import layout
from solvers.formats.puzzles.sudoku.cells import (
    PUZZLE_LENGTHS,
    WIDEST_ROW,
    Box,
    Found,
    Gap,
    Row,
    givens,
    is_number_or_date,
    read_cells,
    wrong_length,
)
from solvers.formats.puzzles.sudoku.lines import Kind, Lines, content_of
from solvers.problems.sudoku import LARGEST_GRID, SMALLEST_GRID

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
        """Whether a line is a row. A doubtful one must have the width of another row, and a symbol of theirs."""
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
        """Whether the rows that are held can be read now, since this line starts something else."""
        if len(self.lines) > 2 * _MOST_HELD:
            return True
        if not self.certain:
            return False
        last = self.certain[-1]
        is_row = self.takes_as_row(row, kind)
        changes_width = is_row and row.width != last.width
        if changes_width and max(row.width, last.width) > WIDEST_ROW:
            return True
        is_separated = row.gap is not Gap.NONE or not is_row
        if _is_title_of(row, self.certain[-SMALLEST_GRID:]) and is_whole(_tidied(self.rows())):
            return True
        if not (is_separated or changes_width or len(self.lines) > _MOST_HELD):
            return False

        rows = layout.by_position(self.rows())
        if layout.may_hide_blanks(rows):
            return False
        if changes_width and abs(row.width - last.width) > 3 and all(held.could_be_a_puzzle() for held in rows):
            return True
        if len(self.lines) > _MOST_HELD and layout.has_gap_after_each_grid(rows):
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
    return layout.trimmed(layout.by_position(rows))


def _paragraphs(rows: list[Row]) -> list[list[Row]]:
    paragraphs: list[list[Row]] = []
    for row in rows:
        if not paragraphs or row.gap is Gap.EMPTY:
            paragraphs.append([])
        paragraphs[-1].append(row)
    return paragraphs


def _is_full_height(rows: list[Row]) -> bool:
    """Whether there are as many rows as whole grids have, even if one of them is damaged."""
    width = _usual_width(rows)
    damaged = [row for row in rows if row.width != width]
    return width >= SMALLEST_GRID and len(rows) % width == 0 and len(damaged) <= 1 and rows[0].width == width


def _can_end_at(gap: Gap, rows: list[Row]) -> bool:
    """Whether this gap can end the rows. A kind of gap that also stands between them may not."""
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
    if row.text.strip().isdecimal() and abs(row.width - _usual_width(below)) == 1:
        return is_whole(below)  # or else it is a first row with a cell too few or too many
    if _is_title_alone(row):
        return True
    return below[0].width != row.width and (below[0].gap is Gap.NONE or "0" not in row.text)


def _is_title_of(row: Row, grid: list[Row]) -> bool:
    if not is_number_or_date(row):
        return False
    if layout.may_hide_blanks([row, *grid]):
        return False
    if row.width != _usual_width(grid) or row.width < SMALLEST_GRID:
        return True
    # It is as wide as a row, as a year is above a 4x4 grid. Then it must be written unlike them.
    others = grid[:SMALLEST_GRID]
    if isinstance(row.cells, str) and not any(isinstance(other.cells, str) for other in others):
        return True
    written_alike = all(other.text.strip().isdecimal() for other in others)
    return _is_year(row) and (max(row.cells) > "4" or not written_alike)


def _is_title_alone(row: Row) -> bool:
    """Whether a number with no grid below it is a title. It is, unless it could be the only row left of a grid."""
    if row.width < SMALLEST_GRID or _is_year(row):
        return True
    if not is_number_or_date(row):
        return False
    return not row.text.strip().isdecimal() or row.repeats_a_digit() or int(max(row.cells)) > row.width


def _is_year(row: Row) -> bool:
    return row.width == SMALLEST_GRID and bool(_YEAR.fullmatch(row.text))


def _usual_width(rows: list[Row]) -> int:
    [(width, _)] = Counter(row.width for row in rows).most_common(1)
    return width


def is_whole(rows: list[Row]) -> bool:
    """Whether the rows make a whole number of square grids."""
    if not rows or rows[0].width < SMALLEST_GRID or len(rows) % rows[0].width:
        return False
    return all(row.width == rows[0].width for row in rows)


def read_block(rows: list[Row], box: Box) -> Iterator[Found]:
    """The puzzles of rows that belong together, or the reason why they make none."""
    if not rows:
        return
    if not is_whole(rows):
        yield from _read_rest(rows, box)
        return
    size = rows[0].width
    grids = [rows[start : start + size] for start in range(0, len(rows), size)]
    if len(rows) > SMALLEST_GRID and layout.may_hide_blanks(rows):
        yield rows[0].number, InputError(layout.NO_COLUMNS)
    elif stray := next(filter(None, map(layout.stray_row, grids)), None):
        yield stray.number, InputError("this line is not separated as the rows beside it are; start a title with #")
    elif _are_out_of_step(grids):
        yield from _read_rest(rows, box)
    else:
        for grid in layout.without_empty(grids):
            try:
                yield from _read_grid(grid, box)
            except InputError as error:
                yield grid[0].number, error


def _read_grid(grid: list[Row], box: Box) -> Iterator[Found]:
    if _are_puzzles(grid, box):
        yield from _read_each(grid, box)
        return
    if len(grid) > WIDEST_ROW:
        raise InputError(f"this grid is {len(grid)}x{len(grid)}, and the limit is {LARGEST_GRID}x{LARGEST_GRID}")
    grid = layout.without_labels(grid)
    if box is None:
        layout.check_margin(grid)
        box = layout.shown_box(grid)
    cells = [cell for row in grid for cell in row.cells]
    yield from read_cells(cells, box, [row.number for row in grid])


def _are_puzzles(square: list[Row], box: Box) -> bool:
    """Sixteen lines of sixteen cells, none above 4: are they one grid, or sixteen 4x4 puzzles? So too for 36."""
    size = len(square)
    if not all(row.could_be_a_puzzle() for row in square):
        return _are_mostly_puzzles(square)
    if box:
        return box[0] * box[1] != size
    if any(row.repeats_a_digit() for row in square):
        return True
    small = isqrt(size)
    if size > LARGEST_GRID:
        raise InputError(
            f"this could be {size} puzzles of {small}x{small}, or one {size}x{size} grid, which is past the limit of "
            f"{LARGEST_GRID}x{LARGEST_GRID}; for the first, give the box"
        )
    if any(givens(row.cells, small) for row in square):
        raise InputError("this could be one 16x16 grid or sixteen 4x4 puzzles; give the box as 4x4 or 2x2")
    return False


def _are_mostly_puzzles(rows: list[Row]) -> bool:
    """Whether these are puzzles on one line each, of which some are damaged."""
    puzzles = [row for row in rows if row.could_be_a_puzzle() and row.repeats_a_digit()]
    return 2 * len(puzzles) >= len(rows)


def _read_rest(rows: list[Row], box: Box) -> Iterator[Found]:
    """Lines that make no grid: puzzles on one line each, or else an error."""
    if rows[0].width > WIDEST_ROW or all(row.could_be_a_puzzle() for row in rows) or _are_mostly_puzzles(rows):
        yield from _read_each(rows, box)
    else:
        yield _fault(rows)


def _read_each(rows: list[Row], box: Box) -> Iterator[Found]:
    for row in rows:
        if row.width in PUZZLE_LENGTHS:
            yield from read_cells(row.cells, box, [row.number])
        elif any(row.cells):
            yield row.number, wrong_length(row.width)


def _fault(rows: list[Row]) -> Found:
    """Why these rows are not a whole number of grids."""
    if layout.may_hide_blanks(rows):
        return rows[0].number, InputError(layout.NO_COLUMNS)
    width = _usual_width(rows)
    for row in rows:
        if row.width != width:
            return row.number, InputError(f"this row has {row.width} cells, but others have {width}")
    height = len(rows)
    if height % max(width, 1) == 0 and width >= SMALLEST_GRID:
        height = next(at for at, row in enumerate(rows) if row.gap is Gap.EMPTY and at)  # a later grid makes up for it
    counted = "1 row" if height == 1 else f"{height} rows"
    return rows[0].number, InputError(f"the grid that starts here has {counted} of {width} cells")


def _are_out_of_step(grids: list[list[Row]]) -> bool:
    """Whether empty lines cut the grids at odd places, as when one has a row too few and the next a row too many."""
    cuts = {_empty_lines(grid) for grid in grids}
    size = len(grids[0])
    return len(cuts) > 1 and any(cut and (size % cut[0] or cut != tuple(range(cut[0], size, cut[0]))) for cut in cuts)


def _empty_lines(grid: list[Row]) -> tuple[int, ...]:
    """The rows that have an empty line above them, within a grid."""
    return tuple(at for at, row in enumerate(grid) if at and row.gap is Gap.EMPTY)
