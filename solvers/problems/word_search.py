"""Word Search: spell a word along a path of cells, using no cell twice."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any, ClassVar, Literal, TypeAlias

from solvers.errors import InputError, unknown
from solvers.modelling.model import Model
from solvers.picture import LARGEST_DRAWN, Picture
from solvers.problem import Problem, Solution
from solvers.validation import as_integer_rows, listed

Moves: TypeAlias = Literal["adjacent", "king", "straight"]
Grid: TypeAlias = tuple[tuple[str, ...], ...]

MOVES = ("adjacent", "king", "straight")
LARGEST_SIDE, LONGEST_WORD = 200, 1000


@dataclass(frozen=True, init=False)
class WordSearch(Problem):
    """A solution is the word's cells in order, as (row, column).

    `grid` is its rows, each a string or a list of letters, or one string with "/" between the rows.
    """

    name: ClassVar[str] = "word-search"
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
        rows = grid.strip().replace("/", "\n").splitlines() if isinstance(grid, str) else listed(grid, "the grid")
        hashable = tuple(row if isinstance(row, str | tuple) else tuple(listed(row, "a row")) for row in rows)
        try:
            cells = _grid(hashable)
        except TypeError:
            raise InputError("the grid holds something other than letters") from None
        self.__dict__.update(grid=cells, word=unicodedata.normalize("NFC", word.strip()), moves=moves)
        if len(word) > 10 * LONGEST_WORD or len(self.letters) > LONGEST_WORD:
            raise InputError(f"the word has more than {LONGEST_WORD:,} letters, the limit")

    @property
    def letters(self) -> tuple[str, ...]:
        return letters_of(self.word)

    def violation(self, solution: Any) -> str | None:
        cells, letters = as_integer_rows(solution), self.letters
        if cells is None or len(cells) != len(letters) or any(len(cell) != 2 for cell in cells):
            return f"a solution is a list of {len(letters)} cells, each [row, column]"
        for (row, column), letter in zip(cells, letters, strict=True):
            if not (0 <= row < len(self.grid) and 0 <= column < len(self.grid[0])):
                return f"the cell {row},{column} is off the grid"
            if self.grid[row][column] != letter:
                return f"the cell {row},{column} holds {self.grid[row][column]!r}, not {letter!r}"
        if len(set(cells)) < len(cells):
            return "a cell is used twice"
        steps = {(after[0] - before[0], after[1] - before[1]) for before, after in pairwise(cells)}
        for down, across in steps:
            if (abs(down) + abs(across) if self.moves == "adjacent" else max(abs(down), abs(across))) != 1:
                return f"a step of {down},{across} does not lead to a neighbour"
        if self.moves == "straight" and len(steps) > 1:
            return "the cells are not in a straight line"
        return None

    def to_model(self) -> Model:
        """One variable for each letter, whose value is its cell: row * width + column."""
        model, width = Model(), len(self.grid[0])
        where: dict[str, set[tuple[int, int]]] = {letter: set() for letter in self.letters}
        for row, letters in enumerate(self.grid):
            for column, letter in enumerate(letters):
                where.get(letter, set()).add((row, column))
        homes = [where[letter] for letter in self.letters]
        path = [model.int_var(f"letter{i}", [r * width + c for r, c in home]) for i, home in enumerate(homes)]
        directions = [(0, 1), (1, 0), (0, -1), (-1, 0)]
        if self.moves != "adjacent":
            directions += [(1, 1), (1, -1), (-1, 1), (-1, -1)]
        # Overlapping runs of three cells in a line keep the whole word straight.
        run = min(len(path), 3 if self.moves == "straight" else 2)
        for start in range(len(path) - run + 1):
            runs = [
                [(r + k * down) * width + c + k * across for k in range(run)]
                for r, c in homes[start]
                for down, across in directions
                if all((r + k * down, c + k * across) in homes[start + k] for k in range(run))
            ]
            model.table(path[start : start + run], runs)
        for letter in where:
            model.all_different([cell for cell, its in zip(path, self.letters, strict=True) if its == letter])
        return model

    def decode(self, values: tuple[int, ...]) -> Solution:
        return tuple([divmod(value, len(self.grid[0])) for value in values])

    @property
    def model_size(self) -> int:
        return len(self.letters) * len(self.grid) * len(self.grid[0])

    @property
    def label(self) -> str:
        return self.word

    @property
    def variant(self) -> str:
        return "" if self.moves == "adjacent" else f"{self.moves} moves"

    def identity(self) -> dict[str, Any]:
        return {"grid": self.grid, "word": self.word, "moves": self.moves}

    def miniature(self) -> "WordSearch":
        return WordSearch(["ab", "ba"], "ab", self.moves)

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
            [letter.upper() if (r, c) in used else "" for c, letter in enumerate(row)]
            for r, row in enumerate(self.grid)
        ]
        return f"{Picture(shown)}\n{cells}"


def letters_of(text: str) -> tuple[str, ...]:
    """What a reader sees as letters, in one case and one encoding, with spaces left out."""
    if text.isascii():
        return tuple("".join(text.lower().split()))
    import regex

    return tuple(_fold(letter) for letter in regex.findall(r"\X", "".join(text.split())))


def _fold(letter: str) -> str:
    folded = unicodedata.normalize("NFC", unicodedata.normalize("NFD", letter).casefold())
    return "ß" if folded == "ss" else folded


@lru_cache(maxsize=8)  # a word list makes thousands of problems on one grid
def _grid(rows: Iterable[str | tuple[str, ...]]) -> Grid:
    grid: list[tuple[str, ...]] = []
    for number, row in enumerate(rows, 1):
        letters = letters_of("".join(row))
        if not isinstance(row, str) and len(letters) != len(row):
            raise InputError(f"a cell in row {number} of the grid does not hold exactly one letter")
        if grid and len(letters) != len(grid[0]):
            raise InputError(f"row {number} of the grid has {len(letters)} letters, but row 1 has {len(grid[0])}")
        if max(number, len(letters)) > LARGEST_SIDE:
            raise InputError(f"the grid has more than {LARGEST_SIDE} rows or columns, the limit")
        grid.append(letters)
    if not grid or not grid[0]:
        raise InputError("the grid is empty")
    return tuple(grid)
