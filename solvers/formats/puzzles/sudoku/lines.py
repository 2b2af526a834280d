"""What a line is written as: a puzzle, a row, a rule, a comment, the start of a list, or text.

A field is a part of a line that is as long as a puzzle, or nearly.
"""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache
from math import isqrt
from typing import NamedTuple

from solvers.errors import InputError
from solvers.formats.bundle import PLAIN_PUZZLE
from solvers.formats.files import Page
from solvers.formats.puzzles.nested_lists import LIST_START, parse_list
from solvers.formats.puzzles.sudoku.cells import (
    PUZZLE_LENGTHS,
    USUAL_BLANKS,
    WIDEST_ROW,
    Row,
    has_blanks,
    is_evenly_grouped,
    is_row,
    split_row,
    strangers,
)
from solvers.problems.sudoku import SMALLEST_GRID

SECTION = re.compile(r"\s* \[ (?P<name> [A-Za-z] [^\],]* ) \] \s*", re.VERBOSE)  # such as [State]
LONGEST_PUZZLE = 10_000  # characters

_RULE = re.compile(
    r"""
    (?= .* (?: -[-+|] | == | [─━═] ) )    # it has a horizontal stroke,
    [-+=|*.:'!,; \t\u2500-\u257f]+  # and nothing but what lines and corners are drawn with
    """,
    re.VERBOSE,
)
_ONE_SYMBOL = re.compile(
    r"""
    [\s|,;"]* (?P<symbol> [^\s|,;"\d._*│┃║] )  # a symbol that is no figure, separator or usual blank,
    (?: (?P=symbol) | [\s|,;"│┃║] )*           # and then only that symbol and separators
    """,
    re.VERBOSE,
)
_AS_ASCII = {ord("…"): "...", 0x3000: " "} | {wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)}
_FLAT_LIST = re.compile(r"\s* [\[{] [^\[\]{}:]* [\]}] ,? \s*", re.VERBOSE)  # with no list or key inside it
_COMMENT = re.compile(
    r"""
    \# (?! DIV/0! | N/A | NAME\? | NULL! | NUM! | REF! | VALUE! )  # those are a spreadsheet's errors
    | (?: ^[\s"]* | [ ] ) //
    | ^[\s"]* %
    """,
    re.VERBOSE,
)

# The marks that start a comment can also be blanks, in a whole puzzle or in a row.
_MARKS_AS_BLANKS = re.compile(
    r"""
    (?<! [\w.*] )
    [1-9A-Z]* (?P<mark> [#%/] ) (?: [1-9A-Z] | (?P=mark) )*
    (?! [\w.*] )
    """,
    re.VERBOSE,
)
_ROW_OF_MARKS = re.compile(
    r"""
    [\s|,;"1-9A-Y]* (?P<mark> [#%/] )
    (?: [\s|,;"1-9A-Y] | (?P=mark) )*
    """,
    re.VERBOSE,
)

SHORTEST_PUZZLE = min(PUZZLE_LENGTHS)
GRID_MARK = "\0"  # stands for a grid that was taken out of a line; no text file has one

_PLAIN = b"0123456789._*"
_SYMBOL = re.compile(r"""[^0-9A-Za-z._*,;|"'\t\0]""")  # any of these could be an unusual blank
_BETWEEN = r"\s,;:|\"'"  # the characters that separate fields
_LONG_FIELD = re.compile(rf"[^{_BETWEEN}\0]{{{WIDEST_ROW},}}")
_SMALL_FIELD = re.compile(
    rf"""
    (?<! [^{_BETWEEN}] ) (?! 20\d\d )  # the start of a field that is not a date
    [^{_BETWEEN}5-9]{{14,18}}          # about 16 cells, with none above 4
    (?! [^{_BETWEEN}] )
    """,
    re.VERBOSE,
)
_DIGITS_AND_SPACES = re.compile(
    r"""
    [0-9A-P ]{100,} | [0-9a-p ]{100,}  # 10x10 or larger
    | [1-9 ]{81,} | [1-6 ]{36,} | [1-4 ]{16,}
    """,
    re.VERBOSE,
)
_NO_WORDS = re.compile(r"[^A-Za-z.,;|]{16}")  # as long as a 4x4 puzzle
_MOST_TYPING_ERRORS = 3


class Kind(Enum):
    """What a line is."""

    EMPTY = auto()
    COMMENT = auto()
    RULE = auto()
    ROW = auto()
    PUZZLE = auto()  # one that is whole on this line, or was meant to be
    LIST = auto()
    SECTION = auto()
    TEXT = auto()


class Content(NamedTuple):
    """What a line holds."""

    kind: Kind
    text: str = ""  # without its comment
    grids: Sequence[Sequence[str]] = ()  # the whole grids on the line
    row: Row | None = None  # a rule or a comment has one too, if it could be a row of blanks such as - or #


class Lines:
    """Numbered lines, which a form takes for as long as they are its own. It may look ahead first."""

    def __init__(self, pages: Iterator[Page]) -> None:
        self._pages = pages
        self._waiting: deque[tuple[int, str]] = deque()

    def __iter__(self) -> Iterator[tuple[int, str]]:
        return self

    def __next__(self) -> tuple[int, str]:
        if not self._waiting:
            self._waiting.extend(next(self._pages).lines())
        return self._waiting.popleft()

    def next_page(self) -> Page | None:
        """Take the next page whole, if no line comes before it."""
        if self._waiting:
            return None
        return next(self._pages, None)

    def put_back(self, *lines: tuple[int, str]) -> None:
        """Make these the next lines."""
        self._waiting.extendleft(reversed(lines))

    def ahead(self, most: int) -> Iterator[str]:
        """The next lines' text, without taking them."""
        for index in range(most):
            if index == len(self._waiting):
                following = next(self._pages, None)
                if following is None:
                    return
                self._waiting.extend(following.lines())
            yield self._waiting[index][1]


