"""From a backend's spec, such as "sat:amo=sequential", to a Solver with checked options."""

import inspect
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Any, Literal, Union, cast, get_args, get_origin

from solvers.errors import InputError, unknown
from solvers.interface import Solver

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
    "minizinc": "backends.programs.minizinc:MiniZincProgram.running",
}
ENTRY_POINT_GROUP = "cpbench.solvers"

# The endings of a user's file.
PYTHON = (".py", ".ipynb")
JAVASCRIPT = (".js", ".mjs", ".cjs")
COMPILERS = {".java": "javac", ".c": "cc", ".cpp": "c++", ".cc": "c++", ".cxx": "c++"}
SUFFIXES = (*PYTHON, *JAVASCRIPT, *COMPILERS)

_FILE_SPEC = re.compile(
    rf"""
    (?P<path> .*? (?: {"|".join(map(re.escape, SUFFIXES))} ) )
    (?: : (?P<member> [^:=]* ) (?=:|$) )?  # it has no equals sign, which tells it from the options
    (?: : (?P<options> .* ) )?
    """,
    re.VERBOSE,
)
_NAMED = re.compile(r"(?P<name>[^:=/]*)=(?P<spec>.*)", re.DOTALL)
TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_KINDS = {bool: ["true", "false"], int: ["INTEGER"], float: ["NUMBER"], str: ["TEXT"], NoneType: []}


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
        name, _, rest = text.strip().partition(":")
        if name in PROTOCOLS:
            return cls(name, rest, {})
        if file := _FILE_SPEC.fullmatch(text.strip()):
            return cls(file["path"], file["member"] or "", parse_options(file["options"] or ""))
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
        return Origin.FILE if self.name.endswith(SUFFIXES) else Origin.PACKAGE

    @property
    def is_javascript(self) -> bool:
        """Whether it names a file for `node` to run."""
        return self.name.endswith(JAVASCRIPT)

    @property
    def is_compiled(self) -> bool:
        """Whether it names a Java, C or C++ file."""
        return self.name.endswith(tuple(COMPILERS))

    def load(self) -> type[Solver]:
        """The backend's class. For a file or an installed package, this runs its code."""
        match self.origin:
            case Origin.CPBENCH:
                backend = _member("backends." + BUILT_IN.get(self.name, "auto:Auto"))
            case Origin.PROGRAM:
                backend = _member(PROTOCOLS[self.name])(self.member)
            case Origin.FILE if self.is_javascript:
                backend = _member("submissions.javascript:javascript_backend")(self.name, self.member)
            case Origin.FILE if self.is_compiled:
                backend = _member("submissions.compiled:compiled_backend")(self.name, self.member)
            case Origin.FILE:
                backend = _member("submissions.python:file_backend")(self.name, self.member)
            case Origin.PACKAGE:
                backend = _member("submissions.python:as_backend")(installed()[self.name].load(), self.name)
        return cast("type[Solver]", backend)

    def arguments(self, backend: type[Solver], **offered: Any) -> dict[str, Any]:
        """The constructor's arguments. An `offered` one is used if the backend has it and the spec does not."""
        usable = {key: value for key, value in offered.items() if key in parameters(backend)}
        return arguments(self.name, backend, {**usable, **self.options})


def split_name(text: str, folder: Path | None = None) -> tuple[str | None, str]:
    """The name and the spec in NAME=SPEC. There is no name in sat:amo=product, nor in n=8.py if that file exists."""
    if not isinstance(text, str):
        raise InputError(f"a backend is named by a string such as 'cpsat', not by {text!r}")
    text = text.strip()
    named = _NAMED.fullmatch(text)
    if not named or os.path.exists((folder or Path()) / text.partition(":")[0]):  # noqa: PTH110, as Path may raise
        return None, text
    name = named["name"].strip()
    spec = named["spec"].strip()
    if not (name and spec and name.isprintable()):
        raise InputError(f"write {text!r} as NAME=SPEC, such as mine=sat:amo=product")
    return name, spec


