"""A user's Model, or family of Models, from a Python file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from solvers.errors import InputError
from solvers.formats.instance import Instance, Recipe
from solvers.formats.sizes import parse_sizes
from solvers.formats.user_code import load_file, located
from solvers.modelling.model import Model
from solvers.modelling.variables import LARGEST_NUMBER


def read(text: str, folder: Path, size: str | None = None) -> Iterator[Recipe]:
    """One recipe for each size, so that nothing is built while the size before is being timed."""
    name = Path(text).name
    if size is None:
        yield Recipe(name, partial(_single, text, folder))
        return
    for n in parse_sizes(size, "the size", 0, LARGEST_NUMBER):
        yield Recipe(f"{name}:{n}", partial(_sized, text, folder, n))


def _single(text: str, folder: Path) -> Iterator[Instance]:
    defined = _defined_in(text, folder)
    if not isinstance(defined, Model):
        raise InputError(f"`model` in {text} is a function, so it needs a size, such as --size 4..8")
    yield Instance(Path(text).name, _plain(defined))


def _sized(text: str, folder: Path, n: int) -> Iterator[Instance]:
    defined = _defined_in(text, folder)
    if isinstance(defined, Model):
        raise InputError(f"{text} defines one Model, so it takes no size")
    with _running(folder / text):
        model = defined(n)
    if not isinstance(model, Model):
        raise InputError(f"{text}: model({n}) returned {type(model).__name__}, not a Model")
    name = Path(text).name
    yield Instance(f"{name}:{n}", _plain(model), n, name)


def _defined_in(text: str, folder: Path) -> Model | Callable[[int], object]:
    with _running(folder / text):
        defined: object = getattr(load_file(folder / text), "model", None)
    if isinstance(defined, Model) or callable(defined):
        return defined
    raise InputError(f"{text} must define `model`: a Model, or a function from an integer to one")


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
