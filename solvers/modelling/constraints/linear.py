"""A weighted sum against a bound."""

from collections.abc import Iterator, Mapping, Sequence
from operator import mul
from typing import Any

from solvers.errors import InputError, unknown
from solvers.modelling.constraints.base import Auxiliaries, Global
from solvers.modelling.domain import Span
from solvers.modelling.expression import (
    LARGEST_SUM,
    RELATIONS,
    Comparison,
    Condition,
    Expression,
    Relation,
    Sum,
    weighted_span,
)
from solvers.modelling.variables import as_expressions
from solvers.validation import integer


class Linear(Global):
    """A weighted sum stands in `relation` to `bound`. `coefficients` maps each term to its weight.

    Raises InputError for a relation other than "<=", "==" and ">=", or for a sum that can reach 2**62.
    """

    def __init__(self, coefficients: Mapping[Expression, int], relation: Relation, bound: int) -> None:
        if not isinstance(coefficients, Mapping):
            raise InputError("linear takes a dict from variables to coefficients, such as {x: 2, y: 3}")
        if not isinstance(relation, str) or relation not in ("<=", "==", ">="):
            raise unknown("relation", relation, ["<=", "==", ">="])
        self.coefficients = tuple(integer(factor, "a coefficient") for factor in coefficients.values())
        self.relation = relation
        self.bound = integer(bound, "the bound")
        super().__init__(*as_expressions(coefficients, "a constraint's variables"))
        low, high = weighted_span(zip(self.coefficients, (operand.span for operand in self.operands), strict=True))
        if max(-low, high) + abs(self.bound) > LARGEST_SUM:
            raise InputError("overflow: this linear constraint can reach 2**62, the limit for a sum")

    @property
    def details(self) -> tuple[Any, ...]:
        return self.coefficients, self.relation, self.bound

    def allows(self, values: Sequence[int]) -> bool:
        return bool(RELATIONS[self.relation](sum(map(mul, self.coefficients, values)), self.bound))

    def span_from(self, spans: Sequence[Span]) -> Span:
        low, high = weighted_span(zip(self.coefficients, spans, strict=True))
        nearest = min(max(self.bound, low), high)
        return 0, int(RELATIONS[self.relation](nearest, self.bound))

    def decompose(self, terms: Sequence[Expression], auxiliaries: Auxiliaries) -> Iterator[Condition]:
        yield Comparison(Sum(zip(self.coefficients, terms, strict=True)), self.relation, self.bound)
