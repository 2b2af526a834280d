"""Every combination of a size and of the parameters' values."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from solvers.errors import InputError, unknown
from solvers.formats import sizes
from solvers.loading.parameters import Parameter
from solvers.modelling.naming import Value
from solvers.modelling.variables import LARGEST_NUMBER

SEED = "seed"  # the parameter that a sweep is summarised over


@dataclass(frozen=True)
class Point:
    """One combination."""

    size: int | None = None  # from --size
    parameters: dict[str, Value] = field(default_factory=dict)
    axis: str | None = None  # the parameter that its series runs along, if that is not the size
    is_whole: bool = True  # whether all the values on that axis are whole numbers
    pools_seeds: bool = False  # whether its series has several values of the parameter `seed`

    @property
    def place_in_series(self) -> int | None:
        if self.axis is None:
            return self.size
        return int(self.parameters[self.axis]) if self.is_whole else None


class Sweep:
    """What --size and --param ask for. The first of them changes slowest, unless another has no end."""

    def __init__(self, size: str | None, parameters: Sequence[str], axis: str | None = None) -> None:
        self._sizes: Iterable[int | None] = [None]
        if size is not None:
            self._sizes = sizes.parse_sizes(size, "the size", 0, LARGEST_NUMBER)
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
        self.is_endless = bool(endless) or sizes.is_endless(size or "")
        self.rises = self.is_endless or not self._parameters  # whether each point is larger than the last
        self._axis = None
        if axis is not None:
            self._axis = _named_axis(self._parameters, axis)
        elif size is None:
            self._axis = _evident_axis(self._parameters)

    def points(self) -> Iterator[Point]:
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
