"""The jobs that a worker does once, before it forks for any run: loading a backend, and warming it up."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from experiments.harness.backend import Backend
from experiments.harness.channel import Channel, Failure
from experiments.harness.environment import package_version
from experiments.records import NOT_INSTALLED
from solvers.backends.general import GeneralSolver
from solvers.errors import GaveUp, Unsupported
from solvers.options import choices, parameters
from solvers.problem import Problem


def describe(backend: Backend) -> dict[str, Any]:
    solver, options = backend.create()
    return {
        "summary": (type(solver).__doc__ or "").strip().partition("\n")[0],
        "solves": solver.scope,
        "tasks": list(solver.tasks),
        "general": isinstance(solver, GeneralSolver),
        "versions": {name: package_version(name) for name in solver.requires},
        "options": {
            name: {"default": options[name], "choices": choices(parameter)}
            for name, parameter in parameters(type(solver)).items()
            if name in options
        },
    }


@dataclass
class Load:
    backend: Backend

    def __call__(self, channel: Channel) -> None:
        channel.send(clock="start")
        with _needing_imports():
            channel.send(describe(self.backend))


@dataclass
class WarmUp:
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
