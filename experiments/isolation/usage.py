"""The processor time and the memory that this process has used, with any program that it ran."""

import os
import re
import resource
import sys
from pathlib import Path
from time import process_time


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return process_time() + children.ru_utime + children.ru_stime


def peak_memory() -> int:
    """The most bytes that this process, or a program that it ran, has had resident."""
    unit = 1 if sys.platform == "darwin" else 1024
    programs = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit
    status = Path(f"/proc/{os.getpid()}/status")
    # ru_maxrss can be inherited from a larger parent; VmHWM cannot.
    if status.exists() and (peak := re.search(r"VmHWM:\s*(\d+) kB", status.read_text())):
        return max(programs, int(peak[1]) * 1024)
    return max(programs, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit)
