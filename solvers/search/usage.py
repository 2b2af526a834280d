"""The processor time and the memory that processes have used."""

import os
import re
import resource
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import psutil


def family_of(pid: int) -> list[psutil.Process]:
    """A process and its descendants, each after its parent. It is empty if the process is gone."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        return [process, *process.children(recursive=True)]
    return []


def cpu_seconds_of(processes: Iterable[psutil.Process]) -> float:
    """Their processor time, with that of their children that have ended."""
    total = 0.0
    for process in processes:
        with suppress(psutil.Error):
            times = process.cpu_times()
            total += times.user + times.system + times.children_user + times.children_system
    return total


def high_water_mark(pid: int, with_descendants: bool = False) -> int:
    """The most bytes that a running process has had resident. Only Linux says, and elsewhere it is 0."""
    total = 0
    with suppress(OSError):
        if peak := re.search(rb"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_bytes()):
            total = int(peak[1]) * 1024
        if with_descendants:  # psutil would take milliseconds to find them
            children = Path(f"/proc/{pid}/task/{pid}/children").read_bytes().split()
            total += sum(high_water_mark(int(child), with_descendants=True) for child in children)
    return total


def bytes_of(usage: resource.struct_rusage) -> int:
    """Its peak memory."""
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def own_peak_memory() -> int:
    """The high-water mark comes first, since the other figure can be inherited from a larger parent."""
    return high_water_mark(os.getpid()) or bytes_of(resource.getrusage(resource.RUSAGE_SELF))
