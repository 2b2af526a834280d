"""Our compiled general engine. See docs/algorithms.md. Each line here imports only from the lines above it.

core/         the engine's state: domains, the trail, propagation and depth-first search
propagators/  one file for each
counting/     components, and the cache of their counts
building/     from a flat model to an engine's arrays
driver.py     runs an engine in bursts
search.py     the tasks, on one flat model
shards.py     a count for threads, a checkpoint or a cluster
"""

from dataclasses import replace

import solvers.flat as flat
from solvers.backends.bitset.building.rectangles import expand_rectangles
from solvers.flat.repertoire import EVERYTHING, Repertoire
from solvers.interface import Search
from solvers.modelling.hints import Propagation
from solvers.problem import Problem
from solvers.search.cores import thread_count
from solvers.search.general import GLOBALS
from solvers.search.propagating import PropagatingSolver
from solvers.validation import integer

_STRENGTHS: dict[type, tuple[Propagation, ...]] = {
    flat.AllDifferent: ("value", "bounds", "domain"),
    flat.Linear: ("bounds", "domain"),
    **dict.fromkeys((flat.Inverse, flat.Circuit), ("value", "domain")),
    **dict.fromkeys((flat.Table, flat.Regular, flat.LexLess), ("domain",)),
    **dict.fromkeys((flat.Product, flat.Maximum, flat.Minimum), ("bounds",)),
    flat.GlobalCardinality: ("value",),
}


class Bitset(PropagatingSolver):
    """Our compiled general engine: bitmask domains, and counting by components."""

    requires = ("numba",)
    bits = 61
    takes = GLOBALS

    def __init__(self, hint: bool = True, cache: int = 256, threads: int | None = None) -> None:
        """With `hint`, it follows the model's search hint. `threads` is how many a count may use.

        `cache` is the most megabytes for the counts of components, over all threads. With 0 it looks for none.
        """
        self.hint = hint
        self.cache = integer(cache, "cache", 0, 2**20)
        self.threads = thread_count(threads)

    def _repertoire(self, model: flat.FlatModel) -> Repertoire | None:
        return replace(EVERYTHING, propagation=_STRENGTHS) if self.hint else None

    def _flattened(self, problem: Problem, optimize: bool = False) -> flat.FlatModel:
        """The strengths of propagation are part of the hint, and are ignored with it."""
        model = super()._flattened(problem, optimize)
        if not model.impossible:
            expand_rectangles(model)  # before the check of its numbers, since the parts need no room for an area
        for place, constraint in enumerate([] if self.hint else model.constraints):
            if getattr(constraint, "propagation", None):
                model.constraints[place] = replace(constraint, propagation=None)  # type: ignore[arg-type]
        return model

    def search_of(self, model: flat.FlatModel, optimize: bool) -> Search:
        from solvers.backends.bitset.search import BitsetSearch, Optimisation

        return Optimisation(model, self.hint) if optimize else BitsetSearch(model, self.hint, self.cache << 20)

    def translate_to_optimize(self, model: flat.FlatModel) -> Search:
        """It descends a wide cost itself, with no need to translate again."""
        self._require_in_range(model)
        return self.search_of(model, optimize=True)

    def prepare(self, problem: Problem) -> Search:
        """It finds components itself, and takes a trivial model too, so that every count has shards."""
        from solvers.backends.bitset.search import BitsetSearch
        from solvers.backends.bitset.shards import ModelShards

        model = self._flattened(problem)
        if model.domains and not model.impossible:
            self._require_in_range(model)
        return ModelShards(problem, model, BitsetSearch(model, self.hint, self.cache << 20), self.threads)
