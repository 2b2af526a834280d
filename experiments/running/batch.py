"""`solve` and `count`: a stream of instances through a supervised worker, restarted after a limit is hit."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from reprlib import repr as brief
from typing import Any, TypeAlias

from experiments.isolation.backend import Backend
from experiments.isolation.channel import Failure
from experiments.isolation.pool import Pool
from experiments.records import Answer, Stopped, is_better
from experiments.running.bundles import Answers, Bundler, takes_bundles
from experiments.running.chunk import Chunk, Found, Progress, Request
from experiments.running.improvements import Bound, Fault, Improvement, Log
from experiments.tasks.task import Outcome
from solvers.backends.auto import in_turn
from solvers.errors import GaveUp, InputError
from solvers.formats.bundle import Bundle
from solvers.formats.instance import Instance
from solvers.interface import taking
from solvers.problem import Problem, Solution

LARGEST_CHUNK = 5000  # instances for one fork
SMALLEST_BUNDLE = 64  # fewer puzzles are not worth loading another kernel for
_BULK = 4  # times as many make a chunk if they are read in bundles

Event: TypeAlias = tuple[Instance, Progress | Found | Improvement | Answer]
Work: TypeAlias = Iterable[tuple[Instance | Bundle, Sequence[Backend]]]


@dataclass
class Batch:
    """Answers instances in order. Many go to one process, since a fork costs more than an easy puzzle."""

    pool: Pool
    request: Request

    def answers(self, work: Work) -> Iterator[Event | Answers]:
        """Each instance comes with the backends to try on it: one is used if the one before gave up."""
        bundler = Bundler(self.pool, self.request, lambda chunk, backend: self._on_one(chunk, backend, backend))
        for chunk, backends in _chunks(work):
            bundle = takes_bundles(backends, self.request) and Bundle.of(chunk)
            if bundle and len(bundle) >= SMALLEST_BUNDLE:
                yield from bundler.add(bundle, backends[0])
                if len(bundle) <= LARGEST_CHUNK:  # input that comes slowly does not hold back the answers
                    yield from bundler.finish()
            else:
                yield from bundler.finish()
                yield from in_turn(backends, partial(self._on_one, _instances(chunk), last=backends[-1]))
        yield from bundler.finish()

    def _on_one(self, chunk: list[Instance], backend: Backend, last: Backend) -> Iterator[Event]:
        """A failure costs one instance. The rest go on in a new process."""
        waiting = deque(chunk)
        while waiting:
            relay = _Relay(backend, self.request, waiting)
            job = Chunk(backend, [instance.problem for instance in waiting], self.request)
            try:
                with taking(self.pool.run(backend, job, self.request.limits, waiting[0].problem)) as messages:
                    yield from relay.events(messages)
            except Failure as failure:
                if failure.bad_input:
                    raise InputError(failure.message) from None
                if failure.status in ("gave-up", "unsupported") and backend is not last and not relay.shown:
                    raise GaveUp(failure.message) from None
                if waiting:
                    yield from relay.failed(failure)


def _chunks(work: Work) -> Iterator[tuple[list[Instance | Bundle], Sequence[Backend]]]:
    chunk: list[Instance | Bundle] = []
    instances = 0
    backends: Sequence[Backend] = ()
    room = 1  # grows, so that the first answers come at once
    for item, chosen in work:
        if chosen != backends and chunk:
            yield chunk, backends
            chunk = []
            instances = 0
        backends = chosen
        chunk.append(item)
        instances += len(item) if isinstance(item, Bundle) else 1
        is_of_a_family = isinstance(item, Instance) and item.size is not None
        is_full = len(chunk) >= room or instances >= _BULK * room
        if is_full or is_of_a_family or len(backends) > 1:
            yield chunk, backends
            chunk = []
            instances = 0
            room = min(4 * room, LARGEST_CHUNK)
    if chunk:
        yield chunk, backends


def _instances(chunk: list[Instance | Bundle]) -> list[Instance]:
    instances: list[Instance] = []
    for item in chunk:
        instances += item.instances() if isinstance(item, Bundle) else [item]
    return instances


class _Relay:
    """Turns one job's messages into events, taking each instance off `waiting` as it is answered."""

    def __init__(self, backend: Backend, request: Request, waiting: deque[Instance]) -> None:
        self._backend = backend
        self._task = request.task
        self._waiting = waiting
        self._options: dict[str, Any] = {}
        self._seen: set[Solution] = set()
        self._log: Log | None = None  # of the instance in hand, when optimising
        self.shown = 0  # solutions of the instance in hand

    def events(self, messages: Iterable[Any]) -> Iterator[Event]:
        for message in messages:
            if isinstance(message, Outcome):
                yield from self._answered(Answer, **self._task.fields_of(message))
            elif isinstance(message, Log):
                self._log = message
            elif isinstance(message, Improvement | Bound | Fault):
                self._log_in_hand().take(message)
                if isinstance(message, Improvement):
                    yield self._waiting[0], message
            elif isinstance(message, Found):
                self._check(self._waiting[0].problem, message.solution)
                self.shown += 1
                yield self._waiting[0], message
            elif isinstance(message, dict):
                self._options = message
            elif self._waiting:  # a report of progress can come after the last answer
                yield self._waiting[0], message

    def failed(self, failure: Failure) -> Iterator[Event]:
        fields = {"status": failure.status, "message": failure.message, **failure.measured}
        if self._task.shows_solutions:
            fields["found"] = self.shown
        return self._answered(Stopped if failure.measured else Answer, **fields)

    def _answered(self, kind: type[Answer], **fields: Any) -> Iterator[Event]:
        if self._task.improves:
            log = self._log_in_hand()
            fields |= log.fields() | self._doubts(log)
            if log.best and fields["objective"] is not None:
                yield self._waiting[0], Found(log.best.solution)
            self._log = None
        instance = self._waiting.popleft()
        self._seen.clear()
        self.shown = 0
        fields.update(parameters=dict(instance.parameters), backend=self._backend.label, options=self._options)
        yield (
            instance,
            kind(problem=instance.problem.name, instance=instance.label, formulation=instance.formulation, **fields),
        )

    def _log_in_hand(self) -> Log:
        self._log = self._log or Log(self._waiting[0].problem.sense)
        return self._log

    def _doubts(self, log: Log) -> dict[str, Any]:
        """The fields to change, if the solution to be shown fails here, or refutes the backend's own bound."""
        if log.best is None:
            return {}
        try:
            self._check(self._waiting[0].problem, log.best.solution)
        except Failure as failure:
            return {"status": "error", "message": failure.message, "objective": None}
        if log.bound is not None and is_better(log.objective, log.bound, log.sense):
            message = f"it claimed the bound {log.bound:,}, but gave a solution with the objective {log.objective:,}"
            return {"status": "error", "message": message, "bound": None}
        return {}

    def _check(self, problem: Problem, solution: Solution) -> None:
        """Here, outside the backend's process, so that nothing is shown that has not passed the rules."""
        if reason := problem.violation(solution):
            raise Failure("error", f"it returned an invalid solution, {brief(solution)}: {reason}")
        if not self._backend.capabilities.trusted:  # keeping every solution costs memory
            if solution in self._seen:
                raise Failure("error", f"it repeated the solution {brief(solution)}")
            self._seen.add(solution)
