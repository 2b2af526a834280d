"""A user's Model, or family of Models, from a Python file."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from solvers.errors import InputError
from solvers.formats.instance import Instance, Reading
from solvers.formats.sizes import parse_sizes
from solvers.formats.user_code import load_file, located
from solvers.modelling.model import LARGEST_NUMBER, Model


def read(text: str, folder: Path, size: str | None = None) -> Reading:
    path = folder / text
    with _running(path):
        defined = getattr(load_file(path), "model", None)
    if isinstance(defined, Model):
        if size is not None:
            raise InputError(f"{text} defines one Model, so it takes no size")
        yield Instance(label_of(text, None), _plain(defined))
        return
    if not callable(defined):
        raise InputError(f"{text} must define `model`: a Model, or a function from an integer to one")
    if size is None:
        raise InputError(f"`model` in {text} is a function, so it needs a size, such as --size 4..8")
    for n in sizes_of(size):
        with _running(path):
            model = defined(n)
        if not isinstance(model, Model):
            raise InputError(f"{text}: model({n}) returned {type(model).__name__}, not a Model")
        yield Instance(label_of(text, n), _plain(model), n)


def sizes_of(size: str) -> Iterable[int]:
    return parse_sizes(size, "the size", 0, LARGEST_NUMBER)


def label_of(text: str, n: int | None) -> str:
    return Path(text).name + ("" if n is None else f":{n}")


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
