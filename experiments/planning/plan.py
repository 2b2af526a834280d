"""What an experiment will measure."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby, islice, product
from pathlib import Path
from typing import Any

from experiments.isolation.backend import Backend
from experiments.isolation.worker import Limits
from experiments.planning.reading import read
from experiments.units import parse_bytes, parse_seconds
from solvers.errors import InputError
from solvers.formats.instance import Instance, Note, Reading
from solvers.formats.sizes import is_endless
from solvers.interface import Solver, TaskName
from solvers.problem import Problem
from solvers.problems.queens import Queens
from solvers.registry import registered
from solvers.search.cores import MOST_THREADS
from solvers.validation import integer

MOST_INSTANCES = 200_000


@dataclass(frozen=True)
class Settings:
    repeats: int = 3
    timeout: float = 5.0
    memory: int | None = None
    seed: int = 0
    threads: int = 1
    jobs: int = 1

    @classmethod
    def checked(cls, **given: Any) -> "Settings":
        """From what a user wrote. None leaves the default."""
        checks: dict[str, Callable[[Any], Any]] = {
            "repeats": lambda value: integer(value, "repeats", 1),
            "timeout": parse_seconds,
            "memory": parse_bytes,
            "seed": lambda value: integer(value, "the seed", 0),
            "threads": lambda value: integer(value, "threads", 1, MOST_THREADS),
            "jobs": lambda value: integer(value, "jobs", 1, MOST_THREADS),
        }
        return cls(**{name: checks[name](value) for name, value in given.items() if value is not None})

    @property
    def limits(self) -> Limits:
        return Limits(self.timeout, self.memory)


@dataclass
class Group:
    """Instances that share their backends and their task."""

    instances: list[Instance]
    backends: list[Backend]
    task: TaskName = "count"
    title: str | None = None
    growing: bool | None = None  # whether each size is harder than the last; None to judge by the problem
    more: Iterator[Instance] | None = None  # the sizes after `instances`, in a range with no end
    heap: bool = False

    @property
    def grows(self) -> bool:
        if self.more is not None or self.growing is not None:
            return self.more is not None or bool(self.growing)
        return self.task == "count" and all(
            isinstance(instance.problem, Queens) and instance.problem.plain for instance in self.instances
        )

    def add_input(
        self,
        problem: str,
        text: str,
        flags: Mapping[str, Any],
        folder: Path,
        limits: Limits,
        note: Callable[[str], None],
    ) -> None:
        if self.more:
            raise InputError("a range with no end must be the last input")
        instances = instances_in(read(problem, text, flags, folder, limits), note)
        if is_endless(text) or is_endless(flags.get("size", "")):
            self.instances += islice(instances, 1)
            self.more = instances
        else:
            self.instances += instances

    def series_of(self, instance: Instance) -> str:
        if self.title:
            return self.title
        problem = instance.problem
        family = instance.label.rpartition(":")[0] if problem.name == "model" and instance.size is not None else ""
        task = "first solution" if self.task == "solve" else ""
        return ", ".join(filter(None, [problem.name, family, problem.variant, task]))


@dataclass
class Plan:
    title: str
    groups: list[Group]
    settings: Settings
    command: str  # repeats the experiment
    suite: str | None = None  # the suite file's text
    allow_changes: bool = False
    backends: dict[str, Backend] = field(init=False)

    def __post_init__(self) -> None:
        self.backends = {backend.label: backend for group in self.groups for backend in group.backends}


def groups_of(problems: Iterable[Problem], task: TaskName) -> list[Group]:
    """Problems given as objects, with one group for each stretch of the same kind."""
    groups = []
    for _, alike in groupby(problems, lambda problem: (problem.name, problem.variant)):
        sized = ((p, p.n if isinstance(p, Queens) else None) for p in alike)
        groups.append(Group([Instance(problem.label, problem, size) for problem, size in sized], [], task))
    return groups


def instances_in(reading: Reading, note: Callable[[str], None]) -> Iterator[Instance]:
    """The instances alone. An experiment does not start on input that is partly broken."""
    for number, item in enumerate(reading):
        if isinstance(item, InputError):
            raise item
        if number > MOST_INSTANCES:
            raise InputError(f"an experiment takes at most {MOST_INSTANCES:,} instances from one input")
        if isinstance(item, Note):
            note(item)
        else:
            if clash := item.problem.clash():
                note(f"{item.problem.name} {item.label} has no solution: {clash}")
            yield item


def expand(spec: str) -> list[str]:
    """sat:amo=a|b as sat:amo=a and sat:amo=b. A command line is left as it is."""
    head, colon, options = spec.rpartition(":")
    if spec.strip().startswith("cmd:") or "|" not in options or not colon:
        return [spec]
    pairs = [option.partition("=") for option in options.split(",")]
    choices = [[key + equals + value.strip() for value in values.split("|")] for key, equals, values in pairs]
    return [f"{head}:{','.join(chosen)}" for chosen in product(*choices)]


def named_backends(given: Iterable[str | Solver], folder: Path | None = None) -> list[Backend]:
    backends: dict[str, Backend] = {}
    for entry in given:
        for one in expand(entry) if isinstance(entry, str) else [entry]:
            backend = Backend.of(one, folder)
            if backend.solver and backend.label in backends:  # two objects can differ in ways that we cannot see
                backend = replace(backend, label=f"{backend.label} #{len(backends) + 1}")
            backends.setdefault(backend.label, backend)
    if not backends:
        raise InputError("the list of backends is empty")
    return list(backends.values())


def default_backends(problems: Iterable[Problem], task: TaskName) -> list[Backend]:
    """Every registered backend that can do the task on one of the problems."""
    sample = list(problems)
    backends = [Backend.of(name) for name in registered()]
    able = [b for b in backends if any(b.refusal(problem, task) is None for problem in sample)]
    if not able:
        raise InputError(f"no backend can {task} {sample[0].name} {sample[0].label}: it is past their limits")
    return able


def insist_on_support(group: Group) -> None:
    """For backends asked for by name: refuse at once a job that one of them cannot do."""
    for instance in group.instances:
        for backend in group.backends:
            if reason := backend.refusal(instance.problem, group.task):
                raise InputError(f"{backend.label} {reason}")
