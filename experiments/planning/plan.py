"""What an experiment will measure, and with which settings."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from experiments.isolation.backend import Backend
from experiments.isolation.worker import Limits
from experiments.planning.reading import check_instance_count, instances_in, read, reading_limits
from experiments.tasks import Task, task_for
from experiments.units import parse_bytes, parse_seconds
from solvers import loading
from solvers.errors import InputError
from solvers.formats.instance import Instance
from solvers.problem import Problem
from solvers.search.cores import MOST_THREADS
from solvers.validation import integer


@dataclass(frozen=True)
class Settings:
    """Each is a flag of `compare` and `run`, and a key at the top of a suite."""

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
    """Instances that share their backends, and their task if one was asked for."""

    instances: list[Instance]
    backends: list[Backend]
    task: Task | None = None
    title: str | None = None
    growing: bool | None = None  # whether each size is harder than the last; None to judge by the problem
    more: Iterator[Instance] | None = None  # the sizes after `instances`, in a range with no end
    heap: bool = False
    keeps_repeats: bool = False  # an instance that is given twice is measured twice; the groups of a suite share it

    @property
    def grows(self) -> bool:
        """Whether a backend that keeps hitting a limit may be spared the later instances."""
        if self.more is not None:
            return True
        if self.growing is not None:
            return self.growing
        return all(self.task_of(one).grows_with_size and one.problem.harder_with_size for one in self.instances)

    @property
    def problems(self) -> list[Problem]:
        """Every formulation of every instance."""
        return [problem for instance in self.instances for problem in instance.problems.values()]

    def refusal(self, backend: Backend, instance: Instance) -> str | None:
        """Why the backend can take no formulation of the instance."""
        ability = self.task_of(instance).ability
        reasons = [backend.refusal(problem, ability) for problem in instance.problems.values()]
        return reasons[0] if all(reasons) else None

    def task_of(self, instance: Instance) -> Task:
        """Raises InputError if the task that was asked for makes no sense for the instance."""
        task = task_for(instance.problem, self.task)
        task.require_fit(instance.problem, instance.label)
        return task

    def check_tasks(self, note: Callable[[str], None]) -> None:
        """Refuse a task that makes no sense for an instance, and note once that an objective is ignored."""
        remarks = {self.task_of(instance).note_on(instance.problem) for instance in self.instances}
        for remark in filter(None, remarks):
            note(remark)

    def add_input(
        self,
        problem: str,
        inputs: loading.Inputs,
        flags: Mapping[str, Any],
        folder: Path,
        limits: Limits,
        note: Callable[[str], None],
    ) -> None:
        if self.more:
            raise InputError("a range with no end must be the last input")
        check_instance_count(loading.instances_named(problem, inputs, flags))
        limits = reading_limits(limits, self.backends)
        typed = loading.as_arguments(inputs, flags)
        instances = (
            instance._replace(arguments=instance.arguments or (*typed, f"--instance={instance.label}"))
            for instance in instances_in(read(problem, inputs, flags, folder, limits, compares=True), note)
        )
        if loading.is_endless(problem, inputs, flags):
            self.instances += islice(instances, 1)
            self.more = instances
        else:
            self.instances += instances

    def series_of(self, instance: Instance) -> str:
        """The title of the report's section that the instance belongs in."""
        parts = [instance.problem.name, instance.family, instance.problem.variant, self.task_of(instance).title]
        return self.title or ", ".join(filter(None, parts))


@dataclass
class Plan:
    """A whole experiment, ready to run."""

    title: str
    groups: list[Group]
    settings: Settings
    command: str  # repeats the experiment
    suite: str | None = None  # the suite file's text
    allow_changes: bool = False
    backends: dict[str, Backend] = field(init=False)

    def __post_init__(self) -> None:
        self.backends = {}
        for group in self.groups:
            for backend in group.backends:
                add_backend(self.backends, backend)


def add_backend(backends: dict[str, Backend], backend: Backend) -> None:
    """Put it under its label, unless it is there already. Raises InputError if the label is another backend's."""
    known = backends.setdefault(backend.label, backend)
    if known.written != backend.written:
        raise InputError(f"the name {backend.label!r} is given to both {known.written!r} and {backend.written!r}")
