"""The half boards on given columns: every inner strip joined with every outer strip on the other columns."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from solvers.backends.halves.queens.layout import Layout, diagonal_bits
from solvers.backends.halves.queens.splits import Split, rank
from solvers.kernels.bits import low_bits, lowest_bit, without_lowest
from solvers.kernels.compiling import Array, inlined, kernel, unsigned
from solvers.kernels.vectors import (
    LANES,
    Vector,
    append_where_zero,
    load,
    lowest_index,
    prefetch,
    store,
    where_zero,
)

OVERFLOW = -1

_EVEN_BITS = 0x5555555555555555
_PAST_THE_END = np.array([0] * LANES + [-1] * LANES, np.int64)  # load(this, LANES - k) is 0 in its first k lanes

# The columns of the stack of partly filled strips.
PLACED, COLUMNS, RISING, FALLING, KEY, ON_THE_LEFT = range(6)


class Strips(NamedTuple):
    """Every way to fill each strip. Those on the columns c are keys[starts[c] : starts[c + 1]]."""

    diagonals: Array
    choices: Array  # which of a half's columns the inner strip can take, as bitmasks
    inner_starts: Array
    inner_keys: Array
    outer_starts: Array
    outer_keys: Array


def strips_for(layout: Layout) -> Strips:
    """List every strip once, for all splits and threads to share."""
    diagonals = diagonal_bits(layout)
    subsets = combinations(range(layout.n // 2), layout.inner_rows)
    choices = np.array([sum(1 << at for at in subset) for subset in subsets])
    inner_starts, inner_keys = _strips_by_columns(layout, diagonals, outer=False)
    outer_starts, outer_keys = _strips_by_columns(layout, diagonals, outer=True)
    return Strips(diagonals, choices, inner_starts, inner_keys, outer_starts, outer_keys)


def _strips_by_columns(layout: Layout, diagonals: Array, outer: bool) -> tuple[Array, Array]:
    """A counting sort: one pass sizes each group, and a second, which moves each start up, fills them."""
    starts = np.zeros((1 << layout.n) + 2, np.int32)
    _fill_strip(layout, diagonals, outer, starts[2:], np.empty(0, np.int64))
    np.cumsum(starts, out=starts)
    keys = np.zeros(starts[-1] + LANES, np.int64)
    _fill_strip(layout, diagonals, outer, starts[1:], keys)
    return starts, keys


@kernel
def _fill_strip(layout: Layout, diagonals: Array, outer: bool, ends: Array, keys: Array) -> None:
    """Backtrack over a strip. Each filling moves ends[its columns] up, and is stored there if there are keys."""
    n = layout.n
    half = n // 2
    if outer:
        first_row = 0
        rows = layout.outer_rows
    else:
        first_row = layout.outer_rows
        rows = layout.inner_rows
    stack = np.zeros((rows * n + 1, 6), np.int64)
    size = 1
    while size:
        size -= 1
        placed = stack[size, PLACED]
        columns = stack[size, COLUMNS]
        rising = stack[size, RISING]
        falling = stack[size, FALLING]
        key = stack[size, KEY]
        on_the_left = stack[size, ON_THE_LEFT]
        if placed == rows:
            if n % 2 == 0 and outer:
                key |= 1 << (layout.first_tag + rank(on_the_left, layout))
            if len(keys):
                keys[ends[columns]] = key
            ends[columns] += 1
            continue
        row = first_row + placed
        safe = low_bits(n) & ~(columns | rising | falling)
        while safe:
            queen = lowest_bit(safe)
            column = lowest_index(safe)
            safe ^= queen
            tag = 0
            if n % 2 and column == half:
                tag = 1 << (layout.first_tag + placed)
            stack[size, PLACED] = placed + 1
            stack[size, COLUMNS] = columns | queen
            stack[size, RISING] = (rising | queen) >> 1
            stack[size, FALLING] = (falling | queen) << 1
            stack[size, KEY] = key | diagonals[row, column] | tag
            stack[size, ON_THE_LEFT] = on_the_left | ((column < half) << placed)
            size += 1


@kernel
def list_halves(layout: Layout, strips: Strips, split: Split, bottom: bool, scratch: Array, keys: Array) -> int:
    """Fill `keys` with the top or the bottom halves of a split, and return how many, or OVERFLOW.

    `scratch` is as long as `keys`. The work is done in stages, so that each one's loads are under way together.
    They talk through the start of `scratch`, which has four numbers for each choice of the inner strip's columns.
    """
    columns = split.bottom if bottom else split.top
    _list_subsets(columns, keys)
    _locate_strips(strips, columns, keys, scratch)
    if not _copy_strips(layout, strips, split, bottom, scratch):
        return OVERFLOW
    return _join_strips(layout, len(strips.choices), scratch, keys)


@inlined
def _list_subsets(columns: int, subsets: Array) -> None:
    """Set subsets[choice] to the columns that the choice stands for."""
    subsets[0] = 0
    known = 1
    while columns:
        for index in range(known):
            subsets[unsigned(known + index)] = subsets[unsigned(index)] | lowest_bit(columns)
        known *= 2
        columns = without_lowest(columns)


@inlined
def _locate_strips(strips: Strips, columns: int, subsets: Array, scratch: Array) -> None:
    """Note where each choice's inner and outer strips start and stop in the shared tables."""
    one = unsigned(1)
    for choice in range(len(strips.choices)):
        inner = unsigned(subsets[unsigned(strips.choices[choice])])
        outer = unsigned(columns) ^ inner
        scratch[4 * choice] = strips.inner_starts[inner]
        scratch[4 * choice + 1] = strips.inner_starts[inner + one]
        scratch[4 * choice + 2] = strips.outer_starts[outer]
        scratch[4 * choice + 3] = strips.outer_starts[outer + one]
        prefetch(strips.inner_keys, strips.inner_starts[inner])
        for line in range(3):
            prefetch(strips.outer_keys, strips.outer_starts[outer] + LANES * line)


