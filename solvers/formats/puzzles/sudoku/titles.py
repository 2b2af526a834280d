"""What is skipped: text that no form has a place for, and the sections of a .sdk file that are not its puzzle.

Nothing is skipped unseen. Text is searched for the cells of a puzzle, and is an error if it holds them.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from solvers.errors import InputError
from solvers.formats.puzzles.sudoku.fields import has_spaced_puzzle
from solvers.formats.puzzles.sudoku.lines import SECTION, Kind, Lines, content_of
from solvers.formats.puzzles.sudoku.rows import WIDEST_ROW, Row, is_row, split_row
from solvers.formats.puzzles.sudoku.symbols import Found
from solvers.problems.sudoku import LARGEST_GRID, SMALLEST_GRID

_DATE = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(?:\d\d)?|(?:19|20)\d{6}"
_NUMBER = r"\d{1,6}(?:/\d+)?\.?"
_TIME = r"[ T][\d:]+Z?"
_ORNAMENT = r"[^\w\s.|]"
_NUMBER_OR_DATE = re.compile(  # bare, in brackets, or between ornaments such as ***
    rf"\s*(?:{_ORNAMENT}+ +|[(<]+|#+)?(?:{_NUMBER}|(?:{_DATE})(?:{_TIME})?)(?: +{_ORNAMENT}+|[):>]*)\s*"
)
_WORDS = re.compile(r"(?!([^\W\d_])\1+(?![^\W\d_]))[^\W\d_]{2,}|[:=()]")
_FEWEST_DIGITS = 36  # among words; fewer could be a few measurements
_NOT_GIVENS = {"state", "pencilmarks", "colours", "colors", "solution"}


def is_number_or_date(row: Row) -> bool:
    """Whether a line that is written like a row would also make sense as a title."""
    return row.width < SMALLEST_GRID or bool(_NUMBER_OR_DATE.fullmatch(row.text))


class Titles:
    """The lines of text since the last puzzle."""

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


def skip_section(lines: Lines) -> None:
    """Skip a section's name. If it is not the puzzle's, also skip one grid, or as far as the next title."""
    _, heading = next(lines)
    section = SECTION.fullmatch(heading)
    if not section or section[1].strip().lower() not in _NOT_GIVENS:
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
    """Add a line to those that are like it. Titles do not line up as rows do."""
    if len(alike) < too_many:
        alike.append(number)
        if len(alike) == too_many:
            yield alike[0], InputError("this looks like a grid, but not of digits and one kind of blank alone")
