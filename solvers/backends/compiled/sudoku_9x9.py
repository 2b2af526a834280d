"""9x9 Sudoku with every deduction made for the whole grid at once, in vectors and without branches.

band     three rows of the grid; a stack is three columns
plane    where one digit may go within one band: 27 bits, bit 9 * row + column
triad    the three cells that a box shares with a row or a column
state    40 planes, at 4 * digit + band; the fourth band and the tenth digit are padding, and are 0

A digit takes one triad in each row and each box of a band, so a triad stays open only if two others
complete it. The same holds in each stack. That covers hidden singles and locked candidates.
"""

import numpy as np

from solvers.kernels.compiling import Array, inlined, kernel, unsigned
from solvers.kernels.vectors import (
    LANES,
    Vector,
    any_set,
    bit_count,
    lane,
    load,
    lowest_index,
    permutation,
    store,
    where_zero,
)

STATE = 40
WORKSPACE = STATE * 84  # scratch, a state for each of at most 81 guesses, and slack for alignment
START = -2  # the depth of a search that has not begun
BURST = 50_000

# In octal, a digit is a triad and three digits are a row.
BAND, ROW = 0o777777777, 0o777
ROW_STARTS, ROW_ENDS, TRIAD_STARTS = 0o001001001, 0o400400400, 0o111111111

_next_band = permutation(1, 2, 0, 3, 5, 6, 4, 7)
_previous_band = permutation(2, 0, 1, 3, 6, 4, 5, 7)
_other_digit = permutation(4, 5, 6, 7, 0, 1, 2, 3)

_FULL = np.array([BAND, BAND, BAND, 0] * 9 + [0] * 4, np.uint32)


@inlined
def _next_box(triads: Vector) -> Vector:
    return (triads >> 3 & 0o011011011) | (triads << 6 & 0o100100100)


@inlined
def _next_column(columns: Vector) -> Vector:
    return (columns >> 1 & 0o333) | (columns << 2 & 0o444)


@inlined
def _keep_completable_triads(planes: Vector) -> Vector:
    columns = (planes | planes >> 9 | planes >> 18) & ROW
    after, before = _next_band(columns), _previous_band(columns)
    columns = _next_column((after & _next_column(before)) | (before & _next_column(after)))
    planes &= columns * ROW_STARTS
    triads = (planes | planes >> 1 | planes >> 2) & TRIAD_STARTS
    after, before = triads >> 9 | triads << 18, triads >> 18 | triads << 9
    triads = _next_box((after & _next_box(before)) | (before & _next_box(after)))
    return planes & (triads << 3) - triads


@inlined
def _occupied_rows(planes: Vector) -> Vector:
    """The first bit of each row that has any bit set."""
    return ((((planes & BAND - ROW_ENDS) + (BAND - ROW_ENDS)) | planes) & ROW_ENDS) >> 8


@inlined
def _whole(rows: Vector) -> Vector:
    return (rows << 9) - rows


@inlined
def _propagate(memory: Array, state: int, placed: int) -> tuple[bool, Vector]:
    """Deduce until nothing changes. Returns whether the state survives, and the cells with several digits.

    memory[placed:] holds, for each plane, the cells that are alone in their row.
    """
    full = load(_FULL, 0)
    nothing = full & 0
    several, taken, first_sweep = full, nothing, True
    while True:
        once = twice = placed_once = placed_twice = changed = broken = nothing
        for at in range(0, STATE, LANES):
            before = load(memory, state + at)
            planes = before & (~taken | load(memory, placed + at))
            # A cell with one digit left takes it from its row. Of two such cells, one is left empty.
            singles = planes & ~several
            rows = _occupied_rows(singles)
            planes &= ~_whole(rows) | (singles & ~(singles - rows))
            planes = _keep_completable_triads(planes)
            alone = planes & ~_whole(_occupied_rows(planes & planes - ROW_STARTS))
            store(memory, state + at, planes)
            store(memory, placed + at, alone)
            changed |= planes ^ before
            broken |= where_zero(planes) & load(_FULL, at)
            twice |= once & planes
            once |= planes
            placed_twice |= placed_once & alone
            placed_once |= alone
        several = twice | _other_digit(twice) | (once & _other_digit(once))
        taken = placed_once | _other_digit(placed_once)
        if any_set(
            broken | placed_twice | (placed_once & _other_digit(placed_once)) | (once | _other_digit(once)) ^ full
        ):
            return False, several
        if not (any_set(changed) or first_sweep):
            return True, several
        first_sweep = False


