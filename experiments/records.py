"""What is stored about an experiment. Verdicts and reports are computed from these records alone."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

from solvers.errors import NOT_INSTALLED
from solvers.interface import TaskName
from solvers.losses import losses_in, without_losses
from solvers.problem import Sense

Status: TypeAlias = Literal["complete", "limit", "timeout", "memory", "gave-up", "error", "unsupported", "skipped"]

NOT_BUILT = "was not run, since the instance was not built"  # how the message of such a run begins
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


def cell_name(backend: str, formulation: str | None) -> str:
    """What names a cell within an instance, such as cpsat, or cpsat [dual]."""
    return backend if formulation is None else f"{backend} [{formulation}]"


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
    axis: str | None = None  # the parameter that its series runs along
    family: str = ""  # the model and the parameters that stay the same along that axis
    folder: str = ""  # its family in a competition: the subfolder of the benchmark folder that it is in
    arguments: str = ""  # the INPUT and the flags that name it to a command
    fingerprint: str = ""
    formulations: dict[str, dict[str, Any]] = field(default_factory=dict)  # each `fingerprint` and `breaks_symmetry`
    source: str | None = None  # a hash of its input and data, for two cases with no formulation in common
    read_as: str | None = None  # "puzzle", "model", or the format of its file; older folders do not say
    compiler: str | None = None  # the MiniZinc that compiled it, with its version
    is_passed_on: bool = False  # whether a program that reads its format is given the file as it is
    unchecked: str | None = None  # for a file that we cannot read: why not, and what is checked instead
    position: int | None = None  # among the instances of its suite, if only a part of those was run
    unbuilt: str | None = None  # why it could not be read or built, when that was last tried
    published: int | None = None
    published_objective: int | None = None
    published_in: str | None = None

    @property
    def is_blank(self) -> bool:
        """Whether it was never built in any form, so that no backend has seen it."""
        return self.unbuilt is not None and not self.fingerprint

    def breaks_symmetry(self, formulation: str | None) -> bool:
        return formulation is not None and bool(self.formulations.get(formulation, {}).get("breaks_symmetry"))

    def is_same_instance(self, other: "Case") -> bool:
        """Whether two cases of one label have the same content. Either may have formulations that the other lacks."""
        if not self.formulations and not other.formulations:
            return self.fingerprint == other.fingerprint
        if not self.formulations or not other.formulations:
            return False
        if shared := self.formulations.keys() & other.formulations.keys():
            return all(self.fingerprint_of(name) == other.fingerprint_of(name) for name in shared)
        return self.source is not None and self.source == other.source

    def fingerprint_of(self, formulation: str) -> str:
        return str(self.formulations.get(formulation, {}).get("fingerprint", formulation))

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
    losses: list[str] = field(default_factory=list)  # what was replaced, dropped or decomposed for the backend
    message: str | None = None

    def __post_init__(self) -> None:
        """A search reports its losses among its statistics."""
        if not self.losses and isinstance(self.statistics, dict):
            self.losses = losses_in(self.statistics)
        if self.losses:
            self.statistics = without_losses(self.statistics)

    @property
    def finished(self) -> bool:
        return self.status in ("complete", "limit")

    @property
    def lacks_library(self) -> bool:
        return self.status == "unsupported" and (self.message or "").startswith(NOT_INSTALLED)

    @property
    def lacks_instance(self) -> bool:
        return self.status == "unsupported" and (self.message or "").startswith(NOT_BUILT)

    @property
    def is_provisional(self) -> bool:
        """Whether it is no measurement, for a cause that may be mended. It is then tried again."""
        return self.lacks_library or self.lacks_instance

    @property
    def gap(self) -> float | None:
        return gap_between(self.objective, self.bound, self.sense)

    @property
    def seconds(self) -> float:
        return (self.build_seconds or 0.0) + (self.solve_seconds or 0.0)


@dataclass(kw_only=True)
class Stopped(Answer):
    """What `count` and `solve` report of a search that met a limit or gave up."""

    cpu_seconds: float | None = None
    peak_memory_bytes: int | None = None


@dataclass(kw_only=True)
class Run(Answer):
    """One timed repetition."""

    task: TaskName = "count"
    repeat: int = 0
    seed: int | None = 0  # this and `threads` are stored as None if the backend was not given them
    cpu_seconds: float | None = None
    peak_memory_bytes: int | None = None
    loops: int | None = None
    solutions: list[Any] | None = None  # the one that it found, which is its best when optimising; or none
    fault: str | None = None  # why the solution that it found is invalid
    timeout: float | None = None
    threads: int | None = 1
    jobs: int = 1
    host: str = ""
    machine: str = ""
    program_starts: int | None = None  # how often it started an outside program
    start_up_seconds: float | None = None  # what that program takes on a trivial instance


def representative(runs: list[Run]) -> Run:
    """The run that stands for its repetitions. If any failed it is one of those, since the rest would flatter it."""
    unfinished = [run for run in runs if not run.finished]
    crashed = [run for run in unfinished if run.status == "error"]
    return (crashed or unfinished or runs)[0]


@dataclass(kw_only=True)
class Audit(Record):
    """The untimed pass over one backend's solutions. A later record replaces an earlier one."""

    backend: str
    formulation: str | None = None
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


