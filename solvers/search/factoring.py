"""Counting a model that falls into independent parts, as the product of their counts."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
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
        self._samples: dict[int, Sequence[Solution]] = {}  # of each part, by its first variable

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
        sizes = Counter(len(model.domains[variable]) for variable in set(self._free).intersection(model.outputs))
        total = prod(size**times for size, times in sizes.items())  # one factor at a time would take quadratic time
        for part in parts:
            still_wanted = None if limit is None else -(-limit // total)
            total *= self._count(part, still_wanted)
            if total == 0:
                return 0
        self.first_counted = self._joined_sample()
        return total if limit is None else min(total, limit)

    def _joined_sample(self) -> list[Solution]:
        """Solutions of the whole model, which between them hold each solution that was kept of each part."""
        samples = [self._samples[part.variables[0]] for part in self._parts]
        if not samples or not all(samples):
            return []
        joined = []
        for position in range(max(map(len, samples))):
            values = [domain.low for domain in self._model.domains]
            for part, sample in zip(self._parts, samples, strict=True):
                for variable, value in zip(sorted(part.variables), sample[position % len(sample)], strict=False):
                    values[variable] = value
            joined.append(tuple(values))
        return joined

    def _bits(self, part: Component) -> float:
        return sum(log2(len(self._model.domains[v])) for v in part.variables if v < self._model.declared)

    def _count(self, part: Component, limit: int | None) -> int:
        search = self._search_of(part.as_model(self._model))
        count = search.count(limit)
        self._samples[part.variables[0]] = search.first_counted
        add_counters(self, search)
        return count
