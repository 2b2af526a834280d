"""A backend as the harness sees it. Outside code is only ever loaded inside a worker."""

import json
import shlex
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

from solvers.backends.programs.command_line import CHOICE, CommandLine
from solvers.errors import InputError
from solvers.formats.files import is_file
from solvers.interface import Solver, TaskName, refusal
from solvers.problem import Problem
from solvers.registry import Origin, Spec, split_name

_loaded: dict[tuple[str, str], type[Solver]] = {}  # a worker runs a user's file once, and its jobs inherit that


@dataclass(frozen=True)
class Capabilities:
    """The defaults assume the least, as befits code from outside."""

    trusted: bool = False  # it may be loaded in the command's own process, gives plain data, and remembers no answer
    fork_safe: bool = False  # it keeps no threads, so a warm worker may be forked without looking for any
    warms_up: bool = True  # it has imports or compilation to pay for before a run is timed
    starts_program: bool = False  # each search is a new process: start-up is in its time, and no state outlives it


def capabilities_of(spec: Spec | None) -> Capabilities:
    """`spec` is None for a Solver object of the user's."""
    if spec and spec.origin is Origin.CPBENCH:
        declared = spec.load()
        return Capabilities(trusted=True, fork_safe=not declared.keeps_threads, starts_program=bool(declared.programs))
    if spec and (spec.origin is Origin.PROGRAM or spec.is_javascript or spec.is_compiled):
        return Capabilities(fork_safe=True, warms_up=False, starts_program=True)
    return Capabilities()


@dataclass(frozen=True, eq=False)
class Backend:
    """How to make a Solver, in a form that can be sent to another process."""

    label: str
    spec: Spec | None
    solver: Solver | None = None  # given as an object, from Python
    folder: Path | None = None  # where a relative path in the spec starts
    stands_for: str | None = None  # the spec as it was written, if the label is a name for it

    @classmethod
    def of(cls, given: str | Solver, folder: Path | None = None) -> "Backend":
        """Checks as much as can be checked without running outside code."""
        if isinstance(given, Solver):
            options = ",".join(f"{key}={value}" for key, value in given.options.items())
            return cls(type(given).__name__ + (options and f":{options}"), None, given)
        name, text = split_name(given, folder)
        spec = Spec.parse(text)
        if spec.origin is Origin.PROGRAM and (choice := CHOICE.search(text)):
            raise InputError(f"{choice[0]} makes several backends, and this command takes one; use compare for several")
        backend = cls(name or text, spec, folder=folder, stands_for=name and text)
        if backend.capabilities.trusted:
            backend.create()
        elif backend.file and not backend.file.is_file():
            raise InputError(f"cannot read {spec.name}: no such file")
        return backend

    @property
    def written(self) -> str:
        """Its spec, without any name."""
        return self.stands_for or self.label

    @cached_property
    def capabilities(self) -> Capabilities:
        return capabilities_of(self.spec)

    @property
    def file(self) -> Path | None:
        """The user's file, if that is where the backend comes from."""
        if self.spec and self.spec.origin is Origin.FILE:
            return (self.folder or Path()) / self.spec.name
        return None

    @property
    def protocol(self) -> str | None:
        """Such as fzn or minizinc, for an outside program."""
        return self.spec.name if self.spec and self.spec.origin is Origin.PROGRAM else None

    @property
    def family(self) -> str:
        """Backends of one family share a worker."""
        return self.spec.name if self.spec and self.capabilities.trusted else self.label

    def command(self) -> list[str]:
        """The words that start its outside program, or none."""
        if self.spec is None:
            return list(self.load().programs)
        if self.spec.origin is Origin.PROGRAM:
            with suppress(ValueError):  # loading the backend says what is wrong with it
                return shlex.split(self.spec.member)
        if self.spec.is_javascript:
            return ["node", self.spec.name]
        return list(self.load().programs) if self.capabilities.trusted else []

    def digest(self) -> str | None:
        """A hash of the user's file, or of the files that a command line names."""
        files = [self.file] if self.file else []
        if self.spec and self.spec.origin is Origin.PROGRAM:
            files = [(self.folder or Path()) / word for word in shlex.split(self.spec.member)]
        contents = [path.read_bytes() for path in files if is_file(str(path), Path()) and path.is_file()]
        return sha256(b"".join(contents)).hexdigest()[:16] if contents else None

    def load(self) -> type[Solver]:
        if self.spec is None:
            assert self.solver
            return type(self.solver)
        key = self.spec.name, self.spec.member
        if key not in _loaded:
            _loaded[key] = self.spec.load()
        return _loaded[key]

    def create(self, timeout: float | None = None, **offered: Any) -> tuple[Solver, dict[str, Any]]:
        """The solver and its resolved options. `offered` holds the threads and the seed.

        Only a command line is told the `timeout`. Its options include whichever of the three reach the program.
        """
        if self.spec is None:
            assert self.solver
            return self.solver, plain_data(self.solver.options)
        arguments = self.spec.arguments(self.load(), **offered)
        solver = self.load()(**arguments)
        if isinstance(solver, CommandLine):
            solver.timeout = timeout
            vars(solver).update({name: value for name, value in offered.items() if name not in arguments})
            arguments |= {name: getattr(solver, name) for name in sorted(solver.given())}
        return solver, plain_data(arguments | solver.options)

    def given(self, options: dict[str, Any], seed: int | None) -> dict[str, Any]:
        """The seed and the threads that a run with these options was given, each None if it was given none.

        `seed` is the one that Python's `random` had, which is how a user's Python code gets a seed.
        """
        is_ours = self.capabilities.trusted or type(self.solver).__module__.startswith("solvers.")
        if is_ours or self.capabilities.starts_program:
            seed = None
        given = {"seed": options.get("seed", seed), "threads": options.get("threads")}
        return {name: value if isinstance(value, int) else None for name, value in given.items()}

    def refusal(self, problem: Problem, task: TaskName, label: str | None = None) -> str | None:
        """Why a trusted backend cannot do this job. Any other says so when it is run."""
        return refusal(self._in_this_process, problem, task, label) if self.capabilities.trusted else None

    @cached_property
    def _in_this_process(self) -> Solver:
        return self.create()[0]


def plain_data(values: dict[str, Any]) -> dict[str, Any]:
    """`values` as JSON would return them, so that nothing of a backend's own leaves its process."""
    text = json.dumps(
        {str(key): value for key, value in values.items()},
        default=lambda value: value.tolist() if hasattr(value, "tolist") else str(value),
    )
    return dict(json.loads(text, parse_constant=lambda _: None))
