"""The values of one parameter: n=4..9, k=3,5, p=0.1..0.9:0.1, words, true and false."""

import re
from collections.abc import Iterator
from fractions import Fraction
from math import isfinite
from typing import NamedTuple

from solvers.errors import InputError
from solvers.modelling.naming import Value, spelt
from solvers.modelling.variables import LARGEST_NUMBER

_WHOLE = r"[-+]?[0-9]{1,100}"
_NUMBER = r"[-+]?(?:[0-9]{1,100}(?:\.[0-9]{1,100})?|\.[0-9]{1,100})(?:[eE][-+]?[0-9]{1,3})?"
_RANGE = re.compile(rf"({_NUMBER})\s*\.\.\s*({_NUMBER})?\s*(?::\s*({_NUMBER}))?")
_MEANT_AS_RANGE = re.compile(r"[-+.0-9\s]*[0-9]\s*\.\.|\.\.\s*[-+]?[0-9]|\.\.$")
_TRUTHS = {"true": True, "false": False}


class Steps(NamedTuple):
    """A range. It is stepped in fractions, so that three steps of 0.1 make 0.3."""

    first: Fraction
    step: Fraction
    length: int
    whole: bool
    endless: bool

    def values(self) -> Iterator[Value]:
        for number in range(self.length):
            value = self.first + number * self.step
            yield int(value) if self.whole else float(value)


class Parameter:
    """NAME=VALUES, where commas separate the values and each may be a range."""

    def __init__(self, text: str) -> None:
        name, equals, values = text.partition("=")
        self.name = name.strip()
        if not equals or not self.name.isidentifier():
            raise InputError(f"a parameter is written NAME=VALUES, such as n=4..9 or k=3,5, not {text!r}")
        try:
            self._parts = [_part(part.strip()) for part in values.split(",")]
        except InputError as error:
            raise InputError(f"the parameter {self.name}: {error}") from None
        if any(map(_is_endless, self._parts[:-1])):
            raise InputError(f"the parameter {self.name}: a range with no end must come last")

    @property
    def is_endless(self) -> bool:
        return _is_endless(self._parts[-1])

    @property
    def is_swept(self) -> bool:
        return len(self._parts) > 1 or isinstance(self._parts[0], Steps)

    @property
    def is_whole(self) -> bool:
        return all(part.whole if isinstance(part, Steps) else type(part) is int for part in self._parts)

    @property
    def is_numeric(self) -> bool:
        return all(isinstance(part, Steps) or type(part) in (int, float) for part in self._parts)

    @property
    def length(self) -> int:
        """How many values it names, with a range that has no end as one."""
        return sum(part.length if isinstance(part, Steps) and not part.endless else 1 for part in self._parts)

    def values(self) -> Iterator[Value]:
        """Lazily, and each once."""
        seen = set()
        for part in self._parts:
            for value in part.values() if isinstance(part, Steps) else [part]:
                if spelt(value) not in seen:
                    seen.add(spelt(value))
                    yield value


def _is_endless(part: Steps | Value) -> bool:
    return isinstance(part, Steps) and part.endless


def _part(text: str) -> Steps | Value:
    if not text:
        raise InputError("a value is missing")
    if re.fullmatch(_WHOLE, text):
        return int(text)
    if re.fullmatch(_NUMBER, text):
        return float(_exact(text))
    if match := _RANGE.fullmatch(text):
        return _steps(text, *match.groups())
    if _MEANT_AS_RANGE.match(text):
        raise InputError(f"a range is written as 4..9, 4.., 0..100:10 or 0.1..0.9:0.1, not {text!r}")
    return _TRUTHS.get(text.lower(), text)


def _steps(text: str, first: str, last: str | None, step: str | None) -> Steps:
    whole = all(re.fullmatch(_WHOLE, number) for number in (first, last, step) if number)
    if not whole and not step:
        raise InputError(f"the range {text} needs a step, as in 0.1..0.9:0.1")
    start = _exact(first)
    stride = _exact(step or "1")
    end = _exact(last) if last else max(start, Fraction(LARGEST_NUMBER))
    if stride <= 0:
        raise InputError(f"the step of {text} must be above 0")
    if end < start:
        raise InputError(f"the range {text} is reversed: write the smaller value first")
    return Steps(start, stride, (end - start) // stride + 1, whole, endless=not last)


def _exact(number: str) -> Fraction:
    if not isfinite(float(number)):
        raise InputError(f"{number} is too large")
    return Fraction(number)
