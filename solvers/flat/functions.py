"""The expressions that are not linear. Each gets a variable for its result, which its operands fix.

The operands here are always defined: flatten.py has put something harmless in place of a zero divisor or a bad index.
"""

from collections.abc import Sequence
from itertools import product

from solvers.flat.builder import Builder
from solvers.flat.constraints import Absolute, Element, Maximum, Minimum, Product, Table
from solvers.flat.model import Form
from solvers.modelling.domain import Domain, Span
from solvers.modelling.expression import Quotient, Remainder

# With at most this many pairs of factors, a product's domain has just the values that it can take.
_MOST_LISTED = 2500


def multiply(builder: Builder, one: Form, other: Form, span: Span | None = None) -> Form:
    """`span` is for a product that is known to be smaller than its factors' bounds allow."""
    for factor, rest in ((one, other), (other, one)):
        low, high = builder.span(factor)
        if low == high:
            return rest * low
    left, right = sorted(map(builder.variable_for, (one, other)))

    def make() -> Form:
        products = _products(builder.domains[left], builder.domains[right], left == right)
        result = builder.new_variable(products.within(*span) if span else products)
        builder.model.constraints.append(Product(result, left, right))
        return Form.of(result)

    return builder.once((Product, left, right), make)


def _products(left: Domain, right: Domain, is_square: bool) -> Domain:
    if is_square and len(left) <= _MOST_LISTED:
        return Domain.of(value * value for value in left)
    if len(left) * len(right) <= _MOST_LISTED:
        return Domain.of(one * other for one, other in product(left, right))
    corners = [one * other for one, other in product((left.low, left.high), (right.low, right.high))]
    return Domain.between(max(0, min(corners)) if is_square else min(corners), max(corners))


def divide(builder: Builder, dividend: Form, divisor: Form, truncates: bool) -> tuple[Form, Form]:
    """The quotient and the remainder: the only pair that adds up, and whose remainder is small and rightly signed."""

    def make() -> tuple[Form, Form]:
        spans = [builder.span(dividend), builder.span(divisor)]
        quotient, remainder = (
            Form.of(builder.new_variable(Domain.between(*kind(0, 1, truncates).span_from(spans))))
            for kind in (Quotient, Remainder)
        )
        whole = dividend - remainder
        builder.require_linear(multiply(builder, quotient, divisor, builder.span(whole)) - whole, "==")
        is_negative = builder.linear(divisor, "<=")
        for case, size in ((~is_negative, divisor), (is_negative, -divisor)):
            builder.require_linear_if(case, remainder - size + 1, "<=")
            builder.require_linear_if(case, -remainder - size + 1, "<=")
        leader = dividend if truncates else divisor  # the remainder is never of the opposite sign
        builder.require_linear_if(builder.linear(leader, "<="), remainder, "<=")
        builder.require_linear_if(builder.linear(-leader, "<="), -remainder, "<=")
        return quotient, remainder

    return builder.once((Quotient, _key(dividend), _key(divisor), truncates), make)


def absolute(builder: Builder, operand: Form) -> Form:
    low, high = builder.span(operand)
    if low >= 0 or high <= 0:
        return operand if low >= 0 else -operand

    def make() -> Form:
        result = builder.new_variable(Domain.between(0, max(-low, high)))
        if Absolute in builder.takes:
            builder.model.constraints.append(Absolute(result, builder.variable_for(operand)))
        else:
            builder.model.decomposed["abs"] += 1
            _require_greatest(builder, Form.of(result), [operand, -operand])
        return Form.of(result)

    return builder.once((Absolute, _key(operand)), make)


def extreme(builder: Builder, kind: type[Maximum | Minimum], operands: Sequence[Form]) -> Form:
    """A minimum is a maximum with every sign turned."""
    sign = 1 if kind is Maximum else -1
    spans = [builder.span(operand * sign) for operand in operands]
    leading = max(range(len(spans)), key=lambda place: spans[place])
    floor = spans[leading][0]
    rivals = [form for place, form in enumerate(operands) if place == leading or spans[place][1] > floor]
    if len(rivals) == 1:
        return rivals[0]

    def make() -> Form:
        ends = sorted([sign * floor, sign * max(high for _, high in spans)])
        result = builder.new_variable(Domain.between(*ends))
        if kind in builder.takes:
            builder.model.constraints.append(kind(result, tuple(map(builder.variable_for, rivals))))
        else:
            builder.model.decomposed[kind.__name__.lower()] += 1
            _require_greatest(builder, Form.of(result) * sign, [rival * sign for rival in rivals])
        return Form.of(result)

    return builder.once((Maximum, sign, tuple(map(_key, rivals))), make)


def _require_greatest(builder: Builder, result: Form, operands: Sequence[Form]) -> None:
    """No operand is more than the result, and one is no less."""
    for operand in operands:
        builder.require_linear(operand - result, "<=")
    builder.require_any([builder.linear(result - operand, "<=") for operand in operands])


def element(builder: Builder, entries: Sequence[Form], index: Form) -> Form:
    variable, offset = builder.term_for(index)
    builder.require_within(variable, Domain.between(-offset, len(entries) - 1 - offset))
    choices = {value: entries[value + offset] for value in builder.domains[variable]}
    if len(choices) == 1:
        return next(iter(choices.values()))

    def make() -> Form:
        intervals = {span for entry in choices.values() for span in builder.intervals_of(entry)}
        result = builder.new_variable(Domain.covering(intervals))
        if not any(entry.weights for entry in choices.values()):
            rows = tuple((value, entry.constant) for value, entry in choices.items())
            builder.model.constraints.append(Table((variable, result), rows))
        elif Element in builder.takes:
            position = builder.variable_for(Form.of(variable, offset))
            builder.require_within(position, Domain.between(0, len(entries) - 1))
            builder.model.constraints.append(Element(result, position, tuple(map(builder.variable_for, entries))))
        else:
            builder.model.decomposed["element"] += 1
            for value, entry in choices.items():
                is_chosen = builder.linear(Form.of(variable, -value), "==")
                builder.require_linear_if(is_chosen, Form.of(result) - entry, "==")
        return Form.of(result)

    return builder.once((Element, variable, offset, *map(_key, entries)), make)


def _key(form: Form) -> tuple[object, ...]:
    parts = form.weights.items()
    return (form.constant, *(sorted(parts) if len(parts) > 1 else parts))
