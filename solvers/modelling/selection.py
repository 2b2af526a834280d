"""Expressions that pick one of several: by its index, the least, or the greatest."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from solvers.errors import InputError
from solvers.modelling.domain import Span
from solvers.modelling.expression import Expression, Operand, Undefined, as_expression
from solvers.modelling.variables import as_expressions, unnested


class Element(Expression):
    """The entry at an index. The operands are the index, and then the entries."""

    def __init__(self, entries: Sequence[Expression], index: Expression) -> None:
        super().__init__(index, *entries)

    def can_be_undefined(self) -> bool:
        low, high = self.operands[0].span
        return low < 0 or high >= len(self.operands) - 1 or super().can_be_undefined()

    def apply(self, values: Sequence[int]) -> int:
        if not 0 <= values[0] < len(values) - 1:
            raise Undefined
        return values[1 + values[0]]

    def span_from(self, spans: Sequence[Span]) -> Span:
        (first, last), *entries = spans
        reachable = entries[max(0, first) : max(0, last + 1)] or [(0, 0)]
        return min(low for low, _ in reachable), max(high for _, high in reachable)

    def __repr__(self) -> str:
        index, *entries = self.operands
        return f"element({entries}, {index!r})"

    bracketed = __repr__


class Extreme(Expression):
    """What Minimum and Maximum share."""

    def __init__(self, operands: Iterable[Any]) -> None:
        merged: list[Expression] = []
        for operand in map(as_expression, unnested(operands)):
            merged += operand.operands if type(operand) is type(self) else [operand]
        if not merged:
            raise InputError(f"{type(self).__name__.lower()} needs at least one value")
        super().__init__(*merged)

    def span_from(self, spans: Sequence[Span]) -> Span:
        return self.apply([low for low, _ in spans]), self.apply([high for _, high in spans])

    def __repr__(self) -> str:
        return f"{type(self).__name__.lower()}({list(self.operands)})"

    bracketed = __repr__


class Minimum(Extreme):
    """The least of the operands."""

    def apply(self, values: Sequence[int]) -> int:
        return min(values)


class Maximum(Extreme):
    """The greatest of the operands."""

    def apply(self, values: Sequence[int]) -> int:
        return max(values)


def element(entries: Iterable[Operand], index: Operand) -> Expression:
    """The expression `entries[index]`, counted from 0. The entries and the index are expressions or whole numbers.

    If the index is out of range, or negative, the nearest condition around the expression is false.
    Raises InputError if `entries` is not a list of such items.
    """
    if isinstance(entries, Mapping | set | frozenset):
        raise InputError(f"element takes a list, not a {type(entries).__name__}")
    return Element(as_expressions(entries, "element's first argument"), as_expression(index))


def minimum(*values: "Operand | Iterable[Operand]") -> Expression:
    """The expression for the least of the `values`, which are expressions, whole numbers or lists of them.

    Raises InputError if there is none, or if one is anything else.
    """
    return Minimum(values)


def maximum(*values: "Operand | Iterable[Operand]") -> Expression:
    """The expression for the greatest of the `values`, which are expressions, whole numbers or lists of them.

    Raises InputError if there is none, or if one is anything else.
    """
    return Maximum(values)
