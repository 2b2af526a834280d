"""A series along one parameter, with the instances at each of its values taken together."""

import math
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from experiments.analysis.summary import Row, Series


class Spread(NamedTuple):
    """One backend's times on the instances at a point. An instance that it did not finish counts as infinite."""

    lower_quartile: float
    median: float
    upper_quartile: float
    finished: int
    attempted: int


@dataclass
class Point:
    """The instances that have one value of the parameter, and differ in their seeds."""

    value: float
    rows: list[Row]

    @property
    def solvable(self) -> int:
        """How many are known to have a solution."""
        return sum(_has_solution(row) is True for row in self.rows)

    @property
    def undecided(self) -> int:
        """How many no backend settled, or the witnesses disagree on."""
        return sum(_has_solution(row) is None for row in self.rows)

    @property
    def shares(self) -> tuple[float, float]:
        """The least and the most that the share with a solution can be."""
        return self.solvable / len(self.rows), (self.solvable + self.undecided) / len(self.rows)

    def spread(self, backend: str) -> Spread | None:
        """None if the backend took on no instance here."""
        cells = [row.cells[backend] for row in self.rows if row.attempted_by(backend)]
        if not cells:
            return None
        times = sorted(cell.seconds if cell.finished else math.inf for cell in cells)
        quarter = (len(times) - 1) // 4
        finished = sum(cell.finished for cell in cells)
        return Spread(times[quarter], median(times), times[-1 - quarter], finished, len(cells))


def _has_solution(row: Row) -> bool | None:
    """A best solution so far shows that there is one, though it proves no optimum."""
    if row.best is not None and not row.verdict.disagreements:
        return True
    return row.verdict.solvable


@dataclass
class Sweep:
    """The instances of one model that differ only along the axis and in their seeds."""

    family: str
    axis: str
    points: list[Point]  # in ascending order


def sweeps_of(series: Series) -> list[Sweep]:
    """None for a series of plain sizes, which has one instance at each, nor for one with instances off any axis."""
    if series.is_sized:
        return []
    families: dict[tuple[str, str], dict[float, list[Row]]] = {}
    for row in series.rows:
        axis = row.case.axis or ""
        value = row.case.parameters.get(axis)
        if not isinstance(value, int | float):
            return []
        families.setdefault((row.case.family, axis), {}).setdefault(value, []).append(row)
    if any(len(rows_at) < 2 for rows_at in families.values()):
        return []
    return [
        Sweep(family, axis, [Point(value, rows_at[value]) for value in sorted(rows_at)])
        for (family, axis), rows_at in families.items()
    ]
