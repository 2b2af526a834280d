"""From --size and --param to one request for each instance, which knows that instance's label."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from solvers.errors import InputError, unknown
from solvers.formats import ranges
from solvers.formats.instance import Instance
from solvers.formats.ranges import Range
from solvers.modelling.naming import Naming, Value, spelt
from solvers.modelling.variables import LARGEST_NUMBER
from solvers.problem import Problem

_MEANT_AS_RANGE = re.compile(
    r"""
    [-+.0-9\s]* [0-9] \s* \.\.  # a number and two dots
    | \.\. \s* [-+]? [0-9]      # two dots and a number
    | \.\. $                    # two dots alone
    """,
    re.VERBOSE,
)
_TRUTHS = {"true": True, "false": False}

SEED = "seed"  # the parameter that a sweep is summarised over


class Parameter:
    """NAME=VALUES, where commas separate the values and each may be a range. Raises InputError for other text."""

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
        return len(self._parts) > 1 or isinstance(self._parts[0], Range)

    @property
    def is_whole(self) -> bool:
        return all(type(part) is int or (isinstance(part, Range) and part.is_whole) for part in self._parts)

    @property
    def is_numeric(self) -> bool:
        return all(isinstance(part, Range) or type(part) in (int, float) for part in self._parts)

    @property
    def length(self) -> int:
        """How many values it names, with a range that has no end as one."""
        return sum(1 if _is_endless(part) or not isinstance(part, Range) else part.length() for part in self._parts)

    def values(self) -> Iterator[Value]:
        """Each of its values once, lazily."""
        seen = set()
        for part in self._parts:
            values = part.values(LARGEST_NUMBER) if isinstance(part, Range) else [part]
            for value in values:
                if spelt(value) not in seen:
                    seen.add(spelt(value))
                    yield value


def _is_endless(part: Range | Value) -> bool:
    return isinstance(part, Range) and part.last is None


def _part(text: str) -> Range | Value:
    """What stands between two commas: a number, a range, true, false, or else a word."""
    if not text:
        raise InputError("a value is missing")
    if (number := ranges.parse_number(text)) is not None:
        return number
    if values := ranges.parse_range(text):
        return values
    if _MEANT_AS_RANGE.match(text):
        raise InputError(f"a range is written as 4..9, 4.., 0..100:10 or 0.1..0.9:0.1, not {text!r}")
    return _TRUTHS.get(text.lower(), text)


@dataclass(frozen=True)
class Point:
    """One combination of a size and a value for each parameter."""

    size: int | None = None  # from --size
    parameters: dict[str, Value] = field(default_factory=dict)
    axis: str | None = None  # the parameter that its series runs along, if that is not the size
    is_whole: bool = True  # whether all the values on that axis are whole numbers
    pools_seeds: bool = False  # whether its series has several values of the parameter `seed`

    @property
    def place_in_series(self) -> int | None:
        if self.axis is None:
            return self.size
        if self.is_whole:
            return int(self.parameters[self.axis])
        return None


class Sweep:
    """Every combination that --size and --param ask for. The first changes slowest, unless another has no end.

    `axis` names the parameter that plots run along. Raises InputError if the flags are malformed or do not go together.
    """

    def __init__(self, size: str | None, parameters: Sequence[str], axis: str | None = None) -> None:
        self._sizes: Iterable[int | None] = [None]
        if size is not None:
            self._sizes = ranges.parse_sizes(size, "the size", 0, LARGEST_NUMBER)
        self._parameters = sorted(map(Parameter, parameters), key=lambda parameter: not parameter.is_endless)
        names = [parameter.name for parameter in self._parameters]
        for name in names:
            if names.count(name) > 1:
                raise InputError(f"the parameter {name} is given twice; list its values together, as in {name}=3,5")
        if "data" in names:
            raise InputError("data is no parameter: give it as --data FILE")
        endless = sum(parameter.is_endless for parameter in self._parameters)
        if size is not None and endless:
            raise InputError("a parameter with no end cannot go with --size: give the size as a parameter too")
        if endless > 1:
            raise InputError("only one parameter can have a range with no end")
        self.is_endless = bool(endless) or ranges.is_endless(size or "")
        self.rises = self.is_endless or not self._parameters  # whether each point is larger than the last
        self._axis = None
        if axis is not None:
            self._axis = _named_axis(self._parameters, axis)
        elif size is None:
            self._axis = _evident_axis(self._parameters)

    def points(self) -> Iterator[Point]:
        """Each combination, lazily."""
        axis = self._axis.name if self._axis else None
        is_whole = self._axis is None or self._axis.is_whole
        pools_seeds = any(parameter.name == SEED and parameter.is_swept for parameter in self._parameters)
        for size in self._sizes:
            for values in _combinations(self._parameters):
                yield Point(size, values, axis, is_whole, pools_seeds)


def _named_axis(parameters: Sequence[Parameter], name: str) -> Parameter:
    by_name = {parameter.name: parameter for parameter in parameters}
    if not by_name:
        raise InputError(f"the axis {name} must be a parameter that is given, as in --param {name}=1..9")
    if name not in by_name:
        raise unknown("axis", name, by_name)
    if not by_name[name].is_numeric:
        raise InputError(f"the axis {name} must have numbers as its values")
    return by_name[name]


def _evident_axis(parameters: Sequence[Parameter]) -> Parameter | None:
    """The only parameter that is swept, seeds apart, or else the only one given, if its values are numbers."""
    swept = [parameter for parameter in parameters if parameter.is_swept]
    candidates = [parameter for parameter in swept if parameter.name != SEED] or swept or parameters
    if len(candidates) == 1 and candidates[0].is_numeric:
        return candidates[0]
    return None


def _combinations(parameters: Sequence[Parameter]) -> Iterator[dict[str, Value]]:
    """As itertools.product, which would first list a range with no end."""
    if not parameters:
        yield {}
        return
    for value in parameters[0].values():
        for rest in _combinations(parameters[1:]):
            yield {parameters[0].name: value, **rest}


@dataclass(frozen=True)
class Request:
    """One instance: a model's file, with its data and one value for each parameter."""

    text: str  # the input as it was typed, for messages
    path: Path
    name: str  # the start of its label
    data: Path | None = None
    data_text: str = ""
    point: Point = field(default_factory=Point)
    rises: bool = False
    formulations: tuple[str, ...] = ()  # those that were asked for by name
    compares: bool = False  # whether several formulations are wanted, and not just one
    folder: str = ""  # its family in a benchmark folder

    @property
    def label(self) -> str:
        """Such as mine.py:8, colouring:huck.col or grid-colouring:colours=4,n=5."""
        return self._naming().label

    def instance(self, problem: Problem, parameters: Mapping[str, Any] | None = None) -> Instance:
        """What the reader made, with its label and its place in a series. `parameters` include the defaults."""
        size = self.point.place_in_series
        family = ""
        if size is not None or self.point.parameters:
            family = self._family()
        return Instance(
            self.label,
            problem,
            size,
            family,
            dict(parameters or {}),
            arguments=self._arguments(),
            rises=self.rises,
            axis=self.point.axis,
            folder=self.folder,
        )

    def _arguments(self) -> tuple[str, ...]:
        flags = [f"--param={name}={spelt(value)}" for name, value in self.point.parameters.items()]
        if self.point.size is not None:
            flags.append(f"--size={self.point.size}")
        if self.data_text:
            flags.append(f"--data={self.data_text}")
        return (self.text, *flags)

    def _naming(self) -> Naming:
        name = self.name if self.point.size is None else f"{self.name}:{self.point.size}"
        return Naming(name, self.point.parameters)

    def _family(self) -> str:
        """The label, without what changes within a series."""
        point = self.point
        pooled = [SEED] if point.pools_seeds else []
        if point.axis:
            return self._naming().label_without([point.axis, *pooled])
        if point.size is not None:
            return Naming(self.name, point.parameters).label_without(pooled)
        return self.name
