"""Counting a model that falls into independent parts, as the product of their counts."""

from collections.abc import Callable, Iterator
from functools import cached_property
from math import log2, prod

from solvers.flat.components import Component
from solvers.flat.model import FlatModel
from solvers.interface import Search, taking
from solvers.problem import Solution
from solvers.search.improving import add_counters

_LARGE = 20  # bits in the number of a part's assignments


class FactoredSearch(Search):
    """Listing takes the model whole, so nothing is translated until the task is known."""

    projects = True

    def __init__(
        self, model: FlatModel, free: list[int], parts: list[Component], search_of: Callable[[FlatModel], Search]
    ) -> None:
        self._model = model
        self._free = free
        self._parts = parts
        self._search_of = search_of

    @cached_property
    def whole(self) -> Search:
        return self._search_of(self._model)

    def solutions(self) -> Iterator[Solution]:
        whole = self.whole
        try:
            with taking(whole.solutions()) as solutions:
                yield from solutions
        finally:
            add_counters(self, whole)

    def count(self, limit: int | None = None) -> int:
        model = self._model
        self.statistics.update(components=len(self._parts), free_variables=len(self._free))
        parts = sorted(self._parts, key=self._bits)
        large = [part for part in parts if self._bits(part) > _LARGE]
        # A long count would be wasted if a later part had no solution.
        if limit is None and not all(self._count(part, 1) for part in large[1:]):
            return 0
        total = prod(len(model.domains[variable]) for variable in set(self._free).intersection(model.outputs))
        for part in parts:
            still_wanted = None if limit is None else -(-limit // total)
            total *= self._count(part, still_wanted)
            if total == 0:
                return 0
        return total if limit is None else min(total, limit)

    def _bits(self, part: Component) -> float:
        return sum(log2(len(self._model.domains[v])) for v in part.variables if v < self._model.declared)

    def _count(self, part: Component, limit: int | None) -> int:
        search = self._search_of(part.as_model(self._model))
        count = search.count(limit)
        add_counters(self, search)
        return count
