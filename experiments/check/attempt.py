"""A solver's answers, fetched in a child process and exactly as it gave them."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

from experiments.analysis.verdict import Finding
from experiments.isolation.backend import Backend
from experiments.isolation.channel import Channel
from experiments.running.audit import canonical
from experiments.running.timing import checked_count, insist_on
from solvers.backends.external.answers import AnswerSearch, as_columns, drawn_rows
from solvers.errors import Unsupported
from solvers.interface import Solver
from solvers.problem import Problem

MOST_LISTED = 100_000


@dataclass
class Attempt:
    count: int | None  # None from a solver that finds one solution and never counts
    solutions: list[Any] | None  # None from one that only counts
    aliased: bool = False  # several solutions are one and the same list, or share their rows
    misshapen: Finding | None = None  # what is wrong with the form of a function's answer


@dataclass
class Attempts:
    """A job that sends an Attempt for each problem in turn, all from one process."""

    backend: Backend
    problems: list[Problem]

    def __call__(self, channel: Channel) -> None:
        channel.send(clock="start")
        solver, _ = self.backend.create(threads=1)
        for problem in self.problems:
            insist_on(solver, problem, solver.tasks[0])
            channel.send(_attempt(solver, problem), "start")


def _attempt(solver: Solver, problem: Problem) -> Attempt:
    search = solver.prepare(problem)
    if isinstance(search, AnswerSearch):  # one call gives the count and the solutions
        answer = search.answer()
        if isinstance(answer, int):
            return Attempt(answer, None)
        given = list(islice(answer, MOST_LISTED))
        return Attempt(
            len(given), [canonical(as_columns(board)) for board in given], _aliased(given), _misshapen(given)
        )
    try:
        listed = list(islice(search.solutions(), MOST_LISTED if "enumerate" in solver.tasks else 1))
    except Unsupported:
        return Attempt(checked_count(solver.prepare(problem).count()), None)
    solutions = list(map(canonical, listed))
    count = checked_count(solver.prepare(problem).count()) if "count" in solver.tasks else None
    return Attempt(count, solutions, _aliased(listed))


def _aliased(given: list[Any]) -> bool:
    lists = [board for board in given if not isinstance(board, tuple | int | str)]
    first_rows = [board[0] for board in given if isinstance(board, list) and board and isinstance(board[0], list)]
    return any(len(set(map(id, objects))) < len(objects) for objects in (lists, first_rows))


def _misshapen(given: list[Any]) -> Finding | None:
    numbers = [hasattr(item, "__index__") and not hasattr(item, "__len__") for item in given]
    if given and all(numbers):
        return Finding("it returns one board; it must return a list of all the solutions, or their count")
    if any(numbers):
        return Finding("it returns a number beside the solutions; it must return one or the other")
    for rows in filter(None, map(drawn_rows, given)):
        for index, row in enumerate(rows):
            if row.count("Q") != 1:
                return Finding(f"row {index} of a board has {row.count('Q')} queens", "\n".join(map(" ".join, rows)))
    return None
