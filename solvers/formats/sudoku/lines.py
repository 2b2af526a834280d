"""What one line of a Sudoku file is: a whole puzzle, a row, a gap, a title, or damaged."""

import re
from collections.abc import Sequence
from enum import Enum
from itertools import groupby
from typing import NamedTuple

from solvers.errors import InputError
from solvers.problems.sudoku import LARGEST_GRID, SMALLEST_GRID

_WHOLE_GRIDS = {size * size for size in range(5, LARGEST_GRID + 1)} - {25}
_LONGEST_PUZZLE = 10_000  # characters

_LONG_RUN = re.compile(r"[0-9A-Za-z._*]{26,}")
_LONG_NAME = re.compile("[a-z]{2}_[a-z]{2}|[A-Z][a-z]{2}")
_SMALL_WITH_COMMENT = re.compile(r"\s*\"?([0-4._*]{16})\"?[\s,;:]+[^\s,;:].*")
_RULE = re.compile(r"(?=.*(?:-[-+|]|==|[─━═]))[-+=|*.:'!,; \t\u2500-\u257f]+")
_BARS = re.compile("[|!│┃║]+")
_CELL = re.compile(r"[0-9]{1,2}|[A-Za-z]|[._*]{0,2}")
_DATE = re.compile(r"\s*(\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{2,4})\b")


class OneLiner(NamedTuple):
    cells: Sequence[str]


class Row(NamedTuple):
    cells: Sequence[str]
    group: int | None = None  # the box width that its bars or spacing show


class Gap(Enum):
    EMPTY = "empty line"
    RULE = "rule"


def classify(line: str) -> OneLiner | Row | Gap | InputError | None:
    """None is a title."""
    line = line.partition("#")[0].replace("…", "...")
    if runs := _LONG_RUN.findall(line):
        return _one_liner(runs)
    if not line.strip() and line.count("\t") < SMALLEST_GRID - 1:
        return Gap.EMPTY
    if len(line) > _LONGEST_PUZZLE:
        return InputError(f"the line is too long for a Sudoku, which has at most {LARGEST_GRID} rows")
    if _RULE.fullmatch(line) and "..." not in line:
        return Gap.RULE
    if small := _SMALL_WITH_COMMENT.fullmatch(line):
        return OneLiner(small[1])
    row = _split(line.replace('"', "").replace("'", ""))
    if odd := _odd_field(line):
        return _not_a_cell(odd)
    if not _is_wordy(line, row.cells):
        if odd := next((cell for cell in row.cells if not _CELL.fullmatch(cell)), None):
            return _not_a_cell(odd)
        return from_cells(row)
    return None


def from_cells(row: Row) -> OneLiner | Row | InputError:
    if len(row.cells) in _WHOLE_GRIDS:
        return OneLiner(row.cells)
    return _wrong_length(len(row.cells)) if len(row.cells) > LARGEST_GRID + 1 else row


def _one_liner(runs: list[str]) -> OneLiner | InputError | None:
    """Of a puzzle, its solution and a comment, the puzzle is the one with blanks."""
    grids = [run for run in runs if run == run.upper() or not _LONG_NAME.search(run)]
    if len(grids) > 1:
        grids = [run for run in grids if not run.isalnum() or "0" in run] or grids[:1]
    if len(grids) > 1:
        return InputError("there is more than one puzzle on this line; put each on its own")
    if not grids:
        return None
    return OneLiner(grids[0]) if len(grids[0]) in _WHOLE_GRIDS else _wrong_length(len(grids[0]))


def _odd_field(line: str) -> str | None:
    """The one word in a spreadsheet's row of digits."""
    fields = [field.strip(' "') for field in re.split(r"[,;]", line)]
    words = [field for field in fields if re.search(r"[^\W\d_].", field)]
    digits = sum(field.isdecimal() and len(field) <= 2 for field in fields)
    return words[0] if len(fields) >= SMALLEST_GRID and len(words) == 1 and digits > 1 else None


def _not_a_cell(text: str) -> InputError:
    return InputError(f"{text!r} is not a digit or a blank (. 0 _ *)")


def _wrong_length(cells: int) -> InputError:
    return InputError(f"{cells:,} cells make neither a row nor a puzzle (9x9 has 81; the limit is 25x25)")


def _split(line: str) -> Row:
    for delimiter in (",", ";", "\t"):
        if delimiter in line:
            fields = _BARS.sub(
                f"{delimiter} ", re.sub(rf"{delimiter}? *\|+ *{delimiter}?", "|", line).strip("|")
            ).split(delimiter)
            cells = [re.sub(r"(?<=\d)\.0$", "", field.strip()) for field in fields]
            if (
                len(cells) >= SMALLEST_GRID
                and all(len(cell) <= 2 for cell in cells)
                and (delimiter != "\t" or " " not in "".join(cells))
            ):
                starts = [at for at, field in enumerate(fields) if at and field[:1] == " " and field.strip()]
                return Row(cells, _even([b - a for a, b in zip([0, *starts], [*starts, len(cells)], strict=True)]))
    groups = _BARS.split(_BARS.sub("|", line).strip(" \t,;").removeprefix("|").removesuffix("|"))
    widest = max(len(group.strip()) for group in groups)
    if len(groups) >= SMALLEST_GRID and widest <= (2 if len(groups) > 9 else 1):
        return Row([group.strip() for group in groups])
    if len(groups) == 1:
        groups = re.split(r"\t|[,;]| {2,}", groups[0])
    tokens = [re.findall(r"[^\s,;]+", group) for group in groups]
    flat = [token for group in tokens for token in group]
    if max(map(len, flat), default=0) <= (2 if len(flat) > 9 else 1):
        padded = not _BARS.search(line) and len(flat) > 9 and len({len(token) for token in flat}) > 1
        return Row(flat, None if padded else _even([len(group) for group in tokens if group]))
    runs = ["".join(group) for group in tokens] if _BARS.search(line) else flat
    return Row("".join(flat), _even([len(run) for run in runs]))


def _even(widths: Sequence[int]) -> int | None:
    """The one width that several groups share."""
    return widths[0] if len(widths) > 1 and len(list(groupby(widths))) == 1 and widths[0] > 1 else None


def _is_wordy(line: str, cells: Sequence[str]) -> bool:
    """Whether a line is a title. One that is mostly cells is a damaged row instead, and is reported."""
    text = "".join(cells)
    if len(cells) < SMALLEST_GRID or _DATE.match(line):
        return True
    letters = [character for character in text if character.isalpha()]
    last_letter = chr(ord("A") + len(cells) - 1)
    spelled_in_letters = len(cells) > 9 and all("A" <= letter.upper() <= last_letter for letter in letters)
    if spelled_in_letters and (text.isupper() or text.islower()) and all(map(_CELL.fullmatch, cells)):
        return False
    if re.search(r"[0-9._*]{12}", line):
        return False
    like_cells = len(re.findall(r"[0-9._*]", text)) + sum(not cell for cell in cells)
    if len(cells) > 9 and text.isupper() and 4 * len(re.findall(r"[._*]", text)) >= len(text):
        return False
    return bool(re.search(r"[^\W\d_]{3}", line)) or 3 * like_cells < 2 * max(len(text), len(cells))
