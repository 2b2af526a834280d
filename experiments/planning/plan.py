"""What an experiment will measure, and with which settings."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from itertools import count, islice
from pathlib import Path
from typing import Any, NamedTuple

from experiments.isolation.backend import Backend
from experiments.isolation.worker import Limits
from experiments.planning.reading import Builder, blank_for, check_instance_count, instances_in
from experiments.records import Case
from experiments.tasks import BEST, Task, task_for
from experiments.units import parse_bytes, parse_seconds
from solvers import loading
from solvers.errors import InputError
from solvers.formats.instance import Instance, Note, Recipe
from solvers.modelling.model import Model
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
    build_timeout: float | None = None  # for reading or building one instance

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
            "build_timeout": parse_seconds,
        }
        return cls(**{name: checks[name](value) for name, value in given.items() if value is not None})

    @property
    def limits(self) -> Limits:
        return Limits(self.timeout, self.memory)

    @property
    def build_limits(self) -> Limits:
        return Limits(self.build_timeout or self.limits.for_our_work, self.memory)


class Pending(NamedTuple):
    """An instance that is built only when it is reached, and dropped afterwards."""

    problem: str
    recipe: Recipe

    @property
    def label(self) -> str:
        return self.recipe.label


@dataclass
class Group:
    """Instances that share their backends, and their task if one was asked for."""

    instances: list[Instance | Pending]  # in the order of the input, so a place here is the same on every machine
    backends: list[Backend]
    task: Task | None = None
    title: str | None = None
    growing: bool | None = None  # whether each size is harder than the last; None to judge by the problem
    more: Iterator[Instance | Pending] | None = None  # the sizes after `instances`, in a range with no end
    heap: bool = False
    keeps_repeats: bool = False  # an instance that is given twice is measured twice; the groups of a suite share it
    positions: dict[str, int] = field(default_factory=dict)  # in the whole suite, by label, if only a part is run

    @property
    def grows(self) -> bool:
        """Whether a backend that keeps hitting a limit may be spared the later instances."""
        if self.more is not None:
            return True
        if self.growing is not None:
            return self.growing
        if self.has_pending:
            return False
        return all(self.task_of(one).grows_with_size and one.problem.harder_with_size for one in self.built)

    @property
    def built(self) -> list[Instance]:
        """The instances that are at hand before the experiment starts."""
        return [one for one in self.instances if isinstance(one, Instance) and not one.is_blank]

    @property
    def has_pending(self) -> bool:
        return any(isinstance(one, Pending) for one in self.instances)

    @property
    def problems(self) -> list[Problem]:
        """Every formulation of every instance. An empty model stands for those that are not built."""
        problems = [problem for instance in self.built for problem in instance.problems.values()]
        if len(self.built) < len(self.instances):
            problems.append(Model())
        return problems

    def refusal(self, backend: Backend, instance: Instance) -> str | None:
        """Why the backend can take no formulation of the instance."""
        ability = self.task_of(instance).ability
        reasons = [backend.refusal(problem, ability, instance.label) for problem in instance.problems.values()]
        return reasons[0] if all(reasons) else None

    def task_of(self, instance: Instance) -> Task:
        """Raises InputError if the task that was asked for makes no sense for the instance."""
        task = task_for(instance.problem, self.task)
        if not instance.is_blank:
            task.require_fit(instance.problem, instance.label)
        return task

    def check_tasks(self, note: Callable[[str], None]) -> None:
        """Refuse a task that makes no sense for an instance, and note once that an objective is ignored."""
        remarks = {self.task_of(instance).note_on(instance.problem) for instance in self.built}
        for remark in filter(None, remarks):
            note(remark)

    def add_input(
        self, problem: str, inputs: loading.Inputs, flags: Mapping[str, Any], folder: Path, note: Callable[[str], None]
    ) -> None:
        """Puzzles are read at once, and models are left pending. Raises InputError."""
        if self.more:
            raise InputError("a range with no end must be the last input")
        check_instance_count(loading.instances_named(problem, inputs, flags))
        instances: Iterator[Instance | Pending]
        if loading.format_of(problem).reads_recipes:
            instances = _pending(problem, loading.recipes(problem, inputs, flags, folder), note)
        else:
            typed = loading.as_arguments(inputs, flags)
            instances = (
                instance._replace(arguments=instance.arguments or (*typed, f"--instance={instance.label}"))
                for instance in instances_in(loading.read(problem, inputs, flags, folder), note)
            )
        if loading.is_endless(problem, inputs, flags):
            self.instances += islice(instances, 1)
            self.more = instances
        else:
            self.instances += instances

    def try_first(self, limits: Limits, note: Callable[[str], None], is_whole_plan: bool) -> None:
        """Build the first instance now where it shows whether the command makes sense, and refuse it if not.

        Raises InputError if the plan's only instance cannot be built, or a sweep's first, middle and last cannot.
        """
        first = self.instances[0]
        is_alone = is_whole_plan and len(self.instances) == 1
        if not isinstance(first, Pending) or not (is_alone or first.recipe.sweep):
            return
        sweep = [one for one in self.instances if isinstance(one, Pending) and one.recipe.sweep == first.recipe.sweep]
        with closing(Builder(limits, note)) as builder:
            instance = self.build(first, builder)
            if instance.is_blank and (is_alone or len(sweep) == len(self.instances) > 2):
                others = [] if is_alone else [sweep[len(sweep) // 2], sweep[-1]]
                if all(self.build(other, builder).is_blank for other in others):
                    raise InputError(f"{first.problem} {first.label} was not built: {instance.unbuilt}")
        self.instances[0] = instance

    def build(self, pending: Pending, builder: Builder, stored: Case | None = None) -> Instance:
        """The instance, or a blank that says why it cannot be made or set the task."""
        instance = builder.instance(pending.problem, pending.recipe, self.backends, stored)
        try:
            remark = self.task_of(instance).note_on(instance.problem)
        except InputError as error:
            return blank_for(pending.recipe, str(error))
        if remark:
            builder.note(remark)
        return instance

    def series_of(self, instance: Instance) -> str:
        """The title of the report's section that the instance belongs in."""
        if instance.folder:  # a family stays together, though only some of it may have an objective
            parts = [instance.folder, instance.family, self.task.title if self.task and self.task is not BEST else ""]
        else:
            parts = [instance.problem.name, instance.family, instance.problem.variant, self.task_of(instance).title]
        return self.title or ", ".join(filter(None, parts))


