"""A user's Model, or family of Models, from a Python file."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

from solvers.errors import InputError
from solvers.formats.instance import Instance, Reading
from solvers.formats.sizes import parse_sizes
from solvers.formats.user_code import load_file, located
from solvers.model import LARGEST_NUMBER, Model


def read(text: str, folder: Path, size: str | None = None) -> Reading:
    path = folder / text
    sizes = None if size is None else parse_sizes(size, "the size", 0, LARGEST_NUMBER)
    with _running(path):
        defined = getattr(load_file(path), "model", None)
    if isinstance(defined, Model):
        if sizes is not None:
            raise InputError(f"{text} defines one Model, so it takes no size")
        yield Instance(path.name, defined)
        return
    if not callable(defined):
        raise InputError(f"{text} must define `model`: a Model, or a function from an integer to one")
    if sizes is None:
        raise InputError(f"`model` in {text} is a function, so it needs a size, such as --size 4..8")
    for n in sizes:
        with _running(path):
            model = defined(n)
        if not isinstance(model, Model):
            raise InputError(f"{text}: model({n}) returned {type(model).__name__}, not a Model")
        yield Instance(f"{path.name}:{n}", model, n)


@contextmanager
def _running(path: Path) -> Iterator[None]:
    """Keep what the file prints off standard output, and turn its failures into one line."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        raise InputError(located(error, path)) from None
