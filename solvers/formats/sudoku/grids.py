"""Rows into grids. A run of rows is held until it ends, so that a stray row cannot shift a puzzle."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from solvers.errors import InputError
from solvers.formats.instance import Note
from solvers.formats.sudoku.lines import Gap
from solvers.formats.sudoku.rows import Row
from solvers.formats.sudoku.symbols import BadCell, puzzle_from
from solvers.problems.sudoku import SMALLEST_GRID, Sudoku

Found: TypeAlias = tuple[int, Sudoku | Note | InputError]  # with its line
Box: TypeAlias = tuple[int, int] | None

_USUAL_SIZES = (4, 6, 9, 12, 16, 25)
_MOST_HELD = 2000  # rows; a longer run of grids with nothing between them is passed on as it comes


@dataclass
class _Line:
    number: int
    cells: Sequence[str]
    group: int | None
    gap_before: Gap | None
    damage: InputError | None = None


class GridCollector:
    def __init__(self, box: Box) -> None:
        self._box = box
        self._run: list[_Line] = []
        self._gap: Gap | None = None

    def add(self, number: int, row: Row) -> Iterator[Found]:
        if self._is_whole() and (len(self._run) > _MOST_HELD or len(row.cells) != len(self._run[0].cells)):
            yield from self.finish()
        self._run.append(_Line(number, row.cells, row.group, self._gap))
        self._gap = None

    def damaged(self, number: int, error: InputError) -> Iterator[Found]:
        self._run.append(_Line(number, (), None, self._gap, error))
        self._gap = None
        if len(self._run) > 2 * _MOST_HELD:
            yield from self.finish()

    def gap(self, gap: Gap) -> Iterator[Found]:
        self._gap = Gap.RULE if self._gap is Gap.RULE else gap
        if self._is_whole():
            yield from self.finish()

    def finish(self) -> Iterator[Found]:
        if not self._run:
            return
        run, self._run = self._run, []
        if _fault(_trimmed(run)) is None:
            yield from _grids(_trimmed(run), self._box)
            return
        # Something is wrong. Rescue the grids that stand whole between empty lines, and report the rest.
        broken: list[_Line] = []
        starts = [at for at, line in enumerate(run) if at == 0 or line.gap_before is Gap.EMPTY]
        for start, stop in zip(starts, [*starts[1:], len(run)], strict=True):
            if _fault(run[start:stop]) is None:
                yield from _rest(broken, self._box)
                yield from _grids(run[start:stop], self._box)
                broken = []
            else:
                broken += run[start:stop]
        yield from _rest(broken, self._box)

    def _is_whole(self) -> bool:
        width = len(self._run[0].cells) if self._run else 0
        return width > 0 and len(self._run) % width == 0


def _fault(run: list[_Line]) -> Found | None:
    """Why these rows are not a whole number of grids."""
    for line in run:
        if line.damage:
            return line.number, line.damage
    width = Counter(len(line.cells) for line in run).most_common(1)[0][0]
    for line in run:
        if len(line.cells) != width:
            return line.number, InputError(f"this row has {len(line.cells)} cells, but others have {width}")
    if len(run) % width:
        rows = f"{len(run)} row{'s' * (len(run) > 1)}"
        return run[0].number, InputError(f"the grid that starts here has {rows} of {width} cells")
    return None


def _rest(run: list[_Line], box: Box) -> Iterator[Found]:
    """Lines that make no grid: 4x4 puzzles on one line each, or else errors."""
    rows = [line for line in run if not line.damage]
    if all(map(_could_be_small_puzzle, rows)):
        for line in run:
            for found in [line.damage] if line.damage else puzzle_from(line.cells, box):
                yield line.number, found
    elif len(rows) < len(run):
        yield from ((line.number, line.damage) for line in run if line.damage)
    elif fault := _fault(run):
        yield fault
    else:
        yield from _grids(run, box)


def _could_be_small_puzzle(line: _Line) -> bool:
    return len(line.cells) == SMALLEST_GRID**2 and all(cell in "01234" or not cell.strip("._*") for cell in line.cells)


def _trimmed(run: list[_Line]) -> list[_Line]:
    """Without the empty rows and outer columns that spreadsheets add, if only that makes whole grids."""
    if _fault(run) is None or len({len(line.cells) for line in run}) > 1 or any(line.damage for line in run):
        return run
    width = len(run[0].cells)
    filled = [column for column in range(width) if any(line.cells[column] for line in run)]
    for rows in (run, [line for line in run if any(line.cells)]):
        options = [
            [replace(line, cells=line.cells[left:right]) for line in rows]
            for left in range(min(filled, default=0) + 1)
            for right in range(max(filled, default=width) + 1, width + 1)
            if right - left >= SMALLEST_GRID and rows and len(rows) % (right - left) == 0
        ]
        # A grid that has lost a row, and whose last column is blank, must not pass for a smaller one.
        options = [
            option
            for option in options
            if len(option[0].cells) == width
            or (width not in _USUAL_SIZES and len(option[0].cells) in _USUAL_SIZES)
            or all(all(line.cells) for line in option)
        ]
        if options and (len(options) == 1 or len(options[0][0].cells) == len(rows) == filled[-1] + 1):
            return options[0]
    return run


def _grids(run: list[_Line], box: Box) -> Iterator[Found]:
    size = len(run[0].cells)
    for start in range(0, len(run), size):
        grid = _without_labels(run[start : start + size])
        first = grid[0].number
        try:
            if all(map(_could_be_small_puzzle, grid)) and _are_small_puzzles(grid, box):
                yield from _rest(grid, box)
                continue
            if len(grid) == 10 and not box and not any(grid[-1].cells) and not any(line.cells[-1] for line in grid):
                raise InputError("is this 10x10, or 9x9 with an empty row and column? Give the box")
            shown = _shown_box(grid) if box is None else None
        except InputError as error:
            yield first, error
            continue
        for found in puzzle_from([cell for line in grid for cell in line.cells], box or shown):
            yield grid[found.row].number if isinstance(found, BadCell) else first, found


def _without_labels(grid: list[_Line]) -> list[_Line]:
    """A spreadsheet may number the rows and the columns. As givens, those would clash in the first box."""
    for origin in (0, 1):
        labels = ["", *map(str, range(origin, origin + len(grid) - 1))]
        if list(grid[0].cells) == labels == [line.cells[0] for line in grid]:
            return [replace(line, cells=line.cells[1:]) for line in grid[1:]]
    return grid


def _are_small_puzzles(grid: list[_Line], box: Box) -> bool:
    """Sixteen lines of sixteen cells, none above 4: sixteen 4x4 puzzles, or one 16x16?"""
    if box:
        return box[0] * box[1] == SMALLEST_GRID
    givens = [[cell for cell in line.cells if cell.strip("0._*")] for line in grid]
    if any(len(set(row)) < len(row) for row in givens):
        return True
    if any(givens):
        raise InputError("this could be one 16x16 grid or sixteen 4x4 puzzles; give the box as 4x4 or 2x2")
    return False


def _shown_box(grid: list[_Line]) -> Box:
    """The box shape that the grid's bars, spacing, rules and empty lines show, if any."""
    size = len(grid)
    widths = {line.group for line in grid}
    width = widths.pop() if len(widths) == 1 else None

    def height_from(*kinds: Gap) -> int | None:
        gaps = [row for row, line in enumerate(grid) if row and line.gap_before in kinds]
        regular = gaps and gaps[0] > 1 and size % gaps[0] == 0 and gaps == list(range(gaps[0], size, gaps[0]))
        return gaps[0] if regular else None

    ruled = height_from(Gap.RULE)
    if width and ruled and width * ruled != size:
        raise InputError(f"the rules show boxes of {ruled}x{width}, which do not fit a {size}x{size} grid")
    if width:
        return size // width, width
    height = ruled or height_from(Gap.EMPTY)
    return (height, size // height) if height else None
