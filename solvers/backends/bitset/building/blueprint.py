"""A model as arrays, from which each thread makes an engine of its own."""

from itertools import accumulate, chain
from typing import Any

import numpy as np

from solvers.backends.bitset.building.layout import Layout
from solvers.backends.bitset.building.pairs import Pairs
from solvers.backends.bitset.building.posting import pierced_by, post_all
from solvers.backends.bitset.building.stages import Stage, Stages
from solvers.backends.bitset.core.branching import HALVED, WEIGHTED
from solvers.backends.bitset.core.depth_first import NEVER, depth_first
from solvers.backends.bitset.core.engine import BLAME, Engine
from solvers.backends.bitset.core.schedule import BOUNDS, FIXED, NARROWED
from solvers.backends.bitset.counting.cache import ENTRY_HEADER, FEWEST_BUCKETS
from solvers.backends.bitset.counting.counter import FRAME
from solvers.backends.bitset.counting.haste import LEVELS
from solvers.backends.bitset.counting.numbers import DIGIT_BITS
from solvers.backends.bitset.counting.parts import MEMBERS
from solvers.backends.bitset.counting.payoff import SIZE_FIELDS
from solvers.flat import FlatModel
from solvers.kernels.compiling import Array
from solvers.kernels.records import aligned_zeros
from solvers.kernels.vectors import LANES

_HALVED_IF_ONLY_BOUNDED = 4  # to remove one value of such a variable would tell its constraints next to nothing
MOST_PART_WORDS = 2**21  # deeper than they reach, a count goes on by plain search


def _array(numbers: Any) -> Array:
    return np.array(numbers, np.int64)


def _zeros(length: int) -> Array:
    return np.zeros(length, np.int64)


def _room(length: int) -> Array:
    """It takes memory only as it is written."""
    return np.empty(length, np.int64)


