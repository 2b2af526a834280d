"""9x9 Sudoku with every deduction made for the whole grid at once, in one wide vector and without branches.

band     three rows of the grid; a stack is three columns
plane    where one digit may go within one band: 27 bits, bit 9 * row + column
triad    the three cells that a box shares with a row or a column
state    the 27 planes, in a vector of 32 lanes
cells    some of the grid's cells, as a vector with a lane for each band and a fourth that means nothing

A digit takes one triad in each row and each box of a band, so a triad stays open only if two others
complete it. The same holds in each stack. That covers hidden singles and locked candidates.

Each of the first eight digits has four lanes: three for its bands, and one to spare. The spare lanes hold the
ninth digit's planes, each more than once, so that every lane is a plane and none needs masking.
"""

import numpy as np

from solvers.kernels.bits import without_lowest
from solvers.kernels.compiling import Array, inlined, kernel, unsigned
from solvers.kernels.vectors import (
    WIDE_LANES,
    Vector,
    any_set,
    bit_count,
    lane,
    load_wide,
    lower_half,
    lowest_index,
    nonzero_lanes,
    permutation,
    store,
    upper_half,
    where_zero,
)

STATE = WIDE_LANES
WORKSPACE = STATE * 83  # the first state, one for each of at most 81 guesses, and slack for alignment
START = -2  # the depth of a search that has not begun
BURST = 50_000  # guesses in one call
_BRIEF = 2000  # guesses; hard puzzles take a few hundred

# In octal, a digit is a triad and three digits are a row.
BAND = 0o777777777
ROW = 0o777
ROW_STARTS = 0o001001001
ROW_ENDS = 0o400400400
TRIAD_STARTS = 0o111111111


def _plane_in(at: int) -> tuple[int, int]:
    """The digit and the band of the plane in a lane. A state's two halves are laid out alike."""
    group, place = divmod(at, 4)
    if place < 3:
        return group + 1, place
    return 9, group % 4 % 3


_PLANES = [_plane_in(at) for at in range(STATE)]


