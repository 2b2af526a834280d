"""The tasks that a backend can be set. Each is one class, and one entry in TASKS."""

from experiments.tasks.count_and_solve import Count, Solve
from experiments.tasks.optimize import Optimize
from experiments.tasks.task import Task
from solvers.errors import unknown
from solvers.problem import Problem

__all__ = ["TASKS", "Count", "Optimize", "Solve", "Task", "task_for", "task_named"]

TASKS: dict[str, Task] = {task.name: task for task in (Count(), Solve(), Optimize())}


def task_named(name: object) -> Task:
    """The task that a flag, a suite or a stored record names. Raises InputError if there is none."""
    if not isinstance(name, str) or name not in TASKS:
        raise unknown("task", name, TASKS)
    return TASKS[name]


def task_for(problem: Problem, asked: Task | None, otherwise: Task = TASKS["count"]) -> Task:
    """The task that was asked for. With none, a problem that has an objective is optimised."""
    if asked:
        return asked
    return TASKS["optimize"] if problem.sense else otherwise
