"""Backends against each other: duels of two, and rankings by solved instances, PAR-2 and the virtual best."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from experiments.analysis.statistics import SpeedUp
from experiments.analysis.summary import Row
from experiments.records import is_better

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
        if row.cells[self.rival].status == "timeout" and row.cells[self.rival].is_mostly_start_up:
            return False
        own = row.cells[self.backend].runs
        rival = row.cells[self.rival].runs
        return row.task.outdoes(own, rival, row.memory_limit)

    @cached_property
    def lead(self) -> int:
        """By how many instances it is ahead before any time is looked at, or 0. Every doubt goes to the rival."""
        return max(0, self.outdone - sum(map(self._falls_behind, self.rows)))

    def _falls_behind(self, row: Row) -> bool:
        return self.reverse._outdoes(row) or (row.solved_by(self.rival) and not row.solved_by(self.backend))

    @cached_property
    def better_objectives(self) -> int:
        """On how many instances its best solution is better than the rival's, as measured."""
        pairs = [(row.cells[self.backend].median_run, row.cells[self.rival].median_run) for row in self.rows]
        tried = [(own, rival) for own, rival in pairs if rival.status != "skipped"]
        return sum(is_better(own.objective, rival.objective, own.sense) for own, rival in tried)

    @cached_property
    def objective_lead(self) -> int:
        """As `lead`, for the best solutions. It is 0 for a backend that solved fewer, since proofs come first."""
        if self.solved < self.reverse.solved:
            return 0
        clear = sum(row.task.gets_closer(row.cells[self.backend].runs, row.cells[self.rival].runs) for row in self.rows)
        return max(0, clear - self.reverse.better_objectives)

    @cached_property
    def on_both_solved(self) -> SpeedUp | None:
        return self._speed_up([row for row in self.rows if row.solved_by(self.backend) and row.solved_by(self.rival)])

    @cached_property
    def with_time_outs(self) -> SpeedUp | None:
        """Also over the instances where one finished and the other timed out, which enters as the limit."""
        return self._speed_up([row for row in self.rows if self._statuses(row) in _TIMED])

    @cached_property
    def left_to_start_up(self) -> int:
        """On how many instances there would be a ratio of times, if start-up were not so large a share of one."""
        return sum(self._statuses(row) in _TIMED and self._is_mostly_start_up(row) for row in self.rows)

    def _is_mostly_start_up(self, row: Row) -> bool:
        return row.cells[self.backend].is_mostly_start_up or row.cells[self.rival].is_mostly_start_up

    @property
    def time_outs(self) -> int:
        """How often `backend` timed out where the rival finished."""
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
        if self.lead or self.reverse.lead:
            return self.lead > 0
        if self.objective_lead:
            return True
        return self.is_faster and self.better_objectives >= self.reverse.better_objectives

    @property
    def is_ahead(self) -> bool:
        """Whether it did better as measured, even if that could be noise."""
        if self.lead or self.reverse.lead:
            return self.lead > 0
        if self.better_objectives != self.reverse.better_objectives:
            own = self.solved, self.better_objectives
            return own > (self.reverse.solved, self.reverse.better_objectives)
        return bool(self.with_time_outs and self.with_time_outs.value > 1)

    def _statuses(self, row: Row) -> tuple[str, ...]:
        cells = (row.cells[self.backend], row.cells[self.rival])
        return tuple("finished" if cell.finished else cell.status for cell in cells)

    def _speed_up(self, rows: Sequence[Row]) -> SpeedUp | None:
        rows = [row for row in rows if not self._is_mostly_start_up(row)]
        pairs = [(row.cells[self.backend].times_or_limit, row.cells[self.rival].times_or_limit) for row in rows]
        return SpeedUp(pairs) if pairs else None


class Standing(NamedTuple):
    """How one backend did on a set of instances."""

    backend: str
    times: list[float]  # on the instances that it solved
    par2: float
    bests: int  # the instances on which no backend found a better solution


@dataclass
class Ranking:
    """Backends that all attempted the same instances. One that was ever wrong or disputed is left out."""

    rows: list[Row]
    standings: list[Standing]  # the least PAR-2 first
    virtual_best: Standing
    apart: list[str]  # these attempted too few of the instances to be ranked with the rest

    @property
    def backends(self) -> list[str]:
        return [standing.backend for standing in self.standings]


def rank(rows: Sequence[Row], backends: Sequence[str]) -> Ranking | None:
    """The ranking of these backends on these instances, or None if no backend can be ranked."""
    blamed = {backend for row in rows for backend, cell in row.cells.items() if cell.blame_anywhere}
    able = [backend for backend in backends if backend not in blamed and any(row.attempted_by(backend) for row in rows)]
    if not able:
        return None
    ranked = _widest_field(rows, able)
    shared = [row for row in rows if all(map(row.attempted_by, ranked))]
    standings = [standing(backend, shared, [backend]) for backend in ranked]
    standings.sort(key=lambda one: (one.par2, -one.bests))
    apart = [backend for backend in able if backend not in ranked]
    return Ranking(shared, standings, standing("virtual best", shared, ranked), apart)


def _widest_field(rows: Sequence[Row], backends: Sequence[str]) -> list[str]:
    """The backends that share the most instances, so that one which takes on few cannot shrink the ranking."""
    telling = [row for row in rows if any(map(row.solved_by, backends))] or rows
    taken = {backend: {row.case.key for row in telling if row.attempted_by(backend)} for backend in backends}
    widest_first = sorted(taken.values(), key=len, reverse=True)
    wide_enough = [keys for keys in widest_first if 2 * len(keys) >= len(widest_first[0])]
    fields = [[backend for backend in backends if keys <= taken[backend]] for keys in wide_enough]
    return next((field for field in fields if len(field) > 1), fields[0])


def standing(name: str, rows: Sequence[Row], backends: Sequence[str]) -> Standing:
    """How the fastest of `backends` does on each instance."""
    times = []
    penalties = []
    for row in rows:
        if solved := [row.cells[backend].seconds for backend in backends if row.solved_by(backend)]:
            times.append(min(solved))
        else:
            penalties.append(2 * max(row.cells[backend].limit for backend in backends))
    bests = sum(any(map(row.has_best, backends)) for row in rows)
    return Standing(name, times, fmean(times + penalties), bests)


def podium(ranking: Ranking) -> list[str]:
    """The backends by how many others each is ahead of, instance by instance. Being first is not yet a win."""

    def merit(one: Standing) -> tuple[bool, int]:
        rivals = [rival for rival in ranking.backends if rival != one.backend]
        return bool(one.times), sum(Duel.on(ranking.rows, one.backend, rival).is_ahead for rival in rivals)

    return [one.backend for one in sorted(ranking.standings, key=merit, reverse=True)]


def closest(duels: Sequence[Duel]) -> Duel:
    """Of a winner's duels, in the podium's order, the one with the runner-up.

    The podium alone cannot say, since it gives no credit for an instance that was solved near the limit.
    A margin over its second could then claim more solved, although its third solved as many as the winner.
    """
    return min(duels, key=lambda duel: (-duel.reverse.solved, duel.lead, duel.objective_lead))
