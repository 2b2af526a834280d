"""What is stored about an experiment. Verdicts and reports are computed from these records alone."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

from solvers.errors import NOT_INSTALLED
from solvers.interface import TaskName
from solvers.problem import Sense

Status: TypeAlias = Literal["complete", "limit", "timeout", "memory", "gave-up", "error", "unsupported", "skipped"]

MOST_AUDITED = 20_000  # solutions that the untimed pass lists


def is_better(objective: int | None, other: int | None, sense: Sense | None) -> bool:
    """None stands for no solution, which any objective is better than."""
    if objective is None or other is None:
        return objective is not None
    return objective > other if sense == "maximize" else objective < other


def gap_between(objective: int | None, bound: int | None, sense: Sense | None) -> float | None:
    """How far the bound is from the objective, as a share of the objective. None for a bound that is past it."""
    if objective is None or bound is None or is_better(objective, bound, sense):
        return None
    return abs(objective - bound) / max(1, abs(objective))


class Key(NamedTuple):
    """What names an instance within a results folder."""

    problem: str
    instance: str


@dataclass(kw_only=True)
class Record:
    """Anything that is stored about one instance."""

    problem: str
    instance: str

    @property
    def key(self) -> Key:
        return Key(self.problem, self.instance)


@dataclass(kw_only=True)
class Case(Record):
    """An instance and the task set on it."""

    task: TaskName = "count"
    series: str  # the instances that are tabulated and plotted together
    size: int | None = None
    parameters: dict[str, Any] = field(default_factory=dict)
    arguments: str = ""  # the INPUT and the flags that name it to a command
    fingerprint: str = ""
    published: int | None = None
    published_objective: int | None = None
    published_in: str | None = None

    @property
    def published_source(self) -> str:
        """The source in a sentence. One of the OEIS is stored as its bare number."""
        source = self.published_in or "print"
        return f"OEIS {source}" if re.fullmatch(r"A[0-9]{6}", source) else source


@dataclass(kw_only=True)
class Answer(Record):
    """What `count` and `solve` report."""

    parameters: dict[str, Any] = field(default_factory=dict)
    backend: str
    options: dict[str, Any] = field(default_factory=dict)
    status: Status
    count: int | None = None
    found: int | None = None
    formulation: str | None = None
    sense: Sense | None = None  # this and the next three are for optimising
    objective: int | None = None  # of its best valid solution; the optimum only if the status is complete
    bound: int | None = None
    improvements: list[list[Any]] | None = None  # the seconds and the objective of each better solution
    build_seconds: float | None = None
    solve_seconds: float | None = None
    statistics: dict[str, Any] = field(default_factory=dict)
    message: str | None = None

    @property
    def finished(self) -> bool:
        return self.status in ("complete", "limit")

    @property
    def lacks_library(self) -> bool:
        return self.status == "unsupported" and (self.message or "").startswith(NOT_INSTALLED)

    @property
    def gap(self) -> float | None:
        return gap_between(self.objective, self.bound, self.sense)

    @property
    def seconds(self) -> float:
        return (self.build_seconds or 0.0) + (self.solve_seconds or 0.0)


@dataclass(kw_only=True)
class Run(Answer):
    """One timed repetition."""

    task: TaskName = "count"
    repeat: int = 0
    seed: int = 0
    cpu_seconds: float | None = None
    peak_memory_bytes: int | None = None
    loops: int | None = None
    solutions: list[Any] | None = None  # when optimising: its best, or none
    fault: str | None = None  # why the solution that it found is invalid
    timeout: float | None = None
    threads: int = 1
    jobs: int = 1
    host: str = ""
    machine: str = ""


@dataclass(kw_only=True)
class Audit(Record):
    """The untimed pass over one backend's solutions. A later record replaces an earlier one."""

    backend: str
    status: Literal["listed", "skipped", "error"]
    listed: int | None = None  # if the listing came to its end
    checked: int | None = None  # the distinct valid solutions that were seen, however it ended
    digest: str | None = None
    fault: Literal["invalid", "repeated", "missing"] | None = None
    message: str | None = None
    solution: Any = None  # the one at fault, or else the first
    drawing: str | None = None
    picture: dict[str, Any] | None = None
    heap_bytes: int | None = None


@dataclass
class Results:
    """Everything known about one experiment. The dicts keep the order of measuring."""

    manifest: dict[str, Any] = field(default_factory=dict)
    cases: dict[Key, Case] = field(default_factory=dict)
    runs: dict[Key, dict[str, list[Run]]] = field(default_factory=dict)
    audits: dict[Key, dict[str, Audit]] = field(default_factory=dict)

    @property
    def conditions(self) -> dict[str, Any]:
        """The settings, versions and machine of the latest measuring."""
        return dict((self.manifest.get("conditions") or [{}])[-1])

    @property
    def requests(self) -> list[dict[str, Any]]:
        """The title, command and suite of each call that measured here. Format 1 kept only the last."""
        if "requests" in self.manifest:
            return list(self.manifest["requests"])
        if not self.manifest.get("command"):
            return []
        return [{key: self.manifest.get(key) for key in ("title", "command", "suite")}]

    def add(self, record: Case | Run | Audit) -> None:
        if isinstance(record, Case):
            self.cases[record.key] = record
        elif isinstance(record, Run):
            cell = self.runs.setdefault(record.key, {}).setdefault(record.backend, [])
            if cell and cell[-1].lacks_library:  # it was no measurement, and has been tried again
                cell.pop()
            cell.append(record)
        else:
            self.audits.setdefault(record.key, {})[record.backend] = record

    def cell(self, key: Key, backend: str) -> list[Run]:
        return self.runs.get(key, {}).get(backend, [])

    def all_runs(self) -> list[Run]:
        return [run for cells in self.runs.values() for cell in cells.values() for run in cell]
