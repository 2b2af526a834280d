"""Counting a model that falls into connected components, as the product of their counts."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from math import log2, prod

from solvers.flat.components import Component
from solvers.flat.model import FlatModel
from solvers.interface import Search, keep_sample, kept_sample, taking
from solvers.problem import Solution
from solvers.search.improving import add_counters

_MANY_BITS = 20  # A component with more than 2**20 assignments may take long to count.


class FactoredSearch(Search):
    """Counts each component apart, but lists the whole model at once. So nothing is translated until it is asked."""

    projects = True

    def __init__(
        self, model: FlatModel, free: list[int], components: list[Component], search_of: Callable[[FlatModel], Search]
    ) -> None:
        self._model = model
        self._free = free
        self._components = components
        self._search_of = search_of
        self._samples: dict[int, Sequence[Solution]] = {}  # of each component, by its first variable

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
        self.statistics.update(components=len(self._components), free_variables=len(self._free))
        components = sorted(self._components, key=self._bits)
        large = [component for component in components if self._bits(component) > _MANY_BITS]
        # A long count would be wasted if a later component had no solution.
        if limit is None and not all(self._count(component, 1) for component in large[1:]):
            return 0
        sizes = Counter(len(model.domains[variable]) for variable in set(self._free).intersection(model.outputs))
        total = prod(size**times for size, times in sizes.items())  # one factor at a time would take quadratic time
        for component in components:
            still_wanted = None if limit is None else -(-limit // total)
            total *= self._count(component, still_wanted)
            if total == 0:
                return 0
        keep_sample(self, self._joined_sample())
        return total if limit is None else min(total, limit)

    def _joined_sample(self) -> list[Solution]:
        """Solutions of the whole model, which between them hold each solution that was kept of each component."""
        samples = [self._samples[component.variables[0]] for component in self._components]
        if not samples or not all(samples):
            return []
        joined = []
        for position in range(max(map(len, samples))):
            values = [domain.low for domain in self._model.domains]
            for component, sample in zip(self._components, samples, strict=True):
                for variable, value in zip(sorted(component.variables), sample[position % len(sample)], strict=False):
                    values[variable] = value
            joined.append(tuple(values))
        return joined

    def _bits(self, component: Component) -> float:
        return sum(log2(len(self._model.domains[v])) for v in component.variables if v < self._model.declared)

    def _count(self, component: Component, limit: int | None) -> int:
        search = self._search_of(component.as_model(self._model))
        try:
            count = search.count(limit)
        finally:
            add_counters(self, search, is_component=True)
        self._samples[component.variables[0]] = kept_sample(search)
        return count
