"""Command lines, and running someone else's program with no shell while reading its output as it comes."""

import fcntl
import os
import re
import select
import shlex
import shutil
import subprocess
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import IO, Self, TypeAlias

from solvers.backends.programs.watching import Watch
from solvers.errors import BadAnswer, InputError
from solvers.stopwatch import TimeUp, current_stopwatch

FileContent: TypeAlias = bytes | Iterable[str]  # all its bytes, or its lines

_ERROR_TAIL = 2000  # bytes of a failed program's standard error that are shown
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_BLOCK = 2**16  # bytes, which is what a pipe usually holds
_LARGEST_PIPE = 2**20  # bytes
_WATCH_MILLISECONDS = 20  # how often a silent program is looked at, to see whether it has ended


def split_command(command: str) -> list[str]:
    """A command line, split as a shell would. Raises InputError if it cannot be."""
    try:
        return shlex.split(command)
    except ValueError as error:
        raise InputError(f"cannot split the command {command!r}: {str(error).lower()}") from None


def command_words(command: str) -> list[str]:
    """The words of a command line. Raises InputError unless it names a program that exists."""
    words = split_command(command)
    if not words:
        raise InputError("the command is empty: name a program after the colon")
    if not shutil.which(words[0]):
        raise InputError(f"the program {words[0]!r} was not found, or is not executable")
    return words


class ProgramRun:
    """One run of a program. Leaving the `with` block ends it if it still runs, with all that it started.

    With `instance`, its bytes or its lines are written to a temporary file, whose name takes the place of {file}.
    Its standard input is `stdin`, or else empty. It runs on the current stopwatch, and is stopped at its limit.
    """

    def __init__(
        self,
        words: Sequence[str],
        instance: FileContent | None = None,
        suffix: str = "",
        stdin: bytes | None = None,
    ) -> None:
        self.words = list(words)
        self._stdin = stdin
        self._instance = instance
        self._suffix = suffix

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            words = self.words
            if self._instance is not None:
                file = stack.enter_context(NamedTemporaryFile(prefix="cpbench-", suffix=self._suffix))
                _write(file, self._instance)
                words = [word.replace("{file}", file.name) for word in words]
            self._errors = stack.enter_context(TemporaryFile())
            self._input = stack.enter_context(TemporaryFile())
            _write(self._input, self._stdin or b"")
            self._input.seek(0)
            stopwatch = current_stopwatch()
            stopwatch.start_program()
            self._process = stack.enter_context(
                subprocess.Popen(words, stdin=self._input, stdout=subprocess.PIPE, stderr=self._errors)
            )
            self._watch = Watch(self._process, stopwatch)
            stack.callback(self._watch.close)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def text(self) -> str:
        """All its standard output. Raises TimeUp if it was stopped, since a part of that could be misread."""
        printed = b"".join(self._blocks())
        self._watch.exit_code()
        if self._watch.was_stopped:
            raise TimeUp
        return printed.decode(errors="replace")

    def lines(self) -> Iterator[str]:
        """Each line of its standard output that is not empty, stripped and without colours."""
        for block in self.batches_of_lines():
            for line in _COLOUR.sub("", block.decode(errors="replace")).split("\n"):
                if text := line.strip():
                    yield text

    def batches_of_lines(self, pause: float = 0.0) -> Iterator[bytes]:
        """Its standard output, in batches of whole lines. After a small batch it waits `pause` seconds for more."""
        partial = bytearray()
        for block in self._blocks():
            lines, newline, rest = block.rpartition(b"\n")
            if newline:
                yield bytes(partial) + lines
                partial.clear()
            partial += rest
            if pause and len(block) < _BLOCK // 4:
                time.sleep(pause)
        yield bytes(partial)

    def _blocks(self) -> Iterator[bytes]:
        """The output ends when the program does, even if a child of it keeps the pipe open."""
        assert self._process.stdout
        pipe = self._process.stdout.fileno()
        with suppress(AttributeError, OSError):  # only Linux can do this, and then a program seldom waits for us
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _LARGEST_PIPE)
        poller = select.poll()
        poller.register(pipe, select.POLLIN)
        deadline = None
        while deadline is None or time.monotonic() < deadline:
            if poller.poll(_WATCH_MILLISECONDS):
                block = os.read(pipe, _BLOCK)
                if not block:
                    return
                yield block
            if deadline is None and self._watch.has_ended:
                deadline = time.monotonic() + self._watch.relay_seconds
        # If our caller was slow, the end of what the program wrote is still in the pipe.
        if poller.poll(0):
            yield os.read(pipe, _LARGEST_PIPE)

    def exit_code(self) -> int:
        """Wait for it to end. Call this once its output has been read. To be stopped at the limit is no error."""
        code = self._watch.exit_code()
        return 0 if self._watch.was_stopped else code

    def has_read(self) -> bool:
        """Whether it has read any of its standard input. The position in that file is shared with it."""
        return os.lseek(self._input.fileno(), 0, os.SEEK_CUR) > 0

    def has_complained(self) -> bool:
        """Whether it has written to its standard error."""
        return os.fstat(self._errors.fileno()).st_size > 0

    def complaint(self, length: int = _ERROR_TAIL) -> str:
        """The last `length` bytes of its standard error."""
        self._errors.seek(max(0, self._errors.seek(0, 2) - length))
        return self._errors.read().decode(errors="replace").strip()

    def failure(self, what: str) -> Exception:
        """The error to raise: the end of its standard error, and then a last line that says `what` it did."""
        return BadAnswer(f"{self.complaint()}\n{shlex.join(self.words)} {what}".lstrip())

    def unreadable(self, line: str) -> Exception:
        """The error to raise for a line that should hold an answer. To skip it could make the answer wrong."""
        return self.failure(f"printed a line that cannot be read, {line[:80]!r}")


def _write(file: IO[bytes], instance: FileContent) -> None:
    if isinstance(instance, bytes):
        file.write(instance)
    else:
        file.writelines(f"{line}\n".encode() for line in instance)
    file.flush()
