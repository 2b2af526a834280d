"""The search of one flat model: which engine does each task, and what is reported of it."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import replace
from threading import local

from solvers.backends.bitset.building.blueprint import Blueprint
from solvers.backends.bitset.building.simplifying import simplified, with_cost_variable
from solvers.backends.bitset.building.stages import Stages
from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.driver import Box, Driver
from solvers.backends.bitset.race import race
from solvers.backends.bitset.routines import load_routines
from solvers.flat import FlatModel
from solvers.interface import Search, taking
from solvers.problem import Solution
from solvers.search.improving import add_counters
from solvers.search.projection import ProjectedSearch

FEW = 10**7  # solutions. Up to such a limit they are visited, since a count of them all may never end


class BitsetSearch(Search):
    """With `optimize`, each solution costs less than the last. `cache` is in bytes, over all threads."""

    projects = True

    def __init__(self, model: FlatModel, hinted: bool, cache: int, optimize: bool = False) -> None:
        load_routines()
        self._given = model
        self._hinted = hinted
        self.cache = cache
        self._cost = None
        if optimize:
            model, self._cost = with_cost_variable(model)
        self.model = simplified(model)
        self._drivers: list[Driver] = []
        self._whole: Driver | None = None  # the one that counts the whole model
        self._is_weighted = False
        self._of_thread = local()
        self.statistics.update(nodes=0, failures=0)
        if self.model.impossible:
            return
        self.stages = Stages(self.model, hinted)
        self._blueprint = Blueprint(self.model, self.stages)
        if model.hints:
            self.statistics["hint_followed"] = self.stages.follows_hint

    def solutions(self) -> Iterator[Solution]:
        if not self.model.impossible and self._hinted and not self.stages.follows_hint:
            return self._solutions_by_hidden_hint()
        return self.solutions_within({})

    def solutions_within(self, box: Box) -> Iterator[Solution]:
        """The values of all the variables, for the solutions in a box."""
        if self.model.impossible:
            return
        if not hasattr(self._of_thread, "solver"):
            self._of_thread.solver = self._solver()
        with self.recording():
            yield from map(tuple, self._of_thread.solver.solutions(box, restarts=not self.stages.hinted))

    def _solutions_by_hidden_hint(self) -> Iterator[Solution]:
        """To branch on hidden variables first, list all the assignments and drop the repeats."""

        def unprojected(model: FlatModel) -> Search:
            return BitsetSearch(replace(model, outputs=tuple(range(model.declared))), True, self.cache)

        search = ProjectedSearch(self._given, unprojected(self._given), unprojected)
        try:
            with taking(search.solutions()) as solutions:
                yield from solutions
        finally:
            add_counters(self, search)

    def count(self, limit: int | None = None) -> int:
        if self.model.impossible:
            return 0
        with self.recording():
            if limit is not None and limit <= FEW:
                return self._count_by_search(limit)
            counter = self.begin_count()
            total = counter.total() if counter else 0
        return total if limit is None else min(total, limit)

    def _count_by_search(self, limit: int) -> int:
        solver = self._solver()
        solver.begin_search({}, restarts=not self.stages.hinted)
        while not solver.search_on(limit):
            pass
        return solver.engine.found

    def begin_count(self) -> Driver | None:
        """A driver that has begun to count the whole model, in the better order. None if there is no solution."""
        if self.model.impossible:
            return None
        if self.stages.are_all_hinted:
            self._whole = self._counter(self.cache, is_weighted=False)
            self._whole.begin_count({})
            return self._whole
        weighted_cache = self.cache // 8  # it wins only where a cache does little
        steady = self._counter(self.cache - weighted_cache, is_weighted=False)
        weighted = self._counter(weighted_cache, is_weighted=True)
        self._whole = race(steady, weighted, self._solver())
        self._is_weighted = self._whole is weighted
        loser = steady if self._is_weighted else weighted
        loser.release_cache()
        return self._whole

    def steps_within(self, box: Box, threads: int) -> Generator[None, None, int]:
        """Yields between bursts, and returns the count in a box. Each of so many threads may call it."""
        if self.model.impossible:
            return 0
        if not hasattr(self._of_thread, "counter"):
            self._of_thread.counter = self._counter(self.cache // threads, self._is_weighted)
            if self._whole:
                self._of_thread.counter.engine.weights[:] = self._whole.engine.weights
        counter: Driver = self._of_thread.counter
        with self.recording():
            counter.begin_count(box)
            while not counter.count_on():
                yield
            return counter.total()

    def progress(self) -> float | None:
        return self._whole.progress() if self._whole else None

    def _counter(self, cache: int, is_weighted: bool) -> Driver:
        return self._driver(self._blueprint.engine_to_count(cache // 8, is_weighted))

    def _solver(self) -> Driver:
        return self._driver(self._blueprint.engine_to_solve(self._cost))

    def _driver(self, engine: Engine) -> Driver:
        driver = Driver(self._blueprint, engine)
        self._drivers.append(driver)
        return driver

    @contextmanager
    def recording(self) -> Iterator[None]:
        """On leaving, the statistics are those of all the engines so far."""
        try:
            yield
        finally:
            engines = [driver.engine for driver in self._drivers]
            self.statistics["nodes"] = sum([engine.nodes for engine in engines])
            self.statistics["failures"] = sum([engine.failures for engine in engines])
            if hits := sum([engine.hits for engine in engines]):
                self.statistics["cache_hits"] = hits
