"""Models written in Python: a user's file, or one that is shipped in solvers/library/.

Each defines `model` or `formulations`. A model is a Model, or a function of --size, --param and --data that makes one.
"""

import inspect
import json
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from reprlib import repr as brief
from types import ModuleType
from typing import Any

from solvers.errors import InputError, unknown
from solvers.formats.graph import read_graph
from solvers.formats.instance import Instance, Note, Shipped
from solvers.formats.jobs import read_jobs
from solvers.loading.formulations import Built, Definitions
from solvers.loading.sweep import Request
from solvers.loading.user_code import load_file, located
from solvers.modelling.model import Model
from solvers.modelling.naming import Value, spelt
from solvers.sources import source_files

_PACKAGE = "solvers.library"
_DATA_READERS = {"colouring": read_graph, "job-shop": read_jobs}

DATA = "data"

# For each annotation of a parameter: the types of value that it takes, and how a message names them.
_ANNOTATIONS: dict[str, tuple[tuple[type, ...], str]] = {
    "int": ((int,), "a whole number"),
    "float": ((int, float), "a number"),
    "bool": ((bool,), "true or false"),
}


def read_python(request: Request) -> Iterator[Instance | Note]:
    """Run a user's file, and yield its notes and its instance. Raises InputError, with the line, if its code fails."""
    with _warnings_as_notes() as warned:
        with _running(request.path):
            module = load_file(request.path)
        instance, notes = Definitions(module, request).read(partial(_build, request))
    yield from warned.values()
    yield from notes
    yield instance


def _build(request: Request, name: str | None, defined: Any) -> Built:
    """Several formulations may share a line of code, so an error also names the one that was being built."""
    try:
        return _call(request, defined, "`model`" if name is None else "it")
    except InputError as error:
        if name is None:
            raise
        raise InputError(f"{error} (in the formulation {name})") from None


def _call(request: Request, defined: Any, subject: str) -> Built:
    if isinstance(defined, Model):
        _refuse_arguments(request)
        return Built(_plain(defined))

    place = _place_of(defined, request.path)
    try:
        arguments = Arguments(defined, request)
    except ValueError as error:  # an InputError, or a built-in that has no signature
        raise InputError(f"{place}: {error}") from None
    with _running(request.path):
        model = defined(*arguments.positional, **arguments.keywords)
    if not isinstance(model, Model):
        raise InputError(f"{place}: {subject} returned {type(model).__name__}, not a Model")
    return Built(_plain(model), arguments.resolved(), arguments.size_name)


def _refuse_arguments(request: Request) -> None:
    given = {"size": request.point.size is not None, "parameters": request.point.parameters, "data": request.data}
    for what, is_given in given.items():
        if is_given:
            raise InputError(f"{request.text} defines one Model, not a function, so it takes no {what}")


def _place_of(function: Callable[..., object], path: Path) -> str:
    """The file, and the line of the definition if that is in it."""
    code = getattr(inspect.unwrap(function), "__code__", None)
    if code and code.co_filename == str(path):
        return f"{path}:{code.co_firstlineno}"
    return str(path)


def _plain(model: Model) -> Model:
    """A copy without any subclass of the file's own, which other processes could not load."""
    plain = Model()
    vars(plain).update({name: vars(model)[name] for name in vars(plain)})
    return plain


@contextmanager
def _running(path: Path) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        raise InputError(located(error, path)) from None


@contextmanager
def _warnings_as_notes() -> Iterator[dict[str, Note]]:
    """One note for each line that warns, however often a loop passes it."""
    notes: dict[str, Note] = {}

    def keep(message: Warning | str, category: type[Warning], filename: str, lineno: int, *rest: Any) -> None:
        note = Note(f"{filename}:{lineno}: {' '.join(str(message).split())}")
        note.subject = f"{filename}:{lineno}:{category.__name__}"
        notes.setdefault(note.subject, note)

    with warnings.catch_warnings():
        warnings.showwarning = keep  # type: ignore[assignment]
        yield notes


@cache
def shipped_names() -> list[str]:
    """The names of the models in solvers/library/."""
    return sorted(path.stem.replace("_", "-") for path in source_files(_PACKAGE) if path.stem != "__init__")


