"""A solver's answers, fetched in a child process and exactly as it gave them."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

from experiments.analysis.verdict import Finding
from experiments.isolation.backend import Backend
from experiments.isolation.channel import Channel
from experiments.running.audit import canonical
from experiments.tasks import Count, Solve
from solvers.backends.external.answers import AnswerSearch, PlainQueensSolver, as_columns, drawn_rows
from solvers.errors import Unsupported
from solvers.interface import Solver, refusal
from solvers.problem import Problem

MOST_LISTED = 100_000


@dataclass
class Attempt:
    """One answer to one problem."""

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
            if reason := refusal(solver, problem, solver.tasks[0]):
                raise Unsupported(reason)
            channel.send(_attempt(solver, problem), "start")


def _attempt(solver: Solver, problem: Problem) -> Attempt:
    if isinstance(solver, PlainQueensSolver):
        return _one_call(solver.prepare(problem))
    listed: list[Any] = []
    listing = Solve(MOST_LISTED)
    if listing.ability not in solver.tasks:
        listing = Solve(1)
    try:
        listing.perform(solver, problem, listed.append)
    except Unsupported:
        return Attempt(Count().perform(solver, problem).found, None)
    solutions = list(map(canonical, listed))
    count = Count().perform(solver, problem).found if Count().ability in solver.tasks else None
    return Attempt(count, solutions, _aliased(listed))


def _one_call(search: AnswerSearch) -> Attempt:
    """A function or a program gives its count and its solutions together."""
    answer = search.answer()
    if isinstance(answer, int):
        return Attempt(answer, None)
    given = list(islice(answer, MOST_LISTED))
    solutions = [canonical(as_columns(board)) for board in given]
    return Attempt(len(given), solutions, _aliased(given), _misshapen(given))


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
