"""Imports and compilation, done side by side before the first run is timed."""

from collections.abc import Iterable
from contextlib import suppress

from experiments.isolation.backend import Backend
from experiments.isolation.channel import Failure
from experiments.isolation.pool import Pool
from solvers.problem import Problem
from solvers.search.cores import available_cores
from solvers.search.threads import in_threads

_MOST_AT_ONCE = 4  # a compiler takes some hundreds of megabytes


def warm_up(pool: Pool, needs: Iterable[tuple[Backend, Problem]]) -> None:
    """Get each built-in backend ready for its problems. One that fails here fails again in its run, which says why."""
    families: dict[str, list[tuple[Backend, Problem]]] = {}
    for backend, problem in sorted(needs, key=lambda need: not _compiles(need[0])):  # the longest first
        families.setdefault(backend.family, []).append((backend, problem))

    def in_one_worker(family: list[tuple[Backend, Problem]]) -> Iterable[None]:
        for backend, problem in family:
            with suppress(Failure):
                pool.warm_up(backend, problem)
            yield None

    if len(families) > 1:
        threads = min(available_cores() + 1, _MOST_AT_ONCE)  # one more, so that no core waits for the last to start
        list(in_threads(in_one_worker, families.values(), threads, pool.close))


def _compiles(backend: Backend) -> bool:
    return "numba" in backend.load().requires
