"""Finds the variable that holds the board.

At each call, a board has the queens that it had in the calling function, and at most one more. Every variable is
read in every shape that suits it, and the reading that shows the most different boards is taken.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import combinations, product
from typing import Any, Literal, NamedTuple, TypeAlias

from experiments.teaching.trace.own.calls import Call
from experiments.teaching.trace.puzzles import shared_line
from experiments.teaching.trace.steps import Pair

_MOST_MARKS = 4

Board: TypeAlias = tuple[Pair, ...]  # in the order that the queens were placed

_SAMPLE = 200  # calls on which every guess is tried
_FINALISTS = 6
_MOST_AT_THE_START = 2  # queens that are placed before the recursion begins, as for mirror symmetry


# The shapes in which a variable may hold queens


class Shape(NamedTuple):
    """How to get the queens out of a copy of the variable. A square may be off the board."""

    kind: Literal["grid", "list", "pairs", "columns"]  # "columns" gives each as a square of row 0
    queens: Callable[[Any], list[Pair]]


def shapes_of(copies: Sequence[Any], n: int) -> Iterator[Shape]:
    """The shapes that suit `copies`, the values that one variable took, with the likeliest first."""
    fullest = max(copies, key=len)
    items = list(fullest)
    if rows := _rows_of(fullest, n):
        cells = [cell for copy in copies[:20] for row in _rows_of(copy, n) for cell in row]
        blank, *marks = sorted(dict.fromkeys(cells), key=cells.count, reverse=True) or [None]
        grid_origins = (0, 1) if len(rows[0]) > n else (0,)  # A grid with room to spare may count from 1.
        for origin in grid_origins:
            for mark in marks[:_MOST_MARKS]:
                yield Shape("grid", partial(_in_grid, n, origin, mark, True))
            yield Shape("grid", partial(_in_grid, n, origin, blank, False))
    if items and all(isinstance(item, tuple) and len(item) == 2 for item in items):
        first_columns = [item[-1] for item in copies[0] if item and isinstance(item, tuple)]
        for origins in ((0, 0), (1, 1), (0, 1)):
            yield Shape("pairs", partial(_in_pairs, origins, _blanks(first_columns, n, origins[1])))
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
    """The rows of a grid, whether it is nested or flat. Anything else has none."""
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


# Putting each guess to the test


class _Window(NamedTuple):
    """The part of a board that counts, where stale entries lie beyond it."""

    sizes: Sequence[int]  # how many rows or columns, at each call
    axis: int  # 0 for rows
    is_reversed: bool


class _Guess(NamedTuple):
    holder: str
    shape: Shape
    window: _Window | None = None


@dataclass
class Reading:
    """The board at each call, for as long as the variable looks like one."""

    guess: _Guess
    boards: list[Board] = field(default_factory=list)
    is_whole: bool = False
    mistake: str = ""  # what is wrong with the board at the next call, if it is a mistake that solvers make
    stale: Board = ()  # queens that should have been taken back

    @property
    def holder(self) -> str:
        return self.guess.holder

    @property
    def merit(self) -> tuple[int, bool, int]:
        different = set(self.boards)
        return len(different), self.is_whole, sum(map(is_legal, different))


@lru_cache(maxsize=4096)
def is_legal(board: Board) -> bool:
    return not any(shared_line(*pair) for pair in combinations(board, 2))


def read_board(calls: Sequence[Call], n: int, is_wrong: bool) -> Reading | None:
    """The board at each of one function's calls, or None if no variable reads as a board.

    If the solver `is_wrong`, its board may stop looking like one part of the way through.
    """
    sample = calls[:_SAMPLE]
    readings = [_read(guess, sample, n) for guess in _guesses(sample, n)]
    readings = [reading for reading in readings if any(reading.boards[:3]) and len(set(reading.boards)) > 1]
    readings.sort(key=lambda reading: reading.merit, reverse=True)
    finalists = [reading.guess for reading in readings if reading.is_whole][:_FINALISTS]
    best = None
    for guess in finalists:
        if guess.window:  # it has the sizes of the sample only
            rule = next(rule for rule in _size_rules(sample, n) if rule(sample) == guess.window.sizes)
            guess = guess._replace(window=guess.window._replace(sizes=rule(calls)))
        if (reading := _read(guess, calls, n)).is_whole:
            best = reading
            break
        readings.insert(0, reading)
    if is_wrong:
        best = next((reading for reading in readings if _shows_a_mistake(reading, best)), best)
    if best and _goes_by_columns(best, calls[0]):
        return replace(best, boards=list(map(_transposed, best.boards)), stale=_transposed(best.stale))
    return best


def _shows_a_mistake(reading: Reading, best: Reading | None) -> bool:
    """Whether to prefer a reading that ends in a mistake to the `best` one that holds to the end.

    It must show more boards, or else be another variable that agrees with the best until it keeps a stale queen.
    """
    if not reading.mistake:
        return False
    if best is None or reading.merit > best.merit:
        return len(set(reading.boards)) > 2
    is_other_board = reading.holder != best.holder and reading.guess.shape.kind != "columns"
    return bool(is_other_board and reading.stale) and reading.boards == best.boards[: len(reading.boards)]


def _goes_by_columns(reading: Reading, call: Call) -> bool:
    """A list does not show whether its index is the row or the column, but the name of the argument does."""
    names = [name.lower() for name in call.numbers]
    has_column = any(name in ("col", "column") for name in names)
    return reading.guess.shape.kind in ("list", "columns") and has_column and "row" not in names


def _transposed(board: Board) -> Board:
    return tuple((column, row) for row, column in board)


def _guesses(calls: Sequence[Call], n: int) -> Iterator[_Guess]:
    sizes = dict.fromkeys(rule(calls) for rule in _size_rules(calls, n))
    usable = [each for each in sizes if len(set(each)) > 1 and each[0] <= _MOST_AT_THE_START]
    later = []
    for holder in reversed(calls[0].holders):
        copies = [call.holders[holder] for call in calls if holder in call.holders]
        if len(set(copies)) == 1:
            continue
        for shape in shapes_of(copies, n):
            shape = shape._replace(queens=lru_cache(maxsize=_SAMPLE)(shape.queens))
            if shape.kind == "columns":
                later.append(_Guess(holder, shape))
                continue
            yield _Guess(holder, shape)
            is_overwritten = len(set(map(len, copies))) == 1 or isinstance(copies[0], frozenset)
            if is_overwritten:
                axes = (0, 1) if shape.kind == "grid" else (0,)
                later += [_Guess(holder, shape, _Window(*window)) for window in product(usable, axes, (False, True))]
    yield from sorted(later, key=lambda guess: guess.shape.kind == "columns")


def _size_rules(sample: Sequence[Call], n: int) -> Iterator[Callable[[Sequence[Call]], tuple[int, ...]]]:
    """How many queens are in place at each call: about its depth, or an argument that counts up or down."""

    def by_depth(shift: int) -> Callable[[Sequence[Call]], tuple[int, ...]]:
        def rule(calls: Sequence[Call]) -> tuple[int, ...]:
            depths: list[int] = []
            for call in calls:
                depths.append(0 if call.parent is None else depths[call.parent] + 1)
            return tuple(max(0, depth + shift) for depth in depths)

        return rule

    def by_argument(name: str, sign: int, shift: int) -> Callable[[Sequence[Call]], tuple[int, ...]]:
        return lambda calls: tuple(max(0, sign * call.numbers.get(name, 0) + shift) for call in calls)

    for name in sample[0].numbers:
        for sign, shift in ((1, 0), (1, -1), (1, 1), (-1, n), (-1, n - 1)):
            yield by_argument(name, sign, shift)
    yield from map(by_depth, (0, 1, -1))


def _read(guess: _Guess, calls: Sequence[Call], n: int) -> Reading:
    reading = Reading(guess)
    for call in calls:
        before = () if call.parent is None else reading.boards[call.parent]
        queens = _queens_at(call, guess, before, n)
        if queens is None or not queens.issuperset(before):
            return reading
        new = sorted(queens.difference(before))
        if len(new) > (_MOST_AT_THE_START if call.parent is None else 1):
            _note_leftovers(reading, before, new)
            return reading
        if off := [square for square in new if not 0 <= min(square) <= max(square) < n]:
            if not guess.window and guess.shape.kind != "columns" and max(off[0]) == n:
                reading.mistake = f"has a queen at row {off[0][0]}, column {off[0][1]}, which is off the board"
            return reading
        reading.boards.append((*before, *new))
    reading.is_whole = True
    return reading


def _queens_at(call: Call, guess: _Guess, before: Board, n: int) -> set[Pair] | None:
    try:
        queens = guess.shape.queens(call.holders[guess.holder])
    except (KeyError, TypeError, ValueError):  # the variable is gone, or has another shape now
        return None
    if guess.shape.kind == "columns":
        columns = {column for _, column in queens}
        new = sorted(columns.difference(column for _, column in before))
        if len(columns) != len(before) + len(new) or (len(new) > 1 if call.parent is None else not new):
            return None
        return {*before, *((len(before), column) for column in new)}
    if guess.window is None:
        return set(queens)
    size = guess.window.sizes[call.number]
    lines = range(n - size, n) if guess.window.is_reversed else range(size)
    within = [square for square in queens if square[guess.window.axis] in lines]
    return set(within) if sorted(square[guess.window.axis] for square in within) == list(lines) else None


def _note_leftovers(reading: Reading, before: Board, new: list[Pair]) -> None:
    """A list of columns of one length may be overwritten. Any other board must have its queens taken off again."""
    if reading.guess.window or not reading.boards:
        return
    reading.stale = tuple(square for square in reading.boards[-1] if square in new)
    if reading.stale:
        row, column = reading.stale[0]
        reading.mistake = f"still holds the queen of row {row}, column {column}, which should have been taken back"
