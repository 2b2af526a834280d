"""The bitmask search of textbook/bitmask.py, compiled, with the board's eight symmetries.

Each edge of the board holds one queen. Call the least distance from such a queen to a corner the
margin. Every solution has an image whose top queen is in column `margin`, so only those are
searched. If `ties` edge queens are at that distance, `ties` of the eight images are found, and each
stands for 8 / ties solutions.
"""

from collections.abc import Iterator

import numpy as np

from solvers.backends.textbook.rows import open_columns
from solvers.kernels.compiling import Array, inlined, kernel, unsigned
from solvers.kernels.vectors import lowest_index
from solvers.problem import Solution
from solvers.problems.queens import Queens
from solvers.search.shards import ShardedSearch

BURST = 5_000_000  # queens placed in one call, some tens of milliseconds
NO_SYMMETRY = -1

# The search's state is one table with a line for each row of the board. These are its columns.
OPEN, REQUIRED, UNTRIED, COLUMNS, RISING, FALLING, QUEEN = range(7)


@inlined
def _weight(rows: Array, n: int, margin: int, distinct: bool) -> int:
    """How many solutions this one stands for, in thirds; with `distinct`, times its own symmetries."""
    if margin == NO_SYMMETRY:
        return 1
    last, ties = n - 1, 1
    if margin > 0:
        sides = 1 | 1 << last
        ties += (rows[last, QUEEN] & (1 << margin | 1 << last - margin)) != 0
        ties += (rows[margin, QUEEN] & sides) != 0
        ties += (rows[last - margin, QUEEN] & sides) != 0
    if not distinct or ties == 1:
        return 24 // ties
    half_turn = quarter_turn = True
    for row in range(n):
        column = lowest_index(rows[row, QUEEN])
        half_turn &= rows[last - row, QUEEN] == 1 << last - column
        quarter_turn &= rows[column, QUEEN] == 1 << last - row
    return 24 // ties * (4 if quarter_turn else 2 if half_turn else 1)


@kernel
def _advance(rows: Array, row: int, margin: int, distinct: bool, pause: bool) -> tuple[int, int, int]:
    """Search on from `row` for one burst, or with `pause` until a solution stands in the QUEEN column.

    Returns the row to go on from (-1 at the end), the weight of the solutions found, and the queens placed.
    """
    n, at, found, nodes = len(rows), unsigned(row), 0, 0
    one, last = unsigned(1), unsigned(n - 1)
    untried, columns, rising, falling = (
        rows[at, UNTRIED],
        rows[at, COLUMNS],
        rows[at, RISING],
        rows[at, FALLING],
    )
    while nodes < BURST:
        if not untried:
            if at == 0:
                return -1, found, nodes
            at -= one
            untried, columns = rows[at, UNTRIED], rows[at, COLUMNS]
            rising, falling = rows[at, RISING], rows[at, FALLING]
            continue
        queen = untried & -untried
        untried ^= queen
        rows[at, QUEEN] = queen
        nodes += 1
        if at == last:
            found += _weight(rows, n, margin, distinct)
            if pause:
                break
            continue
        taken, below_rising, below_falling = columns | queen, (rising | queen) >> 1, (falling | queen) << 1
        safe = rows[at + one, OPEN] & ~(taken | below_rising | below_falling)
        if safe and not rows[at + one, REQUIRED] & ~taken:
            rows[at, UNTRIED] = untried
            at += one
            untried, columns, rising, falling = safe, taken, below_rising, below_falling
            rows[at, COLUMNS], rows[at, RISING], rows[at, FALLING] = columns, rising, falling
    rows[at, UNTRIED] = untried
    return np.int64(at), found, nodes  # type: ignore[return-value]


class QueensSearch(ShardedSearch):
    """A shard fixes the queens of the first few rows that have a choice."""

    def __init__(self, problem: Queens, threads: int) -> None:
        self.problem, self.n = problem, problem.n
        self.masks = _open_masks(problem)
        self.symmetric = problem.plain and self.n >= 4
        undecided = [row for row, mask in enumerate(self.masks) if mask & mask - 1]
        depth = 4 if len(undecided) > 17 else 3 if len(undecided) > 14 else 2 * (self.symmetric or len(undecided) > 11)
        self.fixed_rows = undecided[:depth]
        self.shard_count = (self.n // 2 if self.symmetric else self.n) * self.n ** (depth - 1) if depth else 1
        self.divisor = (24 if problem.distinct else 3) if self.symmetric else 1
        self.threads = threads if len(undecided) > 11 else 1  # smaller boards are done before a thread has started
        self.plan = "compiled-queens-1"
        self.statistics["nodes"] = 0

    def solutions(self) -> Iterator[Solution]:
        if self.n == 0:
            yield ()
            return
        rows, row = _table(self.masks, [0] * self.n), 0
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
        prefix = [shard // self.n**place % self.n for place in reversed(range(len(self.fixed_rows)))]
        margin = prefix[0] if self.symmetric else NO_SYMMETRY
        rows, row, total = self._table_for(prefix, margin), 0, 0
        while row >= 0:
            row, found, nodes = _advance(rows, row, margin, self.problem.distinct, False)
            self.statistics["nodes"] += nodes
            total += found
            yield None if row >= 0 else (shard, total)

    def _table_for(self, prefix: list[int], margin: int) -> Array:
        n, masks, required = self.n, self.masks[:], [0] * self.n
        for row, column in zip(self.fixed_rows, prefix, strict=True):
            masks[row] &= 1 << column
        if margin == 0:
            # A corner queen has two images, mirrored in its diagonal. Keep the one whose queen in
            # row 1 is nearer the corner than its queen in column 1.
            for row in range(2, prefix[1] + 1):
                masks[row] &= ~0b10
        elif margin > 0:
            sides = 1 | 1 << n - 1
            for row in range(margin):
                masks[row] &= ~sides
                required[n - 1 - row] = sides
            masks[-1] &= (1 << n - margin) - (1 << margin)
        return _table(masks, required)


def _open_masks(problem: Queens) -> list[int]:
    """Each row's open squares, less those that a queen placed in another row attacks."""
    if problem.plain:
        return [(1 << problem.n) - 1] * problem.n
    masks = [sum(1 << column for column in columns) for columns in open_columns(problem)]
    for placed_row, column in problem.placed:
        for row in range(problem.n):
            if distance := abs(row - placed_row):
                masks[row] &= ~(1 << column | 1 << column + distance | 1 << column >> distance)
    return masks


def _table(masks: list[int], required: list[int]) -> Array:
    rows = np.zeros((len(masks), 8), np.int64)
    rows[:, OPEN], rows[:, REQUIRED] = masks, required
    rows[0, UNTRIED] = masks[0] if all(masks) else 0
    return rows


prepare = QueensSearch
