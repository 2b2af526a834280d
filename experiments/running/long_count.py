"""A sharded count that is saved to a checkpoint, or sent to a cluster, or both."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from experiments.isolation.backend import Backend
from experiments.isolation.worker import Limits
from experiments.storage.checkpoint import Checkpoint, open_checkpoint
from experiments.storage.identity import fingerprint, fingerprint_in_release_1_1
from solvers.errors import InputError
from solvers.interface import Search, taking
from solvers.problem import Problem
from solvers.search.shards import ShardedSearch


@dataclass(frozen=True)
class LongCount:
    """Where a count's shards are saved, and where they are counted."""

    checkpoint: Path | None
    scheduler: str | None

    def resuming(self, problem: Problem, chosen: Sequence[Backend]) -> Sequence[Backend]:
        """`auto` once gave every count of tours to `compiled`, so a checkpoint from then goes on with that."""
        if self.checkpoint and self.checkpoint.is_file():
            compiled = Backend.of("compiled")
            with suppress(OSError), self.checkpoint.open("rb") as file:  # opening it for the count says what is wrong
                if b'"compiled-knights-tour-1"' in file.readline(1000) and not compiled.refusal(problem, "count"):
                    return [compiled]
        return chosen

    def wrap(self, search: Search, backend: Backend, problem: Problem, limits: Limits) -> Search:
        if not isinstance(search, ShardedSearch):
            flag = "--checkpoint" if self.checkpoint else "--scheduler"
            raise InputError(
                f"{flag} needs a count in shards, which {backend.label} does not make for {problem.name}: "
                "use bitset, or for queens and knights-tour halves or compiled"
            )
        return _LongSearch(self, search, backend, problem, limits)


@dataclass
class _LongSearch(Search):
    how: LongCount
    search: ShardedSearch
    backend: Backend
    problem: Problem
    limits: Limits

    def count(self, limit: int | None = None) -> int:
        self.statistics = self.search.statistics
        with ExitStack() as stack:
            checkpoint = None
            if self.how.checkpoint:
                sys.set_int_max_str_digits(0)  # Python would not write or read a count of over 4,300 digits
                former = partial(fingerprint_in_release_1_1, self.problem)
                checkpoint = stack.enter_context(open_checkpoint(self.how.checkpoint, self._header(), former))
                if self.search.has_long_set_up:
                    from experiments.storage.saved_tables import TableFiles

                    self.search.saved_tables = TableFiles(self.how.checkpoint, self._header())
            saved = dict(checkpoint.counts) if checkpoint else {}
            self.statistics.update(shards=self.search.shard_count, resumed_shards=len(saved))
            missing = [shard for shard in self.search.order() if shard not in saved]
            return self.search.add_up(self._count_and_save(missing, checkpoint), limit, saved.values())

    def _header(self) -> dict[str, object]:
        return {
            "instance": f"{self.problem.name} {self.problem.label}",
            "fingerprint": fingerprint(self.problem),
            "plan": self.search.plan,
            "shards": self.search.shard_count,
        }

    def _count_and_save(self, shards: list[int], checkpoint: Checkpoint | None) -> Iterator[tuple[int, int]]:
        with taking(self._count(shards)) as results:
            for shard, count in results:
                if checkpoint:
                    checkpoint.add(shard, count)
                yield shard, count

    def _count(self, shards: list[int]) -> Iterator[tuple[int, int]]:
        if self.how.scheduler is None or not shards:
            yield from self.search.count_shards(shards)
            return
        from experiments.running.cluster import Cluster

        with closing(Cluster(self.how.scheduler, self.limits.seconds)) as cluster:
            yield from cluster.count(self.backend, self.problem, shards, self.limits, self.search.has_long_set_up)
            self.statistics["hosts"] = len(cluster.hosts)

    def progress(self) -> float | None:
        return self.search.progress()