@dataclass(kw_only=True)
class Recheck(Record):
    """What MiniZinc made of solutions of a .mzn that were given back to it. A later record replaces an earlier one."""

    compiler: str  # with its version; empty if it is no .mzn, and `message` says what was not checked
    backend: str | None = None  # one that ran the user's own file; None for all that solved our compilation of it
    runs: int = 0  # of that backend, which this record covers
    accepted: int = 0  # solutions
    rejected: str | None = None  # a solution, drawn
    where: str | None = None  # the file and line of the constraint that it breaks, if MiniZinc said
    lost: str | None = None  # a solution that it accepts and our compilation forbids, drawn
    objective: int | None = None  # when optimising: of that solution, or else of the best
    message: str | None = None  # why a solution could not be checked

    @property
    def is_proof(self) -> bool:
        """Whether MiniZinc accepted all that it was given, so that the solutions can count against other backends."""
        return self.accepted > 0 and self.rejected is None and self.message is None

    @property
    def is_miscompiled(self) -> bool:
        """Whether it shows that our compilation is wrong."""
        return self.lost is not None or (self.rejected is not None and self.backend is None)

    @property
    def accusation(self) -> str:
        if self.lost is not None:
            return (
                f"{self.compiler} miscompiles this model: its FlatZinc forbids a solution from {self.backend} "
                "that MiniZinc itself accepts when it is given back as data"
            )
        given_back = "when it is given back as data"
        if self.where:
            given_back += f", since it breaks the constraint at {self.where}"
        scored = "" if self.objective is None else f", with the objective {self.objective:,},"
        if self.backend:
            return (
                f"{self.backend} returns a solution{scored} that MiniZinc rejects {given_back}; "
                f"the fault is the solver's, or in what {self.compiler} compiled for it"
            )
        return (
            f"{self.compiler} miscompiles this model: its FlatZinc allows a solution{scored} "
            f"that MiniZinc itself rejects {given_back}"
        )


@dataclass(kw_only=True)
class Exhibit:
    """One solution, and whether each formulation allows it. The solution checker decides that, and no backend."""

    solution: Any
    drawing: str | None = None
    allowed: dict[str, int | None]  # by these formulations, each with its objective when optimising
    forbidden: dict[str, str]  # by these, each with the rule that it breaks
    absent_from: list[str]  # the digests of listings that lack it, though their formulation allows it


@dataclass(kw_only=True)
class Contrast(Record):
    """The untimed check of formulations against each other. A later one of the same formulations replaces it."""

    formulations: list[str]
    basis: str  # a hash of the cells that it covers, which says whether it must be made again
    checked: int = 0  # solutions
    message: str | None = None  # why it ended early
    exhibits: list[Exhibit] = field(default_factory=list)  # one for each pattern that was seen
    opinions: list[Run] = field(default_factory=list)  # of a second backend, where one alone stood for a formulation


