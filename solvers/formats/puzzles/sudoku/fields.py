"""Fields: the parts of a line that are as long as a puzzle, or nearly."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import isqrt

from solvers.formats.puzzles.sudoku.rows import PUZZLE_LENGTHS, WIDEST_ROW, Row
from solvers.formats.puzzles.sudoku.symbols import USUAL_BLANKS, has_blanks, strangers
from solvers.problems.sudoku import SMALLEST_GRID

SHORTEST_PUZZLE = min(PUZZLE_LENGTHS)
GRID_MARK = "\0"  # no text file has one

_PLAIN = b"0123456789._*"
_SYMBOL = re.compile(r"""[^0-9A-Za-z._*,;|"'\t\0]""")  # what could be an unusual blank; the others part fields
_LONG_FIELD = re.compile(rf"""[^\s,;:|"'\0]{{{WIDEST_ROW},}}""")
_SMALL_FIELD = re.compile(r"""(?<![^\s,;:|"'])(?!20\d\d)[^\s,;:|"'5-9]{14,18}(?![^\s,;:|"'])""")  # but no date
_DIGITS_AND_SPACES = re.compile(r"[0-9A-P ]{100,}|[0-9a-p ]{100,}|[1-9 ]{81,}|[1-6 ]{36,}|[1-4 ]{16,}")
_NO_WORDS = re.compile(r"[^A-Za-z.,;|]{16}")
_MOST_TYPING_ERRORS = 3


def whole_grids(text: str) -> list[str]:
    """The puzzles and solutions on a line.

    Any symbol may be the blank, and any other may part two fields. So each is tried as the blank, and
    the one that accounts for most of the line is right.
    """
    best = _grids_with(text, "")
    rest = without(best, text)
    has_room_for_more = len(rest) >= 64 or _NO_WORDS.search(rest)
    if has_room_for_more:
        for blank in dict.fromkeys(_SYMBOL.findall(rest)):
            best = max(best, _grids_with(text, blank), key=_length)
    return without_serial_numbers(best)


def without(grids: Iterable[Sequence[str]], text: str) -> str:
    """The line with GRID_MARK in the place of each grid."""
    for grid in grids:
        text = text.replace(str(grid), GRID_MARK, 1)
    return text


def without_serial_numbers(grids: list[str]) -> list[str]:
    """Beside a larger grid, sixteen figures are a number and not a 4x4 puzzle."""
    if len(grids) < 2 or max(map(len, grids)) == SHORTEST_PUZZLE:
        return grids
    return [grid for grid in grids if len(grid) > SHORTEST_PUZZLE or not grid.isdecimal()]


def is_whole_grid(field: str) -> bool:
    if len(field) == SHORTEST_PUZZLE:
        others = set(field.upper()).difference("01234", USUAL_BLANKS)
        return not others or (len(others) == 1 and Row(field, field).could_be_a_puzzle())
    return len(field) in PUZZLE_LENGTHS and _is_cells(field)


def broken_grids(text: str) -> list[str]:
    """The fields that are too long for a row, and are no ordinary words. Call it on what whole grids leave over."""
    fields = []
    for field in _LONG_FIELD.findall(text):
        if _is_cells(field) and re.search(r"[\w.*]", field):
            fields.append(field)
        else:
            fields += [run for run in _runs("").findall(field) if len(run) >= WIDEST_ROW and _is_cells(run)]
    return fields


def broken_small_grids(text: str) -> list[str]:
    """The fields that are written like a 4x4 puzzle, but are a cell or two off its length."""
    fields = [field for field in _SMALL_FIELD.findall(text) if re.search("[1-4]", field)]
    return [field for field in fields if len(field) != SHORTEST_PUZZLE and len(set(field) - set("1234")) == 1]


def has_spaced_puzzle(text: str) -> bool:
    """Whether the text has a stretch as long as a puzzle, of that puzzle's digits and spaces for its blanks."""
    stretches = [stretch.split() for stretch in _DIGITS_AND_SPACES.findall(text)]
    return any(len(groups) > 1 and len("".join(groups)) >= SMALLEST_GRID for groups in stretches)


def foreign_grids(text: str) -> list[str]:
    """The fields that are just as long as a puzzle, in whatever symbols."""
    return [run for run in _runs("").findall(text) if len(run) > WIDEST_ROW and len(run) in PUZZLE_LENGTHS]


def _grids_with(text: str, blank: str) -> list[str]:
    grids: list[str] = list(filter(is_whole_grid, _runs(blank).findall(text)))
    if not blank:
        return grids
    return [grid for grid in grids if blank not in grid or _can_be_blank(blank, grid, grids)]


def _can_be_blank(blank: str, grid: str, grids: list[str]) -> bool:
    others = set(grid) - {blank}
    if not others or not others.isdisjoint(USUAL_BLANKS):
        return False  # a rule, or fields that the symbol only joins
    if len(grid) <= 81 and not others <= set("123456789"):
        return False
    if blank != " ":
        return True
    # Spaces also part the cells of a row, so they need more to show for it.
    return len(grid) == 81 or any(len(other) == len(grid) and not has_blanks(other) for other in grids)


def _is_cells(field: str) -> bool:
    """Whether a field is digits and blanks but for a few slips, unlike a word, an address or a hash."""
    if not field.encode().translate(None, _PLAIN):
        return True
    size = isqrt(len(field) - 1) + 1
    unknown = strangers(field, size)
    blanks = max(unknown.values(), default=0)
    return unknown.total() - blanks <= _MOST_TYPING_ERRORS


@lru_cache(maxsize=64)
def _runs(blank: str) -> re.Pattern[str]:
    return re.compile(rf"[0-9A-Za-z._*{re.escape(blank)}]{{{SHORTEST_PUZZLE},}}")


def _length(grids: list[str]) -> int:
    return sum(map(len, grids))
