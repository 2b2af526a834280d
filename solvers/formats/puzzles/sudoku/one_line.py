"""The forms with one puzzle to a line: a table with a header, or plain lines.

A name, a count, a comment or the solution may stand beside a puzzle.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from math import isqrt
from typing import TypeAlias

from solvers.errors import InputError
from solvers.formats.bundle import BOX, cells_of_page
from solvers.formats.instance import Note
from solvers.formats.puzzles.sudoku.cells import (
    PUZZLE_LENGTHS,
    WORD,
    Box,
    Found,
    has_blanks,
    read_cells,
    split_row,
    strangers,
    wrong_length,
)
from solvers.formats.puzzles.sudoku.lines import (
    GRID_MARK,
    LONGEST_PUZZLE,
    SHORTEST_PUZZLE,
    Content,
    Kind,
    Lines,
    broken_grids,
    broken_small_grids,
    content_of,
    foreign_grids,
    has_spaced_puzzle,
    is_whole_grid,
    without,
    without_serial_numbers,
)
from solvers.problems.sudoku import LARGEST_GRID

_MISSING = "this line has a solution, but its puzzle is missing"
_ROUNDED = re.compile(r"\b \d (?: [.,]\d+ )? [Ee] \+ \d\d+", re.VERBOSE)  # a spreadsheet rounds a puzzle to 2.3E+79

_EMPTY_FIELD_BEFORE = re.compile(
    rf"""
    (?: ^ | [,;] ) \s* (?: "" )? \s* [,;]  # an empty field,
    [\s"]* {GRID_MARK}                     # and then a grid
    """,
    re.VERBOSE,
)
_SEPARATORS = re.compile(r'[,;|\t"]')

PlainLines: TypeAlias = tuple[int, bytes]  # the number of the first, and the cells of their 9x9 puzzles end to end

PUZZLE_NAME = re.compile(r"\s*(puzzles?|board|grid|quiz(zes)?|givens|clues|question|sudoku)\s*", re.IGNORECASE)
SOLUTION_NAME = re.compile(r"solution|solved|answer", re.IGNORECASE)

_DELIMITERS = ",;\t|"
_LOOK_AHEAD = 20  # lines, from a header to its first puzzle
_LONGEST_NAME = 80  # characters
_GAPS = (Kind.EMPTY, Kind.COMMENT, Kind.RULE)


def read(lines: Lines, box: Box) -> Iterator[Found | PlainLines]:
    """The puzzles up to the next line of another form. Pages of plain lines are taken whole, for speed."""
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
        while box in (None, BOX) and (page := lines.next_page()):
            if cells := cells_of_page(page.text):
                yield page.number, cells
                previous = page.text.rpartition("\n")[2]
            else:
                lines.put_back(*page.lines())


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


def _unreadable(field: str) -> InputError:
    """Why a field that stands where a puzzle should is none."""
    if _ROUNDED.search(field):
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
    if suspects := [*broken, *foreign_grids(rest), *broken_small_grids(rest), *_ROUNDED.findall(rest)]:
        raise _unreadable(suspects[0])
    if _has_traces_of_a_puzzle(rest, len(grids[0])):
        raise InputError("this line has a solution, and beside it what seems a damaged or spaced puzzle")
    if _EMPTY_FIELD_BEFORE.search(rest):
        raise InputError(_MISSING)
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


def table_delimiter(lines: Lines) -> str | None:
    """The table's delimiter, if the next line is a header: names, above a puzzle's row with as many fields."""
    following = lines.ahead(_LOOK_AHEAD)
    header = next(following)
    delimiter = max(_DELIMITERS, key=header.count)
    names = _fields(header, delimiter)
    if _filled(names) < 2 or any(len(name) > _LONGEST_NAME or _grid_in(name) for name in names):
        return None
    for line in following:
        fields = _fields(line, delimiter)
        kind = content_of(line).kind
        if kind in _GAPS or not _filled(fields):
            continue
        if len(fields) != len(names):
            return None
        if kind is Kind.PUZZLE or any(map(_grid_in, fields)) or _ROUNDED.search(line):
            return delimiter
        if kind is not Kind.TEXT:
            return None
    return None


def read_table(lines: Lines, box: Box, delimiter: str) -> Iterator[Found]:
    """The puzzles under the header that comes next, up to a line that does not fit the table."""
    _, header = next(lines)
    table = _Table(_fields(header, delimiter), box)
    for number, line in lines:
        fields = _fields(line, delimiter)
        fits = len(fields) == len(table.names)
        if fits and (puzzle := table.puzzle_among(fields)) and not _is_of_another_kind(line):
            yield from read_cells(puzzle, box, [number])
            continue
        content = content_of(line)
        is_gap = content.kind in _GAPS and (fits or not content.row)
        if is_gap or (fits and not _filled(fields)):
            continue
        if fits and content.kind in (Kind.PUZZLE, Kind.TEXT) and not table.is_header(fields):
            yield from table.read_odd_row(number, line, fields)
        else:
            lines.put_back((number, line))
            return


class _Table:
    """What is known of the columns: from their names at first, and then from where the puzzles were."""

    def __init__(self, names: list[str], box: Box) -> None:
        self.names = names
        self._box = box
        self._solutions = {column for column, name in enumerate(names) if SOLUTION_NAME.search(name)}
        named = [column for column, name in enumerate(names) if PUZZLE_NAME.fullmatch(name)]
        self._puzzles = named[0] if len(named) == 1 else None

    def is_header(self, fields: list[str]) -> bool:
        return fields == self.names or any(map(PUZZLE_NAME.fullmatch, fields))

    def puzzle_among(self, fields: list[str]) -> str | None:
        """The row's puzzle, if it has just one, and no other long field is in doubt."""
        grids = {}
        for column, field in enumerate(fields):
            if len(field) < SHORTEST_PUZZLE or column in self._solutions:
                continue
            if grid := _grid_in(field):
                grids[grid] = column
            elif broken_grids(field):
                return None
        if len(grids) == 1 and self._puzzles in grids.values():
            return next(iter(grids))
        puzzles = [grid for grid in without_serial_numbers(list(grids)) if has_blanks(grid)]
        if len(puzzles) != 1:
            return None
        self._puzzles = grids[puzzles[0]]
        return puzzles[0]

    def read_odd_row(self, number: int, line: str, fields: list[str]) -> Iterator[Found]:
        """Read a row whose puzzle is damaged or missing, without ever taking its solution for the puzzle."""
        content = content_of(line)
        field = "" if self._puzzles is None else fields[self._puzzles]
        cells = split_row(field).cells
        has_puzzle = any(map(has_blanks, content.grids))
        if content.kind is Kind.PUZZLE and (self._puzzles is None or (has_puzzle and field.strip())):
            yield from read_line(number, content, self._box)
        elif len(cells) in PUZZLE_LENGTHS and content_of(field).kind is not Kind.TEXT:
            yield from read_cells(cells, self._box, [number])
        elif field.strip() and (content.kind is Kind.PUZZLE or not WORD.search(field)):
            yield number, _unreadable(field)
        elif content.kind is Kind.PUZZLE:
            yield number, InputError(_MISSING)
        elif _filled(fields) > 1:
            yield number, Note("this row of the table has no puzzle")


def _fields(line: str, delimiter: str) -> list[str]:
    if '"' not in line or len(line) > LONGEST_PUZZLE:
        return line.split(delimiter)
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=f'{delimiter} "' in line))


def _grid_in(field: str) -> str | None:
    """The field if it is a whole grid. Spaces around it are padding, or else blanks."""
    for grid in (field.strip(), field):
        if is_whole_grid(grid) and grid.strip(" -"):
            return grid
    return None


def _filled(fields: list[str]) -> int:
    return sum(bool(field.strip()) for field in fields)


def _is_of_another_kind(line: str) -> bool:
    """Whether a line that would fit the table is commented out, or is a list."""
    may_be = line.lstrip(' "').startswith(("#", "%", "//", "[", "{"))
    return may_be and content_of(line).kind in (Kind.COMMENT, Kind.LIST)
