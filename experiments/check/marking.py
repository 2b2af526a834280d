"""One solver through all its tests, smallest first."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from experiments.analysis.verdict import Finding
from experiments.check import models
from experiments.check.attempt import Attempt, Attempts
from experiments.check.diagnosis import LEFT_OVER, PROBE, RUNS_ON_IMPORT, fault_in, reference, slips_in
from experiments.isolation.backend import Backend
from experiments.isolation.channel import Failure
from experiments.isolation.pool import Pool
from experiments.isolation.worker import Limits
from experiments.records import Run
from experiments.running.timing import measure
from experiments.tasks import TASKS, Solve
from solvers import KnightsTour, Model, Problem, Queens, Sudoku, WordSearch

Result: TypeAlias = Literal["pass", "wrong", "error", "timeout", "memory"]

TIMED_SIZES = 3  # the largest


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


class _Fails(Exception):
    """Ends the marking at the first problem that the solver fails."""

    def __init__(self, problem: Problem | None, cause: Finding | Failure, *hints: str) -> None:
        self.problem = problem
        self.label = problem.label if problem else None
        self.cause = cause
        self.hints = list(hints)
        self.finding = cause if isinstance(cause, Finding) else Finding.of_message("", cause.message)

    @property
    def status(self) -> Result:
        if isinstance(self.cause, Finding):
            return "wrong"
        return "timeout" if self.cause.status == "timeout" else "memory" if self.cause.status == "memory" else "error"


def _other_problems() -> list[Problem]:
    empty_domain = Model()
    empty_domain.int_var("x", [])
    return [
        Queens(5, placed=[(1, 1)]),
        Queens(5, blocked=[(0, 0)]),
        Queens(5, distinct=True),
        Model(),
        empty_domain,
        Sudoku([[1, 1, 0, 0]] + [[0] * 4] * 3),
        Sudoku([[1, 2, 3, 4]] + [[0] * 4] * 3),
        *(WordSearch("aba/bab", word) for word in ("a", "aba", "abc")),
        *(WordSearch("aba/bab", "aba", moves) for moves in ("king", "straight")),
        KnightsTour(1),
        KnightsTour(3),
        KnightsTour(3, 4),
        KnightsTour(3, 10, closed=True),
    ]


class Marker:
    """Puts one solver through the tests."""

    def __init__(self, pool: Pool, backend: Backend, limits: Limits) -> None:
        self._pool = pool
        self._backend = backend
        self._limits = limits
        self._mark = Mark(backend.label)

    def mark(self, sizes: Sequence[int]) -> Mark:
        mark = self._mark
        try:
            self._load()
            boards = [board for board in (Queens(n) for n in sizes if n) if self._passes(board)]
            others = [problem for problem in _other_problems() if self._passes_other(problem, bool(boards))]
            if not boards and not others and any(sizes):
                raise _Fails(None, Failure("error", "it takes on none of the test problems"))
            if any(isinstance(problem, Model) for problem in others):
                self._passes_random_models()
            self._keeps_no_state(boards[:6])
            self._empty_board()
        except _Fails as fails:
            mark.status = fails.status
            mark.reason = fails.finding.text
            mark.evidence = fails.finding.evidence
            mark.hints = fails.hints
            if fails.problem:
                mark.problem = fails.problem.name
                mark.instance = fails.label
            if mark.status == "wrong" and mark.problem == "queens" and not mark.hints:
                with suppress(Failure):
                    mark.hints = [hint for probe in self._attempts([PROBE]) for hint in slips_in(probe)]
            return mark
        self._time(boards[-TIMED_SIZES:])
        return mark

    def _load(self) -> None:
        try:
            self._pool.describe(self._backend)
        except Failure as failure:
            started_work = failure.status == "timeout" or "EOFError" in failure.message
            raise _Fails(None, failure, *[RUNS_ON_IMPORT] * started_work) from None

    def _attempts(self, problems: list[Problem]) -> Iterator[Attempt]:
        return self._pool.run(self._backend, Attempts(self._backend, problems), self._limits, problems[0])

    def _passes(self, problem: Problem) -> bool:
        """False if the solver does not take this problem on. Each try starts from a fresh copy of its state."""
        try:
            [attempt] = self._attempts([problem])
        except Failure as failure:
            if failure.status == "unsupported" or (failure.status == "gave-up" and not reference(problem)):
                return False
            raise _Fails(problem, failure) from None
        if fault := fault_in(attempt, problem):
            raise _Fails(problem, fault)
        return True

    def _passes_other(self, problem: Problem, solves_queens: bool) -> bool:
        """An N-Queens solver whose `supports` says yes too readily gets a note."""
        try:
            return self._passes(problem)
        except _Fails as fails:
            if not solves_queens or not (isinstance(problem, Queens) or isinstance(fails.cause, Failure)):
                raise
            if not self._mark.notes:
                text = f"supports() accepts {problem.name} {problem.label}, but should not: {fails.finding.text}"
                self._mark.notes.append(text)
            return False

    def _passes_random_models(self) -> None:
        if failed := models.first_failure(self._pool, self._backend, self._limits):
            fails = _Fails(failed.trial.model, failed.cause)
            fails.label = f"random {failed.trial.seed}"
            raise fails
        self._mark.random_models = models.MODELS

    def _keeps_no_state(self, boards: Sequence[Problem]) -> None:
        """Each board passed alone; now all go through one process, twice each."""
        problems = [board for board in boards for _ in range(2)]
        if not problems or self._backend.capabilities.starts_program:
            return
        done = 0
        try:
            for attempt in self._attempts(problems):
                if fault := fault_in(attempt, problems[done]):
                    text = f"the first call is right, but after other calls {fault.text}"
                    raise _Fails(problems[done], Finding(text, fault.evidence), LEFT_OVER)
                done += 1
        except Failure as failure:
            raise _Fails(problems[min(done, len(problems) - 1)], failure, LEFT_OVER) from None

    def _empty_board(self) -> None:
        convention = "by convention the empty board has 1 solution"
        try:
            [attempt] = self._attempts([Queens(0)])
        except Failure:
            self._mark.notes.append(f"it does not answer N=0; {convention}")
            return
        if not attempt.count and not attempt.solutions:
            self._mark.notes.append(f"it answers 0 for N=0; {convention}")
        elif fault := fault_in(attempt, Queens(0)):
            raise _Fails(Queens(0), fault)

    def _time(self, boards: Sequence[Queens]) -> None:
        abilities = self._pool.describe(self._backend)["tasks"]
        task = next((name for name in abilities if name in TASKS), Solve.name)
        for board in boards:
            run = Run(problem=board.name, instance=board.label, backend="", status="skipped", task=task)
            own, sets = (measure(self._pool, b, board, run, self._limits) for b in (self._backend, Backend.of("sets")))
            if own.finished and sets.finished:
                self._mark.timings.append({"n": board.n, "seconds": own.seconds, "sets_seconds": sets.seconds})