def _lane_after(at: int, bands: int) -> int:
    """The lane, in the same half of the state, of the same digit so many bands further on."""
    digit, band = _PLANES[at]
    return _PLANES.index((digit, (band + bands) % 3), at - at % (STATE // 2))


_next_band = permutation(*(_lane_after(at, 1) for at in range(STATE)))
_previous_band = permutation(*(_lane_after(at, 2) for at in range(STATE)))
_ninth_digit = permutation(3, 7, 11, 15)
_for_each_digit = permutation(*(band for _, band in _PLANES))
_bands_alone = permutation(0, 1, 2, 0)

_DIGITS = np.array([digit for digit, _ in _PLANES], np.uint32)
_BANDS = np.array([band for _, band in _PLANES], np.uint32)


@inlined
def _next_box(triads: Vector) -> Vector:
    """Each triad takes the bit of the next one in its row, round the corner."""
    return ((triads >> 3) & 0o011011011) | ((triads << 6) & ~0o011011011)


@inlined
def _next_column(columns: Vector) -> Vector:
    """Each column takes the bit of the next one in its stack, round the corner."""
    return ((columns >> 1) & 0o333) | ((columns << 2) & ~0o333)


@inlined
def _keep_completable_in_bands(planes: Vector) -> Vector:
    """A digit keeps a box in one row only if the band's other two rows can take its other two boxes."""
    triads = (planes | (planes >> 1) | (planes >> 2)) & TRIAD_STARTS
    after = (triads >> 9) | (triads << 18)
    before = (triads >> 18) | (triads << 9)
    completed = (after & _next_box(before)) | (before & _next_box(after))
    kept = _next_box(completed) & TRIAD_STARTS
    whole_triads = (kept << 3) - kept
    return planes & whole_triads


@inlined
def _keep_completable_in_stacks(planes: Vector) -> Vector:
    """A digit keeps a column in one band only if the other two bands can take the stack's other two."""
    columns = planes | (planes >> 9) | (planes >> 18)
    after = _next_band(columns)
    before = _previous_band(columns)
    completed = (after & _next_column(before)) | (before & _next_column(after))
    kept = _next_column(completed) & ROW
    return planes & (kept | (kept << 9) | (kept << 18))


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
def _alone_in_row(planes: Vector) -> Vector:
    """The bits that are the only one in their row."""
    crowded_rows = _occupied_rows(planes & (planes - ROW_STARTS))
    return planes & ~_whole(crowded_rows)


@inlined
def _place(planes: Vector, singles: Vector) -> Vector:
    """Each of the singles takes its digit from the rest of its row. Of two in one row, the second is left empty."""
    rows = _occupied_rows(singles)
    first_singles = singles & ~(singles - rows)
    return planes & (~_whole(rows) | first_singles)


@inlined
def _folded(once: Vector, twice: Vector, thrice: Vector) -> tuple[Vector, Vector, Vector]:
    """Add the upper half of a tally to its lower half."""
    low = lower_half(once), lower_half(twice), lower_half(thrice)
    high = upper_half(once), upper_half(twice), upper_half(thrice)
    once = low[0] | high[0]
    twice = low[1] | high[1] | (low[0] & high[0])
    thrice = low[2] | high[2] | (low[1] & high[0]) | (low[0] & high[1])
    return once, twice, thrice


@inlined
def _tally(planes: Vector) -> tuple[Vector, Vector, Vector]:
    """The cells that are in at least one, two and three of the planes."""
    once, twice, thrice = _folded(planes, planes & 0, planes & 0)
    once, twice, thrice = _folded(once, twice, thrice)
    once, twice, thrice = _folded(once, twice, thrice)
    ninth = _ninth_digit(planes)
    return once | ninth, twice | (once & ninth), thrice | (twice & ninth)


@inlined
def _any_cell(cells: Vector) -> bool:
    return bool(any_set(_bands_alone(cells)))


@inlined
def _propagate(planes: Vector) -> tuple[bool, Vector, Vector]:
    """Deduce until no cell is left to fill. Returns whether the state survives, it, and its cells with several digits.

    More could be struck out by then, but a guess is the faster way on. Only a full grid must stand a whole sweep.
    """
    while True:
        before = planes
        planes = _keep_completable_in_bands(planes)
        planes = _keep_completable_in_stacks(planes)
        alone = _alone_in_row(planes)
        covered, several, _ = _tally(planes)
        taken, contested, _ = _tally(alone)
        if any_set(where_zero(planes)) | _any_cell(contested | (covered ^ BAND)):
            return False, planes, several
        to_fill = several ^ taken ^ BAND  # a cell's last digit or a digit's last cell, but not yet both
        if not _any_cell(to_fill) and (_any_cell(several) or not any_set(planes ^ before)):
            return True, planes, several
        planes &= ~_for_each_digit(taken) | alone
        planes = _place(planes, planes & ~_for_each_digit(several))


def _peers() -> Array:
    """For each bit of a plane: the cell's peers within its band, and its column in two bands side by side."""
    table = np.zeros((32, 2), np.int64)
    for bit in range(27):
        row, column = divmod(bit, 9)
        its_row = ROW << (9 * row)
        its_box = (0o7 * ROW_STARTS) << (column - column % 3)
        its_column = ROW_STARTS << column
        table[bit, 0] = its_row | its_box
        table[bit, 1] = its_column | (its_column << 27)
    return table


_PEERS = _peers()


@inlined
def _choose(planes: Vector, several: Vector) -> tuple[int, int]:
    """The band and bit of a cell with two digits left, if there is one, and with the most open peers."""
    _, _, three_or_more = _tally(planes)
    pairs = several & ~three_or_more
    cells = several
    if _any_cell(pairs):
        cells = pairs
    best = 0  # the peers, the band and the bit in one number, so that `max` needs no branch
    for band in range(3):
        here = lane(several, band)
        elsewhere = lane(several, (band + 1) % 3) | (lane(several, (band + 2) % 3) << 27)
        candidates = lane(cells, band)
        while candidates:
            bit = unsigned(lowest_index(candidates))
            candidates = without_lowest(candidates)
            peers = bit_count(here & _PEERS[bit, 0]) + bit_count(elsewhere & _PEERS[bit, 1])
            best = max(best, (peers << 7) | (band << 5) | np.int64(bit))
    return (best >> 5) & 3, best & 31


@inlined
def _guess(planes: Vector, band: int, bit: int) -> tuple[Vector, Vector]:
    """Two states that share out the solutions: with one of a cell's digits in it, and without."""
    digits = load_wide(_DIGITS, 0)
    cell = where_zero(load_wide(_BANDS, 0) ^ band) & (1 << bit)
    options = planes & cell
    digit = _DIGITS[unsigned(lowest_index(nonzero_lanes(options)))]
    chosen = options & where_zero(digits ^ digit)
    others = options ^ chosen
    with_it = _place(planes ^ others, chosen)
    without_it = planes ^ chosen
    _, several, _ = _tally(others)
    return with_it, _place(without_it, others & ~_for_each_digit(several))


@inlined
def _state_at(memory: Array, depth: int) -> int:
    """Where a state starts: at a cache line, so that no part of its vector straddles two."""
    address_in_words = np.int64(memory.ctypes.data) >> 2
    return int((-address_in_words) & 15) + STATE * depth


@inlined
def _givens_in(at: int, cells: Array) -> int:
    """The givens of the plane in this lane."""
    band = _BANDS[at]
    start = min(27 * band, 81 - WIDE_LANES)  # the last band is read from a little before its start
    matches = ~nonzero_lanes(load_wide(cells, start) ^ _DIGITS[at])
    return int(matches >> (27 * band - start)) & BAND


@inlined
def set_up(cells: Array, memory: Array) -> None:
    """Write the first state: a given is in its own digit's plane, and a blank is in all nine."""
    state = _state_at(memory, 0)
    for at in range(STATE):
        memory[unsigned(state + at)] = _givens_in(at, cells)
    givens = load_wide(memory, state)
    filled, _, _ = _tally(givens)
    planes = givens | _for_each_digit(filled ^ BAND)
    store(memory, state, _place(planes, givens))


@inlined
def search(memory: Array, depth: int, wanted: int, most_guesses: int) -> tuple[int, int, int]:
    """Returns the depth to go on from (-1 at the end), the solutions found, and the guesses made.

    After stopping at a solution, that solution is the state one deeper than the depth returned.
    """
    found = guesses = 0
    while depth >= 0 and found < wanted and guesses < most_guesses:
        state = _state_at(memory, depth)
        alive, planes, several = _propagate(load_wide(memory, state))
        if not alive:
            depth -= 1
        elif not _any_cell(several):
            store(memory, state, planes)
            found += 1
            depth -= 1
        else:
            band, bit = _choose(planes, several)
            with_it, without_it = _guess(planes, band, bit)
            store(memory, state, without_it)
            store(memory, state + STATE, with_it)
            depth += 1
            guesses += 1
    return depth, found, guesses


@inlined
def read_digits(memory: Array, depth: int, grid: Array) -> None:
    """Write the solved state at `depth` as 81 digits."""
    state = _state_at(memory, depth)
    for at in range(STATE):
        cells = np.int64(memory[state + at])
        for _ in range(3):
            grid[27 * _BANDS[at] + lowest_index(cells)] = _DIGITS[at]
            cells &= cells - 1


@kernel
def advance(cells: Array, memory: Array, depth: int, wanted: int) -> tuple[int, int, int]:
    """`search`, which first sets up if the depth is START."""
    if depth == START:
        set_up(cells, memory)
        depth = 0
    return search(memory, depth, wanted, BURST)


@kernel
def count_briefly(cells: bytes, wanted: int) -> tuple[bool, int, int]:
    """A whole search in one cheap call. Returns whether it finished, the solutions found, and the guesses made."""
    memory = np.empty(WORKSPACE, np.uint32)
    set_up(np.frombuffer(cells, np.uint8), memory)
    depth, found, guesses = search(memory, 0, wanted, _BRIEF)
    return depth < 0 or found == wanted, found, guesses


@kernel
def digits(memory: Array, depth: int) -> Array:
    """The solved state at `depth`, as 81 digits."""
    grid = np.zeros(81, np.uint8)
    read_digits(memory, depth, grid)
    return grid
