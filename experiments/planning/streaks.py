"""When to stop trying a backend on a series of sizes that grow harder."""

from collections import deque
from collections.abc import Iterable

from experiments.records import Status

SIZES_IN_A_ROW = 2


class Streaks:
    """How each backend fared on the last few sizes."""

    def __init__(self, backends: Iterable[str]) -> None:
        self._latest: dict[str, deque[Status]] = {backend: deque(maxlen=SIZES_IN_A_ROW) for backend in backends}
        self._size: int | None = None

    def move_to(self, size: int | None) -> None:
        if size is not None and self._size is not None and size < self._size:  # a new, smaller start
            for statuses in self._latest.values():
                statuses.clear()
        self._size = size

    def record(self, backend: str, status: Status) -> None:
        self._latest[backend].append(status)

    def is_spent(self, backend: str) -> bool:
        """Whether it keeps hitting a limit."""
        return sum(status in ("timeout", "memory", "skipped") for status in self._latest[backend]) == SIZES_IN_A_ROW

    def all_failing(self) -> bool:
        """Whether no backend finishes any more, for whatever reason. That ends a range with no end."""
        return all(
            sum(status not in ("complete", "limit") for status in statuses) == SIZES_IN_A_ROW
            for statuses in self._latest.values()
        )
