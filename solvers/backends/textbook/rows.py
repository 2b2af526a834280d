"""What the textbook searches share: the board, the counters, and the Solver around them."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import ClassVar

from solvers.interface import Search, Solver
from solvers.problem import Problem, Solution
from solvers.problems.queens import Queens

LARGEST_BOARD = 500  # one Python frame for each row


def open_columns(problem: Queens) -> list[list[int]]:
    """For each row, the columns that its placed queen and blocked squares leave."""
    placed: dict[int, set[int]] = {}
    for row, column in problem.placed:
        placed.setdefault(row, set()).add(column)
    blocked, lines = set(problem.blocked), range(problem.n)
    return [[c for c in lines if (r, c) not in blocked and placed.get(r, {c}) == {c}] for r in lines]


class RowSearch(Search):
    """Fills the board from the top. A subclass writes `fill`."""

    def __init__(self, problem: Queens, keep: bool = False) -> None:
        self.problem, self.n, self.keep = problem, problem.n, keep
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
                if (solution := self.problem.decode(board)) is not None:
                    yield solution
        finally:
            self.statistics.update(nodes=self.nodes, checks=self.checks, backtracks=self.backtracks)

    def count(self, limit: int | None = None) -> int:
        return len(list(self.solutions())) if self.keep and limit is None else super().count(limit)

    def progress(self) -> float:
        return sum(column / self.n ** (row + 1) for row, column in enumerate(self.board[:4]))


class TextbookSolver(Solver):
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
