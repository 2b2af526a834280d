"""Asks a backend questions in a child process, and collects its answers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from experiments.isolation.backend import Backend
from experiments.isolation.channel import Channel
from experiments.isolation.pool import Pool
from experiments.isolation.worker import Limits
from solvers.interface import Solver
from solvers.problem import Problem

T = TypeVar("T")


@dataclass
class Questions:
    """A job that creates the backend's solver on one thread, and sends what each question returns when given it."""

    backend: Backend
    questions: Sequence[Callable[[Solver], object]]

    def __call__(self, channel: Channel) -> None:
        channel.send(clock="start")
        solver, _ = self.backend.create(threads=1)
        for question in self.questions:
            channel.send(question(solver), clock="start")


def answers(
    pool: Pool,
    backend: Backend,
    questions: Sequence[Callable[[Solver], T | None]],
    limits: Limits,
    like: Problem | None,
) -> Iterator[T]:
    """Yield the answer to each question in turn, all from one solver in one child process.

    A question is a function of the solver, which must be picklable. One that returns None yields nothing.
    Each has the whole time limit, and creating the solver counts towards the first.
    The backend is first warmed up for problems `like` this one, unless that is None.

    Raises Failure if a question raises an exception or passes a limit, or if the process dies.
    """
    return pool.run(backend, Questions(backend, questions), limits, like)