def _member(place: str) -> Any:
    """What "module:name" names within solvers. Each is imported only when it is needed."""
    module, _, name = place.partition(":")
    return attrgetter(name)(import_module(f"solvers.{module}"))


def get_solver(spec: str) -> Solver:
    """The backend that `spec` names, ready to use.

    `spec` is written as for the flag -b:

        NAME[:key=value,...]            a built-in or installed backend, such as "sat:amo=sequential"
        FILE.py[:NAME][:key=value,...]  a class, function or script in a file, or a notebook, JavaScript, Java, C or C++
        PROTOCOL:COMMAND LINE           a program, where PROTOCOL is cmd, dimacs, fzn, minizinc or xcsp3

    A Python file's code is run in this process. Raises InputError for an unknown backend, a bad option, or a file or
    program that cannot be used. A backend whose library is missing raises Unsupported only when it is used.
    """
    parsed = Spec.parse(split_name(spec)[1])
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


def parse_options(text: str) -> dict[str, str]:
    """The options in text such as "amo=ladder,seed=3". Raises InputError if it is malformed."""
    options: dict[str, str] = {}
    for item in filter(str.strip, text.split(",")):
        key, equals, value = map(str.strip, item.partition("="))
        if not (key and equals and value):
            raise InputError(f"write the option {item.strip()!r} as key=value")
        if key in options:
            raise InputError(f"the option {key!r} is given twice")
        options[key] = value
    return options


@cache
def parameters(backend: type[Solver]) -> Mapping[str, inspect.Parameter]:
    """The constructor's parameters that can be given by name. They are the backend's options."""
    try:
        signature = inspect.signature(backend, eval_str=True)
    except NameError:  # an annotation that only a type checker can resolve
        signature = inspect.signature(backend)
    return {
        name: parameter
        for name, parameter in signature.parameters.items()
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
    }


def arguments(name: str, backend: type[Solver], given: Mapping[str, Any]) -> dict[str, Any]:
    """Every option of `backend`: the given ones converted and checked, the rest at their defaults."""
    known = parameters(backend)
    for key in given:
        if key in backend.refused_options:
            raise InputError(f"{name} refuses the option {key!r}: {backend.refused_options[key]}")
        if key not in known and not backend._has_more_options:
            raise unknown(f"{name} option", key, known)
    resolved = {key: value for key, value in given.items() if key not in known}
    for key, parameter in known.items():
        if key in given:
            resolved[key] = _convert(name, parameter, given[key])
        elif parameter.default is parameter.empty:
            raise InputError(f"{name} needs the option {key!r}")
        else:
            resolved[key] = parameter.default
    return resolved


def choices(parameter: inspect.Parameter) -> list[str]:
    """What an option accepts, such as ["auto", "INTEGER"]."""
    words: list[str] = []
    for kind in _kinds(parameter):
        if get_origin(kind) is Literal:
            words += map(str, get_args(kind))
        else:
            words += _KINDS[kind]
    return words


def _kinds(parameter: inspect.Parameter) -> tuple[Any, ...]:
    """The types that an option takes: by its annotation if that is plain, or else by its default."""
    kind = parameter.annotation
    kinds = get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)
    if all(get_origin(kind) is Literal or kind in _KINDS for kind in kinds) and kinds:
        return kinds
    if type(parameter.default) in (bool, float, str):
        return (type(parameter.default),)
    return (int, float) if type(parameter.default) is int else (int, float, str)


def _convert(name: str, parameter: inspect.Parameter, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    for kind in _kinds(parameter):
        if get_origin(kind) is Literal:
            for choice in get_args(kind):
                if str(choice) == value:
                    return choice
        elif kind is bool and value.lower() in TRUTH:
            return TRUTH[value.lower()]
        elif kind in (int, float, str):
            with suppress(ValueError):
                return kind(value)
    raise unknown(f"{name} {parameter.name}", value, choices(parameter))
