"""Counting by meeting in the middle: list half boards, and count the pairs that fit. Each puzzle has a package."""

from solvers.interface import Search, Solver
from solvers.problem import Problem
from solvers.problems.queens import Queens
from solvers.search.cores import thread_count

MOST_QUEENS = 24  # a key for 25 would not fit 64 bits


class Halves(Solver):
    """Meet-in-the-middle N-Queens counter; counts only."""

    tasks = ("count",)
    scope = f"queens on a plain board, up to N={MOST_QUEENS}"
    requires = ("numba",)

    def __init__(self, threads: int | None = None) -> None:
        self.threads = thread_count(threads)

    def supports(self, problem: Problem) -> bool:
        return type(problem) is Queens and problem.plain and problem.n <= MOST_QUEENS

    def prepare(self, problem: Problem) -> Search:
        from solvers.backends.halves.queens.search import HalvesSearch

        assert isinstance(problem, Queens)
        return HalvesSearch(problem, self.threads)
