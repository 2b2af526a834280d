"""Word Search's grid: its cells, its tiles and its case."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TypeAlias

from solvers.errors import InputError
from solvers.letters import clusters_of, folded, is_turkish, letters_of, syllables_of, turkish
from solvers.validation import listed

Grid: TypeAlias = tuple[tuple[str, ...], ...]

LARGEST_SIDE = 200


def cells_of(grid: str | Sequence[Sequence[str]]) -> Grid:
    """A grid's cells, checked, in the case that they are written in."""
    if isinstance(grid, str):
        grid = grid.strip().replace("/", "\n").splitlines()
    rows = [row if isinstance(row, str | tuple) else tuple(listed(row, "a row")) for row in listed(grid, "the grid")]
    try:
        return _checked(tuple(rows))
    except TypeError:
        raise InputError("the grid holds something other than letters") from None


# A word list makes thousands of problems on one grid, so what depends on the grid alone is cached.
@lru_cache(maxsize=8)
def _checked(rows: tuple[str | tuple[str, ...], ...]) -> Grid:
    grid = [tuple(syllables_of(row)) if isinstance(row, str) else row for row in rows]
    if len(set(map(len, grid))) > 1:  # a mark may have a cell of its own
        grid = [tuple(clusters_of(row)) if isinstance(row, str) else row for row in rows]
    for number, cells in enumerate(grid, 1):
        if not all(map(str.strip, cells)):
            raise InputError(f"a cell in row {number} of the grid holds no letter")
        if len(cells) != len(grid[0]):
            raise InputError(f"row {number} of the grid has {len(cells)} letters, but row 1 has {len(grid[0])}")
        if max(number, len(cells)) > LARGEST_SIDE:
            raise InputError(f"the grid has more than {LARGEST_SIDE} rows or columns, the limit")
    if not grid or not grid[0]:
        raise InputError("the grid is empty")
    return tuple(grid)


def cased(cells: Grid, word: str) -> tuple[Grid, str]:
    """The grid in lower case, and the word spelled so that ordinary folding finds it there.

    Turkish pairs I and i otherwise. They are respelled only if that changes which cells hold the word's
    letters, because stored results know a problem by its grid and its word.
    """
    if is_turkish(word) or _has_turkish_letter(cells):
        written = {cell for row in cells for cell in row}
        ordinary = _matches(written, word, letters_of)
        in_turkish = _matches(written, word, lambda text: letters_of(turkish(text)))
        if ordinary != in_turkish:
            return _lower_case(cells, in_turkish=True), turkish(word)
    return _lower_case(cells, in_turkish=False), word


def _matches(cells: set[str], word: str, letters: Callable[[str], tuple[str, ...]]) -> set[tuple[str, int]]:
    """Each cell, with each place in the word that it spells. Empty if the grid lacks a letter of the word."""
    spelled = letters(word)
    held = {cell: letters(cell) for cell in cells}
    if not set(spelled) <= set().union(*held.values()):
        return set()
    places = range(len(spelled))
    return {(cell, at) for cell, own in held.items() for at in places if spelled[at : at + len(own)] == own}


@lru_cache(maxsize=8)
def _has_turkish_letter(cells: Grid) -> bool:
    return any(is_turkish("".join(row)) for row in cells)


@lru_cache(maxsize=8)
def _lower_case(cells: Grid, in_turkish: bool) -> Grid:
    if in_turkish:
        cells = tuple(tuple(map(turkish, row)) for row in cells)
    return tuple(tuple(map(folded, row)) for row in cells)


@lru_cache(maxsize=8)
def tiles_of(grid: Grid) -> set[str]:
    """The cells that hold several letters."""
    return {cell for row in grid for cell in row if len(letters_of(cell)) > 1}
