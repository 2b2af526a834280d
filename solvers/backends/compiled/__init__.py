"""A hand-written bitmask search for each puzzle, compiled by Numba.

Compiled code ignores Ctrl-C, so every kernel keeps its state in arrays and returns after a short burst.
"""

from functools import cache
from importlib import import_module
from types import ModuleType

from solvers.interface import Search, Solver
from solvers.problem import Problem
from solvers.problems.knights_tour import KnightsTour
from solvers.problems.queens import Queens
from solvers.problems.sudoku import Sudoku
from solvers.problems.word_search import WordSearch
from solvers.search.cores import thread_count

MOST_QUEENS = 32  # a row and its shifted diagonals must fit one 64-bit word
MOST_SQUARES = 64  # and so must a knight's whole board

_MODULES: dict[type[Problem], str] = {
    Queens: "queens",
    Sudoku: "sudoku",
    WordSearch: "word_search",
    KnightsTour: "knights_tour",
}


class Compiled(Solver):
    """A hand-written bitmask search for each puzzle, compiled by Numba."""

    scope = f"queens up to N={MOST_QUEENS}, knights-tour up to {MOST_SQUARES} squares, sudoku and word-search"
    requires = ("numba",)

    def __init__(self, threads: int | None = None) -> None:
        self.threads = thread_count(threads)

    def supports(self, problem: Problem) -> bool:
        if type(problem) is Queens:
            return problem.n <= MOST_QUEENS
        if type(problem) is KnightsTour:
            return problem.rows * problem.columns <= MOST_SQUARES
        return type(problem) in _MODULES

    def prepare(self, problem: Problem) -> Search:
        search: Search = _module_for(type(problem)).prepare(problem, self.threads)
        return search

    def warm_up(self, problem: Problem) -> None:
        if not isinstance(problem, Sudoku):
            super().warm_up(problem)
            return
        # 9x9 has a kernel of its own, and one file can mix sizes.
        for size in (4, 9):
            super().warm_up(Sudoku([[0] * size] * size))


@cache
def _module_for(puzzle: type[Problem]) -> ModuleType:
    return import_module(f"solvers.backends.compiled.{_MODULES[puzzle]}")
