"""The form with one puzzle to a line. A name, a count, a comment or the solution may stand beside it."""

import re
from collections.abc import Iterator, Sequence
from math import isqrt

from solvers.errors import InputError
from solvers.formats.bundle import BOX
from solvers.formats.instance import Note
from solvers.formats.puzzles.sudoku import plain
from solvers.formats.puzzles.sudoku.fields import (
    GRID_MARK,
    broken_grids,
    broken_small_grids,
    foreign_grids,
    has_spaced_puzzle,
    without,
)
from solvers.formats.puzzles.sudoku.lines import LONGEST_PUZZLE, Content, Kind, Lines, content_of
from solvers.formats.puzzles.sudoku.rows import PUZZLE_LENGTHS, split_row
from solvers.formats.puzzles.sudoku.symbols import Box, Found, has_blanks, read_cells, strangers, wrong_length
from solvers.problems.sudoku import LARGEST_GRID

MISSING = "this line has a solution, but its puzzle is missing"
ROUNDED = re.compile(r"\b\d(?:[.,]\d+)?[Ee]\+\d\d+")  # what a spreadsheet makes of a long row of figures

_EMPTY_FIELD_BEFORE = re.compile(rf'(?:^|[,;])\s*(?:"")?\s*[,;][\s"]*{GRID_MARK}')
_SEPARATORS = re.compile(r'[,;|\t"]')


def read(lines: Lines, box: Box) -> Iterator[Found | plain.Stretch]:
    previous = ""
    for number, line in lines:
        content = content_of(line)
        if _is_bare(content):
            yield from read_cells(content.grids[0], box, [number])
        elif content.kind is Kind.PUZZLE:
            yield from read_line(number, content, box)
        elif _is_empty_record(line, previous):
            continue
        else:
            lines.put_back((number, line))
            return
        previous = line
        if box in (None, BOX):
            previous = yield from plain.read(lines, line)


def read_line(number: int, content: Content, box: Box) -> Iterator[Found]:
    """The puzzle on a line. Every long field must be that puzzle or a solution."""
    try:
        puzzle = _puzzle(content)
    except InputError as error:
        yield number, error
        return
    if not _is_bare(content) and not has_blanks(puzzle):
        yield number, Note("the grid has no blanks; if it is a solution, its puzzle was not found")
    yield from read_cells(puzzle, box, [number])


def unreadable(field: str) -> InputError:
    """Why a field that stands where a puzzle should is none."""
    if ROUNDED.search(field):
        return InputError(f"a spreadsheet has rounded the puzzle to {field.strip()}; format its column as text")
    if len(field) in PUZZLE_LENGTHS:
        return InputError("a field is as long as a puzzle, but is not written in digits and one kind of blank")
    return wrong_length(len(field))


def _puzzle(content: Content) -> Sequence[str]:
    grids = content.grids
    if _is_bare(content):
        return grids[0]
    if len(content.text) > LONGEST_PUZZLE:
        raise InputError(f"the line is too long for a Sudoku, which has at most {LARGEST_GRID} rows")
    rest = without(grids, content.text)
    broken = broken_grids(rest)
    puzzles = list(filter(has_blanks, grids))
    if puzzles:
        # A damaged solution does no harm.
        if len(puzzles) > 1 or any(map(has_blanks, broken)):
            raise InputError("there is more than one puzzle on this line; put each on its own")
        return puzzles[0]
    if broken and len(broken[0]) in PUZZLE_LENGTHS:
        return broken[0]  # reading its cells will name the one that is wrong
    if suspects := [*broken, *foreign_grids(rest), *broken_small_grids(rest), *ROUNDED.findall(rest)]:
        raise unreadable(suspects[0])
    if _has_traces_of_a_puzzle(rest, len(grids[0])):
        raise InputError("this line has a solution, and beside it what seems a damaged or spaced puzzle")
    if _EMPTY_FIELD_BEFORE.search(rest):
        raise InputError(MISSING)
    return grids[0]


def _is_bare(content: Content) -> bool:
    """Whether the line is one grid and nothing else. One with separated cells always is."""
    grids = content.grids
    return len(grids) == 1 and (not isinstance(grids[0], str) or len(grids[0]) == len(content.text.strip()))


def _has_traces_of_a_puzzle(rest: str, cells: int) -> bool:
    """Whether what stands beside a full grid could be a puzzle, in a shape that was not recognised."""
    rest = rest.replace(GRID_MARK, ",")
    long_fields = [field for field in _SEPARATORS.split(rest) if 4 * len(field.strip()) >= 3 * cells]
    rows = [split_row(field) for field in long_fields]
    if split_row(rest).width >= cells:
        rows.append(split_row(rest))
    for row in rows:
        other_symbols = strangers(row.cells, isqrt(cells)).keys() - set("[]/")
        if len(other_symbols) <= 1:
            return True
    return has_spaced_puzzle(rest)


def _is_empty_record(line: str, previous: str) -> bool:
    """Whether a line is a spreadsheet's empty row under these puzzles, and not a blank row of a grid."""
    if line.strip(' ,;\t"'):
        return False
    return not line.strip(" ") or any(0 < line.count(mark) == previous.count(mark) for mark in ",;\t")
