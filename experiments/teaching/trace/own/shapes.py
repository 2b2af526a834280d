"""The ways in which a variable may hold queens. Each is a guess, which reading.py puts to the test."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

from experiments.teaching.trace.steps import Pair

_MOST_MARKS = 4


class Shape(NamedTuple):
    """How to get the queens out of a copy of the variable. A square may be off the board."""

    kind: Literal["grid", "list", "pairs", "columns"]  # "columns" gives each as a square of row 0
    queens: Callable[[Any], list[Pair]]


def shapes_of(copies: Sequence[Any], n: int) -> Iterator[Shape]:
    """Those that suit the values that one variable took, likeliest first."""
    fullest = max(copies, key=len)
    items = list(fullest)
    if rows := _rows_of(fullest, n):
        cells = [cell for copy in copies[:20] for row in _rows_of(copy, n) for cell in row]
        blank, *marks = sorted(dict.fromkeys(cells), key=cells.count, reverse=True) or [None]
        for origin in range(1 + (len(rows[0]) > n)):
            for mark in marks[:_MOST_MARKS]:
                yield Shape("grid", partial(_in_grid, n, origin, mark, True))
            yield Shape("grid", partial(_in_grid, n, origin, blank, False))
    if items and all(isinstance(item, tuple) and len(item) == 2 for item in items):
        for origins in ((0, 0), (1, 1), (0, 1)):
            yield Shape(
                "pairs",
                partial(
                    _in_pairs,
                    origins,
                    _blanks([item[-1] for item in copies[0] if item and isinstance(item, tuple)], n, origins[1]),
                ),
            )
    if not all(isinstance(item, int | None) for item in _numbers(fullest)):
        return
    if not isinstance(fullest, frozenset):
        for origins in ((0, 0), (1, 1), (0, 1), (1, 0)):
            yield Shape("list", partial(_in_list, origins, _blanks(_numbers(copies[0]), n, origins[1])))
        yield Shape("list", lambda copy: _in_list((0, 0), {None}, copy[::-1]))
        yield Shape("list", lambda copy: _in_list((0, 1), {None}, copy[::-1]))
    for origin in (0, 1):
        for lists_the_free in (False, True):
            yield Shape("columns", partial(_in_columns, n, origin, lists_the_free, False))
            if len(fullest) == n + origin and set(fullest) <= {0, 1}:
                yield Shape("columns", partial(_in_columns, n, origin, lists_the_free, True))


def _rows_of(copy: Any, n: int) -> list[Sequence[Any]]:
    """Of a grid, whether it is nested or flat. Otherwise none."""
    if isinstance(copy, frozenset):
        return []
    if isinstance(copy, str):
        copy = "".join(copy.split())
    rows = [row.replace(" ", "") if isinstance(row, str) and len(row) > n + 1 else row for row in copy]
    if all(isinstance(row, str | tuple) and len(row) >= n for row in rows):
        return rows
    if len(copy) % n == 0 and (len(copy) > n or isinstance(copy, str)):
        return [copy[start : start + n] for start in range(0, len(copy), n)]
    return []


def _numbers(copy: Any) -> list[Any]:
    return [int(item) if isinstance(item, str) and item.isdecimal() else item for item in copy]


def _blanks(first: Sequence[Any], n: int, origin: int) -> set[Any]:
    """What stands for no queen: the usual things, and whatever is off the board before the search has begun."""
    return {None, -1} | {item for item in first if item not in range(origin, n + origin)}


def _in_grid(n: int, origin: int, mark: Any, marks_a_queen: bool, copy: Any) -> list[Pair]:
    rows = _rows_of(copy, n)[origin : n + origin]
    return [
        (row, column)
        for row, cells in enumerate(rows)
        for column, cell in enumerate(cells[origin : n + origin])
        if (cell == mark) == marks_a_queen
    ]


def _in_pairs(origins: Pair, blanks: set[Any], copy: Any) -> list[Pair]:
    return [(row - origins[0], column - origins[1]) for row, column in copy if column not in blanks]


def _in_list(origins: Pair, blanks: set[Any], copy: Any) -> list[Pair]:
    columns = _numbers(copy)[origins[0] :]
    return [(row, column - origins[1]) for row, column in enumerate(columns) if column not in blanks]


def _in_columns(n: int, origin: int, lists_the_free: bool, has_flags: bool, copy: Any) -> list[Pair]:
    members = set(_numbers(copy))
    if has_flags:
        members = {index for index, flag in enumerate(copy) if flag and index >= origin}
    if lists_the_free:
        members ^= set(range(origin, n + origin))
    return [(0, member - origin) for member in members]
