"""Word Search: spell a word along a path of cells, using no cell twice."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any, ClassVar, Literal, NamedTuple, TypeAlias

from solvers.errors import InputError, unknown
from solvers.letters import DOTTED_I, clusters_of, folded, is_turkish, letters_of, syllables_of, turkish
from solvers.modelling.model import Model
from solvers.problem import LARGEST_DRAWN, Picture, Problem, Solution
from solvers.validation import as_integer_rows, listed

Moves: TypeAlias = Literal["adjacent", "king", "straight"]

MOVES = ("adjacent", "king", "straight")
LONGEST_WORD = 1000

_TOO_LONG = f"the word has more than {LONGEST_WORD:,} letters, the limit"

Grid: TypeAlias = tuple[tuple[str, ...], ...]

LARGEST_SIDE = 200


@dataclass(frozen=True, init=False)
class WordSearch(Problem):
    """Find `word` in `grid`, whatever its case. A solution is the word's cells in order, as (row, column).

    `grid` is its rows, each a string or a list of cells, or one string with "/" between the rows.
    A cell in a list may be a tile of several letters, such as "Qu", which is used whole.
    `moves` is "adjacent" for steps up, down and sideways, "king" to add the diagonals, or "straight" for one line.

    Raises InputError for other moves, for a grid that is empty, ragged or over 200 cells on a side, and for a word
    that is empty or over 1,000 letters.
    """

    name: ClassVar[str] = "word-search"
    solution_name: ClassVar[str] = "path"
    grid: Grid  # in lower case
    word: str
    moves: Moves

    def __init__(self, grid: str | Sequence[Sequence[str]], word: str, moves: Moves = "adjacent") -> None:
        if moves not in MOVES:
            raise unknown("kind of move", moves, MOVES)
        if not isinstance(word, str):
            raise InputError(f"the word must be a string, not {word!r}")
        if not word.strip():
            raise InputError("the word is empty")
        if len(word) > 10 * LONGEST_WORD:
            raise InputError(_TOO_LONG)
        cells, word = cased(cells_of(grid), unicodedata.normalize("NFC", word.strip()))
        self.__dict__.update(grid=cells, word=word, moves=moves)
        if len(self.letters) > LONGEST_WORD:
            raise InputError(_TOO_LONG)

    @property
    def letters(self) -> tuple[str, ...]:
        return letters_of(self.word)

    @property
    def has_tiles(self) -> bool:
        """Whether a cell of several letters spells a part of the word."""
        word = folded(self.word)
        return any(tile in word for tile in tiles_of(self.grid))

    def violation(self, solution: Any) -> str | None:
        cells = as_integer_rows(solution)
        if not cells or any(len(cell) != 2 for cell in cells):
            return "a solution is a list of cells, each [row, column]"
        rest = self.letters
        for row, column in cells:
            if not (0 <= row < len(self.grid) and 0 <= column < len(self.grid[0])):
                return f"the cell {row},{column} is off the grid"
            if not rest:
                return f"the word ends before the cell {row},{column}"
            held = letters_of(self.grid[row][column])
            if held != rest[: len(held)]:
                return f"the cell {row},{column} holds {self.grid[row][column]!r}, not {''.join(rest[: len(held)])!r}"
            rest = rest[len(held) :]
        if rest:
            return f"the cells leave {''.join(rest)!r} unspelled"
        if len(set(cells)) < len(cells):
            return "a cell is used twice"
        steps = {(after[0] - before[0], after[1] - before[1]) for before, after in pairwise(cells)}
        for down, across in steps:
            distance = max(abs(down), abs(across))
            if self.moves == "adjacent":
                distance = abs(down) + abs(across)
            if distance != 1:
                return f"a step of {down},{across} does not lead to a neighbour"
        if self.moves == "straight" and len(steps) > 1:
            return "the cells are not in a straight line"
        return None

    def to_model(self) -> Model:
        """One variable for each letter, whose value is its cell: row * width + column."""
        if self.has_tiles:
            return tile_model(self.grid, self.letters, self._directions, self.moves == "straight")
        model = Model()
        width = len(self.grid[0])
        where: dict[str, set[tuple[int, int]]] = {letter: set() for letter in self.letters}
        for row, letters in enumerate(self.grid):
            for column, letter in enumerate(letters):
                where.get(letter, set()).add((row, column))
        homes = [where[letter] for letter in self.letters]
        path = [model.int_var(f"letter{i}", [r * width + c for r, c in home]) for i, home in enumerate(homes)]
        # Overlapping runs of three cells in a line keep the whole word straight.
        run = min(len(path), 3 if self.moves == "straight" else 2)
        for start in range(len(path) - run + 1):
            runs = [
                [(r + k * down) * width + c + k * across for k in range(run)]
                for r, c in homes[start]
                for down, across in self._directions
                if all((r + k * down, c + k * across) in homes[start + k] for k in range(run))
            ]
            model.table(path[start : start + run], runs)
        for letter in where:
            model.all_different([cell for cell, its in zip(path, self.letters, strict=True) if its == letter])
        return model

    @property
    def _directions(self) -> list[tuple[int, int]]:
        directions = [(0, 1), (1, 0), (0, -1), (-1, 0)]
        if self.moves != "adjacent":
            directions += [(1, 1), (1, -1), (-1, 1), (-1, -1)]
        return directions

    def decode(self, values: tuple[int, ...]) -> Solution:
        # With tiles, the larger values are their later letters, and a direction may follow the letters.
        area = len(self.grid) * len(self.grid[0])
        values = tuple([value for value in values[: len(self.letters)] if value < area])
        return tuple([divmod(value, len(self.grid[0])) for value in values])

    @property
    def model_size(self) -> int:
        size = len(self.letters) * len(self.grid) * len(self.grid[0])
        if self.has_tiles:
            return size * max(map(len, tiles_of(self.grid))) + len(self._directions)
        return size

    @property
    def label(self) -> str:
        if DOTTED_I in self.word:
            return self.word.replace(DOTTED_I, "i")
        return self.word

    @property
    def variant(self) -> str:
        return "" if self.moves == "adjacent" else f"{self.moves} moves"

    def identity(self) -> dict[str, Any]:
        return {"grid": self.grid, "word": self.word, "moves": self.moves}

    def miniature(self) -> "WordSearch":
        is_ascii = self.word.isascii() and all("".join(row).isascii() for row in self.grid)
        last = "b" if is_ascii else "é"  # other letters need a library, whose import must not be timed
        if self.has_tiles:
            return WordSearch([["qu", last], [last, "qu"]], "qu" + last, self.moves)
        return WordSearch(["a" + last, last + "a"], "a" + last, self.moves)

    def picture(self, solution: Solution | None = None) -> Picture | None:
        if max(len(self.grid), len(self.grid[0])) > LARGEST_DRAWN:
            return None
        return Picture(self.grid, path=solution or (), marked=solution or ())

    def draw(self, solution: Solution) -> str:
        cells = " ".join(f"{row},{column}" for row, column in solution)
        if self.picture() is None:
            return cells
        used = set(solution)
        shown = [
            [unicodedata.normalize("NFC", letter.upper()) if (r, c) in used else "" for c, letter in enumerate(row)]
            for r, row in enumerate(self.grid)
        ]
        return f"{Picture(shown)}\n{cells}"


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


class _Place(NamedTuple):
    """Where a letter of the word is read."""

    row: int
    column: int
    offset: int  # within the cell's letters


def tile_model(grid: Grid, letters: tuple[str, ...], directions: list[tuple[int, int]], straight: bool) -> Model:
    """The model for a grid in which a tile, such as Qu, can spell several letters at once.

    It has one variable for each letter, whose value is (offset * height + row) * width + column. A straight word has
    one more, for its direction.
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
