"""A user's Python backend: a Solver subclass, or a plain N-Queens function of n."""

import inspect
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from solvers.backends.external.answers import PlainQueensSolver
from solvers.errors import InputError, unknown
from solvers.formats.user_code import load_file
from solvers.interface import Solver

_NAMES_FOR_N = {"n", "size", "board_size"}


def find_in_file(path: str, name: str) -> Any:
    """The class or function called `name`; with no name, the file's only candidate."""
    module = load_file(Path(path))
    members = _members(module)
    others = [key for key, value in _own(module).items() if isinstance(value, type) and key not in members]
    advice = f". To use the class {others[0]}, add a function of n that calls it" if others else ""
    if name:
        if name in members or hasattr(module, name):
            return members.get(name) or getattr(module, name)
        raise InputError(f"{path}: {unknown('function or class', name, members)}{advice}")
    classes = [key for key, member in members.items() if isinstance(member, type)]
    functions = [key for key, member in members.items() if not key.startswith("_") and _takes_one(member)]
    of_n = [key for key in functions if _first_parameter(members[key]) in _NAMES_FOR_N]
    concrete = [key for key in classes if not inspect.isabstract(members[key])]
    candidates = concrete or classes or of_n or functions
    if not candidates:
        raise InputError(f"{path} defines no Solver subclass and no function of n{advice}")
    if len(candidates) > 1:
        raise InputError(
            f"{path} has several candidates ({', '.join(candidates)}): name one, as {path}:{candidates[-1]}"
        )
    return members[candidates[0]]


def _own(module: ModuleType) -> dict[str, Any]:
    return {key: value for key, value in vars(module).items() if getattr(value, "__module__", None) == module.__name__}


def _members(module: ModuleType) -> dict[str, Any]:
    """The Solver subclasses and functions that the file itself defines, and the methods of a class Solution."""
    own = _own(module)
    members = {
        key: value
        for key, value in own.items()
        if (issubclass(value, Solver) if isinstance(value, type) else callable(value))
    }
    if isinstance(holder := own.get("Solution"), type) and not issubclass(holder, Solver | tuple):
        for key, method in vars(holder).items():
            if inspect.isfunction(method) and len(inspect.signature(method).parameters) == 2 and key[0] != "_":
                members.setdefault(key, _on_a_new(holder, method))
    return members


def _on_a_new(holder: type, method: Callable[..., Any]) -> Callable[[int], Any]:
    return lambda n: method(holder(), n)


def _takes_one(function: Callable[..., Any]) -> bool:
    try:
        inspect.signature(function).bind(0)
    except (TypeError, ValueError):
        return False
    return True


def _first_parameter(function: Callable[..., Any]) -> str:
    return next(iter(inspect.signature(function).parameters)).lower()


def as_backend(target: Any, origin: str) -> type[Solver]:
    if isinstance(target, type) and issubclass(target, Solver):
        if inspect.isabstract(target):
            missing = " and ".join(sorted(target.__abstractmethods__))
            raise InputError(f"{origin}: {target.__name__} must define {missing}")
        return target
    if isinstance(target, type) or not callable(target) or not _takes_one(target):
        name = getattr(target, "__name__", type(target).__name__)
        raise InputError(f"{origin}: {name} is neither a Solver subclass nor a function of n alone")
    return _function_backend(target)


def _function_backend(function: Callable[..., Any]) -> type[Solver]:
    """The function's further parameters are the backend's options, if their defaults are plain values."""
    _, *others = inspect.signature(function).parameters.values()
    memoised = [value for value in getattr(inspect.unwrap(function), "__globals__", {}).values() if _is_memoised(value)]

    class Function(PlainQueensSolver):
        __doc__ = function.__doc__
        __signature__ = inspect.Signature([p for p in others if type(p.default) in (bool, int, float, str)])

        def __init__(self, **options: Any) -> None:
            self._options = options

        def answer(self, n: int) -> Any:
            for helper in memoised:  # an answer remembered from one timed pass must not speed up the next
                helper.cache_clear()
            return function(n, **self._options)

    return Function


def _is_memoised(value: Any) -> bool:
    return callable(value) and not isinstance(value, type) and hasattr(value, "cache_clear")
