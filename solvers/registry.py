"""From a backend's spec, such as "sat:amo=sequential", to a Solver."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

from solvers.errors import InputError, unknown
from solvers.interface import Solver
from solvers.options import arguments, parameters, parse_options

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

BUILT_IN = {
    "scan": "textbook.scan:Scan",
    "sets": "textbook.sets:Sets",
    "bitmask": "textbook.bitmask:Bitmask",
    "backtracking": "backtracking:Backtracking",
    "compiled": "compiled:Compiled",
    "halves": "halves:Halves",
    "cpsat": "cpsat:CpSat",
    "sat": "sat:Sat",
    "python-constraint": "python_constraint:PythonConstraint",
    "construct": "construct:Construct",
    "min-conflicts": "min_conflicts:MinConflicts",
    "knight": "textbook.knight:Knight",
}
AUTO = "auto"
ENTRY_POINT_GROUP = "cpbench.solvers"


@dataclass(frozen=True)
class Spec:
    """A spec taken apart. Parsing one runs no outside code."""

    name: str  # a registered name, a file's path, or "cmd"
    member: str  # the name within a file, or the command line
    options: Mapping[str, str]

    @classmethod
    def parse(cls, text: str) -> "Spec":
        if not isinstance(text, str):
            raise InputError(f"a backend is named by a string such as 'cpsat', not by {text!r}")
        name, _, rest = text.strip().partition(":")
        if name == "cmd":
            return cls(name, rest, {})
        if file := re.fullmatch(r"(.*?\.py)(?::([^:=]*)(?=:|$))?(?::(.*))?", text.strip()):
            return cls(file[1], file[2] or "", parse_options(file[3] or ""))
        if name not in BUILT_IN and name != AUTO and name not in installed():
            raise unknown("backend", name, [*registered(), AUTO])
        return cls(name, "", parse_options(rest))

    @property
    def is_built_in(self) -> bool:
        return self.name in BUILT_IN or self.name == AUTO

    @property
    def is_command(self) -> bool:
        return self.name == "cmd"

    @property
    def is_file(self) -> bool:
        return self.name.endswith(".py")

    def load(self) -> type[Solver]:
        """The backend's class. For a file or an installed package, this runs its code."""
        if self.is_built_in:
            module, _, member = BUILT_IN.get(self.name, "auto:Auto").partition(":")
            backend = getattr(import_module(f"solvers.backends.{module}"), member)
        elif self.is_command:
            backend = import_module("solvers.backends.external.program").program_backend(self.member)
        else:
            python = import_module("solvers.backends.external.python")
            target = python.find_in_file(self.name, self.member) if self.is_file else installed()[self.name].load()
            backend = python.as_backend(target, self.name)
        loaded: type[Solver] = backend
        return loaded

    def arguments(self, backend: type[Solver], **offered: Any) -> dict[str, Any]:
        """The constructor's arguments. An `offered` one is used if the backend has it and the spec does not."""
        usable = {key: value for key, value in offered.items() if key in parameters(backend)}
        return arguments(self.name, backend, {**usable, **self.options})


def get_solver(spec: str) -> Solver:
    """The backend that `spec` names: NAME[:key=value,...], FILE.py[:NAME[:key=value]] or cmd:PROGRAM {n}."""
    parsed = Spec.parse(spec)
    backend = parsed.load()
    return backend(**parsed.arguments(backend))


def registered() -> list[str]:
    return [*BUILT_IN, *installed()]


@cache
def installed() -> dict[str, "EntryPoint"]:
    """The backends that other packages provide. They cannot replace a built-in one."""
    from importlib.metadata import entry_points

    points = sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda point: point.name)
    return {point.name: point for point in points if point.name not in (*BUILT_IN, AUTO, "cmd")}
