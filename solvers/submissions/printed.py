"""What a solver prints, taken apart: rows of cells, squares, a count, and words that say there is no solution."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import TypeAlias, TypeVar

from solvers.errors import Unclear

Item = TypeVar("Item")
Row: TypeAlias = list[str]

_INVISIBLE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|[\r\ufe0f\ufeff]")  # colours, and characters with no width
_NUMPY_NUMBER = re.compile(r"np\.\w+\(([^()]*)\)")  # np.int64(3)
_INNERMOST_LIST = re.compile(r"[\[({]([^\[\](){}]*)[\])}]")
_QUOTED = re.compile(r"""['"]([^'"\n]*)['"]""")
_BAR = re.compile("[|\u2502\u2503\u2551]")
_RULE = re.compile(
    r"""
      [-+=_~|\u2500-\u257f]*         # dashes and box-drawing characters, with no spaces
    | \*{2,} | \#{2,}
    | [-+=| ]* (--|==|\+) [-+=| ]*   # with spaces. Single dashes among spaces are a row of blanks
    """,
    re.VERBOSE,
)
_SQUARE = re.compile(
    r"""
      [\[(] \s* (-?\d+) \s* [, ] \s* (-?\d+) \s* [\])]        # (0, 1)
    | row \W* (\d+) \W+ (?:and[ ])? col(?:umn)? \W* (\d+)     # row 0, column 1
    | [{,] [ ]* (\d+) : [ ]* (\d+) (?=[,}])                   # {0: 1, ...}
    | (?<![\w,]) (\d+),(\d+) (?![\w,])                        # 0,1
    | (?<![\w-]) (\d\d?)-(\d\d?) (?=,)                        # 0-1, 1-3,
    """,
    re.VERBOSE | re.IGNORECASE,
)
_CHESS_SQUARE = re.compile(r"\b([a-z])(\d\d?)\b", re.IGNORECASE)
_NONE = re.compile(
    r"""
      \b (no|not|none|null|false|cannot|unable|impossible|unsolvable|unsatisfiable|failed|failure) \b
    | n't \b
    | ^ \s* (\[\s*\] | 0 | -1) \s* $  # alone on a line
    """,
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)

# Counts are looked for in lower case, on the lines that have one of these words.
_COUNTED = "solution|way|arrangement|placement|configuration|combination|possibilitie"
_COUNT_LINE = re.compile(rf"^.*(?:{_COUNTED}|count|total|answer|result).*", re.MULTILINE)
_GROUP_MARK = "[,'\u00a0\u202f]"  # between groups of three digits
_NUMBER = rf"""
    (?<!(?<!\S)-)                                # it is not negative
    ( \d{{1,3}} (?:{_GROUP_MARK}\d{{3}})+        # 5,040
    | (?!(?<=\d[ ])0\d) \d+                      # 5040, but not the end of 5 040
    )