@lru_cache(maxsize=32)  # a line is looked at to choose a form, and again by that form
def content_of(line: str) -> Content:
    """What a line is written as, whatever stands around it."""
    if plain := PLAIN_PUZZLE.fullmatch(line):
        return Content(Kind.PUZZLE, plain["cells"], [plain["cells"]])
    if "[" in line or "{" in line or "((" in line:
        if SECTION.fullmatch(line):
            return Content(Kind.SECTION, line)
        if LIST_START.match(line):
            return _list(line)
    if len(line) > LONGEST_PUZZLE:
        text = _COMMENT.split(line, maxsplit=1)[0]
    elif "#" in line or "%" in line or "//" in line:
        if content := _row_of_marks(line):
            return content
        text = _without_comment(line)
    else:
        text = line
    if text != line and not text.strip(' \t"'):
        return Content(Kind.COMMENT)
    if not text.isascii():
        text = text.translate(_AS_ASCII)
    return _plain_content(text)


def cells_of(values: Iterable[object]) -> list[str] | None:
    """The items of a list as cells, or None if any is more than a cell."""
    cells = []
    for value in values:
        if value is None:
            cells.append("")
        elif type(value) in (int, float) or (isinstance(value, str) and len(value) <= 2):
            cells.append(str(value).strip().removesuffix(".0"))
        else:
            return None
    return cells


def _plain_content(text: str) -> Content:
    if not text.strip() and text.count("\t") < SMALLEST_GRID - 1:
        return Content(Kind.EMPTY)
    if len(text) > LONGEST_PUZZLE:
        return Content(Kind.PUZZLE, text)
    grids = whole_grids(text)
    if grids and not _could_be_a_row(text, grids):
        return Content(Kind.PUZZLE, text, grids)
    if grids and grids[0] == text and not _ONE_SYMBOL.fullmatch(text):
        return Content(Kind.ROW, text, row=Row(text, text))
    row = split_row(text)
    if _ONE_SYMBOL.fullmatch(text):
        return Content(Kind.RULE, text, row=row)
    if _RULE.fullmatch(text) and "..." not in text:
        return Content(Kind.RULE, text)
    is_small_beside_more = any(field != text.strip(' ",;|\t') for field in broken_small_grids(text))
    if not grids and (is_small_beside_more or broken_grids(text) or foreign_grids(text)):
        return Content(Kind.PUZZLE, text)
    if not grids and not is_row(row):
        return Content(Kind.TEXT, text)
    if row.width > WIDEST_ROW and row.width in PUZZLE_LENGTHS and row.repeats_a_digit():
        return Content(Kind.PUZZLE, text, [row.cells])
    return Content(Kind.ROW, text, row=row)


def _could_be_a_row(text: str, grids: list[str]) -> bool:
    """Whether a small puzzle, alone on its line, could as well be a row of a 16x16 or a 36x36 grid."""
    grid = grids[0]
    if len(grid) > 36 or text.strip(" \t\"',;|") != grid:
        return False
    return len(grid) == 16 or not Row(grid, grid).repeats_a_digit()


def _list(line: str) -> Content:
    """The start of a list; or a row, for a grid may have brackets around each row and none around them all."""
    if len(line) < LONGEST_PUZZLE and _FLAT_LIST.fullmatch(line):
        try:
            cells = cells_of(parse_list(line.strip().rstrip(",")))
        except InputError:
            cells = None
        if cells and len(cells) <= WIDEST_ROW:
            return Content(Kind.ROW, line, row=Row(line, cells))
    return Content(Kind.LIST, line)


def _row_of_marks(line: str) -> Content | None:
    """A row whose blank is #, % or /, which would otherwise start a comment."""
    match = _ROW_OF_MARKS.fullmatch(line)
    if not match:
        return None
    row = split_row(line)
    if not is_evenly_grouped(line) or not SMALLEST_GRID <= row.width <= WIDEST_ROW:
        return None
    if len(strangers(row.cells, row.width)) > 1:
        return None
    marks = line.count(match["mark"])
    if marks == row.width or (marks == 1 and row.cells[0] == match["mark"]):
        return Content(Kind.COMMENT, line, row=row)
    return Content(Kind.ROW, line, row=row)


def _without_comment(line: str) -> str:
    masked = _MARKS_AS_BLANKS.sub(_masked_if_puzzle, line)
    comment = _COMMENT.search(masked)
    return line[: comment.start()] if comment else line


def _masked_if_puzzle(run: re.Match[str]) -> str:
    """Dots in place of a puzzle whose blank is a comment's mark, even one of the wrong length, which is an error."""
    marks = run[0].count(run["mark"])
    has_givens = bool(re.search("[1-9]", run[0])) or len(run[0]) - marks > WIDEST_ROW
    is_long = len(run[0]) >= SHORTEST_PUZZLE - 1 and marks > 2
    if has_givens and (len(run[0]) in PUZZLE_LENGTHS or is_long):
        return "." * len(run[0])
    return run[0]


def whole_grids(text: str) -> list[str]:
    """The puzzles and solutions on a line.

    Any symbol may be the blank, and any other may separate two fields. So each is tried as the blank, and
    the one that accounts for most of the line is taken.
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
    """Whether a field is a puzzle or a solution, but for a few typing errors."""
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
    # Spaces also separate cells, so they are blanks only in a 9x9 puzzle, or in one that has its solution beside it.
    return len(grid) == 81 or any(len(other) == len(grid) and not has_blanks(other) for other in grids)


def _is_cells(field: str) -> bool:
    """Whether a field is digits and blanks but for a few typing errors, unlike a word, an address or a hash."""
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
