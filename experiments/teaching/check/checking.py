"""From a backend to its mark: which tests a Solver class gets, and which a function, a script or a program gets."""

import re
from functools import partial

from experiments.analysis.verdict import Finding
from experiments.isolation.asking import answers
from experiments.isolation.backend import Backend
from experiments.isolation.channel import Failure
from experiments.isolation.pool import Pool
from experiments.isolation.worker import Limits
from experiments.tasks import TASKS, Solve
from experiments.teaching.check import hints, random_trials
from experiments.teaching.check.attempts import Attempt, Entry, find_entry
from experiments.teaching.check.diagnosis import example, fault_in
from experiments.teaching.check.marking import Fails, Mark, Marker, covered
from experiments.teaching.check.trials import TOUR_SIZES, Assignment, Trial, variants
from experiments.units import plural
from solvers import KnightsTour, Model, Problem, Queens
from solvers.problem import Solution

OPTIONAL_SECONDS = 2.0

_KINDS = {"count": "a count", "all": "all the solutions", "one": "one solution", "exists": "a truth value"}


def mark_of(pool: Pool, backend: Backend, limits: Limits, assignment: Assignment) -> Mark:
    """Put one solver through the trials of an assignment, each in a child process of `pool` and under `limits`.

    The marking ends at the first trial that it fails. A crash or a timeout is told in the mark, and is not raised.
    """
    mark = Mark(backend.label)
    try:
        marker = _marker(pool, backend, limits, assignment)
        mark = marker.mark
        marker.run()
    except Fails as fails:
        fails.write_in(mark)
    return mark


def _marker(pool: Pool, backend: Backend, limits: Limits, assignment: Assignment) -> Marker:
    question = partial(find_entry, puzzle=assignment.puzzle)
    try:
        entries: list[Entry] = list(answers(pool, backend, [question], limits, like=None))
    except Failure as failure:
        if failure.status == "timeout" or "EOFError" in failure.message:  # it began to search, or to read input
            raise Fails(None, failure, hints.RUNS_ON_IMPORT) from None
        raise Fails(None, failure) from None
    if entries:
        return SubmissionMarker(pool, backend, limits, assignment, entries[0])
    return SolverMarker(pool, backend, limits, assignment)


class SolverMarker(Marker):
    """Marks a Solver class, on each puzzle that it says it supports, or on the one that the assignment names."""

    def run(self) -> None:
        assignment = self.assignment
        first = assignment.puzzle or "queens"
        passed = [trial for trial in self._trials(assignment, first) if self._passes(trial)]
        self.mark.checked = covered(passed)
        solves_queens = bool(passed) and first == "queens"
        small = [Trial(problem, problem.label) for problem in variants() if assignment.puzzle in (None, problem.name)]
        others = [trial.problem for trial in small if self._passes_other(trial, solves_queens)]
        if any(isinstance(problem, Model) for problem in others):
            self._passes_random_models()
        elif not assignment.puzzle and not self.backend.capabilities.trusted:
            others += self._passes_other_puzzles(solves_queens)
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
        if failed := random_trials.first_failure(self.pool, self.backend, self.limits):
            raise Fails(Trial(failed.trial.model, f"random {failed.trial.seed}"), failed.cause)
        self.mark.random_models = random_trials.MODELS
        self.mark.checked.append(plural(random_trials.MODELS, "random model"))


