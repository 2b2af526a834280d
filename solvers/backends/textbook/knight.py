"""A first knight's tour by plain backtracking, with or without Warnsdorff's rule (1823)."""

from typing import Literal, TypeAlias

from solvers.interface import Search, Solver
from solvers.problem import Problem, Solution
from solvers.problems.knights_tour import KnightsTour
from solvers.search.knight_moves import moves_on
from solvers.search.one_solution import OneSolutionSearch

Order: TypeAlias = Literal["warnsdorff", "static"]

MOST_SQUARES = 625  # The search recurses once for each square, and Python limits the depth of recursion.


class KnightSearch(OneSolutionSearch):
    """Extends one path a square at a time, and backs up from dead ends."""

    def __init__(self, problem: KnightsTour, order: Order) -> None:
        self.problem = problem
        self.order = order
        self.moves = moves_on(problem.rows, problem.columns)
        self.path: list[int] = []
        self.visited = [False] * len(self.moves)
        self.nodes = self.checks = self.backtracks = 0

    def find(self) -> Solution | None:
        width = self.problem.columns
        starts = list(range(len(self.moves)))
        if self.problem.start:
            row, column = self.problem.start
            starts = [row * width + column]
        try:
            found = any(self.visit(start) for start in starts)
        finally:
            self.statistics.update(nodes=self.nodes, checks=self.checks, backtracks=self.backtracks)
        if not found:
            return None
        return tuple(divmod(square, width) for square in self.path)

    def visit(self, square: int) -> bool:
        """Whether the path can be finished by way of `square`. If not, the path is left as it was."""
        self.nodes += 1
        self.path.append(square)
        self.visited[square] = True
        if len(self.path) == len(self.moves):
            return True
        options = self.onward(square)
        if self.order == "warnsdorff":  # go first where there are the fewest ways on, before that square is cut off
            options.sort(key=lambda option: len(self.onward(option)))
        for option in options:
            if self.visit(option):
                return True
        self.backtracks += 1
        self.visited[self.path.pop()] = False
        return False

    def onward(self, square: int) -> list[int]:
        """The unvisited squares that are one move from `square`."""
        self.checks += len(self.moves[square])
        return [target for target in self.moves[square] if not self.visited[target]]


class Knight(Solver):
    """Textbook Knight's Tour: the first open tour, by Warnsdorff's rule or in a static order."""

    tasks = ("solve",)
    scope = f"open knights-tour up to {MOST_SQUARES} squares"

    def __init__(self, order: Order = "warnsdorff") -> None:
        self.order = order

    def supports(self, problem: Problem) -> bool:
        return type(problem) is KnightsTour and not problem.closed and problem.rows * problem.columns <= MOST_SQUARES

    def prepare(self, problem: Problem) -> Search:
        assert isinstance(problem, KnightsTour)
        return KnightSearch(problem, self.order)
