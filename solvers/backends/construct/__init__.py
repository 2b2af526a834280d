"""One solution by construction, on boards far too large to search. The knight's tours are in tours.py."""

from solvers.backends.construct.tours import build_tour
from solvers.errors import GaveUp
from solvers.interface import Search, Solver
from solvers.problem import Problem, Solution
from solvers.problems.knights_tour import KnightsTour
from solvers.problems.queens import Queens, images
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


def place_queens(problem: Queens) -> Solution | None:
    """A solution, or None if there is certainly none. Raises GaveUp if the pattern does not fit.

    The queens stand a knight's move apart: in the odd columns, and then in the even ones. That needs a small change
    when N mod 6 is 2 or 3.
    """
    n = problem.n
    if n in (2, 3) or problem.clash():
        return None
    odd = range(1, n, 2)
    even = range(0, n, 2)
    if n % 6 == 2:
        board = (*odd, 2, 0, *even[3:], 4)
    elif n % 6 == 3:
        board = (*odd[1:], 1, *even[2:], 0, 2)
    else:
        board = (*odd, *even)
    if problem.plain and problem.distinct:
        return min(images(board))
    if problem.plain:
        return board
    for image in images(board):
        keeps_placed = all(image[row] == column for row, column in problem.placed)
        avoids_blocked = all(image[row] != column for row, column in problem.blocked)
        if keeps_placed and avoids_blocked:
            return image
    raise GaveUp("its pattern does not fit the placed queens and blocked squares")
