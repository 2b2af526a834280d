"""The models in solvers/library/, by name."""

import json
from collections.abc import Callable, Iterator
from functools import cache, partial
from hashlib import sha256
from importlib import import_module
from types import ModuleType

from solvers.errors import InputError
from solvers.formats.graph import read_graph
from solvers.formats.instance import Instance, Note, Shipped
from solvers.formats.jobs import read_jobs
from solvers.loading.arguments import Arguments
from solvers.loading.formulations import Built, Definitions
from solvers.loading.python import warnings_as_notes
from solvers.loading.request import Request
from solvers.modelling.model import Model
from solvers.sources import source_files

_PACKAGE = "solvers.library"
_DATA_READERS = {"colouring": read_graph, "job-shop": read_jobs}


@cache
def names() -> list[str]:
    return sorted(path.stem.replace("_", "-") for path in source_files(_PACKAGE) if path.stem != "__init__")


def module_of(name: str) -> ModuleType:
    return import_module(f"{_PACKAGE}.{name.replace('-', '_')}")


def read(request: Request) -> Iterator[Instance | Note]:
    with warnings_as_notes() as warned:
        instance, notes = Definitions(module_of(request.text), request).read(partial(_build, request))
        shipped = Shipped(request.text, _data_hash(request))
    yield from warned.values()
    yield from notes
    yield instance._replace(shipped=shipped)


def _build(request: Request, name: str | None, function: Callable[..., Model]) -> Built:
    try:
        arguments = Arguments(function, request)
        model = function(*arguments.positional, **arguments.keywords)
    except InputError as error:
        raise InputError(f"{request.text}: {error}") from None
    return Built(model, arguments.resolved(), arguments.size_name)


def _data_hash(request: Request) -> str | None:
    """The cross-check knows public instances by it."""
    if request.data is None or not request.data.is_file():  # a pipe cannot be read again
        return None
    content = _DATA_READERS[request.text](request.data)
    return sha256(json.dumps(content).encode()).hexdigest()[:16]
