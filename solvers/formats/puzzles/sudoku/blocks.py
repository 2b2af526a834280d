"""From a block of rows to its puzzles, or to the reason why it makes none."""

from collections import Counter
from collections.abc import Iterator
from math import isqrt

from solvers.errors import InputError
from solvers.formats.puzzles.sudoku import drawings, spreadsheets
from solvers.formats.puzzles.sudoku.rows import PUZZLE_LENGTHS, WIDEST_ROW, Gap, Row
from solvers.formats.puzzles.sudoku.symbols import Box, Found, givens, read_cells, wrong_length
from solvers.problems.sudoku import LARGEST_GRID, SMALLEST_GRID


def usual_width(rows: list[Row]) -> int:
    [(width, _)] = Counter(row.width for row in rows).most_common(1)
    return width


def is_whole(rows: list[Row]) -> bool:
    """Whether the rows make a whole number of square grids."""
    if not rows or rows[0].width < SMALLEST_GRID or len(rows) % rows[0].width:
        return False
    return all(row.width == rows[0].width for row in rows)


def read_block(rows: list[Row], box: Box) -> Iterator[Found]:
    if not rows:
        return
    if not is_whole(rows):
        yield from _read_rest(rows, box)
        return
    size = rows[0].width
    grids = [rows[start : start + size] for start in range(0, len(rows), size)]
    if len(rows) > SMALLEST_GRID and drawings.may_hide_blanks(rows):
        yield rows[0].number, InputError(drawings.NO_COLUMNS)
    elif stray := next(filter(None, map(spreadsheets.stray_row, grids)), None):
        yield stray.number, InputError("this line is not separated as the rows beside it are; start a title with #")
    elif _are_out_of_step(grids):
        yield from _read_rest(rows, box)
    else:
        for grid in spreadsheets.without_empty(grids):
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
    grid = spreadsheets.without_labels(grid)
    if box is None:
        spreadsheets.check_margin(grid)
        box = drawings.shown_box(grid)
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
    if drawings.may_hide_blanks(rows):
        return rows[0].number, InputError(drawings.NO_COLUMNS)
    width = usual_width(rows)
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
