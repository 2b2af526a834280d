"""`auto`: the fastest backend for the job, with start-up counted. The thresholds are from measurements."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from math import inf, log2
from typing import TypeVar

from solvers.backends.construct.tours import is_ruled_out
from solvers.errors import GaveUp, Unsupported
from solvers.formats.instance import source_of
from solvers.interface import Search, Solver, TaskName, found_by, keep_found, lack_of, prepare_to_list, taking
from solvers.modelling.model import Model
from solvers.problem import Problem, Solution
from solvers.problems.knights_tour import KnightsTour
from solvers.problems.queens import Queens
from solvers.problems.sudoku import Sudoku
from solvers.problems.word_search import WordSearch
from solvers.registry import choice_counter, get_solver

Choice = TypeVar("Choice")
Item = TypeVar("Item")

CLAUSE_LEARNING = "sat:engine=cadical,amo=product"
_SMALL_FORMULA = 64  # With this few variables, a plain search visits solutions faster than clauses can rule them out.
_FEW_SOLUTIONS = 100
_FEW_SQUARES = 30  # Up to here, visiting every tour takes less time than planning a sweep.
_MANY_TOURS = 10_000_000  # Under a higher limit, a sweep of the whole board ends sooner than a search.
_TINY_MODEL = 16  # A model with at most 2**16 assignments is not worth compiling bitset for.
_SMALL_BOARD = 11  # Plain Python counts this many queens in less time than it takes to import Numba.


def candidates(problem: Problem, task: TaskName, limit: int | None = None, sharded: bool = False) -> tuple[str, ...]:
    """The backends to try, in order. Only one that may give up, or refuse late, has another after it."""
    names: list[str] = []
    for name in _preferred(problem, task, limit, sharded):
        if not lack_of(_solver(name)) and _solver(name).supports(problem):
            names.append(name)
            # bitset finds out only while it translates that a model's numbers are too large.
            if "count" in _solver(name).tasks and (name != "bitset" or sharded):
                break
    return tuple(names)


def _preferred(problem: Problem, task: TaskName, limit: int | None, sharded: bool) -> Iterator[str]:
    """The backends that suit the job, best first.

    `construct` cannot count. It is still named for a count where it knows that there is no solution.
    """
    if task == "optimize":
        yield "cpsat"
        return
    if isinstance(problem, Sudoku):
        yield "compiled" if problem.size <= 16 else CLAUSE_LEARNING
    elif source_of(problem, "dimacs"):
        if sharded or (task == "count" and limit is None and problem.model_size <= 2 * _SMALL_FORMULA):
            yield "bitset"
        yield CLAUSE_LEARNING
    elif isinstance(problem, Model):
        if sharded or _suits_bitset(problem, task, limit):
            yield "bitset"
    elif isinstance(problem, WordSearch):
        yield "compiled"
    elif isinstance(problem, KnightsTour):
        if is_ruled_out(problem):
            yield "construct"
            return
        if task == "solve":
            yield "construct"
        elif task == "count" and _is_worth_a_sweep(problem, limit):
            yield "halves"
        yield "compiled"
    elif isinstance(problem, Queens):
        if problem.n > _SMALL_BOARD and problem.clash():
            yield "construct"
            return
        if task == "solve":
            yield "construct"
            if problem.n > 100 and len(problem.placed) < problem.n / 2:
                yield "min-conflicts"
        yield from _for_queens(problem, task, limit, sharded)
        if problem.plain and task == "count" and limit is None:
            return  # a board too wide for the kernels could never be counted
    yield "cpsat"


def _is_worth_a_sweep(problem: KnightsTour, limit: int | None) -> bool:
    """A narrow board is swept in a moment, while a search of it meets many dead ends."""
    if problem.rows * problem.columns <= _FEW_SQUARES:
        return False
    is_narrow = min(problem.rows, problem.columns) <= (6 if problem.closed else 5)
    return is_narrow or (limit or inf) > _MANY_TOURS


def _suits_bitset(model: Model, task: TaskName, limit: int | None) -> bool:
    """bitset wins where many solutions are wanted. Clause learning wins at the first few."""
    if task == "solve" or (limit is not None and limit <= _FEW_SOLUTIONS):
        return False
    return sum(log2(len(variable.values) or 1) for variable in model.variables) > _TINY_MODEL


def _for_queens(problem: Queens, task: TaskName, limit: int | None, sharded: bool) -> Iterator[str]:
    if problem.n <= _SMALL_BOARD and not sharded:
        yield "bitmask"
    if problem.plain and task == "count" and limit is None and (problem.n >= 15 or sharded):
        yield "halves"
    # Filling rows in order suits open boards. Finding the few solutions of a tight one takes reasoning.
    open_rows = problem.n - len(problem.placed)
    loose = len(problem.blocked) < problem.n**2 / 2
    if (
        open_rows <= 18
        or sharded
        or (loose and task == "count" and limit is None)
        or (problem.plain and problem.n <= 28)
    ):
        yield "compiled"
    if not loose and problem.n <= 100:
        yield CLAUSE_LEARNING


def in_turn(choices: Sequence[Choice], attempt: Callable[[Choice], Iterator[Item]]) -> Iterator[Item]:
    """What each attempt yields, until one ends without giving up. The last one's failure is the caller's."""
    *quick, last = choices
    for choice in quick:
        with suppress(GaveUp, Unsupported):
            yield from attempt(choice)
            return
    yield from attempt(last)


def _at_least_one(problem: Problem, task: TaskName, limit: int | None = None) -> tuple[str, ...]:
    if names := candidates(problem, task, limit):
        return names
    raise Unsupported(f"no backend can {task} {problem.name} {problem.label}")


@cache
def _solver(spec: str) -> Solver:
    return get_solver(spec)


def _marked(search: Search, spec: str) -> Search:
    """A counter such as chose_cpsat tells the cross-check whose answer this is."""
    search.statistics[choice_counter(spec.partition(":")[0])] = True
    return search


class Auto(Solver):
    """Chooses the fastest backend for each job."""

    tasks = ("count", "solve", "enumerate", "optimize")
    scope = "whatever another built-in backend does"

    def supports(self, problem: Problem) -> bool:
        return True

    def prepare(self, problem: Problem) -> Search:
        return _AutoSearch(problem)

    def prepare_to_optimize(self, problem: Problem) -> Search:
        name = _at_least_one(problem, "optimize")[0]
        return _marked(_solver(name).prepare_to_optimize(problem), name)

    def warm_up(self, problem: Problem) -> None:
        # A miniature may stand in for the problem, and auto would give that to another backend.
        compiled = "bitset" if isinstance(problem, Model) else "compiled"
        for name in {*candidates(problem, "count"), *candidates(problem, "solve"), compiled}:
            _solver(name).warm_up(problem)


class _AutoSearch(Search):
    """The choice depends on the task, so building waits until that is known."""

    projects = True

    def __init__(self, problem: Problem) -> None:
        self._problem = problem

    def _search_on(self, name: str) -> Search:
        search = _marked(prepare_to_list(_solver(name), self._problem), name)
        self.statistics = search.statistics
        return search

    def count(self, limit: int | None = None) -> int:
        def attempt(name: str) -> Iterator[int]:
            search = self._search_on(name)
            try:
                count = search.count(limit)
            finally:
                keep_found(self, found_by(search))
            yield count

        return next(in_turn(_at_least_one(self._problem, "count", limit), attempt))

    def solutions(self) -> Iterator[Solution]:
        """A quick method's one solution first, if there is such a method; then a search for the rest."""
        firsts: list[Solution] = []

        def attempt(name: str) -> Iterator[Solution]:
            with taking(self._search_on(name).solutions()) as solutions:
                for position, solution in enumerate(solutions):
                    if solution in firsts:
                        continue
                    if position == 0:
                        firsts.append(solution)
                    yield solution

        yield from in_turn(_at_least_one(self._problem, "solve"), attempt)
