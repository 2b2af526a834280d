"""The form of a table: a header, and under it one puzzle to a row, in a column of its own."""

import csv
import re
from collections.abc import Iterator

from solvers.errors import InputError
from solvers.formats.instance import Note
from solvers.formats.puzzles.sudoku import one_line
from solvers.formats.puzzles.sudoku.fields import SHORTEST_PUZZLE, broken_grids, is_whole_grid, without_serial_numbers
from solvers.formats.puzzles.sudoku.lines import LONGEST_PUZZLE, Kind, Lines, content_of
from solvers.formats.puzzles.sudoku.rows import PUZZLE_LENGTHS, WORD, split_row
from solvers.formats.puzzles.sudoku.symbols import Box, Found, has_blanks, read_cells

PUZZLE_NAME = re.compile(r"\s*(puzzles?|board|grid|quiz(zes)?|givens|clues|question|sudoku)\s*", re.IGNORECASE)
SOLUTION_NAME = re.compile(r"solution|solved|answer", re.IGNORECASE)

_DELIMITERS = ",;\t|"
_LOOK_AHEAD = 20  # lines, from a header to its first puzzle
_LONGEST_NAME = 80  # characters
_GAPS = (Kind.EMPTY, Kind.COMMENT, Kind.RULE)


def delimiter_of(lines: Lines) -> str | None:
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
        if kind is Kind.PUZZLE or any(map(_grid_in, fields)) or one_line.ROUNDED.search(line):
            return delimiter
        if kind is not Kind.TEXT:
            return None
    return None


def read(lines: Lines, box: Box, delimiter: str) -> Iterator[Found]:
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
        """A row with no puzzle as it should be. Its solution must never be taken for one."""
        content = content_of(line)
        field = "" if self._puzzles is None else fields[self._puzzles]
        cells = split_row(field).cells
        has_puzzle = any(map(has_blanks, content.grids))
        if content.kind is Kind.PUZZLE and (self._puzzles is None or (has_puzzle and field.strip())):
            yield from one_line.read_line(number, content, self._box)
        elif len(cells) in PUZZLE_LENGTHS and content_of(field).kind is not Kind.TEXT:
            yield from read_cells(cells, self._box, [number])
        elif field.strip() and (content.kind is Kind.PUZZLE or not WORD.search(field)):
            yield number, one_line.unreadable(field)
        elif content.kind is Kind.PUZZLE:
            yield number, InputError(one_line.MISSING)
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
