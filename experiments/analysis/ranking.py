"""Backends against each other: solved counts, PAR-2, the virtual best and the order of merit."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from experiments.analysis.duel import Duel
from experiments.analysis.summary import Row


class Standing(NamedTuple):
    """How one backend did on a set of instances."""

    backend: str
    times: list[float]  # on the instances that it solved
    par2: float
    bests: int  # the instances on which no backend found a better solution


@dataclass
class Ranking:
    """Backends that all took on the same instances. One that was ever wrong or disputed is left out."""

    rows: list[Row]
    standings: list[Standing]  # the least PAR-2 first
    virtual_best: Standing
    apart: list[str]  # these took on too few of the instances to be ranked with the rest

    @property
    def backends(self) -> list[str]:
        return [standing.backend for standing in self.standings]


def rank(rows: Sequence[Row], backends: Sequence[str]) -> Ranking | None:
    """None if no backend can be ranked."""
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
