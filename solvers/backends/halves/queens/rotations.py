"""The solutions that a rotation leaves alone, which Burnside's lemma needs to count distinct boards.

distinct = (all + half-turn + 2 * quarter-turn) / 8, since no reflection leaves a solution alone.
"""

import numpy as np

from solvers.kernels.bits import low_bits, without_lowest
from solvers.kernels.compiling import Array, inlined, kernel
from solvers.kernels.vectors import lowest_index

# The search's state is a table with a line for each row of the top half. These are its columns.
COLUMN, UNTRIED, COLUMNS, RISING, FALLING = range(5)


@inlined
def _survives_quarter_turn(rows: Array, n: int) -> bool:
    """Whether a board that the half turn leaves alone, given by its top half, is left alone by the quarter turn."""
    half = n // 2
    last = n - 1
    survives = True
    for row in range(half):
        column = rows[row, COLUMN]
        if column < half:
            survives &= rows[column, COLUMN] == last - row
        else:
            survives &= rows[last - column, COLUMN] == row
    return survives


@inlined
def _with_image(line: int, last_line: int) -> int:
    """The bits of a column or a diagonal, and of the one that the half turn takes it to."""
    return (1 << line) | (1 << (last_line - line))


@kernel
def rotation_term(n: int, first: int, second: int) -> int:
    """half-turn + 2 * quarter-turn, over the boards whose top two queens are in these columns. N is at least 4.

    Each queen in the top half is placed together with its image under the half turn.
    """
    half = n // 2
    last = n - 1
    rows = np.zeros((half + 1, 5), np.int64)
    if n % 2:  # the middle row's queen is its own image, so it is on the centre
        rows[0, COLUMNS] = 1 << half
        rows[0, RISING] = 1 << last
        rows[0, FALLING] = 1 << last
    rows[0, UNTRIED] = 1 << first
    row = total = 0
    while row >= 0:
        untried = rows[row, UNTRIED]
        if not untried:
            row -= 1
            continue
        rows[row, UNTRIED] = without_lowest(untried)
        column = rows[row, COLUMN] = lowest_index(untried)
        rising = row + column
        falling = last - row + column
        clashes = (rows[row, COLUMNS] >> column) | (rows[row, RISING] >> rising) | (rows[row, FALLING] >> falling)
        if (clashes & 1) or rising == last or falling == last:  # on a long diagonal, it would attack its image
            continue
        if row == half - 1:
            total += 1 + 2 * _survives_quarter_turn(rows, n)
            continue
        columns = rows[row, COLUMNS] | _with_image(column, last)
        risings = rows[row, RISING] | _with_image(rising, 2 * last)
        fallings = rows[row, FALLING] | _with_image(falling, 2 * last)
        row += 1
        rows[row, COLUMNS] = columns
        rows[row, RISING] = risings
        rows[row, FALLING] = fallings
        attacked = columns | (risings >> row) | (fallings >> (last - row))
        rows[row, UNTRIED] = low_bits(n) & ~attacked
        if row == 1:
            rows[row, UNTRIED] &= 1 << second
    return total
