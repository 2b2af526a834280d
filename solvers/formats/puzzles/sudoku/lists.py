"""The form of a nested list, in JSON, Python, C or Java."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from solvers.errors import InputError
from solvers.formats.files import LARGEST_DOCUMENT
from solvers.formats.puzzles.nested_lists import LIST_START, brackets_left_open, parse_list
from solvers.formats.puzzles.sudoku import one_line
from solvers.formats.puzzles.sudoku.cells import WIDEST_ROW, Box, Found, Row
from solvers.formats.puzzles.sudoku.grids import is_whole, read_block
from solvers.formats.puzzles.sudoku.layout import by_position
from solvers.formats.puzzles.sudoku.lines import Kind, Lines, cells_of, content_of
from solvers.formats.puzzles.sudoku.one_line import PUZZLE_NAME, SOLUTION_NAME
from solvers.formats.ranges import parse_shape
from solvers.problems.sudoku import Sudoku
from solvers.validation import as_integers

_FEWEST_CELLS = 12  # of a value that was meant as a puzzle: a 4x4 grid that has lost a row


def read(lines: Lines, box: Box) -> Iterator[Found]:
    """The puzzles of the list that starts on the next line."""
    number, first = next(lines)
    try:
        value = parse_list(_to_closing_bracket(first, lines))
        yield from _ListReader(number, box).puzzles(value)
    except InputError as error:
        yield number, error
    except RecursionError:
        yield number, InputError("the list is nested too deeply")


def _to_closing_bracket(first: str, lines: Lines) -> str:
    following: list[tuple[int, str]] = []
    depth = brackets_left_open(LIST_START.sub("", first, count=1))
    size = len(first)
    while depth > 0 and size < LARGEST_DOCUMENT and (line := next(lines, None)):
        following.append(line)
        depth += brackets_left_open(line[1])
        size += len(line[1])
    if depth <= 0:
        return "\n".join([first, *(text for _, text in following)])
    if size >= LARGEST_DOCUMENT:
        raise InputError(f"the list is longer than {LARGEST_DOCUMENT:,} characters, the limit")
    # Whatever follows an empty line may be other puzzles.
    gap = next((at for at, (_, text) in enumerate(following) if not text.strip()), len(following))
    lines.put_back(*following[gap:])
    raise InputError("the list that starts here is never closed")


class _ListReader:
    """Reads the values of the list that starts on one line."""

    def __init__(self, number: int, box: Box) -> None:
        self._number = number
        self._box = box

    def puzzles(self, value: Any) -> Iterator[Found]:
        """A value is a puzzle, a list of its rows, a list of puzzles, or an object that holds one of those."""
        if isinstance(value, dict):
            yield from _ListReader(self._number, self._box_in(value))._under_a_key(value)
        elif row := self._row(value):
            yield from read_block([row], self._box)
        elif isinstance(value, str):
            content = content_of(value)
            if content.kind is not Kind.PUZZLE:
                raise InputError(f"{value[:40]!r} is not a row or a puzzle")
            yield from one_line.read_line(self._number, content, self._box)
        elif not isinstance(value, list | tuple) or not value:
            raise InputError("expected a list of rows, each a list of cells")
        else:
            yield from self._items(value)

    def _items(self, items: Any) -> Iterator[Found]:
        rows = [row for item in items if (row := self._row(item))]
        if len(rows) == len(items):
            yield from self._grid(rows)
            return
        for item in items:
            try:
                yield from self.puzzles(item)
            except InputError as error:
                yield self._number, error

    def _grid(self, rows: list[Row]) -> Iterator[Found]:
        rows = by_position(rows)
        is_square = is_whole(rows) and len(rows) == rows[0].width
        are_puzzles = rows[0].width > WIDEST_ROW or all(row.could_be_a_puzzle() for row in rows)
        if not is_square and not are_puzzles:
            width = next((row.width for row in rows if row.width != len(rows)), len(rows))
            raise InputError(f"the list has {len(rows)} rows, but one has {width} cells")
        if is_square or rows[0].width <= WIDEST_ROW:
            yield from read_block(rows, self._box)
        else:
            for row in rows:
                yield from read_block([row], self._box)

    def _row(self, value: Any) -> Row | None:
        """The value as a row of cells, which may be long enough to be a whole puzzle."""
        if isinstance(value, str):
            row = content_of(value).row
            return replace(row, number=self._number) if row else None
        if isinstance(value, list | tuple) and (cells := cells_of(value)):
            return Row("", cells, number=self._number)
        return None

    def _box_in(self, entries: dict[Any, Any]) -> Box:
        """The shape of the boxes, which an object may give as "3x2" or [3, 2]."""
        given = entries.get("box")
        shape = parse_shape(given) if isinstance(given, str) else as_integers(given)
        if shape is None or len(shape) != 2:
            return self._box
        height, width = shape
        if self._box not in (None, (height, width)):
            raise InputError(f"the object has boxes of {height}x{width}, but another shape was given")
        return height, width

    def _under_a_key(self, entries: dict[Any, Any]) -> Iterator[Found]:
        """The key's name tells where the puzzle is. Failing that, it is the only grid there that has blanks."""
        named = [value for key, value in entries.items() if PUZZLE_NAME.fullmatch(str(key))]
        if len(named) == 1 and isinstance(named[0], list | tuple | dict):
            yield from self.puzzles(named[0])
            return
        grids = {key: value for key, value in entries.items() if _cells_in(value) >= _FEWEST_CELLS}
        candidates = [value for key, value in grids.items() if PUZZLE_NAME.fullmatch(str(key))]
        if not candidates:
            candidates = [value for key, value in grids.items() if not SOLUTION_NAME.search(str(key))]
        if len(candidates) > 1:
            candidates = [value for value in candidates if not self._is_solved(value)]
        if len(candidates) != 1:
            raise InputError('an object must have its puzzle under one key, such as "puzzle"')
        yield from self.puzzles(candidates[0])

    def _is_solved(self, value: Any) -> bool:
        try:
            return all(isinstance(found, Sudoku) and all(found.cells) for _, found in self.puzzles(value))
        except InputError:
            return False


def _cells_in(value: Any) -> int:
    """How many cells a value holds, at any depth. A name or a note holds none."""
    if isinstance(value, dict):
        return sum(_cells_in(item) for item in value.values() if not isinstance(item, int | float))
    if isinstance(value, list | tuple):
        return sum(map(_cells_in, value))
    if not isinstance(value, str) or len(value) <= 2:
        return 1
    content = content_of(value)
    if content.kind is Kind.PUZZLE:
        return len(value)
    return content.row.width if content.row and ":" not in value else 0
