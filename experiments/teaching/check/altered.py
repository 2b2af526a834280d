"""Altered copies of a student's file, which show what a line in it is for. The file itself is never changed."""

import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from experiments.isolation.backend import Backend
from experiments.teaching.check.attempts import Attempt
from experiments.teaching.check.diagnosis import fault_in
from experiments.teaching.check.entries import names_used_in, text_of
from solvers import KnightsTour, Queens, Sudoku
from solvers.registry import Spec

_LEAST_COUNT = 10  # The counts below this are those of the base cases, which an honest solver may well write out.
_BETWEEN_CELLS = r"""(?:[\s,;|'"\[\](){}]|\\+[n"]|print\w*)*"""


@contextmanager
def copy_of(backend: Backend, name: str, text: str, runs: str | None = None) -> Iterator[Backend]:
    """The backend in a temporary folder, where the file `name` holds `text`. It `runs` a file anew, or is as it was."""
    assert backend.spec and backend.file
    with TemporaryDirectory(prefix="cpbench-") as folder:
        for neighbour in backend.file.absolute().parent.iterdir():
            if neighbour.name not in (name, backend.file.name, "__pycache__"):
                Path(folder, neighbour.name).symlink_to(neighbour)
        shutil.copyfile(backend.file, Path(folder, backend.file.name))  # A link would import from where it points.
        Path(folder, name).write_text(text, encoding="utf-8")
        spec = Spec(runs, "", {}) if runs else replace(backend.spec, name=backend.file.name)
        yield replace(backend, spec=spec, folder=Path(folder))


def spoilt(file: Path, right: Sequence[Attempt]) -> Iterator[tuple[Attempt, str, str]]:
    """For the file, and each beside it that it uses: an answer written there, the file's name, and its spoilt text."""
    source = text_of(file)
    modules = names_used_in(file.suffix, source)
    used = [path for path in sorted(file.parent.iterdir()) if path.stem in modules or path.name in source]
    for path in dict.fromkeys([file, *used]):
        if found := _with_a_mistake(text_of(path), right):
            yield found[0], path.name, found[1]


def _with_a_mistake(text: str, right: Sequence[Attempt]) -> tuple[Attempt, str] | None:
    """The last of these answers that is written in the text, and the text with a mistake in that answer."""
    for attempt in reversed(right):
        if attempt.count and attempt.count >= _LEAST_COUNT:
            changed = re.sub(rf"(?<![\w.]){attempt.count}(?![\d.])", str(attempt.count + 1), text)
            if changed != text:
                return attempt, changed
        for cells in _spellings(attempt):
            pattern = _BETWEEN_CELLS.join(f"({cell})" for cell in cells)
            if (changed := re.sub(pattern, _with_two_cells_swapped, text)) != text:
                return attempt, changed
    return None


def repeats_the_change(before: Attempt, after: Attempt) -> bool:
    """Whether the answer `after` the file was spoilt has the mistake that was put in."""
    if before.count and before.count >= _LEAST_COUNT:
        return after.count == before.count + 1
    if not before.solutions or after.solutions == before.solutions:
        return False
    first = before.solutions[0]
    swapped = (first[1], first[0], *first[2:])  # On some boards of queens, this is a solution too.
    return swapped in after.solutions[:1] or fault_in(after) is not None


def _spellings(attempt: Attempt) -> Iterator[list[str]]:
    """The ways to write its first solution in a file, each as a pattern for every cell. Tiny boards are base cases."""
    problem = attempt.problem
    for solution in attempt.solutions[:1]:
        numbers: list[list[int]] = []
        if isinstance(problem, Queens) and problem.n >= (4 if attempt.is_fixed else 5):
            numbers = [list(solution), [number for square in enumerate(solution) for number in square]]
            yield ["[Q1]" if column == queen else "[-.0_]" for queen in solution for column in range(problem.n)]
        elif isinstance(problem, KnightsTour) and problem.rows > 1:
            squares = [number for square in solution for number in square]
            numbers = [squares, [solution.index(square) for square in sorted(solution)]]
        elif isinstance(problem, Sudoku):
            yield [str(digit) for row in solution for digit in row]
        for cells in numbers:
            yield from ([f"0?{cell + first}" for cell in cells] for first in (0, 1))


def _with_two_cells_swapped(match: re.Match[str]) -> str:
    """The first cell changes places with the next that differs from it."""
    cells = match.groups()
    other = next((place for place, cell in enumerate(cells, 1) if cell != cells[0]), 2)
    between = match.string[match.end(1) : match.start(other)]
    return match[other] + between + match[1] + match.string[match.end(other) : match.end()]
