"""Expressions on a few variables as Python functions, for a backend that takes Predicate.

Cut into sums and clauses, a nested expression needs dozens of auxiliary variables. A library that propagates
little must search through those, which costs far more than to work the expression out for each assignment.
"""

from collections.abc import Callable
from functools import lru_cache
from itertools import product
from math import prod
from typing import cast

from solvers.flat.builder import Builder
from solvers.flat.constraints import Constraint, Predicate
from solvers.flat.model import Form, Literal
from solvers.modelling.constraints.linear import Linear
from solvers.modelling.constraints.permutations import AllDifferent
from solvers.modelling.domain import Domain
from solvers.modelling.expression import (
    Absolute,
    And,
    Comparison,
    Constant,
    Expression,
    Not,
    Or,
    Product,
    Sum,
    Undefined,
)
from solvers.modelling.selection import Maximum, Minimum
from solvers.modelling.variables import Term

# A function prunes nothing until all of its variables but one have values. If those have more assignments
# than this, a decomposition is better, in spite of its auxiliary variables.
_MOST_TRIED = 5000


def is_linear(expression: Expression) -> bool:
    if isinstance(expression, Sum):
        return all(map(is_linear, expression.operands))
    return isinstance(expression, Term | Constant)


def _is_simple(expression: Expression) -> bool:
    """Whether it flattens to a few plain constraints, which prune more than a function would."""
    match expression:
        case Sum() | Not():
            return True
        case Comparison() | Linear() | Product() | Absolute() | Maximum() | Minimum():
            return all(map(is_linear, expression.operands))
        case AllDifferent():
            return len(expression.operands) < 2
        case And() | Or():
            return all(map(_is_literal, expression.operands))
    return False


def _is_literal(condition: Expression) -> bool:
    if isinstance(condition, Not):
        return _is_literal(condition.operands[0])
    spans = [variable.span for variable in condition.variables()]
    return isinstance(condition, Comparison) and _is_simple(condition) and spans == [(0, 1)]


def predicate_scope(builder: Builder, expression: Expression) -> tuple[int, ...]:
    """The expression's variables, if it should become a function of them. If it should be decomposed, none."""
    if Predicate not in builder.takes or expression.nodes > _MOST_TRIED or _is_simple(expression):
        return ()
    scope = tuple(dict.fromkeys(variable.index for variable in expression.variables()))
    sizes = sorted(len(builder.domains[variable]) for variable in scope)
    if not scope or max(prod(sizes[:-1]), sizes[-1]) > _MOST_TRIED:
        return ()
    return scope


def require_predicate(builder: Builder, condition: Expression) -> bool:
    """Add the condition as a function, and return True. Returns False if it should be decomposed instead."""
    scope = predicate_scope(builder, condition)
    if scope:
        _require(builder, Predicate(scope, _function_of(condition, scope)))
    return bool(scope)


def predicate_literal(builder: Builder, condition: Expression, scope: tuple[int, ...]) -> Literal:
    """A new literal that a function holds equal to the condition."""
    return Literal(_result_of(builder, _function_of(condition, scope), scope, Domain.between(0, 1)), 1)


def predicate_form(
    builder: Builder, expression: Expression, scope: tuple[int, ...]
) -> tuple[Form, list[Literal]] | None:
    """A form that equals the expression, and what must be true for that to be defined. None if it is too wide."""
    function = _function_of(expression, scope)
    low, high = expression.span
    domains = [builder.domains[variable] for variable in scope]
    assignments = prod(map(len, domains))
    if min(high - low, assignments) > _MOST_TRIED:
        return None

    def value_or_low(*values: int) -> int:
        value = function(*values)
        return low if value is None else value

    def is_defined(*values: int) -> bool:
        return function(*values) is not None

    results = Domain.between(low, high)
    if assignments < high - low:
        results = Domain.of(value_or_low(*values) for values in product(*domains))
    form = Form.of(_result_of(builder, value_or_low, scope, results))
    if not expression.partial:
        return form, []
    return form, [Literal(_result_of(builder, is_defined, scope, Domain.between(0, 1)), 1)]


def _result_of(builder: Builder, function: Callable[..., int | None], scope: tuple[int, ...], results: Domain) -> int:
    """A new variable that equals the function of the scope."""
    result = builder.new_variable(results)
    _require(builder, Predicate((result, *scope), lambda value, *values: value == function(*values)))
    return result


def _require(builder: Builder, predicate: Predicate) -> None:
    """Only a backend that asked for this kind gets here, so the others need no case for it in their `match`."""
    builder.model.constraints.append(cast("Constraint", predicate))


def _function_of(expression: Expression, scope: tuple[int, ...]) -> Callable[..., int | None]:
    """From the values of the scope to that of the expression, or to None where that is undefined."""

    @lru_cache(maxsize=256)  # a search asks again about each value that it has checked ahead
    def function(*values: int) -> int | None:
        try:
            return expression.value(dict(zip(scope, values, strict=True)))
        except Undefined:
            return None

    return function
