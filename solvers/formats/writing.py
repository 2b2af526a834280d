"""From problems to text. One entry in WRITERS makes a format known to `cpbench export`."""

from collections.abc import Callable, Iterator
from importlib import import_module

from solvers.errors import unknown
from solvers.problem import Problem

# Each format's function from a problem to its lines, as "module:name". It is imported only when it is needed.
WRITERS = {
    "dimacs": "solvers.backends.sat.dimacs:dimacs",
    "flatzinc": "solvers.formats.flatzinc.writer:write",
    "python": "solvers.formats.python_writer:write",
    "xcsp3": "solvers.formats.xcsp3.writer:write",
}


def writer_for(format: str) -> Callable[[Problem], Iterator[str]]:
    if format not in WRITERS:
        raise unknown("format", format, WRITERS)
    module, _, name = WRITERS[format].partition(":")
    writer: Callable[[Problem], Iterator[str]] = getattr(import_module(module), name)
    return writer
