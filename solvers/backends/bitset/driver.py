"""Loads the compiled engine, and runs it in bursts of a few milliseconds.

Compiled code ignores Ctrl-C, so Python notices it between the bursts.
"""

import gc
import logging
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module

import numpy as np

from solvers.backends.bitset.building.blueprint import Blueprint
from solvers.backends.bitset.core.depth_first import NEVER, confine, depth_first, reset
from solvers.backends.bitset.core.engine import FINISHED, Engine
from solvers.backends.bitset.counting import counter
from solvers.backends.bitset.counting.numbers import top_number
from solvers.kernels.compiling import Array
from solvers.kernels.records import Routine, aligned_zeros
from solvers.kernels.vectors import LANES
from solvers.modelling.domain import Span
from solvers.sources import ROOT, source_files

Box = Mapping[int, Span]  # bounds for some variables

BURST = 4_000_000  # steps of work
FIRST_RESTART = 100  # failures
MOST_TRAIL_BYTES = 2**30
_BLOCK_BYTES = 8 * (LANES + 2)
_MOST_KEPT = 2**16  # values in one batch of solutions


class Driver:
    """Runs one engine. It can make one search after another, and its cache serves them all."""

    def __init__(self, blueprint: Blueprint, engine: Engine) -> None:
        self._blueprint = blueprint
        self.engine = engine
        self._blocks = len(engine.state) // LANES
        self._lengthen_trail()

    def solutions(self, box: Box, restarts: bool) -> Iterator[list[int]]:
        """Each solution's values, by the flat model's numbers. Batches grow, so none is much longer in coming."""
        engine = self.engine
        self.begin_search(box, restarts)
        variables = engine.variables
        largest = 1 if engine.cost >= 0 else max(1, _MOST_KEPT // variables)
        batch = np.empty((largest, variables), np.int64)
        engine.solutions = batch.ravel()
        engine.keeps_solutions = 1
        wanted = 1
        while not engine.is_exhausted:
            engine.found = 0
            self.search_on(wanted)
            if engine.found:
                yield from batch[: engine.found, self._blueprint.number].tolist()
                wanted = min(2 * engine.found, largest)

    def begin_search(self, box: Box, restarts: bool) -> None:
        """With `restarts`, it starts again from time to time, until its first solution if it has no cost."""
        engine = self.engine
        self._begin(box)
        engine.floor = engine.depth
        engine.is_exhausted = 0
        engine.found = 0
        engine.cursor = 0
        engine.candidate_count = engine.variables
        engine.restart_gap = FIRST_RESTART
        engine.restart_at = engine.failures + FIRST_RESTART if restarts else NEVER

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
        for x, bounds in box.items():
            self.engine.scratch[:2] = bounds
            confine(self.engine, self._blueprint.number[x])

    def _burst(self, routine: Routine, most_work: int = NEVER) -> int:
        engine = self.engine
        if engine.trail_end > engine.trail_limit:
            self._lengthen_trail()
        engine.work_limit = engine.work + min(BURST, most_work)
        return routine(engine)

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
    was_collecting = gc.isenabled()
    gc.disable()  # the compiler makes many objects that last, and would spend seconds looking them over
    try:
        for routine in routines:
            routine.load()
    finally:
        if was_collecting:
            gc.enable()
