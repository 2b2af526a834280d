"""From a backend to its mark, and the tests that a function, a script or a program gets."""

import re
from contextlib import suppress
from functools import partial

from experiments.analysis.verdict import Finding
from experiments.isolation.backend import Backend
from experiments.isolation.channel import Failure
from experiments.isolation.pool import Pool
from experiments.isolation.worker import Limits
from experiments.teaching.check import altered, hints
from experiments.teaching.check.attempts import Attempt, Entry, attempt_of, find_entry
from experiments.teaching.check.diagnosis import example, fault_in
from experiments.teaching.check.marking import Fails, Mark, Marker, covered
from experiments.teaching.check.patience import patient_answers
from experiments.teaching.check.solver_classes import SolverMarker
from experiments.teaching.check.trials import Assignment, Trial
from solvers import Problem, Queens
from solvers.errors import NOT_INSTALLED
from solvers.problem import Solution
from solvers.registry import PYTHON
from solvers.submissions.python_syntax import with_size_as_input

OPTIONAL_SECONDS = 2.0
COMPILING_SECONDS = 60.0
_LOADING_SECONDS = 3.0

_KINDS = {"count": "a count", "all": "all the solutions", "one": "one solution", "exists": "a truth value"}


def mark_of(backend: Backend, limits: Limits, assignment: Assignment) -> Mark:
    """Put one solver through the trials of an assignment, each in a child process and under `limits`.

    The mark tells of the first trial that it fails. A crash or a timeout is told there, and is not raised.
    """
    with _pool_for(backend, limits) as pool:
        try:
            return _marker(pool, backend, limits, assignment).marked()
        except Fails as fails:
            mark = Mark(backend.label)
            fails.write_in(mark)
            return mark


def _pool_for(backend: Backend, limits: Limits) -> Pool:
    least_load = COMPILING_SECONDS if backend.spec and backend.spec.is_compiled else _LOADING_SECONDS
    return Pool("nothing", warm_outsiders=False, timeout=limits.seconds, least_load=least_load)


def _marker(pool: Pool, backend: Backend, limits: Limits, assignment: Assignment) -> Marker:
    question = partial(find_entry, puzzle=assignment.puzzle)
    try:
        entries: list[Entry] = list(patient_answers(pool, backend, [question], limits, like=None))
    except Failure as failure:
        if failure.status == "timeout" or "EOFError" in failure.message:  # it began to search, or to read input
            raise Fails(None, failure, hints.RUNS_ON_IMPORT) from None
        if failure.message.startswith(NOT_INSTALLED):
            failure = Failure("error", f"an import fails{failure.message.removeprefix(NOT_INSTALLED)}")
        raise Fails(None, failure) from None
    if entries:
        return SubmissionMarker(pool, backend, limits, assignment, entries[0])
    return SolverMarker(pool, backend, limits, assignment)


class _IsFixed(Exception):
    """The solver has turned out to take no input."""

    def __init__(self, attempt: Attempt) -> None:
        self.attempt = attempt


