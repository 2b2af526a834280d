"""Ranges of numbers as users type them (4..12, 4.., 0.1..0.9:0.1), and shapes such as 5x6."""

import re
from collections.abc import Iterator
from fractions import Fraction
from math import isfinite
from typing import NamedTuple

from solvers.errors import InputError

_WHOLE = r"[-+]?[0-9]{1,100}"
_NUMBER = r"""
    [-+]?
    (?: [0-9]{1,100} (?: \.[0-9]{1,100} )? | \.[0-9]{1,100} )  # 12, 1.5 or .5
    (?: [eE] [-+]? [0-9]{1,3} )?
"""
_RANGE = re.compile(
    rf"""
    (?P<first> {_NUMBER} ) \s* \.\. \s*
    (?P<last> {_NUMBER} )? \s*
    (?: : \s* (?P<step> {_NUMBER} ) )?
    """,
    re.VERBOSE,
)
_SHAPE = re.compile(r"\s* (-?[0-9]{1,18}) \s* [xX\u00d7] \s* (-?[0-9]{1,18}) \s*", re.VERBOSE)


class Range(NamedTuple):
    """A range that includes both its ends. It is stepped in fractions, so that three steps of 0.1 make 0.3."""

    first: Fraction
    last: Fraction | None  # None if it has no end
    step: Fraction | None  # None if none was written
    is_whole: bool  # whether it is written in whole numbers

    def length(self, most: int = 0) -> int:
        """How many values it has. A range with no end goes as far as `most`, and has at least one."""
        last = self.last
        if last is None:
            last = max(self.first, Fraction(most))
        return (last - self.first) // (self.step or 1) + 1

    def values(self, most: int) -> Iterator[int | float]:
        """Each value, lazily. A range with no end goes as far as `most`."""
        for index in range(self.length(most)):
            value = self.first + index * (self.step or 1)
            yield int(value) if self.is_whole else float(value)


def parse_number(text: str) -> int | float | None:
    """The number, or None if `text` is not one. Raises InputError if it is too large."""
    if re.fullmatch(_WHOLE, text):
        return int(text)
    if re.fullmatch(_NUMBER, text, re.VERBOSE):
        return float(_exact(text))
    return None


def parse_range(text: str) -> Range | None:
    """The range, or None if `text` is not one. Raises InputError if it is reversed, or its step is bad or missing."""
    match = _RANGE.fullmatch(text)
    if not match:
        return None
    first = _exact(match["first"])
    last = _exact(match["last"]) if match["last"] else None
    step = _exact(match["step"]) if match["step"] else None
    if step is None and not _is_whole(match):
        raise InputError(f"the range {text} needs a step, as in 0.1..0.9:0.1")
    if step is not None and step <= 0:
        raise InputError(f"the step of {text} must be above 0")
    if last is not None and last < first:
        raise InputError(f"the range {text} is reversed: write the smaller value first")
    return Range(first, last, step, _is_whole(match))


def is_sizes(text: str) -> bool:
    """Whether `text` is a whole number, or a range of them with no step."""
    return _ends(text) is not None


def is_endless(text: str) -> bool:
    """Whether `text` is a range of sizes with no end, such as 4.."""
    ends = _ends(text)
    return ends is not None and ends[1] is None


def length_of(text: str) -> int:
    """How many sizes `text` names. A range with no end, or any other text, counts as one."""
    low, high = _ends(text) or (0, None)
    if high is None:
        return 1
    return max(1, high - low + 1)


def parse_sizes(text: str, what: str, least: int, most: int) -> range:
    """The sizes that 8, 4..12 or 4.. names. A range with no end goes as far as `most`.

    Raises InputError, which calls a size `what`, for any other text, and for a size outside `least` to `most`.
    """
    ends = _ends(text)
    if ends is None:
        raise InputError(f"{what} must be a whole number or a range such as 4..12, not {text!r}")
    low, high = ends
    if high is None:
        high = max(low, most)
    if low < least:
        raise InputError(f"{what} must be at least {least}, not {low}")
    if high < low:
        raise InputError(f"the range {text.strip()} is reversed: write the smaller size first")
    if high > most:
        raise InputError(f"{what} must be at most {most:,}, not {high:,}")
    return range(low, high + 1)


def parse_shape(text: str) -> tuple[int, int] | None:
    """5x6 as (5, 6), or None if `text` is not of that form."""
    match = _SHAPE.fullmatch(text)
    return match and (int(match[1]), int(match[2]))


def _ends(text: str) -> tuple[int, int | None] | None:
    """The first and the last of the sizes that `text` names, or None if it names none."""
    text = text.strip()
    if re.fullmatch(_WHOLE, text):
        return int(text), int(text)
    match = _RANGE.fullmatch(text)
    if not match or match["step"] or not _is_whole(match):
        return None
    if not match["last"]:
        return int(match["first"]), None
    return int(match["first"]), int(match["last"])


def _is_whole(match: re.Match[str]) -> bool:
    return all(re.fullmatch(_WHOLE, number) for number in match.groups() if number)


def _exact(number: str) -> Fraction:
    if not isfinite(float(number)):
        raise InputError(f"{number} is too large")
    return Fraction(number)
