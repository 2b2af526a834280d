"""The lines of a file, and what each is written as."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from solvers.errors import InputError
from solvers.formats.files import Page
from solvers.formats.puzzles.nested_lists import LIST_START, parse_list
from solvers.formats.puzzles.sudoku.fields import (
    SHORTEST_PUZZLE,
    broken_grids,
    broken_small_grids,
    foreign_grids,
    whole_grids,
)
from solvers.formats.puzzles.sudoku.rows import PUZZLE_LENGTHS, WIDEST_ROW, Row, is_evenly_grouped, is_row, split_row
from solvers.formats.puzzles.sudoku.symbols import strangers
from solvers.problems.sudoku import SMALLEST_GRID

SECTION = re.compile(r"\s*\[([A-Za-z][^\],]*)\]\s*")
LONGEST_PUZZLE = 10_000  # characters

# The common case, kept fast: a 9x9 puzzle, and perhaps its solution and a few short words.
PLAIN_PUZZLE = re.compile(r"(?=[1-9]{0,80}[0._*])([0-9._*]{81})(?:[\s,;:]{1,2}(?:[1-9]{81}|[^\s,;:]{1,15}+)){0,8}")
_RULE = re.compile(r"(?=.*(?:-[-+|]|==|[─━═]))[-+=|*.:'!,; \t\u2500-\u257f]+")
_ONE_SYMBOL = re.compile(r"""[\s|,;"]*([^\s|,;"\d._*│┃║])(?:\1|[\s|,;"│┃║])*""")
_AS_ASCII = {ord("…"): "...", 0x3000: " "} | {wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)}
_FLAT_LIST = re.compile(r"\s*[\[{][^\[\]{}:]*[\]}],?\s*")
_SPREADSHEET_ERROR = r"DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!"
_COMMENT = re.compile(rf"""#(?!{_SPREADSHEET_ERROR})|(?:^[\s"]*| )//|^[\s"]*%""")
_MARKS_AS_BLANKS = re.compile(r"(?<![\w.*])[1-9A-Z]*([#%/])(?:[1-9A-Z]|\1)*(?![\w.*])")
_ROW_OF_MARKS = re.compile(r"""[\s|,;"1-9A-Y]*([#%/])(?:[\s|,;"1-9A-Y]|\1)*""")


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
        return Content(Kind.PUZZLE, plain[1], [plain[1]])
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
    return _plain_content(text if text.isascii() else text.translate(_AS_ASCII))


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
    marks = line.count(match[1])
    if marks == row.width or (marks == 1 and row.cells[0] == match[1]):
        return Content(Kind.COMMENT, line, row=row)
    return Content(Kind.ROW, line, row=row)


def _without_comment(line: str) -> str:
    masked = _MARKS_AS_BLANKS.sub(_masked_if_puzzle, line)
    comment = _COMMENT.search(masked)
    return line[: comment.start()] if comment else line


def _masked_if_puzzle(run: re.Match[str]) -> str:
    """A puzzle whose blank is a comment's mark, as so many dots. One of the wrong length must be reported, too."""
    marks = run[0].count(run[1])
    has_givens = bool(re.search("[1-9]", run[0])) or len(run[0]) - marks > WIDEST_ROW
    is_long = len(run[0]) >= SHORTEST_PUZZLE - 1 and marks > 2
    if has_givens and (len(run[0]) in PUZZLE_LENGTHS or is_long):
        return "." * len(run[0])
    return run[0]
