"""The search of one flat model: which engine does each task, and what is reported of it."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import replace
from threading import local

from solvers.backends.bitset.building.blueprint import Blueprint, Stages
from solvers.backends.bitset.building.simplifying import simplified, with_cost_variable
from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.driver import Box, Driver, load_routines
from solvers.flat import FlatModel
from solvers.interface import Search, taking
from solvers.losses import has_hint_loss
from solvers.problem import Solution
from solvers.search.improving import add_counters
from solvers.search.projection import ProjectedSearch

# A count with a limit up to this visits the solutions one by one, since a count of them all may never end.
FEW = 10**7

# The race between two orders
_LAP = 500_000  # steps of work in each turn
_FEWEST_LAPS = 3
_MOST_LAPS = 200  # laps are counted only once a solution is known
_ENOUGH = 50  # the solutions that it takes to judge a rate
_LEAD = 2  # dom/wdeg must be this many times as fast to win, since it costs more and spoils the cache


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
        self._uses_dom_wdeg = False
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
            self.statistics["hint_followed"] = not has_hint_loss(self.statistics)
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
            self._whole = self._counter(self.cache, uses_dom_wdeg=False)
            self._whole.begin_count({})
            return self._whole
        dom_wdeg_cache = self.cache // 8  # dom/wdeg wins only where a cache does little
        first_fail = self._counter(self.cache - dom_wdeg_cache, uses_dom_wdeg=False)
        dom_wdeg = self._counter(dom_wdeg_cache, uses_dom_wdeg=True)
        self._whole = race(first_fail, dom_wdeg, self._solver())
        self._uses_dom_wdeg = self._whole is dom_wdeg
        loser = first_fail if self._uses_dom_wdeg else dom_wdeg
        loser.release_cache()
        return self._whole

    def steps_within(self, box: Box, threads: int) -> Generator[None, None, int]:
        """Yields between bursts, and returns the count in a box. Each of so many threads may call it."""
        if self.model.impossible:
            return 0
        if not hasattr(self._of_thread, "counter"):
            self._of_thread.counter = self._counter(self.cache // threads, self._uses_dom_wdeg)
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

    def _counter(self, cache: int, uses_dom_wdeg: bool) -> Driver:
        return self._driver(self._blueprint.engine_to_count(cache // 8, uses_dom_wdeg))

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


def race(first_fail: Driver, dom_wdeg: Driver, restarting: Driver) -> Driver | None:
    """Choose the order to count in, where the model's hint leaves that open.

    First-fail brings the same components up again, so it suits the cache, but dom/wdeg can be far better on a hard
    model. So two counts begin side by side, and the one that finds solutions faster goes on. Until there is a solution
    a search with restarts runs too, since that is the quickest way to find that there is nothing to count.

    Returns the count that has finished or should go on, or None if there is no solution.
    """
    restarting.begin_search({}, restarts=True)
    restarting.search_on(1, _LAP)
    dom_wdeg.engine.weights[:] = restarting.engine.weights
    first_fail.begin_count({})
    dom_wdeg.begin_count({})
    laps = 0
    while laps < _MOST_LAPS:
        if restarting.engine.found:
            laps += 1
        elif restarting.engine.is_exhausted:
            return None
        else:
            restarting.search_on(1, 2 * _LAP)
            laps += max(first_fail.engine.seen, dom_wdeg.engine.seen) >= _ENOUGH
        if first_fail.count_on(_LAP):
            return first_fail
        if not _is_doing_well(first_fail) and dom_wdeg.count_on(_LAP):
            return dom_wdeg
        if laps >= _FEWEST_LAPS and max(first_fail.engine.seen, dom_wdeg.engine.seen) >= _ENOUGH:
            break
    # The rates are compared by cross-multiplying, since either may have done no work.
    is_ahead = dom_wdeg.engine.seen * first_fail.engine.work >= _LEAD * first_fail.engine.seen * dom_wdeg.engine.work
    if is_ahead and dom_wdeg.engine.work and not _is_doing_well(first_fail):
        return dom_wdeg
    return first_fail


def _is_doing_well(first_fail: Driver) -> bool:
    """Whether its cache is paying, or it has too few failures to learn from."""
    engine = first_fail.engine
    return engine.credit > _LEAD * engine.work or 10 * engine.failures < engine.nodes
