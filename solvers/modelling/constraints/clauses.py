"""A whole CNF formula as one constraint, for files too large to have an expression for each clause."""

from collections.abc import Iterator, Sequence
from typing import Any

from solvers.modelling.constraints.base import Auxiliaries, Global
from solvers.modelling.expression import Comparison, Condition, Expression, Or
from solvers.modelling.variables import Variable


class Clauses(Global):
    """Each clause has a true literal. As in DIMACS, 1 says that the first variable is 1, and -1 that it is 0."""

    def __init__(self, variables: Sequence[Variable], clauses: Sequence[tuple[int, ...]]) -> None:
        self.clauses = clauses
        super().__init__(*variables)

    @property
    def details(self) -> tuple[Any, ...]:
        return (self.clauses,)

    def allows(self, values: Sequence[int]) -> bool:
        true = {number if value else -number for number, value in enumerate(values, 1)}
        return not any(map(true.isdisjoint, self.clauses))

    def decompose(self, terms: Sequence[Expression], auxiliaries: Auxiliaries) -> Iterator[Condition]:
        return as_conditions(terms, self.clauses)

    def __repr__(self) -> str:
        return f"Clauses({len(self.clauses):,} on {len(self.operands):,} variables)"


def as_conditions(terms: Sequence[Expression], clauses: Sequence[tuple[int, ...]]) -> Iterator[Condition]:
    """Each clause as an expression. They share their literals."""
    used = {literal for clause in clauses for literal in clause}
    claims = {literal: Comparison(terms[abs(literal) - 1], "==", int(literal > 0)) for literal in used}
    return (Or([claims[literal] for literal in clause]) for clause in clauses)
