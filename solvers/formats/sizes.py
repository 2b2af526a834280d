"""Sizes, ranges of sizes, and shapes."""

import re
from collections.abc import Iterable

from solvers.errors import InputError

_RANGE = re.compile(r"\s*([-+]?[0-9]{1,18})\s*(?:(\.\.)\s*([-+]?[0-9]{1,18})?\s*)?")
_SHAPE = re.compile(r"\s*(-?[0-9]{1,18})\s*[xX\u00d7]\s*(-?[0-9]{1,18})\s*")


def is_sizes(text: str) -> bool:
    return bool(_RANGE.fullmatch(text))


def is_endless(text: str) -> bool:
    return is_sizes(text) and text.strip().endswith("..")


def length_of(text: str) -> int:
    """How many sizes a range with both its ends names. Any other text gives 0."""
    match = _RANGE.fullmatch(text)
    if not match or not match[3]:
        return 0
    return max(0, int(match[3]) - int(match[1]) + 1)


def parse_sizes(text: str, what: str, least: int, most: int) -> Iterable[int]:
    """8, 4..12, or 4.. for as far as `most`."""
    match = _RANGE.fullmatch(text)
    if not match:
        raise InputError(f"{what} must be a whole number or a range such as 4..12, not {text!r}")
    low = int(match[1])
    high = int(match[3]) if match[3] else max(low, most) if match[2] else low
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
