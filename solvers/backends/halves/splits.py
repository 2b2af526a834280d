"""Splits of the columns between the halves, and how they use all eight of the board's symmetries.

Even N. Mirroring the board and turning it over map splits to splits with equal counts, so one of
each orbit is counted. Reflecting it in a diagonal exchanges two patterns: which columns have their
queen in the top half, and which rows have theirs in the left half. Rank a pattern by its two ends.
Boards whose rows rank above their columns are left out; those whose rows rank below count twice,
and ties once. Each end of the rows' pattern lies within one half, so halves can be dropped unpaired.

Odd N. Of a board's eight images, exactly one has the middle row's queen left of the centre, and the
middle column's queen above it and nearer to it. Boards with a queen on the centre go by orbits.

A split is the top half's columns as a bitmask, with the middle row's column above bit 24.
"""

from typing import NamedTuple

import numpy as np

from solvers.backends.halves.layout import Layout
from solvers.kernels.compiling import Array, inlined, kernel
from solvers.kernels.vectors import bit_count

_MIDDLE = 24


class Split(NamedTuple):
    top: int  # columns
    bottom: int
    not_outer: int  # bits that an outer strip must not have
    not_inner: int
    tie: int  # the tag that makes a tie
    weight: int  # what a pair of halves is worth, in half solutions, if one ties; twice that if not


@inlined
def _mirrored(columns: int, n: int) -> int:
    image = 0
    for column in range(n):
        image |= (columns >> column & 1) << n - 1 - column
    return image


@inlined
def rank(pattern: int, layout: Layout) -> int:
    """The rank of one end of a pattern. Swapping the two sides, as a mirror does, leaves it alone."""
    ends = (1 << layout.outer_rows) - 1
    return (((~pattern if pattern & 1 else pattern) & ends) >> 1) % layout.ranks


@inlined
def _orbit(top: int, bottom: int, n: int) -> int:
    """The size of a split's orbit, or 0 unless it is the least of it."""
    mirror, turned = _mirrored(top, n), _mirrored(bottom, n)
    if top > min(bottom, mirror, turned):
        return 0
    return 4 // (1 + (top == bottom) + (top == mirror) + (top == turned))


@inlined
def unpack(split: int, layout: Layout, diagonals: Array) -> Split:
    n, half = layout.n, layout.n // 2
    top, middle = split & (1 << _MIDDLE) - 1, split >> _MIDDLE
    bottom = (1 << n) - 1 ^ top ^ n % 2 << middle
    if n % 2 == 0:
        tie = 1 << layout.first_tag + max(rank(top, layout), rank(_mirrored(top, n), layout))
        return Split(bottom, top, -2 * tie, 0, tie, 2 * _orbit(top, bottom, n))
    attacked = diagonals[half, middle]
    if middle == half:
        return Split(top, bottom, attacked, attacked, 0, _orbit(top, bottom, n))
    # A strip's tag r says that the middle column's queen is in its row r. The first `middle` rows are too far out.
    too_far = (1 << middle) - 1
    outer_tags, inner_tags = too_far << layout.first_tag, too_far >> layout.outer_rows << layout.first_tag
    return Split(top, bottom, attacked | outer_tags, attacked | inner_tags, 0, 8)


@kernel
def list_splits(layout: Layout, splits: Array) -> int:
    """Fill `splits` as far as it reaches, and return how many there are."""
    n, half, count = layout.n, layout.n // 2, 0
    for top in range(1 << n):
        if bit_count(top) != half:
            continue
        for middle in range((half + 1) if n % 2 else 1):
            if n % 2 and top >> middle & 1:
                continue
            if n % 2 and middle < half:
                wanted = top >> half & 1 == 1 and middle < half - 1
            else:
                wanted = _orbit(top, (1 << n) - 1 ^ top ^ n % 2 << middle, n) > 0
            if wanted and count < len(splits):
                splits[count] = top | middle << _MIDDLE
            count += wanted
    return count


def splits_for(layout: Layout) -> Array:
    splits = np.empty(list_splits(layout, np.empty(0, np.int32)), np.int32)
    list_splits(layout, splits)
    return splits
