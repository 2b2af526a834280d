"""Marking a Solver class, which says for itself what it supports."""

from experiments.isolation.channel import Failure
from experiments.tasks import TASKS, Solve
from experiments.teaching.check import models
from experiments.teaching.check.diagnosis import example
from experiments.teaching.check.marking import Fails, Marker, covered
from experiments.teaching.check.trials import TOUR_SIZES, Assignment, Trial, variants
from experiments.units import plural
from solvers import KnightsTour, Model, Problem, Queens


class SolverMarker(Marker):
    """Tries it on each puzzle that it takes on, or on the one that was named."""

    def run(self) -> None:
        assignment = self.assignment
        first = assignment.puzzle or "queens"
        passed = [trial for trial in self._trials(assignment, first) if self._passes(trial)]
        self.mark.checked = covered(passed)
        solves_queens = bool(passed) and first == "queens"
        small = [Trial(one, one.label) for one in variants() if assignment.puzzle in (None, one.name)]
        others = [trial.problem for trial in small if self._passes_other(trial, solves_queens)]
        if any(isinstance(problem, Model) for problem in others):
            self._passes_random_models()
        elif not assignment.puzzle and not self.backend.capabilities.trusted:
            others += self._passes_other_puzzles(solves_queens)
        if not passed and not others and any(assignment.sizes or [1]):
            raise Fails(None, Failure("error", "it takes on none of the test problems"))
        self.expected = "one" if assignment.task == "solve" or first == "knights-tour" else None
        self.keeps_no_state([trial for trial in passed if not trial.is_added])
        if solves_queens or assignment.sizes == [0]:
            self.try_empty_board()
        abilities = self.pool.describe(self.backend)["tasks"]
        self.time(passed, next((name for name in abilities if name in TASKS), Solve.name))

    def _trials(self, assignment: Assignment, puzzle: str) -> list[Trial]:
        return [trial for trial in assignment.trials(puzzle) if not trial.is_optional]

    def _passes(self, trial: Trial) -> bool:
        """False if the solver does not take this problem on. It must take on those that were added."""
        problem = trial.problem
        has_many = isinstance(problem, KnightsTour) and min(problem.rows, problem.columns) >= TOUR_SIZES[-1]
        has_many |= trial.is_added and not isinstance(problem, Queens)
        task = self.assignment.task
        shows_one = "solve" in self.pool.describe(self.backend)["tasks"]
        if has_many and not shows_one and not trial.is_added:
            return False
        self.expected = "one" if task == "solve" or (has_many and shows_one and not task) else None
        try:
            [attempt] = self.attempts([problem])
        except Failure as failure:
            if failure.status == "unsupported" and not trial.is_added:
                return False
            if failure.status == "gave-up" and example(problem) is None:
                return False
            raise Fails(trial, failure) from None
        self.judge(trial, attempt)
        return True

    def _passes_other(self, trial: Trial, solves_queens: bool) -> bool:
        """An N-Queens solver whose `supports` says yes too readily gets a note."""
        try:
            return self._passes(trial)
        except Fails as fails:
            problem = trial.problem
            if not solves_queens or not (isinstance(problem, Queens) or isinstance(fails.cause, Failure)):
                raise
            if not self.mark.notes:
                text = f"supports() accepts {problem.name} {problem.label}, but should not: {fails.finding.text}"
                self.mark.notes.append(text)
            return False

    def _passes_other_puzzles(self, solves_queens: bool) -> list[Problem]:
        """The small variants cannot fail a solver that takes only 9x9 grids, or only square boards."""
        problems = []
        for puzzle in ("sudoku", "word-search", "knights-tour"):
            trials = self._trials(Assignment(), puzzle)
            passed = [trial for trial in trials if self._passes_other(trial, solves_queens)]
            self.mark.checked += covered(passed)
            problems += [trial.problem for trial in passed]
        return problems

    def _passes_random_models(self) -> None:
        if failed := models.first_failure(self.pool, self.backend, self.limits):
            raise Fails(Trial(failed.trial.model, f"random {failed.trial.seed}"), failed.cause)
        self.mark.random_models = models.MODELS
        self.mark.checked.append(plural(models.MODELS, "random model"))
