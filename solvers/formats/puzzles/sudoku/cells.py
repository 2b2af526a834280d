"""From a line to its cells, and from a grid's cells to a Sudoku. Large grids come as numbers, 1-9A-G, 0-F or A-P."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from itertools import pairwise
from math import isqrt
from string import ascii_uppercase, digits
from typing import TypeAlias

from solvers.errors import InputError
from solvers.formats.bundle import AS_DIGITS
from solvers.formats.instance import Note
from solvers.problems.sudoku import LARGEST_GRID, SMALLEST_GRID, Sudoku, box_of, from_cells

BARS = re.compile("[|│┃║]+")
WORD = re.compile(
    r"""
    (?! (.)\1\1 ) [^\W\d_]{3}  # three letters, unless they are the same: xxx is three blanks
    | ^ [A-Z][a-z] \b          # or a first word such as No
    """,
    re.VERBOSE,
)
WIDEST_ROW = LARGEST_GRID + 1  # a spreadsheet may number the rows
# The cells of a whole puzzle. 25 cells are a row, since a 5x5 grid has no boxes.
PUZZLE_LENGTHS = frozenset(size * size for size in range(SMALLEST_GRID, LARGEST_GRID + 1) if size != 5)

_NUMBER_OR_DATE = re.compile(
    r"""
    \s* (?: [^\w\s.|]+ [ ]+ | [(<]+ | \#+ )?  # an ornament such as ***, a bracket, or a number sign
    (?:
        \d{1,6} (?: /\d+ )? \.?  # 12, 12/50 or 12.
        | (?:
            \d{4} [-/.] \d\d? [-/.] \d\d?              # 2026-03-01
            | \d\d? [-/.] \d\d? [-/.] \d\d (?:\d\d)?  # 1.3.2026
            | (?:19|20) \d{6}                          # 20260301
        ) (?: [ T] [\d:]+ Z? )?                        # and perhaps a time
    )
    (?: [ ]+ [^\w\s.|]+ | [):>]* ) \s*
    """,
    re.VERBOSE,
)

Box: TypeAlias = tuple[int, int] | None  # None for the default shape
Found: TypeAlias = tuple[int, Sudoku | Note | InputError]  # with the number of its line

USUAL_BLANKS = "._*"  # these may be mixed with each other, with 0 and with empty cells

_FIGURES = frozenset("123456789")
_box_of = cache(box_of)


class Gap(IntEnum):
    """What separates a row from the row above. If there are several, the greatest counts."""

    NONE = 0
    EMPTY = 1
    RULE = 2


@dataclass(frozen=True)
class Row:
    """One line of a drawn grid."""

    text: str
    cells: Sequence[str]
    box_width: int | None = None  # as its bars or its spacing show
    number: int = 0  # of its line
    gap: Gap = Gap.NONE

    @property
    def width(self) -> int:
        return len(self.cells)

    def repeats_a_digit(self) -> bool:
        """Whether a digit occurs twice, as it would not in one row of a grid."""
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
    for delimiter in ",;\t":
        if delimiter in line and (row := _delimited(text, line, delimiter)):
            return row
    groups = line.strip(" \t,;").removeprefix("|").removesuffix("|").split("|")
    between_bars = [group.strip() for group in groups]
    if len(groups) >= SMALLEST_GRID and _are_cells(between_bars):
        return Row(text, between_bars)
    return _spaced(text, groups)


def is_row(row: Row) -> bool:
    """Whether a line is a row and not text: digits and one kind of blank, with no word and few other symbols."""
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


def is_number_or_date(row: Row) -> bool:
    """Whether a line that is written like a row would also make sense as a title."""
    return row.width < SMALLEST_GRID or bool(_NUMBER_OR_DATE.fullmatch(row.text))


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


class _BadCell(InputError):
    index = 0  # counting row by row


def read_cells(cells: Sequence[str], box: Box, lines: Sequence[int]) -> Iterator[Found]:
    """The puzzle that has these cells, row by row. `lines` numbers its rows, or the one line that it is on."""
    try:
        size = isqrt(len(cells))
        box = _box_of(size, box)
        if size <= 9 and isinstance(cells, str):  # the common case, kept fast for files of many puzzles
            values = cells.encode().translate(AS_DIGITS)
            if max(values) <= size:
                yield lines[0], from_cells(values, box)
                return
        symbols = _symbols(cells)
        alphabet = _alphabet(symbols, size)
        values = _values(cells, symbols, alphabet)
        if alphabet[0] == "0":
            yield lines[0], Note(f"read as 0-{alphabet[-1]}, so 0 is a digit; solutions count from 1 to {size}")
        yield lines[0], from_cells(values, box)
    except _BadCell as error:
        yield lines[(error.index * len(lines)) // len(cells)], InputError(error)
    except InputError as error:
        yield lines[0], error


def wrong_length(cells: int) -> InputError:
    """The error for a line with this many cells."""
    limit = f"{LARGEST_GRID}x{LARGEST_GRID}"
    return InputError(f"{cells:,} cells make neither a row nor a puzzle (9x9 has 81; the limit is {limit})")


def strangers(cells: Sequence[str], size: int) -> Counter[str]:
    """The symbols that are no digit of any grid of this size, and no usual blank. One of them may be the blank."""
    used = set(cells)
    others = [cell for cell in used if cell.strip(USUAL_BLANKS) and not cell.isdecimal()]
    unknown: Counter[str] = Counter()
    if others:
        letters = _letters(used, size)
        for cell in sorted(others, key=cells.index):
            if cell.upper() not in letters:
                unknown[cell.upper()] += cells.count(cell)
    return unknown


def givens(cells: Sequence[str], size: int) -> list[str]:
    """The cells that are not blank. Where that is in doubt, 0 counts as a blank."""
    unknown = strangers(cells, size)
    return [cell for cell in cells if cell.strip("0" + USUAL_BLANKS) and cell.upper() not in unknown]


def has_blanks(cells: Sequence[str]) -> bool:
    """Whether the cells of a whole grid are a puzzle, and not a solution."""
    if len(cells) <= 81 and isinstance(cells, str):
        return "0" in cells or not cells.isdecimal()
    size = isqrt(len(cells))
    if any(not cell.strip(USUAL_BLANKS) for cell in set(cells)) or strangers(cells, size):
        return True
    too_many_symbols = len(set(cells)) > size  # then 0 is not one of the digits
    return too_many_symbols or _repeats_zero(cells, size)


def _letters(cells: set[str], size: int) -> set[str]:
    """The letters that can be digits beside these cells."""
    if size <= 9 or any(len(cell) > 1 and cell.isdecimal() for cell in cells):
        return set()
    if _FIGURES.isdisjoint(cells):
        return set(ascii_uppercase[:size])
    return set(ascii_uppercase[: size - 9])


def _symbols(cells: Sequence[str]) -> list[str]:
    """The cells in upper case, with "" for each blank. What 0 means is left to the alphabet."""
    size = isqrt(len(cells))
    symbol_of = {cell: cell.upper() if cell.strip(USUAL_BLANKS) else "" for cell in set(cells)}
    symbols = [symbol_of[cell] for cell in cells]
    if "" in symbols or ("0" in symbols and (size <= 9 or _repeats_zero(symbols, size))):
        return symbols  # it has a usual blank, so any other symbol is a typing error
    unknown = strangers(cells, size)
    if not unknown:
        return symbols
    [(blank, _)] = unknown.most_common(1)
    return ["" if symbol == blank else symbol for symbol in symbols]


def _repeats_zero(symbols: Sequence[str], size: int) -> bool:
    """Whether a row has 0 twice, which shows that 0 is a blank and not a digit."""
    return any(symbols[start : start + size].count("0") > 1 for start in range(0, len(symbols), size))


def _alphabet(symbols: list[str], size: int) -> Sequence[str]:
    """The symbols for the digits 1 to `size`."""
    numbers = [str(number) for number in range(1, size + 1)]
    if size <= 9:
        return numbers
    used = set(symbols)
    has_letters = any(map(str.isalpha, used - set(strangers(list(used), size))))
    has_long_numbers = any(len(symbol) > 1 for symbol in used)
    if has_letters and _FIGURES.isdisjoint(used):
        return ascii_uppercase[:size]

    characters = digits + ascii_uppercase
    from_one: Sequence[str] = numbers
    if has_letters:
        from_one = characters[1 : size + 1]
    if "0" not in used:
        return from_one
    has_last_digit = from_one[-1] in used  # which counting from 0 would not reach
    if "" not in used and (has_last_digit or has_long_numbers or _repeats_zero(symbols, size)):
        return from_one  # 0 is the only blank
    if has_last_digit and has_long_numbers:
        return from_one  # 0 is one more blank
    if has_long_numbers or characters[size] in used or _repeats_zero(symbols, size):
        raise InputError("0 could be a digit or a blank here; write every blank the same way, and digits from 1")
    return characters[:size]


def _values(cells: Sequence[str], symbols: list[str], alphabet: Sequence[str]) -> bytes:
    value_of = {symbol: value for value, symbol in enumerate(alphabet, 1)}
    value_of[""] = 0
    if "0" not in value_of:  # then 0 is a blank, and 07 is 7
        padded = [symbol for symbol in set(symbols) if symbol.lstrip("0") in value_of]
        value_of |= {symbol: value_of[symbol.lstrip("0")] for symbol in padded}
    if unknown := set(symbols) - value_of.keys():
        index = min(map(symbols.index, unknown))
        grid = f"{len(alphabet)}x{len(alphabet)} grid ({alphabet[0]} to {alphabet[-1]})"
        error = _BadCell(f"{cells[index]!r} is not a digit of this {grid}, nor the blank that the rest of it uses")
        error.index = index
        raise error
    return bytes([value_of[symbol] for symbol in symbols])
