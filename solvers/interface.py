"""The interface that every backend implements: a Solver prepares a Search."""

import inspect
import shutil
import sys
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from importlib.util import find_spec
from itertools import islice
from reprlib import repr as brief
from typing import Any, ClassVar, Literal, NamedTuple, TypeAlias, TypeVar

from solvers.errors import NOT_INSTALLED, BadAnswer, InputError, Unsupported
from solvers.problem import Problem, Solution
from solvers.unread import UnreadProblem
from solvers.validation import integer

Item = TypeVar("Item")
TaskName: TypeAlias = Literal["count", "solve", "enumerate", "optimize"]  # "solve" finds one solution

# How many solutions a count keeps, to be checked afterwards. A timed comparison keeps none, which costs nothing.
SAMPLE_SIZE = ContextVar("sample_size", default=0)

_MORE = 'in the checkout, pip install ".[more]"'
_HOW_TO_GET = {
    "ortools.constraint_solver.pywrapcp": 'pip install "ortools>=9.15,<10"',
    "pychoco": _MORE,
    "pyganak": _MORE,
    "fzn-gecode": "on Debian or Ubuntu, apt install flatzinc",
}


class Search:
    """One search of one problem, as `Solver.prepare` returns it. It is used once.

    A subclass writes `solutions`, and `count` too if it can count faster than it lists. `statistics`, `progress` and
    `bound` are optional.
    """

    projects = False  # whether it gives each assignment of a model's outputs once, whatever the hidden variables are

    @cached_property
    def statistics(self) -> dict[str, Any]:
        """Counters such as `nodes`. They are read once the search has ended or been closed."""
        return {}

    def solutions(self) -> Iterator[Solution]:
        """Yield every solution once, each only when it is asked for.

        That the iterator ends means that there are no more. So a search that stops early must raise GaveUp.
        Raises Unsupported if the backend can only count.
        """
        raise Unsupported("this backend counts solutions but cannot list them")

    def count(self, limit: int | None = None) -> int:
        """The exact number of solutions or `limit`, whichever is less. With no limit, it counts them all.

        A search that cannot finish raises GaveUp or Unsupported, and never returns a partial count.
        """
        with taking(self.solutions(), limit) as solutions:
            sample = list(islice(solutions, SAMPLE_SIZE.get()))
            keep_sample(self, sample)
            return count_up(self, solutions, len(sample))

    def progress(self) -> float | None:
        """The share of the work done, from 0 to 1, if known. Another thread asks, while `count` runs."""
        return None

    def bound(self) -> int | None:
        """When optimising: a value that no solution is better than, if one is proved. Another thread may ask."""
        return None


def keep_sample(search: Search, solutions: Sequence[Solution]) -> None:
    """Keep about SAMPLE_SIZE of the solutions that a count came across, for the harness to check afterwards."""
    vars(search)["_count_sample"] = solutions


def kept_sample(search: Search) -> Sequence[Solution]:
    """What `keep_sample` kept. It is empty if the search did not look at its solutions."""
    return getattr(search, "_count_sample", ())


def keep_found(search: Search, found: int | None) -> None:
    """Keep how many solutions a count has come across, for the harness to store if the count is cut short."""
    vars(search)["_found_so_far"] = found


def found_by(search: Search) -> int | None:
    """What `keep_found` kept. It is None if the search cannot say."""
    return getattr(search, "_found_so_far", None)


def count_up(search: Search, solutions: Iterator[object], found: int = 0) -> int:
    """The number of these solutions, added to those already `found`. It is kept even if the count is cut short."""
    try:
        for _ in solutions:
            found += 1
    finally:
        keep_found(search, found)
    return found


def expect_many(search: Search) -> None:
    """Tell a search that more than its first solution will be asked for."""
    vars(search)["_expects_many"] = True


def expects_many(search: Search) -> bool:
    """Whether `expect_many` was called on it."""
    return getattr(search, "_expects_many", False)


class Optimum(NamedTuple):
    """What `Solver.optimize` returns: a `solution` that is proved best, and the value of its `objective`."""

    objective: int
    solution: Solution


