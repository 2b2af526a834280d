"""Word Search grids and word lists."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from solvers.errors import InputError
from solvers.formats.instance import Instance, Note, Reading
from solvers.formats.text import TextFile, is_file, parse_list
from solvers.problems.word_search import LARGEST_SIDE, Grid, Moves, WordSearch, letters_of

_SEPARATORS = re.compile(r"[,;|\t]")


def read(
    text: str, folder: Path, word: Sequence[str] = (), words: str | None = None, moves: Moves = "adjacent"
) -> Reading:
    if not word and words is None:
        raise InputError("word-search needs --word WORD or --words FILE")
    # A name that ends in an extension is taken for a file, so that a misspelt one is not searched as a grid.
    grid_file = TextFile(text, folder) if is_file(text, folder) or re.search(r"\.\w+$", text) else None
    grid = WordSearch(_rows(grid_file) if grid_file else text, "a", moves).grid
    list_file = None if words is None else TextFile(words, folder)
    listed = list(_words(list_file)) if list_file else []
    for file in (grid_file, list_file):
        if file and file.guessed_encoding:
            yield Note(f"{file.name} is not UTF-8, and was read as Windows-1252")
    if list_file and not listed:
        raise InputError(f"{list_file.name} holds no words")

    seen: Counter[str] = Counter()
    for line, spelling in [*((0, given) for given in word), *listed]:
        try:
            problem = WordSearch(grid, spelling, moves)
        except InputError as error:
            yield list_file.error(line, error) if list_file and line else error
            continue
        seen[problem.label] += 1
        repeat = seen[problem.label]
        yield Instance(problem.label if repeat == 1 else f"{problem.label} #{repeat}", problem)


def _rows(file: TextFile) -> Grid | Any:
    document = file.whole()
    if document.lstrip().startswith("["):
        try:
            return WordSearch(parse_list(document), "a").grid
        except InputError as error:
            raise file.error(1, error) from None
    rows: dict[int, tuple[str, ...]] = {}
    for number, line in enumerate(document.split("\n"), 1):
        if re.match(r'[\s"]*#|sep=.$', line) or not line.strip(' \t,;|+-="'):
            continue
        if len(rows) == LARGEST_SIDE or len(line) > 20 * LARGEST_SIDE:
            raise file.error(number, f"the grid has more than {LARGEST_SIDE} rows or columns, the limit")
        cells = _SEPARATORS.split(line.strip(" \t,;|"))
        if not all(cell.strip(' "') for cell in cells):
            raise file.error(number, "a cell is empty")
        rows[number] = letters_of("".join(cell.strip(' "') for cell in cells))
    if not rows:
        raise InputError(f"{file.name} holds no grid")
    width = Counter(map(len, rows.values())).most_common(1)[0][0]
    for number, line in enumerate(document.split("\n"), 1):
        if min(rows) < number < max(rows) and number not in rows and line[:1] == "#" and len(line.strip()) == width:
            raise file.error(number, "is this a row or a comment? A row cannot start with #")
    for number, row in rows.items():
        if len(row) != width:
            raise file.error(number, f"this row has {len(row)} letters, not {width}; start a title with #")
    return tuple(rows.values())


def _words(file: TextFile) -> Iterator[tuple[int, str]]:
    """One word on each line, or several with commas between. Spaces within one are ignored."""
    for number, line in enumerate(file.whole().split("\n"), 1):
        for field in _SEPARATORS.split(line.partition("#")[0]):
            if spelling := field.strip(" \"'[]"):
                yield number, spelling
