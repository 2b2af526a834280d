"""Where runs happen: on this machine, or on a cluster."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from threading import Semaphore
from typing import Any, TypeVar

from experiments.isolation.backend import Backend
from experiments.isolation.pool import Pool
from solvers.search.cores import available_cores
from solvers.search.threads import in_threads

Item = TypeVar("Item")
Result = TypeVar("Result")


class Site(ABC):
    """A place with a number of slots for runs."""

    def __init__(self, slots: int, per_host: int) -> None:
        """`slots` runs can go on at once, and at most `per_host` of them on one machine."""
        self.slots = slots
        self.per_host = per_host
        self._free = Semaphore(slots)

    @abstractmethod
    def _perform(self, function: Callable[..., Result], backend: Backend, *arguments: Any) -> Result: ...

    @abstractmethod
    def close(self) -> None:
        """Make the calls that are under way fail soon."""

    def call(self, function: Callable[..., Result], backend: Backend, *arguments: Any) -> Result:
        """function(pool, backend, *arguments), once a slot is free, with the pool of the machine it runs on."""
        with self._free:
            return self._perform(function, backend, *arguments)

    def slot(self) -> AbstractContextManager[object]:
        """Holds a slot for other work than a run, so that no more is done at once than there are slots."""
        return self._free

    def for_audits(self, backends: Sequence[Backend]) -> "Site":
        """Where the untimed passes of these backends go."""
        return self

    def for_each(self, items: Sequence[Item], work: Callable[[Item], None]) -> None:
        """Start the work in this order, side by side as far as there are slots."""

        def silently(item: Item) -> Iterable[None]:
            work(item)
            return ()

        list(in_threads(silently, items, max(1, min(self.slots, len(items))), self.close))


class ThisMachine(Site):
    """Runs go to the local pool."""

    def __init__(self, pool: Pool, jobs: int) -> None:
        super().__init__(jobs, jobs)
        self._pool = pool

    def _perform(self, function: Callable[..., Result], backend: Backend, *arguments: Any) -> Result:
        return function(self._pool, backend, *arguments)

    def for_audits(self, backends: Sequence[Backend]) -> Site:
        """With one slot, nothing is timed during audits, so a second core may share them.

        Not for outside code, which may not expect company, nor for options that would need a second worker.
        """
        families = {backend.family for backend in backends if backend.capabilities.trusted}
        if self.slots == 1 and len(families) == len(backends) and available_cores() > 1:
            return ThisMachine(self._pool, 2)
        return self

    def close(self) -> None:
        self._pool.close()
