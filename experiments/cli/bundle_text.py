"""The text of a bundle's answers. One answer is written out in the usual way, and the rest are filled into it."""

import json
from collections.abc import Iterable
from functools import lru_cache
from operator import add

from experiments.cli.terminal import printable
from experiments.running.bundles import Answers
from experiments.tasks import Task
from experiments.units import format_seconds
from solvers.formats.bundle import CELLS

_GAP = "\0"  # no label or option has one
_REMEMBERED = 2**15  # numbers, since writing one takes about as long as solving an easy puzzle
_AS_FIGURES = bytes.maketrans(bytes(range(10)), b"0123456789")
_ANY_GRID = ((1,) * 9,) * 9


class Pieces:
    """Rows of text, given by their columns: one join of all the pieces is faster than a format for each row."""

    def __init__(self, rows: int, *columns: str | Iterable[str]) -> None:
        """A column that is a string is the same in every row."""
        self._width = len(columns)
        self._pieces = [column if isinstance(column, str) else "" for column in columns] * rows
        for place, column in enumerate(columns):
            if not isinstance(column, str):
                self._pieces[place :: self._width] = column

    def text(self, start: int, stop: int) -> str:
        """These rows, end to end."""
        return "".join(self._pieces[start * self._width : stop * self._width])


def as_text(answers: Answers, task: Task) -> Pieces:
    """For each puzzle: its solution if that is shown, and the line with its answer."""
    labels = answers.bundle.labels
    if not "".join(labels).isprintable():
        labels = list(map(printable, labels))
    words = {}
    for found in set(answers.found):
        words[found] = printable(f": {task.in_words(answers.typical(task, found))} ({answers.backend}, ")
    times = map(_time_in_words, map(add, answers.build_nanoseconds, answers.solve_nanoseconds))
    line = ["sudoku ", labels, map(words.__getitem__, answers.found), times]
    if task.shows_solutions:
        picture = answers.bundle.instance(0).problem.draw(_ANY_GRID) + "\n\n"
        return Pieces(len(labels), _filled_in(picture, answers), *line)
    return Pieces(len(labels), *line)


def as_json(answers: Answers, task: Task) -> Pieces:
    """For each puzzle, a line with its object."""
    labels = answers.bundle.labels
    if _escaped(together := "".join(labels)) != together:
        labels = list(map(_escaped, labels))
    frames = {found: _frame(answers, task, found) for found in set(answers.found)}
    counts = {found: '"' + frame[1] for found, frame in frames.items()}  # no other piece depends on the count
    opening, _, before_solve, before_nodes, *closing = frames[answers.found[0]]
    columns = [opening + '"', labels, map(counts.__getitem__, answers.found)]
    columns += [map(_as_seconds, answers.build_nanoseconds), before_solve]
    columns += [map(_as_seconds, answers.solve_nanoseconds), before_nodes]
    columns += [map(_as_figures, answers.nodes), closing[0]]
    if task.shows_solutions:
        columns += [_filled_in(json.dumps(_ANY_GRID), answers), closing[1]]
    return Pieces(len(labels), *columns)


def _escaped(text: str) -> str:
    return json.dumps(text)[1:-1]


def _frame(answers: Answers, task: Task, found: int) -> list[str]:
    """The pieces of an object that stand around its label, its two times, its nodes and any solution."""
    record = vars(answers.typical(task, found))
    record |= {"instance": _GAP, "build_seconds": _GAP, "solve_seconds": _GAP, "statistics": {"nodes": _GAP}}
    if task.shows_solutions:
        record["solutions"] = [_GAP]
    return (json.dumps(record) + "\n").split(json.dumps(_GAP))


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


@lru_cache(_REMEMBERED)
def _time_in_words(nanoseconds: int) -> str:
    return f"{format_seconds(nanoseconds / 1e9)})\n"


@lru_cache(_REMEMBERED)
def _as_seconds(nanoseconds: int) -> str:
    return repr(nanoseconds / 1e9)


_as_figures = lru_cache(_REMEMBERED)(str)
