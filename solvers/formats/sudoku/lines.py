"""What one line of a Sudoku file is: a whole puzzle, a row, a gap, a title, or damaged."""

import re
from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from solvers.errors import InputError
from solvers.formats.sudoku.rows import Row, split_row
from solvers.problems.sudoku import LARGEST_GRID, SMALLEST_GRID

_WHOLE_GRIDS = {size * size for size in range(5, LARGEST_GRID + 1)} - {25}
_LONGEST_PUZZLE = 10_000  # characters

_LONG_RUN = re.compile(r"[0-9A-Za-z._*]{26,}")
_SMALL_WITH_COMMENT = re.compile(r"\s*\"?([0-4._*]{16})\"?[\s,;:]+[^\s,;:].*")
_RULE = re.compile(r"(?=.*(?:-[-+|]|==|[─━═]))[-+=|*.:'!,; \t\u2500-\u257f]+")
_CELL = re.compile(r"[0-9]{1,2}|[A-Za-z]|[._*]{0,2}")
_HASH_BLANKS = re.compile(r"\s*(?=.*\d.*#|.*#.*#.*\d)[0-9#]{9,}\s*")
_DATE = re.compile(r"\s*(\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{2,4})\b")


class OneLiner(NamedTuple):
    cells: Sequence[str]


class Gap(Enum):
    EMPTY = "empty line"
    RULE = "rule"
    COMMENT = "comment"


def classify(line: str) -> OneLiner | Row | Gap | InputError | None:
    """None is a title."""
    if "#" in line and _HASH_BLANKS.fullmatch(line):
        return _not_a_cell("#")
    if line.lstrip(' \t"').startswith(("#", "//", "%")):
        return Gap.COMMENT
    line = line.partition("#")[0].partition(" //")[0].replace("…", "...")
    if runs := [run for run in _LONG_RUN.findall(line) if not _is_a_name(run)]:
        if len(runs) == 1 and runs[0].isalnum() and "0" not in runs[0] and re.match(r'\s*(""|)[,;]', line):
            return InputError("this line has a solution, but its puzzle is missing")
        return _one_liner(runs)
    if not line.strip() and line.count("\t") < SMALLEST_GRID - 1:
        return Gap.EMPTY
    if len(line) > _LONGEST_PUZZLE:
        return InputError(f"the line is too long for a Sudoku, which has at most {LARGEST_GRID} rows")
    if _RULE.fullmatch(line) and "..." not in line:
        return Gap.RULE
    if small := _SMALL_WITH_COMMENT.fullmatch(line):
        return _one_liner(re.findall(r"(?<![\w.*])[0-4._*]{16}(?![\w.*])", line) or [small[1]])
    row = split_row(line)
    if odd := _odd_field(line):
        return _not_a_cell(odd)
    if not _is_wordy(line, row.cells):
        if odd := next((cell for cell in row.cells if not _CELL.fullmatch(cell)), None):
            return _not_a_cell(odd)
        return row_or_puzzle(row)
    if len(re.findall(r"[0-9._*]", line)) >= 36 and sum(map(str.isdigit, line)) > 16:
        return InputError("this line has the digits of a puzzle among its words; put the puzzle on a line of its own")
    return None


def row_or_puzzle(row: Row) -> OneLiner | Row | InputError:
    if len(row.cells) in _WHOLE_GRIDS:
        return OneLiner(row.cells)
    return _wrong_length(len(row.cells)) if len(row.cells) > LARGEST_GRID + 1 else row


def _is_a_name(run: str) -> bool:
    """A long word, address or hash in a title or a comment."""
    return len(run) not in _WHOLE_GRIDS and len(run) < 100 and 4 * sum(map(str.islower, run)) > len(run)


def _one_liner(grids: list[str]) -> OneLiner | InputError:
    """Of a puzzle, its solution and a comment, the puzzle is the one with blanks."""
    if len(grids) > 1:
        grids = [run for run in grids if not run.isalnum() or "0" in run] or grids[:1]
    if len(grids) > 1:
        return InputError("there is more than one puzzle on this line; put each on its own")
    return (
        OneLiner(grids[0])
        if len(grids[0]) in _WHOLE_GRIDS or len(grids[0]) == SMALLEST_GRID**2
        else _wrong_length(len(grids[0]))
    )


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
    # Mostly digits and blanks; or shaped like a row or a puzzle, with a blank that we do not know.
    if re.search(r"[0-9._*]{12}|^\s*(?=\S*\d)(?:[^\sA-Za-z]{9}\s*$|[^\sA-Za-z]{16})", line):
        return False
    like_cells = len(re.findall(r"[0-9._*]", text)) + sum(not cell for cell in cells)
    if len(cells) > 9 and text.isupper() and 4 * len(re.findall(r"[._*]", text)) >= len(text):
        return False
    return bool(re.search(r"[^\W\d_]{3}", line)) or 3 * like_cells < 2 * max(len(text), len(cells))
