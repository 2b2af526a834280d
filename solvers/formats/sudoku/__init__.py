"""Sudoku from text: lines.py classifies, rows.py splits, grids.py assembles, and symbols.py reads the cells."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeAlias

from solvers.errors import InputError
from solvers.formats.instance import Instance, Note, Reading
from solvers.formats.sizes import parse_shape
from solvers.formats.sudoku.grids import Found, GridCollector
from solvers.formats.sudoku.lines import Gap, OneLiner, classify
from solvers.formats.sudoku.lists import LIST_START, lines_of_list
from solvers.formats.sudoku.rows import Row
from solvers.formats.sudoku.symbols import puzzle_from
from solvers.formats.text import TextFile, is_file
from solvers.problems.sudoku import LARGEST_GRID, SMALLEST_GRID, box_of

Lines: TypeAlias = Iterator[tuple[int, str]]

_SECTION = re.compile(r"\s*\[([A-Za-z][^\],]*)\]\s*")
_NOT_GIVENS = {"state", "pencilmarks", "colours", "colors", "solution"}  # .sdk sections


def read(text: str, folder: Path, box: str | None = None) -> Reading:
    shape = None
    if box is not None:
        if not (shape := parse_shape(box)):
            raise InputError(f"write the box as rows x columns, such as 2x3, not {box!r}")
        box_of(shape[0] * shape[1], shape)
    if is_file(text, folder) or _looks_like_a_path(text):
        file = TextFile(text, folder)
        name = Path(file.name).name
        yield from _read(file.lines(), shape, file.name, lambda line: f"{name}:{line}")
    else:
        lines = enumerate(re.split(r"[\n/]", text), 1)
        yield from _read(lines, shape, "the puzzle", lambda line: f"puzzle:{line}")


def _looks_like_a_path(text: str) -> bool:
    return len(text) < 16 or bool(
        re.fullmatch(r"(?!.*[\d.]{4})(?=.*[a-z]{3})[^\n\[]{1,200}|.*\w\.(txt|csv|sdk|sdm|ss|json)", text)
    )


def _read(lines: Lines, box: tuple[int, int] | None, source: str, label: Callable[[int], str]) -> Reading:
    empty, previous, on_line = True, 0, 0
    for line, found in _puzzles(lines, box):
        empty = False
        if isinstance(found, InputError | Note):
            yield type(found)(f"{source}:{line}: {found}")
        else:
            previous, on_line = line, on_line + 1 if line == previous else 1
            yield Instance(label(line) + (f" #{on_line}" if on_line > 1 else ""), found)
    if empty:
        raise InputError(f"{source}:1: no Sudoku found")


def _puzzles(lines: Lines, box: tuple[int, int] | None) -> Iterator[Found]:
    grids = GridCollector(box)
    for number, line in _classified(lines):
        if isinstance(line, Row):
            yield from grids.add(number, line)
        elif isinstance(line, Gap):
            yield from grids.gap(line)
        elif isinstance(line, InputError):
            yield from grids.damaged(number, line)
        else:
            yield from grids.finish()
            if isinstance(line, OneLiner):
                for found in puzzle_from(line.cells, box):
                    yield number, found
    yield from grids.finish()


def _classified(lines: Lines) -> Iterator[tuple[int, Row | Gap | OneLiner | InputError | None]]:
    """Each line that matters, as what it is. None is a title, which ends a grid."""
    titles: dict[int, list[int]] = {}  # the lines of the titles in a row, by their length
    for number, line in _givens(lines):
        listed = ("[" in line or "{" in line) and LIST_START.match(line)
        for kind in lines_of_list(line, lines) if listed else [classify(line)]:
            if kind is None and not listed:
                alike = titles.setdefault(len(line.strip()), [])
                alike += [number] if alike or any(map(str.isdigit, line)) else []
                if len(alike) == SMALLEST_GRID:  # titles do not line up like that
                    yield alike[0], InputError("this looks like a grid, but not of digits and blanks (. 0 _ *) alone")
            elif titles and not isinstance(kind, Gap):
                titles = {}
            if kind is not Gap.COMMENT:
                yield number, kind


def _givens(lines: Lines) -> Lines:
    """Without the sections of a .sdk file that are not the puzzle. Each is one grid long, or ends at a title."""
    to_skip: int | None = 0  # rows; None until the section's first line shows how many
    for number, line in lines:
        if "[" in line and (section := _SECTION.fullmatch(line)):
            to_skip = None if section[1].strip().lower() in _NOT_GIVENS else 0
            yield number, "Section"
        elif to_skip == 0 or re.match(r"\s*[A-Z][a-z]{2}", line):
            to_skip = 0
            yield number, line
        elif not isinstance(kind := classify(line), Gap):
            cells = line.count(",") + 1 if "," in line else len(kind.cells) if isinstance(kind, Row) else LARGEST_GRID
            to_skip = (to_skip or (1 if isinstance(kind, OneLiner) else cells)) - 1
