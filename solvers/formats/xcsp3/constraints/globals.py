"""The global constraints that XCSP3 has and a Model lacks."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any, TypeVar

from solvers.modelling import AllDifferent, Circuit, NoOverlap2D, Table
from solvers.modelling.constraints.base import Auxiliaries, Global
from solvers.modelling.constraints.scheduling import in_parts
from solvers.modelling.expression import And, Condition, Expression, Or
from solvers.modelling.selection import element, minimum

Item = TypeVar("Item")


class Subcircuit(Global):
    """The nodes that are not their own successors make one cycle, and there are some."""

    def __init__(self, successors: Sequence[Expression]) -> None:
        super().__init__(*successors)

    def allows(self, values: Sequence[int]) -> bool:
        unvisited = {node for node, successor in enumerate(values) if successor != node}
        if not unvisited:
            return False
        node = first = min(unvisited)
        while node in unvisited:
            unvisited.remove(node)
            node = values[node]
        return node == first and not unvisited

    def decompose(self, terms: Sequence[Expression], auxiliaries: Auxiliaries) -> Iterator[Condition]:
        """A circuit through all the nodes: it takes in the skipped ones, in order, just before the cycle's first."""
        skips = [term == node for node, term in enumerate(terms)]
        yield Or(~skipped for skipped in skips)
        if not terms:
            return
        for term in terms:
            yield (term >= 0) & (term < len(terms))
        yield AllDifferent(terms)
        last = len(terms) - 1
        first = auxiliaries.define(minimum(node + (last - node) * skipped for node, skipped in enumerate(skips)))
        detour = [first]  # from the end: the next skipped node from each place on, or failing that, the first
        for node in reversed(range(len(terms))):
            detour.append(auxiliaries.define(element([detour[-1], node], skips[node])))
        detour.reverse()
        yield Circuit(
            element([element([term, detour[0]], term == first), detour[node + 1]], skips[node])
            for node, term in enumerate(terms)
        )


class DistinctLists(Global):
    """No two of the lists are equal, unless they are among the excepted ones. There are at least two."""

    def __init__(self, lists: Sequence[Sequence[Expression]], excepted: Sequence[tuple[int, ...]]) -> None:
        self.lists = len(lists)
        self.excepted = sorted(excepted)
        super().__init__(*(term for terms in lists for term in terms))

    @property
    def details(self) -> tuple[Any, ...]:
        return self.lists, self.excepted

    def allows(self, values: Sequence[int]) -> bool:
        counted = [row for row in map(tuple, in_parts(values, self.lists)) if row not in self.excepted]
        return len(set(counted)) == len(counted)

    def decompose(self, terms: Sequence[Expression], auxiliaries: Auxiliaries) -> Iterator[Condition]:
        lists = in_parts(terms, self.lists)
        for place, one in enumerate(lists):
            excuses = [Table(one, self.excepted)] if self.excepted else []
            for other in lists[:place]:
                yield Or([*excuses, *(mine != theirs for mine, theirs in zip(one, other, strict=True))])


class DisjointBoxes(Global):
    """Of each two boxes, one ends before the other starts along some axis. The operands are corners, then sides."""

    def __init__(
        self, corners: Sequence[Sequence[Expression]], sides: Sequence[Sequence[Expression]], ignores_empty: bool
    ) -> None:
        self.count = len(corners)
        self.ignores_empty = ignores_empty  # whether a box with a side of 0 may lie anywhere
        super().__init__(*(term for terms in (*corners, *sides) for term in terms))

    @property
    def details(self) -> tuple[Any, ...]:
        return self.count, self.ignores_empty

    def boxes(self, items: Sequence[Item]) -> list[list[tuple[Item, Item]]]:
        """For each box, its start and its length along each axis."""
        lists = in_parts(items, 2 * self.count) if self.count else []
        pairs = zip(lists[: self.count], lists[self.count :], strict=True)
        return [list(zip(corner, sides, strict=True)) for corner, sides in pairs]

    def allows(self, values: Sequence[int]) -> bool:
        boxes = [box for box in self.boxes(values) if not self.ignores_empty or all(side for _, side in box)]
        return all(any(self._gaps(one, other)) for one, other in combinations(boxes, 2))

    def decompose(self, terms: Sequence[Expression], auxiliaries: Auxiliaries) -> Iterator[Condition]:
        for one, other in combinations(self.boxes(terms), 2):
            empty = [side == 0 for _, side in (*one, *other) if self.ignores_empty]
            yield Or([*empty, *self._gaps(one, other)])

    @staticmethod
    def _gaps(one: Sequence[tuple[Any, Any]], other: Sequence[tuple[Any, Any]]) -> Iterator[Any]:
        for (start, side), (other_start, other_side) in zip(one, other, strict=True):
            yield start + side <= other_start
            yield other_start + other_side <= start


def disjoint_rectangles(
    xs: Sequence[Expression],
    ys: Sequence[Expression],
    widths: Sequence[Expression],
    heights: Sequence[Expression],
    ignores_empty: bool,
) -> Condition:
    """DisjointBoxes in two dimensions, with NoOverlap2D as far as the two agree.

    They differ on a negative side; and unless `ignores_empty`, on a side of 0.
    """
    whole = NoOverlap2D(xs, ys, widths, heights)
    shortest = min((side.span[0] for side in (*widths, *heights)), default=1)
    if shortest > 0 or (shortest == 0 and ignores_empty):
        return whole
    boxes = DisjointBoxes(list(zip(xs, ys, strict=True)), list(zip(widths, heights, strict=True)), ignores_empty)
    return And([whole, boxes]) if shortest == 0 else boxes
