"""Sums, products, division and absolute values."""

from collections.abc import Iterable, Sequence
from functools import cached_property, reduce
from itertools import product
from operator import mul
from typing import Any

from solvers.modelling.domain import Span
from solvers.modelling.expression import Expression, Operand, Undefined
from solvers.modelling.variables import Constant, as_expression
from solvers.validation import integer

_LARGEST_EXPONENT = 62


class Sum(Expression):
    """`constant`, plus each operand times its coefficient."""

    def __init__(self, parts: Iterable[tuple[int, Expression]] = (), constant: int = 0) -> None:
        # Python's sum() adds one part at a time. So that this takes linear time, a longer sum
        # appends to the list of the shorter one, which goes on reading only its own `_length` parts.
        self._parts: list[tuple[int, Expression]] = []
        self._length = 0
        self.constant = 0
        self.span = 0, 0
        self._extend(list(parts), constant)

    @staticmethod
    def of(value: Operand) -> "Sum":
        expression = as_expression(value)
        if isinstance(expression, Sum):
            return expression
        if isinstance(expression, Constant):
            return Sum([], expression.number)
        return Sum([(1, expression)])

    def plus(self, other: Operand, factor: int) -> "Sum":
        """This sum, plus `other` times `factor`."""
        added = Sum.of(other)
        scaled = [(factor * coefficient, part) for coefficient, part in added.parts]
        longer = object.__new__(Sum)
        vars(longer).update(vars(self))
        vars(longer).pop("operands", None)
        vars(longer).pop("coefficients", None)
        if len(self._parts) > self._length:
            longer._parts = self.parts
        longer._extend(scaled, factor * added.constant)
        return longer

    def _extend(self, parts: list[tuple[int, Expression]], constant: int) -> None:
        self._parts += parts
        self._length += len(parts)
        self.constant += constant
        low, high = weighted_span((coefficient, part.span) for coefficient, part in parts)
        self.span = self.span[0] + low + constant, self.span[1] + high + constant
        for _, part in parts:
            self.partial |= part.partial
            self.depth = max(self.depth, part.depth + 1)
            self.nodes += part.nodes
        self._check_limits()

    @property
    def parts(self) -> list[tuple[int, Expression]]:
        return self._parts[: self._length]

    @cached_property
    def operands(self) -> tuple[Expression, ...]:  # type: ignore[override]
        return tuple(part for _, part in self.parts)

    @cached_property
    def coefficients(self) -> tuple[int, ...]:
        return tuple(coefficient for coefficient, _ in self.parts)

    @property
    def details(self) -> tuple[Any, ...]:
        return self.coefficients, self.constant

    def apply(self, values: Sequence[int]) -> int:
        return self.constant + sum(map(mul, self.coefficients, values))

    def span_from(self, spans: Sequence[Span]) -> Span:
        low, high = weighted_span(zip(self.coefficients, spans, strict=True))
        return low + self.constant, high + self.constant

    def on(self, operands: Sequence[Expression]) -> Expression:
        return Sum(zip(self.coefficients, operands, strict=True), self.constant)

    def __reduce__(self) -> tuple[Any, ...]:
        return Sum, (self.parts, self.constant)

    def __repr__(self) -> str:
        text = ""
        for coefficient, part in self.parts:
            factor = "" if abs(coefficient) == 1 else f"{abs(coefficient)} * "
            text += f" {'-' if coefficient < 0 else '+'} {factor}{part.bracketed()}"
        if self.constant or not text:
            text += f" {'-' if self.constant < 0 else '+'} {abs(self.constant)}"
        return "-" + text[3:] if text.startswith(" -") else text[3:]


def weighted_span(parts: Iterable[tuple[int, Span]]) -> Span:
    """The bounds on a sum, from each part's coefficient and bounds."""
    least = most = 0
    for coefficient, (low, high) in parts:
        least += min(coefficient * low, coefficient * high)
        most += max(coefficient * low, coefficient * high)
    return least, most


class Product(Expression):
    """Two expressions multiplied."""

    def apply(self, values: Sequence[int]) -> int:
        return values[0] * values[1]

    def span_from(self, spans: Sequence[Span]) -> Span:
        corners = [left * right for left, right in product(*spans)]
        return min(corners), max(corners)

    def __repr__(self) -> str:
        return " * ".join(operand.bracketed() for operand in self.operands)


def multiply(one: Operand, other: Operand) -> Expression:
    left = as_expression(one)
    right = as_expression(other)
    if isinstance(left, Constant):
        return Sum().plus(right, left.number)
    if isinstance(right, Constant):
        return Sum().plus(left, right.number)
    return Product(left, right)


def power(base: Expression, exponent: int) -> Expression:
    times = integer(exponent, "an exponent", 0, _LARGEST_EXPONENT)
    if times == 0:
        return base * 0 + 1  # still undefined where the base is
    return reduce(Product, [base] * times)


class Division(Expression):
    """What Quotient and Remainder share. They round down, as Python does; or with `truncates`, towards zero."""

    def __init__(self, dividend: Operand, divisor: Operand, truncates: bool = False) -> None:
        self.truncates = truncates
        super().__init__(as_expression(dividend), as_expression(divisor))

    def can_be_undefined(self) -> bool:
        low, high = self.operands[1].span
        return low <= 0 <= high or super().can_be_undefined()

    @property
    def details(self) -> tuple[Any, ...]:
        return (self.truncates,)

    def quotient(self, dividend: int, divisor: int) -> int:
        if divisor == 0:
            raise Undefined
        if self.truncates and (dividend < 0) != (divisor < 0):
            return -(abs(dividend) // abs(divisor))
        return dividend // divisor

    def spelled(self, operator: str, function: str) -> str:
        dividend, divisor = self.operands
        if self.truncates:
            return f"{function}({dividend!r}, {divisor!r})"
        return f"{dividend.bracketed()} {operator} {divisor.bracketed()}"


class Quotient(Division):
    """dividend // divisor."""

    def apply(self, values: Sequence[int]) -> int:
        return self.quotient(*values)

    def span_from(self, spans: Sequence[Span]) -> Span:
        dividends, (low, high) = spans
        divisors = [divisor for divisor in (low, -1, 1, high) if divisor and low <= divisor <= high]
        corners = [self.quotient(dividend, divisor) for dividend in dividends for divisor in divisors]
        return min(corners, default=0), max(corners, default=0)

    def __repr__(self) -> str:
        return self.spelled("//", "div")


class Remainder(Division):
    """dividend % divisor."""

    def apply(self, values: Sequence[int]) -> int:
        dividend, divisor = values
        return dividend - divisor * self.quotient(dividend, divisor)

    def span_from(self, spans: Sequence[Span]) -> Span:
        dividends, divisors = spans
        largest = max(0, -divisors[0] - 1, divisors[1] - 1)
        low, high = dividends if self.truncates else divisors  # the remainder has the sign of this one
        return -largest * (low < 0), largest * (high > 0)

    def __repr__(self) -> str:
        return self.spelled("%", "mod")


class Absolute(Expression):
    """abs(operand)."""

    def apply(self, values: Sequence[int]) -> int:
        return abs(values[0])

    def span_from(self, spans: Sequence[Span]) -> Span:
        [(low, high)] = spans
        return max(0, low, -high), max(-low, high)

    def __repr__(self) -> str:
        return f"abs({self.operands[0]!r})"

    bracketed = __repr__
