"""The interface that every backend implements: a Solver prepares a Search."""

import inspect
import sys
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from itertools import islice
from reprlib import repr as brief
from typing import Any, ClassVar, Literal, NamedTuple, TypeAlias, TypeVar

from solvers.errors import NOT_INSTALLED, BadAnswer, InputError, Unsupported
from solvers.installing import first_missing
from solvers.problem import Problem, Solution
from solvers.validation import integer

Item = TypeVar("Item")
TaskName: TypeAlias = Literal["count", "solve", "enumerate", "optimize"]  # "solve" finds one solution

# How many solutions a count keeps, to be checked afterwards. A timed comparison keeps none, which costs nothing.
SAMPLE_SIZE = ContextVar("sample_size", default=0)


class Search:
    """One prepared search, used once. Write `solutions`, and `count` too if it can be done faster."""

    projects = False  # whether it gives each assignment of a model's outputs once, however the rest can be filled in
    first_counted: Sequence[Solution] = ()  # up to SAMPLE_SIZE of the solutions that `count` came across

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
            self.first_counted = list(islice(solutions, SAMPLE_SIZE.get()))
            return len(self.first_counted) + sum(1 for _ in solutions)

    def progress(self) -> float | None:
        """The share of the work done, from 0 to 1, if known. Another thread asks, while `count` runs."""
        return None

    def bound(self) -> int | None:
        """When optimising: a value that no solution is better than, if one is proved. Another thread may ask."""
        return None


class Optimum(NamedTuple):
    """A solution that no other is better than."""

    objective: int
    solution: Solution


class Solver(ABC):
    """A backend. Its options are its constructor's keyword arguments."""

    tasks: ClassVar[tuple[TaskName, ...]] = ("count", "solve", "enumerate")
    scope: ClassVar[str] = ""  # what it solves and its limits, in words
    requires: ClassVar[tuple[str, ...]] = ()  # the distributions that it imports
    modules: ClassVar[tuple[str, ...]] = ()  # those that it imports and that an install may lack
    programs: ClassVar[tuple[str, ...]] = ()  # the programs that it runs, which must be on the PATH
    keeps_threads: ClassVar[bool] = False  # whether its library has threads of its own, which a fork would lose
    caveat: ClassVar[str] = ""  # what a report must say of its answers, worded to follow its name
    refused_options: ClassVar[Mapping[str, str]] = {}  # each with the reason

    @abstractmethod
    def supports(self, problem: Problem) -> bool:
        """Whether `prepare` can take this problem."""

    @abstractmethod
    def prepare(self, problem: Problem) -> Search:
        """Build whatever the search needs. The harness times this apart from the search."""

    def prepare_to_optimize(self, problem: Problem) -> Search:
        """A search in which each solution is better than the last. That it ends proves the last one optimal."""
        return _Improvements(problem, self.prepare(problem))

    def count(self, problem: Problem, limit: int | None = None) -> int:
        """The exact number of solutions or `limit`, whichever is less."""
        if limit is not None:
            limit = integer(limit, "the limit", 0)
        require(self, problem, "count")
        return 0 if limit == 0 else prepare_to_list(self, problem).count(limit)

    def solutions(self, problem: Problem) -> Iterator[Solution]:
        """Every solution, once each, found only as it is asked for."""
        require(self, problem, "solve")
        return iter(prepare_to_list(self, problem).solutions())

    def optimize(self, problem: Problem) -> Optimum | None:
        """A best solution, proved so; or None if there is no solution."""
        require(self, problem, "optimize")
        with taking(self.prepare_to_optimize(problem).solutions()) as improvements:
            for best in deque(improvements, maxlen=1):
                objective = problem.objective_of(best)
                if objective is None:
                    raise BadAnswer(f"the objective is undefined for its best solution, {brief(best)}")
                return Optimum(objective, best)
        return None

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
        if miniature.sense and can(self, "optimize"):
            self.optimize(miniature)

    @property
    def options(self) -> dict[str, Any]:
        """Each constructor argument that is kept in an attribute of the same name."""
        names = inspect.signature(type(self)).parameters
        return {name: getattr(self, name) for name in names if hasattr(self, name)}


class _Improvements(Search):
    """Optimising by listing every solution, and keeping those that beat the best so far."""

    def __init__(self, problem: Problem, listing: Search) -> None:
        self._problem = problem
        self._listing = listing

    def solutions(self) -> Iterator[Solution]:
        sign = 1 if self._problem.sense == "minimize" else -1
        best = None
        try:
            with taking(self._listing.solutions()) as solutions:
                for solution in solutions:
                    # A bare list of outputs is scored by the best that the hidden variables can make of it.
                    scored = tuple(solution) if self._listing.projects else solution
                    objective = self._objective_of(scored)
                    if objective is not None and (best is None or sign * objective < sign * best):
                        best = objective
                        yield scored
        finally:
            self.statistics = self._listing.statistics

    def _objective_of(self, solution: Solution) -> int | None:
        try:
            return self._problem.objective_of(solution)
        except (LookupError, TypeError, ValueError):
            raise BadAnswer(f"it returned an invalid solution, {brief(solution)}") from None


class _Projection(Search):
    """For a search that knows nothing of outputs: it drops what differs only in hidden variables."""

    def __init__(self, assignments: Search) -> None:
        self._assignments = assignments

    def solutions(self) -> Iterator[Solution]:
        hidden_values: dict[Solution, object] = {}
        try:
            with taking(self._assignments.solutions()) as solutions:
                for solution in solutions:
                    # The very same assignment twice is a fault, which is passed on to be caught.
                    assignment = getattr(solution, "assignment", None)
                    if hidden_values.setdefault(tuple(solution), assignment) == assignment:
                        yield solution
        finally:
            self.statistics = self._assignments.statistics


def prepare_to_list(solver: Solver, problem: Problem) -> Search:
    """The solver's search, made to give each solution once if the problem has hidden variables."""
    search = solver.prepare(problem)
    if problem.has_hidden_variables and not getattr(search, "projects", False):
        return _Projection(search)
    return search


def can(solver: Solver, task: TaskName) -> bool:
    """A backend that lists solutions can optimise by listing them."""
    return task in solver.tasks or (task == "optimize" and "enumerate" in solver.tasks)


def refusal(solver: Solver, problem: Problem, task: TaskName) -> str | None:
    """Why `solver` cannot do `task` on `problem`, worded to follow its name, or None."""
    if missing := lack_of(solver):
        return f"{NOT_INSTALLED}: {missing}"
    if not solver.supports(problem):
        return f"cannot take {problem.name} {problem.label}" + (solver.scope and f": it solves {solver.scope}")
    if not can(solver, task):
        if "solve" not in solver.tasks:
            return "counts solutions but cannot show them"
        rest = {"count": "count them all", "optimize": "prove it the best"}.get(task, "list them all")
        return f"finds one solution and cannot {rest}"
    return None


def lack_of(solver: Solver) -> str | None:
    """What it needs that this machine lacks, and how to get that; or None."""
    if not solver.modules and not solver.programs:
        return None
    return first_missing(solver.modules, solver.programs)


def require(solver: Solver, problem: Problem, task: TaskName) -> None:
    """Raise unless `solver` can do `task` on `problem`."""
    if not isinstance(problem, Problem):
        raise InputError(f"{problem!r} is not a problem; pass one such as Queens(8), or a Model")
    if task == "optimize" and problem.sense is None:
        raise InputError(f"{problem.name} {problem.label} has no objective; give it one with minimize or maximize")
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
