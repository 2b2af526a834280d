"""What the backends on propagation libraries share: machine integers, and the order of branching."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import ClassVar

from solvers.errors import Unsupported
from solvers.flat import AllDifferent, Cumulative, FlatModel, Linear, NoOverlap, Product, Reified
from solvers.flat.model import Hint
from solvers.interface import Search
from solvers.modelling.domain import Domain
from solvers.search.general import LARGEST_MODEL, GeneralSolver

_WIDE = 2**16  # from a variable's least value to its greatest
_WIDE_COST = 100_000


class PropagatingSolver(GeneralSolver):
    """A subclass writes `search_of`, which optimises if the model has a cost."""

    scope = f"any model within its integers, and any puzzle whose model has at most {LARGEST_MODEL:,} values"
    lists_domains = False
    bits: ClassVar[int]  # no number in a model may reach 2**bits

    @abstractmethod
    def search_of(self, model: FlatModel, optimize: bool) -> Search: ...

    def translate(self, model: FlatModel) -> Search:
        self._require_in_range(model)
        return self.search_of(model, optimize=False)

    def translate_to_optimize(self, model: FlatModel) -> Search:
        assert model.cost
        self._require_in_range(model)
        least, most = model.span(model.cost.variables, model.cost.coefficients)
        if most - least > _WIDE_COST:  # the library's own search may gain just 1 with each solution
            return super().translate_to_optimize(model)
        return self.search_of(model, optimize=True)

    def _require_in_range(self, model: FlatModel) -> None:
        largest = max(_magnitudes(model))
        if largest >= 2**self.bits:
            raise Unsupported(f"cannot take this model: a part of it can reach {largest:,}, past its 2**{self.bits}")


def _magnitudes(model: FlatModel) -> Iterator[int]:
    """How large each number can get that a library must hold, partial sums included."""
    sizes = [max(-domain.low, domain.high, 1) for domain in model.domains]

    def weighted(variables: tuple[int, ...], coefficients: tuple[int, ...]) -> int:
        return sum(abs(factor) * sizes[variable] for variable, factor in zip(variables, coefficients, strict=True))

    yield from sizes
    if model.cost:
        yield weighted(model.cost.variables, model.cost.coefficients)
    for constraint in model.constraints:
        match constraint:
            case (Linear() as linear) | Reified(_, linear):
                yield max(weighted(linear.variables, linear.coefficients), abs(linear.bound))
            case Product(_, left, right):
                yield sizes[left] * sizes[right]
            case AllDifferent(variables, offsets):
                yield max(sizes[variable] for variable in variables) + max(map(abs, offsets))
            case NoOverlap(starts, durations) | Cumulative(starts, durations):
                yield max(sizes[start] for start in starts) + sum(sizes[duration] for duration in durations)
        if isinstance(constraint, Cumulative):
            yield sum(sizes[demand] for demand in constraint.demands)


def is_wide(domain: Domain) -> bool:
    """Whether a library should keep only its bounds, and not a bit for each value between them."""
    return domain.high - domain.low >= _WIDE


def open_stages(model: FlatModel) -> list[Hint]:
    """The stages of the model's hint, each with just the variables that are still open when it begins."""
    taken: set[int] = set()
    stages = []
    for hint in model.hints:
        variables = [v for v in dict.fromkeys(hint.variables) if v not in taken and len(model.domains[v]) > 1]
        taken.update(variables)
        if variables:
            stages.append(hint._replace(variables=tuple(variables)))
    return stages


def left_out(model: FlatModel, stages: list[Hint]) -> list[int]:
    """The open variables in no stage. A library takes a node for a solution without deciding those."""
    staged = {variable for stage in stages for variable in stage.variables}
    return [variable for variable, domain in enumerate(model.domains) if len(domain) > 1 and variable not in staged]
