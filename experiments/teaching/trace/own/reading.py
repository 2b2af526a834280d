"""Which variable is the board.

A board is what has, at each call, the queens of the call that it is within and at most one more. Every variable is
read in every shape that suits it, and the reading that shows the most different boards is taken.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple, TypeAlias

from experiments.teaching.trace.own.shapes import Shape, shapes_of
from experiments.teaching.trace.own.watching import Call
from experiments.teaching.trace.puzzles import shared_line
from experiments.teaching.trace.steps import Pair

Board: TypeAlias = tuple[Pair, ...]  # in the order that the queens were placed

_SAMPLE = 200  # calls on which every guess is tried
_FINALISTS = 6
_MOST_AT_THE_START = 2  # queens that are placed before the recursion begins, as for mirror symmetry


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
    slip: str = ""  # what is wrong with the board at the next call, if it is a slip that solvers make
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
    """For the calls of one function. Only a wrong solver's board may stop looking like one."""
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
        best = next((reading for reading in readings if _shows_a_slip(reading, best)), best)
    if best and _goes_by_columns(best, calls[0]):
        return replace(best, boards=list(map(_transposed, best.boards)), stale=_transposed(best.stale))
    return best


def _shows_a_slip(reading: Reading, best: Reading | None) -> bool:
    """Where another variable reads as a board all through, the slip must fit that, or else show more."""
    if not reading.slip:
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
            for each in usable if is_overwritten else ():
                for axis in range(1 + (shape.kind == "grid")):
                    later += [_Guess(holder, shape, _Window(each, axis, is_reversed)) for is_reversed in (False, True)]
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
                reading.slip = f"has a queen at row {off[0][0]}, column {off[0][1]}, which is off the board"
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
        reading.slip = f"still holds the queen of row {row}, column {column}, which should have been taken back"
