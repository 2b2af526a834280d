"""FlatZinc's integer and Boolean builtins, as conditions.

A signature has a letter for each argument: v an integer variable, b a Boolean one, i a whole number and s a set.
A capital is an array of those. A number may stand for a variable.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from solvers.errors import InputError
from solvers.modelling.domain import Domain
from solvers.modelling.expression import (
    And,
    Comparison,
    Condition,
    Constant,
    Expression,
    Not,
    Or,
    Quotient,
    Relation,
    Remainder,
    Sum,
)
from solvers.modelling.logic import Within
from solvers.modelling.selection import element, maximum, minimum

RELATIONS: dict[str, Relation] = {"eq": "==", "ne": "!=", "le": "<=", "lt": "<", "ge": ">=", "gt": ">"}
_HIGHEST_POWER = 62  # past this, only -1, 0 and 1 have powers within the limit for an expression


class Predicate(NamedTuple):
    """The types of a constraint's arguments, and the function from those to its condition."""

    signature: str
    condition: Callable[..., Condition]


class Function(NamedTuple):
    """A builtin that says that one argument, at the place `result`, is a function of the others."""

    signature: str
    value: Callable[..., Expression]
    result: int = -1

    def condition(self, *arguments: Expression) -> Condition:
        operands = list(arguments)
        result = operands.pop(self.result)
        return Comparison(result, "==", self.value(*operands))


def _entry(index: Expression, entries: Sequence[Expression]) -> Expression:
    return element(entries, index - 1)


FUNCTIONS = {
    "int_abs": Function("vv", abs),
    "int_negate": Function("vv", lambda a: -a),
    "int_plus": Function("vvv", lambda a, b: a + b),
    "int_minus": Function("vvv", lambda a, b: a - b),
    "int_times": Function("vvv", lambda a, b: a * b),
    "int_div": Function("vvv", partial(Quotient, truncates=True)),
    "int_mod": Function("vvv", partial(Remainder, truncates=True)),
    "int_max": Function("vvv", maximum),
    "int_min": Function("vvv", minimum),
    "array_int_maximum": Function("vV", maximum, 0),
    "array_int_minimum": Function("vV", minimum, 0),
    "bool2int": Function("vv", lambda a: a),
    **{f"array_{kind}_element": Function("vVv", _entry) for kind in ("int", "bool", "var_int", "var_bool")},
    **{f"array_var_{kind}_element_nonshifted": Function("vVv", _entry) for kind in ("int", "bool")},
}


def _compare(relation: Relation, left: Expression, right: Expression) -> Condition:
    return Comparison(left, relation, right)


def _linear(relation: Relation, factors: Sequence[int], terms: Sequence[Expression], bound: Expression) -> Condition:
    if len(factors) != len(terms):
        raise InputError(f"it has {len(factors)} coefficients for {len(terms)} variables")
    return Comparison(Sum(zip(factors, terms, strict=True)), relation, bound)


def _clause(positive: Sequence[Condition], negative: Sequence[Condition]) -> Condition:
    return Or([*positive, *map(Not, negative)])


def is_in(term: Expression, values: Domain) -> Condition:
    """A set may have no end, so only its part within the term's reach is kept."""
    return Within(term, values.within(*term.span))


def _is_odd(terms: Sequence[Expression]) -> Condition:
    return Sum((1, term) for term in terms) % 2 == 1


def _power(base: Expression, exponent: Expression, result: Expression) -> Condition:
    """One case for each exponent. A negative one means 1 div base ** -exponent."""
    lowest, highest = exponent.span
    if lowest == highest and 0 <= lowest <= _HIGHEST_POWER:
        return (exponent == lowest) & _fixed_power(base, lowest, result)
    cases: list[Condition] = []
    for times in range(max(lowest, 0), min(highest, _HIGHEST_POWER) + 1):
        cases.append((exponent == times) & _fixed_power(base, times, result))
    if lowest < 0 or highest > _HIGHEST_POWER:
        cases.append((base == 1) & (result == 1))
        cases.append((base == -1) & (result == 1 - 2 * (exponent % 2)))
        cases.append((base == 0) & (exponent > 0) & (result == 0))
        cases.append((abs(base) > 1) & (exponent < 0) & (result == 0))
    return Or(cases)


def _fixed_power(base: Expression, times: int, result: Expression) -> Condition:
    """A base whose power the result cannot hold is ruled out first, so that no product overflows."""
    if times < 2:
        return result == (base if times else Constant(1))
    most = max(map(abs, result.span))
    root = round(most ** (1 / times))
    if root**times > most:
        root -= 1
    if max(map(abs, base.span)) <= root:
        return result == base**times
    clamped = minimum(maximum(base, -root), root)
    return (base == clamped) & (result == clamped**times)


BUILTINS = {
    **{name: Predicate(function.signature, function.condition) for name, function in FUNCTIONS.items()},
    **{
        f"{kind}_{word}": Predicate("vv", partial(_compare, relation))
        for kind in ("int", "bool")
        for word, relation in RELATIONS.items()
    },
    **{
        f"{kind}_lin_{word}": Predicate("IVv", partial(_linear, relation))
        for kind in ("int", "bool")
        for word, relation in RELATIONS.items()
    },
    "bool2int": Predicate("vv", lambda flag, number: Comparison(number, "==", flag)),  # as above, but directly
    "int_pow": Predicate("vvv", _power),
    "int_pow_fixed": Predicate("vvv", _power),
    "set_in": Predicate("vs", is_in),
    "bool_not": Predicate("vv", partial(_compare, "!=")),
    "bool_xor": Predicate("vv", partial(_compare, "!=")),
    "bool_and": Predicate("bb", lambda a, b: a & b),
    "bool_or": Predicate("bb", lambda a, b: a | b),
    "bool_clause": Predicate("BB", _clause),
    "array_bool_and": Predicate("B", And),
    "array_bool_or": Predicate("B", Or),
    "array_bool_xor": Predicate("V", _is_odd),
}

# With one more argument, these are reified though their names do not say so.
REIFIED_BY_LENGTH = {"bool_and", "bool_or", "bool_xor", "array_bool_and", "array_bool_or", "array_bool_xor"}
