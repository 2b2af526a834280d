"""Our compiled general engine. See docs/algorithms.md. Each line here imports only from the lines above it.

core/         the engine's state: domains, the trail, propagation and depth-first search
propagators/  one file for each
counting/     components, and the cache of their counts
building/     from a flat model to an engine's arrays
driver.py     runs an engine in bursts
search.py     the tasks, on one flat model
shards.py     a count for threads, a checkpoint or a cluster
"""

import solvers.flat as flat
from solvers.flat.repertoire import Repertoire
from solvers.interface import Search
from solvers.problem import Problem
from solvers.search.cores import thread_count
from solvers.search.general import GLOBALS
from solvers.search.propagating import USUAL_STRENGTHS, PropagatingSolver
from solvers.validation import integer


class Bitset(PropagatingSolver):
    """Our compiled general engine: bitmask domains, and counting by components."""

    requires = ("numba",)
    bits = 61
    takes = GLOBALS - {flat.GlobalCardinality, flat.LexLess, flat.NoOverlap, flat.NoOverlap2D, flat.Regular}

    def __init__(self, hint: bool = True, cache: int = 256, threads: int | None = None) -> None:
        """With `hint`, it follows the model's search hint. `threads` is how many a count may use.

        `cache` is the most megabytes for the counts of components, over all threads. With 0 it looks for none.
        """
        self.hint = hint
        self.cache = integer(cache, "cache", 0, 2**20)
        self.threads = thread_count(threads)

    def _repertoire(self, model: flat.FlatModel) -> Repertoire | None:
        return Repertoire(propagation={flat.AllDifferent: ("value",), **USUAL_STRENGTHS}) if self.hint else None

    def search_of(self, model: flat.FlatModel, optimize: bool) -> Search:
        from solvers.backends.bitset.search import BitsetSearch

        return BitsetSearch(model, self.hint, self.cache << 20, optimize)

    def prepare(self, problem: Problem) -> Search:
        """It finds components itself, and takes a trivial model too, so that every count has shards."""
        from solvers.backends.bitset.search import BitsetSearch
        from solvers.backends.bitset.shards import ModelShards

        model = self._flattened(problem)
        if model.domains and not model.impossible:
            self._require_in_range(model)
        return ModelShards(problem, model, BitsetSearch(model, self.hint, self.cache << 20), self.threads)
