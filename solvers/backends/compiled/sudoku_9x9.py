"""9x9 Sudoku with every deduction made for the whole grid at once, in vectors and without branches.

band     three rows of the grid; a stack is three columns
plane    where one digit may go within one band: 27 bits, bit 9 * row + column
triad    the three cells that a box shares with a row or a column
state    40 planes, at 4 * digit + band; the fourth band and the tenth digit are padding, and are 0

A digit takes one triad in each row and each box of a band, so a triad stays open only if two others
complete it. The same holds in each stack. That covers hidden singles and locked candidates.
"""

import numpy as np

from solvers.kernels.bits import without_lowest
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
BURST = 50_000  # guesses in one call

# In octal, a digit is a triad and three digits are a row.
BAND = 0o777777777
ROW = 0o777
ROW_STARTS = 0o001001001
ROW_ENDS = 0o400400400
TRIAD_STARTS = 0o111111111

_next_band = permutation(1, 2, 0, 3, 5, 6, 4, 7)
_previous_band = permutation(2, 0, 1, 3, 6, 4, 5, 7)
_other_digit = permutation(4, 5, 6, 7, 0, 1, 2, 3)

_FULL = np.array([BAND, BAND, BAND, 0] * 9 + [0] * 4, np.uint32)


@inlined
def _next_box(triads: Vector) -> Vector:
    """Each triad takes the bit of the next one in its row, round the corner."""
    return ((triads >> 3) & 0o011011011) | ((triads << 6) & 0o100100100)


@inlined
def _next_column(columns: Vector) -> Vector:
    """Each column takes the bit of the next one in its stack, round the corner."""
    return ((columns >> 1) & 0o333) | ((columns << 2) & 0o444)


@inlined
def _keep_completable_in_stacks(planes: Vector) -> Vector:
    """A digit keeps a column in one band only if the other two bands can take the stack's other two."""
    columns = (planes | (planes >> 9) | (planes >> 18)) & ROW
    after = _next_band(columns)
    before = _previous_band(columns)
    completed = (after & _next_column(before)) | (before & _next_column(after))
    return planes & (_next_column(completed) * ROW_STARTS)


@inlined
def _keep_completable_in_bands(planes: Vector) -> Vector:
    """A digit keeps a box in one row only if the band's other two rows can take its other two boxes."""
    triads = (planes | (planes >> 1) | (planes >> 2)) & TRIAD_STARTS
    after = (triads >> 9) | (triads << 18)
    before = (triads >> 18) | (triads << 9)
    completed = (after & _next_box(before)) | (before & _next_box(after))
    kept = _next_box(completed)
    whole_triads = (kept << 3) - kept
    return planes & whole_triads


@inlined
def _occupied_rows(planes: Vector) -> Vector:
    """The first bit of each row that has any bit set."""
    first_eight = BAND - ROW_ENDS
    carried = (planes & first_eight) + first_eight  # any of a row's first eight bits carries into its ninth
    return ((carried | planes) & ROW_ENDS) >> 8


@inlined
def _whole(rows: Vector) -> Vector:
    """All nine bits of each row whose first bit is set."""
    return (rows << 9) - rows


@inlined
def _propagate(memory: Array, state: int, placed: int) -> tuple[bool, Vector]:
    """Deduce until nothing changes. Returns whether the state survives, and the cells with several digits.

    memory[placed:] holds, for each plane, the cells that are alone in their row.
    """
    full = load(_FULL, 0)
    nothing = full & 0
    several = full
    taken = nothing
    first_sweep = True
    while True:
        once = twice = placed_once = placed_twice = changed = broken = nothing
        for at in range(0, STATE, LANES):
            before = load(memory, state + at)
            planes = before & (~taken | load(memory, placed + at))
            # A cell with one digit left takes it from its row. Of two such cells, one is left empty.
            singles = planes & ~several
            rows = _occupied_rows(singles)
            first_singles = singles & ~(singles - rows)
            planes &= ~_whole(rows) | first_singles
            planes = _keep_completable_in_stacks(planes)
            planes = _keep_completable_in_bands(planes)
            crowded_rows = _occupied_rows(planes & (planes - ROW_STARTS))
            alone = planes & ~_whole(crowded_rows)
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
        contested = placed_twice | (placed_once & _other_digit(placed_once))
        empty = (once | _other_digit(once)) ^ full
        if any_set(broken | contested | empty):
            return False, several
        if not (any_set(changed) or first_sweep):
            return True, several
        first_sweep = False