class SubmissionMarker(Marker):
    """Marks a function, a script or a program on one puzzle, all of whose instances it must answer."""

    def __init__(self, pool: Pool, backend: Backend, limits: Limits, assignment: Assignment, entry: Entry) -> None:
        super().__init__(pool, backend, limits, assignment)
        self._entry = entry
        self._tours: list[Solution] = []
        self._subject = entry.function or ("the whole file, as a script" if entry.source else "the program")
        self._is_described = False
        self._passes_probe = False

    def run(self) -> None:
        entry = self._entry
        try:
            if entry.obstacle:
                raise Fails(None, Failure("error", entry.obstacle))
            self.mark.function = entry.function or None
            self.mark.called = self._subject
            self._run_trials()
        except Fails as fails:
            if entry.seems_for:
                self.mark.function = None
                self.mark.called = None
                advice = (
                    f"it does not solve queens, and looks meant for another puzzle: pass --problem {entry.seems_for}"
                )
                raise Fails(None, Failure("error", advice)) from None
            if self._refuses_one_square(fails):
                fails.hints = [hints.ONE_SQUARE]
            if entry.puzzle == "knights-tour" and fails.trial and (missing := hints.unlisted_moves(entry.source)):
                fails.hints = [hints.missing_move(missing[0])]
            raise

    def _refuses_one_square(self, fails: Fails) -> bool:
        """Many solvers turn down every board below 4x4."""
        is_refusal = isinstance(fails.cause, Failure) or fails.finding.text.startswith("it finds no solution")
        return is_refusal and self._passes_probe and fails.trial is not None and fails.trial.problem == Queens(1)

    def _run_trials(self) -> None:
        puzzle = self._entry.puzzle
        probe = self._probe() if puzzle == "queens" else None
        if probe and probe.is_fixed:
            return self._judge_fixed(probe)
        passed = []
        is_slow = False
        for trial in self.assignment.trials(puzzle):
            if is_slow and trial.is_optional:
                continue
            attempt = self._attempt(trial)
            if attempt is None:
                is_slow = True
                continue
            if attempt.is_fixed:
                return self._judge_fixed(attempt)
            if self._passes(trial, attempt):
                passed.append(trial)
        self.mark.checked = covered(passed)
        self._look_at_moves(passed)
        self.keeps_no_state(passed)
        if probe and (probe.kind == "count" or (probe.kind == "all" and not probe.is_printed)):
            self.try_empty_board()
        self.time(passed, "solve" if self.expected == "one" else "count")
        return None

    def _probe(self) -> Attempt | None:
        """Learn which kind of answer it gives, from a board with ten solutions.

        If it fails here the result is None, and the trials go on to find the smallest board on which it fails.
        """
        try:
            [probe] = self.attempts([hints.PROBE])
            if probe.kind == "count" and self.assignment.task in ("solve", "enumerate"):
                self.expected = "all"  # it may print the boards that it counts
                [probe] = self.attempts([hints.PROBE])
        except Failure:
            return None
        self.expected = probe.kind if probe.kind in _KINDS else None
        self._describe(probe)
        self._passes_probe = not probe.is_fixed and not fault_in(probe)
        return probe

    def _attempt(self, trial: Trial) -> Attempt | None:
        """None if it is too slow for an optional trial."""
        seconds = None
        if trial.is_optional:
            seconds = min(OPTIONAL_SECONDS, self.limits.seconds or OPTIONAL_SECONDS)
        try:
            [attempt] = self.attempts([trial.problem], seconds)
        except Failure as failure:
            if failure.status == "timeout" and trial.is_optional:
                self.mark.notes.append(f"{trial.label} takes it over {seconds:g} s, so it is not checked from there on")
                return None
            if self._is_excused(trial):
                return Attempt(trial.problem, "exists")  # so that it is judged, and noted, as any wrong answer is
            raise self._stopped(trial, failure) from None
        return attempt

    def _stopped(self, trial: Trial, failure: Failure) -> Fails:
        if failure.status == "unsupported" or failure.bad_input:
            return Fails(None, Failure("error", f"it {failure.message.removeprefix('it ')}"))
        if not self._entry.takes_input and failure.status == "timeout":
            return Fails(None, failure, hints.SLOW_SCRIPT)
        if not self._entry.takes_input:
            return Fails(None, failure)
        if re.search("NameError: name '(xrange|raw_input)'", failure.message):
            return Fails(trial, failure, hints.PYTHON_2)
        return Fails(trial, failure)

    def _passes(self, trial: Trial, attempt: Attempt) -> bool:
        self._describe(attempt)
        try:
            self.judge(trial, attempt)
        except Fails:
            if not self._is_excused(trial):
                raise
            if hints.PROMISED_A_SOLUTION not in self.mark.notes:
                self.mark.notes.append(hints.PROMISED_A_SOLUTION)
            return False
        if self._entry.puzzle == "knights-tour":
            self._tours += [tour for tour in attempt.solutions if len(tour) > 1]
        return True

    def _is_excused(self, trial: Trial) -> bool:
        """LeetCode promises that a Sudoku has a solution."""
        return self._entry.function == "solveSudoku" and not trial.is_added and example(trial.problem) is None

    def _judge_fixed(self, attempt: Attempt) -> None:
        problem = attempt.problem
        trial = Trial(problem, problem.label)
        self._passes(trial, attempt)
        where = f"N = {problem.n}" if isinstance(problem, Queens) else f"its own {problem.name} {problem.label}"
        if self.assignment.added:
            raise Fails(None, Failure("error", "it takes no input, so it cannot be given the added instances"))
        self._look_at_moves([trial])
        self.mark.checked = [f"only {where}, which is fixed in it"]
        self.mark.notes.append(f"it takes no input, so it is checked on {where} alone")

    def _describe(self, attempt: Attempt) -> None:
        if attempt.kind in _KINDS and not self._is_described:
            verb = "prints" if attempt.is_printed else "gives"
            self.mark.called = f"{self._subject}, which {verb} {_KINDS[attempt.kind]}"
            self._is_described = True

    def _look_at_moves(self, passed: list[Trial]) -> None:
        """A move that it neither lists nor makes is a fault. The source may write a move as (column, row)."""
        if not self._tours:
            return
        unused = hints.unused_moves(self._tours)
        for move in hints.unlisted_moves(self._entry.source):
            if move in unused or move[::-1] in unused:
                finding = Finding(f"its tours are valid, but its knight cannot make the move {move}")
                raise Fails(passed[-1], finding)
        if unused and len(self._tours) > 1:
            self.mark.notes.append(f"none of its tours makes the move {unused[0]}: check that all eight are there")
