"""Which backends are run: those that the user named, or else those that can do the job."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

from experiments.isolation.backend import Backend
from experiments.planning.plan import Group
from experiments.tasks import Task, task_for
from solvers.backends.auto import candidates
from solvers.errors import InputError
from solvers.interface import Solver
from solvers.problem import Problem
from solvers.registry import AUTO, PROTOCOLS, registered


def expand(spec: str) -> list[str]:
    """sat:amo=a|b as sat:amo=a and sat:amo=b. A command line is left as it is."""
    head, colon, options = spec.rpartition(":")
    if spec.strip().partition(":")[0] in PROTOCOLS or "|" not in options or not colon:
        return [spec]
    pairs = [option.partition("=") for option in options.split(",")]
    choices = [[key + equals + value.strip() for value in values.split("|")] for key, equals, values in pairs]
    return [f"{head}:{','.join(chosen)}" for chosen in product(*choices)]


def named_backends(given: Iterable[str | Solver], folder: Path | None = None) -> list[Backend]:
    """The backends that a user gave, as specs or as objects, each once."""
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


def default_backends(problems: Iterable[Problem], task: Task | None) -> list[Backend]:
    """Every registered backend that can do the task on one of the problems."""
    sample = list(problems)
    backends = [Backend.of(name) for name in registered()]
    jobs = [(problem, task_for(problem, task).ability) for problem in sample]
    able = [backend for backend in backends if any(backend.refusal(*job) is None for job in jobs)]
    if not able:
        first = sample[0]
        raise InputError(
            f"no backend can {task_for(first, task).name} {first.name} {first.label}: it is past their limits"
        )
    return able


def require_support(group: Group) -> None:
    """For backends asked for by name: refuse at once a job that one of them cannot do."""
    for instance in group.instances:
        for backend in group.backends:
            if reason := group.refusal(backend, instance):
                raise InputError(f"{backend.label} {reason}")


def choose(named: Backend, problem: Problem, task: Task, sharded: bool) -> tuple[Backend, ...]:
    """The backend that was named, or those that `auto` stands for. Raises InputError if none can do the job."""
    if named.label != AUTO:
        if reason := named.refusal(problem, task.ability):
            raise InputError(f"{named.label} {reason}")
        return (named,)
    if specs := candidates(problem, task.ability, task.limit, sharded):
        return _backends(specs)
    raise InputError(f"no backend can {task.ability} {problem.name} {problem.label}: it is past their limits")


@cache
def _backends(specs: tuple[str, ...]) -> tuple[Backend, ...]:
    return tuple(map(Backend.of, specs))
