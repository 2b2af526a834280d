"""Knight's Tour: visit every square exactly once, by knight's moves."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar

from solvers.errors import InputError
from solvers.modelling.model import Model
from solvers.problem import LARGEST_DRAWN, Picture, Problem, Solution
from solvers.problems.squares import Square, square_name, square_on
from solvers.validation import as_integer_rows, boolean, integer

MOST_SQUARES = 1_000_000


@dataclass(frozen=True, init=False)
class KnightsTour(Problem):
    """Tour a board of `rows` by `columns`. A solution is every square in visiting order, as (row, column).

    Without `columns`, the board is square. `start` is the first square, as (row, column) from the top left or as text
    such as "b4". A `closed` tour ends a knight's move from where it began.

    Open tours are directed, and include those that could be closed. A closed tour is listed once:
    from `start` or the top left square, in the direction whose second square is less than its last.

    Raises InputError for a board with no squares or over a million, or for a start that is off the board.
    """

    name: ClassVar[str] = "knights-tour"
    solution_name: ClassVar[str] = "tour"
    rows: int
    columns: int
    start: Square | None
    closed: bool

    def __init__(
        self, rows: int, columns: int | None = None, start: Square | str | None = None, closed: bool = False
    ) -> None:
        rows = integer(rows, "the number of rows", 1)
        columns = rows if columns is None else integer(columns, "the number of columns", 1)
        if rows * columns > MOST_SQUARES:
            raise InputError(f"a {rows}x{columns} board has more than {MOST_SQUARES:,} squares, the limit")
        square = None if start is None else square_on(rows, columns, start)
        self.__dict__.update(rows=rows, columns=columns, start=square, closed=boolean(closed, "closed"))

    @property
    def first_square(self) -> Square | None:
        """Where every solution begins, if they all begin alike."""
        return self.start or ((0, 0) if self.closed else None)

    def violation(self, solution: Any) -> str | None:
        tour = as_integer_rows(solution)
        squares = self.rows * self.columns
        if tour is None or len(tour) != squares or any(len(square) != 2 for square in tour):
            return f"a solution is a list of {squares} squares, each [row, column]"
        visited = bytearray(squares)
        for row, column in tour:
            if not (0 <= row < self.rows and 0 <= column < self.columns):
                return f"the square {row},{column} is off the board"
            if visited[row * self.columns + column]:
                return f"the square {row},{column} is visited twice"
            visited[row * self.columns + column] = 1
        for before, after in pairwise((*tour, tour[0]) if self.closed else tour):
            if abs((after[0] - before[0]) * (after[1] - before[1])) != 2:
                return f"{before[0]},{before[1]} to {after[0]},{after[1]} is not a knight's move"
        if (start := self.first_square) and tour[0] != start:
            return f"the tour does not begin at {start[0]},{start[1]}"
        if self.closed and not tour[1] < tour[-1]:
            return "the tour is listed backwards: its second square must be less than its last"
        return None

    def to_model(self) -> Model:
        """A circuit of successor variables. An open tour passes through one extra node, off the board."""
        model = Model()
        outside = self.rows * self.columns
        moves = [self._moves_from(square) for square in range(outside)]
        exits = [] if self.closed else [outside]
        successors = [model.int_var(f"after{square}", moves[square] + exits) for square in range(outside)]
        if self.closed:
            # Of a cycle's two directions, keep the one that leaves by a lesser square than it returns by.
            home = self._home()
            for last in moves[home]:
                allowed = [(a, b) for a in moves[home] for b in moves[last] if b != home or a < last]
                model.table([successors[home], successors[last]], allowed)
        else:
            successors.append(model.int_var("first", [self._home()] if self.start else range(outside)))
        model.circuit(successors)
        return model

    def _home(self) -> int:
        row, column = self.start or (0, 0)
        return row * self.columns + column

    def _moves_from(self, square: int) -> list[int]:
        row, column = divmod(square, self.columns)
        return [
            r * self.columns + c
            for r in range(max(0, row - 2), min(self.rows, row + 3))
            for c in range(max(0, column - 2), min(self.columns, column + 3))
            if (r - row) ** 2 + (c - column) ** 2 == 5
        ]

    def decode(self, values: tuple[int, ...]) -> Solution:
        tour = [self._home() if self.closed else values[-1]]
        while len(tour) < self.rows * self.columns:
            tour.append(values[tour[-1]])
        return tuple([divmod(square, self.columns) for square in tour])

    @property
    def model_size(self) -> int:
        return 10 * self.rows * self.columns

    @property
    def label(self) -> str:
        start = self.start and f"from {square_name(self.rows, self.columns, self.start)}"
        return " ".join(filter(None, [f"{self.rows}x{self.columns}", self.variant, start]))

    @property
    def variant(self) -> str:
        return "closed" if self.closed else ""

    def identity(self) -> dict[str, Any]:
        return {"rows": self.rows, "columns": self.columns, "start": self.start, "closed": self.closed}

    def miniature(self) -> "KnightsTour":
        return KnightsTour(3, 10, closed=True) if self.closed else KnightsTour(3, 4, self.start and (0, 0))

    def picture(self, solution: Solution | None = None) -> Picture | None:
        if max(self.rows, self.columns) > LARGEST_DRAWN:
            return None
        tour = solution or ()
        cells = [[""] * self.columns for _ in range(self.rows)]
        for step, (row, column) in enumerate(tour, 1):
            cells[row][column] = str(step)
        return Picture(cells, path=tour + tour[:1] if self.closed else tour, marked=tour[:1], chequered=True)
