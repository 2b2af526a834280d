"""The backends that `solve` and `count` try on a problem."""

from functools import cache

from experiments.isolation.backend import Backend
from experiments.tasks import Task
from solvers.backends.auto import candidates
from solvers.errors import InputError
from solvers.problem import Problem
from solvers.registry import AUTO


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
