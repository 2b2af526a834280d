"""Every combination of a size and of the parameters' values."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from solvers.errors import InputError
from solvers.formats import sizes
from solvers.formats.models.parameters import Parameter, Value
from solvers.modelling.variables import LARGEST_NUMBER


@dataclass(frozen=True)
class Point:
    """One combination."""

    size: int | None = None  # from --size
    parameters: dict[str, Value] = field(default_factory=dict)
    axis: str | None = None  # the parameter that its series runs along, if there is no size

    @property
    def place_in_series(self) -> int | None:
        return self.size if self.axis is None else int(self.parameters[self.axis])


class Sweep:
    """What --size and --param ask for. The first of them changes slowest, unless another has no end."""

    def __init__(self, size: str | None, parameters: Sequence[str]) -> None:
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
        self._axis = _axis(self._parameters) if size is None else None

    def points(self) -> Iterator[Point]:
        for size in self._sizes:
            for values in _combinations(self._parameters):
                yield Point(size, values, self._axis)


def _axis(parameters: Sequence[Parameter]) -> str | None:
    """The only parameter that is swept, or else the only one given, if its values are whole numbers."""
    candidates = [parameter for parameter in parameters if parameter.is_swept] or parameters
    if len(candidates) == 1 and candidates[0].is_whole:
        return candidates[0].name
    return None


def _combinations(parameters: Sequence[Parameter]) -> Iterator[dict[str, Value]]:
    """As itertools.product, which would first list a range with no end."""
    if not parameters:
        yield {}
        return
    for value in parameters[0].values():
        for rest in _combinations(parameters[1:]):
            yield {parameters[0].name: value, **rest}
