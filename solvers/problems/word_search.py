"""Word Search: spell a word along a path of cells, using no cell twice."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar, Literal, TypeAlias

from solvers.errors import InputError, unknown
from solvers.letters import DOTTED_I, folded, letters_of
from solvers.modelling.model import Model
from solvers.picture import LARGEST_DRAWN, Picture
from solvers.problem import Problem, Solution
from solvers.problems.letter_grid import Grid, cased, cells_of, tiles_of
from solvers.problems.word_search_tiles import tile_model
from solvers.validation import as_integer_rows

Moves: TypeAlias = Literal["adjacent", "king", "straight"]

MOVES = ("adjacent", "king", "straight")
LONGEST_WORD = 1000

_TOO_LONG = f"the word has more than {LONGEST_WORD:,} letters, the limit"


@dataclass(frozen=True, init=False)
class WordSearch(Problem):
    """A solution is the word's cells in order, as (row, column).

    `grid` is its rows, each a string or a list of cells, or one string with "/" between the rows.
    A cell in a list may be a tile of several letters, such as "Qu", which is used whole.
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
            if (abs(down) + abs(across) if self.moves == "adjacent" else max(abs(down), abs(across))) != 1:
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
