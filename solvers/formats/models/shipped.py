"""The models in solvers/library/, by name."""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from types import ModuleType

from solvers.errors import InputError
from solvers.formats.instance import Instance, Shipped
from solvers.formats.models.arguments import Arguments
from solvers.formats.models.request import Request
from solvers.sources import source_files

_PACKAGE = "solvers.library"


@cache
def names() -> list[str]:
    return sorted(path.stem.replace("_", "-") for path in source_files(_PACKAGE) if path.stem != "__init__")


def module_of(name: str) -> ModuleType:
    return import_module(f"{_PACKAGE}.{name.replace('-', '_')}")


def read(request: Request) -> Iterator[Instance]:
    function = module_of(request.text).model
    try:
        arguments = Arguments(function, request)
        model = function(*arguments.positional, **arguments.keywords)
    except InputError as error:
        raise InputError(f"{request.text}: {error}") from None
    instance = request.instance(model, arguments.resolved())
    yield instance._replace(shipped=Shipped(request.text))
