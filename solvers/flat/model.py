"""What a general backend is given."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from solvers.flat.constraints import Constraint, Values
from solvers.flat.forms import Literal
from solvers.modelling.domain import Domain, Span
from solvers.modelling.expression import Expression, weighted_span
from solvers.modelling.model import Order
from solvers.modelling.model import Values as ValueOrder


class Hint(NamedTuple):
    """One stage of the search that the model suggests."""

    variables: tuple[int, ...]
    order: Order
    values: ValueOrder


class Cost(NamedTuple):
    """A weighted sum to make as small as possible. The stated objective is sign * (that sum + constant)."""

    variables: tuple[int, ...]
    coefficients: tuple[int, ...]
    constant: int
    sign: int

    def of(self, values: Values) -> int:
        return sum(c * values[variable] for variable, c in zip(self.variables, self.coefficients, strict=True))

    def as_stated(self, cost: int) -> int:
        return self.sign * (cost + self.constant)


@dataclass
class FlatModel:
    """Libraries differ on odd cases, such as an empty domain or a repeated variable. Here those are settled."""

    domains: list[Domain]
    meanings: list[str | Expression]  # what each variable stands for
    declared: int  # the variables from here on are auxiliary: the declared ones fix each of them
    outputs: tuple[int, ...]  # ascending
    constraints: list[Constraint] = field(default_factory=list)
    hints: tuple[Hint, ...] = ()
    cost: Cost | None = None  # only when optimising
    cost_guards: list[Literal] = field(default_factory=list)  # the cost means something only if these are true
    decomposed: Counter[str] = field(default_factory=Counter)  # how many of each kind the backend did not take
    impossible: bool = False  # if so, nothing else here is meaningful

    def name(self, variable: int) -> str:
        meaning = self.meanings[variable]
        return meaning if isinstance(meaning, str) else f"({meaning.briefly(40)})"

    @property
    def hides_choices(self) -> bool:
        """Whether several assignments may have the same outputs."""
        hidden = set(range(self.declared)).difference(self.outputs)
        return any(len(self.domains[variable]) > 1 for variable in hidden)

    def span(self, variables: Iterable[int], coefficients: Iterable[int]) -> Span:
        """The bounds on a weighted sum."""
        spans = [(self.domains[variable].low, self.domains[variable].high) for variable in variables]
        return weighted_span(zip(coefficients, spans, strict=True))

    def copy(self) -> "FlatModel":
        return replace(self, domains=self.domains[:], meanings=self.meanings[:], constraints=self.constraints[:])
