"""Loads the compiled engine, and runs it in bursts of a few milliseconds.

Compiled code ignores Ctrl-C, so Python notices it between the bursts.
"""

import logging
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module
from itertools import count, repeat

import numpy as np

from solvers.backends.bitset.building.blueprint import Blueprint
from solvers.backends.bitset.core.depth_first import NEVER, confine, depth_first, reset
from solvers.backends.bitset.core.engine import FINISHED, RESTARTED, Engine
from solvers.backends.bitset.counting import counter
from solvers.backends.bitset.counting.numbers import top_number
from solvers.kernels.compiling import Array
from solvers.kernels.records import Routine, aligned_zeros, load_all
from solvers.kernels.vectors import LANES
from solvers.modelling.domain import Span
from solvers.modelling.hints import Restart
from solvers.sources import ROOT, source_files

Box = Mapping[int, Span]  # bounds for some variables

BURST = 4_000_000  # steps of work
FIRST_RESTART = 100  # failures, where the model has no hint
MOST_TRAIL_BYTES = 2**30
_BLOCK_BYTES = 8 * (LANES + 2)
_MOST_KEPT = 2**16  # values in one batch of solutions

# The race between two orders
_LAP = 500_000  # steps of work in each turn
_FEWEST_LAPS = 3
_MOST_LAPS = 200  # laps are counted only once a solution is known
_ENOUGH = 50  # the solutions that it takes to judge a rate
_LEAD = 2  # dom/wdeg must be this many times as fast to win, since it costs more and spoils the cache


