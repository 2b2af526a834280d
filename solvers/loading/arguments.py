"""Matching --size, --param and --data to the parameters of a `model` function."""

import inspect
import json
from collections.abc import Callable
from reprlib import repr as brief
from typing import Any

from solvers.errors import InputError, unknown
from solvers.loading.request import Request
from solvers.modelling.naming import Value, spelt

DATA = "data"

# By a parameter's annotation: the types of value that it takes, and those in words.
_ANNOTATIONS: dict[str, tuple[tuple[type, ...], str]] = {
    "int": ((int,), "a whole number"),
    "float": ((int, float), "a number"),
    "bool": ((bool,), "true or false"),
}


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
        return {name: _plain(value) for name, value in values.items() if name != DATA}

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


def _plain(value: object) -> Any:
    """A default may be any object, but it is stored as JSON."""
    try:
        return json.loads(json.dumps(value, allow_nan=False))
    except (TypeError, ValueError):
        return brief(value)
