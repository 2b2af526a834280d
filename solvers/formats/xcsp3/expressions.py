"""The functional notation of XCSP3, such as eq(add(x,1),y), with care for what may be undefined."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from solvers.errors import InputError
from solvers.formats.files import DEEPEST_NESTING
from solvers.formats.xcsp3 import words
from solvers.formats.xcsp3.variables import Names
from solvers.formats.xcsp3.words import quoted
from solvers.modelling import AllDifferent
from solvers.modelling.domain import Domain
from solvers.modelling.expression import (
    Absolute,
    And,
    Comparison,
    Condition,
    Constant,
    Division,
    Expression,
    Not,
    Or,
    Quotient,
    Relation,
    Remainder,
    Sum,
    multiply,
    power,
)
from solvers.modelling.logic import Within, implies
from solvers.modelling.selection import Element, Extreme, Maximum, Minimum, maximum, minimum

RELATIONS: dict[str, Relation] = {"lt": "<", "le": "<=", "eq": "==", "ne": "!=", "ge": ">=", "gt": ">"}

_TOKEN = re.compile(r"[^(),]+\(?|[(),]")
_ON_SYMBOLS = ("eq", "ne", "in", "notin")
_LARGEST_EXPONENT = 62


def truth(expression: Expression) -> Condition:
    """XCSP3 takes 0 and 1 for false and true."""
    if isinstance(expression, Condition):
        return expression
    if expression.span[0] < 0 or expression.span[1] > 1:
        raise InputError(f"{expression.briefly(40)} stands for true or false, but can be other than 0 or 1")
    return expression == 1


def total(*terms: Expression) -> Expression:
    if len(terms) == 2 and isinstance(terms[1], Constant):
        return terms[0] + terms[1]
    return Sum((1, term) for term in terms)


def product(*factors: Expression) -> Expression:
    """By halves, so that a long one is not deep."""
    if len(factors) < 2:
        return factors[0] if factors else Constant(1)
    middle = len(factors) // 2
    return multiply(product(*factors[:middle]), product(*factors[middle:]))


def among(term: Expression, values: Sequence[Expression]) -> Condition:
    """That the term equals one of the values, which may be variables."""
    if len(values) == 1:
        return term == values[0]
    if all(isinstance(value, Constant) for value in values):
        return Within(term, Domain.of(value.span[0] for value in values))
    return Or(term == value for value in values)


def chain(relation: Relation, *terms: Expression) -> Condition:
    """That each term stands in the relation to the next; or for "!=", to all the others."""
    if len(terms) == 2:
        return Comparison(terms[0], relation, terms[1])
    if relation == "!=":
        return AllDifferent(terms)
    return And(Comparison(left, relation, right) for left, right in pairwise(terms))


def _power(base: Expression, exponent: Expression) -> Expression:
    low, high = exponent.span
    if low < 0 or high > _LARGEST_EXPONENT:
        raise InputError(f"pow is supported only with exponents from 0 to {_LARGEST_EXPONENT}")
    if isinstance(exponent, Constant):
        return power(base, low)
    return Element([power(base, times) for times in range(low, high + 1)], exponent - low)


def _outside(term: Expression, *values: Expression) -> Condition:
    outside = Not(among(term, values))
    return outside & is_defined(term) if term.partial else outside


def _odd(*operands: Expression) -> Condition:
    if len(operands) == 2:
        return truth(operands[0]) != truth(operands[1])
    return total(*map(truth, operands)) % 2 == 1


class _Operator(NamedTuple):
    build: Callable[..., Expression]
    least: int  # operands
    takes_more: bool = False


_OPERATORS = {
    "neg": _Operator(lambda x: -x, 1),
    "abs": _Operator(Absolute, 1),
    "add": _Operator(total, 1, True),
    "sub": _Operator(lambda x, y: x - y, 2),
    "mul": _Operator(product, 1, True),
    "div": _Operator(partial(Quotient, truncates=True), 2),
    "mod": _Operator(partial(Remainder, truncates=True), 2),
    "sqr": _Operator(lambda x: x * x, 1),
    "pow": _Operator(_power, 2),
    "min": _Operator(lambda *terms: Minimum(terms), 1, True),
    "max": _Operator(lambda *terms: Maximum(terms), 1, True),
    "dist": _Operator(lambda x, y: Absolute(Sum([(1, x), (-1, y)])), 2),
    **{name: _Operator(partial(chain, relation), 2, True) for name, relation in RELATIONS.items()},
    "in": _Operator(lambda x, *values: among(x, values), 1, True),
    "notin": _Operator(_outside, 1, True),
    "not": _Operator(lambda x: Not(truth(x)), 1),
    "and": _Operator(lambda *terms: And(map(truth, terms)), 1, True),
    "or": _Operator(lambda *terms: Or(map(truth, terms)), 1, True),
    "xor": _Operator(_odd, 1, True),
    "iff": _Operator(lambda *terms: chain("==", *map(truth, terms)), 2, True),
    "imp": _Operator(lambda x, y: implies(truth(x), truth(y)), 2),
    "if": _Operator(lambda test, x, y: choice(truth(test), x, y), 3),
}


def parse(text: str, names: Names) -> Expression:
    if "(" not in text:
        return names.leaf(text)
    parser = _Parser(text, names)
    expression = parser.expression(0)
    if parser.tokens:
        raise parser.malformed()
    return expression


class _Parser:
    """A token is a leaf, an operator with its opening bracket, a comma or a closing bracket."""

    def __init__(self, text: str, names: Names) -> None:
        self._text = text
        self._names = names
        self.tokens = _TOKEN.findall(text)[::-1]

    def malformed(self) -> InputError:
        return InputError(f"the expression {quoted(self._text)} is malformed")

    def _next(self) -> str:
        if not self.tokens:
            raise self.malformed()
        return str(self.tokens.pop())

    def _expect(self, wanted: str) -> None:
        if self._next() != wanted:
            raise self.malformed()

    def expression(self, depth: int) -> Expression:
        token = self._next()
        if token in "(),":
            raise self.malformed()
        if token[-1] != "(":
            return self._names.leaf(token)
        if depth >= DEEPEST_NESTING:
            raise InputError(f"an expression is nested more than {DEEPEST_NESTING} deep, the limit")
        name = token[:-1]
        if name not in _OPERATORS:
            raise InputError(f"the operator {quoted(name)} is not supported here")
        if name in ("in", "notin"):
            return self._applied(name, self._member_and_set(depth + 1))
        return self._applied(name, self._operands(depth + 1))

    def _operands(self, depth: int) -> list[Expression]:
        """Up to the closing bracket."""
        if self.tokens[-1:] == [")"]:
            self.tokens.pop()
            return []
        operands = [self.expression(depth)]
        while (token := self._next()) == ",":
            operands.append(self.expression(depth))
        if token != ")":
            raise self.malformed()
        return operands

    def _member_and_set(self, depth: int) -> list[Expression]:
        member = self.expression(depth)
        self._expect(",")
        token = self._next()
        if token == "set(":
            values = self._operands(depth)
        elif ".." in token:
            low, high = words.span(token)
            words.require_few(high - low)
            values = [Constant(value) for value in range(low, high + 1)]
        else:
            raise InputError(f"in and notin take a set(...), not {quoted(token)}")
        self._expect(")")
        return [member, *values]

    def _applied(self, name: str, operands: list[Expression]) -> Expression:
        build, least, takes_more = _OPERATORS[name]
        if len(operands) < least or (len(operands) > least and not takes_more):
            raise InputError(f"{name} takes {'at least ' * takes_more}{least} operands, not {len(operands)}")
        if self._names.model.symbols:
            symbolic = list(map(self._names.is_symbolic, operands))
            if any(symbolic) and not (all(symbolic) and name in _ON_SYMBOLS):
                raise InputError(f"symbols can only be compared with symbols, by {', '.join(_ON_SYMBOLS)}")
        return build(*operands)


def made_total(expression: Expression) -> Expression:
    """The same wherever it is defined, and with some value elsewhere."""
    if not expression.partial:
        return expression
    operands = [made_total(operand) for operand in expression.operands]
    match expression:
        case Sum():
            return Sum(zip(expression.coefficients, operands, strict=True), expression.constant)
        case Division():
            dividend, divisor = operands
            return type(expression)(dividend, divisor + (divisor == 0), expression.truncates)
        case Element():
            index, *entries = operands
            return Element(entries, minimum(maximum(index, 0), len(entries) - 1))
        case Extreme():
            return type(expression)(operands)
    return type(expression)(*operands)


def is_defined(expression: Expression) -> Condition:
    return expression == expression if expression.partial else And([])


def choice(condition: Condition, if_true: Expression, if_false: Expression) -> Expression:
    """One of two expressions. The one that is not chosen may be undefined."""
    if not (if_true.partial or if_false.partial):
        return Element([if_false, if_true], condition)
    fails = (condition & ~is_defined(if_true)) | (~condition & ~is_defined(if_false))
    return Element([made_total(if_false), made_total(if_true)], condition + 2 * fails)
