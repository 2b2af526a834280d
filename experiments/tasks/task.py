"""What every task says: how it is run, checked, judged and ranked."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import geometric_mean
from time import perf_counter
from typing import Any, ClassVar, NamedTuple

from experiments.records import Answer, Run
from solvers.errors import Unsupported
from solvers.interface import Search, Solver, TaskName, refusal
from solvers.problem import Problem, Solution


class Outcome(NamedTuple):
    """What one pass of a task came to."""

    found: int
    build_seconds: float
    solve_seconds: float
    statistics: dict[str, Any]

    @property
    def seconds(self) -> float:
        return self.build_seconds + self.solve_seconds


@dataclass(frozen=True)
class Task(ABC):
    """A question to put to a backend about a problem."""

    name: ClassVar[TaskName]
    title: ClassVar[str] = ""  # what sets its sections of a report apart from those of counting
    shows_solutions: ClassVar[bool]
    grows_with_size: ClassVar[bool] = False  # whether it always takes longer on a problem that is harder with size
    compares_sets: ClassVar[bool] = False  # whether backends must list the same solutions, and as many as they count
    compared: ClassVar[str]  # what two answers that agree have in common, as the report words it

    limit: int | None = None  # the search stops at this many solutions

    # Running

    @property
    def ability(self) -> TaskName:
        """What a backend must have among its `tasks`."""
        return self.name

    def require_support(self, solver: Solver, problem: Problem) -> None:
        if reason := refusal(solver, problem, self.ability):
            raise Unsupported(reason)

    def perform(
        self,
        solver: Solver,
        problem: Problem,
        on_solution: Callable[[Solution], None] = lambda _: None,
        on_prepared: Callable[[Search], Search] = lambda search: search,
    ) -> Outcome:
        """Prepare and search, timing each. Time spent in the two callbacks is in neither."""
        began = perf_counter()
        search = solver.prepare(problem)
        build_seconds = perf_counter() - began
        search = on_prepared(search)
        found, solve_seconds = self.search(search, on_solution)
        return Outcome(found, build_seconds, solve_seconds, search.statistics)

    @abstractmethod
    def search(self, search: Search, on_solution: Callable[[Solution], None]) -> tuple[int, float]:
        """How many solutions there were, up to the limit, and the seconds that took."""

    def fields_of(self, outcome: Outcome) -> dict[str, Any]:
        """An outcome as the fields of an Answer. A search that reached its limit has no count."""
        times = {"build_seconds": outcome.build_seconds, "solve_seconds": outcome.solve_seconds}
        if self.limit is not None and outcome.found >= self.limit:
            ending = {"status": "limit", "count": None, "found": self.limit}
        else:
            ending = {"status": "complete", "count": outcome.found, "found": outcome.found}
        return {**ending, **times, "statistics": outcome.statistics}

    @abstractmethod
    def in_words(self, answer: Answer) -> str:
        """A finished answer, for the terminal."""

    # Checking

    @property
    @abstractmethod
    def listing(self) -> "Task":
        """The task whose solutions the untimed pass holds to the rules."""

    @abstractmethod
    def to_audit(self, finished: Sequence[Run], audited: Sequence[str]) -> list[Run]:
        """Of each backend's first run, those that the untimed pass must still follow up."""

    # Judging

    @abstractmethod
    def answer_from(self, solutions: int) -> int:
        """The answer that backends must agree on, if this many solutions were found or published."""

    def answer_of(self, run: Run) -> int:
        return self.answer_from(run.count or run.found or 0)

    @abstractmethod
    def count_from(self, answer: int) -> int | None:
        """The number of solutions, if the answer settles it."""

    @abstractmethod
    def phrase(self, answer: int) -> str:
        """An answer, as one side of a disagreement."""

    def is_self_evident(self, answer: int) -> bool:
        """Whether a backend with no fault has proved this answer, so that no majority can outvote it."""
        return False

    # Ranking

    def rank_key(self, times: Sequence[float]) -> tuple[float, ...]:
        """From the times of the instances that a backend solved. The least key is the best."""
        return -len(times), geometric_mean(times)
