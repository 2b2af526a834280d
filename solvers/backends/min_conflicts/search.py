"""Min-conflicts: start from a greedy board, then repair it one queen at a time.

The method is from Minton, Johnston, Philips and Laird (Artificial Intelligence, 1992).
"""

from random import Random

import numpy as np
from numpy.typing import NDArray

from solvers.errors import GaveUp
from solvers.problem import Solution
from solvers.problems.queens import Queens, images
from solvers.search.one_solution import OneSolutionSearch

_GREEDY_TRIES = 100  # for each row
_MOVES_BEFORE_RESTART = 1000  # small boards have local minima


class _Board:
    """A queen in each row, and how many queens stand on each column and diagonal."""

    def __init__(self, queens: list[int]) -> None:
        n = self.n = len(queens)
        self.rows = np.arange(n)
        self.queens = np.array(queens, np.int64)
        self.columns = np.bincount(self.queens, minlength=n)
        self.rising = np.bincount(self.queens + self.rows, minlength=2 * n)
        self.falling = np.bincount(self.queens - self.rows + n, minlength=2 * n)

    def attacked(self) -> NDArray[np.bool_]:
        """For each row, whether its queen shares one of its three lines."""
        in_column = self.columns[self.queens]
        on_rising = self.rising[self.queens + self.rows]
        on_falling = self.falling[self.queens - self.rows + self.n]
        on_its_lines: NDArray[np.int64] = in_column + on_rising + on_falling
        return on_its_lines > 3

    def conflicts(self, row: int) -> NDArray[np.int64]:
        """For each square of a row, how many queens stand on its lines."""
        n = self.n
        return self.columns + self.rising[row : row + n] + self.falling[n - row : 2 * n - row]

    def lift(self, row: int) -> None:
        self._tally(row, -1)

    def put(self, row: int, column: int) -> None:
        self.queens[row] = column
        self._tally(row, 1)

    def _tally(self, row: int, change: int) -> None:
        column = self.queens[row]
        self.columns[column] += change
        self.rising[column + row] += change
        self.falling[column - row + self.n] += change


class MinConflictsSearch(OneSolutionSearch):
    """Repairs one greedy board after another, until one is a solution or the moves run out."""

    def __init__(self, problem: Queens, seed: int, steps: int) -> None:
        self.problem = problem
        self.n = problem.n
        self.steps = steps
        self.random = Random(seed)
        self.placed = dict(problem.placed)
        self.blocked: dict[int, list[int]] = {}
        for row, column in problem.blocked:
            self.blocked.setdefault(row, []).append(column)
        self.statistics.update(nodes=0, checks=0, moves=0)

    def find(self) -> Solution:
        stuck = self.problem.clash() or any(len(columns) == self.n for columns in self.blocked.values())
        while not stuck and self.statistics["moves"] < self.steps:
            board = self.repair(self.greedy_board())
            if board is None:
                continue
            if self.problem.distinct:
                return min(images(board))
            return board
        raise GaveUp(f"queens still clash after {self.statistics['moves']:,} moves")

    def greedy_board(self) -> list[int]:
        """Each row takes an unused column, and one on no used diagonal if a few tries find it."""
        unused = sorted(set(range(self.n)) - set(self.placed.values()))
        rising = {row + column for row, column in self.placed.items()}
        falling = {row - column for row, column in self.placed.items()}
        board = [self.placed.get(row, 0) for row in range(self.n)]
        for row in range(self.n):
            if row in self.placed:
                continue
            for _ in range(min(_GREEDY_TRIES, 3 * len(unused))):
                self.statistics["checks"] += 1
                index = self.random.randrange(len(unused))
                if row + unused[index] not in rising and row - unused[index] not in falling:
                    break
            board[row] = unused[index]
            unused[index] = unused[-1]
            unused.pop()
            rising.add(row + board[row])
            falling.add(row - board[row])
        self.statistics["nodes"] += self.n
        return board

    def repair(self, start: list[int]) -> tuple[int, ...] | None:
        """Move one troubled queen at a time. Returns a solution, or None when it is time to start again."""
        board = _Board(start)
        movable = ~np.isin(board.rows, list(self.placed))
        on_blocked = np.array([column in self.blocked.get(row, ()) for row, column in enumerate(start)], bool)
        for _ in range(_MOVES_BEFORE_RESTART):
            troubled = np.flatnonzero((board.attacked() | on_blocked) & movable)
            if not len(troubled):
                return tuple(board.queens.tolist())
            if self.statistics["moves"] == self.steps:
                break
            row = self.any_of(troubled)
            self.move(board, row)
            on_blocked[row] = False
        return None

    def move(self, board: _Board, row: int) -> None:
        """Move a row's queen to one of its least attacked squares."""
        board.lift(row)
        conflicts = board.conflicts(row)
        conflicts[self.blocked.get(row, [])] = 4 * self.n  # worse than any open square
        least = np.flatnonzero(conflicts == conflicts.min())
        board.put(row, self.any_of(least))
        self.statistics["moves"] += 1
        self.statistics["nodes"] += 1
        self.statistics["checks"] += self.n

    def any_of(self, options: NDArray[np.intp]) -> int:
        return int(options[self.random.randrange(len(options))])
