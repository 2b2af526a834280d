"""A model as arrays, with the order of its variables. From these, each thread makes an engine of its own."""

from itertools import accumulate, chain
from typing import Any

import numpy as np

from solvers.backends.bitset.building.pairs import Pairs
from solvers.backends.bitset.building.posting import post_all, strengths_lost, variables_with_holes
from solvers.backends.bitset.building.stages import VALUE_CHOICES, Stage, Stages
from solvers.backends.bitset.core import choices, narrowing, propagation
from solvers.backends.bitset.core.branching import DOM_WDEG, HALVED, INPUT, MOST_CONSTRAINED, OCCURRENCE, TASK_ORDER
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
from solvers.flat.components import scope_of
from solvers.kernels.compiling import Array
from solvers.kernels.records import aligned_zeros
from solvers.kernels.vectors import LANES
from solvers.modelling.hints import VALUES_NAMES

# A variable whose constraints read only its bounds is halved from this width on, since losing one value tells them
# next to nothing.
_HALVED_IF_ONLY_BOUNDED = 4
_HALVED_AGAINST_HINT = 2**20  # values. Refuting more than these one by one could take for ever
_LOOSE = 2**14  # A start is loose if its window passes twice the time of all the tasks by this much: see choices.py
MOST_COMPONENT_WORDS = 2**21  # when the open components fill these, a count goes on by plain search


# With these choices of value, a path of decisions can be as long as a domain.
_TAKE_ONE_OUT = (choices.INTERVAL, choices.OUT_MIN, choices.OUT_MAX, choices.OUT_MEDIAN, choices.OUT_RANDOM)
_SHARED_ROUTINES = (
    narrowing.replace_bits,
    narrowing.move_bounds,
    narrowing.clear_bits,
    propagation.reach_fixpoint,
    choices.best_ranked,
    choices.hinted_values,
    choices.note_impact,
    depth_first,
)


def _value_choice(stage: Stage) -> int:
    return VALUE_CHOICES.get(stage.values, 0) if stage.values else 0


def _is_split_instead(layout: Layout, stage: Stage) -> bool:
    """Whether some domain is too wide for the stage's choice of value."""
    if _value_choice(stage):
        return _value_choice(stage) >= choices.OUT_MIN and not layout.are_exact(stage.variables)
    widest = max(layout.domains[x].high - layout.domains[x].low for x in stage.variables)
    return stage.order != INPUT and widest >= _HALVED_AGAINST_HINT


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
        aliases = stages.aliases
        with_holes = variables_with_holes(aliases.constraints, aliases.domains)
        for stage in stages.hinted:
            if _value_choice(stage) >= choices.OUT_MIN:
                with_holes.update(stage.variables)
        self._keeps_to_bounds = np.array([x not in with_holes for x in stages.variables])
        layout = Layout(aliases.domains, stages.variables, with_holes)
        pairs = Pairs(layout)
        post_all(layout, pairs, aliases.constraints)
        layout.add_cells([0] * (-len(layout.state) % LANES))
        self.losses = sorted(strengths_lost(layout, aliases.constraints))  # what the hint asks for in vain
        for stage in stages.hinted:
            if stage.values and _is_split_instead(layout, stage):
                split = "indomain_reverse_split" if stage.values == "max" else "indomain_split"
                self.losses.append(f"{VALUES_NAMES[stage.values]} was replaced by {split} on a wide domain")
        self.number = _array(layout.number)[aliases.source]  # by the model's variables, as is the next
        self.is_negated = _array(aliases.is_negated)
        self.variables = len(stages.variables)
        self.size = len(layout.state) + len(layout.program)
        self._program = _array(layout.program)
        self._queue_length = 1 << layout.propagators.bit_length()
        self._scratch_length = layout.scratch + LANES
        self._bits = [(model.domains[x].high - model.domains[x].low).bit_length() for x in stages.variables]
        # A variable can be halved once for each of its bits, and a count's frames need a few depths more.
        self._deepest = self.variables + sum(self._bits) + 8
        for stage in stages.hinted:
            if _value_choice(stage) in _TAKE_ONE_OUT:
                self._deepest += sum(len(model.domains[x]) for x in stage.variables if not layout.is_wide(x))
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
        engine = self._engine(self._stages.to_solve())
        if cost is not None:
            engine.cost = self.number[cost]
            engine.ceiling = self._model.domains[cost].high
            engine.bound = self._model.domains[cost].low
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
        engine.retired = _room(2 * self._queue_length + 2)
        engine.retired[:2] = 0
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
        engine.probed = -1
        for routine in _SHARED_ROUTINES:
            setattr(engine, routine.name, routine.address)
        return engine

    def _set_stages(self, engine: Engine, stages: list[Stage]) -> None:
        for name in (
            "order",
            "stage_end",
            "descends",
            "value_choice",
            "best_values",
            "impacts",
            "first_task",
            "second_task",
        ):
            setattr(engine, name, _zeros(self.variables))
        engine.candidates = np.arange(self.variables + 1)
        engine.halved_from = np.full(self.variables, HALVED)
        if cost := self._model.cost:
            engine.descends[self.number[list(cost.variables)]] = _array(cost.coefficients) < 0
        end = 0
        for stage in stages:
            members = self.number[stage.variables]
            engine.candidates[end : end + len(members)] = members
            end += len(members)
            engine.order[members] = stage.order
            engine.stage_end[members] = end
            if stage.values:
                self._follow_hint(engine, stage, members)
        engine.halved_from[self._keeps_to_bounds & (engine.order == DOM_WDEG)] = _HALVED_IF_ONLY_BOUNDED
        engine.guided_order = TASK_ORDER if TASK_ORDER in engine.order else DOM_WDEG
        if self._stages.task_orders:
            flags, first_starts, _, second_starts, _ = self.number[_array(self._stages.task_orders)].T
            engine.first_task[flags] = first_starts
            engine.second_task[flags] = second_starts
            tasks = {task for order in self._stages.task_orders for task in (order[1:3], order[3:])}
            end_to_end = sum(self._model.domains[duration].low for _, duration in tasks)
            engine.halved_from[flags] = min(_LOOSE + 2 * end_to_end, NEVER)

    def _follow_hint(self, engine: Engine, stage: Stage, members: Array) -> None:
        engine.descends[members] = stage.values == "max"
        engine.value_choice[members] = _value_choice(stage)
        if _value_choice(stage) >= choices.OUT_MIN:
            is_wide = (engine.place[members] != 0) & (engine.words[members] == 0)
            engine.value_choice[members[is_wide]] = choices.SPLIT
        if stage.order != INPUT:  # in that order alone, halving a domain leaves the solutions in the same order
            engine.halved_from[members] = _HALVED_AGAINST_HINT
        if stage.order in (OCCURRENCE, MOST_CONSTRAINED):
            uses = [x for constraint in self._stages.aliases.constraints for x in set(scope_of(constraint))]
            engine.degrees = np.bincount(self.number[uses], minlength=self.variables)
