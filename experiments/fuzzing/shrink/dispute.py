"""Two backends that disagree on a problem, and the smallest model on which they still do."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from time import monotonic
from typing import TypeAlias

from experiments.fuzzing.shrink.brute_force import BruteForce
from experiments.fuzzing.shrink.draft import Draft
from experiments.fuzzing.shrink.replies import Reply, ask
from experiments.fuzzing.shrink.shrinking import ever_smaller
from experiments.isolation.backend import Backend
from experiments.isolation.pool import Pool
from experiments.isolation.worker import Limits
from experiments.tasks import Task
from solvers.modelling.model import Model
from solvers.problem import Problem

Pair: TypeAlias = tuple[Reply, Reply]

REFEREE = Backend("brute force", None, BruteForce())
# Fewer constraints can mean far more solutions. A smaller model that takes this much longer is not waited for.
_PATIENCE = 3
_LEAST_SECONDS = 1.0


def disagree(one: Reply, other: Reply) -> bool:
    kinds = {one.kind, other.kind}
    if "answer" not in kinds or "silent" in kinds:
        return False
    return len(kinds) > 1 or one.answer != other.answer


@dataclass
class Dispute:
    """`problem` and `replies` are the smallest case so far."""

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
        """Yield each time that the problem has become a smaller Model. It never does if only its own form shows it."""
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
        """What brute force says."""
        return ask(self.pool, REFEREE, self.problem, self.task, self.limits)
