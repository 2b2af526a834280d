"""A search's statistics: reading those that a program prints, and putting together those of several runs."""

import math
import re
from collections.abc import Mapping
from typing import Any, TypeAlias

Statistic: TypeAlias = int | float | str

_WORD = re.compile(r"[A-Z]+s?(?![a-z])[0-9]*|[A-Z]?[a-z]+[0-9]*|[0-9]+|[^\W_]+")
_INTEGER = re.compile(r"[-+]?[0-9]{1,400}")
_FRACTION = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")

# A program does not say what kind of number it prints, so the words of its name must tell.
_LARGEST = {"max", "maximum", "peak", "depth", "mem", "memory", "size"}
_SMALLEST = {"min", "minimum"}
_LATEST = {"objective", "bound", "best", "seed", "threads", "version", "average", "avg", "mean", "rate", "ratio", "per"}
_SIZES = {"variables", "vars", "constraints", "clauses", "propagators"}


def snake_case(name: str) -> str:
    """peakDepth, PEAK DEPTH and peak-depth are all peak_depth."""
    return "_".join(_WORD.findall(name)).lower()


def statistic(printed: str) -> Statistic:
    """A number if that is what was printed. Anything else is text, without the quotes around it."""
    text = printed.strip()
    if _INTEGER.fullmatch(text):
        return int(text)
    if _FRACTION.fullmatch(text) and math.isfinite(float(text)):
        return float(text)
    if len(text) > 1 and text[0] == text[-1] == '"':
        return text[1:-1]
    return text


def leading_statistic(printed: str) -> Statistic:
    """As `statistic`, but a number may be followed by a remark, such as its unit or a rate."""
    first = statistic(printed.split()[0])
    return statistic(printed) if isinstance(first, str) else first


def add_statistics(total: dict[str, Any], more: Mapping[str, Any], is_component: bool = False) -> None:
    """Add one run's statistics to `total`. Only amounts of work are summed, and the sizes of a model's components."""
    for name, value in more.items():
        before: Any = total.get(name)
        words = name.split("_")
        is_size = words[-1] in _SIZES and not name.startswith("learn")
        if not (_is_number(before) and _is_number(value)):
            total[name] = value
        elif _LARGEST.intersection(words) or (is_size and not is_component):
            total[name] = max(before, value)
        elif _SMALLEST.intersection(words):
            total[name] = min(before, value)
        elif _LATEST.intersection(words):
            total[name] = value
        else:
            total[name] = before + value


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)
