"""What the backends on propagation libraries share: machine integers, and the order of branching."""

from abc import abstractmethod
from typing import ClassVar

from solvers.flat import FlatModel, Linear, Table
from solvers.flat.model import Hint
from solvers.flat.overflow import MustFit, largest_reach, require_within
from solvers.interface import Search
from solvers.modelling.domain import Domain
from solvers.modelling.hints import Propagation
from solvers.search.general import LARGEST_MODEL, GeneralSolver

_WIDE = 2**16  # A domain is wide if its least and greatest values are this far apart.
_WIDE_COST = 100_000  # A cost with a wider range is optimised by our own descent, not by the library's.

# How each of these libraries propagates, whatever it is asked.
USUAL_STRENGTHS: dict[type, tuple[Propagation, ...]] = {Linear: ("bounds",), Table: ("domain",)}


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
        require_within(2**self.bits - 1, largest_reach(model, MustFit.PARTIAL_RESULTS))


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