class Driver:
    """Runs one engine. It can make one search after another, and its cache serves them all."""

    def __init__(self, blueprint: Blueprint, engine: Engine) -> None:
        self._blueprint = blueprint
        self.engine = engine
        self._blocks = len(engine.state) // LANES
        self._gaps = _gaps_of(None)
        self._lengthen_trail()

    def solutions(self, box: Box, restarts: Restart | None, most_work: int = NEVER) -> Iterator[list[int]]:
        """Each solution's values, by the flat model's numbers. Batches grow, so none is much longer in coming.

        If it stops for `most_work`, the engine is not exhausted.
        """
        engine = self.engine
        self.begin_search(box, restarts)
        variables = engine.variables
        largest = 1 if engine.cost >= 0 else max(1, _MOST_KEPT // variables)
        batch = np.empty((largest, variables), np.int64)
        engine.solutions = batch.ravel()
        engine.keeps_solutions = 1
        wanted = 1
        while not engine.is_exhausted and engine.work < most_work:
            engine.found = 0
            self.search_on(wanted)
            if engine.found:
                yield from (batch[: engine.found, self._blueprint.number] ^ self._blueprint.is_negated).tolist()
                wanted = min(2 * engine.found, largest)

    def begin_search(self, box: Box, restarts: Restart | None) -> None:
        """With `restarts`, it starts again from time to time, until its first solution if it has no cost."""
        engine = self.engine
        self._begin(box)
        engine.floor = engine.depth
        engine.is_exhausted = 0
        engine.found = 0
        engine.cursor = 0
        engine.candidate_count = engine.variables
        self._gaps = _gaps_of(restarts)
        self._set_restart()

    def _set_restart(self) -> None:
        self.engine.restart_at = min(self.engine.failures + next(self._gaps), NEVER)

    def search_on(self, wanted: int, most_work: int = NEVER) -> bool:
        """One burst. True once the search is exhausted, or `engine.found` is as many as are wanted."""
        self.engine.wanted = wanted
        return self._burst(depth_first, most_work) == FINISHED or self.engine.found >= wanted

    def begin_count(self, box: Box) -> None:
        """Set up a count of the solutions in a box, which `count_on` then carries out."""
        self._begin(box)
        counter.begin_count(self.engine)

    def count_on(self, most_work: int = NEVER) -> bool:
        """One burst. True once the count is complete."""
        return self._burst(counter.count_on, most_work) == FINISHED

    def total(self) -> int:
        """The count, with whatever work is left to do."""
        while not self.count_on():
            pass
        return top_number(self.engine)

    def release_cache(self) -> None:
        """Free the cache's memory. The driver must not count again."""
        self.engine.cache = aligned_zeros(0)
        self.engine.buckets = aligned_zeros(0)

    def progress(self) -> float:
        """How far a count has got through the values of its first few variables."""
        frames = self.engine.frames[: self.engine.frame + counter.FRAME].reshape(-1, counter.FRAME)
        done = 0.0
        share = 1.0
        for frame in frames[1:8].tolist():
            width = max(1, frame[counter.LAST_VALUE] - frame[counter.FIRST_VALUE] + 1)
            done += share * max(0, frame[counter.VALUE] - frame[counter.FIRST_VALUE]) / width
            share *= min(1, frame[counter.STRIDE] / width)
        return min(done, 1)

    def _begin(self, box: Box) -> None:
        reset(self.engine)
        for x, (least, most) in box.items():
            self.engine.scratch[:2] = (1 - most, 1 - least) if self._blueprint.is_negated[x] else (least, most)
            confine(self.engine, int(self._blueprint.number[x]))

    def _burst(self, routine: Routine, most_work: int = NEVER) -> int:
        engine = self.engine
        if engine.trail_end > engine.trail_limit:
            self._lengthen_trail()
        engine.work_limit = engine.work + min(BURST, most_work)
        while (outcome := routine(engine)) == RESTARTED:
            self._set_restart()
        return outcome

    def _lengthen_trail(self) -> None:
        """A depth saves a block at most once, and the engine pauses at the first depth that begins past the limit."""
        engine = self.engine
        limit = max(2 * engine.trail_end, 64 * LANES)
        length = limit + 3 * self._blocks
        if length * _BLOCK_BYTES > MOST_TRAIL_BYTES:
            raise MemoryError(f"bitset's trail would pass {MOST_TRAIL_BYTES >> 20:,} MB")
        engine.trail = _lengthened(engine.trail, length * LANES)
        engine.trail_notes = _lengthened(engine.trail_notes, 2 * length)
        engine.trail_limit = limit


def our_restarts() -> Restart:
    """Each run is longer than the last, so one of them is complete."""
    return Restart("geometric", FIRST_RESTART, 1.25)


def race(first_fail: Driver, dom_wdeg: Driver, restarting: Driver) -> Driver | None:
    """Choose the order to count in, where the model's hint leaves that open.

    First-fail brings the same components up again, so it suits the cache, but dom/wdeg can be far better on a hard
    model. So two counts begin side by side, and the one that finds solutions faster goes on. Until there is a solution
    a search with restarts runs too, since that is the quickest way to find that there is nothing to count.

    Returns the count that has finished or should go on, or None if there is no solution.
    """
    restarting.begin_search({}, our_restarts())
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


def _gaps_of(restarts: Restart | None) -> Iterator[int]:
    """The failures that each run may have."""
    if restarts is None:
        yield from repeat(NEVER)
        return
    for run in count(1):
        if restarts.schedule == "geometric":
            yield int(restarts.scale * restarts.base ** (run - 1))
        else:
            yield restarts.scale * {"constant": 1, "linear": run, "luby": _luby(run)}[restarts.schedule]


def _luby(run: int) -> int:
    """1, 1, 2, 1, 1, 2, 4... See Luby, Sinclair and Zuckerman, "Optimal speedup of Las Vegas algorithms", 1993."""
    half = 1 << (run.bit_length() - 1)
    return half if run == 2 * half - 1 else _luby(run - half + 1)


def _lengthened(array: Array, length: int) -> Array:
    longer = aligned_zeros(length)
    longer[: len(array)] = array
    return longer


@cache
def load_routines() -> None:
    """Load every routine from disk, or compile it, so that no later model has to wait for one."""
    names = [".".join(path.relative_to(ROOT).with_suffix("").parts) for path in source_files(__package__)]
    members = [member for name in names for member in vars(import_module(name.removesuffix(".__init__"))).values()]
    routines = dict.fromkeys(member for member in members if isinstance(member, Routine))
    if not all(routine.is_on_disk() for routine in routines):
        logging.getLogger("solvers").warning("compiling bitset, once for all models; it takes up to a minute")
    load_all(list(routines))
