"""The count: sweep each half up to the two middle rows, and then join them in shards.

A shard is the classes of tops that have given degrees in the highest slots.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from threading import local

from solvers.backends.halves.tours.frontiers import Table, first_table
from solvers.backends.halves.tours.joining import Half, Joiner, seam_of
from solvers.backends.halves.tours.pairings import outcomes_for
from solvers.backends.halves.tours.sizes import bytes_needed, frontiers, joining_work, step_work
from solvers.backends.halves.tours.steps import Board, Planner
from solvers.backends.halves.tours.sweep import PART, ranges, take_step
from solvers.problems.knights_tour import KnightsTour
from solvers.search.memory import require_memory
from solvers.search.shards import ShardedSearch

_SHARD_SLOTS = {6: 3, 7: 5, 8: 6}  # by width; narrower boards are joined in a moment
_LITTLE_MEMORY = 10 << 20  # a board that needs less is counted in about the time that it takes to ask


def board_of(problem: KnightsTour) -> Board:
    start = None if problem.closed else problem.start
    if problem.rows >= problem.columns:
        return Board(problem.rows, problem.columns, problem.closed, start)
    return Board(problem.columns, problem.rows, problem.closed, start and (start[1], start[0]))


def _plain_count(board: Board) -> int | None:
    """The count of a board that needs no sweep."""
    squares = board.rows * board.width
    if board.width < 3:  # a knight cannot get from every square to every other
        return int(squares == 1 and not board.closed)
    # Each move changes colour, so a tour of an odd board starts and ends on the corners' colour.
    if squares % 2 and (board.closed or (board.start and sum(board.start) % 2)):
        return 0
    return None


class ToursSearch(ShardedSearch):
    """The sweep comes before the first shard. With a checkpoint, its table is saved between rows."""

    plan = "halves-knights-tour-1"
    has_long_set_up = True

    def __init__(self, problem: KnightsTour, threads: int) -> None:
        board = self._board = board_of(problem)
        self._plain_count = _plain_count(board)
        self._work_swept = 0.0
        self._per_thread = local()
        self.shard_count = 1
        self.statistics["frontiers"] = 0
        if self._plain_count is not None:
            return
        if frontiers(board, board.swept_rows[0]) > 3 * PART:  # smaller boards are done before a thread has started
            self.threads = threads
        self._ranges = ranges(board.slot_count, _SHARD_SLOTS.get(board.width, 0))
        self.shard_count = len(self._ranges)
        needed = bytes_needed(board, min(self.threads, self.shard_count))
        if needed > _LITTLE_MEMORY:
            require_memory(needed, problem.label, self.threads)

    def count_shards(self, shards: Sequence[int]) -> Iterator[tuple[int, int]]:
        if shards and self._plain_count is None:
            top, bottom = self._halves()
            self._shared = seam_of(self._board, top, bottom), top, bottom, outcomes_for(self._board.slot_count)
        yield from super().count_shards(shards)
        for name in ("top", "bottom"):
            self.saved_tables.discard(name)

    def _halves(self) -> tuple[Half, Half]:
        board = self._board
        top_rows, bottom_rows = board.swept_rows
        planner = Planner(board.upside_down())
        table = self._sweep("bottom", planner, first_table(), bottom_rows)
        bottom = Half(table, planner.middle_step(is_bottom=True), dict(planner.slots))
        # With no start, the board is the same upside down, so the top half goes on from the bottom one.
        if board.start:
            planner, table = Planner(board), first_table()
        table = self._sweep("top", planner, table, top_rows)
        return Half(table, planner.middle_step(is_bottom=False), planner.slots), bottom

    def _sweep(self, name: str, planner: Planner, table: Table, rows: int) -> Table:
        """The table after so many rows. It goes on from the one that is given, or from a saved one."""
        board = self._board
        if saved := self.saved_tables.load(name):
            saved_rows, table = saved[0], Table(*saved[1])
            del saved  # or it would hold that table to the end of the sweep
            while planner.row < saved_rows:
                self._work_swept += board.width * step_work(board, planner.row)
                self.statistics["resumed_rows"] = self.statistics.get("resumed_rows", 0) + 1
                planner.skip_row()
        while planner.row < rows:
            for step in planner.next_row():
                table = take_step(table, step, board.slot_count, self.threads)
                self.statistics["frontiers"] += len(table.keys)
                self._work_swept += step_work(board, planner.row)
            self.saved_tables.offer(name, planner.row, table)
        return table

    def steps(self, shard: int) -> Iterator[tuple[int, int] | None]:
        if self._plain_count is not None:
            yield shard, self._plain_count
            return
        if not hasattr(self._per_thread, "joiner"):
            self._per_thread.joiner = Joiner(*self._shared)
        cycles = 0
        for found in self._per_thread.joiner.cycles(*self._ranges[shard]):
            cycles += found
            yield None
        # A cycle through the extra square is an open tour in either direction, unless the start is given.
        directions = 1 if self._board.closed or self._board.start else 2
        yield shard, directions * cycles

    @cached_property
    def _sweeping_work(self) -> float:
        top_rows, bottom_rows = self._board.swept_rows
        rows = [*range(top_rows), *range(bottom_rows if self._board.start else 0)]
        return self._board.width * sum(step_work(self._board, row) for row in rows)

    def progress(self) -> float | None:
        joined = super().progress()
        if joined is None or not self._work_swept:  # on a cluster, the sweep is the workers'
            return joined
        joining = joining_work(self._board)
        return min(1.0, (self._work_swept + joined * joining) / (self._sweeping_work + joining))
