"""Sudoku from text. One file may hold passages of every form, and each form has its reader:

    one_line.py   one puzzle to a line, perhaps in a table with a header
    grids.py      one row to a line; layout.py says what their bars, rules and margins show
    lists.py      a nested list in JSON, Python, C or Java

They share lines.py, which says what a line is written as, and cells.py, which turns cells into a Sudoku.
What no form takes is a title, and is skipped here unless it holds the cells of a puzzle.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from solvers.errors import InputError
from solvers.formats.bundle import CELLS, Bundle, BundledReading
from solvers.formats.files import Page, TextFile, is_file
from solvers.formats.instance import Instance, Reading
from solvers.formats.puzzles.sudoku import grids, lists, one_line
from solvers.formats.puzzles.sudoku.cells import WIDEST_ROW, Box, Found, Row, is_number_or_date, is_row, split_row
from solvers.formats.puzzles.sudoku.lines import SECTION, SHORTEST_PUZZLE, Kind, Lines, content_of, has_spaced_puzzle
from solvers.formats.ranges import parse_shape
from solvers.problems.sudoku import LARGEST_GRID, SMALLEST_GRID, Sudoku, box_of

_EXTENSION = re.compile(r"\w\.(txt|csv|sdk|sdm|ss|json)$")

_WORDS = re.compile(
    r"""
    (?! ([^\W\d_]) \1+ (?![^\W\d_]) )  # one letter repeated is blanks, such as xxx
    [^\W\d_]{2,}                       # any other letters are a word
    | [:=()]
    """,
    re.VERBOSE,
)
_FEWEST_DIGITS = 36  # among words; fewer could be a few measurements
_OTHER_SECTIONS = {"state", "pencilmarks", "colours", "colors", "solution"}


def read(text: str, folder: Path, box: str | None = None) -> Reading:
    """The puzzles that `text` names, lazily: a path from `folder`, - for standard input, or a puzzle itself.

    `box` is the boxes' shape, such as 2x3. A broken puzzle is yielded as an error. Raises InputError for a bad `box`,
    and for a file that cannot be read or holds no puzzle.
    """
    for item in read_bundles(text, folder, box):
        if isinstance(item, Bundle):
            yield from item.instances()
        else:
            yield item


def read_bundles(text: str, folder: Path, box: str | None = None) -> BundledReading:
    """As `read`, but plain lines that follow each other come as one Bundle."""
    shape = _shape(box)
    if is_file(text, folder) or _looks_like_a_path(text):
        file = TextFile(text, folder)
        yield from _labelled(file.pages(), shape, file.name, Path(file.name).name)
    else:
        yield from _labelled(iter([Page(1, text.replace("/", "\n"))]), shape, "the puzzle", "puzzle")


def _shape(box: str | None) -> Box:
    if box is None:
        return None
    shape = parse_shape(box)
    if not shape:
        raise InputError(f"write the box as rows x columns, such as 2x3, not {box!r}")
    return box_of(shape[0] * shape[1], shape)


def _looks_like_a_path(text: str) -> bool:
    """Whether `text` was meant as a path, so that a misspelt one is reported as a missing file."""
    if len(text) < SHORTEST_PUZZLE or _EXTENSION.search(text):
        return True
    if len(text) > 200 or re.search(r"[\d.]{4}|[\n\[{]", text):
        return False
    return any(content_of(part).kind is Kind.TEXT for part in text.split("/"))


def _labelled(pages: Iterator[Page], box: Box, source: str, name: str) -> BundledReading:
    """Each puzzle labelled with its line, and each message with its file and line."""
    previous = None
    on_this_line = 0
    is_empty = True
    for number, found in _read_forms(Lines(pages), box):
        is_empty = False
        if isinstance(found, bytes):
            yield Bundle(name, [range(number, number + len(found) // CELLS)], found)
        elif not isinstance(found, Sudoku):
            yield type(found)(f"{source}:{number}: {found}")
        elif number == previous:
            on_this_line += 1
            yield Instance(f"{name}:{number} #{on_this_line}", found)
        else:
            previous = number
            on_this_line = 1
            yield Instance(f"{name}:{number}", found)
    if is_empty:
        raise InputError(f"{source}:1: no Sudoku found")


def _read_forms(lines: Lines, box: Box) -> Iterator[Found | one_line.PlainLines]:
    """Decide the form of each passage by its first line, and hand it to that form's reader."""
    titles = _Titles()
    empty_sheet: list[Found] = []
    is_only_text = True
    passage: Iterator[Found | one_line.PlainLines]
    while (line := next(lines.ahead(1), None)) is not None:
        content = content_of(line)
        if content.kind is Kind.SECTION:
            _skip_section(lines)
            continue
        if content.kind is Kind.LIST:
            passage = lists.read(lines, box)
        elif content.kind is Kind.PUZZLE:
            passage = one_line.read(lines, box)
        elif content.kind is not Kind.TEXT:
            passage = grids.read(lines, box, empty_sheet)
        elif delimiter := one_line.table_delimiter(lines):
            passage = one_line.read_table(lines, box, delimiter)
        else:
            number, _ = next(lines)
            yield from titles.skip(number, content.text)
            continue

        if first := next(passage, None):
            titles = _Titles()
            is_only_text = False
            yield first
            yield from passage
    if is_only_text:
        yield from empty_sheet  # a spreadsheet's empty rows are a puzzle only if it has no other


