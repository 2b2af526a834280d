"""Word Search grids and word lists."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from solvers.errors import InputError
from solvers.formats.instance import Instance, Note, Reading
from solvers.formats.nested_lists import parse_list
from solvers.formats.text import TextFile, is_file
from solvers.problems.word_search import LARGEST_SIDE, Grid, Moves, WordSearch, letters_of

_SEPARATORS = re.compile(r"[,;|\t│┃║]")
_NO_ROW = re.compile(r"""[\s"]*#.*|sep=.|[-\s,;|+="\u2500-\u257f]*""")  # a comment, a rule or an empty line


def read(
    text: str, folder: Path, word: Sequence[str] = (), words: str | None = None, moves: Moves = "adjacent"
) -> Reading:
    if not word and words is None:
        raise InputError("word-search needs --word WORD or --words FILE")
    # A name that ends in an extension is taken for a file, so that a misspelt one is not searched as a grid.
    grid_file = TextFile(text, folder) if is_file(text, folder) or re.search(r"\.\w+$", text) else None
    if grid_file:
        rows = _rows(grid_file.whole(), grid_file.error)
    else:
        rows = _rows(text.replace("/", "\n"), lambda row, cause: InputError(f"row {row} of the grid: {cause}"))
    grid = WordSearch(rows, "a", moves).grid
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


def _rows(document: str, error: Callable[[int, object], InputError]) -> Grid:
    """Any line could be a row, so whatever is unlike the other rows is an error, and never skipped."""
    if document.lstrip().startswith("["):
        try:
            return WordSearch(parse_list(document), "a").grid
        except InputError as cause:
            raise error(1, cause) from None
    lines = dict(enumerate(document.split("\n"), 1))
    rows: dict[int, list[str]] = {}
    for number, line in lines.items():
        if not _NO_ROW.fullmatch(line):
            if len(rows) == LARGEST_SIDE or len(line) > 20 * LARGEST_SIDE:
                raise error(number, f"the grid has more than {LARGEST_SIDE} rows or columns, the limit")
            rows[number] = _cells(line)
    if not rows:
        raise error(1, "there is no grid")
    for edge in (0, -1):  # bars around the grid, or a spreadsheet's empty columns
        while all(len(cells) > 1 and not cells[edge] for cells in rows.values()):
            for cells in rows.values():
                del cells[edge]

    shapes = {number: (len(cells), len(cells) > 1 and _is_packed(lines[number])) for number, cells in rows.items()}
    width, packed = Counter(shapes.values()).most_common(1)[0][0]
    for number, line in lines.items():
        if number not in rows:
            if packed and len(line.strip()) == width and _is_packed(line) and "+" not in line:
                raise error(number, "is this a row? A row cannot start with #, or be all dashes")
        elif odd := [cell for cell in rows[number] if len(letters_of(cell)) != 1]:
            raise error(number, f"a cell holds {repr(odd[0]) if odd[0] else 'nothing'}, not one letter")
        elif len(rows[number]) != width:
            raise error(number, f"this row has {len(rows[number])} letters, not {width}; start a title with #")
        elif shapes[number] != (width, packed):
            raise error(number, "this row is spaced unlike the others; start a title with #")
    return tuple(map(tuple, rows.values()))


def _is_packed(line: str) -> bool:
    return not _SEPARATORS.search(line.strip()) and len(line.split()) == 1


def _cells(line: str) -> list[str]:
    if _is_packed(line):
        return list(letters_of(line.strip().strip('"')))
    cells = _SEPARATORS.split(line.strip(" \t"))
    if sum(map(bool, map(str.strip, cells))) == 1:  # the separators only frame the row
        return _cells("".join(cells)) if len(cells) > 1 else cells[0].split()
    return [re.sub(r"""^(["'])(.*)\1$""", r"\2", cell.strip()) for cell in cells]


def _words(file: TextFile) -> Iterator[tuple[int, str]]:
    """One word on each line, or several with commas between. Spaces within one are ignored."""
    for number, line in enumerate(file.whole().split("\n"), 1):
        for field in _SEPARATORS.split(line.partition("#")[0]):
            if spelling := field.strip(" \"'[]"):
                yield number, spelling