def shipped_module(name: str) -> ModuleType:
    """The module of the shipped model with this name."""
    return import_module(f"{_PACKAGE}.{name.replace('-', '_')}")


def read_shipped(request: Request) -> Iterator[Instance | Note]:
    """Build a shipped model, and yield its notes and its instance. Raises InputError for bad arguments."""
    with _warnings_as_notes() as warned:
        instance, notes = Definitions(shipped_module(request.text), request).read(partial(_build_shipped, request))
        shipped = Shipped(request.text, _data_hash(request))
    yield from warned.values()
    yield from notes
    yield instance._replace(shipped=shipped)


def _build_shipped(request: Request, name: str | None, function: Callable[..., Model]) -> Built:
    try:
        arguments = Arguments(function, request)
        model = function(*arguments.positional, **arguments.keywords)
    except InputError as error:
        raise InputError(f"{request.text}: {error}") from None
    return Built(model, arguments.resolved(), arguments.size_name)


def _data_hash(request: Request) -> str | None:
    """A hash of what the data file states, by which the cross-check recognises a published instance."""
    if request.data is None or not request.data.is_file():  # a pipe cannot be read again
        return None
    content = _DATA_READERS[request.text](request.data)
    return sha256(json.dumps(content).encode()).hexdigest()[:16]


class Arguments:
    """The arguments of one call. A parameter that is unknown, missing or of the wrong type is an InputError."""

    def __init__(self, function: Callable[..., object], request: Request) -> None:
        declared = inspect.signature(function).parameters.values()
        self._named = {one.name: one for one in declared if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)}
        self._takes_any_name = any(one.kind is one.VAR_KEYWORD for one in declared)
        self._takes_any_number = any(one.kind is one.VAR_POSITIONAL for one in declared)

        self.positional = [] if request.point.size is None else [request.point.size]
        self.keywords: dict[str, Any] = dict(request.point.parameters)
        for name, value in request.point.parameters.items():
            self._check(name, value)
        if request.data:
            if DATA not in self._named and not self._takes_any_name:
                raise InputError("the model takes no --data: it has no parameter named data")
            self.keywords[DATA] = request.data
        self._given = self.keywords.copy()
        self.size_name = self._size_name() if self.positional else None
        if self.size_name:
            self._given[self.size_name] = request.point.size
        self._require_all()

    def resolved(self) -> dict[str, Any]:
        """Every parameter but the data, defaults included, as plain values."""
        values = {name: one.default for name, one in self._named.items()} | self._given
        return {name: _storable(value) for name, value in values.items() if name != DATA}

    def _check(self, name: str, value: Value) -> None:
        if name not in self._named:
            if not self._takes_any_name:
                raise unknown("parameter", name, [known for known in self._named if known != DATA])
            return
        annotation = self._named[name].annotation
        kind = getattr(annotation, "__name__", str(annotation))
        if kind in _ANNOTATIONS:
            types, in_words = _ANNOTATIONS[kind]
            if type(value) not in types:
                raise InputError(f"{name} must be {in_words}, not {spelt(value)}")

    def _size_name(self) -> str:
        """The size is the first argument."""
        first = next((name for name, one in self._named.items() if one.kind is not one.KEYWORD_ONLY), None)
        if first is None and self._takes_any_number:
            return "size"
        if first is None or first == DATA:
            raise InputError("the model takes no size")
        if first in self.keywords:
            raise InputError(f"--size gives {first}, and so does --param: leave one out")
        return first

    def _require_all(self) -> None:
        missing = [name for name, one in self._named.items() if one.default is one.empty and name not in self._given]
        if DATA in missing:
            raise InputError("the model needs its data: give --data FILE")
        if len(missing) > 1:
            raise InputError(f"the parameters {', '.join(missing)} are missing: give each as --param NAME=VALUE")
        if missing:
            [name] = missing
            or_size = ", or a size such as --size 4..8" if name == next(iter(self._named)) else ""
            raise InputError(f"the parameter {name} is missing: give --param {name}=VALUE{or_size}")


def _storable(value: object) -> Any:
    """A default may be any object, but it is stored as JSON."""
    try:
        return json.loads(json.dumps(value, allow_nan=False))
    except (TypeError, ValueError):
        return brief(value)
