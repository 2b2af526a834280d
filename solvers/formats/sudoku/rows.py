"""Splitting one line into cells, and noticing how its bars or spacing group them."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from solvers.problems.sudoku import SMALLEST_GRID

_BARS = re.compile("[|!│┃║]+")


class Row(NamedTuple):
    cells: Sequence[str]
    group: int | None = None  # the box width that it shows


def split_row(line: str) -> Row:
    line = _BARS.sub("|", line.replace('"', "").replace("'", ""))
    for delimiter in ",;\t":
        if delimiter in line and (row := _delimited(line, delimiter)):
            return row
    groups = line.strip(" \t,;").removeprefix("|").removesuffix("|").split("|")
    if len(groups) >= SMALLEST_GRID and _are_cells([group.strip() for group in groups]):
        return Row([group.strip() for group in groups])  # a bar between every two cells
    return _spaced(groups)


def _are_cells(tokens: Sequence[str]) -> bool:
    """A cell is one character, or two on a grid that needs them."""
    return max(map(len, tokens), default=0) <= (2 if len(tokens) > 9 else 1)


def _delimited(line: str, delimiter: str) -> Row | None:
    """A spreadsheet's row, whose cells may be empty. A space or a bar after a delimiter starts a box."""
    barred = re.sub(rf"{delimiter}? *\| *{delimiter}?", "|", line).strip("|")
    fields = barred.replace("|", f"{delimiter} ").split(delimiter)
    cells = [re.sub(r"(?<=\d)\.0$", "", field.strip()) for field in fields]
    if len(cells) < SMALLEST_GRID or any(len(cell) > 2 for cell in cells):
        return None
    starts = [at for at, field in enumerate(fields) if at and field.startswith(" ") and field.strip()]
    return Row(cells, _shared([stop - start for start, stop in pairwise([0, *starts, len(cells)])]))


def _spaced(groups: list[str]) -> Row:
    """Cells with spaces between them, or run together. `groups` are the parts between bars."""
    barred = len(groups) > 1
    parts = groups if barred else re.split(r"[\t,;]| {2,}", groups[0])
    tokens = [found for part in parts if (found := re.findall(r"[^\s,;]+", part))]
    flat = [token for part in tokens for token in part]
    if not _are_cells(flat):
        runs = ["".join(part) for part in tokens] if barred else flat
        return Row("".join(flat), _shared([len(run) for run in runs]))
    aligned = not barred and len(set(map(len, flat))) > 1  # then wide gaps only pad the short numbers
    return Row(flat, None if aligned else _shared([len(part) for part in tokens]))


def _shared(widths: Sequence[int]) -> int | None:
    return widths[0] if len(widths) > 1 and len(set(widths)) == 1 and widths[0] > 1 else None