@dataclass
class Results:
    """Everything known about one experiment. The dicts keep the order of measuring."""

    manifest: dict[str, Any] = field(default_factory=dict)
    cases: dict[Key, Case] = field(default_factory=dict)
    runs: dict[Key, dict[str, list[Run]]] = field(default_factory=dict)  # this and the next by `cell_name`
    audits: dict[Key, dict[str, Audit]] = field(default_factory=dict)
    contrasts: dict[Key, dict[frozenset[str], Contrast]] = field(default_factory=dict)
    rechecks: dict[Key, Recheck] = field(default_factory=dict)  # of our compilation
    native_rechecks: dict[Key, dict[str, Recheck]] = field(default_factory=dict)  # by backend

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

    @property
    def missing_parts(self) -> list[str]:
        """If it holds parts of a job array: those that it does not hold, such as 3/8."""
        parts = self.manifest.get("parts", [])
        wholes = sorted({whole for _, whole in parts})
        return [f"{k}/{whole}" for whole in wholes for k in range(1, whole + 1) if [k, whole] not in parts]

    def spec_of(self, backend: str) -> str:
        """What a backend's label stands for: the spec that it is a name of, or else itself."""
        return str(self.manifest.get("backends", {}).get(backend, {}).get("spec", backend))

    def add(self, record: Case | Run | Audit | Contrast | Recheck) -> None:
        if isinstance(record, Case):
            self.cases[record.key] = record
        elif isinstance(record, Run):
            cells = self.runs.setdefault(record.key, {})
            if not record.lacks_instance:  # it has been built since, perhaps with formulations or for other backends
                for name in [name for name, runs in cells.items() if runs[0].lacks_instance]:
                    del cells[name]
            cell = cells.setdefault(cell_name(record.backend, record.formulation), [])
            if cell and cell[-1].is_provisional:  # it has been tried again
                cell.pop()
            cell.append(record)
        elif isinstance(record, Audit):
            self.audits.setdefault(record.key, {})[cell_name(record.backend, record.formulation)] = record
        elif isinstance(record, Recheck) and record.backend:
            self.native_rechecks.setdefault(record.key, {})[record.backend] = record
        elif isinstance(record, Recheck):
            self.rechecks[record.key] = record
        else:
            self.contrasts.setdefault(record.key, {})[frozenset(record.formulations)] = record

    def cell(self, key: Key, backend: str, formulation: str | None = None) -> list[Run]:
        return self.runs.get(key, {}).get(cell_name(backend, formulation), [])

    def cells_of(self, key: Key, formulation: str | None = None) -> dict[str, list[Run]]:
        """Each backend's runs on one formulation."""
        return {runs[0].backend: runs for runs in self.runs.get(key, {}).values() if runs[0].formulation == formulation}

    def audits_of(self, key: Key, formulation: str | None = None) -> dict[str, Audit]:
        """Each backend's audit on one formulation."""
        audits = list(self.audits.get(key, {}).values())
        return {audit.backend: audit for audit in audits if audit.formulation == formulation}

    def rechecks_of(self, key: Key) -> list[Recheck]:
        """That of our compilation, and then that of each backend that ran the user's own file."""
        ours = [self.rechecks[key]] if key in self.rechecks else []
        return [*ours, *self.native_rechecks.get(key, {}).values()]

    def formulations_of(self, case: Case) -> list[str]:
        """Those that have runs, in the order of their file."""
        measured = dict.fromkeys(runs[0].formulation for runs in self.runs.get(case.key, {}).values())
        return [name for name in dict.fromkeys([*case.formulations, *measured]) if name and name in measured]

    def all_runs(self) -> list[Run]:
        return [run for cells in self.runs.values() for cell in cells.values() for run in cell]
