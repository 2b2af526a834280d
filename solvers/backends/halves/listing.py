"""The half boards on given columns: every inner strip joined with every outer strip on the other columns."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from solvers.backends.halves.layout import Layout, diagonal_bits
from solvers.backends.halves.splits import Split, rank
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


class Strips(NamedTuple):
    """Every way to fill each strip. Those on the columns c are keys[starts[c] : starts[c + 1]]."""

    diagonals: Array
    choices: Array  # which of a half's columns the inner strip can take, as bitmasks
    inner_starts: Array
    inner_keys: Array
    outer_starts: Array
    outer_keys: Array


def strips_for(layout: Layout) -> Strips:
    diagonals, half = diagonal_bits(layout), layout.n // 2
    choices = np.array([sum(1 << at for at in chosen) for chosen in combinations(range(half), layout.inner_rows)])
    tables = []
    for outer in (False, True):
        # A counting sort: one pass sizes each group, and a second, which moves each start up, fills them.
        starts = np.zeros((1 << layout.n) + 2, np.int32)
        _place(layout, diagonals, outer, starts[2:], np.empty(0, np.int64))
        np.cumsum(starts, out=starts)
        keys = np.zeros(starts[-1] + LANES, np.int64)
        _place(layout, diagonals, outer, starts[1:], keys)
        tables += [starts, keys]
    return Strips(diagonals, choices, *tables)


@kernel
def _place(layout: Layout, diagonals: Array, outer: bool, ends: Array, keys: Array) -> None:
    """Backtrack over a strip. Each filling moves ends[its columns] up, and is stored there if there are keys."""
    n, half = layout.n, layout.n // 2
    first_row, rows = (0, layout.outer_rows) if outer else (layout.outer_rows, layout.inner_rows)
    stack = np.zeros((rows * n + 1, 6), np.int64)
    size = 1
    while size:
        size -= 1
        placed, columns, rising, falling = stack[size, 0], stack[size, 1], stack[size, 2], stack[size, 3]
        key, on_the_left = stack[size, 4], stack[size, 5]
        if placed == rows:
            if n % 2 == 0 and outer:
                key |= 1 << layout.first_tag + rank(on_the_left, layout)
            if len(keys):
                keys[ends[columns]] = key
            ends[columns] += 1
            continue
        row, safe = first_row + placed, (1 << n) - 1 & ~(columns | rising | falling)
        while safe:
            queen, column = safe & -safe, lowest_index(safe)
            safe ^= queen
            tag = 1 << layout.first_tag + placed if n % 2 and column == half else 0
            stack[size, 0], stack[size, 1] = placed + 1, columns | queen
            stack[size, 2], stack[size, 3] = (rising | queen) >> 1, (falling | queen) << 1
            stack[size, 4], stack[size, 5] = key | diagonals[row, column] | tag, on_the_left | (column < half) << placed
            size += 1


@inlined
def _turned(keys: Vector, upside_down: bool) -> Vector:
    return (keys >> 1 & _EVEN_BITS) | (keys & _EVEN_BITS) << 1 if upside_down else keys


@inlined
def _allowed(
    keys: Array, start: int, stop: int, forbidden: int, split: Split, bottom: bool, tie: int, scratch: Array, end: int
) -> int:
    """Append the strips that the split allows to `scratch`, the right way up and marked if they tie."""
    for at in range(start, stop, LANES):
        strips = load(keys, at)
        unwanted = strips & forbidden | load(_PAST_THE_END, max(0, LANES - (stop - at)))
        end = append_where_zero(scratch, end, _turned(strips, bottom) | ~where_zero(strips & split.tie) & tie, unwanted)
    return end


@kernel
def list_halves(layout: Layout, strips: Strips, split: Split, bottom: bool, scratch: Array, keys: Array) -> int:
    """Fill `keys` with the top or the bottom halves of a split, and return how many, or OVERFLOW.

    `scratch` is as long as `keys`. The work is done in stages, so that each one's loads are under way together.
    """
    columns, choices = split.bottom if bottom else split.top, len(strips.choices)
    tie, padding = 1 << layout.crossing_bits, 2 << layout.crossing_bits

    # keys[choice] is, for now, the columns that the choice stands for.
    keys[0], known, remaining = 0, 1, columns
    while remaining:
        for index in range(known):
            keys[unsigned(known + index)] = keys[unsigned(index)] | remaining & -remaining
        known, remaining = 2 * known, remaining & remaining - 1

    # For each choice, scratch gets where its inner and its outer strips start and stop: first in the
    # shared tables, and then, once the allowed ones are copied, further on in scratch itself.
    for choice in range(choices):
        inner = unsigned(keys[unsigned(strips.choices[choice])])
        outer, one = unsigned(columns) ^ inner, unsigned(1)
        scratch[4 * choice], scratch[4 * choice + 1] = strips.inner_starts[inner], strips.inner_starts[inner + one]
        scratch[4 * choice + 2], scratch[4 * choice + 3] = strips.outer_starts[outer], strips.outer_starts[outer + one]
        prefetch(strips.inner_keys, strips.inner_starts[inner])
        for line in range(3):
            prefetch(strips.outer_keys, strips.outer_starts[outer] + LANES * line)
    end = 4 * choices
    for at in range(0, 4 * choices, 4):
        inners, outers = (scratch[at], scratch[at + 1]), (scratch[at + 2], scratch[at + 3])
        if end + inners[1] - inners[0] + outers[1] - outers[0] + 2 * LANES > len(scratch):
            return OVERFLOW
        scratch[at] = end
        end = scratch[at + 1] = _allowed(
            strips.inner_keys, inners[0], inners[1], split.not_inner, split, bottom, tie, scratch, end
        )
        end = scratch[at + 2] = _allowed(
            strips.outer_keys, outers[0], outers[1], split.not_outer, split, bottom, tie, scratch, end
        )
        store(scratch, end, load(_PAST_THE_END, LANES))
        end += LANES

    count = 0
    for at in range(0, 4 * choices, 4):
        first_inner, first_outer, last = scratch[at], scratch[at + 1], scratch[at + 2]
        if count + (first_outer - first_inner) * (last - first_outer) + LANES > len(keys):
            return OVERFLOW
        for position in range(first_outer, last, LANES):
            eight = load(scratch, position)
            for index in range(first_inner, first_outer):
                key = scratch[unsigned(index)]
                count = append_where_zero(keys, count, eight | key, eight & (key | padding))
    return count
