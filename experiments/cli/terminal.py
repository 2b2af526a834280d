"""Exit codes, messages, tables and the progress bar. Colour and progress appear only on a terminal."""

import json
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from datetime import timedelta
from enum import IntEnum
from time import monotonic
from typing import TYPE_CHECKING, Any, Self, TextIO, cast

from experiments.units import printable

_STYLES = {"good": "32", "bad": "1;31", "best": "1", "faint": "2"}

if TYPE_CHECKING:
    from rich.progress import Progress


class Exit(IntEnum):
    """The exit codes, which scripts rely on."""

    DONE = 0
    WRONG = 1
    BAD_INPUT = 2
    UNFINISHED = 3


def worst(codes: Iterable[Exit]) -> Exit:
    return min(codes, key=[Exit.BAD_INPUT, Exit.WRONG, Exit.UNFINISHED, Exit.DONE].index, default=Exit.DONE)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def note(message: str) -> None:
    say(wrapped(f"note: {message}", sys.stderr))


def show(text: str = "", style: str | None = None) -> None:
    print(styled(printable(text), style))


def show_prose(text: str, style: str | None = None) -> None:
    show(wrapped(text, sys.stdout), style)


def wrapped(text: str, stream: TextIO) -> str:
    """On a terminal, the text broken between words. A file or a pipe gets whole lines, which can be searched."""
    if not stream.isatty():
        return text
    from textwrap import fill

    width = shutil.get_terminal_size().columns
    lines = printable(text).split("\n")
    return "\n".join(fill(line, width, break_long_words=False, break_on_hyphens=False) for line in lines)


def show_json(record: dict[str, Any]) -> None:
    sys.stdout.write(json.dumps(record) + "\n")


def discard(stream: TextIO) -> None:
    """Send the rest of a stream's output nowhere. Otherwise Python fails again as it flushes at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class _Outliving:
    """A stream that drops what is written after its pipe has been closed."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
        except BrokenPipeError:
            discard(self._stream)
        return len(text)

    def flush(self) -> None:
        try:
            self._stream.flush()
        except BrokenPipeError:
            discard(self._stream)


@contextmanager
def outliving_the_reader() -> Iterator[None]:
    """Within this, `| head` changes neither the exit code nor the files that a command writes."""
    with redirect_stdout(cast(TextIO, _Outliving(sys.stdout))), redirect_stderr(cast(TextIO, _Outliving(sys.stderr))):
        yield


def styled(text: str, style: str | None) -> str:
    if style not in _STYLES or not sys.stdout.isatty() or os.environ.get("NO_COLOR"):
        return text
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m"


def indented(text: str) -> str:
    return "\n".join(f"    {line}" for line in text.splitlines())


def show_table(header: Sequence[str], rows: Sequence[Sequence[str | tuple[str, str | None]]], left: int = 1) -> None:
    """The first `left` columns are text. A table too wide for the terminal goes on below, in blocks."""
    lines: list[list[tuple[str, str | None]]] = [
        [(name, "best") for name in header],
        *([c if isinstance(c, tuple) else (c, None) for c in row] for row in rows),
    ]
    widths = [max(len(printable(line[column][0])) for line in lines) for column in range(len(header))]
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    blocks = [[0]]
    for column in range(1, len(header)):
        if len(blocks[-1]) > 1 and sum(widths[c] + 2 for c in blocks[-1]) + widths[column] > room:
            blocks.append([0])
        blocks[-1].append(column)
    for block in blocks:
        if block is not blocks[0]:
            print()
        for line in lines:
            padded = ((str.ljust if c < left else str.rjust)(printable(line[c][0]), widths[c]) for c in block)
            print("  ".join(styled(text, line[c][1]) for text, c in zip(padded, block, strict=True)).rstrip())


def time_left(first: tuple[float, float], latest: tuple[float, float]) -> float | None:
    """From two readings of (time, share done). The first need not be at zero: a count can be resumed."""
    elapsed = latest[0] - first[0]
    gained = latest[1] - first[1]
    return elapsed * (1 - latest[1]) / gained if gained > 0 else None


class Bar:
    """One line of progress on standard error, which is cleared before anything else is printed."""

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
