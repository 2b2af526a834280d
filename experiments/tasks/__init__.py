"""The tasks that a backend can be set. Each is one class, and one entry in TASKS."""

from experiments.tasks.count import Count
from experiments.tasks.solve import Solve
from experiments.tasks.task import Task
from solvers.errors import unknown

__all__ = ["TASKS", "Count", "Solve", "Task", "task_named"]

TASKS: dict[str, Task] = {task.name: task for task in (Count(), Solve())}


def task_named(name: object) -> Task:
    """The task that a flag, a suite or a stored record names."""
    if not isinstance(name, str) or name not in TASKS:
        raise unknown("task", name, TASKS)
    return TASKS[name]
