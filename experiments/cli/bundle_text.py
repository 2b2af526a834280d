"""The text of a bundle's answers. One answer is written out in the usual way, and the rest are filled into it.

Formatting a line takes as long as solving an easy puzzle, so lines are joined from pieces that are made once.
"""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from experiments.cli.terminal import printable
from experiments.running.bundles import Answers
from experiments.tasks import Task
from experiments.units import format_seconds
from solvers.formats.bundle import CELLS

_GAP = "\0"  # no label or option has one
_ANY_GRID = ((1,) * 9,) * 9
_AS_FIGURES = bytes.maketrans(bytes(range(10)), b"0123456789")
_BELOW_1000 = [str(number) for number in range(1000)]
_LAST_THREE = [figures.zfill(3) for figures in _BELOW_1000]
_MOST_REMEMBERED = 2**15
_ROWS_AT_ONCE = 200  # a much longer text would outgrow the processor's cache


class Rows:
    """Rows of text, given by their columns. A column that is a string is the same in every row."""

    def __init__(self, count: int, *columns: str | Iterable[str]) -> None:
        self._width = len(columns)
        self._pieces = [column if isinstance(column, str) else "" for column in columns] * count
        for place, column in enumerate(columns):
            if not isinstance(column, str):
                self._pieces[place :: self._width] = column

    def show(self, start: int, stop: int) -> None:
        """Print the rows in this range."""
        for first in range(start, stop, _ROWS_AT_ONCE):
            last = min(first + _ROWS_AT_ONCE, stop)
            sys.stdout.write("".join(self._pieces[first * self._width : last * self._width]))


class _Texts(dict[int, str]):
    """The text for each number, made when it is first asked for."""

    def __init__(self, write: Callable[[int], str]) -> None:
        self._write = write

    def __missing__(self, number: int) -> str:
        if len(self) == _MOST_REMEMBERED:
            self.clear()
        self[number] = self._write(number)
        return self[number]

    def of(self, numbers: Iterable[int]) -> Iterator[str]:
        return map(self.__getitem__, numbers)


_IN_WORDS = _Texts(lambda nanoseconds: f"{format_seconds(nanoseconds / 1e9)})\n")


@cache
def _in_seconds(ending: str) -> _Texts:
    return _Texts(lambda nanoseconds: f"{nanoseconds / 1e9}{ending}")


@cache
def _in_figures(ending: str) -> _Texts:
    return _Texts(lambda number: f"{number}{ending}")


def _by_count(answers: Answers, write: Callable[[int], str]) -> str | Iterable[str]:
    """A column that depends on the number of solutions, which most files have the same throughout."""
    found = answers.found
    if found[1:] == found[:-1]:
        return write(found[0])
    return _Texts(write).of(found)


def as_text(answers: Answers, task: Task) -> Rows:
    """For each puzzle: its solution if that is shown, and the line with its answer."""

    def in_words(found: int) -> str:
        return printable(f": {task.in_words(answers.typical(task, found))} ({answers.backend}, ")

    bundle = answers.bundle
    columns: list[Iterable[str]] = []
    if task.shows_solutions:
        columns.append(_filled_in(bundle.first.problem.draw(_ANY_GRID) + "\n\n", answers))
    columns += _numbered(printable(f"sudoku {bundle.name}:"), bundle.lines)
    columns.append(_by_count(answers, in_words))
    columns.append(_IN_WORDS.of(answers.nanoseconds))
    return Rows(len(bundle), *columns)


def as_json(answers: Answers, task: Task) -> Rows:
    """For each puzzle, a line with its object. Of what stands around the gaps, only one piece depends on the count."""
    bundle = answers.bundle
    opening, _, before_solve, before_nodes, *closing = _frame(answers, task, answers.found[0])
    name = json.dumps(f"{bundle.name}:").removesuffix('"')
    counts = _by_count(answers, lambda found: '"' + _frame(answers, task, found)[1])
    columns: list[Iterable[str]] = [*_numbered(opening + name, bundle.lines), counts]
    columns.append(_in_seconds(before_solve).of(answers.build_nanoseconds))
    columns.append(_in_seconds(before_nodes).of(answers.solve_nanoseconds))
    columns.append(_in_figures(closing[0]).of(answers.nodes))
    if task.shows_solutions:
        columns += [_filled_in(json.dumps(_ANY_GRID), answers), closing[1]]
    return Rows(len(bundle), *columns)


def _frame(answers: Answers, task: Task, found: int) -> list[str]:
    """The pieces of an object that stand around its label, its two times, its nodes and any solution."""
    record = vars(answers.typical(task, found))
    record |= {"instance": _GAP, "build_seconds": _GAP, "solve_seconds": _GAP, "statistics": {"nodes": _GAP}}
    if task.shows_solutions:
        record["solutions"] = [_GAP]
    return (json.dumps(record) + "\n").split(json.dumps(_GAP))


def _numbered(prefix: str, lines: list[range]) -> tuple[list[str], list[str]]:
    """The prefix and each line's number, as two columns: up to the thousands, and the last three figures."""
    heads: list[str] = []
    tails: list[str] = []
    for stretch in lines:
        for thousands in range(stretch[0] // 1000, stretch[-1] // 1000 + 1):
            base = 1000 * thousands
            endings = _LAST_THREE if thousands else _BELOW_1000
            taken = endings[max(stretch.start - base, 0) : stretch.stop - base]
            heads += [f"{prefix}{thousands or ''}"] * len(taken)
            tails += taken
    return heads, tails


def _filled_in(drawing: str, answers: Answers) -> list[str]:
    """For each puzzle, the drawing of _ANY_GRID with its solution's digits; or nothing if it has no solution."""
    length = len(drawing)
    figures = answers.grids.translate(_AS_FIGURES)
    drawings = bytearray(drawing.encode()) * len(answers.found)
    places = [place for place, character in enumerate(drawing) if character == "1"]
    for cell, place in enumerate(places):
        drawings[place::length] = figures[cell::CELLS]
    text = drawings.decode()
    starts = range(0, len(text), length)
    return [text[start : start + length] if found else "" for start, found in zip(starts, answers.found, strict=True)]
