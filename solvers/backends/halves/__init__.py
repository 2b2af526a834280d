"""Counting N-Queens by listing half boards and counting the pairs that fit. See docs/halves.md.

layout.py     which bit of a key stands for which diagonal
splits.py     which columns each half uses, one split for each class under the board's symmetries
listing.py    the half boards on given columns
matching.py   how many pairs of them share no diagonal
counter.py    those steps in turn, on one thread
search.py     the shards, and the memory that they need
rotations.py  the extra term for distinct boards
"""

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
        from solvers.backends.halves.search import HalvesSearch

        assert isinstance(problem, Queens)
        return HalvesSearch(problem, self.threads)
