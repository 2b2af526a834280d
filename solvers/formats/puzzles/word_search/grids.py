"""A Word Search grid: one row to a line, or a nested list."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any, TypeAlias

from solvers.errors import InputError
from solvers.formats.puzzles.nested_lists import LIST_START, parse_list
from solvers.letters import clusters_of, syllables_of
from solvers.problems.word_search import LARGEST_SIDE, Grid, cells_of

ErrorAt: TypeAlias = Callable[[int, object], InputError]  # makes an error that names a line

SEPARATORS = re.compile(r"[,;|\t│┃║]")
WORDS_KEY = re.compile(r"word|answer|solution", re.IGNORECASE)

_NO_ROW = re.compile(r"""[\s"]*#.*|sep=.|[-\s,;|+="\u2500-\u257f]*""")  # a comment, a rule or an empty line
_GRID_KEYS = {"grid", "puzzle", "board", "letters", "rows"}
_LONGEST_TILE = 3  # letters; anything longer is more likely a word of a title


def read_grid(document: str, error: ErrorAt) -> Grid:
    """The cells as they are written, for their case may matter."""
    document = without_fences(document)
    if not document.lstrip().startswith("[") and not LIST_START.match(document):
        return _rows(dict(enumerate(document.split("\n"), 1)), error)
    try:
        return cells_of(_grid_in(parse_list(document)))
    except InputError as cause:
        raise error(1, cause) from None


def without_fences(document: str) -> str:
    """With empty lines for Markdown's ``` around text that was pasted."""
    return re.sub(r"(?m)^```\w* *$", "", document)


def _grid_in(value: Any) -> Any:
    """In an object, the key's name tells where the grid is. Failing that, it is the only list but for the words."""
    if not isinstance(value, dict):
        return value
    entries = {str(key).lower(): item for key, item in value.items() if isinstance(item, str | list | tuple | dict)}
    lists = {key: item for key, item in entries.items() if not isinstance(item, str)}
    for candidates in (
        [item for key, item in lists.items() if key in _GRID_KEYS],
        [item for key, item in entries.items() if key == "grid"],
        [item for key, item in lists.items() if not WORDS_KEY.search(key)],
    ):
        if len(candidates) == 1:
            return _grid_in(candidates[0])
    raise InputError('an object must have its grid under one key, such as "grid"')


def _rows(lines: dict[int, str], error: ErrorAt) -> Grid:
    """Any line could be a row, so whatever is unlike the other rows is an error, and never skipped."""
    texts = {number: line for number, line in lines.items() if not _NO_ROW.fullmatch(line)}
    if not texts:
        raise error(1, "there is no grid")
    for index, (number, line) in enumerate(texts.items()):
        if index == LARGEST_SIDE or len(line) > 20 * LARGEST_SIDE:
            raise error(number, f"the grid has more than {LARGEST_SIDE} rows or columns, the limit")
    rows = _split(texts, syllables_of)
    if len(set(map(len, rows.values()))) > 1:
        rows = _split(texts, clusters_of)  # a mark may have a cell of its own

    shapes = {number: (len(cells), len(cells) > 1 and _is_packed(lines[number])) for number, cells in rows.items()}
    [((width, packed), _)] = Counter(shapes.values()).most_common(1)
    for number, line in lines.items():
        if number not in rows:
            if packed and len(line.strip()) == width and _is_packed(line) and "+" not in line:
                raise error(number, "is this a row? A row cannot start with #, or be all dashes")
        elif odd := [cell for cell in rows[number] if not _is_cell(cell)]:
            held = repr(odd[0]) if odd[0] else "nothing"
            raise error(number, f"a cell holds {held}, not a letter or a tile such as Qu")
        elif len(rows[number]) != width:
            raise error(number, f"this row has {len(rows[number])} letters, not {width}; start a title with #")
        elif shapes[number] != (width, packed):
            raise error(number, "this row is spaced unlike the others; start a title with #")
    _check_tiles(rows, lines, error)
    return tuple(map(tuple, rows.values()))


def _split(texts: dict[int, str], letters: Callable[[str], list[str]]) -> dict[int, list[str]]:
    rows = {number: _cells(line, letters) for number, line in texts.items()}
    for edge in (0, -1):  # bars around the grid, or a spreadsheet's empty columns
        while all(len(cells) > 1 and not cells[edge] for cells in rows.values()):
            for cells in rows.values():
                del cells[edge]
    return rows


def _cells(line: str, letters: Callable[[str], list[str]]) -> list[str]:
    if _is_packed(line):
        return letters(line.strip().strip('"'))
    cells = SEPARATORS.split(line.strip(" \t"))
    if len(cells) == 1:
        return line.split()
    if sum(bool(cell.strip()) for cell in cells) == 1:  # the separators only frame the row
        return _cells("".join(cells), letters)
    return [re.sub(r"""^(["'])(.*)\1$""", r"\2", cell.strip()) for cell in cells]


def _is_packed(line: str) -> bool:
    return not SEPARATORS.search(line.strip()) and len(line.split()) == 1


def _is_cell(cell: str) -> bool:
    letters = syllables_of(cell)
    if len(letters) <= 1:
        return bool(letters)
    return len(letters) <= _LONGEST_TILE and " " not in cell and all(letter[0].isalpha() for letter in letters)


def _check_tiles(rows: dict[int, list[str]], lines: dict[int, str], error: ErrorAt) -> None:
    """A row of nothing but tiles is more likely a title, or letters in groups, unless a whole table is written so."""
    all_tiles = [number for number, cells in rows.items() if all(len(syllables_of(cell)) > 1 for cell in cells)]
    is_table_of_tiles = len(all_tiles) == len(rows) and all(SEPARATORS.search(lines[number]) for number in rows)
    if all_tiles and not is_table_of_tiles:
        cause = "every cell of this row has several letters; start a title with #, or write tiles as a JSON list"
        raise error(all_tiles[0], cause)
