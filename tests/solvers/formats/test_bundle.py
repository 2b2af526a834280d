"""The solution checker for many Sudoku at once."""

import random

from solvers import Sudoku
from solvers.formats.bundle import leading_solutions

SOLVED = "".join(str((r % 3 * 3 + r // 3 + c) % 9 + 1) for r in range(9) for c in range(9))


def test_the_bulk_solution_checker_agrees_with_the_puzzles_own():
    chance = random.Random(0)
    solved = bytes(map(int, SOLVED))
    latin = bytes((row + column) % 9 + 1 for row in range(9) for column in range(9))
    grids = [solved, latin, solved[9:18] + solved[:9] + solved[18:], bytes(81), bytes([33, *solved[1:]])]
    for _ in range(100):
        grid = bytearray(solved)
        first = chance.randrange(72)
        second = first + chance.choice([1, 9])
        grid[first], grid[second] = grid[second], grid[first]
        grids.append(bytes(grid))
    for givens in (bytes(81), solved[:1] + bytes(80)):
        puzzle = Sudoku([givens[start : start + 9] for start in range(0, 81, 9)])
        for grid in grids:
            expected = 3 if puzzle.is_solution(puzzle.decode(grid)) else 2
            assert leading_solutions(givens * 3, solved + bytes(81) + grid, [1, 0, 1]) == expected
