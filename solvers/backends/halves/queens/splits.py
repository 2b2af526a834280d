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

from solvers.backends.halves.queens.layout import Layout
from solvers.kernels.bits import low_bits
from solvers.kernels.compiling import Array, inlined, kernel
from solvers.kernels.vectors import bit_count

_MIDDLE = 24


class Split(NamedTuple):
    """What listing and matching need to know of one split."""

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
        image |= ((columns >> column) & 1) << (n - 1 - column)
    return image


@inlined
def rank(pattern: int, layout: Layout) -> int:
    """The rank of one end of a pattern. Swapping the two sides, as a mirror does, leaves it alone."""
    if pattern & 1:
        pattern = ~pattern
    end = pattern & low_bits(layout.outer_rows)
    return (end >> 1) % layout.ranks


@inlined
def _orbit(top: int, bottom: int, n: int) -> int:
    """The size of a split's orbit, or 0 unless it is the least of it."""
    mirror = _mirrored(top, n)
    turned = _mirrored(bottom, n)
    if top > min(bottom, mirror, turned):
        return 0
    own_symmetries = 1 + (top == bottom) + (top == mirror) + (top == turned)
    return 4 // own_symmetries


@inlined
def _other_columns(top: int, middle: int, n: int) -> int:
    """The columns that are left for the bottom half."""
    bottom = low_bits(n) ^ top
    if n % 2:
        bottom ^= 1 << middle
    return bottom


@inlined
def unpack(split: int, layout: Layout, diagonals: Array) -> Split:
    """Work out a stored split's columns, its symmetry tests and its weight."""
    n = layout.n
    half = n // 2
    top = split & low_bits(_MIDDLE)
    middle = split >> _MIDDLE
    bottom = _other_columns(top, middle, n)
    if n % 2 == 0:
        columns_rank = max(rank(top, layout), rank(_mirrored(top, n), layout))
        tie = 1 << (layout.first_tag + columns_rank)
        higher_ranks = -2 * tie
        return Split(bottom, top, higher_ranks, 0, tie, 2 * _orbit(top, bottom, n))
    attacked = diagonals[half, middle]
    if middle == half:
        return Split(top, bottom, attacked, attacked, 0, _orbit(top, bottom, n))
    # A strip's tag r says that the middle column's queen is in its row r. The first `middle` rows are too far out.
    too_far = low_bits(middle)
    outer_tags = too_far << layout.first_tag
    inner_tags = (too_far >> layout.outer_rows) << layout.first_tag
    return Split(top, bottom, attacked | outer_tags, attacked | inner_tags, 0, 8)


@inlined
def _is_counted(top: int, middle: int, n: int) -> bool:
    """Whether this split is the one that stands for its images."""
    half = n // 2
    if n % 2 and (top >> middle) & 1:
        return False
    if n % 2 and middle < half:
        has_middle_column = ((top >> half) & 1) == 1
        return has_middle_column and middle < half - 1
    return _orbit(top, _other_columns(top, middle, n), n) > 0


@kernel
def list_splits(layout: Layout, splits: Array) -> int:
    """Fill `splits` as far as it reaches, and return how many there are."""
    n = layout.n
    half = n // 2
    middles = half + 1 if n % 2 else 1
    count = 0
    for top in range(1 << n):
        if bit_count(top) != half:
            continue
        for middle in range(middles):
            if _is_counted(top, middle, n):
                if count < len(splits):
                    splits[count] = top | (middle << _MIDDLE)
                count += 1
    return count


def splits_for(layout: Layout) -> Array:
    """Every split that is counted, in a fixed order, on which checkpoints depend."""
    count = list_splits(layout, np.empty(0, np.int32))
    splits = np.empty(count, np.int32)
    list_splits(layout, splits)
    return splits
