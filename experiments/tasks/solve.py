"""The task `solve`: find one solution or, with another limit, several."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import perf_counter

from experiments.records import Answer, Audit, Run
from experiments.tasks.tally import Tally
from experiments.tasks.task import Claim, Settled, Task
from experiments.units import plural
from solvers.errors import Unshown
from solvers.interface import Search, TaskName, taking
from solvers.problem import Solution

UNSHOWN = "unshown"  # among a run's statistics: its solution was never seen, so it proves nothing


@dataclass(frozen=True)
class Solve(Tally):
    """Backends must agree on whether there is a solution. The answer is 1 if so, and 0 if not."""

    name = "solve"
    title = "first solution"
    shows_solutions = True
    compared = "existence"

    limit: int | None = 1
    takes_word: bool = False  # whether a backend may say that there is a solution, and not show it

    @property
    def ability(self) -> TaskName:
        return "solve" if self.limit == 1 else "enumerate"

    def search(self, search: Search, on_solution: Callable[[Solution], None]) -> tuple[int, float]:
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
                if not self.takes_word:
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
