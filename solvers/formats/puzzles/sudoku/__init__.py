"""Sudoku from text. forms.py decides each passage's form, and one file reads each form:

    one_line.py   one puzzle to a line; plain.py takes the plainest of those lines in bulk
    tables.py     a header, and a column of puzzles
    grids.py      one row to a line
    lists.py      a nested list in JSON, Python, C or Java

What is left is text, which titles.py checks and skips. The other files serve those, from small things to large:

    symbols.py        a cell is a digit or a blank; every form ends here
    rows.py           a row is a line split into cells
    fields.py         a field is a part of a line that is as long as a puzzle
    lines.py          what a line is written as, whatever stands around it
    drawings.py       what bars, rules and spaces show
    spreadsheets.py   empty rows and columns around a grid
    blocks.py         a block is rows that belong together, and makes whole grids or an error
"""

import re
from collections.abc import Iterator
from pathlib import Path

from solvers.errors import InputError
from solvers.formats.bundle import CELLS, Bundle, BundledReading
from solvers.formats.files import Page, TextFile, is_file
from solvers.formats.instance import Instance, Reading
from solvers.formats.puzzles.sudoku.fields import SHORTEST_PUZZLE
from solvers.formats.puzzles.sudoku.forms import read_forms
from solvers.formats.puzzles.sudoku.lines import Kind, Lines, content_of
from solvers.formats.puzzles.sudoku.symbols import Box
from solvers.formats.ranges import parse_shape
from solvers.problems.sudoku import Sudoku, box_of

_EXTENSION = re.compile(r"\w\.(txt|csv|sdk|sdm|ss|json)$")


def read(text: str, folder: Path, box: str | None = None) -> Reading:
    for item in read_bundles(text, folder, box):
        if isinstance(item, Bundle):
            yield from item.instances()
        else:
            yield item


def read_bundles(text: str, folder: Path, box: str | None = None) -> BundledReading:
    """As `read`, but plain lines that follow each other come as one Bundle."""
    shape = _shape(box)
    if is_file(text, folder) or _looks_like_a_path(text):
        file = TextFile(text, folder)
        yield from _labelled(file.pages(), shape, file.name, Path(file.name).name)
    else:
        yield from _labelled(iter([Page(1, text.replace("/", "\n"))]), shape, "the puzzle", "puzzle")


def _shape(box: str | None) -> Box:
    if box is None:
        return None
    shape = parse_shape(box)
    if not shape:
        raise InputError(f"write the box as rows x columns, such as 2x3, not {box!r}")
    return box_of(shape[0] * shape[1], shape)


def _looks_like_a_path(text: str) -> bool:
    """So that a misspelt name is reported as a missing file, and not as a broken puzzle."""
    if len(text) < SHORTEST_PUZZLE or _EXTENSION.search(text):
        return True
    if len(text) > 200 or re.search(r"[\d.]{4}|[\n\[{]", text):
        return False
    return any(content_of(part).kind is Kind.TEXT for part in text.split("/"))


def _labelled(pages: Iterator[Page], box: Box, source: str, name: str) -> BundledReading:
    """Each puzzle labelled with its line, and each message with its file and line."""
    previous = None
    on_this_line = 0
    is_empty = True
    for number, found in read_forms(Lines(pages), box):
        is_empty = False
        if isinstance(found, bytes):
            yield Bundle(name, [range(number, number + len(found) // CELLS)], found)
        elif not isinstance(found, Sudoku):
            yield type(found)(f"{source}:{number}: {found}")
        elif number == previous:
            on_this_line += 1
            yield Instance(f"{name}:{number} #{on_this_line}", found)
        else:
            previous = number
            on_this_line = 1
            yield Instance(f"{name}:{number}", found)
    if is_empty:
        raise InputError(f"{source}:1: no Sudoku found")
