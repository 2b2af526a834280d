"""Live progress on standard error, shown only on a terminal and only once a job has taken a while."""

import sys
from datetime import timedelta
from time import monotonic
from typing import TYPE_CHECKING, Self

from experiments.cli.terminal import printable

if TYPE_CHECKING:
    from rich.progress import Progress


def time_left(first: tuple[float, float], latest: tuple[float, float]) -> float | None:
    """From two readings of (time, share done). The first need not be at zero: a count can be resumed."""
    elapsed = latest[0] - first[0]
    gained = latest[1] - first[1]
    return elapsed * (1 - latest[1]) / gained if gained > 0 else None


class Bar:
    """One line of progress, which is cleared before anything else is printed."""

    def __init__(self) -> None:
        self.enabled = sys.stderr.isatty()
        self._display: Progress | None = None
        self._since: float | None = None
        self._first: tuple[float, float] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    def update(self, doing: str, share: float | None = None, after: float = 0.0) -> None:
        if not self.enabled:
            return
        now = monotonic()
        self._since = self._since or now
        left = None
        if share is not None:
            self._first = self._first or (now, share)
            left = time_left(self._first, (now, share))
        if now - self._since < after:
            return
        display = self._display = self._display or _start()
        display.update(
            display.task_ids[0],
            description=printable(doing),
            total=None if share is None else 1,
            completed=share or 0,
            left="" if left is None else f"{timedelta(seconds=round(min(left, 1e13)))} left",
        )

    def clear(self) -> None:
        if self._display:
            self._display.stop()
        self._display = self._since = self._first = None


def _start() -> "Progress":
    from rich import progress
    from rich.console import Console

    display = progress.Progress(
        progress.BarColumn(20),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.fields[left]}"),
        progress.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    display.add_task("", total=None, left="")
    display.start()
    return display
