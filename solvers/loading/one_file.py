"""`solvers.read`: one model from one file, for Python."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from reprlib import repr as brief
from typing import Any

from solvers import loading
from solvers.errors import InputError
from solvers.formats.instance import Instance, Note, ReadModel
from solvers.loading.sweep import Parameter
from solvers.modelling.model import Model
from solvers.modelling.naming import Value, checked_value, spelt
from solvers.problem import Problem


def read(
    path: str | os.PathLike[str],
    data: str | os.PathLike[str] | None = None,
    *,
    formulation: str | None = None,
    **parameters: Value,
) -> Problem:
    """The problem in any file that `cpbench solve model` takes. What the command notes is given as a warning.

    It is a Model, unless it has floats or something else that only an outside program can run. The file is read in
    this process, with no limit.

    Args:
        path: A model's file, or the name of a shipped model.
        data: Its data file, as for --data.
        formulation: One of a Python file's formulations. The default is the first.
        **parameters: Those of a Python file's model, as for --param.

    Raises:
        InputError: If the file cannot be read or has a mistake, or if the arguments do not name one instance.
    """
    flags: dict[str, Any] = {"param": [_as_typed(name, value) for name, value in parameters.items()]}
    name = Path(as_text(path)).name
    if data is not None:
        flags["data"] = [as_text(data)]
        name += f":{Path(data).name}"
    if formulation is not None:
        flags["formulation"] = [formulation]
    notes: list[str] = []
    problem = only_instance(loading.read("model", as_text(path), flags), as_text(path), notes).problem
    for note in notes:
        warnings.warn(note, stacklevel=2)
    if isinstance(problem, Model) and not problem.naming:
        problem.named(name, **parameters)
    if isinstance(problem, ReadModel):
        problem.watch_for_changes()
    return problem


def _as_typed(name: str, given: object) -> str:
    """A parameter as --param takes it. Raises InputError if the model would then get another value."""
    value = checked_value(name, given)
    text = f"{name}={spelt(value)}"
    parameter = Parameter(text)
    if parameter.is_swept or next(parameter.values()) != value:
        raise InputError(f"the parameter {name} cannot be {brief(value)}, since --param would read that otherwise")
    return text


def as_text(path: object) -> str:
    """A path as it would be typed. Raises InputError if it is no path."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"{brief(path)} is not the path of a file")
    return os.fsdecode(path)


def only_instance(reading: Iterable[Instance | Note | InputError], source: str, notes: list[str]) -> Instance:
    """The one instance that `source` names. Its notes are added to `notes`. Raises InputError."""
    found = None
    for item in reading:
        if isinstance(item, InputError):
            raise item
        if isinstance(item, Note):
            notes.append(str(item))
        elif found is None:
            found = item
        else:
            raise InputError(f"{source} gives several instances, and one is wanted; compare takes several")
    if found is None:
        raise InputError(f"{source} gives no instance")
    return found
