"""Compiled Sudoku: a vector kernel for the classic grid, and a general one for every other shape."""

from functools import cached_property

import numpy as np

from solvers.backends.compiled import sudoku_9x9, sudoku_any
from solvers.kernels.bursts import NO_LIMIT, BurstSearch
from solvers.kernels.compiling import Array
from solvers.problem import Solution
from solvers.problems.sudoku import Sudoku


def prepare(problem: Sudoku, threads: int) -> BurstSearch:
    """The search that suits the grid's shape. Both run on one thread."""
    if problem.box == (3, 3):
        return _Classic(problem)
    return _AnyShape(problem)


class _Classic(BurstSearch):
    def __init__(self, problem: Sudoku) -> None:
        self._problem = problem
        self._depth = sudoku_9x9.START

    @cached_property
    def _memory(self) -> Array:
        return np.empty(sudoku_9x9.WORKSPACE, np.uint32)

    def count(self, limit: int | None = None) -> int:
        """Try one short burst first, since most puzzles take less time than making the arrays for a longer search."""
        wanted = NO_LIMIT if limit is None else min(limit, NO_LIMIT)
        is_finished, found, guesses = sudoku_9x9.count_briefly(self._problem.cells, wanted)
        if not is_finished:
            return super().count(limit)
        self.statistics = {"nodes": guesses}
        return found

    def advance(self, wanted: int) -> tuple[bool, int, int]:
        cells = np.frombuffer(self._problem.cells, np.uint8)
        self._depth, found, guesses = sudoku_9x9.advance(cells, self._memory, self._depth, wanted)
        return self._depth >= 0, found, guesses

    def latest(self) -> Solution:
        digits = sudoku_9x9.digits(self._memory, self._depth + 1)
        return self._problem.decode(tuple(digits.tobytes()))


class _AnyShape(BurstSearch):
    def __init__(self, problem: Sudoku) -> None:
        self._problem = problem
        self._depth = 0
        self._layout = sudoku_any.layout(*problem.box)
        self._failures = np.ones(3 * problem.size, np.int64)
        # Each guess fills a cell, so the stack is never deeper than the grid has blanks.
        self._stack = np.empty((problem.cells.count(0) + 1, len(problem.cells)), np.int64)
        any_digit = (1 << problem.size) - 1
        candidates = [any_digit, *(1 << bit for bit in range(problem.size))]  # by what is given, 0 for a blank
        self._stack[0] = [candidates[given] for given in problem.cells]

    def advance(self, wanted: int) -> tuple[bool, int, int]:
        self._depth, found, guesses = sudoku_any.advance(
            self._stack, *self._layout, self._failures, self._depth, wanted
        )
        return self._depth >= 0, found, guesses

    def latest(self) -> Solution:
        candidates = self._stack[self._depth + 1].tolist()
        return self._problem.decode(tuple(map(int.bit_length, candidates)))
