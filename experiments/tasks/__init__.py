"""The tasks that a backend can be set. Each is one class, and one entry in TASKS."""

from experiments.tasks.count_and_solve import Count, Solve
from experiments.tasks.optimize import Optimize
from experiments.tasks.task import Task
from solvers.errors import unknown
from solvers.problem import Problem

__all__ = ["ASKABLE", "BEST", "TASKS", "Count", "Optimize", "Solve", "Task", "task_asked", "task_for", "task_named"]

TASKS: dict[str, Task] = {task.name: task for task in (Count(), Solve(), Optimize())}
BEST = Solve()  # a competition's task, which `task_for` turns into optimising where there is an objective
ASKABLE = TASKS | {"best": BEST}


def task_asked(name: object) -> Task:
    """The task that a flag or a suite names, to be given to `task_for`. Raises InputError if there is none."""
    if not isinstance(name, str) or name not in ASKABLE:
        raise unknown("task", name, ASKABLE)
    return ASKABLE[name]


def task_named(name: object) -> Task:
    """The task that a stored record names. Raises InputError if there is none."""
    if not isinstance(name, str) or name not in TASKS:
        raise unknown("task", name, TASKS)
    return TASKS[name]


def task_for(problem: Problem, asked: Task | None, otherwise: Task = TASKS["count"]) -> Task:
    """The task that was asked for. With none, a problem that has an objective is optimised."""
    if asked is BEST:
        return task_for(problem, None, TASKS["solve"])
    if asked:
        return asked
    return TASKS["optimize"] if problem.sense else otherwise
