"""The tasks `solve` and `count`, whose answers follow from how many solutions there are."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import log10
from reprlib import repr as brief
from time import perf_counter
from typing import Any

from experiments.records import Answer, Audit, Case, Run
from experiments.tasks.task import Cells, Claim, Settled, Task
from experiments.units import plural
from solvers.errors import BadAnswer, Unshown, Unsupported
from solvers.interface import Search, TaskName, expect_many, taking
from solvers.problem import Solution
from solvers.search.general import MOST_DIGITS

UNSHOWN = "unshown"  # among a run's statistics: its solution was never seen, so it proves nothing


@dataclass(frozen=True)
class Tally(Task):
    """A task that is judged by numbers of solutions, whatever the objective."""

    @abstractmethod
    def answer_from(self, solutions: int) -> int:
        """The answer that backends must agree on, if this many solutions were found or published."""

    def answer_of(self, run: Run) -> int:
        return self.answer_from(run.count or run.found or 0)

    def published_answer(self, case: Case) -> int | None:
        return None if case.published is None else self.answer_from(case.published)

    def published_figure(self, case: Case) -> int | None:
        return case.published

    def solutions_shown(self, runs: Sequence[Run], audit: Audit | None) -> int:
        """How many distinct solutions of one backend's are known to have passed the solution checker."""
        if audit is None:
            return 0
        return audit.checked or audit.listed or 0  # format 1 has only `listed`

    def false_claim(self, run: Run, objective: int | None) -> str | None:
        return "no solution" if run.finished and not self.answer_of(run) else None

    def refutations(self, case: Case, cells: Cells, audits: Mapping[str, Audit]) -> Iterator[tuple[str, str]]:
        shown = {backend: self.solutions_shown(runs, audits.get(backend)) for backend, runs in cells.items()}
        if not shown:
            return
        leader = max(shown, key=shown.__getitem__)
        proof = f"{leader} gave {plural(shown[leader], 'distinct valid solution')}"
        for backend, runs in cells.items():
            for answer in (self.answer_of(run) for run in runs if run.finished):
                if answer < self.answer_from(shown[leader]):
                    yield backend, f"{backend} answers {self.phrase(answer)}, but {proof}"


@dataclass(frozen=True)
class Solve(Tally):
    """Backends must agree on whether there is a solution. The answer is 1 if so, and 0 if not."""

    name = "solve"
    title = "first solution"
    shows_solutions = True
    compared = "existence"

    limit: int | None = 1
    accepts_unshown: bool = False  # whether a backend may say that there is a solution, and not show it

    @property
    def ability(self) -> TaskName:
        return "solve" if self.limit == 1 else "enumerate"

    def search(self, search: Search, on_solution: Callable[[Solution], None]) -> tuple[int, float]:
        if self.limit != 1:
            expect_many(search)
        found = 0
        seconds = 0.0
        resumed = perf_counter()
        with taking(search.solutions(), self.limit) as solutions:
            try:
                for solution in solutions:
                    seconds += perf_counter() - resumed
                    on_solution(solution)
                    found += 1
                    resumed = perf_counter()
            except Unshown:
                if not self.accepts_unshown:
                    raise
                search.statistics[UNSHOWN] = 1
                found = 1
            return found, seconds + perf_counter() - resumed

    def in_words(self, answer: Answer) -> str:
        if not answer.found:
            return "no solution"
        found = plural(answer.found, "solution")
        return f"{found} shown" if answer.status == "limit" else f"{found} in all"

    @property
    def listing(self) -> Task:
        return self

    def to_audit(self, finished: Sequence[Run], audited: Sequence[str]) -> list[Run]:
        """Each run has checked its own solution. One more is fetched, from the fastest, for the report's picture."""
        showing = [run for run in finished if UNSHOWN not in run.statistics]
        if audited or not showing:
            return []
        return [min(showing, key=lambda run: run.seconds)]

    def answer_from(self, solutions: int) -> int:
        return min(solutions, 1)

    def settle(self, answer: Claim) -> Settled:
        return Settled(solvable=True) if answer else Settled(solvable=False, count=0)

    def phrase(self, answer: Claim) -> str:
        return "a solution" if answer else "no solution"

    def solutions_shown(self, runs: Sequence[Run], audit: Audit | None) -> int:
        checked = [run for run in runs if run.finished and not run.fault and UNSHOWN not in run.statistics]
        return int(any(map(self.answer_of, checked)))


@dataclass(frozen=True)
class Count(Tally):
    """Backends must agree on the number, and list the same solutions."""

    name = "count"
    shows_solutions = False
    grows_with_size = True
    compares_sets = True
    compared = "counts"

    def search(self, search: Search, on_solution: Callable[[Solution], None]) -> tuple[int, float]:
        began = perf_counter()
        count = search.count() if self.limit is None else search.count(self.limit)
        seconds = perf_counter() - began
        return _whole_number(count), seconds

    def in_words(self, answer: Answer) -> str:
        found = plural(answer.found or 0, "solution")
        return found if answer.status == "complete" else f"at least {found}"

    @property
    def listing(self) -> Task:
        return Solve(limit=None)

    def to_audit(self, finished: Sequence[Run], audited: Sequence[str]) -> list[Run]:
        return [run for run in finished if run.backend not in audited]

    def answer_from(self, solutions: int) -> int:
        return solutions

    def settle(self, answer: Claim) -> Settled:
        return Settled(solvable=answer > 0, count=int(answer))

    def phrase(self, answer: Claim) -> str:
        return f"{answer:,}"


def _whole_number(count: Any) -> int:
    if isinstance(count, bool) or not hasattr(count, "__index__") or count < 0:
        raise BadAnswer(f"its count is {brief(count)}, not a whole number")
    _require_printable(int(count))
    return int(count)


def _require_printable(count: int) -> None:
    """Refuse a huge count before it is sent or stored. Turning it into text would take many seconds, and then fail."""
    if count and (digits := int(log10(count)) + 1) > MOST_DIGITS:
        raise Unsupported(f"has a count of {digits:,} digits, and the limit is {MOST_DIGITS:,}; use --limit")
