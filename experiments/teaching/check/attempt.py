"""A solver's answers, fetched in a child process and exactly as it gave them."""

from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from experiments.analysis.verdict import Finding
from experiments.isolation.backend import Backend
from experiments.isolation.channel import Channel
from experiments.running.audit import canonical
from experiments.tasks import Count, Solve
from solvers.errors import Unsupported
from solvers.interface import Solver, lack_of, refusal
from solvers.problem import Problem
from solvers.problems.queens import Queens
from solvers.submissions.backend import Submission
from solvers.submissions.puzzles.base import Kind
from solvers.submissions.puzzles.queens_boards import drawn_rows

MOST_LISTED = 100_000


@dataclass
class Attempt:
    """One answer to one problem."""

    problem: Problem  # the solver's own, if it `is_fixed`
    kind: Kind
    count: int | None = None  # None from a solver that never counts
    solutions: list[Any] = field(default_factory=list)
    aliased: bool = False  # several solutions are one and the same list, or share their rows
    remark: Finding | None = None  # what is amiss with the form of the answer
    is_printed: bool = False
    is_fixed: bool = False


@dataclass
class Attempts:
    """A job that sends an Attempt for each problem in turn, all from one process."""

    backend: Backend
    problems: list[Problem]
    expected: Kind | None = None  # a Solver that is expected to give "one" is asked for no more

    def __call__(self, channel: Channel) -> None:
        channel.send(clock="start")
        solver, _ = self.backend.create(threads=1)
        for problem in self.problems:
            if isinstance(solver, Submission):
                channel.send(one_call(solver, problem, self.expected), "start")
            elif reason := refusal(solver, problem, solver.tasks[0]):
                raise Unsupported(reason)
            else:
                channel.send(_attempt(solver, problem, self.expected == "one"), "start")


def _attempt(solver: Solver, problem: Problem, wants_one: bool) -> Attempt:
    listed: list[Any] = []
    lists_all = "enumerate" in solver.tasks and not wants_one
    try:
        Solve(MOST_LISTED if lists_all else 1).perform(solver, problem, listed.append)
    except Unsupported:
        return Attempt(problem, "count", Count().perform(solver, problem).found)
    solutions = list(map(canonical, listed))
    if wants_one or "count" not in solver.tasks:
        return Attempt(problem, "all" if lists_all else "one", None, solutions, _aliased(listed))
    count = Count().perform(solver, problem).found
    return Attempt(problem, "all" if lists_all else "count", count, solutions, _aliased(listed))


def one_call(solver: Submission, problem: Problem, expected: Kind | None) -> Attempt:
    """A function or a program gives its count and its solutions together."""
    if lack_of(solver) or not solver.can_be_given(problem):
        raise Unsupported(refusal(solver, problem, "solve"))
    problem, answer = solver.answer(problem, expected)
    given = list(islice(answer.boards, MOST_LISTED))
    solutions = [canonical(answer.convert(board)) for board in given]
    remark = Finding.of_message("", answer.remark) if answer.remark else None
    if isinstance(problem, Queens):
        remark = remark or _misshapen(given)
    return Attempt(
        problem, answer.kind, answer.count, solutions, _aliased(given), remark, answer.is_printed, answer.is_fixed
    )


def _aliased(given: list[Any]) -> bool:
    lists = [board for board in given if not isinstance(board, tuple | int | str)]
    first_rows = [board[0] for board in given if isinstance(board, list) and board and isinstance(board[0], list)]
    return any(len(set(map(id, objects))) < len(objects) for objects in (lists, first_rows))


def _misshapen(given: list[Any]) -> Finding | None:
    numbers = [hasattr(item, "__index__") and not hasattr(item, "__len__") for item in given]
    if given and all(numbers):
        return Finding("it gives numbers where the solutions should be; each solution must be a list of its own")
    if any(numbers):
        return Finding("it returns a number beside the solutions; it must return one or the other")
    for rows in filter(None, map(drawn_rows, given)):
        for index, row in enumerate(rows):
            if row.count("Q") != 1:
                return Finding(f"row {index} of a board has {row.count('Q')} queens", "\n".join(map(" ".join, rows)))
    return None