@inlined
def _copy_strips(layout: Layout, strips: Strips, split: Split, bottom: bool, scratch: Array) -> bool:
    """Copy the allowed strips further on in `scratch`, and note their new places. Returns whether they fit."""
    tie = 1 << layout.crossing_bits
    end = 4 * len(strips.choices)
    for at in range(0, 4 * len(strips.choices), 4):
        inner_start = scratch[at]
        inner_stop = scratch[at + 1]
        outer_start = scratch[at + 2]
        outer_stop = scratch[at + 3]
        if end + (inner_stop - inner_start) + (outer_stop - outer_start) + 2 * LANES > len(scratch):
            return False
        scratch[at] = end
        end = _copy_allowed(
            strips.inner_keys, inner_start, inner_stop, split.not_inner, split, bottom, tie, scratch, end
        )
        scratch[at + 1] = end
        end = _copy_allowed(
            strips.outer_keys, outer_start, outer_stop, split.not_outer, split, bottom, tie, scratch, end
        )
        scratch[at + 2] = end
        store(scratch, end, load(_PAST_THE_END, LANES))
        end += LANES
    return True


@inlined
def _copy_allowed(
    keys: Array, start: int, stop: int, forbidden: int, split: Split, bottom: bool, tie: int, scratch: Array, end: int
) -> int:
    """Append the strips that the split allows to `scratch`, the right way up and marked if they tie."""
    for at in range(start, stop, LANES):
        strips = load(keys, at)
        past_the_end = load(_PAST_THE_END, max(0, LANES - (stop - at)))
        unwanted = (strips & forbidden) | past_the_end
        ties = ~where_zero(strips & split.tie) & tie
        if bottom:
            strips = _upside_down(strips)
        end = append_where_zero(scratch, end, strips | ties, unwanted)
    return end


@inlined
def _upside_down(keys: Vector) -> Vector:
    return ((keys >> 1) & _EVEN_BITS) | ((keys & _EVEN_BITS) << 1)


@inlined
def _join_strips(layout: Layout, choices: int, scratch: Array, keys: Array) -> int:
    """Put in `keys` each pair of an inner and an outer strip that share no diagonal. Returns how many, or OVERFLOW."""
    padding = 2 << layout.crossing_bits
    count = 0
    for at in range(0, 4 * choices, 4):
        first_inner = scratch[at]
        first_outer = scratch[at + 1]
        stop = scratch[at + 2]
        most_pairs = (first_outer - first_inner) * (stop - first_outer)
        if count + most_pairs + LANES > len(keys):
            return OVERFLOW
        for position in range(first_outer, stop, LANES):
            outers = load(scratch, position)
            for index in range(first_inner, first_outer):
                inner = scratch[unsigned(index)]
                count = append_where_zero(keys, count, outers | inner, outers & (inner | padding))
    return count
