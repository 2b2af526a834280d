"""The model of a Word Search in which a tile, such as Qu, can spell several letters at once."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from solvers.letters import letters_of
from solvers.modelling.model import Model
from solvers.problems.letter_grid import Grid


class _Place(NamedTuple):
    """Where a letter of the word is read."""

    row: int
    column: int
    offset: int  # within the cell's letters


def tile_model(grid: Grid, letters: tuple[str, ...], directions: list[tuple[int, int]], straight: bool) -> Model:
    """One variable for each letter, whose value is (offset * height + row) * width + column.

    A straight word has one more, for its direction.
    """

    def value(place: _Place) -> int:
        return ((place.offset * len(grid)) + place.row) * len(grid[0]) + place.column

    model = Model()
    homes = _homes(grid, letters)
    path = [model.int_var(f"letter{index}", sorted(map(value, home))) for index, home in enumerate(homes)]
    line = [model.int_var("direction", range(len(directions)))] if straight else []
    for index, (home, next_home) in enumerate(pairwise(homes)):
        rows = set()
        for place in home:
            for number, following in _next_places(grid, place, directions):
                if following in next_home:
                    row = (value(place), value(following), number)
                    rows.add(row if straight else row[:2])
        model.table([path[index], path[index + 1], *line], sorted(rows))
    if straight:
        # A word within one cell lies in every direction, and must count once.
        starts = []
        for place in homes[0]:
            is_whole_word = len(letters_of(grid[place.row][place.column])) == len(letters)
            starts += [(value(place), number) for number in range(1 if is_whole_word else len(directions))]
        model.table([path[0], *line], sorted(starts))
    # A cell that was used twice would give its first letter twice.
    for letter in dict.fromkeys(letters):
        model.all_different([variable for variable, own in zip(path, letters, strict=True) if own == letter])
    return model


def _homes(grid: Grid, letters: tuple[str, ...]) -> list[set[_Place]]:
    """For each letter of the word, the places in cells that spell the word there."""
    squares: dict[tuple[str, ...], list[tuple[int, int]]] = {}
    for row, cells in enumerate(grid):
        for column, cell in enumerate(cells):
            squares.setdefault(letters_of(cell), []).append((row, column))
    homes: list[set[_Place]] = [set() for _ in letters]
    for start in range(len(letters)):
        for held, where in squares.items():
            if letters[start : start + len(held)] == held:
                for offset in range(len(held)):
                    homes[start + offset].update(_Place(row, column, offset) for row, column in where)
    return homes


def _next_places(grid: Grid, place: _Place, directions: list[tuple[int, int]]) -> Iterator[tuple[int, _Place]]:
    """For each direction, by its number: the cell's next letter, or after its last the neighbour's first."""
    is_last = place.offset == len(letters_of(grid[place.row][place.column])) - 1
    for number, (down, across) in enumerate(directions):
        if is_last:
            yield number, _Place(place.row + down, place.column + across, 0)
        else:
            yield number, place._replace(offset=place.offset + 1)
