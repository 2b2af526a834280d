"""Marking a function, a script or a program, whose kind of answer has first to be learnt."""

import re

from experiments.analysis.verdict import Finding
from experiments.isolation.backend import Backend
from experiments.isolation.channel import Failure
from experiments.isolation.pool import Pool
from experiments.isolation.worker import Limits
from experiments.teaching.check import slips
from experiments.teaching.check.attempt import Attempt
from experiments.teaching.check.diagnosis import example, fault_in
from experiments.teaching.check.entry import Entry
from experiments.teaching.check.marking import Fails, Marker, covered
from experiments.teaching.check.moves import unlisted_moves, unused_moves
from experiments.teaching.check.trials import Assignment, Trial
from solvers import Queens
from solvers.problem import Solution

OPTIONAL_SECONDS = 2.0

_KINDS = {"count": "a count", "all": "all the solutions", "one": "one solution", "exists": "a truth value"}


class SubmissionMarker(Marker):
    """Tries it on one puzzle, all of whose instances it must answer."""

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
                fails.hints = [slips.ONE_SQUARE]
            if entry.puzzle == "knights-tour" and fails.trial and (missing := unlisted_moves(entry.source)):
                fails.hints = [slips.missing_move(missing[0])]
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
        """A board with ten solutions shows which kind of answer it gives. A failure is left for the smallest trial."""
        try:
            [probe] = self.attempts([slips.PROBE])
            if probe.kind == "count" and self.assignment.task in ("solve", "enumerate"):
                self.expected = "all"  # it may print the boards that it counts
                [probe] = self.attempts([slips.PROBE])
        except Failure:
            return None
        self.expected = probe.kind if probe.kind in _KINDS else None
        self._describe(probe)
        self._passes_probe = not probe.is_fixed and not fault_in(probe)
        return probe

    def _attempt(self, trial: Trial) -> Attempt | None:
        """None if it is too slow for an optional trial."""
        seconds = min(OPTIONAL_SECONDS, self.limits.seconds or OPTIONAL_SECONDS) if trial.is_optional else None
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
            return Fails(None, Failure("error", f"it {failure.message}".replace("it it ", "it ", 1)))
        if not self._entry.takes_input:
            return Fails(None, failure, *[slips.SLOW_SCRIPT] * (failure.status == "timeout"))
        is_python_2 = bool(re.search("NameError: name '(xrange|raw_input)'", failure.message))
        return Fails(trial, failure, *[slips.PYTHON_2] * is_python_2)

    def _passes(self, trial: Trial, attempt: Attempt) -> bool:
        self._describe(attempt)
        try:
            self.judge(trial, attempt)
        except Fails:
            if not self._is_excused(trial):
                raise
            if slips.PROMISED_A_SOLUTION not in self.mark.notes:
                self.mark.notes.append(slips.PROMISED_A_SOLUTION)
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
        unused = unused_moves(self._tours)
        for move in unlisted_moves(self._entry.source):
            if move in unused or move[::-1] in unused:
                finding = Finding(f"its tours are valid, but its knight cannot make the move {move}")
                raise Fails(passed[-1], finding)
        if unused and len(self._tours) > 1:
            self.mark.notes.append(f"none of its tours makes the move {unused[0]}: check that all eight are there")
