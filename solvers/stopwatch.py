"""What a search can tell the harness about its time, and learn from it about its limit.

An outside program is timed only from its start to its end. So all that we do before and after, such as flattening,
writing its file and checking its answer, is off its clock and its limit with no further word.
"""

import math
from contextvars import ContextVar
from dataclasses import dataclass, field
from time import perf_counter


class TimeUp(KeyboardInterrupt):
    """The time limit has passed. A search must end as it does on Ctrl-C, and leave its counters in `statistics`."""


@dataclass
class Stopwatch:
    """The limit of one search, and what the outside programs that it started have used."""

    limit: float = math.inf
    is_up: bool = False  # whether the search was told to stop, after which nothing that it says is a finished answer
    program_starts: int = 0
    program_knows_limit: bool = False
    building_seconds: float = 0.0  # of the programs' time
    cpu_seconds: float = 0.0
    peak_memory_bytes: int = 0
    began: float = field(default_factory=perf_counter)  # it moves on by the time that its solutions are with us
    _ended_seconds: float = 0.0
    _running_since: float | None = None

    @property
    def program_seconds(self) -> float:
        """How long its programs have run."""
        ended, since = self._ended_seconds, self._running_since
        return ended if since is None else ended + perf_counter() - since

    @property
    def seconds_left(self) -> float:
        """For a search in this process."""
        return self.limit - (perf_counter() - self.began)

    @property
    def moment(self) -> float:
        """How long past the limit a search may take to end by itself."""
        return moment_after(self.limit)

    def start_program(self) -> None:
        """Raises TimeUp if no time is left for one."""
        if self.is_up or self.program_seconds >= self.limit:
            raise TimeUp
        self.program_starts += 1
        self._running_since = perf_counter()

    def end_program(self, cpu_seconds: float, peak_memory_bytes: int) -> None:
        self._running_since, self._ended_seconds = None, self.program_seconds
        self.cpu_seconds += cpu_seconds
        self.peak_memory_bytes = max(self.peak_memory_bytes, peak_memory_bytes)


STOPWATCH: ContextVar[Stopwatch | None] = ContextVar("stopwatch", default=None)  # the harness sets it


def current_stopwatch() -> Stopwatch:
    """That of the search in hand. Outside the harness it is one with no limit, which nobody reads."""
    return STOPWATCH.get() or Stopwatch()


def count_as_building(seconds: float) -> None:
    """Say that the program spent this much of its time on building, as MiniZinc does when it compiles."""
    current_stopwatch().building_seconds += seconds


def moment_after(limit: float) -> float:
    """It is short for a short limit, since an experiment may have hundreds of time-outs."""
    return min(1.0, max(0.1, limit / 4))
