"""Checks on plain values that reach the library from its callers."""

import operator
from collections.abc import Iterable
from reprlib import repr as brief
from typing import Any

from solvers.errors import InputError


def integer(value: Any, what: str, least: int | None = None, most: int | None = None) -> int:
    """`value` as a built-in int. NumPy integers pass; floats, strings and Booleans do not."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise InputError(f"{what} must be a whole number, not {brief(value)}")
    number = operator.index(value)
    if least is not None and number < least:
        raise InputError(f"{what} must be at least {least:,}, not {number:,}")
    if most is not None and number > most:
        raise InputError(f"{what} must be at most {most:,}, not {number:,}")
    return number


def boolean(value: Any, what: str) -> bool:
    """`value` as a bool. Raises InputError, which names it as `what`, unless it is true or false."""
    if value not in (True, False):
        raise InputError(f"{what} must be true or false, not {brief(value)}")
    return bool(value)


def listed(values: Any, what: str) -> list[Any]:
    """`values` as a list. Raises InputError, which names them as `what`, unless they can be iterated."""
    if not isinstance(values, Iterable):
        raise InputError(f"{what} must be a list, not {brief(values)}")
    return list(values)


def as_integers(values: Any) -> tuple[int, ...] | None:
    """`values` as a tuple of built-in ints, or None if it is not a sequence of whole numbers."""
    if isinstance(values, set | frozenset | dict) or not hasattr(values, "__len__"):
        return None
    try:
        return None if bool in map(type, values) else tuple(map(operator.index, values))
    except TypeError:
        return None


def as_integer_rows(rows: Any) -> tuple[tuple[int, ...], ...] | None:
    """The same, for a sequence of such sequences."""
    if isinstance(rows, str | set | frozenset | dict) or not hasattr(rows, "__len__"):
        return None
    converted = []
    for row in rows:
        if (numbers := as_integers(row)) is None:
            return None
        converted.append(numbers)
    return tuple(converted)
