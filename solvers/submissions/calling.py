"""One call of a user's code, in whatever language it is written."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from solvers.errors import InputError


class Unclear(InputError):
    """What to call, or what its answer means, cannot be told. That is no fault in the solver's logic."""


class Question(NamedTuple):
    """One instance, in each of the ways that code can be given it."""

    arguments: tuple[Any, ...]  # for a function
    words: Mapping[str, str]  # for a command line, by placeholder
    text: str  # for standard input

    @classmethod
    def of_size(cls, n: int) -> "Question":
        """The question of a puzzle that is stated by its size alone."""
        return cls((n,), {"{n}": str(n)}, f"{n}\n")


@dataclass
class Reply:
    """All that came of a call."""

    returned: Any = None
    printed: str = ""
    filled: Any = None  # a function's first argument, as the call left it
    raised: str | None = None  # the traceback of an error that it raised on purpose, which may mean "no solution"
    fixed: bool = False  # it never looked at the question, so it has solved an instance of its own


class Caller(Protocol):
    """Puts a question to a user's code."""

    name: str  # its function's; empty for a script or a program

    def __call__(self, question: Question) -> Reply: ...
