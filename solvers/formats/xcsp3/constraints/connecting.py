"""The constraints that connect values with places in a list."""

from collections.abc import Callable, Iterator, Sequence

from solvers.errors import InputError
from solvers.formats.xcsp3.constraints.globals import Subcircuit
from solvers.formats.xcsp3.document import Node
from solvers.formats.xcsp3.expressions import truth
from solvers.formats.xcsp3.parts import Parts, Test, values_of
from solvers.modelling import AllDifferent, Circuit, Inverse
from solvers.modelling.expression import And, Condition, Constant, Expression, Or, Sum
from solvers.modelling.logic import implies
from solvers.modelling.selection import Element, Maximum, Minimum


def _extreme_of(parts: Parts, terms: Sequence[Expression]) -> Expression:
    return Minimum(terms) if parts.node.tag.startswith("minimum") else Maximum(terms)


def _rank(node: Node) -> str:
    return node.attribute("rank", "any", ["any", "first", "last"])


def _found_at(
    index: Expression, terms: Sequence[Expression], test: Callable[[Expression], Condition], rank: str
) -> Iterator[Condition]:
    """The term at the index passes the test, and by its rank is the first or the last to do so."""
    yield test(Element(terms, index))
    if rank != "any":
        for place, term in enumerate(terms):
            yield implies(test(term), index <= place if rank == "first" else index >= place)


def extreme(parts: Parts) -> Iterator[Condition]:
    terms = parts.terms()
    best = _extreme_of(parts, terms)
    if parts.has("index"):
        index = parts.term("index") - parts.start("list")
        yield from _found_at(index, terms, Test("eq", best), _rank(parts.one("index")))
    if parts.has("condition") or not parts.has("index"):
        yield parts.test()(best)


def place_of_extreme(parts: Parts) -> Iterator[Condition]:
    terms = parts.terms()
    best = _extreme_of(parts, terms)
    test = parts.test()
    start = parts.start("list")
    rank = _rank(parts.node)
    if rank == "any":
        yield Or(And([term == best, test(Constant(place))]) for place, term in enumerate(terms, start))
        return
    # A term that is not the best is moved past the end of the list, or before its start.
    away = len(terms) if rank == "first" else -len(terms)
    places = [place + away * (term != best) for place, term in enumerate(terms, start)]
    yield test(Minimum(places) if rank == "first" else Maximum(places))


def element(parts: Parts) -> Iterator[Condition]:
    test = Test("eq", parts.term("value")) if parts.has("value") else parts.test()
    if parts.has("matrix"):
        yield from _matrix_element(parts, test)
    elif parts.has("index"):
        index = parts.term("index") - parts.start("list")
        yield from _found_at(index, parts.terms(), test, _rank(parts.one("index")))
    else:
        yield Or(map(test, parts.terms()))


def _matrix_element(parts: Parts, test: Test) -> Iterator[Condition]:
    rows = parts.matrix()
    indexes = parts.terms("index")
    if len(indexes) != 2 or not rows:
        raise InputError("<element> on a <matrix> needs rows, and two indexes")
    row = indexes[0] - parts.start("matrix", "startRowIndex")
    column = indexes[1] - parts.start("matrix", "startColIndex")
    width = len(rows[0])
    yield (column >= 0) & (column < width)
    yield test(Element([cell for cells in rows for cell in cells], row * width + column))


def channel(parts: Parts) -> Iterator[Condition]:
    if parts.has("value"):
        flags = parts.terms()
        index = parts.term("value") - parts.start("list")
        yield (index >= 0) & (index < len(flags))
        for place, flag in enumerate(flags):
            yield truth(flag) == (index == place)
        return
    nodes = parts.all("list")
    first, second = nodes if len(nodes) == 2 else [parts.one("list")] * 2
    forward = [term - parts.start(second) for term in parts.terms(first)]
    backward = [term - parts.start(first) for term in parts.terms(second)]
    if len(forward) > len(backward):
        raise InputError("the first list of <channel> may not be longer than the second")
    if len(forward) == len(backward):
        yield Inverse(forward, backward)
        return
    yield AllDifferent(forward)
    for place, term in enumerate(forward):
        yield Element(backward, term) == place


def circuit(parts: Parts) -> Iterator[Condition]:
    start = parts.start("list")
    if parts.node.attribute("startIndex"):  # where pycsp3 writes it
        if start not in (0, parts.start(parts.node)):
            raise InputError("<circuit> and its <list> differ in their startIndex")
        start = parts.start(parts.node)
    successors = [term - start for term in parts.terms()]
    may_skip = any(node in values_of(successor) for node, successor in enumerate(successors))
    yield Subcircuit(successors) if may_skip or not successors else Circuit(successors)
    if parts.has("size"):
        yield Sum((1, successor != node) for node, successor in enumerate(successors)) == parts.term("size")
