"""From a backend's spec, such as "sat:amo=sequential", to a Solver."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from importlib import import_module
from operator import attrgetter
from typing import TYPE_CHECKING, Any, cast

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
    "bitset": "bitset:Bitset",
    "ortools-cp": "ortools_cp:OrToolsCp",
    "choco": "choco:Choco",
    "ganak": "ganak:Ganak",
    "gecode": "programs.gecode:Gecode",
}
AUTO = "auto"
# The specs PREFIX:COMMAND LINE, each with the function that makes a backend of its command line.
PROTOCOLS = {
    "cmd": "submissions.program:program_backend",
    "dimacs": "backends.programs.dimacs:DimacsProgram.running",
    "xcsp3": "backends.programs.xcsp3:Xcsp3Program.running",
    "fzn": "backends.programs.flatzinc:FlatZincProgram.running",
}
ENTRY_POINT_GROUP = "cpbench.solvers"


class Origin(Enum):
    """Where a backend's code comes from."""

    CPBENCH = auto()
    PROGRAM = auto()
    FILE = auto()
    PACKAGE = auto()


@dataclass(frozen=True)
class Spec:
    """A spec taken apart. Parsing one runs no outside code."""

    name: str  # a registered name, a file's path, or the prefix of a protocol
    member: str  # the name within a file, or the command line
    options: Mapping[str, str]

    @classmethod
    def parse(cls, text: str) -> "Spec":
        if not isinstance(text, str):
            raise InputError(f"a backend is named by a string such as 'cpsat', not by {text!r}")
        name, _, rest = text.strip().partition(":")
        if name in PROTOCOLS:
            return cls(name, rest, {})
        if file := re.fullmatch(r"(.*?\.(?:py|[cm]?js))(?::([^:=]*)(?=:|$))?(?::(.*))?", text.strip()):
            return cls(file[1], file[2] or "", parse_options(file[3] or ""))
        if name not in BUILT_IN and name != AUTO and name not in installed():
            raise unknown("backend", name, [*registered(), AUTO])
        return cls(name, "", parse_options(rest))

    @property
    def origin(self) -> Origin:
        """Where the backend's code comes from."""
        if self.name in BUILT_IN or self.name == AUTO:
            return Origin.CPBENCH
        if self.name in PROTOCOLS:
            return Origin.PROGRAM
        return Origin.FILE if self.name.endswith(".py") or self.is_javascript else Origin.PACKAGE

    @property
    def is_javascript(self) -> bool:
        """Whether it names a file for `node` to run."""
        return self.name.endswith((".js", ".mjs", ".cjs"))

    def load(self) -> type[Solver]:
        """The backend's class. For a file or an installed package, this runs its code."""
        match self.origin:
            case Origin.CPBENCH:
                backend = _member("backends." + BUILT_IN.get(self.name, "auto:Auto"))
            case Origin.PROGRAM:
                backend = _member(PROTOCOLS[self.name])(self.member)
            case Origin.FILE if self.is_javascript:
                backend = _member("submissions.javascript:javascript_backend")(self.name, self.member)
            case Origin.FILE:
                backend = _member("submissions.python:file_backend")(self.name, self.member)
            case Origin.PACKAGE:
                backend = _member("submissions.python:as_backend")(installed()[self.name].load(), self.name)
        return cast("type[Solver]", backend)

    def arguments(self, backend: type[Solver], **offered: Any) -> dict[str, Any]:
        """The constructor's arguments. An `offered` one is used if the backend has it and the spec does not."""
        usable = {key: value for key, value in offered.items() if key in parameters(backend)}
        return arguments(self.name, backend, {**usable, **self.options})


def _member(place: str) -> Any:
    """What "module:name" names within solvers. Each is imported only when it is needed."""
    module, _, name = place.partition(":")
    return attrgetter(name)(import_module(f"solvers.{module}"))


def get_solver(spec: str) -> Solver:
    """The backend that `spec` names: NAME[:key=value,...], FILE.py[:NAME[:key=value]] or PROTOCOL:COMMAND LINE."""
    parsed = Spec.parse(spec)
    backend = parsed.load()
    return backend(**parsed.arguments(backend))


def choice_counter(name: str) -> str:
    """The counter by which `auto` says that it chose this built-in backend."""
    return "chose_" + name.replace("-", "_")


def registered() -> list[str]:
    """The name of every backend that needs no path or command line."""
    return [*BUILT_IN, *installed()]


@cache
def installed() -> dict[str, "EntryPoint"]:
    """The backends that other packages provide. They cannot replace a built-in one."""
    from importlib.metadata import entry_points

    points = sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda point: point.name)
    return {point.name: point for point in points if point.name not in (*BUILT_IN, AUTO, *PROTOCOLS)}
