"""The vector kernel against the kernel for any shape, which shares no code with it."""

import random

from solvers import Sudoku, get_solver
from solvers.backends.compiled import sudoku

SOLVED = [(r % 3 * 3 + r // 3 + c) % 9 + 1 for r in range(9) for c in range(9)]


def random_puzzle(chance):
    """From nearly empty to full, and often with a given that is wrong."""
    digits = chance.sample(range(1, 10), 9)
    kept = chance.choice([0.3, 0.35, 0.4, 0.5, 0.97, 1])
    cells = [digits[digit - 1] if chance.random() < kept else 0 for digit in SOLVED]
    for _ in range(chance.choice([0, 0, 1, 2])):
        cells[chance.randrange(81)] = chance.randint(1, 9)
    return Sudoku([cells[start : start + 9] for start in range(0, 81, 9)])


def test_the_two_kernels_count_alike():
    chance = random.Random(0)
    counts = set()
    for _ in range(1000):
        puzzle = random_puzzle(chance)
        expected = sudoku._AnyShape(puzzle).count(50)
        assert get_solver("compiled").count(puzzle, 50) == expected, puzzle
        counts.add(expected)
    assert {0, 1, 2, 50} < counts


def test_a_full_grid_with_whole_rows_is_held_to_its_columns_and_boxes():
    latin = [[(row + column) % 9 + 1 for column in range(9)] for row in range(9)]
    same_bands = [SOLVED[start : start + 9] for start in (0, 9, 18)] * 3
    assert [get_solver("compiled").count(Sudoku(rows)) for rows in (latin, same_bands)] == [0, 0]
