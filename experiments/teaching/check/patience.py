"""Time limits that a busy machine does not shorten, so that a mark depends on the work and not on its neighbours."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TypeVar

from experiments.isolation.asking import answers
from experiments.isolation.backend import Backend
from experiments.isolation.channel import Failure
from experiments.isolation.pool import Pool
from experiments.isolation.worker import Limits
from solvers import Problem, Solver

T = TypeVar("T")

MOST_RETRIES = 2
_FAIR_SHARE = 0.8  # of the limit, as processor time. A run that has had this much was too slow by itself.
_IDLE_SHARE = 0.03  # A run that has had less was waiting for something, and more time would not help it.


def patient_answers(
    pool: Pool,
    backend: Backend,
    questions: Sequence[Callable[[Solver], T | None]],
    limits: Limits,
    like: Problem | None,
) -> Iterator[T]:
    """As `answers`, but a run that times out for want of the processor is repeated, with the time that it lacked."""
    allowed = limits
    given = 0
    for retries_left in range(MOST_RETRIES, -1, -1):
        try:
            for answer in islice(answers(pool, backend, questions, allowed, like), given, None):
                given += 1
                yield answer
        except Failure as failure:
            used = failure.measured.get("cpu_seconds")
            if failure.status != "timeout" or used is None or not limits.seconds or not allowed.seconds:
                raise
            if not retries_left or not _IDLE_SHARE < used / limits.seconds < _FAIR_SHARE:
                raise (failure if allowed is limits else limits.out_of_time()) from None
            allowed = replace(limits, seconds=allowed.seconds * limits.seconds / used)
        else:
            return
