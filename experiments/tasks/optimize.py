"""The task `optimize`: find the best solution, and prove that there is no better."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn, cast

from experiments.records import Answer, Audit, Case, Run, is_better
from experiments.tasks.count_and_solve import Solve
from experiments.tasks.task import WELL_INSIDE_TIME, Cells, Claim, Outcome, Settled, Task
from solvers.errors import InputError
from solvers.interface import Search, Solver
from solvers.problem import Problem, Sense, Solution
from solvers.unread import FLOAT_TOLERANCE

_NO_SOLUTION = math.inf  # stands for the answer that there is no solution, since no objective equals it


@dataclass(frozen=True)
class Optimize(Task):
    """Proved optima must be equal, and no valid solution may be better than an optimum or a bound."""

    name = "optimize"
    title = "optimisation"
    shows_solutions = True
    improves = True
    compared = "optima"
    answer_columns = ("objective", "bound", "gap")
    answer_prefix = ""
    example_title = "The best solution found for"
    ranking_note = "When optimising, solved means proved optimal, and a better objective also counts before speed."

    # Running

    def require_fit(self, problem: Problem, label: str) -> None:
        if problem.sense is None:
            raise InputError(f"{problem.name} {label} has no objective to optimize; give it one, or set another task")

    def note_on(self, problem: Problem) -> None:
        return None

    def with_limit(self, limit: int | None) -> NoReturn:
        raise InputError(f"--all and --limit ignore the objective, so they cannot go with --task {self.name}")

    def prepare(self, solver: Solver, problem: Problem) -> Search:
        return solver.prepare_to_optimize(problem)

    def search(self, search: Search, on_solution: Callable[[Solution], None]) -> tuple[int, float]:
        return Solve(limit=None).search(search, on_solution)

    def fields_of(self, outcome: Outcome) -> dict[str, Any]:
        """The improvements are not all the solutions, so there is a count only if there were none."""
        return super().fields_of(outcome) | {"count": None if outcome.found else 0}

    def in_words(self, answer: Answer) -> str:
        return self.phrase(self.answer_of(answer))

    # Checking

    @property
    def listing(self) -> Task:
        return self

    def to_audit(self, finished: Sequence[Run], audited: Sequence[str]) -> list[Run]:
        """None, since each run has checked all its own solutions."""
        return []

    def flaw_in(self, problem: Problem, solution: Solution, is_repeat: bool) -> str | None:
        """A solution may come again, since its hidden variables may now give it a better objective."""
        return "whose objective is undefined" if problem.objective_of(solution) is None else None

    # Judging

    def objective_reached(self, problem: Problem, solutions: Sequence[Solution]) -> int | None:
        return problem.objective_of(solutions[-1]) if solutions else None

    def answer_of(self, run: Answer) -> Claim:
        return _NO_SOLUTION if run.objective is None else run.objective

    def is_same(self, answer: Claim, other: Claim) -> bool:
        """Only a file that we cannot read has a float objective."""
        if isinstance(answer, float) or isinstance(other, float):
            return math.isclose(answer, other, rel_tol=FLOAT_TOLERANCE, abs_tol=FLOAT_TOLERANCE)
        return answer == other

    def _beats(self, objective: int | None, other: int | None, sense: Sense | None) -> bool:
        if objective is not None and other is not None and self.is_same(objective, other):
            return False
        return is_better(objective, other, sense)

    def published_answer(self, case: Case) -> int | None:
        return case.published_objective

    def published_figure(self, case: Case) -> int | None:
        return case.published_objective

    def settle(self, answer: Claim) -> Settled:
        if answer == _NO_SOLUTION:
            return Settled(solvable=False, count=0)
        return Settled(solvable=True, objective=cast(int, answer))

    def phrase(self, answer: Claim) -> str:
        return "no solution" if answer == _NO_SOLUTION else f"the optimum {answer:,}"

    def refutations(self, case: Case, cells: Cells, audits: Mapping[str, Audit]) -> Iterator[tuple[str, str]]:
        runs = [run for cell in cells.values() for run in cell]
        reached = []  # objectives that some solution is known to have, each with how we know
        if best := best_run(runs):
            reached.append((best.objective, _evidence(best)))
        if case.published_objective is not None:
            published = f"the published optimum is {case.published_objective:,} ({case.published_source})"
            reached.append((case.published_objective, published))
        for objective, proof in reached:
            for run in runs:
                if claim := self.false_claim(run, objective):
                    yield run.backend, f"{run.backend} claims {claim}, but {proof}"

    def false_claim(self, run: Run, objective: int | None) -> str | None:
        if run.finished and self._beats(objective, run.objective, run.sense):
            return self.in_words(run)
        if run.bound is not None and self._beats(objective, run.bound, run.sense):
            return f"the bound {run.bound:,}"
        return None

    def against_published(self, case: Case, cells: Cells) -> str | None:
        best = best_run([run for cell in cells.values() for run in cell])
        published = case.published_objective
        if best is None or published is None or not is_better(best.objective, published, best.sense):
            return None
        beaten = f"better than the published optimum {published:,} ({case.published_source})"
        return f"{_evidence(best)}, {beaten}: that figure or the model is wrong"

    # Ranking

    def gets_closer(self, own: Sequence[Run], rival: Sequence[Run]) -> bool:
        """Well inside the time limit, each of its runs had a better solution than the rival ever found."""
        if any(run.status == "skipped" for run in rival):  # it was not tried
            return False
        rivals_best = best_run(rival)
        to_beat = rivals_best.objective if rivals_best else None
        return all(is_better(_early_objective(run), to_beat, run.sense) for run in own)

    # Reporting

    def settled_in_words(self, solvable: bool | None, count: int | None, objective: int | None) -> str:
        if objective is not None:
            return f"optimum {objective:,}"
        if solvable is False:
            return "no solution"
        return super().settled_in_words(solvable, count, objective)

    def sort_key(self, count: int | None, best_objective: int | None) -> int | None:
        return best_objective

    def answer_for_diff(self, run: Run) -> str:
        return "no solution" if run.objective is None else f"optimum {run.objective}"


def best_run(runs: Sequence[Run]) -> Run | None:
    """The first with the best objective, if any found a solution. Only valid solutions give a run its objective."""
    best = None
    for run in runs:
        if is_better(run.objective, best.objective if best else None, run.sense):
            best = run
    return best


def _evidence(run: Run) -> str:
    return f"{run.backend} gave a valid solution with the objective {run.objective:,}"


def _early_objective(run: Run) -> int | None:
    early = WELL_INSIDE_TIME * (run.timeout or math.inf)
    objectives = [objective for seconds, objective in run.improvements or () if seconds <= early]
    return objectives[-1] if objectives else None
