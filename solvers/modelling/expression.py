"""Expression, and every kind of expression that Python's operators make: first arithmetic, then conditions.

They share a file because each needs the others: `==` on a sum makes a comparison, and `+` on a comparison makes a sum.
"""

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property, reduce
from itertools import product
from numbers import Number
from reprlib import repr as brief
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias, cast

from solvers.errors import InputError
from solvers.modelling import truth
from solvers.modelling.domain import Span
from solvers.validation import integer

if TYPE_CHECKING:
    from solvers.modelling.variables import Term, Variable

LARGEST_SUM = 2**62 - 1  # No expression may pass this, so that it fits in CP-SAT's 64 bits.
DEEPEST = 100  # Nesting is limited, because evaluating, flattening and pickling all recurse.
MOST_NODES = 20_000_000  # An expression that reuses its parts can be vast when it is written out.
_LARGEST_EXPONENT = 62

Assignment: TypeAlias = Sequence[int] | Mapping[int, int]  # each variable's value, by its index
Operand: TypeAlias = "Expression | int"
Relation: TypeAlias = Literal["<", "<=", "==", "!=", ">=", ">"]

RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


class Undefined(ArithmeticError):
    """A zero divisor, or an index out of range. The nearest condition around it is false."""


class Expression:
    """A whole number that depends on variables. A subclass writes `apply` and `span_from`."""

    __array_ufunc__ = None  # so that a NumPy number on the left gives way to the operators here

    operands: tuple["Expression", ...] = ()
    span: Span  # no value lies outside it
    partial = False  # whether it can be undefined
    is_term = False  # whether it is a variable, or a variable plus a constant
    depth = 0
    nodes = 1

    def __init__(self, *operands: "Expression") -> None:
        self.operands = operands
        spans = []
        depth = nodes = 0
        for operand in operands:
            spans.append(operand.span)
            nodes += operand.nodes
            if operand.depth > depth:
                depth = operand.depth
        self.span = self.span_from(spans)
        self.partial = self.can_be_undefined()
        self.depth = depth + 1
        self.nodes = nodes + 1
        self._check_limits()

    def can_be_undefined(self) -> bool:
        return any(operand.partial for operand in self.operands)

    def on(self, operands: Sequence["Expression"]) -> Self:
        """The same kind of expression, on as many other operands."""
        clone = copy(self)
        for name in ("terms", "_is_on_terms"):  # what a condition has worked out from its operands
            vars(clone).pop(name, None)
        Expression.__init__(clone, *operands)
        return clone

    def _check_limits(self) -> None:
        if self.depth > DEEPEST or self.nodes > MOST_NODES:
            limit = f"{DEEPEST} levels" if self.depth > DEEPEST else f"{MOST_NODES:,} parts"
            raise InputError(f"an expression has more than {limit}, the limit; give its parts variables of their own")
        low, high = self.span
        if high > LARGEST_SUM or -low > LARGEST_SUM:
            raise InputError(f"overflow: {self.briefly()} can reach 2**62, the limit for an expression")

    def apply(self, values: Sequence[int]) -> int:
        """Its value, from those of its operands."""
        raise NotImplementedError

    def span_from(self, spans: Sequence[Span]) -> Span:
        """Bounds on its value where it is defined, from those on its operands."""
        raise NotImplementedError

    @property
    def details(self) -> tuple[Any, ...]:
        """Plain data that, with its class and its operands, states it in full."""
        return ()

    def value(self, assignment: Assignment) -> int:
        """Raises Undefined where it has none."""
        return self.apply([operand.value(assignment) for operand in self.operands])

    def span_given(self, span_of: Callable[["Variable"], Span]) -> Span:
        """Bounds on its value, if the variables are within these."""
        return self.span_from([operand.span_given(span_of) for operand in self.operands])

    def variables(self) -> Iterator["Variable"]:
        """Each variable in it, as often as it occurs."""
        waiting = [self]
        while waiting:
            part = waiting.pop()
            if part.is_term:
                yield part.variable  # type: ignore[attr-defined]
            else:
                waiting += part.operands[::-1]

    def is_same(self, other: "Expression") -> bool:
        """Whether the two are written alike. That is what `==` meant in release 1.0, and what a dict or `in` asks."""
        if type(self) is not type(other) or len(self.operands) != len(other.operands):
            return False
        pairs = zip(self.operands, other.operands, strict=True)
        return self.details == other.details and all(mine.is_same(theirs) for mine, theirs in pairs)

    def __hash__(self) -> int:
        return hash((type(self), self.operands))

    def briefly(self, width: int = 100) -> str:
        """Its text, cut short for a message or a name."""
        if self.nodes > 10 * width:
            return f"{type(self).__name__.lower()}(...)"
        text = repr(self)
        return text if len(text) <= width else text[: width - 3] + "..."

    def bracketed(self) -> str:
        """Its text, as an operand of another operator."""
        return f"({self!r})"

    def __bool__(self) -> bool:
        raise truth.not_known(self)

    def __add__(self, other: Operand) -> "Expression":
        return Sum.of(self).plus(other, 1)

    def __radd__(self, other: Operand) -> "Expression":
        return self + other

    def __sub__(self, other: Operand) -> "Expression":
        return Sum.of(self).plus(other, -1)

    def __rsub__(self, other: Operand) -> "Expression":
        return Sum.of(other).plus(self, -1)

    def __neg__(self) -> "Expression":
        return self * -1

    def __pos__(self) -> "Expression":
        return self

    def __mul__(self, other: Operand) -> "Expression":
        return multiply(self, other)

    def __rmul__(self, other: Operand) -> "Expression":
        return multiply(other, self)

    def __floordiv__(self, other: Operand) -> "Expression":
        return Quotient(self, other)

    def __rfloordiv__(self, other: Operand) -> "Expression":
        return Quotient(other, self)

    def __mod__(self, other: Operand) -> "Expression":
        return Remainder(self, other)

    def __rmod__(self, other: Operand) -> "Expression":
        return Remainder(other, self)

    def __truediv__(self, other: Operand) -> "Expression":
        raise InputError("/ gives a float, and a model has whole numbers only: write //")

    __rtruediv__ = __truediv__

    def __pow__(self, exponent: int) -> "Expression":
        return power(self, exponent)

    def __abs__(self) -> "Expression":
        return Absolute(self)

    def __eq__(self, other: object) -> "Condition":  # type: ignore[override]
        return equality(self, "==", other)

    def __ne__(self, other: object) -> "Condition":  # type: ignore[override]
        return equality(self, "!=", other)

    def __le__(self, other: Operand) -> "Condition":
        return Comparison(self, "<=", other)

    def __lt__(self, other: Operand) -> "Condition":
        return Comparison(self, "<", other)

    def __ge__(self, other: Operand) -> "Condition":
        return Comparison(self, ">=", other)

    def __gt__(self, other: Operand) -> "Condition":
        return Comparison(self, ">", other)

    def __and__(self, other: "Expression") -> "Condition":
        return And([self, other])

    def __or__(self, other: "Expression") -> "Condition":
        return Or([self, other])

    def __xor__(self, other: "Expression") -> "Condition":
        return as_condition(self) != as_condition(other)

    __rand__ = __and__
    __ror__ = __or__
    __rxor__ = __xor__

    def __invert__(self) -> "Condition":
        return Not(self)


