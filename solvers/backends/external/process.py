"""Running someone else's program: with no shell, reading its output as it comes, and leaving nothing behind."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import IO, Self

import psutil

from solvers.errors import BadAnswer, InputError

_ERROR_TAIL = 2000  # bytes of a failed program's standard error that are shown
_PLACEHOLDERS = {"{file}": "the instance file's name"}


def command_words(command: str, placeholder: str | None = None) -> list[str]:
    """A command line, split as a shell would. It must name a program that exists, and hold the placeholder."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise InputError(f"cannot split the command {command!r}: {str(error).lower()}") from None
    if placeholder and not any(placeholder in word for word in words):
        raise InputError(f"the command {command!r} needs {placeholder} where {_PLACEHOLDERS[placeholder]} goes")
    if not words:
        raise InputError("the command is empty: name a program after the colon")
    if not shutil.which(words[0]):
        raise InputError(f"the program {words[0]!r} was not found, or is not executable")
    return words


class ProgramRun:
    """One run of a program. Leaving the `with` block ends it, and all that it started.

    With `instance`, its bytes or its lines are written to a temporary file, whose name takes the place of {file}.
    Its standard input is `stdin`, or else empty.
    """

    def __init__(
        self,
        words: Sequence[str],
        instance: bytes | Iterable[str] | None = None,
        suffix: str = "",
        stdin: bytes | None = None,
    ) -> None:
        self._stdin = stdin
        self.words = list(words)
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
            self._process = stack.enter_context(
                subprocess.Popen(words, stdin=self._input, stdout=subprocess.PIPE, stderr=self._errors)
            )
            stack.callback(self._kill)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @property
    def output(self) -> IO[bytes]:
        """Its standard output, for a reader that takes it in blocks."""
        assert self._process.stdout
        return self._process.stdout

    def lines(self) -> Iterator[str]:
        """Each line of its standard output that is not empty, stripped."""
        for line in self.output:
            if text := line.decode(errors="replace").strip():
                yield text

    def exit_code(self) -> int:
        """Wait for it to end. Call this once its output has been read."""
        return self._process.wait()

    def has_read(self) -> bool:
        """Whether it has read any of its standard input. The position in that file is shared with it."""
        return os.lseek(self._input.fileno(), 0, os.SEEK_CUR) > 0

    def has_complained(self) -> bool:
        """Whether it has written to its standard error."""
        return os.fstat(self._errors.fileno()).st_size > 0

    def failure(self, what: str) -> BadAnswer:
        """The error to raise: the end of its standard error, and then a last line that says `what` it did."""
        self._errors.seek(max(0, self._errors.seek(0, 2) - _ERROR_TAIL))
        said = self._errors.read().decode(errors="replace").strip()
        return BadAnswer(f"{said}\n{shlex.join(self.words)} {what}".lstrip())

    def _kill(self) -> None:
        if self._process.poll() is not None:
            return
        with suppress(psutil.Error):  # a solver is often a script that starts the real one
            for descendant in psutil.Process(self._process.pid).children(recursive=True):
                with suppress(psutil.Error):
                    descendant.kill()
        self._process.kill()


def _write(file: IO[bytes], instance: bytes | Iterable[str]) -> None:
    if isinstance(instance, bytes):
        file.write(instance)
    else:
        file.writelines(f"{line}\n".encode() for line in instance)
    file.flush()