class Blueprint:
    """The model must be simplified, and not impossible."""

    def __init__(self, model: FlatModel, stages: Stages) -> None:
        self._model = model
        self._stages = stages
        pierced = pierced_by(model.constraints)
        self._keeps_to_bounds = np.array([x not in pierced for x in stages.variables])
        layout = Layout(model.domains, stages.variables, pierced)
        pairs = Pairs(layout)
        post_all(layout, pairs, model.constraints)
        layout.add_cells([0] * (-len(layout.state) % LANES))
        self.number = layout.number
        self.variables = len(layout.number)
        self.size = len(layout.state) + len(layout.program)
        self._program = _array(layout.program)
        self._queue_length = 1 << layout.propagators.bit_length()
        self._scratch_length = 2 * layout.widest + LANES
        self._bits = [(domain.high - domain.low).bit_length() for domain in model.domains]
        # A variable can be halved once for each of its bits, and a count's frames need a few depths more.
        self._deepest = self.variables + sum(self._bits) + 8
        self._shared = self._shared_arrays(layout, pairs)

    def _shared_arrays(self, layout: Layout, pairs: Pairs) -> dict[str, Array]:
        rows = pairs.merged()
        row_events = np.where(np.diff(rows.first_link) > 0, FIXED, 0)
        row_events[list(pairs.revising)] = NARROWED | FIXED
        alert_lanes = [0] * (self.variables // LANES + 1)
        for x, watches in enumerate(layout.watches):
            if x in pairs.revising or any(watch & (BOUNDS | NARROWED) for watch in watches):
                alert_lanes[x // LANES] |= 1 << (x % LANES)
        return {
            **rows._asdict(),
            "row_events": row_events,
            "alert_lanes": _array(alert_lanes),
            "start": _array(layout.state),
            "base": _array(layout.base),
            "place": _array(layout.place),
            "words": _array(layout.words),
            "first_watch": _array([0, *accumulate(map(len, layout.watches))]),
            "watches": _array(list(chain.from_iterable(layout.watches))),
        }

    def engine_to_solve(self, cost: int | None) -> Engine:
        """With a cost, each solution lowers that variable."""
        engine = self._engine(self._stages.weighted())
        if cost is not None:
            engine.cost = self.number[cost]
            engine.ceiling = self._model.domains[cost].high
        return engine

    def engine_to_count(self, cache_words: int, is_weighted: bool) -> Engine:
        """With no cache, it counts by plain search alone."""
        engine = self._engine(self._stages.weighted() if is_weighted else self._stages.steady())
        variables = self.variables
        whole = (MEMBERS + 1) * variables
        part_words = whole + min(self._deepest * whole, max(MOST_PART_WORDS, 8 * whole))
        engine.parts = _room(part_words)
        engine.parts_room = part_words if cache_words else 0
        engine.frames = _room((self._deepest + 1) * FRAME)
        engine.sizes = _zeros((variables + 1) * SIZE_FIELDS)
        engine.trial_work = _zeros(LEVELS)
        engine.unseen = _zeros(variables // LANES + 1)
        engine.part_of = _room(variables)
        engine.reached = _room(variables)

        # Each frame has a sum and a product, and neither passes the product of the sizes of its part's domains.
        longest_number = sum(self._bits) // DIGIT_BITS + 8
        all_numbers = 2 * part_words * max(self._bits) // DIGIT_BITS + 8 * self._deepest
        engine.numbers = _room(all_numbers + 4 * longest_number)

        longest_entry = ENTRY_HEADER + 4 * variables + 2 * self.size + longest_number
        engine.cache_limit = cache_words * 4 // 5
        engine.cache = _room(engine.cache_limit + longest_entry + 1)
        # An entry has at least two words of key, and there are at most two buckets for each.
        engine.buckets = _room(max(2 * FEWEST_BUCKETS, 2 * engine.cache_limit // (ENTRY_HEADER + 2) + 4))
        return engine

    def _engine(self, stages: list[Stage]) -> Engine:
        engine = Engine()
        for name, array in self._shared.items():
            setattr(engine, name, array)
        variables = self.variables
        engine.variables = variables
        engine.state = aligned_zeros(len(engine.start))
        engine.state[:] = engine.start
        engine.saved_at = _zeros(len(engine.start) // LANES)
        engine.trail = _zeros(0)
        engine.trail_notes = _zeros(0)
        for name in ("trail_marks", "decided", "decided_low", "decided_high", "cursors"):
            setattr(engine, name, _room(2 * self._deepest))

        engine.program = self._program.copy()
        engine.queue = _room(2 * self._queue_length)
        engine.queue_mask = self._queue_length - 1
        engine.queue_heads = aligned_zeros(LANES)
        engine.queue_tails = aligned_zeros(LANES)
        engine.scratch = aligned_zeros(self._scratch_length)
        engine.pending = _room(variables)
        engine.is_pending = _zeros(variables)

        self._set_stages(engine, stages)
        engine.weights = BLAME * (1 + np.diff(engine.first_watch) + np.diff(engine.first_link))
        engine.outputs = self._stages.choices if self._stages.hides else variables
        engine.culprit = -1
        engine.cost = -1
        engine.wanted = NEVER
        engine.restart_at = NEVER
        engine.depth_first = depth_first.address
        return engine

    def _set_stages(self, engine: Engine, stages: list[Stage]) -> None:
        engine.candidates = np.arange(self.variables + 1)
        engine.order = _zeros(self.variables)
        engine.stage_end = _zeros(self.variables)
        engine.descends = _zeros(self.variables)
        engine.best_values = _zeros(self.variables)
        if cost := self._model.cost:
            for x, coefficient in zip(cost.variables, cost.coefficients, strict=True):
                engine.descends[self.number[x]] = coefficient < 0
        end = 0
        for stage in stages:
            members = slice(end, end + len(stage.variables))
            end = members.stop
            engine.order[members] = stage.order
            engine.stage_end[members] = end
            if stage in self._stages.hinted:
                engine.descends[members] = stage.descends
        is_halved_soon = self._keeps_to_bounds & (engine.order == WEIGHTED)
        engine.halved_from = np.where(is_halved_soon, _HALVED_IF_ONLY_BOUNDED, HALVED)
