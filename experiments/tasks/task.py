"""What every task says: how it is run, checked, judged and ranked."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any, ClassVar, NamedTuple, TypeAlias

from experiments.records import Answer, Audit, Case, Run
from solvers.errors import Unsupported
from solvers.interface import Search, Solver, TaskName, prepare_to_list, refusal
from solvers.problem import Problem, Solution

WELL_INSIDE_TIME = 0.5  # of the limit. A shared machine can slow one run by nearly a factor of two
WELL_INSIDE_MEMORY = 0.8

Claim: TypeAlias = int | float  # a finished run's answer, in the form in which backends must agree on it
Cells: TypeAlias = Mapping[str, Sequence[Run]]  # each backend's runs on one instance


@dataclass(frozen=True)
class Settled:
    """What is known of an instance whose answer is not in doubt."""

    solvable: bool
    count: int | None = None
    objective: int | None = None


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
    improves: ClassVar[bool] = False  # whether each solution is better than the last, so that the best is kept
    compared: ClassVar[str]  # what two answers that agree have in common, as the report words it

    limit: int | None = None  # the search stops at this many solutions

    # Running

    @property
    def ability(self) -> TaskName:
        """What a backend must have among its `tasks`."""
        return self.name

    def require_fit(self, problem: Problem, label: str) -> None:  # noqa: B027
        """Raise InputError if the question makes no sense for this problem."""

    def prepare(self, solver: Solver, problem: Problem) -> Search:
        return prepare_to_list(solver, problem)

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
        search = self.prepare(solver, problem)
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
    def answer_of(self, run: Run) -> Claim:
        """The answer of a run that finished."""

    @abstractmethod
    def published_answer(self, case: Case) -> Claim | None:
        """The answer that follows from what is published, if anything is."""

    @abstractmethod
    def published_figure(self, case: Case) -> int | None:
        """The published number that it follows from."""

    @abstractmethod
    def settle(self, answer: Claim) -> Settled:
        """What an answer says of the instance."""

    @abstractmethod
    def phrase(self, answer: Claim) -> str:
        """An answer, as one side of a disagreement."""

    @abstractmethod
    def refutations(self, case: Case, cells: Cells, audits: Mapping[str, Audit]) -> Iterator[tuple[str, str]]:
        """Each backend whose claim a known solution proves false, with a sentence that says so."""

    @abstractmethod
    def false_claim(self, run: Run, objective: int | None) -> str | None:
        """In words, any claim of the run that one valid solution, with this objective, would prove false."""

    def against_published(self, case: Case, cells: Cells) -> str | None:
        """A sentence, if a valid solution proves the published answer false."""
        return None

    # Ranking

    def outdoes(self, own: Sequence[Run], rival: Sequence[Run], memory_limit: int | None) -> bool:
        """Whether one backend's runs on an instance have a better result than another's, and not by luck.

        That comes before time. Here it means finishing well inside a limit that the rival passed.
        """
        failure = next((run for run in rival if not run.finished), None)
        if failure is None or not all(run.finished for run in own):
            return False
        if failure.status == "memory" and memory_limit:
            return max(run.peak_memory_bytes or 0 for run in own) <= WELL_INSIDE_MEMORY * memory_limit
        if failure.status in ("timeout", "skipped") and failure.timeout:
            rivals_best = min([failure.timeout, *(run.seconds for run in rival if run.finished)])
            return max(run.seconds for run in own) <= WELL_INSIDE_TIME * rivals_best
        return True

    def gets_closer(self, own: Sequence[Run], rival: Sequence[Run]) -> bool:
        """Whether its best solution is better than the rival's, and not by luck. That comes next, still before time."""
        return False

    def lead_in_words(self, instances: int) -> str:
        """The margin of a backend that outdoes another on this many instances."""
        return f"{instances:,} more solved"
