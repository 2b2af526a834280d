"""The tests that a Solver class gets: each puzzle that it supports, their variants, and random models."""

from experiments.isolation.channel import Failure
from experiments.tasks import TASKS, Solve
from experiments.teaching.check import random_trials
from experiments.teaching.check.diagnosis import example
from experiments.teaching.check.marking import Fails, Marker, covered
from experiments.teaching.check.trials import TOUR_SIZES, Assignment, Trial, variants
from experiments.units import plural
from solvers import KnightsTour, Model, Problem, Queens


class SolverMarker(Marker):
    """Marks a Solver class, on each puzzle that it says it supports, or on the one that the assignment names."""

    def run(self) -> None:
        assignment = self.assignment
        first = assignment.puzzle or "queens"
        passed = self.passing(self._trials(assignment, first), self._passes)
        self.mark.checked = covered(passed)
        solves_queens = bool(passed) and first == "queens"
        small = [Trial(problem, problem.label) for problem in variants() if assignment.puzzle in (None, problem.name)]
        others = [trial.problem for trial in small if self._passes_other(trial, solves_queens)]
        if any(isinstance(problem, Model) for problem in others):
            self._passes_random_models()
        elif not assignment.puzzle and not self.backend.capabilities.trusted:
            others += self._passes_other_puzzles(solves_queens)
        self.passes += len(others)
        asks_only_for_empty_board = set(assignment.sizes or ()) == {0}
        if not passed and not others and not asks_only_for_empty_board:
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
        """False if the solver does not support the problem.

        Raises Fails if its answer is wrong, or if it refuses an instance that the teacher added.
        """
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
        """As `_passes`, but an N-Queens solver that accepts a problem that it was not written for only gets a note."""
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
        """Run the other puzzles' trials, since a solver of 9x9 grids or square boards refuses the small variants."""
        problems = []
        for puzzle in ("sudoku", "word-search", "knights-tour"):
            trials = self._trials(Assignment(), puzzle)
            passed = [trial for trial in trials if self._passes_other(trial, solves_queens)]
            self.mark.checked += covered(passed)
            problems += [trial.problem for trial in passed]
        return problems

    def _passes_random_models(self) -> None:
        outcome = random_trials.first_failure(self.pool, self.backend, self.limits)
        if isinstance(outcome, random_trials.Failed):
            raise Fails(Trial(outcome.trial.model, f"random {outcome.trial.seed}"), outcome.cause)
        self.mark.random_models = outcome
        self.mark.checked.append(plural(outcome, "random model"))
        if refused := random_trials.MODELS - outcome:
            self.mark.notes.append(f"it gives no answer on the other {plural(refused, 'random model')}")
