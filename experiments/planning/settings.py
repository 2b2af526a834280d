"""The settings that hold for a whole experiment."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from experiments.isolation.worker import Limits
from experiments.units import parse_bytes, parse_seconds
from solvers.search.cores import MOST_THREADS
from solvers.validation import integer


@dataclass(frozen=True)
class Settings:
    """Each is a flag of `compare` and `run`, and a key at the top of a suite."""

    repeats: int = 3
    timeout: float = 5.0
    memory: int | None = None
    seed: int = 0
    threads: int = 1
    jobs: int = 1

    @classmethod
    def checked(cls, **given: Any) -> "Settings":
        """From what a user wrote. None leaves the default."""
        checks: dict[str, Callable[[Any], Any]] = {
            "repeats": lambda value: integer(value, "repeats", 1),
            "timeout": parse_seconds,
            "memory": parse_bytes,
            "seed": lambda value: integer(value, "the seed", 0),
            "threads": lambda value: integer(value, "threads", 1, MOST_THREADS),
            "jobs": lambda value: integer(value, "jobs", 1, MOST_THREADS),
        }
        return cls(**{name: checks[name](value) for name, value in given.items() if value is not None})

    @property
    def limits(self) -> Limits:
        return Limits(self.timeout, self.memory)
