"""Puzzles written as JSON or Python lists."""

import re
from collections.abc import Iterator
from typing import Any

from solvers.errors import InputError
from solvers.formats.sudoku.lines import OneLiner, classify, row_or_puzzle
from solvers.formats.sudoku.rows import Row
from solvers.formats.text import LARGEST_DOCUMENT, parse_list

LIST_START = re.compile(r"\s*(?:\w+\s*=\s*)?(?=[\[{])")

_PUZZLE_KEYS = {"puzzle", "puzzles", "board", "grid", "quiz", "quizzes", "givens", "sudoku"}


def lines_of_list(first: str, lines: Iterator[tuple[int, str]]) -> Iterator[Any]:
    """Read on to the closing bracket, and give the list's content as classified lines."""
    parts = [LIST_START.sub("", first, count=1)]
    depth, size = _opened(first), 0
    while depth > 0 and size < LARGEST_DOCUMENT and (following := next(lines, None)):
        parts.append(following[1])
        depth, size = depth + _opened(parts[-1]), size + len(parts[-1])
    try:
        yield from _flatten(parse_list("\n".join(parts).rstrip().rstrip(",")))
    except InputError as error:
        yield error
        yield None


def _opened(line: str) -> int:
    return sum(map(line.count, "[{")) - sum(map(line.count, "]}"))


def _flatten(value: Any) -> Iterator[Any]:
    if isinstance(value, str):
        yield classify(value) or InputError(f"{value!r} is not a row or a puzzle")
    elif isinstance(value, dict):
        keys = [key for key in value if str(key).lower() in _PUZZLE_KEYS]
        if len(keys) != 1:
            raise InputError('an object must have its puzzle under one key, such as "puzzle"')
        yield from _flatten(value[keys[0]])
    elif not isinstance(value, list | tuple) or not value:
        raise InputError("expected a list of rows, each a list of cells")
    elif all(
        item is None or type(item) in (int, float) or (isinstance(item, str) and len(item) <= 2) for item in value
    ):
        cells = ["" if item is None else str(item).strip().removesuffix(".0") for item in value]
        yield row_or_puzzle(Row(cells))
    else:
        rows = [line for item in value for line in _flatten(item)]
        if all(isinstance(row, Row) for row in rows):
            if wrong := next((row for row in rows if len(row.cells) != len(rows)), None):
                raise InputError(f"the list has {len(rows)} rows, but one has {len(wrong.cells)} cells")
            yield OneLiner([cell for row in rows for cell in row.cells])
        else:
            yield from rows
