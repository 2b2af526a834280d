"""A solver's mark, and the tests that every kind of solver gets."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal, TypeAlias

from experiments.analysis.verdict import Finding
from experiments.isolation.asking import answers
from experiments.isolation.backend import Backend
from experiments.isolation.channel import Failure
from experiments.isolation.pool import Pool
from experiments.isolation.worker import Limits
from experiments.records import Run
from experiments.running.timing import measure
from experiments.teaching.check import hints
from experiments.teaching.check.attempts import Attempt, attempt_of, has_flat_times
from experiments.teaching.check.diagnosis import LARGEST_SIZE, fault_in
from experiments.teaching.check.patience import patient_answers
from experiments.teaching.check.trials import Assignment, Trial, single_blanks
from solvers import Problem, Queens, Sudoku
from solvers.interface import TaskName
from solvers.submissions.questions import Kind

Result: TypeAlias = Literal["pass", "review", "wrong", "error", "timeout", "memory"]

TIMED_SIZES = 3  # A solver is timed on this many of the largest boards.
REPEATED_TRIALS = 6  # This many of the first trials are run again, all in one process.
MOST_TIMEOUTS = 3  # After this many, the instances that are left count as failed, and are not tried.
_LONGEST_REASON = 500  # characters
_LONGEST_EVIDENCE = 10_000
_QUICK_SECONDS = 0.02  # A solver that is quicker than this on the largest board may not be searching at all.


@dataclass
class Mark:
    """How one solver did. These are the fields of `check --json`."""

    backend: str
    status: Result = "pass"
    problem: str | None = None  # with `instance`, the smallest input that fails
    instance: str | None = None
    reason: str | None = None
    evidence: str | None = None  # a board or a traceback
    hints: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    random_models: int = 0  # how many it passed, if it takes models
    timings: list[dict[str, float]] = field(default_factory=list)
    function: str | None = None  # the one that was chosen in its file
    called: str | None = None  # that function, the script or the program, with the kind of answer that it gives
    checked: list[str] = field(default_factory=list)  # what a pass covers
    student: str = ""
    score: float = 0.0  # the share of the instances passed
    review: list[str] = field(default_factory=list)  # the notes that a teacher should act on before giving the marks

    @property
    def passed(self) -> bool:
        """Whether no answer was found wrong, although a teacher may still have to look at how it got them."""
        return self.status in ("pass", "review")

    def ask_for_review(self, note: str) -> None:
        """A failure stays a failure."""
        self.status = "review" if self.passed else self.status
        self.notes.append(note)
        self.review.append(note)


class Fails(Exception):
    """A trial that the solver fails. `trial` is None if it could not be tried at all."""

    def __init__(self, trial: Trial | None, cause: Finding | Failure, *advice: str) -> None:
        self.trial = trial
        self.cause = cause
        self.hints = list(advice)
        self.finding = cause if isinstance(cause, Finding) else Finding.of_message("", cause.message)

    def write_in(self, mark: Mark) -> None:
        """Fill in the fields that tell of a failure."""
        mark.status = "wrong" if isinstance(self.cause, Finding) else "error"
        if isinstance(self.cause, Failure) and self.cause.status in ("timeout", "memory"):
            mark.status = self.cause.status
        mark.reason = self.finding.text[:_LONGEST_REASON]
        mark.evidence = self.finding.evidence and self.finding.evidence[-_LONGEST_EVIDENCE:]
        mark.hints = self.hints
        mark.checked = []
        if self.trial:
            mark.problem = self.trial.problem.name
            mark.instance = self.trial.label


class Marker:
    """The tests that every solver gets. A subclass says in `run` which of them, and on what."""

    def __init__(self, pool: Pool, backend: Backend, limits: Limits, assignment: Assignment) -> None:
        self.pool = pool
        self.backend = backend
        self.limits = limits
        self.assignment = assignment
        self.mark = Mark(backend.label)
        self.expected: Kind | None = None
        self.passes = 0
        self.failures: list[Fails] = []
        self.timeouts = 0

    def run(self) -> None:
        """Fill in `mark`, or raise Fails."""
        raise NotImplementedError

    def marked(self) -> Mark:
        """Its mark. A fault that no single instance shows, such as state that is left over, counts as one instance."""
        try:
            self.run()
        except Fails as fails:
            fails.write_in(self.mark)
            self.failures = self.failures or [fails]
        tried = self.passes + len(self.failures)
        self.mark.score = round(self.mark.score or (self.passes / tried if tried else 1.0), 4)
        return self.mark

    def passing(self, trials: Sequence[Trial], passes: Callable[[Trial], bool]) -> list[Trial]:
        """The trials that it `passes`, which is False for one that does not count. Raises Fails for the first it fails.

        If the assignment is scored, the others are tried before that.
        """
        passed = []
        for trial in trials:
            if self.failures and (not self.assignment.is_scored or self.timeouts >= MOST_TIMEOUTS):
                self.failures += [] if trial.is_optional else self.failures[:1]
                continue
            try:
                if passes(trial):
                    passed.append(trial)
                    self.passes += 1
            except Fails as fails:
                if fails.trial is None and not self.passes and not self.failures:  # it cannot be tried at all
                    raise
                self.failures.append(fails)
                self.timeouts += isinstance(fails.cause, Failure) and fails.cause.status in ("timeout", "memory")
        if self.failures and self.assignment.is_scored and self.timeouts >= MOST_TIMEOUTS:
            self.mark.notes.append(f"after it passed a limit {MOST_TIMEOUTS} times, any instances left count as failed")
        if self.failures:
            raise self.failures[0]
        return passed

    def attempts(self, problems: list[Problem], seconds: float | None = None) -> Iterator[Attempt]:
        """The solver's answers to `problems`, from one new process, with `seconds` for each or else the usual limit.

        Raises Failure if it crashes, refuses one or passes a limit.
        """
        questions = [partial(attempt_of, problem=problem, expected=self.expected) for problem in problems]
        if seconds:
            return answers(self.pool, self.backend, questions, replace(self.limits, seconds=seconds), like=problems[0])
        return patient_answers(self.pool, self.backend, questions, self.limits, like=problems[0])

    def judge(self, trial: Trial, attempt: Attempt) -> None:
        """Raise Fails, with the hints that fit, unless the answer is right."""
        problem = trial.problem
        is_tally = attempt.kind == "all" or attempt.count is not None
        if is_tally and isinstance(problem, Queens) and problem.n > LARGEST_SIZE:
            raise Fails(None, Failure("error", f"a count can be checked up to N={LARGEST_SIZE}, not at N={problem.n}"))
        fault = fault_in(attempt, self.assignment.task)
        if fault is None:
            return
        if attempt.kind in ("silent", "unreadable"):
            failure = Failure("error", fault.evidence or fault.text)
            raise Fails(trial, failure, *hints.in_attempt(attempt, trial))
        if fault_in(attempt) is None:  # right, but not what the task asks for
            raise Fails(trial, fault)
        raise Fails(trial, fault, *self._hints(trial, attempt))

    def _hints(self, trial: Trial, attempt: Attempt) -> list[str]:
        if self.failures:  # only the first failure is told
            return []
        if isinstance(trial.problem, Sudoku) and not attempt.is_fixed and not trial.is_added:
            return self._sudoku_hints(trial, attempt)
        if not isinstance(trial.problem, Queens) or attempt.is_fixed:
            return hints.in_attempt(attempt, trial)
        with suppress(Failure):
            return [hint for probe in self.attempts([hints.PROBE]) for hint in hints.in_probe(probe)]
        return []

    def _sudoku_hints(self, trial: Trial, attempt: Attempt) -> list[str]:
        """A trial's own hint is about the search. It fits only a solver that takes the right digit for a lone blank."""
        found = hints.in_attempt(attempt, trial)
        if found not in ([], [trial.hint]):
            return found
        with suppress(Failure):
            for digit, grids in single_blanks().items():
                if any(map(fault_in, list(self.attempts(list(grids))))):
                    return [hints.NO_NINE] if digit == 9 else []
            return found
        return []

    def keeps_no_state(self, passed: Sequence[Trial]) -> None:
        """Run the first few trials that it passed twice each, in one process. Raises Fails if an answer is wrong."""
        trials = []
        for trial in passed[:REPEATED_TRIALS]:
            if not trial.is_optional:
                trials += [trial, trial]
        if not trials or self.backend.capabilities.starts_program:
            return
        done = 0
        try:
            for attempt in self.attempts([trial.problem for trial in trials]):
                if fault := fault_in(attempt, self.assignment.task):
                    text = f"the first call is right, but after other calls {fault.text}"
                    raise Fails(trials[done], Finding(text, fault.evidence), hints.LEFT_OVER)
                done += 1
        except Failure as failure:
            raise Fails(trials[min(done, len(trials) - 1)], failure, hints.LEFT_OVER) from None

    def try_empty_board(self) -> None:
        """Try N=0. No answer, or a count of 0, gets a note. Raises Fails for any other wrong answer."""
        convention = "by convention the empty board has 1 solution"
        try:
            [attempt] = self.attempts([Queens(0)])
        except Failure:
            attempt = Attempt(Queens(0), "silent")
        if attempt.kind in ("silent", "unreadable"):
            self.mark.notes.append(f"it does not answer N=0; {convention}")
        elif not attempt.count and not attempt.solutions:
            self.mark.notes.append(f"it answers 0 for N=0; {convention}")
        elif fault := fault_in(attempt):
            raise Fails(Trial(Queens(0), "0"), fault)

    def time(self, passed: Sequence[Trial], task: TaskName) -> None:
        """Time it beside `sets` on the largest boards of queens."""
        boards = [trial.problem for trial in passed if isinstance(trial.problem, Queens) and not trial.is_added]
        boards = boards[-TIMED_SIZES:]
        is_quick = False
        for board in boards:
            run = Run(problem=board.name, instance=board.label, backend="", status="skipped", task=task)
            own = measure(self.pool, self.backend, board, run, self.limits)
            sets = measure(self.pool, Backend.of("sets"), board, run, self.limits)
            if own.finished and sets.finished:
                self.mark.timings.append({"n": board.n, "seconds": own.seconds, "sets_seconds": sets.seconds})
                is_quick = (own.cpu_seconds or 0) < _QUICK_SECONDS
        capabilities = self.backend.capabilities
        # Starting a program takes longer than these searches do, so its times would always look flat.
        if is_quick and not capabilities.trusted and not capabilities.starts_program:
            self._look_at_growth(boards, task)

    def _look_at_growth(self, boards: Sequence[Problem], task: TaskName) -> None:
        """Times are noisy, so they earn a note but never change the status."""
        question = partial(has_flat_times, boards=boards, task=task)
        with suppress(Failure):
            [is_flat] = answers(self.pool, self.backend, [question], self.limits, like=boards[0])
            if is_flat:
                self.mark.notes.append("its time does not grow with N: it may look its answers up, or use a formula")


def _span(trials: Sequence[Trial]) -> str:
    """The sizes of these boards, as "1..9"."""
    first = trials[0].label.partition("x")[0]
    last = trials[-1].label.partition("x")[0]
    return first if first == last else f"{first}..{last}"


def covered(passed: Sequence[Trial]) -> list[str]:
    """What a pass on these trials of one puzzle covers, in words such as "N = 1..9"."""
    own = [trial for trial in passed if not trial.is_added]
    words = []
    if own:
        puzzle = own[0].problem.name
        sizes = {"queens": f"N = {_span(own)}", "knights-tour": f"tours, N = {_span(own)}"}
        words.append(sizes.get(puzzle, f"{puzzle}, {len(own)} instances"))
    if len(own) < len(passed):
        words.append(f"{len(passed) - len(own):,} added")
    return words
