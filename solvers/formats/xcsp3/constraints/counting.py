"""The constraints that add up or count."""

from collections.abc import Iterator, Sequence

from solvers.formats.xcsp3 import words
from solvers.formats.xcsp3.expressions import among
from solvers.formats.xcsp3.parts import Parts, possible_values
from solvers.modelling import GlobalCardinality
from solvers.modelling.domain import Domain
from solvers.modelling.expression import And, Condition, Constant, Expression, Or, Product, Sum
from solvers.modelling.logic import Within


def weighted_sum(parts: Parts, terms: Sequence[Expression], tag: str) -> Expression:
    """The sum of the terms, each times its coefficient in the element `tag`."""
    coefficients = parts.terms(tag)
    parts.require_one_length(terms, coefficients)
    return Sum(
        (factor.number, term) if isinstance(factor, Constant) else (1, Product(factor, term))
        for factor, term in zip(coefficients, terms, strict=True)
    )


def sum_(parts: Parts) -> Iterator[Condition]:
    terms = parts.terms()
    total = weighted_sum(parts, terms, "coeffs") if parts.has("coeffs") else Sum((1, term) for term in terms)
    yield parts.test()(total)


def count(parts: Parts) -> Iterator[Condition]:
    yield parts.test()(_occurrences(parts.terms(), parts.terms("values")))


def _occurrences(terms: Sequence[Expression], values: Sequence[Expression]) -> Expression:
    return Sum((1, among(term, values)) for term in terms)


def n_values(parts: Parts) -> Iterator[Condition]:
    excepted = parts.numbers("except") if parts.has("except") else []
    yield parts.test()(distinct_values(parts.terms(), Domain.of(excepted)))


def distinct_values(terms: Sequence[Expression], excepted: Domain) -> Expression:
    """How many values are taken; or where the domains are wide, how many terms differ from all before them."""
    values = possible_values(terms) - excepted
    if len(values) <= 4 * len(terms):
        words.require_few(len(values) * len(terms))
        return Sum((1, Or(term == value for term in terms)) for value in values)
    words.require_few(len(terms) ** 2 // 2)
    return Sum(
        (1, And([Within(term, values), *(term != earlier for earlier in terms[:place])]))
        for place, term in enumerate(terms)
    )


def cardinality(parts: Parts) -> Iterator[Condition]:
    terms = parts.terms()
    values = parts.terms("values")
    occurs = parts.words("occurs")
    parts.require_one_length(values, occurs)
    words.require_few(len(values) * len(terms))
    yield from cardinalities(terms, values, [_count_in(parts, word) for word in occurs])
    if parts.one("values").flag("closed"):
        for term in terms:
            yield among(term, values)


def _count_in(parts: Parts, word: str) -> Expression | range:
    if ".." not in word:
        return parts.parse(word)
    least, most = words.span(word)
    return range(least, most + 1)


def cardinalities(
    terms: Sequence[Expression], values: Sequence[Expression], counts: Sequence[Expression | range]
) -> Iterator[Condition]:
    """That each value is taken as often as its count says. Unlike in GlobalCardinality, a value may vary or repeat."""
    whole: dict[int, Expression | range] = {}
    for value, count in zip(values, counts, strict=True):
        if isinstance(value, Constant) and value.number not in whole:
            whole[value.number] = count
        else:
            yield GlobalCardinality([term == value for term in terms], {1: count})
    if whole:
        yield GlobalCardinality(terms, whole)
