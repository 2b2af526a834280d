"""What a solver prints, taken apart: rows of cells, squares, a count, and words that say there is no solution."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import TypeAlias, TypeVar

from solvers.submissions.calling import Unclear

Item = TypeVar("Item")
Row: TypeAlias = list[str]

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|[\r\ufe0f\ufeff]")  # and whatever else is not seen
_NUMPY_NUMBER = re.compile(r"np\.\w+\(([^()]*)\)")
_BRACKETED_CELLS = re.compile(r"(?m)^[ \t]*(\[.\][ \t]*){2,}$")  # [Q][ ][ ]
_INNERMOST_LIST = re.compile(r"[\[({]([^\[\](){}]*)[\])}]")
_QUOTED = re.compile(r"""['"]([^'"\n]*)['"]""")
_BAR = re.compile("[|\u2502\u2503\u2551]")
_RULE = re.compile(r"[-+=_~|\u2500-\u257f]*|\*{2,}|#{2,}|[-+=| ]*(--|==|\+)[-+=| ]*")
_SQUARE = re.compile(
    r"[\[(]\s*(-?\d+)\s*[, ]\s*(-?\d+)\s*[\])]"  # (0, 1)
    r"|row\W*(\d+)\W+(?:and )?col(?:umn)?\W*(\d+)"  # row 0, column 1
    r"|[{,] *(\d+): *(\d+)(?=[,}])"  # {0: 1, ...}
    r"|(?<![\w,])(\d+),(\d+)(?![\w,])",  # 0,1
    re.IGNORECASE,
)
_CHESS_SQUARE = re.compile(r"\b([a-z])(\d\d?)\b", re.IGNORECASE)
_NONE = re.compile(
    r"\b(no|not|none|null|false|cannot|unable|impossible|unsolvable|unsatisfiable|failed|failure)\b|n't\b"
    r"|^\s*(\[\s*\]|0|-1)\s*$",
    re.IGNORECASE | re.MULTILINE,
)
_MARK = "[,'\u00a0\u202f]"  # between groups of three digits
_NUMBER = (
    rf"(?<!(?<!\S)-)(\d{{1,3}}(?:{_MARK}\d{{3}})+|(?!(?<=\d )0\d)\d+)"  # never a negative one, nor the end of 5 040
)
_COUNTS = (
    rf"(?<![\w.#])(?<!first )(?<!=)(?<!= ){_NUMBER} (?:(?:distinct|different|possible|valid|total) )*(?:solution|way)",
    rf"(?:solutions|solution\(s\)|ways|count|total|answer)\b.*?(?:[:=]|\bis|\bare|\bfound|->)\s*{_NUMBER}\s*[.!]?$",
    rf"^(?:total |number of )*(?:solutions|count|total) +{_NUMBER}$",
)
_OTHER_FIGURE = re.compile(r"time|step|node|call|backtrack|iteration|attempt|move|check|(\bn|size)\s*[:=]\s*\d+\W*$")


def rows_in(text: str) -> list[Row]:
    """The cells of each line, and of each innermost list. Empty lines and ruled ones are left out."""
    text = _NUMPY_NUMBER.sub(r"\1", _COLOUR.sub("", text))
    text = _BRACKETED_CELLS.sub(lambda line: re.sub(r"\]\s*\[|[\[\]]", "|", line[0]), text)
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
        return [cell for cell in (first, *(cell or "." for cell in inner), last) if cell]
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
    """The last that is not empty."""
    return text.rstrip().rpartition("\n")[2].strip()


def stated_count(text: str) -> int | None:
    """The number in words such as "Found 92 solutions", or "Total: 92"."""
    counts = set(_counts_in(text))
    if len(counts) > 1 and counts == set(range(1, len(counts) + 1)):  # a running total
        return len(counts)
    if len(counts) > 1:
        numbers = " and ".join(map(str, sorted(counts)[:3]))
        raise Unclear(f"it prints several counts ({numbers}): print the right one alone, on the last line")
    return counts.pop() if counts else None


def _counts_in(text: str) -> Iterator[int]:
    before, *after = _COUNTS
    for line in map(str.strip, re.findall(r"(?m)^.*(?:solution|way|count|total|answer).*", text.lower())):
        match = re.search(before, line)
        if not match and not _OTHER_FIGURE.search(line):
            match = next(filter(None, (re.search(pattern, line) for pattern in after)), None)
        if match:
            yield int(re.sub(_MARK, "", match[1]))
