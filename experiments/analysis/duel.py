"""One backend against another, on the instances that both took on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from experiments.analysis.statistics import SpeedUp
from experiments.analysis.summary import Row
from experiments.tasks import task_named

_TIMED = (("finished", "finished"), ("finished", "timeout"), ("timeout", "finished"))  # endings that give a ratio


@dataclass
class Duel:
    """What can be claimed for `backend` over `rival`. Neither has been blamed for an answer."""

    backend: str
    rival: str
    rows: list[Row]

    @classmethod
    def on(cls, rows: Sequence[Row], backend: str, rival: str) -> "Duel":
        return cls(backend, rival, [row for row in rows if row.attempted_by(backend) and row.attempted_by(rival)])

    @cached_property
    def reverse(self) -> "Duel":
        return Duel(self.rival, self.backend, self.rows)

    @cached_property
    def solved(self) -> int:
        return sum(row.solved_by(self.backend) for row in self.rows)

    @cached_property
    def outdone(self) -> int:
        """On how many instances its result is better than the rival's, by more than noise could make it."""
        return sum(map(self._outdoes, self.rows))

    def _outdoes(self, row: Row) -> bool:
        own = row.cells[self.backend].runs
        rival = row.cells[self.rival].runs
        return task_named(row.case.task).outdoes(own, rival, row.memory_limit)

    @cached_property
    def lead(self) -> int:
        """By how many instances it is ahead before any time is looked at, or 0. Every doubt goes to the rival."""
        return max(0, self.outdone - sum(map(self._falls_behind, self.rows)))

    def _falls_behind(self, row: Row) -> bool:
        return self.reverse._outdoes(row) or (row.solved_by(self.rival) and not row.solved_by(self.backend))

    @cached_property
    def on_both_solved(self) -> SpeedUp | None:
        return self._speed_up([row for row in self.rows if row.solved_by(self.backend) and row.solved_by(self.rival)])

    @cached_property
    def with_time_outs(self) -> SpeedUp | None:
        """Also over the instances where one finished and the other timed out, which enters as the limit."""
        return self._speed_up([row for row in self.rows if self._statuses(row) in _TIMED])

    @property
    def time_outs(self) -> int:
        """Its own, among the instances of `with_time_outs`."""
        return sum(self._statuses(row) == ("timeout", "finished") for row in self.rows)

    @property
    def is_faster(self) -> bool:
        if not self.with_time_outs or not self.with_time_outs.is_clear:
            return False
        if self.time_outs:  # the limit understates its time there, so the claim must also stand without them
            return bool(self.on_both_solved and self.on_both_solved.is_clear)
        return True

    @property
    def is_won(self) -> bool:
        return self.lead > 0 or (self.reverse.lead == 0 and self.is_faster)

    @property
    def is_ahead(self) -> bool:
        """Whether it did better as measured, even if that could be noise."""
        if self.lead or self.reverse.lead:
            return self.lead > 0
        return bool(self.with_time_outs and self.with_time_outs.value > 1)

    def _statuses(self, row: Row) -> tuple[str, ...]:
        cells = (row.cells[self.backend], row.cells[self.rival])
        return tuple("finished" if cell.finished else cell.status for cell in cells)

    def _speed_up(self, rows: Sequence[Row]) -> SpeedUp | None:
        pairs = [(row.cells[self.backend].times_or_limit, row.cells[self.rival].times_or_limit) for row in rows]
        return SpeedUp(pairs) if pairs else None
