"""Backends against each other: solved counts, PAR-2, speed-ups, the virtual best and winners."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from experiments.analysis.statistics import Ratio, mean_ratio
from experiments.analysis.summary import Row
from experiments.tasks import task_named

NOISE_FLOOR = 1.1  # within one experiment, where repetitions are interleaved


class Standing(NamedTuple):
    backend: str
    times: list[float]  # on the instances that it solved
    par2: float


@dataclass
class Ranking:
    """Over the instances that all of its backends support. One that was ever wrong is left out."""

    rows: list[Row]
    standings: list[Standing]  # the least PAR-2 first
    virtual_best: Standing


def rank(rows: Sequence[Row], backends: Sequence[str], wrong: set[str]) -> Ranking | None:
    ranked = [b for b in backends if b not in wrong and any(row.attempted_by(b) for row in rows)]
    shared = [row for row in rows if all(map(row.attempted_by, ranked))]
    if not ranked or not shared:
        return None
    standings = sorted((standing(b, shared, [b]) for b in ranked), key=lambda standing: standing.par2)
    return Ranking(shared, standings, standing("virtual best", shared, ranked))


def standing(name: str, rows: Sequence[Row], backends: Sequence[str]) -> Standing:
    """How the fastest of `backends` does on each instance."""
    times, penalties = [], []
    for row in rows:
        if solved := [row.cells[backend].seconds for backend in backends if row.solved_by(backend)]:
            times.append(min(solved))
        else:
            penalties.append(2 * max(row.cells[backend].limit for backend in backends))
    return Standing(name, times, fmean(times + penalties))


def speed_up(rows: Sequence[Row], backend: str, over: str) -> Ratio | None:
    """How many times as fast `backend` is, on the instances that both solved."""
    both = [row for row in rows if row.solved_by(backend) and row.solved_by(over)]
    return mean_ratio([row.cells[over].seconds / row.cells[backend].seconds for row in both]) if both else None


def podium(ranking: Ranking) -> list[Standing]:
    """The backends that solved anything, the best first, as the task of these instances ranks them."""
    task = task_named(ranking.rows[0].case.task)
    solving = [standing for standing in ranking.standings if standing.times]
    return sorted(solving, key=lambda standing: task.rank_key(standing.times))
