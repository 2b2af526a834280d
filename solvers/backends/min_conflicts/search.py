"""Min-conflicts (Minton and others): start from a greedy board, then repair it one queen at a time."""

from random import Random

import numpy as np

from solvers.errors import GaveUp
from solvers.problem import Solution
from solvers.problems.queens import Queens, images
from solvers.search.one_solution import OneSolutionSearch

_GREEDY_TRIES = 100  # for each row
_MOVES_BEFORE_RESTART = 1000  # small boards have local minima


class MinConflictsSearch(OneSolutionSearch):
    def __init__(self, problem: Queens, seed: int, steps: int) -> None:
        self.problem, self.n, self.steps, self.random = problem, problem.n, steps, Random(seed)
        self.placed = dict(problem.placed)
        self.blocked: dict[int, list[int]] = {}
        for row, column in problem.blocked:
            self.blocked.setdefault(row, []).append(column)
        self.statistics.update(nodes=0, checks=0, moves=0)

    def find(self) -> Solution:
        stuck = self.problem.clash() or any(len(columns) == self.n for columns in self.blocked.values())
        while not stuck and self.statistics["moves"] < self.steps:
            if (board := self.repair(self.greedy_board())) is not None:
                return min(images(board)) if self.problem.distinct else board
        raise GaveUp(f"queens still clash after {self.statistics['moves']:,} moves")

    def greedy_board(self) -> list[int]:
        """Each row takes an unused column, and one on no used diagonal if a few tries find it."""
        unused = sorted(set(range(self.n)) - set(self.placed.values()))
        rising = {row + column for row, column in self.placed.items()}
        falling = {row - column for row, column in self.placed.items()}
        board = [self.placed.get(row, 0) for row in range(self.n)]
        for row in (row for row in range(self.n) if row not in self.placed):
            for _ in range(min(_GREEDY_TRIES, 3 * len(unused))):
                self.statistics["checks"] += 1
                index = self.random.randrange(len(unused))
                if row + unused[index] not in rising and row - unused[index] not in falling:
                    break
            board[row], unused[index] = unused[index], unused[-1]
            unused.pop()
            rising.add(row + board[row])
            falling.add(row - board[row])
        self.statistics["nodes"] += self.n
        return board

    def repair(self, start: list[int]) -> tuple[int, ...] | None:
        n, rows, board = self.n, np.arange(self.n), np.array(start, np.int64)
        # How many queens stand on each line. A row's squares are a slice of each of the three.
        columns, rising, falling = (
            np.bincount(line, minlength=2 * n) for line in (board, board + rows, board - rows + n)
        )
        movable = ~np.isin(rows, list(self.placed))
        on_blocked = np.array([column in self.blocked.get(row, ()) for row, column in enumerate(start)], bool)

        def shift(row: int, by: int) -> None:
            columns[board[row]] += by
            rising[board[row] + row] += by
            falling[board[row] - row + n] += by

        for _ in range(_MOVES_BEFORE_RESTART):
            attacked = columns[board] + rising[board + rows] + falling[board - rows + n] > 3
            troubled = np.flatnonzero((attacked | on_blocked) & movable)
            if not len(troubled):
                return tuple(board.tolist())
            if self.statistics["moves"] == self.steps:
                break
            row = int(troubled[self.random.randrange(len(troubled))])
            shift(row, -1)
            conflicts = columns[:n] + rising[row : row + n] + falling[n - row : 2 * n - row]
            conflicts[self.blocked.get(row, [])] = 4 * n
            least = np.flatnonzero(conflicts == conflicts.min())
            board[row], on_blocked[row] = least[self.random.randrange(len(least))], False
            shift(row, 1)
            for counter, amount in (("moves", 1), ("nodes", 1), ("checks", n)):
                self.statistics[counter] += amount
        return None
