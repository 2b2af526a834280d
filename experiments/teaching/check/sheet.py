"""Marks as they are handed on: the lines of a report, the grade sheet, and a file of feedback for each student."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from textwrap import indent

from experiments.storage.files import cannot_write, write_whole
from experiments.table import csv_text
from experiments.teaching.check.hints import NOT_UNDERSTOOD
from experiments.teaching.check.marking import Mark
from experiments.units import printable

_COLUMNS = [
    *("backend", "status", "problem", "instance", "reason", "hints", "notes", "n", "seconds", "sets_seconds"),
    *("student", "score", "review"),
]
_LONGEST_NAME = 60  # characters of a file's name, each of which may take four of the 255 bytes allowed


def headline(mark: Mark) -> str:
    """How it did, in a line."""
    if mark.passed:
        passed = "passed, but needs review" if mark.review else "passed"
        return f"{passed} ({'; '.join(mark.checked)})" if mark.checked else passed
    where = ""
    if mark.problem == "queens":
        where = f" on N={mark.instance}"
    elif mark.problem:
        where = f" on {mark.problem} {mark.instance}"
    return f"{_how_it_failed(mark)}{where}: {mark.reason}"


def _how_it_failed(mark: Mark) -> str:
    if NOT_UNDERSTOOD in mark.hints:
        return "not understood"
    if mark.status == "timeout":
        return "timed out"
    if mark.status == "memory":
        return "ran out of memory"
    return "failed" if mark.problem or mark.evidence else "not checked"


def details(mark: Mark) -> Iterator[str]:
    """What follows the headline: the counterexample, the hints and the notes."""
    if mark.evidence:
        yield f"\n{indent(mark.evidence, '    ')}\n"
    if mark.called:
        yield f"  called: {mark.called}"
    yield from (f"  hint: {hint}" for hint in mark.hints)
    yield from (f"  note: {note}" for note in mark.notes)


def write_sheet(path: Path, marks: Sequence[Mark]) -> None:
    """One row for each mark."""
    write_whole(path, csv_text(_COLUMNS, map(_row, marks)), "Name another file")


def _row(mark: Mark) -> list[object]:
    timing = mark.timings[-1] if mark.timings else {}
    texts = {"hints": " ".join(mark.hints), "notes": "; ".join(mark.notes), "review": "; ".join(mark.review)}
    values = vars(mark) | timing | texts
    return [printable(value) if isinstance(value, str) else value for value in map(values.get, _COLUMNS)]


class Feedback:
    """A folder with a text file for each student."""

    def __init__(self, folder: Path) -> None:
        """Raises InputError if the folder cannot be made."""
        self._folder = folder
        self._taken: set[str] = set()
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise cannot_write(folder, error, "Name another folder") from None

    def write(self, mark: Mark) -> None:
        """The file has the student's name, as far as that is safe. Names that differ only in case get a number."""
        stem = re.sub(r"[^\w-]+", "_", mark.student).strip("_-")[:_LONGEST_NAME] or "student"
        name = stem
        number = 1
        while name.casefold() in self._taken:
            number += 1
            name = f"{stem}_{number}"
        self._taken.add(name.casefold())
        lines = [mark.student, f"score: {mark.score:.0%}", "", f"{mark.backend}: {headline(mark)}", *details(mark), ""]
        write_whole(self._folder / f"{name}.txt", printable("\n".join(lines)), "Name another folder")
