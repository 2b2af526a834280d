"""One solution by construction, on boards far too large to search."""

from solvers.backends.construct.queens import place_queens
from solvers.backends.construct.tours import build_tour
from solvers.interface import Search, Solver
from solvers.problem import Problem, Solution
from solvers.problems.knights_tour import KnightsTour
from solvers.problems.queens import Queens
from solvers.search.one_solution import OneSolutionSearch


class Construct(Solver):
    """Builds one solution directly, in linear time."""

    tasks = ("solve",)
    scope = "queens up to N=10,000,000 and knights-tour up to 1,000,000 squares"

    def supports(self, problem: Problem) -> bool:
        return type(problem) in (Queens, KnightsTour)

    def prepare(self, problem: Problem) -> Search:
        assert isinstance(problem, Queens | KnightsTour)
        return _Construction(problem)


class _Construction(OneSolutionSearch):
    def __init__(self, problem: Queens | KnightsTour) -> None:
        self._problem = problem

    def find(self) -> Solution | None:
        if isinstance(self._problem, Queens):
            return place_queens(self._problem)
        return build_tour(self._problem)
