"""Counting by meeting in the middle: list half boards, and count the pairs that fit. Each puzzle has a package."""

from solvers.interface import Search, Solver
from solvers.problem import Problem
from solvers.problems.knights_tour import KnightsTour
from solvers.problems.queens import Queens
from solvers.search.cores import thread_count

MOST_QUEENS = 24  # a key for 25 would not fit 64 bits
WIDEST_CLOSED = 8  # a key holds 16 squares: two rows,
WIDEST_OPEN = 7  # and for an open tour one more
_QUEENS = f"queens on a plain board, up to N={MOST_QUEENS}"
_TOURS = f"tours of boards whose shorter side is at most {WIDEST_OPEN}, or {WIDEST_CLOSED} if they are closed"


class Halves(Solver):
    """Meet-in-the-middle counter of N-Queens and knight's tours; counts only."""

    tasks = ("count",)
    scope = f"{_QUEENS}; and {_TOURS}"
    requires = ("numba",)

    def __init__(self, threads: int | None = None) -> None:
        self.threads = thread_count(threads)

    def supports(self, problem: Problem) -> bool:
        if type(problem) is KnightsTour:
            return min(problem.rows, problem.columns) <= (WIDEST_CLOSED if problem.closed else WIDEST_OPEN)
        return type(problem) is Queens and problem.plain and problem.n <= MOST_QUEENS

    def _why_unsupported(self, problem: Problem) -> str:
        scopes = {Queens.name: _QUEENS, KnightsTour.name: _TOURS}
        return f"it solves {scopes.get(problem.name, self.scope)}"

    def prepare(self, problem: Problem) -> Search:
        if isinstance(problem, KnightsTour):
            from solvers.backends.halves.tours.search import ToursSearch

            return ToursSearch(problem, self.threads)

        from solvers.backends.halves.queens.search import HalvesSearch

        assert isinstance(problem, Queens)
        return HalvesSearch(problem, self.threads)
