"""The bits of a key. A key is all that matters about some queens in the top half: the diagonals they use.

A half has n // 2 rows; on an odd board the middle row belongs to neither. Its rows are an outer
strip, at the board's edge, and an inner strip, at the cut. From the lowest bit, a key holds:

crossing  the diagonals that cross the cut, the least used first. Two that cross at one point are
          neighbours, so turning a half upside down swaps each pair of bits.
tie       set if the half ties in the test for reflection in a diagonal (see splits.py)
padding   set in keys that only fill up a vector
local     the diagonals that both strips can use, but that leave the board before the cut
tags      what the symmetry tests need to know of the queens
"""

from typing import NamedTuple

import numpy as np

from solvers.kernels.compiling import Array

# Tuned: the inner strip's rows, and how many of the busiest diagonals the keys are sorted by.
_INNER_ROWS = (0, 0, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 6)  # by the rows of a half
_BUCKET_BITS = {16: 4, 17: 4, 18: 6, 19: 6, 20: 8, 21: 8, 22: 10, 23: 10, 24: 11}
MOST_LOOKED_UP = 35  # the other crossing bits, which matching.py takes in five chunks of seven


class Layout(NamedTuple):
    n: int
    inner_rows: int
    outer_rows: int
    crossing_bits: int
    bucket_bits: int  # the top ones of the crossing bits
    first_tag: int
    ranks: int  # how many tags an even board has


def layout_for(n: int) -> Layout:
    inner = _INNER_ROWS[n // 2]
    outer, crossing = n // 2 - inner, 2 * max(0, n - 1 - n % 2)
    bucket_bits = _BUCKET_BITS.get(n, min(2, crossing))
    first_tag = crossing + 2 + 2 * (inner + n % 2)
    ranks = min(64 - first_tag, 1 << max(0, outer - 1))
    if first_tag + (outer if n % 2 else 1) > 64 or crossing - bucket_bits > MOST_LOOKED_UP:
        raise OverflowError(f"a key for N={n} does not fit")
    return Layout(n, inner, outer, crossing, bucket_bits, first_tag, ranks)


def diagonal_bits(layout: Layout) -> Array:
    """At [row, column], the key of one queen. The last row is the middle row of an odd board."""
    n, width = layout.n, 2 * (layout.n - 1)  # positions along the cut are in half squares
    crossings = sorted(range(1 + n % 2, width, 2), key=lambda position: -abs(position - n + 1))
    table = np.zeros((n // 2 + 1, n), np.uint64)
    for row in range(n // 2 + n % 2):
        for column in range(n):
            key = 0
            for side, position in enumerate((2 * column - (n - 1 - 2 * row), 2 * column + (n - 1 - 2 * row))):
                beyond = (position - width if side else -position) // 2
                if position in crossings:
                    key |= 1 << 2 * crossings.index(position) + side
                elif 0 <= beyond < layout.inner_rows + n % 2:
                    key |= 1 << layout.crossing_bits + 2 + 2 * beyond + side
            table[row, column] = key
    return table.view(np.int64)