class Constant(Expression):
    """A whole number, where an expression is wanted."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.span = number, number
        self._check_limits()

    @property
    def details(self) -> tuple[Any, ...]:
        return (self.number,)

    def value(self, assignment: Assignment) -> int:
        return self.number

    def span_from(self, spans: Sequence[Span]) -> Span:
        return self.span

    def __repr__(self) -> str:
        return str(self.number)

    bracketed = __repr__


def as_expression(value: Any) -> Expression:
    """An expression as it is, or a whole number as a constant."""
    if isinstance(value, Expression):
        return value
    if type(value) is int:
        return Constant(value)
    if is_plain_truth(value):
        raise plain_truth(value, "a number or an expression")
    if isinstance(value, Number) or (hasattr(value, "__index__") and not hasattr(value, "__len__")):
        return Constant(integer(value, "a number in a model"))
    raise InputError(f"{brief(value)} is not a variable, an expression or a whole number")


def is_plain_truth(value: Any) -> bool:
    """Whether it is Python's True or False, or NumPy's."""
    return type(value).__name__ in ("bool", "bool_")


def plain_truth(value: Any, wanted: str) -> InputError:
    cause = "it compares no variable, or comes from in, not, all or any"
    return InputError(f"a plain {value} stands where {wanted} is wanted: {cause}")


# Arithmetic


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
        low, high = weighted_span([(coefficient, part.span) for coefficient, part in parts])
        self.span = self.span[0] + low + constant, self.span[1] + high + constant
        for _, part in parts:
            self.nodes += part.nodes
            if part.depth >= self.depth:
                self.depth = part.depth + 1
            if part.partial:
                self.partial = True
        self._check_limits()

    @property
    def parts(self) -> list[tuple[int, Expression]]:
        return self._parts[: self._length]

    @cached_property
    def operands(self) -> tuple[Expression, ...]:  # type: ignore[override]
        return tuple([part for _, part in self.parts])

    @cached_property
    def coefficients(self) -> tuple[int, ...]:
        return tuple([coefficient for coefficient, _ in self.parts])

    @property
    def details(self) -> tuple[Any, ...]:
        return self.coefficients, self.constant

    def apply(self, values: Sequence[int]) -> int:
        return self.constant + sum(map(operator.mul, self.coefficients, values))

    def span_from(self, spans: Sequence[Span]) -> Span:
        low, high = weighted_span(zip(self.coefficients, spans, strict=True))
        return low + self.constant, high + self.constant

    def on(self, operands: Sequence[Expression]) -> "Sum":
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
        if coefficient < 0:
            low, high = high, low
        least += coefficient * low
        most += coefficient * high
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

    def spelled(self, symbol: str, function: str) -> str:
        dividend, divisor = self.operands
        if self.truncates:
            return f"{function}({dividend!r}, {divisor!r})"
        return f"{dividend.bracketed()} {symbol} {divisor.bracketed()}"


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


# Conditions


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
    def terms(self) -> tuple["Term", ...]:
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
        return all(operand.is_term for operand in self.operands)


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
        # Most of a large model is comparisons, so this does for two operands what Expression does for any number.
        one = left if isinstance(left, Expression) else as_expression(left)
        other = right if isinstance(right, Expression) else as_expression(right)
        self.relation = relation
        self.operands = one, other
        self.span = self.span_from((one.span, other.span))
        self.depth = (one.depth if one.depth > other.depth else other.depth) + 1
        self.nodes = one.nodes + other.nodes + 1
        if self.depth > DEEPEST or self.nodes > MOST_NODES:
            self._check_limits()

    @property
    def details(self) -> tuple[Any, ...]:
        return (self.relation,)

    def allows(self, values: Sequence[int]) -> bool:
        return bool(RELATIONS[self.relation](*values))

    def span_from(self, spans: Sequence[Span]) -> Span:
        (left_low, left_high), (right_low, right_high) = spans
        least = left_low - right_high
        most = left_high - right_low
        holds = RELATIONS[self.relation]
        if least < 0 < most or holds(least, 0) != holds(most, 0):
            return 0, 1
        if not holds(least, 0):
            return 0, 0
        left, right = self.operands
        return (0, 1) if left.partial or right.partial else (1, 1)

    def __bool__(self) -> bool:
        left, right = self.operands
        if self.relation not in ("==", "!="):
            raise truth.not_known(self)
        answer = left.is_same(right) == (self.relation == "==")
        if not truth.is_asked_outright():
            return answer
        if left.is_term and (right.is_term or isinstance(right, Constant)):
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
        for condition in conditions:
            if type(condition) is type(self):
                merged += condition.operands
            else:
                merged.append(condition if isinstance(condition, Condition) else as_condition(condition))
        super().__init__(*merged)

    def span_from(self, spans: Sequence[Span]) -> Span:
        if spans and spans.count((0, 1)) == len(spans):
            return 0, 1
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
