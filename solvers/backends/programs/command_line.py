"""The placeholders {seed}, {threads} and {timeout}, which the command line of any outside program may have."""

from collections.abc import Sequence
from typing import ClassVar

NO_LIMIT = 1_000_000  # seconds, for {timeout} when there is no limit. In milliseconds it still fits in 32 bits


class CommandLine:
    """The part of a backend that has a command line. The harness sets `seed`, `threads` and `timeout` for each run."""

    words: ClassVar[Sequence[str]]
    seed: int = 0
    threads: int = 1
    timeout: float | None = None  # seconds

    def given(self) -> set[str]:
        """Which of "seed", "threads" and "timeout" reach the program. A backend that passes one by a flag adds it."""
        return {name for name in ("seed", "threads", "timeout") if any(f"{{{name}}}" in word for word in self.words)}

    def filled_words(self) -> list[str]:
        """Its words, with {seed}, {threads} and {timeout} filled in."""
        seconds = f"{self.timeout or NO_LIMIT:f}".rstrip("0").rstrip(".")  # many programs refuse 5.0
        words = list(self.words)
        for name, value in (("seed", self.seed), ("threads", self.threads), ("timeout", seconds)):
            words = [word.replace(f"{{{name}}}", str(value)) for word in words]
        return words
