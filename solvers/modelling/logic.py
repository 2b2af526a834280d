"""The conditions that no operator writes: membership of a set, and implication."""

from collections.abc import Iterable, Sequence
from typing import Any

from solvers.modelling.domain import Domain, Span
from solvers.modelling.expression import And, Condition, Expression, Not, Operand, Or, as_expression

__all__ = ["And", "Or", "Within", "implies"]  # Model files that release 1.1 exported import And and Or from here.


class Within(Condition):
    """An expression takes one of `values`."""

    def __init__(self, operand: Operand, values: Domain | Iterable[int]) -> None:
        self.values = values if isinstance(values, Domain) else Domain.of(values)
        super().__init__(as_expression(operand))

    @property
    def details(self) -> tuple[Any, ...]:
        return (self.values.intervals,)

    def allows(self, values: Sequence[int]) -> bool:
        return values[0] in self.values

    def span_from(self, spans: Sequence[Span]) -> Span:
        return 0, int(bool(self.values.within(*spans[0])))

    def __repr__(self) -> str:
        return f"{self.operands[0].bracketed()} in {self.values}"


def implies(premise: Expression, conclusion: Expression) -> Condition:
    """The condition that if `premise` holds, so does `conclusion`.

    Each is a condition, or an expression that can only be 0 or 1. Raises InputError for anything else.
    """
    return Or([Not(premise), conclusion])
