"""A model's count in shards. A shard is a box: an interval for each of the first few outputs.

The boxes follow from the model's domains alone, not from propagation, so that a checkpoint outlives changes to that.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from math import log2, prod
from zlib import crc32

from solvers.backends.bitset.counting.ordering import graph_order, with_states
from solvers.backends.bitset.driver import Box, Driver
from solvers.backends.bitset.search import FEW, BitsetSearch
from solvers.flat import FlatModel, GlobalCardinality, LexLess, NoOverlap, NoOverlap2D, Regular
from solvers.flat.components import scope_of
from solvers.flat.flatten import flatten
from solvers.flat.model import Hint
from solvers.flat.repertoire import BASIC, fit_hint
from solvers.interface import taking
from solvers.modelling.domain import Span
from solvers.problem import Problem
from solvers.search.general import GLOBALS, DecodedSearch
from solvers.search.shards import ShardedSearch

# A decomposition can narrow the outputs, and so move the cuts.
_TAKEN_BY_1_1 = GLOBALS - {GlobalCardinality, LexLess, NoOverlap, NoOverlap2D, Regular}

_SHARDS = 256
_MANY_SHARDS = 4096
# A model gets _MANY_SHARDS if its outputs have at least 2**64 assignments. But one of 2,000 variables or more never
# does, since each shard starts by propagating them all.
_BITS_FOR_MANY_SHARDS = 64
_TOO_MANY_VARIABLES = 2000

# Threads start only after this much work on one thread, or this much for each word of the model if that is more.
_WORK_ALONE = 4_000_000
_WORK_FOR_EACH_WORD = 1000
_SAVING = 100  # nor do they start while the cache saves this many times the work that is done

# An order from the constraint graph is trusted if it promises this few branches. Otherwise it has a trial, in which its
# cache must save more work than is done.
_FEW_BRANCHES = 2**25
_TRIAL = 4  # times the work that is done before threads start


def pieces_of(model: FlatModel) -> dict[int, list[Span]]:
    """The intervals that some outputs are cut into: the hinted ones first, and otherwise the narrowest."""
    if model.impossible:
        return {}
    constrained = {x for constraint in model.constraints for x in scope_of(constraint)}
    outputs = {x: len(model.domains[x]) for x in model.outputs if x in constrained and len(model.domains[x]) > 1}
    order = []
    for hint in model.hints:
        hinted = [x for x in hint.variables if x in outputs]
        if hint.order == "first-fail":
            hinted.sort(key=outputs.__getitem__)
        order += hinted
    order += sorted(outputs, key=outputs.__getitem__)

    needs_many = sum(map(log2, outputs.values())) >= _BITS_FOR_MANY_SHARDS and len(model.domains) < _TOO_MANY_VARIABLES
    wanted = _MANY_SHARDS if needs_many else _SHARDS
    pieces = {}
    for x in dict.fromkeys(order):
        count = min(outputs[x], wanted)
        if count < 2:
            break
        domain = model.domains[x]
        cuts = [len(domain) * piece // count for piece in range(count + 1)]
        pieces[x] = [(domain[cuts[piece]], domain[cuts[piece + 1] - 1]) for piece in range(count)]
        wanted //= count
    return pieces


class _SearchInOrder(BitsetSearch):
    """Counts for `plain`, and adds to its statistics. These variables become the outputs, and the hint."""

    def __init__(self, plain: BitsetSearch, model: FlatModel, variables: list[int]) -> None:
        hints = (Hint(tuple(variables), "input", "min"),)
        model = replace(model, declared=len(model.domains), outputs=tuple(sorted(variables)), hints=hints)
        super().__init__(model, True, plain.cache)
        self.statistics = plain.statistics
        self._drivers = plain._drivers
        self._stays_strong = plain._stays_strong
        self._plain = plain

    def begin_count(self) -> Driver | None:
        self._plain._whole = super().begin_count()  # so that it can report the progress
        return self._plain._whole

    def passes_trial(self) -> bool:
        """Whether a short count ends, or at least gains from its cache."""
        counter = self.begin_count()
        if counter is None:
            return True
        has_ended = False
        while not has_ended and counter.engine.work < _TRIAL * _start_up(counter):
            has_ended = counter.count_on()
        counter.release_cache()
        return has_ended or counter.engine.credit > counter.engine.work


class ModelShards(DecodedSearch, ShardedSearch):
    """Shards cost a little, so a count uses them only for threads, a checkpoint or a cluster."""

    inner: BitsetSearch

    def __init__(self, problem: Problem, model: FlatModel, search: BitsetSearch, threads: int) -> None:
        super().__init__(problem, model, search)
        self.threads = threads

    @cached_property
    def _pieces(self) -> dict[int, list[Span]]:
        """From the flat model that release 1.1 made, so that its checkpoints resume. They cover every solution."""
        model = flatten(self._problem.to_model(), _TAKEN_BY_1_1)
        fit_hint(model, BASIC)
        return pieces_of(model)

    @cached_property
    def plan(self) -> str:  # type: ignore[override]
        return f"bitset-1-{crc32(repr(self._pieces).encode()):08x}"

    @cached_property
    def shard_count(self) -> int:  # type: ignore[override]
        return prod(map(len, self._pieces.values()))

    @cached_property
    def _counting(self) -> BitsetSearch:
        """The search that counts. Where the model has no hint, it follows the constraint graph if that is narrow."""
        if self.inner.model.impossible or self.inner.stages.hinted or not self.inner.cache:
            return self.inner
        model = with_states(self.inner.model)
        order = graph_order(model)
        if order is None:
            return self.inner
        search = _SearchInOrder(self.inner, model, order.variables)
        return search if order.branches <= _FEW_BRANCHES or search.passes_trial() else self.inner

    def _box(self, shard: int) -> Box:
        box = {}
        for x, pieces in self._pieces.items():
            shard, piece = divmod(shard, len(pieces))
            box[x] = pieces[piece]
        return box

    def steps(self, shard: int) -> Iterator[tuple[int, int] | None]:
        if not self._problem.drops_solutions:
            yield shard, (yield from self._counting.steps_within(self._box(shard), self.threads))
            return
        kept = 0
        with taking(self.inner.solutions_within(self._box(shard))) as assignments:
            for values in assignments:
                kept += self._problem.decode(tuple(values[: self.model.declared])) is not None
                yield None
        yield shard, kept

    def count(self, limit: int | None = None) -> int:
        if self._problem.drops_solutions or (limit is not None and limit <= FEW):
            return super().count(limit)
        with self.inner.recording():
            counter = self._counting.begin_count()
            # A count along the graph lives on its one cache, and shards would fix variables all along the way.
            may_share = self.threads > 1 and self._counting is self.inner
            if counter and may_share and _is_worth_threads(counter):
                counter.release_cache()
                return ShardedSearch.count(self, limit)
            total = counter.total() if counter else 0
        return total if limit is None else min(total, limit)

    def progress(self) -> float | None:
        sharded = ShardedSearch.progress(self)
        return self.inner.progress() if sharded is None else sharded


def _start_up(counter: Driver) -> int:
    return max(_WORK_ALONE, _WORK_FOR_EACH_WORD * (len(counter.engine.state) + len(counter.engine.program)))


def _is_worth_threads(counter: Driver) -> bool:
    """Counts on until it is plain that the count is not short, and that one cache is not doing nearly all of it."""
    engine = counter.engine
    while engine.work < _start_up(counter) or engine.credit > _SAVING * engine.work:
        if counter.count_on():
            return False
    return True