def _peers() -> Array:
    """For each cell, at 32 * band + bit: its peers within its band, and its column in any band."""
    table = np.zeros((32, 2), np.int64)
    for bit in range(27):
        row, column = divmod(bit, 9)
        table[bit] = ROW << 9 * row | 7 * ROW_STARTS << column // 3 * 3, ROW_STARTS << column
    return table


_PEERS = _peers()


@inlined
def _choose(memory: Array, state: int, several: Vector) -> tuple[int, int]:
    """The band and bit of a cell with two digits left, if there is one, and with the most open peers."""
    once = twice = thrice = several & 0
    for at in range(0, STATE, LANES):
        planes = load(memory, state + at)
        thrice |= twice & planes
        twice |= once & planes
        once |= planes
    thrice |= twice & _other_digit(once)
    pairs = several & ~(thrice | _other_digit(thrice))
    cells = pairs if any_set(pairs) else several
    best = 0
    for band in range(3):
        here, elsewhere = (
            lane(several, band),
            lane(_next_band(several), band) | lane(_previous_band(several), band) << 27,
        )
        candidates = lane(cells, band)
        while candidates:
            bit = unsigned(lowest_index(candidates))
            candidates &= candidates - 1
            column = _PEERS[bit, 1]
            peers = bit_count(here & _PEERS[bit, 0]) + bit_count(elsewhere & (column | column << 27))
            best = max(best, peers << 7 | band << 5 | np.int64(bit))
    return best >> 5 & 3, best & 31


@inlined
def _scratch(memory: Array) -> int:
    """Where the workspace starts: at a cache line, so that no vector straddles two."""
    return int(-(np.int64(memory.ctypes.data) >> 2) & 15)


@kernel
def advance(cells: Array, memory: Array, depth: int, wanted: int) -> tuple[int, int, int]:
    """Returns the depth to go on from (-1 at the end), the solutions found, and the guesses made.

    After stopping at a solution, that solution is the state one deeper than the depth returned.
    """
    placed = _scratch(memory)
    bottom = placed + STATE
    if depth == START:
        depth = 0
        memory[placed : bottom + STATE] = 0
        for band in range(3):
            blanks = 0
            for bit in range(27):
                digit = np.int64(cells[unsigned(27 * band + bit)])
                memory[unsigned(bottom + 4 * (digit - 1) + band)] |= 1 << bit  # a blank lands in the scratch
                blanks |= (digit == 0) << bit
            for plane in range(band, 36, 4):
                memory[unsigned(bottom + plane)] |= blanks
    found = guesses = 0
    while depth >= 0 and found < wanted and guesses < BURST:
        state = bottom + STATE * depth
        alive, several = _propagate(memory, state, placed)
        if not alive or not any_set(several):
            found += alive
            depth -= 1
            continue
        band, bit = _choose(memory, state, several)
        plane = state + band
        while not memory[unsigned(plane)] >> bit & 1:
            plane += 4
        # One branch puts the digit in the cell; the other, left for later, takes it out.
        for at in range(state, state + STATE, LANES):
            store(memory, at + STATE, load(memory, at))
        memory[unsigned(plane + STATE)] &= ~(ROW << bit // 9 * 9) | 1 << bit
        memory[unsigned(plane)] ^= 1 << bit
        depth, guesses = depth + 1, guesses + 1
    return depth, found, guesses


@kernel
def digits(memory: Array, depth: int) -> Array:
    """The solved state at `depth`, as 81 digits."""
    state, grid = _scratch(memory) + STATE * (depth + 1), np.zeros(81, np.uint8)
    for plane in range(36):
        cells = np.int64(memory[state + plane])
        while cells:
            grid[27 * (plane & 3) + lowest_index(cells)] = plane // 4 + 1
            cells &= cells - 1
    return grid
