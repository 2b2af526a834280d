"""A user's Python file, which defines `model` or `formulations`: each a Model, or a function that makes one."""

import inspect
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from solvers.errors import InputError
from solvers.formats.instance import Instance, Note
from solvers.loading.arguments import Arguments
from solvers.loading.formulations import Built, Definitions
from solvers.loading.request import Request
from solvers.loading.user_code import load_file, located
from solvers.modelling.model import Model


def read(request: Request) -> Iterator[Instance | Note]:
    with warnings_as_notes() as warned:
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
    """Without any subclass of the file's own, which other processes could not load."""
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
def warnings_as_notes() -> Iterator[dict[str, Note]]:
    """One note for each line that warns, however often a loop passes it."""
    notes: dict[str, Note] = {}

    def keep(message: Warning | str, category: type[Warning], filename: str, lineno: int, *rest: Any) -> None:
        note = Note(f"{filename}:{lineno}: {' '.join(str(message).split())}")
        note.subject = f"{filename}:{lineno}:{category.__name__}"
        notes.setdefault(note.subject, note)

    with warnings.catch_warnings():
        warnings.showwarning = keep  # type: ignore[assignment]
        yield notes
