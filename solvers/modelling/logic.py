"""Conditions: comparisons, and the logic that combines them."""

import operator
from collections.abc import Iterable, Sequence
from functools import cached_property
from numbers import Number
from typing import Any, Literal, TypeAlias, cast

from solvers.errors import InputError
from solvers.modelling import truth
from solvers.modelling.domain import Domain, Span
from solvers.modelling.expression import Assignment, Expression, Operand, Undefined
from solvers.modelling.variables import Constant, Term, as_expression, is_plain_truth, plain_truth

Relation: TypeAlias = Literal["<", "<=", "==", "!=", ">=", ">"]

RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


class Condition(Expression):
    """Something that is true or false, and counts as 1 or 0. It is false if an operand is undefined."""

    def can_be_undefined(self) -> bool:
        return False

    def allows(self, values: Sequence[int]) -> bool:
        """Whether it is true, given the values of its operands."""
        raise NotImplementedError

    def span_from(self, spans: Sequence[Span]) -> Span:
        return 0, 1

    def value(self, assignment: Assignment) -> int:
        try:
            return int(self.allows([operand.value(assignment) for operand in self.operands]))
        except Undefined:
            return 0

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        """Its operands if they are all terms, and otherwise its variables, each once."""
        if self._is_on_terms:
            return cast("tuple[Term, ...]", self.operands)
        return tuple({id(variable): variable for variable in self.variables()}.values())

    def holds(self, values: Sequence[int]) -> bool:
        """Whether it is true, given the values of its `terms`."""
        if self._is_on_terms:
            return self.allows(values)
        pairs = zip(self.terms, values, strict=True)
        return bool(self.value({term.variable.index: value for term, value in pairs}))

    @cached_property
    def _is_on_terms(self) -> bool:
        return all(isinstance(operand, Term) for operand in self.operands)


def as_condition(value: Any) -> Condition:
    """A condition as it is, or an expression that can only be 0 or 1 as the condition that it is 1."""
    if isinstance(value, Condition):
        return value
    if is_plain_truth(value):
        raise plain_truth(value, "a condition")
    expression = as_expression(value)
    if isinstance(expression, Constant) or expression.span[0] < 0 or expression.span[1] > 1:
        advice = "compare it with something, and put each comparison beside & or | in brackets"
        raise InputError(f"{expression.briefly(40)} is a number, not a condition: {advice}")
    return Comparison(expression, "==", 1)


class Comparison(Condition):
    """Two expressions in a relation."""

    def __init__(self, left: Operand, relation: Relation, right: Operand) -> None:
        self.relation = relation
        super().__init__(as_expression(left), as_expression(right))

    @property
    def details(self) -> tuple[Any, ...]:
        return (self.relation,)

    def allows(self, values: Sequence[int]) -> bool:
        return bool(RELATIONS[self.relation](*values))

    def span_from(self, spans: Sequence[Span]) -> Span:
        (left_low, left_high), (right_low, right_high) = spans
        least = left_low - right_high
        most = left_high - right_low
        nearest_to_zero = min(max(0, least), most)
        outcomes = [RELATIONS[self.relation](difference, 0) for difference in (least, nearest_to_zero, most)]
        always_defined = not (self.operands[0].partial or self.operands[1].partial)
        return int(all(outcomes) and always_defined), int(any(outcomes))

    def __bool__(self) -> bool:
        left, right = self.operands
        if self.relation not in ("==", "!="):
            raise truth.not_known(self)
        answer = left.is_same(right) == (self.relation == "==")
        if not truth.is_asked_outright():
            return answer
        if isinstance(left, Term) and isinstance(right, Term | Constant):
            return truth.warn(self, answer)
        raise truth.not_known(self)

    def __repr__(self) -> str:
        left, right = (side.bracketed() if isinstance(side, Condition) else repr(side) for side in self.operands)
        return f"{left} {self.relation} {right}"


def equality(left: Expression, relation: Relation, right: Any) -> Condition:
    """`==` or `!=`. Against what is no number at all, such as None, Python gives its usual answer."""
    if isinstance(right, Expression | Number) or is_plain_truth(right):
        return Comparison(left, relation, cast("Operand", right))
    return cast("Condition", NotImplemented)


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


class Not(Condition):
    """The opposite of a condition."""

    def __init__(self, condition: Expression) -> None:
        super().__init__(as_condition(condition))

    def allows(self, values: Sequence[int]) -> bool:
        return not values[0]

    def span_from(self, spans: Sequence[Span]) -> Span:
        [(low, high)] = spans
        return 1 - high, 1 - low

    def __repr__(self) -> str:
        return f"~{self.operands[0].bracketed()}"

    bracketed = __repr__


class Junction(Condition):
    """What And and Or share."""

    symbol: str

    def __init__(self, conditions: Iterable[Expression]) -> None:
        merged: list[Expression] = []
        for condition in map(as_condition, conditions):
            merged += condition.operands if type(condition) is type(self) else [condition]
        super().__init__(*merged)

    def span_from(self, spans: Sequence[Span]) -> Span:
        return int(self.allows([low for low, _ in spans])), int(self.allows([high for _, high in spans]))

    def __repr__(self) -> str:
        return f" {self.symbol} ".join(operand.bracketed() for operand in self.operands) or f"{type(self).__name__}([])"


class And(Junction):
    """All of the conditions hold. With none, it is true."""

    symbol = "&"

    def allows(self, values: Sequence[int]) -> bool:
        return all(values)


class Or(Junction):
    """At least one of the conditions holds. With none, it is false."""

    symbol = "|"

    def allows(self, values: Sequence[int]) -> bool:
        return any(values)


def implies(premise: Expression, conclusion: Expression) -> Condition:
    """If the premise holds, so does the conclusion."""
    return Or([Not(premise), conclusion])
