"""Sudoku of any shape: each cell's candidates as a bitmask, with naked and hidden singles."""

from functools import cache

import numpy as np

from solvers.kernels.compiling import Array, inlined, kernel
from solvers.kernels.vectors import bit_count

BURST = 300  # guesses; one can take a tenth of a millisecond on 25x25


@cache
def layout(height: int, width: int) -> tuple[Array, Array]:
    """The cells of each row, column and box; and for each cell, which three of those it is in."""
    size = height * width
    grid = np.arange(size * size).reshape(size, size)
    boxes = grid.reshape(width, height, height, width).swapaxes(1, 2).reshape(size, size)
    units = np.concatenate([grid, grid.T, boxes])
    return units, np.argsort(units, axis=None, kind="stable").reshape(-1, 3) // size


@inlined
def _settle(candidates: Array, units: Array, unit: int, homes: Array, stale: Array) -> bool:
    """Make the deductions within one unit, marking the units of each changed cell as stale."""
    size = units.shape[1]
    once = twice = solved = 0
    for place in range(size):
        digits = candidates[units[unit, place]]
        twice |= once & digits
        once |= digits
        if digits & digits - 1 == 0:
            if solved & digits:
                return False
            solved |= digits
    if once != (1 << size) - 1:
        return False
    for place in range(size):
        cell = units[unit, place]
        digits = candidates[cell]
        if digits & digits - 1:
            hidden = digits & ~twice
            kept = hidden or digits & ~solved
            if not kept or hidden & hidden - 1:
                return False
            if kept != digits:
                candidates[cell] = kept
                stale[homes[cell, 0]] = stale[homes[cell, 1]] = stale[homes[cell, 2]] = True
    return True


@inlined
def _propagate(candidates: Array, units: Array, homes: Array, stale: Array, failures: Array) -> bool:
    busy = True
    while busy:
        busy = False
        for unit in range(len(units)):
            if stale[unit]:
                stale[unit], busy = False, True
                if not _settle(candidates, units, unit, homes, stale):
                    failures[unit] += 1
                    return False
    return True


@kernel
def advance(stack: Array, units: Array, homes: Array, failures: Array, depth: int, wanted: int) -> tuple[int, int, int]:
    """As in sudoku_9x9. stack[depth] holds each cell's candidates.

    Guesses go to cells with few candidates whose units have often failed, which keeps large grids tractable.
    """
    stale = np.ones(len(units), np.bool_)
    found = guesses = 0
    while depth >= 0 and found < wanted and guesses < BURST:
        candidates, chosen, least = stack[depth], -1, np.inf
        alive = _propagate(candidates, units, homes, stale, failures)
        for cell in range(len(candidates)):
            options = bit_count(candidates[cell])
            if alive and options > 1:
                score = options / (failures[homes[cell, 0]] + failures[homes[cell, 1]] + failures[homes[cell, 2]])
                if score < least:
                    chosen, least = cell, score
        if chosen < 0:
            found += alive
            depth -= 1
            stale.fill(True)
            continue
        for cell in range(len(candidates)):
            stack[depth + 1, cell] = candidates[cell]
        stack[depth + 1, chosen] = candidates[chosen] & -candidates[chosen]
        candidates[chosen] &= candidates[chosen] - 1
        stale[homes[chosen, 0]] = stale[homes[chosen, 1]] = stale[homes[chosen, 2]] = True
        depth, guesses = depth + 1, guesses + 1
    return depth, found, guesses
