"""The interface that every backend implements: a Solver prepares a Search."""

import inspect
import shutil
import sys
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from typing import Any, ClassVar, Literal, TypeAlias, TypeVar

from solvers.errors import NOT_INSTALLED, InputError, Unsupported
from solvers.problem import Problem, Solution
from solvers.validation import integer

Item = TypeVar("Item")
TaskName: TypeAlias = Literal["count", "solve", "enumerate"]  # "solve" finds one solution


class Search:
    """One prepared search, used once. Write `solutions`, and `count` too if it can be done faster."""

    @cached_property
    def statistics(self) -> dict[str, int | float]:
        """Counters such as `nodes`. They are read once the search has ended or been closed."""
        return {}

    def solutions(self) -> Iterator[Solution]:
        """Yield every solution once, lazily."""
        raise Unsupported("this backend counts solutions but cannot list them")

    def count(self, limit: int | None = None) -> int:
        """The number of solutions or `limit`, whichever is less."""
        with taking(self.solutions(), limit) as solutions:
            return sum(1 for _ in solutions)

    def progress(self) -> float | None:
        """The share of the work done, from 0 to 1, if known. Another thread asks, while `count` runs."""
        return None


class Solver(ABC):
    """A backend. Its options are its constructor's keyword arguments."""

    tasks: ClassVar[tuple[TaskName, ...]] = ("count", "solve", "enumerate")
    scope: ClassVar[str] = ""  # what it solves and its limits, in words
    requires: ClassVar[tuple[str, ...]] = ()  # the distributions that it imports
    programs: ClassVar[tuple[str, ...]] = ()  # the programs that it runs, which must be on the PATH
    keeps_threads: ClassVar[bool] = False  # whether its library has threads of its own, which a fork would lose
    refused_options: ClassVar[Mapping[str, str]] = {}  # each with the reason

    @abstractmethod
    def supports(self, problem: Problem) -> bool:
        """Whether `prepare` can take this problem."""

    @abstractmethod
    def prepare(self, problem: Problem) -> Search:
        """Build whatever the search needs. The harness times this apart from the search."""

    def count(self, problem: Problem, limit: int | None = None) -> int:
        """The exact number of solutions or `limit`, whichever is less."""
        if limit is not None:
            limit = integer(limit, "the limit", 0)
        require(self, problem, "count")
        return 0 if limit == 0 else self.prepare(problem).count(limit)

    def solutions(self, problem: Problem) -> Iterator[Solution]:
        """Every solution, once each, found only as it is asked for."""
        require(self, problem, "solve")
        return iter(self.prepare(problem).solutions())

    def warm_up(self, problem: Problem) -> None:
        """Import and compile what problems like this one need, so that no timed run pays for it."""
        miniature = problem.miniature()
        if not self.supports(miniature):
            return
        if "count" in self.tasks:
            self.prepare(miniature).count()
        if "solve" in self.tasks:
            with taking(self.prepare(miniature).solutions(), 1) as solutions:
                list(solutions)

    @property
    def options(self) -> dict[str, Any]:
        """Each constructor argument that is kept in an attribute of the same name."""
        names = inspect.signature(type(self)).parameters
        return {name: getattr(self, name) for name in names if hasattr(self, name)}


def refusal(solver: Solver, problem: Problem, task: TaskName) -> str | None:
    """Why `solver` cannot do `task` on `problem`, worded to follow its name, or None."""
    if solver.programs and (missing := missing_programs(solver)):
        return f"{NOT_INSTALLED}: the program {missing[0]} is not on the PATH"
    if not solver.supports(problem):
        return f"cannot take {problem.name} {problem.label}" + (solver.scope and f": it solves {solver.scope}")
    if task not in solver.tasks:
        if "solve" not in solver.tasks:
            return "counts solutions but cannot show them"
        return f"finds one solution and cannot {'count' if task == 'count' else 'list'} them all"
    return None


def missing_programs(solver: Solver) -> list[str]:
    return [program for program in solver.programs if not shutil.which(program)]


def require(solver: Solver, problem: Problem, task: TaskName) -> None:
    """Raise unless `solver` can do `task` on `problem`."""
    if not isinstance(problem, Problem):
        raise InputError(f"{problem!r} is not a problem; pass one such as Queens(8), or a Model")
    if reason := refusal(solver, problem, task):
        raise Unsupported(f"{type(solver).__name__} {reason}")


@contextmanager
def taking(solutions: Iterator[Item], limit: int | None = None) -> Iterator[Iterator[Item]]:
    """Up to `limit` solutions, or all of them. On leaving, the search is closed, which settles its statistics."""
    most = None if limit is None else min(limit, sys.maxsize)
    try:
        yield islice(solutions, most)
    finally:
        if isinstance(solutions, Generator):
            solutions.close()
