"""Runs gathered into cells (one backend on one instance), rows (one instance) and series."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from statistics import median

from experiments.analysis.verdict import Verdict, judge
from experiments.records import Audit, Case, Results, Run, Status
from experiments.units import format_seconds

_SHORTEST = 1e-9  # keeps logarithms and ratios finite


@dataclass
class Cell:
    runs: list[Run]
    audit: Audit | None
    wrong: bool

    @cached_property
    def status(self) -> Status:
        """That of a repetition that failed, if any did: the others alone would flatter the backend."""
        return next((run for run in self.runs if not run.finished), self.runs[0]).status

    @property
    def finished(self) -> bool:
        return self.status in ("complete", "limit")

    @property
    def solved(self) -> bool:
        return self.finished and not self.wrong

    @cached_property
    def times(self) -> list[float]:
        return [max(run.seconds, _SHORTEST) for run in self.runs if run.finished]

    @cached_property
    def seconds(self) -> float:
        return median(self.times)

    @property
    def limit(self) -> float:
        return self.runs[-1].timeout or 0.0

    def median_of(self, field: str) -> float | None:
        """The median of a field of the runs, or of one of their counters."""
        values = [getattr(run, field, None) or run.statistics.get(field) for run in self.runs if run.finished]
        numbers = [value for value in values if isinstance(value, int | float)]
        return median(numbers) if numbers else None

    def __str__(self) -> str:
        if self.finished:
            return format_seconds(self.seconds) + (" (wrong)" if self.wrong else "")
        words = {
            "timeout": f"> {self.limit:g} s",
            "error": "crashed",
            "unsupported": "n/a",
            "gave-up": "gave up",
        }
        return words.get(self.status, self.status)


@dataclass
class Row:
    case: Case
    verdict: Verdict
    cells: dict[str, Cell]

    @property
    def answer(self) -> str:
        if self.verdict.count is not None:
            return f"{self.verdict.count:,}"
        return "some" if self.verdict.solvable else "?"

    def solved_by(self, backend: str) -> bool:
        return backend in self.cells and self.cells[backend].solved

    def attempted_by(self, backend: str) -> bool:
        return backend in self.cells and self.cells[backend].status != "unsupported"


@dataclass
class Series:
    title: str
    rows: list[Row]
    backends: list[str]

    @property
    def is_sized(self) -> bool:
        sizes = [row.case.size for row in self.rows]
        return None not in sizes and len(set(sizes)) == len(sizes) > 1


def row_of(results: Results, case: Case) -> Row:
    verdict, audits = judge(results, case), results.audits.get(case.key, {})
    cells = results.runs.get(case.key, {})
    return Row(case, verdict, {b: Cell(runs, audits.get(b), b in verdict.wrong) for b, runs in cells.items()})


def backends_of(results: Results) -> list[str]:
    """In the order that the user gave them."""
    measured = dict.fromkeys(backend for cells in results.runs.values() for backend in cells)
    return [backend for backend in results.manifest.get("backends", {}) | measured if backend in measured]


def summarise(results: Results, cases: Iterable[Case] | None = None) -> list[Series]:
    titled: dict[str, list[Row]] = {title: [] for title in results.manifest.get("series", [])}
    for case in results.cases.values() if cases is None else {case.key: case for case in cases}.values():
        if case.key in results.runs:
            titled.setdefault(case.series, []).append(row_of(results, case))
    backends, every = backends_of(results), []
    for title, rows in titled.items():
        able = [b for b in backends if any(row.attempted_by(b) or _lacks_library(row, b) for row in rows)]
        series = Series(title, rows, able)
        if series.is_sized:
            rows.sort(key=lambda row: row.case.size or 0)
        if rows:
            every.append(series)
    return every


def _lacks_library(row: Row, backend: str) -> bool:
    return backend in row.cells and row.cells[backend].runs[0].lacks_library
