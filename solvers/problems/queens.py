"""N-Queens: one queen in each row, with no two sharing a column or a diagonal."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from solvers.errors import InputError
from solvers.modelling.model import Model
from solvers.problem import LARGEST_DRAWN, Picture, Problem, Solution
from solvers.problems.squares import Square, square_name, square_on
from solvers.validation import as_integers, boolean, integer, listed

LARGEST_BOARD = 10_000_000


@dataclass(frozen=True, init=False)
class Queens(Problem):
    """Put `n` queens on an n by n board. A solution is the queen's column in each row, from 0.

    `placed` has the squares that must hold a queen, and `blocked` those that may not. A square is (row, column) from
    the top left, or text such as "b4". With `distinct`, only the least of a board's eight rotations and reflections
    is a solution.

    Raises InputError if `n` is not from 0 to 10,000,000, if a square is off the board, or if `distinct` is given
    together with any squares.
    """

    name: ClassVar[str] = "queens"
    solution_name: ClassVar[str] = "columns"
    n: int
    placed: tuple[Square, ...]
    blocked: tuple[Square, ...]
    distinct: bool

    def __init__(
        self,
        n: int,
        placed: Iterable[Square | str] = (),
        blocked: Iterable[Square | str] = (),
        distinct: bool = False,
    ) -> None:
        n = integer(n, "N", 0, LARGEST_BOARD)
        self.__dict__.update(
            n=n,
            placed=_squares(n, placed, "placed"),
            blocked=_squares(n, blocked, "blocked"),
            distinct=boolean(distinct, "distinct"),
        )
        if self.distinct and not self.plain:
            raise InputError("distinct is for plain boards: placed or blocked squares break the symmetry")

    @property
    def plain(self) -> bool:
        """Whether no square is placed or blocked."""
        return not self.placed and not self.blocked

    def violation(self, solution: Any) -> str | None:
        columns = as_integers(solution)
        if columns is None or len(columns) != self.n:
            return f"a solution is a list of {self.n} whole numbers, the queen's column in each row"
        if columns and not 0 <= min(columns) <= max(columns) < self.n:
            row = next(row for row, column in enumerate(columns) if not 0 <= column < self.n)
            return f"the queen in row {row} is off the board, in column {columns[row]}"
        if attack := self._attack(columns):
            return attack
        for row, column in self.placed:
            if columns[row] != column:
                return f"the queen placed on {self._name((row, column))} is missing"
        for row, column in self.blocked:
            if columns[row] == column:
                return f"a queen stands on the blocked square {self._name((row, column))}"
        if self.distinct and columns != min(images(columns)):
            return "it is not the least of its rotations and reflections"
        return None

    def _attack(self, columns: Sequence[int]) -> str | None:
        for kind, slope in (("column", 0), ("diagonal", 1), ("diagonal", -1)):
            taken = bytearray(3 * self.n)  # a set would need a gigabyte for ten million queens
            for row, column in enumerate(columns):
                line = column + slope * row
                if taken[line]:
                    other = next(r for r in range(row) if columns[r] + slope * r == line)
                    first = self._name((other, columns[other]))
                    second = self._name((row, column))
                    return f"the queens on {first} and {second} (rows {other} and {row}) share a {kind}"
                taken[line] = 1
        return None

    def clash(self) -> str | None:
        lines: dict[tuple[str, int, int], Square] = {}
        for square in self.placed:
            row, column = square
            for line in (
                ("row", 0, row),
                ("column", 0, column),
                ("diagonal", 1, row + column),
                ("diagonal", -1, row - column),
            ):
                if (other := lines.setdefault(line, square)) != square:
                    names = f"{self._name(other)} and {self._name(square)}"
                    return f"the queens placed on {names} share a {line[0]}"
        if both := set(self.placed) & set(self.blocked):
            return f"a queen is placed on the blocked square {self._name(min(both))}"
        return None

    def to_model(self) -> Model:
        domains = [set(range(self.n)) for _ in range(self.n)]
        for row, column in self.placed:
            domains[row] &= {column}
        for row, column in self.blocked:
            domains[row] -= {column}
        model = Model()
        queens = [model.int_var(f"row{row}", domain) for row, domain in enumerate(domains)]
        model.all_different(queens)
        model.all_different([queen + row for row, queen in enumerate(queens)])
        model.all_different([queen - row for row, queen in enumerate(queens)])
        return model

    def decode(self, values: Sequence[int]) -> Solution | None:
        board = tuple(values)
        if self.distinct and any(image < board for image in images(board)):
            return None
        return board

    @property
    def drops_solutions(self) -> bool:
        return self.distinct

    @property
    def model_size(self) -> int:
        return self.n**2

    @property
    def label(self) -> str:
        parts = [str(self.n), "distinct"] if self.distinct else [str(self.n)]
        for word, squares in (("placed", self.placed), ("blocked", self.blocked)):
            if len(squares) > 4:
                parts.append(f"{word} {len(squares)}")
            elif squares:
                parts.append(f"{word} {'+'.join(map(self._name, squares))}")
        return " ".join(parts)

    @property
    def variant(self) -> str:
        if self.distinct:
            return "distinct"
        return "" if self.plain else "completion"

    @property
    def series_size(self) -> int:
        return self.n

    @property
    def harder_with_size(self) -> bool:
        return self.plain

    def identity(self) -> dict[str, Any]:
        return {"n": self.n, "placed": self.placed, "blocked": self.blocked, "distinct": self.distinct}

    def miniature(self) -> "Queens":
        return Queens(5, self.placed and [(0, 0)], self.blocked and [(1, 1)], self.distinct)

    def picture(self, solution: Solution | None = None) -> Picture | None:
        if not 0 < self.n <= LARGEST_DRAWN:
            return None
        cells = [[""] * self.n for _ in range(self.n)]
        for row, column in self.blocked:
            cells[row][column] = "#"
        for row, column in self.placed if solution is None else enumerate(solution):
            cells[row][column] = "Q"
        return Picture(cells, marked=self.placed, chequered=True)

    def _name(self, square: Square) -> str:
        return square_name(self.n, self.n, square)


def images(columns: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """A full board's eight rotations and reflections, itself included."""
    last = len(columns) - 1
    rows = [0] * len(columns)
    for row, column in enumerate(columns):
        rows[column] = row
    for board in (tuple(columns), tuple(rows)):
        for flipped in (board, board[::-1]):
            yield flipped
            yield tuple([last - column for column in flipped])


def _squares(n: int, squares: Iterable[Square | str], what: str) -> tuple[Square, ...]:
    given = [squares] if isinstance(squares, str) else listed(squares, what)
    return tuple(sorted({square_on(n, n, square) for square in given}))