def _pending(problem: str, recipes: Iterable[Recipe | Note], note: Callable[[str], None]) -> Iterator[Pending]:
    instances = 0
    for item in recipes:
        if isinstance(item, Note):
            note(item)
        else:
            instances += 1
            check_instance_count(instances)
            yield Pending(problem, item)


@dataclass
class Plan:
    """A whole experiment, ready to run."""

    title: str
    groups: list[Group]
    settings: Settings
    command: str  # repeats the experiment
    suite: str | None = None  # the suite file's text
    allow_changes: bool = False
    note: Callable[[str], None] = lambda _: None  # is told what the user should know of an instance as it is built
    part: tuple[int, int] | None = None  # K and N, if only the K-th of N parts is run
    backends: dict[str, Backend] = field(init=False)

    def __post_init__(self) -> None:
        self.backends = {}
        for group in self.groups:
            for backend in group.backends:
                add_backend(self.backends, backend)

    def keep_part(self, text: str) -> None:
        """Keep the instances of the part K/N. Raises InputError if the text names no part.

        The parts take the labels in turn. So all instances of one label are in one part, which tells them apart in
        the same way as the whole suite would.
        """
        numbers = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text.strip())
        if not numbers or not 1 <= int(numbers[1]) <= int(numbers[2]):
            raise InputError(f"--part takes K/N, with K from 1 to N, such as 3/8; not {text!r}")
        part, parts = self.part = int(numbers[1]), int(numbers[2])
        self.command = self.command.replace(" --out DIR", f" --part {part}/{parts} --out DIR")
        turns: dict[str, int] = {}
        position = count()
        for group in self.groups:
            for instance in group.instances:
                turns.setdefault(instance.label, len(turns))
                group.positions.setdefault(instance.label, next(position))
            group.instances = [one for one in group.instances if turns[one.label] % parts == part - 1]
        for group in self.groups:
            if group.more:  # a range with no end cannot be numbered beforehand
                numbered = enumerate(group.more, len(turns))
                group.more = (one for turn, one in numbered if turns.get(one.label, turn) % parts == part - 1)


def add_backend(backends: dict[str, Backend], backend: Backend) -> None:
    """Put it under its label, unless it is there already. Raises InputError if the label is another backend's."""
    known = backends.setdefault(backend.label, backend)
    if known.written != backend.written:
        raise InputError(f"the name {backend.label!r} is given to both {known.written!r} and {backend.written!r}")
