"""Warm workers: one for each backend, and more while jobs run side by side.

A worker loads its backend and warms it up once, before it forks for any run.
"""

import gc
import shutil
import site
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from threading import Lock
from typing import Any, Literal, Self

from experiments.isolation.backend import Backend
from experiments.isolation.channel import Channel, Failure
from experiments.isolation.server import FORK, FORK_IF_SAFE, IN_SERVER
from experiments.isolation.worker import UNTIMED_SECONDS, Job, Limits, Worker
from experiments.storage.environment import package_version
from experiments.storage.identity import fingerprint
from solvers.errors import NOT_INSTALLED, GaveUp, Unsupported
from solvers.interface import Solver, lack_of
from solvers.modelling.model import Model
from solvers.problem import Problem
from solvers.registry import choices, installed, parameters
from solvers.search.general import GeneralSolver
from solvers.sources import PACKAGES

# What an outside backend gets for being imported and for its warm-up, unless one run may take longer.
LOAD_SECONDS = 10.0
TRIAL_SECONDS = 5.0


class Closed(Exception):
    """The pool was closed under a running job, so the job's fate is no measurement."""


@dataclass
class _Slot:
    worker: Worker
    ready: set[tuple[str, ...]] = field(default_factory=set)  # what it has loaded and warmed up


class Pool:
    """Starts workers as they are needed, loads and warms each once, and ends them all on closing."""

    def __init__(
        self,
        show: Literal["everything", "errors", "nothing"] = "errors",
        warm_outsiders: bool = True,
        timeout: float | None = None,
        least_load: float = LOAD_SECONDS,
    ) -> None:
        """`show` is how much of what backends print reaches standard error; `timeout` is that of a run."""
        self._output = 2 if show == "everything" else subprocess.DEVNULL
        self._errors = subprocess.DEVNULL if show == "nothing" else None
        self._warm_outsiders = warm_outsiders
        self._load_seconds = timeout and max(timeout, least_load)
        self._idle: dict[str, list[_Slot]] = {}
        self._workers: list[Worker] = []
        self._unloadable: dict[str, Failure] = {}
        self._unwarmable: set[tuple[str, ...]] = set()
        self._descriptions: dict[str, dict[str, Any]] = {}
        self._lock = Lock()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            workers = self._workers
            self._workers = []
        for worker in workers:
            worker.close()

    def forget_failures(self) -> None:
        """Try again to load and warm up the backends that could not be."""
        self._unloadable = {}
        self._unwarmable = set()

    def describe(self, backend: Backend) -> dict[str, Any]:
        """Load the backend, raising Failure if that fails, and say what it is."""
        if backend.capabilities.trusted:
            return describe(backend)
        with self._slot(backend, None, Limits()):
            return self._descriptions[backend.label]

    def warm_up(self, backend: Backend, like: Problem) -> None:
        """Do now what its first run on such a problem would do first."""
        with self._slot(backend, like, Limits()):
            pass

    def run(
        self, backend: Backend, job: Job, limits: Limits, like: Problem | None, in_server: bool = False
    ) -> Iterator[Any]:
        """The messages of `job`, run in a fork of a worker that is warmed up for problems `like` this.

        `in_server` spares the fork, for a job that leaves nothing behind.
        """
        mode = FORK if backend.capabilities.fork_safe else FORK_IF_SAFE
        with self._slot(backend, like, limits) as slot:
            yield from slot.worker.run(job, limits, IN_SERVER if in_server else mode)

    @contextmanager
    def _slot(self, backend: Backend, like: Problem | None, limits: Limits) -> Iterator[_Slot]:
        with self._lock:
            idle = self._idle.setdefault(backend.family, [])
            slot = idle.pop() if idle else None
        try:
            slot = self._loaded(slot, backend)
            if like is not None:
                slot = self._warmed(slot, backend, like, limits)
            yield slot
        except Failure:
            if self._closed:
                raise Closed from None
            raise
        finally:
            if slot and slot.worker.alive:
                idle.append(slot)

    def _loaded(self, slot: _Slot | None, backend: Backend) -> _Slot:
        if earlier := self._unloadable.get(backend.label):
            raise earlier
        if slot is None or not slot.worker.alive or not slot.worker.responds():
            with self._lock:
                if self._closed:
                    raise Closed
                slot = _Slot(Worker(backend.folder, self._output, self._errors))
                self._workers = [*(worker for worker in self._workers if worker.alive), slot.worker]
        if not backend.capabilities.trusted and (backend.label,) not in slot.ready:
            try:
                [description] = slot.worker.run(Load(backend), Limits(self._load_seconds), IN_SERVER)
            except Failure as failure:
                if failure.status == "timeout":
                    failure.message = f"while loading, {failure.message}"
                self._unloadable[backend.label] = failure
                raise
            self._descriptions[backend.label] = description
            slot.ready.add((backend.label,))
        return slot

    def _warmed(self, slot: _Slot, backend: Backend, like: Problem, limits: Limits) -> _Slot:
        trusted = backend.capabilities.trusted
        wanted = backend.capabilities.warms_up and (trusted or self._warm_outsiders)
        if not wanted:
            return slot
        kind = backend.label, like.name, fingerprint(like.miniature())
        if kind in slot.ready or kind in self._unwarmable:
            return slot
        trial = Limits(max(TRIAL_SECONDS, limits.seconds or 0), limits.memory)
        allowed = Limits(UNTIMED_SECONDS) if trusted else trial
        try:
            list(slot.worker.run(WarmUp(backend, like), allowed, IN_SERVER))
        except Failure as failure:
            if failure.status == "unsupported":
                self._unloadable[backend.label] = failure
            if failure.status == "unsupported" or trusted:
                raise
            # Failing on the miniature says nothing of the real instances, so they are run cold.
            self._unwarmable.add(kind)
            return self._loaded(None, backend)
        slot.ready.add(kind)
        return slot


