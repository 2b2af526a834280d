"""The exceptions. InputError, Unsupported and GaveUp are public."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Never

NOT_INSTALLED = "is not installed"  # how the refusal of a backend that lacks a library or a program begins


class InputError(ValueError):
    """A problem, file, backend or option is malformed.

    The message names the cause. The commands print it, and exit with code 2.
    """


class Unclear(InputError):
    """It cannot be told what to call in a student's file, or what its answer means. Its logic may still be right."""


class Unreadable(InputError):
    """A file uses something that cpbench lacks, such as floats. It may have no mistake, so a program may run it."""


class Unsupported(Exception):
    """This backend cannot do the job asked of it, though another may.

    A backend raises it for a problem past its limits, for a task that it lacks, or when it is not installed.
    Word the message to follow the backend's name, as in "cannot count".
    """


class Unshown(Unsupported):
    """The backend says that there is a solution, and cannot show it."""


class GaveUp(Exception):
    """An incomplete method stopped without an answer.

    It proves nothing: a solution, or a better one, may still exist. A local search raises it when its steps run out.
    """


class BadAnswer(RuntimeError):
    """A user's solver ran, but gave back neither a count nor solutions."""


def unknown_kind(constraint: Never) -> Unsupported:
    """The error for the last case of a match on kinds of constraint. If a kind can get there, mypy objects too."""
    return Unsupported(f"does not know the constraint {type(constraint).__name__}")


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, suggesting the nearest one."""
    choices = list(known)
    if nearest := get_close_matches(str(name).lower(), choices, n=1):
        hint = f"did you mean {nearest[0]!r}?"
    else:
        hint = f"choose from {', '.join(choices)}" if choices else "there are none"
    return InputError(f"unknown {kind} {name!r}; {hint}")
