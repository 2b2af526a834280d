"""The bitmask search of textbook/bitmask.py, compiled, with the board's eight symmetries.

Each edge of the board holds one queen. Call the least distance from such a queen to a corner the
margin. Every solution has an image whose top queen is in column `margin`, so only those are
searched. If `ties` edge queens are at that distance, `ties` of the eight images are found, and each
stands for 8 / ties solutions.

For the bitmasks, see Richards, "Backtracking algorithms in MCPL using bit patterns and recursion", 1997.
"""

from collections.abc import Iterator

import numpy as np

from solvers.backends.textbook.rows import open_columns
from solvers.kernels.bits import lowest_bit
from solvers.kernels.compiling import Array, inlined, kernel, unsigned
from solvers.kernels.vectors import lowest_index
from solvers.problem import Solution
from solvers.problems.queens import Queens
from solvers.search.shards import ShardedSearch

BURST = 5_000_000  # queens placed in one call, some tens of milliseconds
NO_SYMMETRY = -1

_THIRDS = 3  # weights are in thirds of a solution, since 8 / ties may be 8 / 3
_SMALL_BOARD = 11  # with up to this many undecided rows, a count is done before a thread has started

# The search's state is one table with a line for each row of the board. These are its columns, all bitmasks.
OPEN = 0  # where this row's queen may stand
REQUIRED = 1  # the columns that the rows above must have taken
UNTRIED = 2
COLUMNS = 3  # attacked from above
RISING = 4
FALLING = 5
QUEEN = 6


@inlined
def _ties(rows: Array, n: int, margin: int) -> int:
    """How many of the four edges have their queen at the distance `margin` from a corner."""
    last = n - 1
    ties = 1
    if margin > 0:
        sides = 1 | (1 << last)
        at_margin = (1 << margin) | (1 << (last - margin))
        ties += (rows[last, QUEEN] & at_margin) != 0
        ties += (rows[margin, QUEEN] & sides) != 0
        ties += (rows[last - margin, QUEEN] & sides) != 0
    return ties


@inlined
def _own_symmetries(rows: Array, n: int) -> int:
    """How many of the four rotations leave this solution as it is."""
    last = n - 1
    half_turn = quarter_turn = True
    for row in range(n):
        column = lowest_index(rows[row, QUEEN])
        half_turn &= rows[last - row, QUEEN] == (1 << (last - column))
        quarter_turn &= rows[column, QUEEN] == (1 << (last - row))
    if quarter_turn:
        return 4
    if half_turn:
        return 2
    return 1


@inlined
def _weight(rows: Array, n: int, margin: int, distinct: bool) -> int:
    """How many solutions this one stands for, in thirds; with `distinct`, times its own symmetries."""
    if margin == NO_SYMMETRY:
        return 1
    ties = _ties(rows, n, margin)
    weight = (8 * _THIRDS) // ties
    if distinct and ties > 1:
        weight *= _own_symmetries(rows, n)
    return weight


@kernel
def _advance(rows: Array, row: int, margin: int, distinct: bool, pause: bool) -> tuple[int, int, int]:
    """Search on from `row` for one burst, or with `pause` until a solution stands in the QUEEN column.

    Returns the row to go on from (-1 at the end), the weight of the solutions found, and the queens placed.
    """
    n = len(rows)
    at = unsigned(row)
    one = unsigned(1)
    last = unsigned(n - 1)
    found = nodes = 0
    untried = rows[at, UNTRIED]
    columns = rows[at, COLUMNS]
    rising = rows[at, RISING]
    falling = rows[at, FALLING]
    while nodes < BURST:
        if not untried:
            if at == 0:
                return -1, found, nodes
            at -= one
            untried = rows[at, UNTRIED]
            columns = rows[at, COLUMNS]
            rising = rows[at, RISING]
            falling = rows[at, FALLING]
            continue
        queen = lowest_bit(untried)
        untried ^= queen
        rows[at, QUEEN] = queen
        nodes += 1
        if at == last:
            found += _weight(rows, n, margin, distinct)
            if pause:
                break
            continue
        taken = columns | queen
        below_rising = (rising | queen) >> 1
        below_falling = (falling | queen) << 1
        safe = rows[at + one, OPEN] & ~(taken | below_rising | below_falling)
        if safe and not (rows[at + one, REQUIRED] & ~taken):
            rows[at, UNTRIED] = untried
            at += one
            untried = safe
            columns = rows[at, COLUMNS] = taken
            rising = rows[at, RISING] = below_rising
            falling = rows[at, FALLING] = below_falling
    rows[at, UNTRIED] = untried
    return np.int64(at), found, nodes  # type: ignore[return-value]


