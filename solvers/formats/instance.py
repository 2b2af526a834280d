"""What readers produce."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from solvers.errors import InputError
from solvers.problem import Problem


class Instance(NamedTuple):
    label: str
    problem: Problem
    size: int | None = None  # its place in a family of sizes


class Note(str):
    """Something that the user should know about how the input was read."""


# A broken puzzle is yielded as an error, not raised, so that the rest of its file is still read.
Reading: TypeAlias = Iterator[Instance | Note | InputError]
