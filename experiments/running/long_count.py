"""A sharded count that is saved to a checkpoint, or sent to a cluster, or both."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from experiments.isolation.backend import Backend
from experiments.isolation.worker import Limits
from experiments.records import fingerprint
from experiments.storage.checkpoint import open_checkpoint
from solvers.errors import InputError
from solvers.interface import Search, taking
from solvers.problem import Problem
from solvers.search.shards import ShardedSearch


@dataclass(frozen=True)
class LongCount:
    checkpoint: Path | None
    scheduler: str | None

    def wrap(self, search: Search, backend: Backend, problem: Problem, limits: Limits) -> Search:
        if not isinstance(search, ShardedSearch):
            flag = "--checkpoint" if self.checkpoint else "--scheduler"
            raise InputError(
                f"{flag} needs a count in shards, which {backend.label} does not make for {problem.name}: "
                "use halves or compiled for queens, or compiled for knights-tour"
            )
        return _LongSearch(self, search, backend, problem, limits)


@dataclass
class _LongSearch(Search):
    how: LongCount
    search: ShardedSearch
    backend: Backend
    problem: Problem
    limits: Limits
    _done: int | None = None

    def count(self, limit: int | None = None) -> int:
        search, problem = self.search, self.problem
        self.statistics = search.statistics
        header = {
            "instance": f"{problem.name} {problem.label}",
            "fingerprint": fingerprint(problem),
            "plan": search.plan,
            "shards": search.shard_count,
        }
        with ExitStack() as stack:
            checkpoint = self.how.checkpoint and stack.enter_context(open_checkpoint(self.how.checkpoint, header))
            counts = dict(checkpoint.counts) if checkpoint else {}
            self.statistics.update(shards=search.shard_count, resumed_shards=len(counts))
            self._done, so_far = len(counts), sum(counts.values())
            missing = [shard for shard in search.order() if shard not in counts]
            for shard, count in stack.enter_context(taking(self._count(missing))) if missing else ():
                if checkpoint:
                    checkpoint.add(shard, count)
                counts[shard] = count
                self._done, so_far = len(counts), so_far + count
                if limit is not None and so_far >= limit * search.divisor:
                    return limit
        return search.total(counts[shard] for shard in range(search.shard_count))

    def _count(self, shards: list[int]) -> Iterator[tuple[int, int]]:
        if self.how.scheduler is None:
            yield from self.search.count_shards(shards)
            return
        from experiments.running.cluster import Cluster

        with closing(Cluster(self.how.scheduler, self.limits.seconds)) as cluster:
            yield from cluster.count(self.backend, self.problem, shards, self.limits)
            self.statistics["hosts"] = len(cluster.hosts)

    def progress(self) -> float | None:
        return None if self._done is None else self._done / max(1, self.search.shard_count)