"""
_COUNT_THEN_WORDS = re.compile(  # 92 distinct solutions
    rf"""
    (?<![\w.\#]) (?<!first[ ]) (?<!=) (?<!=[ ])  # not in "#3 solution", "first 3 solutions" or "n = 8 solutions"
    {_NUMBER} [ ]
    (?: (?:distinct|different|possible|valid|total|safe|legal|queens?) [ ] )*
    (?:{_COUNTED})
    """,
    re.VERBOSE,
)
_WORDS_THEN_COUNT = re.compile(  # the number of solutions is 92
    rf"""
    (?: (?:{_COUNTED}) (?:s|\(s\)) | count | total | answer | result ) (?!\w) .*?
    (?: [:=] | \bis | \bare | \bfound | -> ) \s*
    {_NUMBER} \s* [.!]? $
    """,
    re.VERBOSE,
)
_LABEL_THEN_COUNT = re.compile(  # total solutions 92
    rf"^ (?: total[ ] | number[ ]of[ ] )* (?:solutions|count|total) [ ]+ {_NUMBER} $", re.VERBOSE
)
_OTHER_FIGURE = re.compile(
    r"""
      time|step|node|call|backtrack|iteration|attempt|move|check
    | (\bn|size) \s* [:=] \s* \d+ \W* $  # the line ends with the board's size
    """,
    re.VERBOSE,
)


def rows_in(text: str) -> list[Row]:
    """The cells of each line, and of each innermost list. Empty lines and ruled ones are left out."""
    text = _NUMPY_NUMBER.sub(r"\1", _INVISIBLE.sub("", text))
    text = _INNERMOST_LIST.sub(_on_lines_of_its_own, text)
    lines = (line.rpartition(":")[2].strip() for line in re.split(r"[\n\[\](){}]", text))
    return [cells for line in lines if not _RULE.fullmatch(line) and (cells := _cells(line))]


def _on_lines_of_its_own(match: re.Match[str]) -> str:
    strings = _QUOTED.findall(match[1])
    if any(len(string) > 1 for string in strings):
        return "\n".join(["", *strings, ""])
    cells = _QUOTED.sub(lambda quoted: quoted[1].strip() or ".", match[1])
    return "\n" + cells.replace("\n", " ") + "\n"


def _cells(line: str) -> Row:
    walled = [part.strip() for part in _BAR.split(line)]
    if len(walled) > 2 and not any(" " in part for part in walled):
        first, *inner, last = walled
        inner = [cell or "." for cell in inner]  # nothing between two bars is a blank
        return [cell for cell in (first, *inner, last) if cell]
    return _BAR.sub(" ", line).replace(",", " ").split()


def grids_in(rows: Sequence[Row], n: int, as_row: Callable[[Row], Item | None]) -> list[list[Item]]:
    """Each `n` rows in succession that `as_row` accepts. The last of a run may have fewer."""
    grids: list[list[Item]] = [[]]
    for cells in rows:
        row = as_row(cells)
        if row is not None:
            grids[-1].append(row)
        if grids[-1] and (row is None or len(grids[-1]) == n):
            grids.append([])
    return [grid for grid in grids if grid]


def without_labels(rows: Sequence[Row], n: int) -> list[Row]:
    """The rows, less the numbers or letters at the left, or at both sides, of each board of `n` rows."""
    rows = list(rows)
    for start in range(len(rows) - n + 1):
        board = rows[start : start + n]
        if all(len(row) == n + 1 or (len(row) == n + 2 and row[0] == row[-1]) for row in board):
            labels = [int(row[0]) if row[0].isdecimal() else ord(row[0][0]) for row in board]
            if {after - before for before, after in pairwise(labels)} in ({1}, {-1}):
                rows[start : start + n] = [row[1 : n + 1] for row in board]
    return rows


def numbers_of(cells: Row) -> list[int] | None:
    """The cells as numbers, if they all are."""
    if all(re.fullmatch(r"-?[0-9]{1,9}", cell) for cell in cells):
        return list(map(int, cells))
    return None


def squares_in(text: str) -> list[tuple[int, int]]:
    """Every pair of coordinates, or else every name such as b4, counted from 0."""
    text = _NUMPY_NUMBER.sub(r"\1", text)
    pairs = [[int(number) for number in match if number] for match in _SQUARE.findall(text)]
    if pairs:
        return [(row, column) for row, column in pairs]
    return [(int(rank) - 1, ord(file.lower()) - ord("a")) for file, rank in _CHESS_SQUARE.findall(text)]


def in_groups(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    """The items, `size` at a time; or no groups, if some would be left over."""
    if len(items) % size:
        return []
    return [items[start : start + size] for start in range(0, len(items), size)]


def says_none(text: str) -> bool:
    """Whether it has words such as "No solution"."""
    return bool(_NONE.search(text))


def last_line(text: str) -> str:
    """The last line that is not empty."""
    return text.rstrip().rpartition("\n")[2].strip()


def stated_count(text: str) -> int | None:
    """The number in words such as "Found 92 solutions", or "Total: 92". Raises Unclear if there are several."""
    counts = set(_counts_in(text))
    if len(counts) > 1 and counts == set(range(1, len(counts) + 1)):  # a running total
        return len(counts)
    if len(counts) > 1:
        numbers = " and ".join(map(str, sorted(counts)[:3]))
        raise Unclear(f"it prints several counts ({numbers}): print the right one alone, on the last line")
    return counts.pop() if counts else None


def _counts_in(text: str) -> Iterator[int]:
    for line in map(str.strip, _COUNT_LINE.findall(text.lower())):
        match = _COUNT_THEN_WORDS.search(line)
        if not match and not _OTHER_FIGURE.search(line):
            match = _WORDS_THEN_COUNT.search(line) or _LABEL_THEN_COUNT.search(line)
        if match:
            yield int(re.sub(_GROUP_MARK, "", match[1]))
