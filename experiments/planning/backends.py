"""Which backends are run: those that the user named, or else those that can do the job."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

from experiments.isolation.backend import Backend
from experiments.planning.plan import Group, add_backend
from experiments.tasks import Task, task_for
from solvers.backends.auto import candidates
from solvers.backends.programs.command_line import CHOICE
from solvers.errors import InputError
from solvers.formats.instance import Instance
from solvers.interface import Solver
from solvers.problem import Problem
from solvers.registry import AUTO, PROTOCOLS, registered, split_name
from solvers.unread import UnreadProblem

_OPTION_CHOICE = re.compile(r"(?<==)([^,:=]*\|[^,:]*)")  # the value of an option, as in amo=pairwise|product


def expand(text: str, folder: Path | None = None) -> list[Backend]:
    """One backend for each combination of values: of a|b in options, or of {a|b} in a command line.

    If they share a name, each adds its values to it, as in mine(lbd 2, luby).
    """
    name, spec = split_name(text, folder)
    pieces = _pieces(spec)
    backends = []
    for chosen in product(*pieces):
        backend = Backend.of("".join(part for part, _ in chosen), folder)
        if name:
            values = ", ".join(value for _, value in chosen if value)
            backend = replace(backend, label=f"{name}({values})" if values else name, stands_for=backend.label)
        backends.append(backend)
    return backends


def _pieces(spec: str) -> list[list[tuple[str, str]]]:
    """The spec in pieces, each with its alternatives. An alternative is its text, and what it adds to a name."""
    if spec.partition(":")[0] in PROTOCOLS:
        parts = CHOICE.split(spec)
    else:
        parts = _OPTION_CHOICE.split(spec)
    pieces = [[(parts[0], "")]]
    for before, choice, after in zip(parts[:-1:2], parts[1::2], parts[2::2], strict=True):
        key = re.search(r"(\w[\w-]*)\s*=$", before)
        values = [value.strip() for value in choice.split("|")]
        if not key and all(value[:1].isalnum() for value in values):  # they may be a flag's, but are no flags
            key = re.search(r" --?([A-Za-z][\w-]*) $", before)
        prefix = f"{key[1]} " if key else ""
        pieces += [[(value, prefix + value) for value in values], [(after, "")]]
    return pieces


def named_backends(given: Iterable[str | Solver], folder: Path | None = None) -> list[Backend]:
    """The backends that a user gave, as specs or as objects, each once."""
    backends: dict[str, Backend] = {}
    for entry in given:
        for backend in expand(entry, folder) if isinstance(entry, str) else [Backend.of(entry)]:
            if backend.solver and backend.label in backends:  # two objects can differ in ways that we cannot see
                backend = replace(backend, label=f"{backend.label} #{len(backends) + 1}")
            add_backend(backends, backend)
    if not backends:
        raise InputError("the list of backends is empty")
    return list(backends.values())


def default_backends(problems: Iterable[Problem], task: Task | None) -> list[Backend]:
    """Every registered backend that can do the task on one of the problems."""
    sample = list(problems)
    backends = [Backend.of(name) for name in registered()]
    jobs = [(problem, task_for(problem, task).ability) for problem in sample]
    able = [backend for backend in backends if any(backend.refusal(*job) is None for job in jobs)]
    if not able:
        first = sample[0]
        if isinstance(first, UnreadProblem):
            raise InputError(first.refusal)
        raise InputError(
            f"no backend can {task_for(first, task).name} {first.name} {first.label}: it is past their limits"
        )
    return able


def require_support(group: Group) -> None:
    """For backends asked for by name: refuse at once a job that one of them cannot do."""
    for instance in group.built:
        for backend in group.backends:
            if not instance.unbuilt and (reason := group.refusal(backend, instance)):
                raise InputError(f"{backend.label} {reason}")


def choose(named: Backend, instance: Instance, task: Task, sharded: bool) -> tuple[Backend, ...]:
    """The backend that was named, or those that `auto` stands for. Raises InputError if none can do the job."""
    problem = instance.problem
    if named.written != AUTO:
        if reason := named.refusal(problem, task.ability, instance.label):
            raise InputError(f"{named.label} {reason}")
        return (named,)
    if isinstance(problem, UnreadProblem):
        raise InputError(problem.refusal)
    if specs := candidates(problem, task.ability, task.limit, sharded):
        if named.stands_for:
            return tuple(replace(one, label=named.label, stands_for=one.label) for one in _backends(specs))
        return _backends(specs)
    raise InputError(f"no backend can {task.ability} {problem.name} {instance.label}: it is past their limits")


@cache
def _backends(specs: tuple[str, ...]) -> tuple[Backend, ...]:
    return tuple(map(Backend.of, specs))
