"""The child's side of `solve` and `count`: a chunk of problems through one backend, in one process."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from threading import Thread
from time import sleep
from typing import ClassVar, NamedTuple

from experiments.isolation.backend import Backend, plain_data
from experiments.isolation.channel import Channel
from experiments.isolation.worker import Limits
from experiments.running.audit import check_sample, portable
from experiments.running.improvements import Follower
from experiments.running.long_count import LongCount
from experiments.running.stopping import Timekeeper
from experiments.tasks import Task
from solvers.interface import SAMPLE_SIZE, Search, kept_sample
from solvers.problem import Problem, Solution

_PROGRESS_SECONDS = 0.1
_CHECKED_OF_A_COUNT = 20  # solutions, of those that an outside program prints


@dataclass(frozen=True)
class Request:
    """What is asked of every instance in a batch."""

    task: Task
    limits: Limits
    settings: dict[str, int]  # the threads and the seed, for backends that take them
    progress: bool = False
    long_count: LongCount | None = None


class Progress(NamedTuple):
    """How much of a count is done, if that is known."""

    share: float | None


class Found(NamedTuple):
    """One solution, not yet checked."""

    solution: Solution


@dataclass
class Chunk:
    """The job. It sends the backend's options, then for each problem any Progress and Found, and an Outcome.

    When optimising, a Follower's news takes the place of Found, and its whole Log comes before the Outcome.
    """

    backend: Backend
    problems: list[Problem]
    request: Request
    _watched: Callable[[], float | None] | None = None
    _search: Search | None = None
    stops_when_asked: ClassVar[bool] = True

    def __call__(self, channel: Channel) -> None:
        task = self.request.task
        limits = self.request.limits
        trusted = self.backend.capabilities.trusted
        keeper = Timekeeper(self.backend, channel, limits.seconds)
        solver, options = self.backend.create(self.request.limits.seconds, **self.request.settings)
        SAMPLE_SIZE.set(_CHECKED_OF_A_COUNT if self.backend.capabilities.starts_program else 0)
        channel.send(options, keeper.clock)
        if self.request.progress and not task.shows_solutions:
            Thread(target=self._report_progress, args=(channel,), daemon=True).start()

        def send(solution: Solution) -> None:
            channel.send(Found(solution if trusted else portable(solution)))

        for problem in self.problems:
            if not trusted:
                task.require_support(solver, problem)
            follower = Follower(problem, keeper) if task.improves else None
            if follower:
                outcome = follower.perform(task, solver)
            else:
                outcome = keeper.perform(task, solver, problem, send, partial(self._watch, problem))
            self._watched = None
            if limits.memory:
                limits.enforce(keeper.usage()["peak_memory_bytes"] or 0)
            if follower:
                channel.send(follower.log)
            elif SAMPLE_SIZE.get() and self._search:
                channel.send(clock="stop")
                check_sample(problem, kept_sample(self._search))
            if not trusted:
                outcome = outcome._replace(statistics=plain_data(outcome.statistics))
            channel.send(outcome, keeper.clock)

    def _watch(self, problem: Problem, search: Search) -> Search:
        if self.request.long_count:
            search = self.request.long_count.wrap(search, self.backend, problem, self.request.limits)
        self._watched = search.progress
        self._search = search
        return search

    def _report_progress(self, channel: Channel) -> None:
        while True:
            sleep(_PROGRESS_SECONDS)
            if watched := self._watched:
                channel.send(Progress(watched()))
