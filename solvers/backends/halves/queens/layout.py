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
_FLAG_BITS = 2  # tie and padding
MOST_LOOKED_UP = 35  # the other crossing bits, which matching.py takes in five chunks of seven


class Layout(NamedTuple):
    """How a board of one size is cut into strips, and how wide each field of its keys is."""

    n: int
    inner_rows: int
    outer_rows: int
    crossing_bits: int
    bucket_bits: int  # the top ones of the crossing bits
    first_tag: int
    ranks: int  # how many tags an even board has


def layout_for(n: int) -> Layout:
    """The layout for an N x N board. Raises OverflowError if a key would not fit."""
    odd = n % 2
    inner = _INNER_ROWS[n // 2]
    outer = n // 2 - inner
    crossing = 2 * max(0, n - 1 - odd)
    bucket_bits = _BUCKET_BITS.get(n, min(2, crossing))
    local_bits = 2 * (inner + odd)
    first_tag = crossing + _FLAG_BITS + local_bits
    ranks = min(64 - first_tag, 1 << max(0, outer - 1))
    fewest_tags = outer if odd else 1
    if first_tag + fewest_tags > 64 or crossing - bucket_bits > MOST_LOOKED_UP:
        raise OverflowError(f"a key for N={n} does not fit")
    return Layout(n, inner, outer, crossing, bucket_bits, first_tag, ranks)


def diagonal_bits(layout: Layout) -> Array:
    """At [row, column], the key of one queen. The last row is the middle row of an odd board."""
    n = layout.n
    odd = n % 2
    centre = n - 1  # positions along the cut are in half squares
    width = 2 * centre
    crossings = sorted(range(1 + odd, width, 2), key=lambda position: -abs(position - centre))
    first_local = layout.crossing_bits + _FLAG_BITS

    def bit_for(position: int, side: int) -> int:
        """The bit of the diagonal that meets the cut at `position`, going left (side 0) or right (side 1)."""
        if position in crossings:
            return 1 << (2 * crossings.index(position) + side)
        past_the_edge = (-position, position - width)[side] // 2
        if 0 <= past_the_edge < layout.inner_rows + odd:
            return 1 << (first_local + 2 * past_the_edge + side)
        return 0

    table = np.zeros((n // 2 + 1, n), np.uint64)
    for row in range(n // 2 + odd):
        to_the_cut = centre - 2 * row
        for column in range(n):
            table[row, column] = bit_for(2 * column - to_the_cut, 0) | bit_for(2 * column + to_the_cut, 1)
    return table.view(np.int64)
