"""What readers produce."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from solvers.errors import InputError
from solvers.problem import Problem


class Instance(NamedTuple):
    """A problem, with the label that it has in this input."""

    label: str
    problem: Problem
    size: int | None = None  # its place in a family of sizes
    family: str = ""  # the name of that family, where one kind of problem has several


class Note(str):
    """Something that the user should know about how the input was read."""


class Recipe(NamedTuple):
    """An instance that may take any time or memory to make, so that the caller decides where it is made."""

    label: str
    make: Callable[[], Iterable[Instance | Note]]


# A broken puzzle is yielded as an error, not raised, so that the rest of its file is still read.
Reading: TypeAlias = Iterator[Instance | Note | InputError]
