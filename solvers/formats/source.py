"""A model that remembers the file that it was read from."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from solvers.modelling.model import Model
from solvers.problem import Problem


class Source(NamedTuple):
    """An instance file's content, unpacked."""

    format: Literal["xcsp3", "flatzinc", "dimacs"]
    data: bytes


class ReadModel(Model):
    """What the reader of an instance file builds. A program that reads that format is given `source` as it is."""

    def __init__(self, source: Source | None = None) -> None:
        super().__init__()
        self.source = source
        self.notes: list[str] = []  # what the user should know about how the file was read


def source_of(problem: Problem, format: str) -> bytes | None:
    """The file that the problem was read from, if it is in this format."""
    if isinstance(problem, ReadModel) and problem.source and problem.source.format == format:
        return problem.source.data
    return None


@contextmanager
def no_collection() -> Iterator[None]:
    """Reading makes millions of objects and no garbage, which Python would search for again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
