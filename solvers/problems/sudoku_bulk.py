"""The rules check of 9x9 Sudoku, for thousands of solutions at once."""

from collections.abc import Sequence

import numpy as np

_ALL_DIGITS = 0b1111111110  # a bit for each of 1 to 9


def leading_solutions(puzzles: bytes, grids: bytes, claimed: Sequence[int]) -> int:
    """How many grids come before the first that is claimed to solve its puzzle, and does not.

    Both hold 81 cells for each puzzle, row by row.
    """
    shape = (3, 3, 3, 3, len(claimed))  # band, row in it, stack, column in it, puzzle
    givens = np.frombuffer(puzzles, np.uint8).reshape(-1, 81)
    digits = np.frombuffer(grids, np.uint8).reshape(-1, 81)
    is_valid = ((givens == 0) | (givens == digits)).all(axis=1)
    bits = (np.uint16(1) << np.ascontiguousarray(digits.T)).reshape(shape)
    for within_unit in ((2, 3), (0, 1), (1, 3)):  # rows, columns and boxes
        seen = np.bitwise_or.reduce(bits, axis=within_unit)
        is_valid &= (seen == _ALL_DIGITS).all(axis=(0, 1))
    wrong = np.flatnonzero((np.asarray(claimed) > 0) & ~is_valid)
    return int(min(wrong, default=len(claimed)))
