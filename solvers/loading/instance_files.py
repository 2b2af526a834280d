"""Instance files, each read by the format that its suffix names."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from solvers.formats.instance import Instance, Note
from solvers.formats.packed import plain_suffix
from solvers.formats.source import ReadModel
from solvers.loading.request import Request

# Each is a package of solvers.formats, whose reader is imported only when it is needed.
FORMAT_OF_SUFFIX = {
    ".cnf": "dimacs",
    ".dimacs": "dimacs",
    ".fzn": "flatzinc",
    ".fzn.json": "flatzinc",
    ".mzn": "minizinc",
    ".xml": "xcsp3",
}


def read(request: Request) -> Iterator[Instance | Note]:
    return request.results(read_model(request.path, request.data))


def read_model(path: Path, data: Path | None = None) -> ReadModel:
    """The model in an instance file. Only MiniZinc takes `data`. Raises InputError."""
    reader = import_module(f"solvers.formats.{FORMAT_OF_SUFFIX[plain_suffix(path)]}.reader")
    model: ReadModel = reader.read_model(path, data) if data else reader.read_model(path)
    return model
