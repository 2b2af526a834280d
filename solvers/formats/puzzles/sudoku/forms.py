"""Deciding a passage's form, and handing it to that form's reader. One file may hold passages of every form."""

from collections.abc import Iterator

from solvers.formats.puzzles.sudoku import grids, lists, one_line, tables
from solvers.formats.puzzles.sudoku.lines import Kind, Lines, content_of
from solvers.formats.puzzles.sudoku.plain import Stretch
from solvers.formats.puzzles.sudoku.symbols import Box, Found
from solvers.formats.puzzles.sudoku.titles import Titles, skip_section


def read_forms(lines: Lines, box: Box) -> Iterator[Found | Stretch]:
    titles = Titles()
    empty_sheet: list[Found] = []
    is_only_text = True
    passage: Iterator[Found | Stretch]
    while (line := next(lines.ahead(1), None)) is not None:
        content = content_of(line)
        if content.kind is Kind.SECTION:
            skip_section(lines)
            continue
        if content.kind is Kind.LIST:
            passage = lists.read(lines, box)
        elif content.kind is Kind.PUZZLE:
            passage = one_line.read(lines, box)
        elif content.kind is not Kind.TEXT:
            passage = grids.read(lines, box, empty_sheet)
        elif delimiter := tables.delimiter_of(lines):
            passage = tables.read(lines, box, delimiter)
        else:
            number, _ = next(lines)
            yield from titles.skip(number, content.text)
            continue

        if first := next(passage, None):
            titles = Titles()
            is_only_text = False
            yield first
            yield from passage
    if is_only_text:
        yield from empty_sheet  # a spreadsheet's empty rows are a puzzle only if it has no other
