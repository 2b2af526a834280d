"""The half boards on given columns: every inner strip joined with every outer strip on the other columns."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from solvers.backends.compiled.native import Array, inlined, kernel, unsigned
from solvers.backends.compiled.vectors import LANES, Vector, append_where_zero, load, lowest_index, store, where_zero
from solvers.backends.halves.layout import Layout, diagonal_bits
from solvers.backends.halves.splits import Split, rank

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


@kernel
def list_halves(layout: Layout, strips: Strips, split: Split, bottom: bool, scratch: Array, keys: Array) -> int:
    """Fill `keys` with the top or the bottom halves of a split, and return how many, or OVERFLOW.

    `scratch` has room for 2 ** (n // 2) items and then the longest group of outer strips, plus a vector.
    """
    columns = split.bottom if bottom else split.top
    tie, padding = 1 << layout.crossing_bits, 2 << layout.crossing_bits
    # scratch[choice] is the columns that the choice stands for.
    scratch[0], first, remaining = 0, 1, columns
    while remaining:
        for index in range(first):
            scratch[unsigned(first + index)] = scratch[unsigned(index)] | remaining & -remaining
        first, remaining = 2 * first, remaining & remaining - 1

    count = 0
    for choice in strips.choices:
        inner = unsigned(scratch[unsigned(choice)])
        outer = unsigned(columns) ^ inner
        start, stop, last = strips.outer_starts[outer], strips.outer_starts[outer + unsigned(1)], first
        for at in range(start, stop, LANES):
            outers = load(strips.outer_keys, at)
            unwanted = outers & split.not_outer | load(_PAST_THE_END, max(0, LANES - (stop - at)))
            marked = _turned(outers, bottom) | ~where_zero(outers & split.tie) & tie
            last = append_where_zero(scratch, last, marked, unwanted)
        store(scratch, last, load(_PAST_THE_END, LANES))

        start, stop = strips.inner_starts[inner], strips.inner_starts[inner + unsigned(1)]
        if count + (stop - start) * (last - first) + LANES > len(keys):
            return OVERFLOW
        for index in range(start, stop):
            key = strips.inner_keys[unsigned(index)]
            if key & split.not_inner:
                continue
            key = _turned(key, bottom)
            for at in range(first, last, LANES):
                outers = load(scratch, at)
                count = append_where_zero(keys, count, outers | key, outers & (key | padding))
    return count
