"""Runs gathered into cells (one backend on one instance), rows (one instance) and series."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf
from statistics import median
from typing import Any

from experiments.analysis.formulations import judge_together
from experiments.analysis.verdict import Blame, Verdict, blame_in, judge, shrink_command
from experiments.records import Audit, Case, Results, Run, Status, cell_name, gap_between, is_better, representative
from experiments.tasks import Task, task_named
from experiments.tasks.optimize import best_run
from experiments.units import best_in_words, format_gap, format_seconds, in_words
from solvers.problem import Sense

MOST_START_UP = 0.2  # the share of a program's time that may be start-up, for a margin to be quoted

_SHORTEST = 1e-9  # keeps logarithms and ratios finite
_ENDINGS = {"error": "crashed", "unsupported": "n/a", "gave-up": "gave up"}


def median_of_numbers(values: Iterable[object]) -> float | None:
    """Text and missing values are left out. None if no number is left."""
    numbers = [value for value in values if isinstance(value, int | float)]
    return median(numbers) if numbers else None


@dataclass
class Cell:
    """One backend's repetitions on one instance."""

    runs: list[Run]
    audit: Audit | None
    blame: Blame | None  # for its answer on this instance
    blame_anywhere: Blame | None  # for its answer on any instance

    @cached_property
    def run(self) -> Run:
        return representative(self.runs)

    @cached_property
    def median_run(self) -> Run:
        """When optimising, the run with the median objective: of two, the worse. To find no solution is worst."""
        ranked = sorted(self.runs, key=_shortfall)
        return ranked[len(ranked) // 2]

    @property
    def objective(self) -> int | None:
        """The median over its runs."""
        return self.median_run.objective

    @property
    def objective_range(self) -> str:
        """The least and the greatest objective of its runs. It is empty if they all reached the same."""
        if len({run.objective for run in self.runs}) == 1:
            return ""
        reached = [run.objective for run in self.runs if run.objective is not None]
        text = f"{min(reached):,}"
        if max(reached) > min(reached):
            text += f" to {max(reached):,}"
        if len(reached) < len(self.runs):
            return f"{text} in {len(reached)} of {len(self.runs)} runs"
        return f"{text} in {len(self.runs)} runs"

    @property
    def status(self) -> Status:
        return self.run.status

    @property
    def best_so_far(self) -> str | None:
        """How far it got, if it was optimising and met a limit or gave up."""
        if self.run.improvements is None or self.status not in ("timeout", "memory", "gave-up"):
            return None
        run = self.median_run
        text = best_in_words(run.objective, run.bound, run.gap)
        return f"median: {text}; range {self.objective_range}" if self.objective_range else text

    @property
    def finished(self) -> bool:
        return self.status in ("complete", "limit")

    @property
    def solved(self) -> bool:
        """Whether its time may be set against others: it finished, and its backend is blamed nowhere."""
        return self.finished and not self.blame_anywhere

    @cached_property
    def times(self) -> list[float]:
        """The times of the repetitions that finished."""
        return [max(run.seconds, _SHORTEST) for run in self.runs if run.finished]

    @property
    def times_or_limit(self) -> list[float]:
        """The times, with a time-out counted as the limit, which is less than its true time."""
        return self.times + [self.limit for run in self.runs if run.status == "timeout"]

    @cached_property
    def is_mostly_start_up(self) -> bool:
        """Whether starting its program took more than a fifth of its time, which then says little of its search."""
        timed = [run for run in self.runs if run.finished or run.status == "timeout"]
        start_ups = [(run.start_up_seconds or 0.0) * (run.program_starts or 0) for run in timed]
        return bool(timed) and median(start_ups) > MOST_START_UP * median(self.times_or_limit)

    @cached_property
    def seconds(self) -> float:
        return median(self.times)

    @property
    def limit(self) -> float:
        return self.runs[-1].timeout or 0.0

    def median_counter(self, name: str) -> float | None:
        """The median of a statistic, which may have the name of a field of the runs. None if it is text."""
        values = [run.statistics.get(name) for run in self.runs if run.finished]
        return median_of_numbers(values)

    def median_of(self, name: str) -> float | None:
        """The median of a field of the runs, or of one of their counters."""
        values = [getattr(run, name, None) or run.statistics.get(name) for run in self.runs if run.finished]
        return median_of_numbers(values)

    def __str__(self) -> str:
        return self.in_words(self.best_so_far)

    def in_words(self, remark: str | None = None) -> str:
        """Its time or how it ended, with any warning in brackets."""
        remarks = [remark] if remark else []
        if self.times and not self.finished:
            remarks.append(f"{len(self.times)} of {len(self.runs)} runs finished, in {format_seconds(self.seconds)}")
        if self.blame:
            remarks.append(self.blame)
        elif self.blame_anywhere and self.times:
            remarks.append(f"{self.blame_anywhere} elsewhere")
        return f"{self._ending()} ({'; '.join(remarks)})" if remarks else self._ending()

    def _ending(self) -> str:
        if self.finished:
            return format_seconds(self.seconds)
        if self.status == "timeout":
            return f"> {self.limit:g} s"
        if self.run.fault:
            return "invalid"
        if self.run.lacks_instance:
            return "not built"
        return _ENDINGS.get(self.status, self.status)


def _shortfall(run: Run) -> float:
    """Less is better."""
    if run.objective is None:
        return inf
    return -run.objective if run.sense == "maximize" else run.objective


@dataclass
class Row:
    """One instance, with its verdict and each backend's cell.

    Backends are ranked on one model. So with formulations, `cells` are those of one, and `parts` has a row for each.
    """

    case: Case
    verdict: Verdict
    cells: dict[str, Cell]
    memory_limit: int | None = None
    shrink_command: str | None = None
    formulation: str | None = None  # the one that `cells` are of
    parts: dict[str, "Row"] = field(default_factory=dict)
    is_doubted: bool = False  # of a part: whether that formulation differs from another, anywhere in its series

    @property
    def all_cells(self) -> dict[str, Cell]:
        """The cells of every formulation, by names such as cpsat [dual]."""
        rows = self.parts.values() or [self]
        return {cell_name(backend, row.formulation): cell for row in rows for backend, cell in row.cells.items()}

    @property
    def _cells_of_the_problem(self) -> list[Cell]:
        """The cells of every formulation that has not been shown to be wrong."""
        parts = [part for name, part in self.parts.items() if name not in self.verdict.wrong_formulations]
        return [cell for row in parts or [self] for cell in row.cells.values()]

    @property
    def task(self) -> Task:
        return task_named(self.case.task)

    @cached_property
    def best_run(self) -> Run | None:
        """The run with the best valid solution, when optimising."""
        if self.verdict.miscompiled_by:
            return None
        runs = [run for cell in self._cells_of_the_problem for run in cell.runs]
        return best_run([run for run in runs if run.backend not in self.verdict.rejected])

    @property
    def best(self) -> int | None:
        """The best objective that any backend reached, proved or not."""
        return self.best_run.objective if self.best_run else None

    @property
    def sense(self) -> Sense | None:
        return next((cell.run.sense for cell in self.all_cells.values() if cell.run.sense), None)

    @property
    def bound(self) -> int | None:
        """The tightest bound from a backend that is neither wrong nor disputed on any instance."""
        if self.verdict.objective is not None or self.verdict.solvable is False or self.verdict.miscompiled_by:
            return self.verdict.objective
        tightest = None
        for run in (run for cell in self._cells_of_the_problem if not cell.blame_anywhere for run in cell.runs):
            if run.bound is not None and (tightest is None or is_better(tightest, run.bound, run.sense)):
                tightest = run.bound
        return tightest

    @property
    def gap(self) -> float | None:
        return gap_between(self.best, self.bound, self.sense)

    @property
    def answer(self) -> str:
        """The answer that no backend disputes, or "?"."""
        return self.task.settled_in_words(self.verdict.solvable, self.verdict.count, self.verdict.objective)

    @property
    def result(self) -> str:
        """The answer, leaving out any backend that is wrong. If there is none, the best objective so far."""
        if upheld := self.verdict.upheld:
            return self.task.settled_in_words(upheld.solvable, upheld.count, upheld.objective)
        if self.answer != "?" or self.best is None:
            return self.answer
        return f"best {self.best:,}" + ("" if self.verdict.disagreements else ", not proved")

    def shown_in(self, column: str) -> tuple[str, float | None]:
        """The text for one of a task's `answer_columns`, and the number that it sorts by."""
        if column == "gap":
            return format_gap(self.gap), self.gap
        if column == "bound":
            return "" if self.bound is None else f"{self.bound:,}", self.bound
        known = self.verdict.upheld or self.verdict
        return self.result, self.task.sort_key(known.count, self.best)

    def has_best(self, backend: str) -> bool:
        """Whether no backend found a better solution than this one did."""
        return self.best is not None and backend in self.cells and self.cells[backend].objective == self.best

    @property
    def fastest(self) -> str | None:
        """The backend with the least median, of those that solved it."""
        solvers = filter(self.solved_by, self.cells)
        return min(solvers, key=lambda backend: self.cells[backend].seconds, default=None)

    def solved_by(self, backend: str) -> bool:
        return backend in self.cells and self.cells[backend].solved

    def attempted_by(self, backend: str) -> bool:
        return backend in self.cells and self.cells[backend].status != "unsupported"


@dataclass
class Series:
    """The instances that are tabulated and plotted together."""

    title: str
    rows: list[Row]
    backends: list[str]
    blame: dict[str, Blame] = field(default_factory=dict)  # from every series of the experiment
    specs: dict[str, str] = field(default_factory=dict)  # what each backend's label stands for

    @property
    def task(self) -> Task:
        """The task whose columns its tables have. If its instances have different tasks, it is the one with most."""
        return max((row.task for row in self.rows), key=lambda task: len(task.answer_columns))

    @property
    def formulations(self) -> list[str]:
        return list(dict.fromkeys(name for row in self.rows for name in row.parts))

    @property
    def ranked_on(self) -> str:
        """The formulations that its cells are of, if it has any."""
        return in_words(list(dict.fromkeys(row.formulation for row in self.rows if row.formulation)))

    @property
    def subject(self) -> str:
        """Its title, with the formulation that its cells are of."""
        return f"{self.title} [{self.ranked_on}]" if self.ranked_on else self.title

    @property
    def axis(self) -> str:
        """What its sizes are called."""
        names = {row.case.axis for row in self.rows}
        return (len(names) == 1 and names.pop()) or "N"

    @property
    def is_blank(self) -> bool:
        """Whether none of its instances could be built."""
        return all(row.case.is_blank for row in self.rows)

    @property
    def is_sized(self) -> bool:
        sizes = [row.case.size for row in self.rows]
        return None not in sizes and len(set(sizes)) == len(sizes) > 1


def row_of(results: Results, case: Case) -> Row:
    """One instance, judged without regard to the others."""
    if not results.formulations_of(case):
        return _row_on(results, case, judge(results, case), None)
    verdict = judge_together(results, case)
    parts = {name: _row_on(results, case, part, name) for name, part in verdict.parts.items()}
    command = next((part.shrink_command for part in parts.values() if part.shrink_command), None)
    row = replace(next(iter(parts.values())), verdict=verdict, shrink_command=command, parts=parts)
    _choose_formulation([row])
    return row


def _row_on(results: Results, case: Case, verdict: Verdict, formulation: str | None) -> Row:
    audits = results.audits_of(case.key, formulation)
    cells = {}
    for backend, runs in results.cells_of(case.key, formulation).items():
        blame = verdict.blame_of(backend)
        cells[backend] = Cell(runs, audits.get(backend), blame, blame)
    command = shrink_command(results, case, verdict, formulation)
    return Row(case, verdict, cells, results.conditions.get("memory"), command, formulation)


def _choose_formulation(rows: list[Row]) -> None:
    """The backends of a series are ranked on its first formulation that is in no doubt."""
    doubted = set()
    for verdict in (row.verdict for row in rows):
        doubted |= verdict.wrong_formulations | verdict.disputed_formulations | verdict.unexplained
    for row in rows:
        for name, part in row.parts.items():
            part.is_doubted = name in doubted
        if row.parts:
            chosen = min(row.parts.values(), key=lambda part: part.is_doubted)
            row.formulation = chosen.formulation
            row.cells = chosen.cells


def rows_of(results: Results, cases: Iterable[Case] | None = None) -> list[Row]:
    """The measured instances, each once. A backend that is blamed on one is marked on all."""
    chosen = results.cases if cases is None else {case.key: case for case in cases}
    rows = [row_of(results, case) for key, case in chosen.items() if key in results.runs]
    blame = blame_in(row.verdict for row in rows)
    by_series: dict[str, list[Row]] = {}
    for row in rows:
        by_series.setdefault(row.case.series, []).append(row)
        for cell in row.all_cells.values():
            cell.blame_anywhere = blame.get(cell.run.backend)
    for members in by_series.values():
        _choose_formulation(members)
    return rows


def rows_in(every: Iterable[Series]) -> list[Row]:
    return [row for series in every for row in series.rows]


def backends_of(results: Results) -> list[str]:
    """In the order that the user gave them."""
    measured = dict.fromkeys(runs[0].backend for cells in results.runs.values() for runs in cells.values())
    return [backend for backend in results.manifest.get("backends", {}) | measured if backend in measured]


def options_of(rows: Iterable[Row], backend: str) -> str:
    """The options that a backend ran with, defaults included, as a spec spells them. The seed is the harness's."""
    values: dict[str, dict[str, None]] = {}
    for cell in (cell for row in rows for cell in row.all_cells.values()):
        if cell.run.backend == backend:
            for name, value in cell.runs[0].options.items():
                values.setdefault(name, {})[_spelt(value)] = None
    return ", ".join(f"{name}={'|'.join(spellings)}" for name, spellings in values.items() if name != "seed")


def _spelt(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool | None) else str(value)


def summarise(results: Results, cases: Iterable[Case] | None = None) -> list[Series]:
    """The series of a whole experiment, or of these cases alone."""
    measured = rows_of(results, cases)
    blame = blame_in(row.verdict for row in measured)
    backends = backends_of(results)
    titled: dict[str, list[Row]] = {title: [] for title in results.manifest.get("series", [])}
    for row in measured:
        titled.setdefault(row.case.series, []).append(row)
    every = []
    for title, rows in titled.items():
        shown = [backend for backend in backends if any(_is_shown(row, backend) for row in rows)]
        series = Series(title, rows, shown, blame, {backend: results.spec_of(backend) for backend in shown})
        if series.is_sized:
            rows.sort(key=lambda row: row.case.size or 0)
        if rows:
            every.append(series)
    return every


def _is_shown(row: Row, backend: str) -> bool:
    if row.parts:
        return any(_is_shown(part, backend) for part in row.parts.values())
    return row.attempted_by(backend) or (backend in row.cells and row.cells[backend].runs[0].is_provisional)
