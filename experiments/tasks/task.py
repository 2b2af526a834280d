"""What every task says: how it is run, checked, judged and ranked."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any, ClassVar, NamedTuple, Self, TypeAlias

from experiments.records import Answer, Audit, Case, Run
from solvers.errors import Unsupported
from solvers.interface import Search, Solver, TaskName, prepare_to_list, refusal
from solvers.problem import Problem, Solution

# A run is well inside a limit if it used at most this share of it. The share of time is small, because a shared
# machine can slow one run by nearly a factor of two.
WELL_INSIDE_TIME = 0.5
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
    """The result of one pass of a task."""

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
    title: ClassVar[str] = ""  # added to the titles of its sections in a report
    shows_solutions: ClassVar[bool]
    grows_with_size: ClassVar[bool] = False  # whether it always takes longer on a problem that is harder with size
    compares_sets: ClassVar[bool] = False  # whether backends must list the same solutions, and as many as they count
    improves: ClassVar[bool] = False  # whether each solution is better than the last, so that the best is kept
    compared: ClassVar[str]  # what two answers that agree have in common, as the report words it
    answer_columns: ClassVar[tuple[str, ...]] = ("solutions",)  # what a table shows of each instance's answer
    answer_prefix: ClassVar[str] = "solutions: "  # goes before an answer that is shown with no heading
    example_title: ClassVar[str] = "One solution of"  # goes before the instance whose solution a report shows
    ranking_note: ClassVar[str] = ""  # what a reader of the winners must know about this task

    limit: int | None = None  # the search stops at this many solutions

    # Running

    @property
    def ability(self) -> TaskName:
        """What a backend must have among its `tasks`."""
        return self.name

    def require_fit(self, problem: Problem, label: str) -> None:  # noqa: B027
        """Raise InputError if the question makes no sense for this problem."""

    def note_on(self, problem: Problem) -> str | None:
        """What the user should be told before this task is run on the problem, if anything."""
        if problem.sense is None:
            return None
        return "the objective is ignored: every solution of the constraints counts, not only the best"

    def with_limit(self, limit: int | None) -> Self:
        """The same task, stopping at this many solutions. Raises InputError if the task cannot stop so."""
        return replace(self, limit=limit)

    def prepare(self, solver: Solver, problem: Problem) -> Search:
        return prepare_to_list(solver, problem)

    def require_support(self, solver: Solver, problem: Problem) -> None:
        """Raise Unsupported if the solver cannot do this task on the problem."""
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
        """The task whose solutions the audit gives to the solution checker."""

    @abstractmethod
    def to_audit(self, finished: Sequence[Run], audited: Sequence[str]) -> list[Run]:
        """Of each backend's first run, those whose backend must still be audited."""

    def flaw_in(self, problem: Problem, solution: Solution, is_repeat: bool) -> str | None:
        """Why a valid solution should not have been given, as a clause to follow it. None if it is in order."""
        return "which it has given before" if is_repeat else None

    # Judging

    def objective_reached(self, problem: Problem, solutions: Sequence[Solution]) -> int | None:
        """The objective that a pass with these solutions reports, if this task has one."""
        return None

    @abstractmethod
    def answer_of(self, run: Run) -> Claim:
        """The answer of a run that finished."""

    def is_same(self, answer: Claim, other: Claim) -> bool:
        """Whether two answers agree."""
        return answer == other

    @abstractmethod
    def published_answer(self, case: Case) -> Claim | None:
        """The answer that follows from what is published, if anything is."""

    @abstractmethod
    def published_figure(self, case: Case) -> int | None:
        """The published number from which `published_answer` follows."""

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

        A ranking looks at this before it looks at time. Here it means finishing well inside a limit that the rival hit.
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
        """Whether its best solution is better than the rival's, and not by luck. This too counts before time."""
        return False

    # Reporting

    def settled_in_words(self, solvable: bool | None, count: int | None, objective: int | None) -> str:
        """What is known of an instance's answer, for a table. It is "?" if nothing is."""
        if count is not None:
            return f"{count:,}"
        return "some" if solvable else "?"

    def sort_key(self, count: int | None, best_objective: int | None) -> int | None:
        """The number by which a table sorts an instance's answer."""
        return count

    def answer_for_diff(self, run: Run) -> int | str:
        """The answer of a run that finished, as `cpbench diff` compares and prints it."""
        return "a solution" if run.count is None else run.count