class SubmissionMarker(Marker):
    """Marks a function, a script or a program on one puzzle, all of whose instances it must answer."""

    def __init__(self, pool: Pool, backend: Backend, limits: Limits, assignment: Assignment, entry: Entry) -> None:
        super().__init__(pool, backend, limits, assignment)
        self._entry = entry
        self._tours: list[Solution] = []
        is_script = entry.source and not (backend.spec and backend.spec.is_compiled)
        self._subject = entry.function or ("the whole file, as a script" if is_script else "the program")
        self._is_described = False
        self._passes_probe = False
        self._is_slow = False
        self._right: list[Attempt] = []

    def run(self) -> None:
        entry = self._entry
        try:
            if entry.obstacle:
                raise Fails(None, Failure("error", entry.obstacle))
            self.mark.function = entry.function or None
            self.mark.called = self._subject
            self._run_trials()
        except Fails as fails:
            needs_own_size = entry.puzzle == "knights-tour" and entry.takes_input and entry.driver is not None
            if needs_own_size and self._passes_resized(f"{entry.function} needs the size that is fixed in the file"):
                return
            if entry.seems_for or all(attempt.kind in ("silent", "unreadable") for attempt in self._right):
                self.passes = 0  # Saying nothing is right where there is no solution, but alone it earns nothing.
            if entry.seems_for:
                self.mark.function = None
                self.mark.called = None
                advice = (
                    f"it does not solve queens, and looks meant for another puzzle: pass --problem {entry.seems_for}"
                )
                raise Fails(None, Failure("error", advice)) from None
            if self.passes and self.assignment.is_scored:  # A table that stops short has earned a score too.
                self._look_for_answers()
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
        trials = self.assignment.trials(puzzle)
        if not self._entry.takes_input:
            return self._run_own_instance(trials)
        probe = self._probe() if puzzle == "queens" else None
        try:
            if probe and probe.is_fixed:
                raise _IsFixed(probe)
            passed = self.passing(trials, self._tries)
        except _IsFixed as fixed:
            return self._judge_fixed(fixed.attempt, trials)
        self.mark.checked = covered(passed)
        self._look_at_moves(passed)
        self.keeps_no_state(passed)
        if probe and (probe.kind == "count" or (probe.kind == "all" and not probe.is_printed)):
            self.try_empty_board()
        self.time(passed, "solve" if self.expected == "one" else "count")
        self._look_for_answers()
        return None

    def _tries(self, trial: Trial) -> bool:
        attempt = None if self._is_slow and trial.is_optional else self._attempt(trial)
        if attempt is None:
            self._is_slow = True
            return False
        if attempt.is_fixed:
            raise _IsFixed(attempt)
        return self._passes(trial, attempt)

    def _probe(self) -> Attempt | None:
        """Learn which kind of answer it gives, from a board with ten solutions.

        If it fails here the result is None, and the trials go on to find the smallest board on which it fails.
        """
        try:
            probe = self._first_attempt(hints.PROBE)
        except Failure as failure:
            self.timeouts += failure.status in ("timeout", "memory")
            return None
        self.expected = probe.kind if probe.kind in _KINDS else None
        self._describe(probe)
        self._passes_probe = not probe.is_fixed and not fault_in(probe)
        return probe

    def _first_attempt(self, problem: Problem) -> Attempt:
        [attempt] = self.attempts([problem])
        if attempt.kind == "count" and self.assignment.task in ("solve", "enumerate"):
            self.expected = "all"  # it may print the boards that it counts
            [attempt] = self.attempts([problem])
        return attempt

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
        given = trial if self._entry.takes_input else None
        if re.search("NameError: name '(xrange|raw_input)'", failure.message):
            return Fails(given, failure, hints.PYTHON_2)
        return Fails(given, failure)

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
        self._right.append(attempt)
        if self._entry.puzzle == "knights-tour":
            self._tours += [tour for tour in attempt.solutions if len(tour) > 1]
        return True

    def _is_excused(self, trial: Trial) -> bool:
        """LeetCode promises that a Sudoku has a solution."""
        return self._entry.function == "solveSudoku" and not trial.is_added and example(trial.problem) is None

    def _run_own_instance(self, trials: list[Trial]) -> None:
        """For code that takes no input, so that any question gets the same answer."""
        trial = Trial(hints.PROBE, "") if self._entry.puzzle == "queens" else trials[0]
        try:
            attempt = self._first_attempt(trial.problem)
        except Failure as failure:
            why = f"the size that is fixed in it takes over {self.limits.seconds or 0:g} s"
            if failure.status != "timeout" or not self._passes_resized(why):
                raise self._stopped(trial, failure) from None
        else:
            self._judge_fixed(attempt, trials)

    def _passes_resized(self, why: str) -> bool:
        """The textbook's tour has `N = 8`, and takes a minute. A copy that reads N shows whether it is right."""
        source = with_size_as_input(self._entry.source)
        file = self.backend.file
        if not source or not file or file.suffix not in PYTHON or self._entry.puzzle not in ("queens", "knights-tour"):
            return False
        name = f"{file.stem}.py"
        with altered.copy_of(self.backend, name, source + (self._entry.driver or ""), runs=name) as copy:
            mark = mark_of(copy, self.limits, self.assignment)
        if not mark.passed or (self._entry.function and mark.function):  # It must not pass for another function.
            return False
        self.mark = mark
        self.mark.notes.append(f"{why}, so a copy was checked on other sizes")
        return True

    def _judge_fixed(self, attempt: Attempt, trials: list[Trial]) -> None:
        """It passes at most one instance, which is its own."""
        problem = attempt.problem
        trial = Trial(problem, problem.label)
        self._passes(trial, attempt)
        where = f"N = {problem.n}" if isinstance(problem, Queens) else f"its own {problem.name} {problem.label}"
        if self.assignment.added:
            raise Fails(None, Failure("error", "it takes no input, so it cannot be given the added instances"))
        is_asked = any(one.problem == problem for one in trials)
        if self.assignment.sizes and not is_asked:
            raise Fails(None, Failure("error", f"it takes no input, and solves only {where}, which is not in --sizes"))
        self._look_at_moves([trial])
        self.mark.score = 1 / max(1, sum(not one.is_optional for one in trials))
        if self.assignment.sizes and len(trials) > 1:
            raise Fails(None, Failure("error", f"it takes no input, so of the --sizes it solves only {where}"))
        self.mark.checked = [f"only {where}, which is fixed in it"]
        self.mark.ask_for_review(f"it takes no input, so it is checked on {where} alone")
        self._look_for_answers()

    def _look_for_answers(self) -> None:
        """If its answer is written in its file, see whether a copy with that spoilt gives the spoilt answer.

        A test with known counts, or a comment, changes no answer, and so is not taken for a table.
        """
        for attempt, name, text in altered.spoilt(self.backend.file, self._right) if self.backend.file else ():
            problem = attempt.problem
            question = partial(attempt_of, problem=problem, expected=self.expected)
            with (
                altered.copy_of(self.backend, name, text) as copy,
                _pool_for(copy, self.limits) as pool,
                suppress(Failure),
            ):
                [again] = patient_answers(pool, copy, [question], self.limits, like=None)
                if altered.repeats_the_change(attempt, again):
                    self.mark.ask_for_review(f"its answer to {problem.name} {problem.label} is written in {name}")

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
