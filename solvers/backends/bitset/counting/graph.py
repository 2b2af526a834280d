"""A constraint graph: some orders of its variables, and what a count in each would cost. Nothing here is compiled.

When a variable is reached, the count of its component depends only on its context: the decided variables that share a
constraint with that component. So a count takes at most one branch for each assignment of a variable and its context.
See Dechter and Mateescu, "AND/OR search spaces for graphical models", Artificial Intelligence, 2007.
"""

from collections import deque
from collections.abc import Collection, Iterator
from heapq import heapify, heappop, heappush
from itertools import pairwise
from math import inf

_MOST_BITS = 44  # in a context. Propagation rules out most of its assignments, but past this no cache would hold them
_MOST_MEMBERS = 200  # of a context, since hidden variables have no bits
_TIED = 0.7  # a variable counts for this share of its bits beside a neighbour, which rules out some of its values
_LOOK = 16  # looking at this many variables of a component takes about as long as a branch
_HUB = 32  # a variable with more neighbours would bring them all into a sweep at once


class Graph:
    """Variables are neighbours if they share a short constraint. The long constraints are numbered from -1 down."""

    def __init__(self, bits: dict[int, float]) -> None:
        """`bits` has what it takes to write each variable's value, or 0 if the variable is hidden."""
        self.bits = dict(bits)
        self.neighbours: dict[int, set[int]] = {x: set() for x in bits}
        self.long_ones: dict[int, list[int]] = {x: [] for x in bits}
        self.scopes: dict[int, list[int]] = {}

    def join(self, scope: list[int]) -> None:
        """Add a short constraint."""
        for x in scope:
            self.neighbours[x].update(scope)
            self.neighbours[x].remove(x)

    def add_long(self, scope: list[int], bits: float) -> None:
        """Add a constraint that stands in a context for all its decided variables, in so many bits."""
        number = -1 - len(self.scopes)
        self.scopes[number] = scope
        self.bits[number] = bits
        for x in scope:
            self.long_ones[x].append(number)

    def orders(self) -> Iterator[list[int]]:
        """The model's own, two sweeps, and one by elimination."""
        yield list(self.neighbours)
        hubs = [x for x, neighbours in self.neighbours.items() if len(neighbours) > _HUB]
        if order := [x for x, neighbours in self.neighbours.items() if len(neighbours) <= _HUB]:
            for _ in range(3):  # each sweep starts where the last one ended, and so comes to start at a corner
                order = list(self._sweep(order[-1:], order[::-1], hubs))
            yield hubs + order
            yield hubs + list(self._sweep(self._side(order), order, hubs))
        if contexts := self._eliminated():
            yield _depth_first(contexts)

    def _bits_of(self, context: set[int]) -> float:
        if len(context) > _MOST_MEMBERS:
            return inf
        tied = [x for x in context if x >= 0 and not self.neighbours[x].isdisjoint(context)]
        return sum(map(self.bits.__getitem__, context)) - (1 - _TIED) * sum(map(self.bits.__getitem__, tied))

    def branches(self, order: list[int]) -> float:
        """The work of a count in this order, in branches. Components are built up from the last variable back."""
        place = {x: number for number, x in enumerate(order)}
        later: dict[int, set[int]] = {x: set() for x in order}  # the variables that share a long constraint, in a chain
        begins: dict[int, set[int]] = {x: set() for x in order}
        for number, scope in self.scopes.items():
            chain = sorted(scope, key=place.__getitem__)
            begins[chain[0]].add(number)
            for x, following in pairwise(chain):
                later[x].add(following)
        leaders = {x: x for x in order}
        contexts: dict[int, set[int]] = {}
        sizes = dict.fromkeys(order, 1)
        branches = 0.0
        for x in reversed(order):
            context = {y for y in self.neighbours[x] if place[y] < place[x]}
            for y in (self.neighbours[x] - context) | later[x]:
                while leaders[y] != y:
                    leaders[y] = leaders[leaders[y]]
                    y = leaders[y]
                if y != x:
                    leaders[y] = x
                    context |= contexts.pop(y)
                    sizes[x] += sizes[y]
            contexts[x] = context.union(self.long_ones[x]) - begins[x] - {x}
            bits = self._bits_of(contexts[x])
            if bits > _MOST_BITS:
                return inf
            branches += 2 ** (bits + self.bits[x]) * (1 + sizes[x] / _LOOK)
        return branches

    def _side(self, sweep: list[int]) -> list[int]:
        """A shortest path from the sweep's first variable to the next corner, which has no more neighbours than it."""
        place = {x: number for number, x in enumerate(sweep)}
        corners = (x for x in sweep[1:] if len(self.neighbours[x]) <= len(self.neighbours[sweep[0]]))
        path = [next(corners, sweep[0])]
        while earlier := [x for x in self.neighbours[path[-1]] if place.get(x, inf) < place[path[-1]]]:
            path.append(min(earlier, key=lambda x: (len(self.neighbours[x]), place[x])))
        return path

    def _sweep(self, first: list[int], rest: list[int], hubs: Collection[int]) -> Iterator[int]:
        """Breadth first, which suits chains, rings and grids.

        When it runs out of neighbours, it goes on in the shortest long constraint that it has begun, or in `rest`.
        See Cuthill and McKee, "Reducing the bandwidth of sparse symmetric matrices", 1969.
        """
        seen = {*hubs, *first}
        waiting = deque(first)
        begun = [(inf, 0, iter(rest))]
        numbers: set[int] = set()
        while begun:
            if waiting:
                x = waiting.popleft()
                yield x
                waiting += sorted(self.neighbours[x] - seen, key=lambda y: len(self.neighbours[y] - seen))
                seen |= self.neighbours[x]
                for number in self.long_ones[x]:
                    if number not in numbers:
                        numbers.add(number)
                        heappush(begun, (len(self.scopes[number]), len(numbers), iter(self.scopes[number])))
            elif (unseen := next((x for x in begun[0][2] if x not in seen), None)) is not None:
                seen.add(unseen)
                waiting.append(unseen)
            else:
                heappop(begun)

    def _eliminated(self) -> dict[int, set[int]] | None:
        """Each variable's context, last variable first, if the one with fewest neighbours goes last. It suits trees.

        See Rose, "A graph-theoretic study of the numerical solution of sparse positive definite systems", 1972.
        """
        left = {x: set(neighbours) for x, neighbours in self.neighbours.items()}
        # Hidden variables, which have no bits, are decided last.
        ranks = {x: (self.bits[x] > 0, len(left[x]), 0, x) for x in left}
        heap = list(ranks.values())
        heapify(heap)
        contexts: dict[int, set[int]] = {}
        while heap:
            rank = heappop(heap)
            x = rank[-1]
            if x not in left or rank != ranks[x]:
                continue
            context = contexts[x] = left.pop(x)
            if self._bits_of(context) > _MOST_BITS:
                return None
            for y in context:
                left[y] |= context
                left[y] -= {x, y}
                ranks[y] = (self.bits[y] > 0, len(left[y]), len(contexts), y)
                heappush(heap, ranks[y])
        return contexts


def _depth_first(contexts: dict[int, set[int]]) -> list[int]:
    """An elimination's tree. Small subtrees come first, which keeps contexts small if a long constraint joins them."""
    place = {x: number for number, x in enumerate(contexts)}
    children: dict[int, list[int]] = {x: [] for x in contexts}
    sizes: dict[int, int] = {}
    stack: list[int] = []
    for x, context in contexts.items():
        sizes[x] = 1 + sum(sizes[child] for child in children[x])
        (children[min(context, key=place.__getitem__)] if context else stack).append(x)
    order = []
    while stack:
        order.append(stack.pop())
        stack += sorted(children[order[-1]], key=sizes.__getitem__, reverse=True)
    return order