class Solver(ABC):
    """A backend: one way to solve problems. `get_solver` makes one from its name.

    Call `count`, `solutions` or `optimize` with a problem. They run in this process, with no limit on time or memory.

    To make a backend, write `supports` and `prepare` in a subclass. The keyword arguments of its constructor are its
    options, and the class attributes below describe it to the harness.
    """

    tasks: ClassVar[tuple[TaskName, ...]] = ("count", "solve", "enumerate")
    scope: ClassVar[str] = ""  # what it solves and its limits, in words
    requires: ClassVar[tuple[str, ...]] = ()  # the distributions that it imports
    modules: ClassVar[tuple[str, ...]] = ()  # the modules that it imports and that an install may lack
    programs: ClassVar[tuple[str, ...]] = ()  # the programs that it runs, which must be on the PATH
    keeps_threads: ClassVar[bool] = False  # whether its library has threads of its own, which a fork would lose
    caveat: ClassVar[str] = ""  # what a report must say of its answers, worded to follow its name
    refused_options: ClassVar[Mapping[str, str]] = {}  # the options that it refuses, each with the reason
    _has_more_options: ClassVar[bool] = False  # whether its constructor takes other keywords, and checks them itself

    @abstractmethod
    def supports(self, problem: Problem) -> bool:
        """Whether `prepare` can take `problem`. It should answer quickly, without searching."""

    def _why_unsupported(self, problem: Problem) -> str:
        """For a problem that it does not support. It may be empty."""
        return self.scope and f"it solves {self.scope}"

    @abstractmethod
    def prepare(self, problem: Problem) -> Search:
        """A search of `problem`, with all that it needs built. The harness times this apart from the search.

        Raises Unsupported if the problem turns out to be past the backend's limits.
        """

    def prepare_to_optimize(self, problem: Problem) -> Search:
        """A search of `problem` in which each solution is better than the last. Its end proves the last one optimal.

        By default it lists every solution and keeps the improvements.
        """
        return _Improvements(problem, self.prepare(problem))

    def count(self, problem: Problem, limit: int | None = None) -> int:
        """The exact number of solutions of `problem`. With `limit`, counting stops at that number.

        Raises InputError if `problem` is no Problem, or `limit` is not a whole number from 0 up.
        Raises Unsupported if this backend cannot count this problem, and GaveUp if it stops without an answer.
        """
        if limit is not None:
            limit = integer(limit, "the limit", 0)
        require(self, problem, "count")
        return 0 if limit == 0 else prepare_to_list(self, problem).count(limit)

    def solutions(self, problem: Problem) -> Iterator[Solution]:
        """An iterator over every solution of `problem`, once each. Each is found only when it is asked for.

        Raises InputError if `problem` is no Problem.
        Raises Unsupported if this backend cannot list its solutions, and GaveUp if it stops without an answer.
        Those two may also come while iterating.
        """
        require(self, problem, "solve")
        return iter(prepare_to_list(self, problem).solutions())

    def optimize(self, problem: Problem) -> Optimum | None:
        """A solution of `problem` that is proved best, with its objective; or None if there is no solution.

        Raises InputError if `problem` is no Problem, or has no objective.
        Raises Unsupported if this backend cannot optimise it, and GaveUp if it stops without an answer.
        """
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


def refusal(solver: Solver, problem: Problem, task: TaskName, label: str | None = None) -> str | None:
    """Why `solver` cannot do `task` on `problem`, worded to follow its name, or None. `label` names the instance."""
    if missing := lack_of(solver):
        return f"{NOT_INSTALLED}: {missing}"
    if isinstance(problem, UnreadProblem):
        if problem.suffix not in getattr(solver, "runs_unread", ()):
            return f"cannot take a file that cpbench cannot read: {problem.refusal}"
    elif not solver.supports(problem):
        cause = solver._why_unsupported(problem)
        return f"cannot take {problem.name} {label or problem.label}" + (cause and f": {cause}")
    if not can(solver, task):
        if "solve" not in solver.tasks:
            return "counts solutions but cannot show them"
        rest = {"count": "count them all", "optimize": "prove it the best"}.get(task, "list them all")
        return f"finds one solution and cannot {rest}"
    return None


def lack_of(solver: Solver) -> str | None:
    """The first thing that it needs and this machine lacks, with how to get it; or None. No module is loaded."""
    for module in solver.modules:
        if not _is_present(module):
            return _with_advice(f"the module {module} is missing", module)
    for program in solver.programs:
        if not shutil.which(program):
            return _with_advice(f"the program {program} is not on the PATH", program)
    return None


def _is_present(module: str) -> bool:
    try:
        return find_spec(module) is not None
    except ImportError:  # the package around it is missing too
        return False


def _with_advice(fact: str, name: str) -> str:
    return f"{fact}; {_HOW_TO_GET[name]}" if name in _HOW_TO_GET else fact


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
    """Up to `limit` solutions, or all of them. On leaving, the search is closed, so its statistics are final."""
    most = None if limit is None else min(limit, sys.maxsize)
    try:
        yield islice(solutions, most)
    finally:
        if isinstance(solutions, Generator):
            solutions.close()
