"""The search of one flat model: which engine does each task, and what is reported of it."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from threading import local

from solvers.backends.bitset.building.blueprint import Blueprint
from solvers.backends.bitset.building.simplifying import simplified, with_cost_variable
from solvers.backends.bitset.building.stages import Stages
from solvers.backends.bitset.core.depth_first import NEVER
from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.driver import Box, Driver, load_routines, our_restarts, race
from solvers.flat import FlatModel, NoOverlap
from solvers.flat.tighten import restricted
from solvers.interface import Search, taking
from solvers.losses import has_hint_loss, record_hint_loss, record_restarts_dropped
from solvers.modelling.model import no_collection
from solvers.problem import Solution
from solvers.search.improving import Descent, add_counters
from solvers.search.projection import ProjectedSearch

# A count with a limit up to this visits the solutions one by one, since a count of them all may never end.
FEW = 10**7

# Each solution may gain just 1. So where the cost has this many values, it asks for ever larger gains: at once if there
# is no hint, and otherwise after so many solutions.
_WIDE_COST = 100_000
_PATIENCE = 1000

# A hint to start each task as soon as it can finds a schedule, but refutes one start time after another, and so proves
# nothing on all but the smallest job shops. After this much work, about half a second, tasks are ordered instead.
_WORK_ON_STARTS = 100_000_000


class BitsetSearch(Search):
    """With `optimize`, each solution costs less than the last. `cache` is in bytes, over all threads."""

    projects = True

    @no_collection()
    def __init__(self, model: FlatModel, hinted: bool, cache: int, optimize: bool = False) -> None:
        load_routines()
        self._given = model
        self._hinted = hinted
        self._asked_restarts = model.restart if hinted else None
        strengths = {getattr(constraint, "propagation", None) for constraint in model.constraints}
        self._stays_strong = not strengths.isdisjoint(("bounds", "domain"))  # otherwise a count chooses its strength
        self.cache = cache
        self.cost = None
        if optimize:
            model, self.cost = with_cost_variable(model)
        self.model = simplified(model if hinted else replace(model, hints=()))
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
        for loss in self._blueprint.losses if hinted else ():
            record_hint_loss(self.statistics, loss)
        self._own_restarts = None if self.stages.hinted else our_restarts()

    def solutions(self) -> Iterator[Solution]:
        if not self.model.impossible and self._hinted and not self.stages.follows_hint:
            self.statistics["hint_followed"] = not has_hint_loss(self.statistics)
            return self._solutions_by_hidden_hint()
        return self.solutions_within({})

    def solutions_within(self, box: Box, most_work: int = NEVER) -> Iterator[Solution]:
        """The values of all the variables, for the solutions in a box."""
        if self.model.impossible:
            return
        restarts = self._asked_restarts or self._own_restarts
        if box and self.cost is None:  # a shard of a count
            self._drop_restarts()
            restarts = self._own_restarts
        with self.recording():
            for values in self.solver.solutions(box, restarts, most_work):
                yield tuple(values)
                if self.cost is None:
                    self._drop_restarts()

    @property
    def solver(self) -> Driver:
        """This thread's driver for listing solutions."""
        if not hasattr(self._of_thread, "solver"):
            self._of_thread.solver = self._solver()
        solver: Driver = self._of_thread.solver
        return solver

    def _drop_restarts(self) -> None:
        if self._asked_restarts:
            record_restarts_dropped(self.statistics, self._asked_restarts.name)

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
        self._drop_restarts()
        solver = self._solver()
        solver.begin_search({}, self._own_restarts)
        while not solver.search_on(limit):
            pass
        return solver.engine.found

    def begin_count(self) -> Driver | None:
        """A driver that has begun to count the whole model, in the better order. None if there is no solution."""
        if self.model.impossible:
            return None
        self._drop_restarts()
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
            self._drop_restarts()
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
        engine = self._blueprint.engine_to_count(cache // 8, uses_dom_wdeg)
        engine.stays_strong = self._stays_strong
        return self._driver(engine)

    def _solver(self) -> Driver:
        return self._driver(self._blueprint.engine_to_solve(self.cost))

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
            if self._asked_restarts:
                self.statistics["restarts"] = sum([engine.restarts for engine in engines])
            if hits := sum([engine.hits for engine in engines]):
                self.statistics["cache_hits"] = hits


class Optimisation(Search):
    """Branch and bound, with two ways out for the models on which it would take for ever."""

    def __init__(self, model: FlatModel, hinted: bool) -> None:
        assert model.cost
        self._model = model
        self._cost = model.cost
        self._search = BitsetSearch(model, hinted, 0, optimize=True)
        self.statistics = self._search.statistics
        self._least, most = model.span(self._cost.variables, self._cost.coefficients)
        self._is_wide = most - self._least > _WIDE_COST
        self._ceiling = most
        self._proving: Search | None = None  # the search that has taken over, or else None
        self._engine: Engine | None = None  # while its bound holds

    def solutions(self) -> Iterator[Solution]:
        if self._search.model.impossible:
            return
        self._engine = self._search.solver.engine
        is_hinted = bool(self._search.stages.hinted)
        most_work = _WORK_ON_STARTS if is_hinted and _only_starts_tasks(self._model) else NEVER
        most_solutions = (_PATIENCE if is_hinted else 1) if self._is_wide else None
        best = None
        with taking(self._search.solutions_within({}, most_work), most_solutions) as solutions:
            for best in solutions:
                self._ceiling = self._cost.of(best) - 1
                yield best
        if self._engine.is_exhausted:
            self._least = self._ceiling + 1
        elif self._engine.work >= most_work:
            yield from self._by_task_orders()
        else:
            assert best
            self._least = self.bound()
            self._engine = None
            self._proving = _Leaps(self._search, best, self._least)
            with taking(self._proving.solutions()) as solutions:
                yield from islice(solutions, 1, None)

    def _by_task_orders(self) -> Iterator[Solution]:
        record_hint_loss(self.statistics, "the hint on start times was given up, to branch on the order of tasks")
        bounded = restricted(replace(self._model, hints=(), restart=None), {}, self._ceiling)
        if not bounded.impossible:
            self._proving = Optimisation(bounded, hinted=False)
            try:
                with taking(self._proving.solutions()) as solutions:
                    for solution in solutions:
                        self._ceiling = self._cost.of(solution) - 1
                        yield solution
            finally:
                add_counters(self, self._proving)
        self._least = self._ceiling + 1

    def bound(self) -> int:
        engine = self._engine
        proved = [self._least, engine.bound if engine else None, self._proving.bound() if self._proving else None]
        return min(max(bound for bound in proved if bound is not None), self._ceiling + 1)


def _only_starts_tasks(model: FlatModel) -> bool:
    starts = {x for constraint in model.constraints if isinstance(constraint, NoOverlap) for x in constraint.starts}
    return all(hint.values == "min" and starts.issuperset(hint.variables) for hint in model.hints)


class _Leaps(Descent):
    """A descent from a known solution, on one engine."""

    def __init__(self, search: BitsetSearch, start: Solution, least: int) -> None:
        super().__init__(search.model)
        self._search = search
        self._start = start
        self._least = least

    def solve_within(self, most: int | None) -> Solution | None:
        if most is None:
            return self._start
        assert self._search.cost is not None
        self._search.solver.engine.ceiling = most
        with taking(self._search.solutions_within({self._search.cost: (self._least, most)}), 1) as solutions:
            return next(solutions, None)