class _Titles:
    """The lines of text since the last puzzle. Before one is skipped, it is searched for the cells of a puzzle."""

    def __init__(self) -> None:
        self._squares: dict[int, list[int]] = defaultdict(list)  # lines, by how many characters they have
        self._rows: dict[int, list[int]] = defaultdict(list)  # lines with a row among their words, by its width

    def skip(self, number: int, text: str) -> Iterator[Found]:
        width = _widest_row_in(text)
        if width >= _FEWEST_DIGITS or has_spaced_puzzle(text):
            cause = "this line has the digits of a puzzle among its words; put the puzzle on a line of its own"
            yield number, InputError(cause)
        elif width:
            yield from _grid_among(self._rows[width], number, SMALLEST_GRID)
        elif SMALLEST_GRID <= (width := split_row(text).width) <= LARGEST_GRID:
            yield from _grid_among(self._squares[width], number, width)


def _skip_section(lines: Lines) -> None:
    """Skip a section's name. If it is not the puzzle's, also skip one grid, or as far as the next title."""
    _, heading = next(lines)
    section = SECTION.fullmatch(heading)
    if not section or section["name"].strip().lower() not in _OTHER_SECTIONS:
        return
    rows_left = None
    for number, line in lines:
        content = content_of(line)
        if content.kind is Kind.SECTION or re.match(r"\s*[A-Z][a-z]{2}", line):
            lines.put_back((number, line))
            return
        if content.kind in (Kind.EMPTY, Kind.COMMENT, Kind.RULE):
            continue
        if rows_left is None:
            rows_left = _height(line)
        rows_left -= 1
        if rows_left <= 0:
            return


def _height(first_line: str) -> int:
    """How many lines a grid has that starts so. Pencil marks have several digits between two commas."""
    content = content_of(first_line)
    if content.grids:
        return 1
    if "," in first_line:
        return first_line.count(",") + 1
    return content.row.width if content.row else LARGEST_GRID


def _widest_row_in(text: str) -> int:
    rows = [split_row(part) for part in _WORDS.sub("\n", text).split("\n")]
    widths = [row.width for row in rows if any(row.cells) and not is_number_or_date(row) and _has_cells(row)]
    return max(widths, default=0)


def _has_cells(row: Row) -> bool:
    if row.width > WIDEST_ROW and sum(map(bool, row.cells)) <= LARGEST_GRID // 2:
        return False  # the empty fields after a title in a wide spreadsheet
    return bool(re.search(r"[\d.]", row.text)) and is_row(row)


def _grid_among(alike: list[int], number: int, too_many: int) -> Iterator[Found]:
    """Add a line to those that are like it. Too many alike are an error, since titles do not line up as rows do."""
    if len(alike) < too_many:
        alike.append(number)
        if len(alike) == too_many:
            yield alike[0], InputError("this looks like a grid, but not of digits and one kind of blank alone")
