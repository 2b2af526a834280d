"""What an experiment will measure."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from experiments.isolation.backend import Backend
from experiments.isolation.worker import Limits
from experiments.planning.reading import instances_in, read
from experiments.planning.settings import Settings
from experiments.tasks import Count, Task
from solvers import formats
from solvers.errors import InputError
from solvers.formats.instance import Instance
from solvers.problem import Problem
from solvers.problems.queens import Queens


@dataclass
class Group:
    """Instances that share their backends and their task."""

    instances: list[Instance]
    backends: list[Backend]
    task: Task = field(default_factory=Count)
    title: str | None = None
    growing: bool | None = None  # whether each size is harder than the last; None to judge by the problem
    more: Iterator[Instance] | None = None  # the sizes after `instances`, in a range with no end
    heap: bool = False

    @property
    def grows(self) -> bool:
        if self.more is not None or self.growing is not None:
            return self.more is not None or bool(self.growing)
        return self.task.grows_with_size and all(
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
        if formats.is_endless(problem, text, flags):
            self.instances += islice(instances, 1)
            self.more = instances
        else:
            self.instances += instances

    def series_of(self, instance: Instance) -> str:
        if self.title:
            return self.title
        problem = instance.problem
        family = instance.label.rpartition(":")[0] if problem.name == "model" and instance.size is not None else ""
        return ", ".join(filter(None, [problem.name, family, problem.variant, self.task.title]))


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
        self.backends = {backend.label: backend for group in self.groups for backend in group.backends}


def groups_of(problems: Iterable[Problem], task: Task) -> list[Group]:
    """Problems given as objects, with one group for each stretch of the same kind."""
    groups = []
    for _, alike in groupby(problems, lambda problem: (problem.name, problem.variant)):
        sized = ((p, p.n if isinstance(p, Queens) else None) for p in alike)
        groups.append(Group([Instance(problem.label, problem, size) for problem, size in sized], [], task))
    return groups
