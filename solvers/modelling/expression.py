"""The base of all expressions, and Python's operators on them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from typing import TYPE_CHECKING, Any, TypeAlias

from solvers.errors import InputError
from solvers.modelling.domain import Span

if TYPE_CHECKING:
    from solvers.modelling.logic import Condition
    from solvers.modelling.variables import Variable

LARGEST_SUM = 2**62 - 1  # what any expression may reach, so that CP-SAT's 64 bits hold it
DEEPEST = 100  # levels of nesting; evaluating, flattening and pickling all recurse
MOST_NODES = 20_000_000  # in one expression written out, which sharing can make vast

Assignment: TypeAlias = Sequence[int] | Mapping[int, int]  # each variable's value, by its index
Operand: TypeAlias = "Expression | int"


class Undefined(ArithmeticError):
    """A zero divisor, or an index out of range. The nearest condition around it is false."""


class Expression:
    """A whole number that depends on variables. A subclass writes `apply` and `span_from`."""

    __array_ufunc__ = None  # so that a NumPy number on the left gives way to the operators here

    operands: tuple["Expression", ...] = ()
    span: Span  # no value lies outside it
    partial = False  # whether it can be undefined
    depth = 0
    nodes = 1

    def __init__(self, *operands: "Expression") -> None:
        self.operands = operands
        self.span = self.span_from([operand.span for operand in operands])
        self.partial = self.can_be_undefined()
        self.depth = 1 + max([operand.depth for operand in operands], default=0)
        self.nodes = 1 + sum([operand.nodes for operand in operands])
        self._check_limits()

    def can_be_undefined(self) -> bool:
        return any(operand.partial for operand in self.operands)

    def on(self, operands: Sequence["Expression"]) -> "Expression":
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
        if max(-self.span[0], self.span[1]) > LARGEST_SUM:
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
        for operand in self.operands:
            yield from operand.variables()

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
        return arithmetic.Sum.of(self).plus(other, 1)

    def __radd__(self, other: Operand) -> "Expression":
        return self + other

    def __sub__(self, other: Operand) -> "Expression":
        return arithmetic.Sum.of(self).plus(other, -1)

    def __rsub__(self, other: Operand) -> "Expression":
        return arithmetic.Sum.of(other).plus(self, -1)

    def __neg__(self) -> "Expression":
        return self * -1

    def __pos__(self) -> "Expression":
        return self

    def __mul__(self, other: Operand) -> "Expression":
        return arithmetic.multiply(self, other)

    def __rmul__(self, other: Operand) -> "Expression":
        return arithmetic.multiply(other, self)

    def __floordiv__(self, other: Operand) -> "Expression":
        return arithmetic.Quotient(self, other)

    def __rfloordiv__(self, other: Operand) -> "Expression":
        return arithmetic.Quotient(other, self)

    def __mod__(self, other: Operand) -> "Expression":
        return arithmetic.Remainder(self, other)

    def __rmod__(self, other: Operand) -> "Expression":
        return arithmetic.Remainder(other, self)

    def __truediv__(self, other: Operand) -> "Expression":
        raise InputError("/ gives a float, and a model has whole numbers only: write //")

    __rtruediv__ = __truediv__

    def __pow__(self, exponent: int) -> "Expression":
        return arithmetic.power(self, exponent)

    def __abs__(self) -> "Expression":
        return arithmetic.Absolute(self)

    def __eq__(self, other: object) -> "Condition":  # type: ignore[override]
        return logic.equality(self, "==", other)

    def __ne__(self, other: object) -> "Condition":  # type: ignore[override]
        return logic.equality(self, "!=", other)

    def __le__(self, other: Operand) -> "Condition":
        return logic.Comparison(self, "<=", other)

    def __lt__(self, other: Operand) -> "Condition":
        return logic.Comparison(self, "<", other)

    def __ge__(self, other: Operand) -> "Condition":
        return logic.Comparison(self, ">=", other)

    def __gt__(self, other: Operand) -> "Condition":
        return logic.Comparison(self, ">", other)

    def __and__(self, other: "Expression") -> "Condition":
        return logic.And([self, other])

    def __or__(self, other: "Expression") -> "Condition":
        return logic.Or([self, other])

    def __xor__(self, other: "Expression") -> "Condition":
        return logic.as_condition(self) != logic.as_condition(other)

    __rand__ = __and__
    __ror__ = __or__
    __rxor__ = __xor__

    def __invert__(self) -> "Condition":
        return logic.Not(self)


# The operators make subclasses of Expression, so their modules can be imported only now.
from solvers.modelling import arithmetic, logic, truth  # noqa: E402
