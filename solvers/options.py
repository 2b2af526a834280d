"""A backend's options: from `key=value` text to checked constructor arguments."""

import inspect
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from solvers.errors import InputError, unknown
from solvers.interface import Solver

_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_KINDS = {bool: ["true", "false"], int: ["INTEGER"], float: ["NUMBER"], str: ["TEXT"], NoneType: []}


def parse_options(text: str) -> dict[str, str]:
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
        if key not in known:
            raise unknown(f"{name} option", key, known)
    resolved = {}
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
    return [
        word
        for kind in _kinds(parameter)
        for word in (map(str, get_args(kind)) if get_origin(kind) is Literal else _KINDS.get(kind, ["TEXT"]))
    ]


def _kinds(parameter: inspect.Parameter) -> tuple[Any, ...]:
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
        elif kind is bool and value.lower() in _TRUTH:
            return _TRUTH[value.lower()]
        elif kind in (int, float, str):
            with suppress(ValueError):
                return kind(value)
    raise unknown(f"{name} {parameter.name}", value, choices(parameter))