def _peers() -> Array:
    """For each bit of a plane: the cell's peers within its band, and its column in any band."""
    table = np.zeros((32, 2), np.int64)
    for bit in range(27):
        row, column = divmod(bit, 9)
        its_row = ROW << (9 * row)
        its_box = (0o7 * ROW_STARTS) << (column - column % 3)
        table[bit, 0] = its_row | its_box
        table[bit, 1] = ROW_STARTS << column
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
    cells = several
    if any_set(pairs):
        cells = pairs
    best = 0  # the peers, the band and the bit in one number, so that `max` needs no branch
    for band in range(3):
        here = lane(several, band)
        elsewhere = lane(_next_band(several), band) | (lane(_previous_band(several), band) << 27)
        candidates = lane(cells, band)
        while candidates:
            bit = unsigned(lowest_index(candidates))
            candidates = without_lowest(candidates)
            column = _PEERS[bit, 1]
            peers_here = bit_count(here & _PEERS[bit, 0])
            peers_elsewhere = bit_count(elsewhere & (column | (column << 27)))
            best = max(best, ((peers_here + peers_elsewhere) << 7) | (band << 5) | np.int64(bit))
    return (best >> 5) & 3, best & 31


@inlined
def _scratch(memory: Array) -> int:
    """Where the workspace starts: at a cache line, so that no vector straddles two."""
    address_in_words = np.int64(memory.ctypes.data) >> 2
    return int((-address_in_words) & 15)


@inlined
def set_up(cells: Array, memory: Array) -> None:
    """Write the first state: a given is in its own digit's plane, and a blank is in all nine."""
    state = _scratch(memory) + STATE
    memory[state - STATE : state + STATE] = 0
    for band in range(3):
        blanks = 0
        for bit in range(27):
            digit = np.int64(cells[unsigned(27 * band + bit)])
            memory[unsigned(state + 4 * (digit - 1) + band)] |= 1 << bit  # a blank lands in the scratch
            blanks |= (digit == 0) << bit
        for plane in range(band, 36, 4):
            memory[unsigned(state + plane)] |= blanks


@inlined
def _guess(memory: Array, state: int, band: int, bit: int) -> None:
    """Put a cell's lowest digit in it, in a new state on top. The state below, left for later, loses that digit."""
    plane = state + band
    while not (memory[unsigned(plane)] >> bit) & 1:
        plane += 4
    for at in range(state, state + STATE, LANES):
        store(memory, at + STATE, load(memory, at))
    its_row = ROW << (9 * (bit // 9))
    memory[unsigned(plane + STATE)] &= ~its_row | (1 << bit)
    memory[unsigned(plane)] ^= 1 << bit


@inlined
def search(memory: Array, depth: int, wanted: int) -> tuple[int, int, int]:
    """Returns the depth to go on from (-1 at the end), the solutions found, and the guesses made.

    After stopping at a solution, that solution is the state one deeper than the depth returned.
    """
    placed = _scratch(memory)
    bottom = placed + STATE
    found = guesses = 0
    while depth >= 0 and found < wanted and guesses < BURST:
        state = bottom + STATE * depth
        alive, several = _propagate(memory, state, placed)
        if not alive or not any_set(several):
            found += alive
            depth -= 1
            continue
        band, bit = _choose(memory, state, several)
        _guess(memory, state, band, bit)
        depth += 1
        guesses += 1
    return depth, found, guesses


@inlined
def read_digits(memory: Array, depth: int, grid: Array) -> None:
    """Write the solved state at `depth` as 81 digits."""
    state = _scratch(memory) + STATE * (depth + 1)
    for plane in range(36):
        digit = plane // 4 + 1
        band = plane % 4
        cells = np.int64(memory[state + plane])
        while cells:
            grid[27 * band + lowest_index(cells)] = digit
            cells &= cells - 1


@kernel
def advance(cells: Array, memory: Array, depth: int, wanted: int) -> tuple[int, int, int]:
    """`search`, which first sets up if the depth is START."""
    if depth == START:
        set_up(cells, memory)
        depth = 0
    return search(memory, depth, wanted)


@kernel
def digits(memory: Array, depth: int) -> Array:
    """The solved state at `depth`, as 81 digits."""
    grid = np.zeros(81, np.uint8)
    read_digits(memory, depth, grid)
    return grid
