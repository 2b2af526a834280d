"""What runs on a Dask worker. Its tasks are daemons' threads, so jobs go to a Pool of subprocesses."""

import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

from experiments.isolation.backend import Backend
from experiments.isolation.channel import Channel
from experiments.isolation.pool import Pool
from experiments.isolation.worker import Limits
from experiments.storage.environment import differences, host, software
from solvers.errors import InputError
from solvers.problem import Problem
from solvers.search.shards import ShardedSearch


@dataclass
class Task:
    sender: dict[str, Any]
    timeout: float | None
    function: Callable[..., Any]
    backend: Backend
    source: bytes | None  # a user's backend file travels too
    arguments: tuple[Any, ...]


def require_same_software(ours: dict[str, Any], theirs: dict[str, Any], where: str) -> None:
    if changes := differences(ours, theirs, "is {} here, but {} there"):
        raise InputError(f"{where} has another version: {'; '.join(changes)}")


def perform(pickled: bytes) -> Any:
    task: Task = pickle.loads(pickled)
    require_same_software(task.sender, software(), f"a worker on {host()}")  # it may have joined since the first check
    backend = task.backend
    if task.source is not None and backend.spec:
        path = Path(_scratch(task.source).name) / Path(backend.spec.name).name
        if not path.exists():
            path.write_bytes(task.source)
        backend = replace(backend, spec=replace(backend.spec, name=str(path)))
    return task.function(_pool(task.timeout, task.source), backend, *task.arguments)


@cache
def _pool(timeout: float | None, _source: bytes | None) -> Pool:
    """It stays warm between tasks, and ends with the Dask worker."""
    return Pool(timeout=timeout)


@cache
def _scratch(_source: bytes) -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="cpbench-")


def count_shards(
    pool: Pool, backend: Backend, problem: Problem, shards: Sequence[int], limits: Limits
) -> tuple[list[tuple[int, int]], float, str]:
    """Each shard's count, the seconds that they took, and where."""

    def job(channel: Channel) -> None:
        channel.send(clock="start")
        search = backend.create(threads=1)[0].prepare(problem)
        assert isinstance(search, ShardedSearch)
        began = perf_counter()
        channel.send((list(search.count_shards(shards)), perf_counter() - began))

    [(counts, seconds)] = pool.run(backend, job, limits, problem)
    return counts, seconds, host()
