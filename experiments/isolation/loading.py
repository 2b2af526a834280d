"""The jobs that a worker does once, before it forks for any run: loading a backend, and warming it up."""

import gc
import shutil
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from experiments.isolation.backend import Backend
from experiments.isolation.channel import Channel, Failure
from experiments.storage.environment import package_version
from solvers.errors import NOT_INSTALLED, GaveUp, Unsupported
from solvers.interface import Solver, lack_of
from solvers.modelling.model import Model
from solvers.options import choices, parameters
from solvers.problem import Problem
from solvers.registry import installed
from solvers.search.general import GeneralSolver
from solvers.sources import PACKAGES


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
