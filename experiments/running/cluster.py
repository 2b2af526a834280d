"""Runs and shards on a Dask cluster. Each worker isolates and limits them just as this machine would."""

import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import replace
from math import ceil
from queue import Empty, SimpleQueue
from time import monotonic, sleep
from typing import Any
from uuid import uuid4

import cloudpickle

from experiments.isolation.backend import Backend
from experiments.isolation.pool import Closed
from experiments.isolation.worker import Limits
from experiments.running import remote
from experiments.running.site import Result, Site
from experiments.storage.environment import software
from solvers.errors import InputError
from solvers.problem import Problem

CONNECT_SECONDS = 10
WORKERLESS_SECONDS = 60  # how long to wait for a cluster that has no worker
TASK_SECONDS = 1.0  # shards are batched up to this, which bounds what a dead worker or Ctrl-C wastes


def _silence_dask() -> None:
    """Each failure gets one line of ours. Dask gives some of its loggers a level of their own, so all are set."""
    for name in ["distributed", *logging.root.manager.loggerDict]:
        if name.partition(".")[0] == "distributed":
            logging.getLogger(name).setLevel(logging.CRITICAL)


class Cluster(Site):
    """A connection to a Dask scheduler whose workers have our software."""

    def __init__(self, address: str, timeout: float | None) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                '--scheduler needs the extra "cluster": in the checkout, pip install ".[cluster]"'
            ) from None
        _silence_dask()
        self._address = address
        self._timeout = timeout
        self._closed = False
        self._visit = uuid4().hex
        self.hosts: set[str] = set()
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        try:
            self._seen_worker = monotonic()
            while not self._threads():
                sleep(0.2)
            on_hosts: Counter[str] = Counter()
            for worker, threads in self._client.nthreads().items():
                on_hosts[worker.rpartition(":")[0]] += threads
            super().__init__(max(1, on_hosts.total()), max(on_hosts.values(), default=1))
            self._check_workers()
        except (CancelledError, OSError):
            lost = self._lost()
            self.close()
            raise lost from None
        except BaseException:
            self.close()
            raise

    def _threads(self) -> int:
        """How many tasks the cluster can run now."""
        try:
            threads = sum(self._client.nthreads().values()) if self._client.status == "running" else None
        except Exception:
            threads = None
        if threads is None:
            raise self._lost()
        if threads:
            self._seen_worker = monotonic()
        elif monotonic() > self._seen_worker + WORKERLESS_SECONDS:
            raise InputError(f"the cluster at {self._address} has had no worker for {WORKERLESS_SECONDS} s")
        return int(threads)

    def _lost(self) -> Exception:
        return Closed() if self._closed else InputError(f"lost the Dask scheduler at {self._address}")

    def _check_workers(self) -> None:
        def identity() -> Any:  # defined here so that it is sent whole, to workers that may lack cpbench
            try:
                from experiments.storage.environment import software
            except ImportError:
                return None
            return software()

        for worker, theirs in self._client.run(identity, on_error="return").items():
            if not isinstance(theirs, dict):
                raise InputError(f"the worker {worker} lacks this version of cpbench; install it there")
            remote.require_same_software(software(), theirs, f"the worker {worker}")

    def _submit(self, done: "SimpleQueue[Any]", function: Callable[..., Any], backend: Backend, *arguments: Any) -> Any:
        """The future is put on `done` when it ends. Dask runs a task again if its worker dies."""
        source = backend.file.read_bytes() if backend.file else None
        backend = replace(backend, folder=None)
        task = remote.Task(software(), self._visit, self._timeout, function, backend, source, arguments)
        pickled = cloudpickle.dumps(task)
        if self._client.status != "running":
            raise self._lost()
        try:
            future = self._client.submit(remote.perform, pickled, pure=False)
        except Exception:
            self._threads()  # raises, if the scheduler went in the meantime
            raise
        future.add_done_callback(done.put)
        return future

    def _next_result(self, done: "SimpleQueue[Any]") -> tuple[Any, Any]:
        from distributed import KilledWorker

        while True:
            try:
                future = done.get(timeout=1)
                return future, future.result()
            except Empty:
                self._threads()
            except KilledWorker:
                raise InputError("one task lost its worker on every try; give the workers more memory") from None
            except (CancelledError, OSError):
                raise self._lost() from None

    def _perform(self, function: Callable[..., Result], backend: Backend, *arguments: Any) -> Result:
        done: SimpleQueue[Any] = SimpleQueue()
        future = self._submit(done, function, backend, *arguments)
        result: Result = self._next_result(done)[1]
        future.release()
        return result

    def count(
        self, backend: Backend, problem: Problem, shards: Sequence[int], limits: Limits, has_long_set_up: bool
    ) -> Iterator[tuple[int, int]]:
        """Each task repeats the search's set-up. If that is long, each slot gets its whole share as one task."""
        least = ceil(len(shards) / self.slots) if has_long_set_up else 1
        done: SimpleQueue[Any] = SimpleQueue()
        running: set[Any] = set()
        sent = 0
        size = 1
        resized = monotonic()
        while sent < len(shards) or running:
            if monotonic() > resized + 5:  # workers come and go
                self.slots = max(1, self._threads())
                resized = monotonic()
            while sent < len(shards) and len(running) < 2 * self.slots:
                batch = shards[sent : sent + max(least, min(size, (len(shards) - sent) // (2 * self.slots)))]
                running.add(self._submit(done, remote.count_shards, backend, problem, batch, limits))
                sent += len(batch)
            future, (counts, seconds, host) = self._next_result(done)
            running.remove(future)
            self.hosts.add(host)
            size = max(1, min(4 * len(counts), int(TASK_SECONDS * len(counts) / seconds)))
            yield from counts

    def close(self) -> None:
        self._closed = True
        with suppress(Exception):
            self._client.close(timeout=2)
