"""Variables and terms, and the lists of them that a user passes to a constraint."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from reprlib import repr as brief
from typing import Any

from solvers.errors import InputError
from solvers.modelling import truth
from solvers.modelling.domain import Domain, Span
from solvers.modelling.expression import Assignment, Constant, Expression, Operand, as_expression

LARGEST_NUMBER = 2**31 - 1  # No variable's value may pass this, so that the product of any two fits in an expression.
_LONGEST_TUPLE = 10_000


class Term(Expression):
    """A variable plus a constant."""

    is_term = True
    variable: "Variable"

    def __init__(self, variable: "Variable", offset: int = 0) -> None:
        self.variable = variable
        self.offset = offset
        self.span = variable.span[0] + offset, variable.span[1] + offset

    def value(self, assignment: Assignment) -> int:
        return assignment[self.variable.index] + self.offset

    def span_given(self, span_of: Callable[["Variable"], Span]) -> Span:
        low, high = span_of(self.variable)
        return low + self.offset, high + self.offset

    def variables(self) -> Iterator["Variable"]:
        yield self.variable

    def is_same(self, other: Expression) -> bool:
        return isinstance(other, Term) and self.variable is other.variable and self.offset == other.offset

    def __hash__(self) -> int:
        return hash((self.variable.name, self.offset))

    def __bool__(self) -> bool:
        return truth.warn(self, True)

    def __add__(self, other: Operand) -> Expression:
        return self._shifted(other, 1)

    def __sub__(self, other: Operand) -> Expression:
        return self._shifted(other, -1)

    def _shifted(self, other: Operand, sign: int) -> Expression:
        amount = as_expression(other)
        if isinstance(amount, Constant) and abs(offset := self.offset + sign * amount.number) <= LARGEST_NUMBER:
            return Term(self.variable, offset)
        return super().__add__(amount) if sign > 0 else super().__sub__(amount)

    def __repr__(self) -> str:
        sign = "+" if self.offset > 0 else "-"
        return f"{self.variable.name} {sign} {abs(self.offset)}" if self.offset else self.variable.name

    def bracketed(self) -> str:
        return f"({self!r})" if self.offset else repr(self)


class Variable(Term):
    """An unknown, which takes one of `values`. It is also the term that adds nothing to it."""

    offset = 0

    def __init__(self, index: int, name: str, values: Domain) -> None:
        self.index = index
        self.name = name
        self.values = values
        self.span = (values.low, values.high) if values.intervals else (0, 0)

    @property
    def variable(self) -> "Variable":  # type: ignore[override]
        return self

    @cached_property
    def domain(self) -> Sequence[int]:
        """The values in ascending order: a tuple, unless there are too many to list."""
        return tuple(self.values) if len(self.values) <= _LONGEST_TUPLE else self.values


def as_expressions(values: Any, what: str) -> tuple[Expression, ...]:
    if not isinstance(values, Iterable) or isinstance(values, str):
        raise InputError(f"{what} must be a list, not {brief(values)}")
    return tuple(map(as_expression, values))


def unnested(items: Iterable[Any]) -> Iterator[Any]:
    """The items of lists within lists, in order."""
    for item in items:
        if isinstance(item, Expression):  # the usual case, and far quicker to test than the others
            yield item
        elif isinstance(item, Mapping):
            raise InputError("a dict is given where a list is wanted: pass its .values()")
        elif isinstance(item, Iterable) and not isinstance(item, str):
            yield from unnested(item)
        else:
            yield item
