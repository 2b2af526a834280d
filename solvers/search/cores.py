"""How many threads a search may use."""

import os

from solvers.validation import integer

MOST_THREADS = 1024


def available_cores() -> int:
    """The cores that this process may run on, which can be fewer than the machine has."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def thread_count(threads: int | None) -> int:
    """A backend's `threads` option, checked. None means every core that this process may use."""
    if threads is None:
        return available_cores()
    return integer(threads, "threads", 1, MOST_THREADS)