def describe(backend: Backend) -> dict[str, Any]:
    """What a backend is and needs, as plain data."""
    solver, options = backend.create()
    return {
        "summary": (type(solver).__doc__ or "").strip().partition("\n")[0],
        "solves": solver.scope,
        "tasks": list(solver.tasks),
        "general": isinstance(solver, GeneralSolver),
        "models": _takes_models(solver),
        "versions": {name: package_version(name) for name in solver.requires},
        "programs": {name: shutil.which(name) is not None for name in solver.programs},
        "lacks": lack_of(solver),
        "caveat": solver.caveat,
        "options": {
            name: {"default": options[name], "choices": choices(parameter)}
            for name, parameter in parameters(type(solver)).items()
            if name in options
        },
    }


def _takes_models(solver: Solver) -> bool:
    try:
        return bool(solver.supports(Model().miniature()))
    except Exception:  # a solver of one puzzle may take it for granted
        return False


@dataclass
class Load:
    """Runs a backend's code, and sends its description."""

    backend: Backend

    def __call__(self, channel: Channel) -> None:
        channel.send(clock="start")
        before = set(sys.modules)
        with _needing_imports():
            description = describe(self.backend)
        entry = installed().get(self.backend.spec.name) if self.backend.spec else None
        if entry and entry.dist:
            description["versions"][entry.dist.name] = entry.dist.version
        own_package = entry.module.partition(".")[0] if entry else None
        channel.send(description | {"code": _code_digest(set(sys.modules) - before, own_package)})


def _code_digest(modules: set[str], own_package: str | None) -> str:
    """A hash of the user's own modules: those of its package, and those that no library installed."""
    libraries = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
    digest = sha256()
    for name in sorted(modules):
        package = name.partition(".")[0]
        file = getattr(sys.modules[name], "__file__", None)
        ours = package in PACKAGES
        if isinstance(file, str) and not ours and (package == own_package or not file.startswith(libraries)):
            with suppress(OSError):
                digest.update(Path(file).read_bytes())
    return digest.hexdigest()[:16]


@dataclass
class WarmUp:
    """Pays for the imports and the compilation that problems `like` this one need."""

    backend: Backend
    like: Problem

    def __call__(self, channel: Channel) -> None:
        channel.send(clock="start")
        with _needing_imports(), suppress(GaveUp, Unsupported):
            self.backend.create(threads=1)[0].warm_up(self.like)
        gc.freeze()  # or each job's collections would scan, and so copy, all that the libraries allocated


@contextmanager
def _needing_imports() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise Failure("unsupported", f"{NOT_INSTALLED}: {error}") from None
