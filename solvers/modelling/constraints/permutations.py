"""Constraints that keep values apart: all-different, and the permutations that are inverses or one cycle."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from solvers.modelling.constraints.base import Auxiliaries, Global, require_equal_lengths
from solvers.modelling.expression import Condition, Expression, Operand, Or
from solvers.modelling.selection import element, maximum, minimum
from solvers.modelling.variables import as_expressions


class AllDifferent(Global):
    """No two of the `terms` are equal."""

    def __init__(self, terms: Iterable[Operand]) -> None:
        super().__init__(*as_expressions(terms, "a constraint's variables"))

    def allows(self, values: Sequence[int]) -> bool:
        return len(set(values)) == len(values)

    def decompose(self, terms: Sequence[Expression], auxiliaries: Auxiliaries) -> Iterator[Condition]:
        for one, other in combinations(terms, 2):
            yield one != other


class Circuit(Global):
    """Going from each index i to successors[i] makes one cycle through them all, with no self-loop."""

    def __init__(self, successors: Iterable[Operand]) -> None:
        super().__init__(*as_expressions(successors, "a constraint's variables"))

    def allows(self, values: Sequence[int]) -> bool:
        unvisited = set(range(len(values)))
        node = 0
        while node in unvisited:
            unvisited.remove(node)
            node = values[node]
        return not unvisited and node == 0 and len(values) != 1

    def decompose(self, terms: Sequence[Expression], auxiliaries: Auxiliaries) -> Iterator[Condition]:
        """The walk from node 0 first comes back after visiting every node."""
        last = len(terms) - 1
        if last == 0:
            yield Or([])
        yield from _are_indexes(terms)
        yield AllDifferent(terms)
        nodes = [auxiliaries.define(minimum(maximum(term, 0), last)) for term in terms]  # defined even if it fails
        here: Operand = 0
        for step in range(len(nodes)):
            here = auxiliaries.define(element(nodes, here))
            if step == last:
                yield here == 0
            else:
                yield here != 0


class Inverse(Global):
    """Both lists are permutations of their indexes, and `forward[i] == j` exactly when `backward[j] == i`.

    Raises InputError if their lengths differ.
    """

    def __init__(self, forward: Iterable[Operand], backward: Iterable[Operand]) -> None:
        one = as_expressions(forward, "inverse's first argument")
        other = as_expressions(backward, "inverse's second argument")
        require_equal_lengths("inverse", forward=one, backward=other)
        self.length = len(one)
        super().__init__(*one, *other)

    def allows(self, values: Sequence[int]) -> bool:
        forward = values[: self.length]
        backward = values[self.length :]
        return all(0 <= j < self.length and backward[j] == i for i, j in enumerate(forward))

    def decompose(self, terms: Sequence[Expression], auxiliaries: Auxiliaries) -> Iterator[Condition]:
        forward = terms[: self.length]
        backward = terms[self.length :]
        for side in (forward, backward):
            yield from _are_indexes(side)
            yield AllDifferent(side)
        for i, ahead in enumerate(forward):
            for j, behind in enumerate(backward):
                yield (ahead == j) == (behind == i)


def _are_indexes(terms: Sequence[Expression]) -> Iterator[Condition]:
    for term in terms:
        yield (term >= 0) & (term < len(terms))
