"""How many threads a search may use."""

import os

from solvers.validation import integer

MOST_THREADS = 1024


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count(threads: int | None) -> int:
    """A backend's `threads` option, checked. None means every core that this process may use."""
    return available_cores() if threads is None else integer(threads, "threads", 1, MOST_THREADS)
