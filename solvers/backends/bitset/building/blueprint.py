"""A model as arrays, with the order of its variables. From these, each thread makes an engine of its own."""

from itertools import accumulate, chain
from typing import Any, NamedTuple

import numpy as np

from solvers.backends.bitset.building.pairs import Pairs
from solvers.backends.bitset.building.posting import post_all, variables_with_holes
from solvers.backends.bitset.core.branching import (
    DOM_WDEG,
    FIRST_FAIL,
    HALVED,
    INPUT,
    LARGEST,
    NEARBY_FIRST_FAIL,
    SMALLEST,
)
from solvers.backends.bitset.core.depth_first import NEVER, depth_first
from solvers.backends.bitset.core.engine import FAILURE_WEIGHT, Engine
from solvers.backends.bitset.core.layout import Layout
from solvers.backends.bitset.core.schedule import BOUNDS, FIXED, NARROWED
from solvers.backends.bitset.counting.cache import ENTRY_HEADER, FEWEST_BUCKETS
from solvers.backends.bitset.counting.components import MEMBERS
from solvers.backends.bitset.counting.counter import FRAME
from solvers.backends.bitset.counting.numbers import DIGIT_BITS
from solvers.backends.bitset.counting.tuning import SIZE_FIELDS, STRENGTHS
from solvers.flat import FlatModel
from solvers.kernels.compiling import Array
from solvers.kernels.records import aligned_zeros
from solvers.kernels.vectors import LANES
from solvers.search.propagating import left_out, open_stages

_ORDERS = {
    "input": INPUT,
    "first-fail": FIRST_FAIL,
    "smallest": SMALLEST,
    "largest": LARGEST,
}


class Stage(NamedTuple):
    """Variables that are all decided before the next stage begins."""

    variables: list[int]
    order: int
    descends: bool = False


class Stages:
    """The order in which variables are decided: the model's hint, and then the rest.

    If the model hides choices, its outputs come first, so that each assignment of them is reached once.
    """

    def __init__(self, model: FlatModel, hinted: bool) -> None:
        self.hides = model.cost is None and model.hides_choices
        shown = set(model.outputs if self.hides else range(model.declared))
        asked = open_stages(model) if hinted else []
        hints = [hint._replace(variables=tuple(x for x in hint.variables if x in shown)) for hint in asked]
        self.follows_hint = hinted and hints == asked
        self.hinted = [Stage(list(h.variables), _ORDERS[h.order], h.values == "max") for h in hints if h.variables]
        rest = left_out(model, hints)
        self._shown = [x for x in rest if x in shown]
        self._hidden = [x for x in rest if x not in shown]
        fixed = [x for x, domain in enumerate(model.domains) if len(domain) == 1]
        self.variables = [*(x for stage in self.hinted for x in stage.variables), *self._shown, *self._hidden, *fixed]
        self.choices = len(self.variables) - len(self._hidden) - len(fixed)  # the outputs that are open come first

    @property
    def are_all_hinted(self) -> bool:
        """Whether the hint leaves no output out."""
        return not self._shown

    def first_fail(self) -> list[Stage]:
        """The hint, and then the rest by first-fail, with the declared variables first."""
        return [*self.hinted, *(Stage(rest, NEARBY_FIRST_FAIL) for rest in (self._shown, self._hidden))]

    def dom_wdeg(self) -> list[Stage]:
        """The hint, and then the rest by dom/wdeg. Auxiliary variables compete too, since they may be what fails."""
        groups = [self._shown, self._hidden] if self.hides else [self._shown + self._hidden]
        return [*self.hinted, *(Stage(rest, DOM_WDEG) for rest in groups)]


# A variable whose constraints read only its bounds is halved from this width on, since losing one value tells them
# next to nothing.
_HALVED_IF_ONLY_BOUNDED = 4
MOST_COMPONENT_WORDS = 2**21  # when the open components fill these, a count goes on by plain search


def _array(numbers: Any) -> Array:
    return np.array(numbers, np.int64)


def _zeros(length: int) -> Array:
    return np.zeros(length, np.int64)


def _room(length: int) -> Array:
    """An array that takes memory only as it is written."""
    return np.empty(length, np.int64)


class Blueprint:
    """The arrays that the engines of one model share. The model must be simplified, and not impossible."""

    def __init__(self, model: FlatModel, stages: Stages) -> None:
        self._model = model
        self._stages = stages
        with_holes = variables_with_holes(model.constraints)
        self._keeps_to_bounds = np.array([x not in with_holes for x in stages.variables])
        layout = Layout(model.domains, stages.variables, with_holes)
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
        """An engine that lists solutions. Given a `cost` variable, each has a lower value of it than the last."""
        engine = self._engine(self._stages.dom_wdeg())
        if cost is not None:
            engine.cost = self.number[cost]
            engine.ceiling = self._model.domains[cost].high
        return engine

    def engine_to_count(self, cache_words: int, uses_dom_wdeg: bool) -> Engine:
        """An engine that counts, by dom/wdeg or by first-fail. With no `cache_words`, it visits every solution."""
        engine = self._engine(self._stages.dom_wdeg() if uses_dom_wdeg else self._stages.first_fail())
        variables = self.variables
        whole = (MEMBERS + 1) * variables
        component_words = whole + min(self._deepest * whole, max(MOST_COMPONENT_WORDS, 8 * whole))
        engine.components = _room(component_words)
        engine.components_room = component_words if cache_words else 0
        engine.frames = _room((self._deepest + 1) * FRAME)
        engine.sizes = _zeros((variables + 1) * SIZE_FIELDS)
        engine.trial_work = _zeros(STRENGTHS)
        engine.unseen = _zeros(variables // LANES + 1)
        engine.component_of = _room(variables)
        engine.reached = _room(variables)

        # Each frame has a sum and a product, and neither passes the product of the sizes of its component's domains.
        longest_number = sum(self._bits) // DIGIT_BITS + 8
        all_numbers = 2 * component_words * max(self._bits) // DIGIT_BITS + 8 * self._deepest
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
        engine.weights = FAILURE_WEIGHT * (1 + np.diff(engine.first_watch) + np.diff(engine.first_link))
        engine.outputs = self._stages.choices if self._stages.hides else variables
        engine.last_conflict = -1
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
        is_halved_soon = self._keeps_to_bounds & (engine.order == DOM_WDEG)
        engine.halved_from = np.where(is_halved_soon, _HALVED_IF_ONLY_BOUNDED, HALVED)
