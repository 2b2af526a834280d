"""What the textbook searches share: the board, the counters, and the Solver around them."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import ClassVar

from solvers.interface import Search, Solver
from solvers.problem import Problem, Solution
from solvers.problems.queens import Queens

LARGEST_BOARD = 500  # The search recurses once for each row, and Python limits the depth of recursion.


def open_columns(problem: Queens) -> list[list[int]]:
    """For each row, the columns that its placed queen and blocked squares leave."""
    blocked = set(problem.blocked)
    rows = []
    for row in range(problem.n):
        rows.append([column for column in range(problem.n) if (row, column) not in blocked])
    for row, queen in problem.placed:
        rows[row] = [column for column in rows[row] if column == queen]
    return rows


class RowSearch(Search):
    """Fills the board from the top. A subclass writes `fill`."""

    def __init__(self, problem: Queens, keep: bool = False) -> None:
        self.problem = problem
        self.n = problem.n
        self.keep = keep
        self.open_columns = open_columns(problem)
        self.board: list[int] = []  # board[row] is the column of that row's queen
        self.nodes = 0  # queens placed
        self.checks = 0  # tests made to decide whether squares are safe
        self.backtracks = 0  # queens taken back

    @abstractmethod
    def fill(self, row: int) -> Iterator[tuple[int, ...]]:
        """Yield every way to finish the board, given safe queens in the rows above `row`."""

    def solutions(self) -> Iterator[Solution]:
        try:
            for board in self.fill(0):
                solution = self.problem.decode(board)
                if solution is not None:
                    yield solution
        finally:
            self.statistics.update(nodes=self.nodes, checks=self.checks, backtracks=self.backtracks)

    def count(self, limit: int | None = None) -> int:
        if self.keep and limit is None:
            return len(list(self.solutions()))
        return super().count(limit)

    def progress(self) -> float:
        """The first four queens' columns, read as a fraction in base N."""
        return sum(column / self.n ** (row + 1) for row, column in enumerate(self.board[:4]))


class TextbookSolver(Solver):
    """A backend for queens that runs one kind of RowSearch."""

    scope = f"queens up to N={LARGEST_BOARD}"
    search: ClassVar[type[RowSearch]]

    def __init__(self, keep: bool = False) -> None:
        """With `keep`, counting first gathers every solution in a list, to show what that costs."""
        self.keep = keep

    def supports(self, problem: Problem) -> bool:
        return isinstance(problem, Queens) and problem.n <= LARGEST_BOARD

    def prepare(self, problem: Problem) -> Search:
        assert isinstance(problem, Queens)
        return self.search(problem, self.keep)
