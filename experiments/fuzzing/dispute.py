"""Whether two backends disagree on a problem, the smallest model on which they still do, and who is right."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from reprlib import repr as brief
from time import monotonic
from typing import Literal, TypeAlias

from experiments.fuzzing.shrinking import Draft, ever_smaller
from experiments.isolation.asking import answers
from experiments.isolation.backend import Backend
from experiments.isolation.channel import Failure
from experiments.isolation.pool import Pool
from experiments.isolation.server import failure_from
from experiments.isolation.worker import Limits
from experiments.records import MOST_AUDITED, Run
from experiments.running.audit import canonical, digest
from experiments.tasks import Solve, Task
from experiments.units import plural
from solvers.interface import Search, Solver
from solvers.modelling.expression import Condition
from solvers.modelling.model import Model
from solvers.problem import Problem, Solution

LISTING = Solve(MOST_AUDITED + 1)


# What a backend says, in a form that can be compared with what another says


@dataclass(frozen=True)
class Reply:
    """What a backend made of one task.

    A "fault" is an answer that is wrong on its face, such as an invalid solution. A backend that refuses the task,
    or does not finish it, is "silent", which proves nothing.
    """

    kind: Literal["answer", "fault", "crash", "silent"]
    words: str  # the rest of a sentence that begins with the backend's name
    answer: Hashable = None

    @classmethod
    def of_failure(cls, failure: Failure) -> "Reply":
        cause = failure.message.rpartition("\n")[2]
        if failure.status == "error" and not failure.bad_input:
            return cls("crash", f"crashes: {cause}")
        return cls("silent", cause if failure.status == "unsupported" else f"has no answer: {cause}")


def questions_for(task: Task) -> list[Task]:
    """The tasks to compare backends on. Equal counts can hide different solutions, so those are listed as well."""
    return [task, LISTING] if task.compares_sets else [task]


def reply_of(solver: Solver, problem: Problem, task: Task) -> Reply:
    """Run a task in this process, with no limit, and check its solutions. An exception becomes a reply too."""
    solutions: list[Solution] = []
    try:
        task.require_fit(problem, problem.label)
        task.require_support(solver, problem)
        outcome = task.perform(solver, problem, solutions.append)
    except Exception as error:
        return _fault_in(solutions, problem, task) or Reply.of_failure(failure_from(error))
    if fault := _fault_in(solutions, problem, task):
        return fault
    if task == LISTING:
        if len(solutions) > MOST_AUDITED:
            return Reply("silent", f"lists more than {MOST_AUDITED:,} solutions")
        return Reply("answer", f"lists {plural(len(solutions), 'solution')}", digest(list(map(canonical, solutions))))
    objective = task.objective_reached(problem, solutions)
    answer = task.answer_of(Run(problem="", instance="", backend="", objective=objective, **task.fields_of(outcome)))
    return Reply("answer", f"answers {task.phrase(answer)}", answer)


def _fault_in(solutions: Sequence[Solution], problem: Problem, task: Task) -> Reply | None:
    seen = set()
    for solution in solutions:
        plain = canonical(solution)
        if reason := problem.violation(solution):
            return Reply("fault", f"gives the invalid solution {brief(plain)}: {reason}")
        if flaw := task.flaw_in(problem, solution, is_repeat=plain in seen):
            return Reply("fault", f"gives the solution {brief(plain)}, {flaw}")
        seen.add(plain)
    return None


def ask(pool: Pool, backend: Backend, problem: Problem, task: Task, limits: Limits) -> Reply:
    """As `reply_of`, but in a child process of `pool` and under `limits`."""
    question = partial(reply_of, problem=problem, task=task)
    try:
        [reply] = answers(pool, backend, [question], limits, like=problem)
    except Failure as failure:
        return Reply.of_failure(failure)
    return reply


# The referee


class BruteForce(Solver):
    """Tries the values of one variable after another, and tests each constraint as it was stated.

    It shares nothing with the backends: no flattening, no propagation and no library.
    """

    def supports(self, problem: Problem) -> bool:
        return True

    def prepare(self, problem: Problem) -> Search:
        return _BruteSearch(problem)


class _BruteSearch(Search):
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        model = problem.to_model()
        self._domains = [variable.values for variable in model.variables]
        # At [k], the constraints that can be tested once the first k variables have values.
        self._due: list[list[Condition]] = [[] for _ in range(len(self._domains) + 1)]
        for constraint in model.constraints:
            needed = max((variable.index + 1 for variable in constraint.variables()), default=0)
            self._due[needed].append(constraint)

    def solutions(self) -> Iterator[Solution]:
        values: list[int] = []
        untried: list[Iterator[int]] = []  # for each of `values`, what may take its place
        while True:
            if all(constraint.value(values) for constraint in self._due[len(values)]):
                if len(values) < len(self._domains):
                    untried.append(iter(self._domains[len(values)]))
                    values.append(0)
                elif (solution := self._problem.decode(tuple(values))) is not None:
                    yield solution
            while untried and (value := next(untried[-1], None)) is None:
                untried.pop()
                values.pop()
            if not untried or value is None:
                return
            values[-1] = value


# Two backends


Pair: TypeAlias = tuple[Reply, Reply]

REFEREE = Backend("brute force", None, BruteForce())
# Fewer constraints can mean far more solutions, so a smaller model gets only this many times as long as the first took.
_PATIENCE = 3
_LEAST_SECONDS = 1.0


def disagree(one: Reply, other: Reply) -> bool:
    """Whether one is an answer, and the other is a different answer, a fault or a crash."""
    kinds = {one.kind, other.kind}
    if "answer" not in kinds or "silent" in kinds:
        return False
    return len(kinds) > 1 or one.answer != other.answer


@dataclass
class Dispute:
    """Two backends' replies to a task. As it shrinks, `problem` and `replies` hold the smallest case so far."""

    pool: Pool
    backends: tuple[Backend, Backend]
    task: Task
    limits: Limits
    problem: Problem

    def __post_init__(self) -> None:
        self.replies = self._ask_both(self.problem, self.limits)

    @property
    def is_real(self) -> bool:
        return disagree(*self.replies)

    def shrink(self) -> Iterator[None]:
        """Yield each time that `problem` has become a smaller Model.

        Nothing is yielded if the backends disagree on a puzzle or a file, but agree on its model.
        """
        model = self.problem.to_model()
        plain = Draft.of(model).model()
        began = monotonic()
        if not self._keeps(plain, self.limits):
            return
        yield
        seconds = max(_LEAST_SECONDS, _PATIENCE * (monotonic() - began))
        limits = replace(self.limits, seconds=min(seconds, self.limits.seconds or seconds))
        for _ in ever_smaller(model, lambda smaller: self._keeps(smaller, limits)):
            yield

    def _keeps(self, model: Model, limits: Limits) -> bool:
        """Take this model as the case, if they disagree on it too. A wrong answer must not turn into a mere crash."""
        replies = self._ask_both(model, limits)
        crashed = [reply.kind == "crash" for reply in replies]
        if not disagree(*replies) or crashed != [reply.kind == "crash" for reply in self.replies]:
            return False
        self.problem = model
        self.replies = replies
        return True

    def _ask_both(self, problem: Problem, limits: Limits) -> Pair:
        one, other = (ask(self.pool, backend, problem, self.task, limits) for backend in self.backends)
        return one, other

    def ruling(self) -> Reply:
        """The reply of brute force, on the smallest case so far."""
        return ask(self.pool, REFEREE, self.problem, self.task, self.limits)
