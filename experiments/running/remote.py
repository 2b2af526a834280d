"""What runs on a Dask worker. Its tasks are daemons' threads, so jobs go to a Pool of subprocesses."""

import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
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
    """One call of `function`, with all that a worker needs for it."""

    sender: dict[str, Any]
    visit: str  # differs for each command that uses the cluster
    timeout: float | None
    function: Callable[..., Any]
    backend: Backend
    source: bytes | None  # a user's backend file travels too
    arguments: tuple[Any, ...]


def require_same_software(ours: dict[str, Any], theirs: dict[str, Any], where: str) -> None:
    if changes := differences(ours, theirs, "is {} here, but {} there"):
        raise InputError(f"{where} has another version: {'; '.join(changes)}")


class _Workplace:
    """A pool, and a folder for a user's file. They stay between tasks, and end with the Dask worker."""

    def __init__(self, timeout: float | None) -> None:
        self.pool = Pool(timeout=timeout)
        self._visits: set[str] = set()
        self._scratch: TemporaryDirectory[str] | None = None

    def set_up(self, task: Task) -> Backend:
        """The task's backend, as this machine can load it."""
        if task.visit not in self._visits:
            self._visits.add(task.visit)
            self.pool.forget_failures()  # what was missing for an earlier command may be installed by now
        spec = task.backend.spec
        if task.source is None or spec is None:
            return task.backend
        self._scratch = self._scratch or TemporaryDirectory(prefix="cpbench-")
        path = Path(self._scratch.name) / Path(spec.name).name
        if not path.exists():
            path.parent.mkdir(mode=0o700, exist_ok=True)  # some systems clear old temporary folders
            draft = path.with_suffix(".tmp")  # so that a full disk leaves no half of the file
            draft.write_bytes(task.source)
            draft.replace(path)
        return replace(task.backend, spec=replace(spec, name=str(path)))


# Not functools.cache, which lets two threads each make a value, and keeps only one of them.
_workplaces: dict[tuple[float | None, bytes | None], _Workplace] = {}
_setting_up = Lock()


def perform(pickled: bytes) -> Any:
    """Carry out a Task. An OSError must not leave here, since the sender takes one for a lost scheduler."""
    task: Task = pickle.loads(pickled)
    require_same_software(task.sender, software(), f"a worker on {host()}")  # it may have joined since the first check
    try:
        with _setting_up:
            key = task.timeout, task.source
            if key not in _workplaces:
                _workplaces[key] = _Workplace(task.timeout)
            workplace = _workplaces[key]
            backend = workplace.set_up(task)
        return task.function(workplace.pool, backend, *task.arguments)
    except OSError as error:
        raise InputError(f"a worker on {host()} failed: {error}") from None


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
