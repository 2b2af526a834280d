"""Splitting one line into cells, and telling whether it is a row or text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from math import isqrt
from string import ascii_uppercase

from solvers.formats.puzzles.sudoku.symbols import USUAL_BLANKS, givens, strangers
from solvers.problems.sudoku import LARGEST_GRID, SMALLEST_GRID

BARS = re.compile("[|│┃║]+")
WORD = re.compile(r"(?!(.)\1\1)[^\W\d_]{3}|^[A-Z][a-z]\b")  # but xxx is three blanks
WIDEST_ROW = LARGEST_GRID + 1  # a spreadsheet may number the rows
PUZZLE_LENGTHS = frozenset(size * size for size in range(SMALLEST_GRID, LARGEST_GRID + 1) if size != 5)


class Gap(IntEnum):
    """What parts a row from the row above. Of several, the greatest counts."""

    NONE = 0
    EMPTY = 1
    RULE = 2


@dataclass(frozen=True)
class Row:
    """One line of a drawn grid."""

    text: str
    cells: Sequence[str]
    box_width: int | None = None  # as its bars or its spacing show
    number: int = 0
    gap: Gap = Gap.NONE

    @property
    def width(self) -> int:
        return len(self.cells)

    def repeats_a_digit(self) -> bool:
        digits = givens(self.cells, self.width)
        return len(set(digits)) < len(digits)

    def could_be_a_puzzle(self) -> bool:
        """Whether the line can be read as a whole, smaller grid: 16 cells with nothing above 4, for one."""
        if self.width not in PUZZLE_LENGTHS:
            return False
        size = isqrt(self.width)
        symbols = set(self.cells)
        if any(symbol.isdecimal() and int(symbol) > size for symbol in symbols):
            return False
        unknown = strangers(list(symbols), size)
        if any(map(str.isalpha, unknown)):
            return len(unknown) == 1 and symbols.isdisjoint(["", "0", *USUAL_BLANKS])
        return True


def split_row(text: str) -> Row:
    """The cells of a line, whichever way they are separated."""
    line = BARS.sub("|", text.replace('"', "").replace("'", ""))
    if "!" in line and re.search(r"[0._*]|^[ !]*(\d ?){3}! ?(\d ?){3}! ?(\d ?){3}[ !]*$", line):
        line = line.replace("!", "|")  # a bar of old programs, unless it is the only thing that can be the blank
    for delimiter in ",;\t":
        if delimiter in line and (row := _delimited(text, line, delimiter)):
            return row
    groups = line.strip(" \t,;").removeprefix("|").removesuffix("|").split("|")
    between_bars = [group.strip() for group in groups]
    if len(groups) >= SMALLEST_GRID and _are_cells(between_bars):
        return Row(text, between_bars)
    return _spaced(text, groups)


def is_row(row: Row) -> bool:
    """A row is digits and one kind of blank. With no word and a few other symbols it is a damaged row, not text."""
    size = row.width
    bars = len(BARS.findall(row.text))
    has_gaps = "  " in row.text.strip() or (bars > 1 and " " in row.text)
    names_columns = row.width >= SMALLEST_GRID and ascii_uppercase.startswith("".join(row.cells).upper())
    if has_gaps and not names_columns:
        size = max(size, LARGEST_GRID)  # the blanks may be spaces, and then the row is wider than it seems
    unknown = strangers(row.cells, size)
    if WORD.search(row.text) and isinstance(row.cells, str):
        letters = "".join(cell for cell in row.cells if cell.isalpha() and cell.upper() not in unknown)
        in_one_case = letters.isupper() or letters.islower()
        return len(unknown) <= 1 and in_one_case and (bars > 1 or is_evenly_grouped(row.text))
    blanks = max((count for symbol, count in unknown.items() if len(symbol) <= 2), default=0)
    misfits = unknown.total() - blanks
    filled = sum(map(bool, row.cells))
    if filled < row.width:
        return 3 * misfits <= filled
    return 5 * misfits <= filled


def is_evenly_grouped(text: str) -> bool:
    """Whether all groups of characters are equally long, as boxes are and words are not."""
    return len({len(group) for group in re.findall(r"[^\s|│┃║,;\"']+", text)}) == 1


def _are_cells(tokens: Sequence[str]) -> bool:
    """A cell is one character, or two on a grid that needs them. Programs write -1 for a blank."""
    longest = 2 if len(tokens) > 9 else 1
    return all(len(token) <= longest or token == "-1" for token in tokens)


def _delimited(text: str, line: str, delimiter: str) -> Row | None:
    """A spreadsheet's row, whose cells may be empty. A space or a bar after a delimiter starts a box."""
    if "|" in line:
        line = re.sub(rf"{delimiter}? *\| *{delimiter}?", "|", line).strip("|")
        line = line.replace("|", f"{delimiter} ")
    fields = line.split(delimiter)
    cells = [_without_decimals(field.strip()) for field in fields]
    long_cells = [cell for cell in cells if len(cell) > 2]
    # One word among the cells is a fault to report. Anything else that is long is a group of cells.
    is_one_word = len(long_cells) == 1 and bool(re.search(r"[^\W\d_]", long_cells[0]))
    if len(cells) < SMALLEST_GRID or (long_cells and not is_one_word):
        return None
    starts = [at for at, field in enumerate(fields) if at and field.startswith(" ") and field.strip()]
    widths = [stop - start for start, stop in pairwise([0, *starts, len(cells)])]
    return Row(text, cells, _shared(widths))


def _without_decimals(cell: str) -> str:
    if cell.endswith(".0") and cell[:-2].isdecimal():
        return cell[:-2]
    return cell


def _spaced(text: str, groups: list[str]) -> Row:
    """Cells with spaces between them, or run together. `groups` are the parts between bars."""
    barred = len(groups) > 1
    if not barred:
        groups = re.split(r"[\t,;]| {2,}", groups[0])
    boxes = [tokens for group in groups if (tokens := re.findall(r"[^\s,;]+", group))]
    tokens = [token for box in boxes for token in box]
    if not _are_cells(tokens):
        runs = ["".join(box) for box in boxes] if barred else tokens
        return Row(text, "".join(tokens), _shared([len(run) for run in runs]))
    if not barred and len(set(map(len, tokens))) > 1:
        return Row(text, tokens)  # the wide gaps only pad the short numbers
    return Row(text, tokens, _shared([len(box) for box in boxes]))


def _shared(widths: Sequence[int]) -> int | None:
    """The width of several groups, if they all have the same and it could be a box's."""
    if len(widths) > 1 and len(set(widths)) == 1 and widths[0] > 1:
        return widths[0]
    return None
