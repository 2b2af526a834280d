"""What a general backend is given; and the linear forms and literals that expressions and conditions flatten to."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from solvers.flat.constraints import Constraint, Values
from solvers.modelling.domain import Domain, Span
from solvers.modelling.expression import Expression
from solvers.modelling.hints import Order, Restart
from solvers.modelling.hints import Values as ValueOrder


@dataclass(slots=True)
class Form:
    """A linear form: a constant, plus each variable times its weight, which is not 0. It is never changed."""

    weights: dict[int, int]
    constant: int = 0

    @staticmethod
    def of(variable: int, offset: int = 0) -> "Form":
        return Form({variable: 1}, offset)

    @staticmethod
    def total(parts: Iterable[tuple[int, "Form"]], constant: int = 0) -> "Form":
        """The sum of each form times its factor."""
        weights: dict[int, int] = {}
        for factor, form in parts:
            constant += factor * form.constant
            for variable, weight in form.weights.items():
                weights[variable] = weights.get(variable, 0) + factor * weight
        if 0 in weights.values():
            weights = {variable: weight for variable, weight in weights.items() if weight}
        return Form(weights, constant)

    def lone_variable(self) -> int | None:
        """Its variable, if it is just one variable plus a constant."""
        if len(self.weights) != 1:
            return None
        [(variable, weight)] = self.weights.items()
        return variable if weight == 1 else None

    def __add__(self, other: "Form | int") -> "Form":
        if isinstance(other, int):
            return Form(self.weights, self.constant + other)
        return self._plus(other, 1)

    def __sub__(self, other: "Form | int") -> "Form":
        if isinstance(other, int):
            return Form(self.weights, self.constant - other)
        return self._plus(other, -1)

    def _plus(self, other: "Form", sign: int) -> "Form":
        weights = self.weights.copy()
        for variable, weight in other.weights.items():
            if total := weights.get(variable, 0) + sign * weight:
                weights[variable] = total
            else:
                del weights[variable]
        return Form(weights, self.constant + sign * other.constant)

    def __mul__(self, factor: int) -> "Form":
        return Form.total([(factor, self)])

    def __neg__(self) -> "Form":
        return self * -1


class Literal(NamedTuple):
    """The claim that a variable, which is 0 or 1, has this value."""

    variable: int
    value: int

    def __invert__(self) -> "Literal":
        return Literal(self.variable, 1 - self.value)

    @property
    def form(self) -> Form:
        """1 if the claim is true, and 0 if not."""
        if self.variable < 0:
            return Form({}, self.value)
        return Form.of(self.variable) if self.value else Form({self.variable: -1}, 1)


TRUE = Literal(-1, 1)
FALSE = ~TRUE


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
        """The weighted sum, given each variable's value."""
        return sum(c * values[variable] for variable, c in zip(self.variables, self.coefficients, strict=True))

    def as_stated(self, cost: int) -> int:
        """The value of the model's own objective at this cost."""
        return self.sign * (cost + self.constant)


@dataclass
class FlatModel:
    """A model whose variables are the indexes of `domains`, and whose `constraints` are of the flat kinds.

    Libraries differ on odd cases, such as an empty domain or a repeated variable. Flattening has settled those.
    """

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
    restart: Restart | None = None
    hint_losses: list[str] = field(default_factory=list)  # what was asked of the search, and will not be followed
    hint_followed: bool | None = None  # whether the backend undertakes to follow the rest; None if there is no hint

    def name(self, variable: int) -> str:
        """The name of a declared variable, or the expression that an auxiliary one stands for."""
        meaning = self.meanings[variable]
        return meaning if isinstance(meaning, str) else f"({meaning.briefly(40)})"

    @property
    def hides_choices(self) -> bool:
        """Whether several assignments may have the same outputs."""
        hidden = set(range(self.declared)).difference(self.outputs)
        return any(len(self.domains[variable]) > 1 for variable in hidden)

    def span(self, variables: Iterable[int], coefficients: Iterable[int]) -> Span:
        """The least and the greatest value of the sum of each of the `variables` times its coefficient."""
        least = most = 0
        for variable, coefficient in zip(variables, coefficients, strict=True):
            domain = self.domains[variable]
            if coefficient > 0:
                least += coefficient * domain.low
                most += coefficient * domain.high
            else:
                least += coefficient * domain.high
                most += coefficient * domain.low
        return least, most

    def copy(self) -> "FlatModel":
        """A copy whose domains and constraints can be changed without changing this model's."""
        return replace(self, domains=self.domains[:], meanings=self.meanings[:], constraints=self.constraints[:])
