"""Sudoku of any shape: each cell's candidates as a bitmask, with naked and hidden singles."""

from functools import cache

import numpy as np

from solvers.kernels.bits import has_several, low_bits, lowest_bit, without_lowest
from solvers.kernels.compiling import Array, inlined, kernel
from solvers.kernels.vectors import bit_count

BURST = 300  # guesses in one call; one can take a tenth of a millisecond on 25x25


@cache
def layout(height: int, width: int) -> tuple[Array, Array]:
    """The cells of each row, column and box; and for each cell, which three of those it is in."""
    size = height * width
    grid = np.arange(size * size).reshape(size, size)
    boxes = grid.reshape(width, height, height, width).swapaxes(1, 2).reshape(size, size)
    units = np.concatenate([grid, grid.T, boxes])
    places_by_cell = np.argsort(units, axis=None, kind="stable").reshape(-1, 3)
    homes = places_by_cell // size
    return units, homes


@inlined
def _mark_stale(cell: int, homes: Array, stale: Array) -> None:
    for home in range(3):
        stale[homes[cell, home]] = True


@inlined
def _settle(candidates: Array, units: Array, unit: int, homes: Array, stale: Array) -> bool:
    """Make the deductions within one unit, marking the units of each changed cell as stale."""
    size = units.shape[1]
    once = twice = solved = 0
    for place in range(size):
        digits = candidates[units[unit, place]]
        twice |= once & digits
        once |= digits
        if not has_several(digits):
            if solved & digits:
                return False
            solved |= digits
    if once != low_bits(size):
        return False
    for place in range(size):
        cell = units[unit, place]
        digits = candidates[cell]
        if has_several(digits):
            hidden = digits & ~twice
            kept = hidden or (digits & ~solved)
            if not kept or has_several(hidden):
                return False
            if kept != digits:
                candidates[cell] = kept
                _mark_stale(cell, homes, stale)
    return True


@inlined
def _propagate(candidates: Array, units: Array, homes: Array, stale: Array, failures: Array) -> bool:
    """Settle stale units until there are none. Returns whether the grid survives."""
    busy = True
    while busy:
        busy = False
        for unit in range(len(units)):
            if stale[unit]:
                stale[unit] = False
                busy = True
                if not _settle(candidates, units, unit, homes, stale):
                    failures[unit] += 1
                    return False
    return True


@inlined
def _choose(candidates: Array, homes: Array, failures: Array) -> int:
    """The open cell with the fewest candidates for each failure of its units, or -1 if no cell is open.

    This is dom/wdeg, which keeps large grids tractable. See Boussemart, Hemery, Lecoutre and Sais, "Boosting systematic
    search by weighting constraints", ECAI 2004.
    """
    chosen = -1
    least = np.inf
    for cell in range(len(candidates)):
        options = bit_count(candidates[cell])
        if options > 1:
            failed = failures[homes[cell, 0]] + failures[homes[cell, 1]] + failures[homes[cell, 2]]
            score = options / failed
            if score < least:
                chosen = cell
                least = score
    return chosen


@kernel
def advance(stack: Array, units: Array, homes: Array, failures: Array, depth: int, wanted: int) -> tuple[int, int, int]:
    """Search on for one burst, or until `wanted` solutions are found. stack[depth] holds each cell's candidates.

    Returns the depth to go on from (-1 at the end), the solutions found and the guesses made.
    """
    stale = np.ones(len(units), np.bool_)
    found = guesses = 0
    while depth >= 0 and found < wanted and guesses < BURST:
        candidates = stack[depth]
        alive = _propagate(candidates, units, homes, stale, failures)
        chosen = -1
        if alive:
            chosen = _choose(candidates, homes, failures)
        if chosen < 0:
            found += alive
            depth -= 1
            stale.fill(True)
            continue
        for cell in range(len(candidates)):
            stack[depth + 1, cell] = candidates[cell]
        stack[depth + 1, chosen] = lowest_bit(candidates[chosen])
        candidates[chosen] = without_lowest(candidates[chosen])
        _mark_stale(chosen, homes, stale)
        depth += 1
        guesses += 1
    return depth, found, guesses
