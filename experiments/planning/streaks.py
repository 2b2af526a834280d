"""When to stop trying a backend on a series of sizes that grow harder."""

from collections import defaultdict, deque

from experiments.records import Status

SIZES_IN_A_ROW = 2


class Streaks:
    """How each backend fared on the last few sizes, with each formulation."""

    def __init__(self) -> None:
        self._latest: dict[str, deque[Status]] = defaultdict(lambda: deque(maxlen=SIZES_IN_A_ROW))
        self._size: int | None = None

    def move_to(self, size: int | None) -> None:
        if size is not None and self._size is not None and size < self._size:  # a new, smaller start
            for statuses in self._latest.values():
                statuses.clear()
        self._size = size

    def record(self, cell: str, status: Status) -> None:
        self._latest[cell].append(status)

    def is_spent(self, cell: str) -> bool:
        """Whether it keeps hitting a limit."""
        return sum(status in ("timeout", "memory", "skipped") for status in self._latest[cell]) == SIZES_IN_A_ROW

    def all_failing(self) -> bool:
        """Whether no backend finishes any more, for whatever reason. That ends a range with no end."""
        return all(
            sum(status not in ("complete", "limit") for status in statuses) == SIZES_IN_A_ROW
            for statuses in self._latest.values()
        )
