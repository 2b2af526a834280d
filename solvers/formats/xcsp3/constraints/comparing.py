"""The constraints that compare terms, or lists of them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from solvers.errors import InputError
from solvers.formats.xcsp3 import words
from solvers.formats.xcsp3.constraints.globals import DistinctLists
from solvers.formats.xcsp3.expressions import RELATIONS, among, chain
from solvers.formats.xcsp3.parts import Parts, possible_values
from solvers.modelling import AllDifferent, LexLess
from solvers.modelling.expression import Comparison, Condition, Expression, Or
from solvers.modelling.logic import implies
from solvers.modelling.selection import element, maximum, minimum

_CASES = {"increasing": "le", "strictlyIncreasing": "lt", "decreasing": "ge", "strictlyDecreasing": "gt"}


def all_different(parts: Parts) -> Iterator[Condition]:
    if len(parts.all("list")) > 1:
        yield _distinct_lists(parts)
        return
    excepted = parts.terms("except") if parts.has("except") else []
    if parts.has("matrix"):
        rows = parts.matrix()
        lines = [*rows, *_columns(rows)]
    else:
        lines = [parts.terms() if excepted else parts.alike()]
    for line in lines:
        yield AllDifferent(_set_apart(line, excepted) if excepted else line)


def _set_apart(terms: Sequence[Expression], excepted: Sequence[Expression]) -> Iterator[Expression]:
    """Each term, or where it has an excepted value, a number of its own that no term can take."""
    beyond = 1 + max((term.span[1] for term in terms), default=0)
    for place, term in enumerate(terms):
        yield element([term, beyond + place], among(term, excepted))


def _distinct_lists(parts: Parts) -> Condition:
    lists = [parts.terms(node) for node in parts.all("list")]
    rows = words.tuple_texts(parts.text("except")) if parts.has("except") else []
    excepted = [tuple(map(words.number, words.entries(row))) for row in rows]
    parts.require_one_length(*lists, *excepted)
    return DistinctLists(lists, excepted)


def _columns(rows: list[list[Expression]]) -> list[list[Expression]]:
    return [list(column) for column in zip(*rows, strict=True)]


def all_equal(parts: Parts) -> Iterator[Condition]:
    if not parts.has("except"):
        yield chain("==", *parts.alike())
        return
    terms = parts.terms()
    excepted = parts.terms("except")
    if terms:
        least = min(term.span[0] for term in terms)
        common = maximum(element([term, least], among(term, excepted)) for term in terms)
        for term in terms:
            yield among(term, excepted) | (term == common)


def _order(parts: Parts) -> str:
    if parts.node.attribute("case"):
        return _CASES[parts.node.attribute("case", among=list(_CASES))]
    operator = parts.text("operator")
    if operator not in _CASES.values():
        raise InputError(f"the operator {words.quoted(operator)} is not supported in <{parts.node.tag}>")
    return operator


def ordered(parts: Parts) -> Iterator[Condition]:
    terms = parts.terms()
    relation = RELATIONS[_order(parts)]
    earlier = terms[:-1]
    if parts.has("lengths"):
        lengths = parts.terms("lengths")
        parts.require_one_length(earlier, lengths)
        earlier = [term + length for term, length in zip(earlier, lengths, strict=True)]
    for one, following in zip(earlier, terms[1:], strict=True):
        yield Comparison(one, relation, following)


def lex(parts: Parts) -> Iterator[Condition]:
    operator = _order(parts)
    if parts.has("matrix"):
        rows = parts.matrix()
        chains = [rows, _columns(rows)]
    else:
        chains = [[parts.terms(node) for node in parts.all("list")]]
        if len(chains[0]) < 2:
            raise InputError("<lex> needs a <matrix>, or at least two of <list>")
    for lists in chains:
        parts.require_one_length(*lists)
        ascending = lists if operator in ("lt", "le") else lists[::-1]
        for first, second in pairwise(ascending):
            yield LexLess(first, second, or_equal=operator in ("le", "ge"))


def precedence(parts: Parts) -> Iterator[Condition]:
    """No value occurs before the value that precedes it has."""
    terms = parts.terms()
    values: Sequence[int] = parts.numbers("values") if parts.has("values") else possible_values(terms)
    words.require_few(len(values) * max(1, len(terms)))
    nowhere = len(terms)
    firsts = [
        minimum(nowhere, *(nowhere - (nowhere - place) * (term == value) for place, term in enumerate(terms)))
        for value in values
    ]
    for first, following in pairwise(firsts):
        yield implies(following < nowhere, first < following)
    if parts.has("values") and parts.one("values").flag("covered") and values:
        yield Or(term == values[-1] for term in terms)
