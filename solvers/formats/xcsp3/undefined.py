"""Expressions that can be undefined, for the places where XCSP3 must not evaluate them as they are."""

from solvers.modelling.arithmetic import Division, Sum
from solvers.modelling.expression import Expression
from solvers.modelling.logic import And, Condition
from solvers.modelling.selection import Element, Extreme, maximum, minimum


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
