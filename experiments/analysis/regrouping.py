"""A series seen in other ways: by formulation, by pair of backend and formulation, and along one parameter."""

import math
from dataclasses import dataclass, replace
from statistics import median
from typing import NamedTuple

from experiments.analysis.ranking import standing
from experiments.analysis.summary import Cell, Row, Series
from experiments.records import cell_name, is_better


def paired(series: Series) -> Series:
    """The series with a "backend" such as cpsat [dual] for each pair. Formulations that are in doubt are left out."""
    if len(series.formulations) < 2:
        return series
    rows = [replace(row, cells=_undoubted_cells(row), formulation=None, parts={}) for row in series.rows]
    backends = {cell_name(backend, name): backend for backend in series.backends for name in series.formulations}
    names = [name for name in backends if any(row.attempted_by(name) for row in rows)]
    blame = {name: series.blame[backends[name]] for name in names if backends[name] in series.blame}
    return Series(series.title, rows, names, blame)


def _undoubted_cells(row: Row) -> dict[str, Cell]:
    parts = [part for part in row.parts.values() or [row] if not part.is_doubted]
    return {name: cell for part in parts for name, cell in part.all_cells.items()}


def fastest_cell(row: Row) -> Cell | None:
    """The one with the least median, of all that may be ranked on the instance."""
    solved = [cell for cell in _undoubted_cells(row).values() if cell.solved]
    return min(solved, key=lambda cell: cell.seconds, default=None)


def best_formulations(series: Series, backend: str) -> list[str]:
    """Those on which the backend solved most, then most often had its best objective, then took least time.

    Every instance must have every formulation. If nothing sets the formulations apart, none is best.
    """
    if backend in series.blame:
        return []
    ranked = [
        name
        for name in series.formulations
        if all(row.parts[name].attempted_by(backend) and not row.parts[name].is_doubted for row in series.rows)
    ]
    shortfalls = {}
    for name in ranked:
        own = standing(backend, [row.parts[name] for row in series.rows], [backend])
        beaten = sum(_is_beaten(row, backend, name, ranked) for row in series.rows)
        shortfalls[name] = (-len(own.times), beaten, own.par2)
    best = [name for name in ranked if shortfalls[name] == min(shortfalls.values())]
    return best if len(best) < len(ranked) else []


def _is_beaten(row: Row, backend: str, name: str, rivals: list[str]) -> bool:
    """Whether the backend reached a better objective on another formulation."""
    own = row.parts[name].cells[backend].objective
    return any(is_better(row.parts[rival].cells[backend].objective, own, row.sense) for rival in rivals)


def formulation_in_words(part: Row) -> str:
    if part.case.breaks_symmetry(part.formulation):
        return f"{part.formulation} (breaks symmetry)"
    return part.formulation or ""


def on_formulation(series: Series, name: str) -> Series:
    """The series with the cells of this formulation, and the verdicts of the whole."""
    rows = [replace(row, cells=row.parts[name].cells, formulation=name) for row in series.rows if name in row.parts]
    return replace(series, rows=rows)


def standing_of(series: Series, name: str) -> str:
    """What a reader must know of a formulation before comparing its times, or nothing."""
    verdicts = [row.verdict for row in series.rows]
    blames = {verdict.blame_of_formulation(name) for verdict in verdicts}
    for blame in ("wrong", "disputed"):
        if blame in blames:
            return blame
    if any(name in verdict.unexplained for verdict in verdicts):
        return "in doubt"
    return "breaks symmetry" if any(row.case.breaks_symmetry(name) for row in series.rows) else ""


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
        """How many instances no backend settled, or the backends disagree on."""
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
    """The series' sweeps. It has none if it has one instance of each size, or if an instance is on no axis."""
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
