"""States a mirror as a Model, with the operators and methods that a user would write."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from experiments.fuzzing.random_models.mirror import RELATIONS, Mirror, Node
from solvers import modelling
from solvers.modelling.expression import And, Expression, Or, Quotient, Remainder, as_condition, as_expression
from solvers.modelling.logic import Within, implies
from solvers.modelling.model import Model
from solvers.modelling.selection import element, maximum, minimum


def _weights(terms: Sequence[Expression], coefficients: Sequence[int]) -> dict[Expression, int]:
    weights: dict[Expression, int] = {}
    for term, coefficient in zip(terms, coefficients, strict=True):
        weights[term] = weights.get(term, 0) + coefficient
    return weights


def _table(terms: Sequence[Expression], rows: Any, forbidden: bool) -> Expression:
    kind = modelling.ForbiddenTable if forbidden else modelling.Table
    return kind(terms, rows)


def _counts(values: Sequence[int], counts: Sequence[Expression], ranges: Any) -> dict[int, Any]:
    return dict(zip(values, counts, strict=True)) | dict(ranges)


_MAKERS: dict[str, Callable[..., Any]] = {
    "constant": int,
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "floordiv": operator.floordiv,
    "modulo": operator.mod,
    "div": lambda dividend, divisor: Quotient(dividend, divisor, truncates=True),
    "mod": lambda dividend, divisor: Remainder(dividend, divisor, truncates=True),
    "power": operator.pow,
    "abs": abs,
    "negate": operator.neg,
    "sum": sum,
    "element": element,
    "minimum": minimum,
    "maximum": maximum,
    "compare": lambda left, relation, right: RELATIONS[relation](left, right),
    "within": Within,
    "is_one": as_condition,
    "not": operator.invert,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "implies": implies,
    "all": And,
    "any": Or,
    "all_different": modelling.AllDifferent,
    "linear": lambda terms, factors, *rest: modelling.Linear(_weights(terms, factors), *rest),
    "table": _table,
    "circuit": modelling.Circuit,
    "inverse": modelling.Inverse,
    "lex_less": modelling.LexLess,
    "regular": modelling.Regular,
    "no_overlap": modelling.NoOverlap,
    "cumulative": modelling.Cumulative,
    "no_overlap_2d": modelling.NoOverlap2D,
    "global_cardinality": lambda terms, *rest: modelling.GlobalCardinality(terms, _counts(*rest)),
}


def stated(mirror: Mirror) -> Model:
    """The mirror as a Model. A Node that it uses twice becomes one expression object, used twice.

    Raises InputError if one of its sums could overflow.
    """
    model = Model()
    variables = [model.int_var(f"x{index}", domain) for index, domain in enumerate(mirror.domains)]
    made: dict[Node, Expression] = {}

    def expression(node: Node) -> Expression:
        if node.kind == "variable":
            return variables[int(node.arguments[0])]
        if node not in made:
            made[node] = as_expression(_MAKERS[node.kind](*arguments(node)))
        return made[node]

    def arguments(node: Node) -> list[Any]:
        given = [list(map(expression, item)) if isinstance(item, list) else item for item in node.arguments]
        return [expression(item) if isinstance(item, Node) else item for item in given]

    for index, constraint in enumerate(mirror.constraints):
        if index in mirror.propagation:
            model.add(expression(constraint), propagation=mirror.propagation[index])  # type: ignore[arg-type]
        elif constraint in made or not hasattr(model, constraint.kind):
            model.add(expression(constraint))
        elif constraint.kind == "linear":
            terms, factors, relation, bound = arguments(constraint)
            model.linear(_weights(terms, factors), relation, bound)
        elif constraint.kind == "global_cardinality":
            terms, *rest = arguments(constraint)
            model.global_cardinality(terms, _counts(*rest))
        else:
            getattr(model, constraint.kind)(*arguments(constraint))
        made[constraint] = model.constraints[-1]
    if mirror.outputs is not None:
        model.output(variables[output] for output in mirror.outputs)
    for searched, order, values in mirror.hints:
        model.search([variables[index] for index in searched], order, values)  # type: ignore[arg-type]
    if mirror.restart:
        model.restart(*mirror.restart)  # type: ignore[arg-type]
    if mirror.sense and mirror.objective:
        getattr(model, mirror.sense)(expression(mirror.objective))
    return model