class QueensSearch(ShardedSearch):
    """A shard fixes the queens of the first few rows that have a choice."""

    plan = "compiled-queens-1"

    def __init__(self, problem: Queens, threads: int) -> None:
        self.problem = problem
        self.n = problem.n
        self.masks = _open_masks(problem)
        self.symmetric = problem.plain and self.n >= 4
        undecided = [row for row, mask in enumerate(self.masks) if mask.bit_count() > 1]
        self.fixed_rows = undecided[: self._rows_to_fix(len(undecided))]
        self.shard_count = self.n ** len(self.fixed_rows)
        if self.symmetric:
            # The top queen is left of the centre.
            self.shard_count = (self.n // 2) * self.n ** (len(self.fixed_rows) - 1)
            self.divisor = _THIRDS
            if problem.distinct:
                self.divisor *= 8
        if len(undecided) > _SMALL_BOARD:
            self.threads = threads
        self.statistics["nodes"] = 0

    def _rows_to_fix(self, undecided: int) -> int:
        """How many rows a shard fixes: enough to keep it short, and at least the two that the symmetry tests need."""
        if undecided > 17:
            return 4
        if undecided > 14:
            return 3
        if undecided > _SMALL_BOARD or self.symmetric:
            return 2
        return 0

    def solutions(self) -> Iterator[Solution]:
        if self.n == 0:
            yield ()
            return
        rows = _table(self.masks, [0] * self.n)
        row = 0
        while row >= 0:
            row, found, nodes = _advance(rows, row, NO_SYMMETRY, False, True)
            self.statistics["nodes"] += nodes
            if found:
                board = tuple([queen.bit_length() - 1 for queen in rows[:, QUEEN].tolist()])
                if self.problem.decode(board) is not None:
                    yield board

    def steps(self, shard: int) -> Iterator[tuple[int, int] | None]:
        if self.n == 0:
            yield shard, 1
            return
        prefix = self._prefix(shard)
        margin = prefix[0] if self.symmetric else NO_SYMMETRY
        rows = self._table_for(prefix, margin)
        row = total = 0
        while row >= 0:
            row, found, nodes = _advance(rows, row, margin, self.problem.distinct, False)
            self.statistics["nodes"] += nodes
            total += found
            if row >= 0:
                yield None
        yield shard, total

    def _prefix(self, shard: int) -> list[int]:
        """The columns of the fixed rows' queens: the digits of the shard's number, in base N."""
        places = reversed(range(len(self.fixed_rows)))
        return [(shard // self.n**place) % self.n for place in places]

    def _table_for(self, prefix: list[int], margin: int) -> Array:
        """The kernel's state for one shard, in which no edge queen is nearer a corner than `margin`."""
        n = self.n
        masks = self.masks[:]
        required = [0] * n
        for row, column in zip(self.fixed_rows, prefix, strict=True):
            masks[row] &= 1 << column
        if margin == 0:
            # A corner queen has two images, mirrored in its diagonal. Keep the one whose queen in
            # row 1 is nearer the corner than its queen in column 1.
            for row in range(2, prefix[1] + 1):
                masks[row] &= ~0b10
        elif margin > 0:
            sides = 1 | (1 << (n - 1))
            for row in range(margin):
                masks[row] &= ~sides
                required[n - 1 - row] = sides
            masks[-1] &= (1 << (n - margin)) - (1 << margin)
        return _table(masks, required)


def _open_masks(problem: Queens) -> list[int]:
    """Each row's open squares, less those that a queen placed in another row attacks."""
    if problem.plain:
        return [(1 << problem.n) - 1] * problem.n
    masks = [sum(1 << column for column in columns) for columns in open_columns(problem)]
    for placed_row, column in problem.placed:
        for row in range(problem.n):
            if row != placed_row:
                distance = abs(row - placed_row)
                queen = 1 << column
                masks[row] &= ~(queen | (queen << distance) | (queen >> distance))
    return masks


def _table(masks: list[int], required: list[int]) -> Array:
    rows = np.zeros((len(masks), 8), np.int64)
    rows[:, OPEN] = masks
    rows[:, REQUIRED] = required
    if all(masks):
        rows[0, UNTRIED] = masks[0]
    return rows


prepare = QueensSearch
