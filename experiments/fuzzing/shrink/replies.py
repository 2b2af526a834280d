"""What a backend says when it is set a task, in a form that can be held against another's."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from reprlib import repr as brief
from typing import Literal

from experiments.isolation.backend import Backend
from experiments.isolation.channel import Channel, Failure
from experiments.isolation.pool import Pool
from experiments.isolation.server import failure_from
from experiments.isolation.worker import Limits
from experiments.records import MOST_AUDITED, Run
from experiments.running.audit import canonical, digest
from experiments.tasks import Solve, Task
from experiments.units import plural
from solvers.interface import Solver
from solvers.problem import Problem, Solution

LISTING = Solve(MOST_AUDITED + 1)


@dataclass(frozen=True)
class Reply:
    """`kind` is "silent" for a job that the backend refused or did not finish, which proves nothing."""

    kind: Literal["answer", "fault", "crash", "silent"]
    words: str  # they follow the backend's name
    answer: Hashable = None

    @classmethod
    def of_failure(cls, failure: Failure) -> "Reply":
        cause = failure.message.rpartition("\n")[2]
        if failure.status == "error" and not failure.bad_input:
            return cls("crash", f"crashes: {cause}")
        return cls("silent", cause if failure.status == "unsupported" else f"has no answer: {cause}")


def questions_for(task: Task) -> list[Task]:
    """Equal counts can hide unequal sets, so those are a second question."""
    return [task, LISTING] if task.compares_sets else [task]


def reply_of(solver: Solver, problem: Problem, task: Task) -> Reply:
    """In this process, with no limit."""
    solutions: list[Solution] = []
    try:
        task.require_fit(problem, problem.label)
        task.require_support(solver, problem)
        outcome = task.perform(solver, problem, solutions.append)
    except Exception as error:
        return _fault_in(solutions, problem, task) or Reply.of_failure(failure_from(error))
    if fault := _fault_in(solutions, problem, task):
        return fault
    if task == LISTING:
        if len(solutions) > MOST_AUDITED:
            return Reply("silent", f"lists more than {MOST_AUDITED:,} solutions")
        return Reply("answer", f"lists {plural(len(solutions), 'solution')}", digest(list(map(canonical, solutions))))
    objective = problem.objective_of(solutions[-1]) if task.improves and solutions else None
    answer = task.answer_of(Run(problem="", instance="", backend="", objective=objective, **task.fields_of(outcome)))
    return Reply("answer", f"answers {task.phrase(answer)}", answer)


def _fault_in(solutions: Sequence[Solution], problem: Problem, task: Task) -> Reply | None:
    seen = set()
    for solution in solutions:
        if reason := problem.violation(solution):
            return Reply("fault", f"gives the invalid solution {brief(canonical(solution))}: {reason}")
        if task.improves and problem.objective_of(solution) is None:
            return Reply("fault", f"gives the solution {brief(canonical(solution))}, whose objective is undefined")
        if not task.improves and canonical(solution) in seen:
            return Reply("fault", f"repeats the solution {brief(canonical(solution))}")
        seen.add(canonical(solution))
    return None


@dataclass
class Replies:
    """A job that sends a Reply for each problem and task in turn. Each has the whole time limit."""

    backend: Backend
    work: Sequence[tuple[Problem, Task]]

    def __call__(self, channel: Channel) -> None:
        solver, _ = self.backend.create(threads=1)
        channel.send(clock="start")
        for problem, task in self.work:
            channel.send(reply_of(solver, problem, task), "start")


def ask(pool: Pool, backend: Backend, problem: Problem, task: Task, limits: Limits) -> Reply:
    """In a child process, under the limits."""
    try:
        replies: list[Reply] = list(pool.run(backend, Replies(backend, [(problem, task)]), limits, problem))
    except Failure as failure:
        return Reply.of_failure(failure)
    return replies[0]
