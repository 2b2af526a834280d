"""How large a sweep's tables get, so that a board can be refused before it starts, and progress can be shown."""

from math import log2

from solvers.backends.halves.tours.frontiers import DIGIT_BITS, PAIRINGS
from solvers.backends.halves.tours.steps import Board

# By width: the most frontiers in a table while each row is swept. The last stands for all later rows.
# They are measured, except that the last for closed tours of width 8 is the number of frontiers whose degrees
# balance between the colours, and the last two for open tours of width 7 are ten times those for closed ones.
_CLOSED = {
    3: (100,),
    4: (600,),
    5: (50, 300, 1_800, 13_000, 30_000),
    6: (300, 4_800, 50_000, 330_000, 540_000),
    7: (1_800, 98_000, 880_000, 7_500_000, 13_200_000),
    8: (11_000, 1_400_000, 18_600_000, 215_000_000, 430_000_000),
}
_OPEN = {
    3: (600,),
    4: (6_100,),
    5: (1_100, 15_000, 41_000, 130_000, 230_000),
    6: (8_100, 230_000, 980_000, 3_300_000, 4_500_000),
    7: (57_000, 4_200_000, 17_200_000, 75_000_000, 132_000_000),
}
_LARGEST_KEPT = 32 << 20  # the C library keeps freed blocks up to this size, in case it can use them again
_STEP_OVERHEAD = 3_000  # Python's part of a step takes as long as this many frontiers


def frontiers(board: Board, rows: int) -> int:
    """The most frontiers in a table, up to so many rows."""
    by_row = (1, *(_CLOSED if board.closed else _OPEN)[board.width])
    return by_row[min(rows, len(by_row) - 1)]


def _digits(board: Board, rows: int) -> int:
    """The digits of the ways after so many rows. The rate is fitted to the growth of the counts."""
    bits = max(0, rows - 1.5) * (1.5 * board.width - 2.8)
    if not board.closed:  # the two ends can be almost anywhere
        bits += 2 * log2(rows + 1)
    return 1 + int(bits / DIGIT_BITS)


def _table_bytes(board: Board, rows: int) -> int:
    """A frontier has a key and its ways, and about two bytes of its class."""
    return frontiers(board, rows) * (8 + 4 * _digits(board, rows) + 2)


def bytes_needed(board: Board, threads: int) -> int:
    """A step holds two tables. The bottom half's is a third, unless the halves are alike. Small ones linger."""
    top_rows, bottom_rows = board.swept_rows
    tables = 2 * _table_bytes(board, top_rows)
    if top_rows != bottom_rows or board.start:
        tables += _table_bytes(board, bottom_rows)
    tables += 5 * min(_table_bytes(board, top_rows), _LARGEST_KEPT)
    # Hardly any class has the most paths that there can be, so one thread at a time needs room for those.
    pairings = PAIRINGS[board.width] + threads * PAIRINGS[board.width - 1]
    return tables + int(pairings) * (100 + 16 * _digits(board, top_rows))


def step_work(board: Board, row: int) -> float:
    """The time for a step in a row, in frontiers."""
    average = (frontiers(board, row) + frontiers(board, row + 1)) / 2
    return _STEP_OVERHEAD + average * (1 + _digits(board, row) / 8)


def joining_work(board: Board) -> float:
    """The time for all the shards, in frontiers. Wider boards have larger classes, which cost more for each half."""
    return 2.4 ** (board.width - 4) * frontiers(board, board.swept_rows[0])
