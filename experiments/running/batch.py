"""`solve` and `count`: a stream of instances through a supervised worker, restarted after a limit is hit."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from reprlib import repr as brief
from threading import Thread
from time import perf_counter, sleep
from typing import Any, NamedTuple, TypeAlias

from experiments.isolation.backend import Backend, plain_data
from experiments.isolation.channel import Channel, Failure
from experiments.isolation.pool import Pool
from experiments.isolation.worker import Limits
from experiments.records import Answer
from experiments.running.audit import canonical
from experiments.running.long_count import LongCount
from experiments.running.timing import checked_count, insist_on, peak_memory
from solvers.errors import InputError
from solvers.formats.instance import Instance
from solvers.interface import Search, TaskName, taking
from solvers.problem import Problem, Solution

LARGEST_CHUNK = 5000  # instances for one fork
_PROGRESS_SECONDS = 0.1


@dataclass(frozen=True)
class Request:
    task: TaskName
    limit: int | None
    limits: Limits
    settings: dict[str, int]  # the threads and the seed, for backends that take them
    progress: bool = False
    long_count: LongCount | None = None


class Progress(NamedTuple):
    share: float | None


class Found(NamedTuple):
    solution: Solution


class _Done(NamedTuple):
    found: int
    build: float
    solve: float
    statistics: dict[str, Any]


Event: TypeAlias = tuple[Instance, Progress | Found | Answer]


def answers(
    pool: Pool,
    instances: Iterable[Instance],
    choose: Callable[[Problem], Sequence[Backend]],
    request: Request,
) -> Iterator[Event]:
    """`choose` gives the backends to try on a problem: each one is used if the one before gave up."""
    chunk: list[Instance] = []
    backends: Sequence[Backend] = ()
    room = 1  # grows, so that the first answers come at once
    for instance in instances:
        if (chosen := choose(instance.problem)) != backends:
            yield from _answer_chunk(pool, chunk, backends, request)
            chunk, backends = [], chosen
        chunk.append(instance)
        if len(chunk) >= room or instance.size is not None:
            yield from _answer_chunk(pool, chunk, backends, request)
            chunk, room = [], min(4 * room, LARGEST_CHUNK)
    yield from _answer_chunk(pool, chunk, backends, request)


def _answer_chunk(pool: Pool, chunk: list[Instance], backends: Sequence[Backend], request: Request) -> Iterator[Event]:
    done = 0
    while done < len(chunk):
        backend = backends[0]
        options: dict[str, Any] = {}
        seen: set[Solution] = set()
        shown = 0
        job = _Chunk(backend, [instance.problem for instance in chunk[done:]], request)
        messages = pool.run(backend, job, request.limits, chunk[done].problem)
        try:
            with taking(messages) as arriving:
                for message in arriving:
                    if done == len(chunk):  # a last report of progress
                        continue
                    instance = chunk[done]
                    if isinstance(message, _Done):
                        yield instance, _answer(instance, backend, options, message, request)
                        done, shown = done + 1, 0
                        seen.clear()
                    elif isinstance(message, dict):
                        options = message
                    else:
                        if isinstance(message, Found):
                            _check(instance.problem, message.solution, None if backend.is_built_in else seen)
                            shown += 1
                        yield instance, message
        except Failure as failure:
            if failure.bad_input:
                raise InputError(failure.message) from None
            if done == len(chunk):
                return
            instance = chunk[done]
            done += 1
            if failure.status in ("gave-up", "unsupported") and backends[1:] and not shown:
                yield from _answer_chunk(pool, [instance], backends[1:], request)
                continue
            answer = Answer(
                problem=instance.problem.name,
                instance=instance.label,
                backend=backend.label,
                options=options,
                status=failure.status,
                message=failure.message,
            )
            yield instance, answer if request.task == "count" else replace(answer, found=shown)


def _check(problem: Problem, solution: Solution, seen: set[Solution] | None) -> None:
    """Here, outside the backend's process, so that nothing is shown that has not passed the rules."""
    if reason := problem.violation(solution):
        raise Failure("error", f"it returned an invalid solution, {brief(solution)}: {reason}")
    if seen is not None:
        if solution in seen:
            raise Failure("error", f"it repeated the solution {brief(solution)}")
        seen.add(solution)


def _answer(instance: Instance, backend: Backend, options: dict[str, Any], done: _Done, request: Request) -> Answer:
    reached = request.limit is not None and done.found >= request.limit
    return Answer(
        problem=instance.problem.name,
        instance=instance.label,
        backend=backend.label,
        options=options,
        status="limit" if reached else "complete",
        count=None if reached else done.found,
        found=request.limit if reached else done.found,
        build_seconds=done.build,
        solve_seconds=done.solve,
        statistics=done.statistics,
    )


@dataclass
class _Chunk:
    backend: Backend
    problems: list[Problem]
    request: Request
    _watched: Callable[[], float | None] | None = None

    def __call__(self, channel: Channel) -> None:
        request, built_in = self.request, self.backend.is_built_in
        solver, options = self.backend.create(**request.settings)
        channel.send(options, "start")
        if request.progress:
            Thread(target=self._report_progress, args=(channel,), daemon=True).start()
        for problem in self.problems:
            if not built_in:
                insist_on(solver, problem, request.task)
            began = perf_counter()
            search = solver.prepare(problem)
            build = perf_counter() - began
            found, solve = self._count(search, problem) if request.task == "count" else self._list(search, channel)
            self._watched = None
            if request.limits.memory and peak_memory() > request.limits.memory:
                raise request.limits.out_of_memory()
            if request.limits.seconds and build + solve > request.limits.seconds:
                raise request.limits.out_of_time()
            statistics = search.statistics if built_in else plain_data(search.statistics)
            channel.send(_Done(found, build, solve, statistics), "start")

    def _count(self, search: Search, problem: Problem) -> tuple[int, float]:
        if self.request.long_count:
            search = self.request.long_count.wrap(search, self.backend, problem, self.request.limits)
        self._watched, began = search.progress, perf_counter()
        found = search.count(self.request.limit)
        return checked_count(found), perf_counter() - began

    def _list(self, search: Search, channel: Channel) -> tuple[int, float]:
        """The time leaves out waiting for each solution to be checked and shown."""
        found, seconds, resumed = 0, 0.0, perf_counter()
        with taking(search.solutions(), self.request.limit) as solutions:
            for solution in solutions:
                seconds += perf_counter() - resumed
                channel.send(Found(solution if self.backend.is_built_in else canonical(solution)))
                found, resumed = found + 1, perf_counter()
            return found, seconds + perf_counter() - resumed

    def _report_progress(self, channel: Channel) -> None:
        while True:
            sleep(_PROGRESS_SECONDS)
            if watched := self._watched:
                channel.send(Progress(watched()))
