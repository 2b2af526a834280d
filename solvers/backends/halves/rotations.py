"""The solutions that a rotation leaves alone, which Burnside's lemma needs to count distinct boards.

distinct = (all + half-turn + 2 * quarter-turn) / 8, since no reflection leaves a solution alone.
"""

import numpy as np

from solvers.kernels.compiling import kernel
from solvers.kernels.vectors import lowest_index

COLUMN, UNTRIED, COLUMNS, RISING, FALLING = range(5)


@kernel
def rotation_term(n: int, first: int, second: int) -> int:
    """half-turn + 2 * quarter-turn, over the boards whose top two queens are in these columns. N is at least 4.

    Each queen in the top half is placed together with its image under the half turn.
    """
    half, last, full = n // 2, n - 1, (1 << n) - 1
    rows = np.zeros((half + 1, 5), np.int64)
    if n % 2:
        rows[0, COLUMNS], rows[0, RISING], rows[0, FALLING] = 1 << half, 1 << last, 1 << last
    rows[0, UNTRIED] = 1 << first
    row = total = 0
    while row >= 0:
        untried = rows[row, UNTRIED]
        if not untried:
            row -= 1
            continue
        rows[row, UNTRIED] = untried & untried - 1
        column = rows[row, COLUMN] = lowest_index(untried)
        rising, falling = row + column, last - row + column
        clashes = rows[row, COLUMNS] >> column | rows[row, RISING] >> rising | rows[row, FALLING] >> falling
        if clashes & 1 or rising == last or falling == last:  # on a long diagonal, it would attack its image
            continue
        if row == half - 1:
            quarter_turn = True
            for r in range(half):
                c = rows[r, COLUMN]
                quarter_turn &= (rows[c, COLUMN] == last - r) if c < half else (rows[last - c, COLUMN] == r)
            total += 3 if quarter_turn else 1
            continue
        columns = rows[row, COLUMNS] | 1 << column | 1 << last - column
        risings = rows[row, RISING] | 1 << rising | 1 << 2 * last - rising
        fallings = rows[row, FALLING] | 1 << falling | 1 << 2 * last - falling
        row += 1
        rows[row, COLUMNS], rows[row, RISING], rows[row, FALLING] = columns, risings, fallings
        rows[row, UNTRIED] = (1 << second if row == 1 else full) & ~(columns | risings >> row | fallings >> last - row)
    return total
