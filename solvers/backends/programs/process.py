"""Running someone else's program, with no shell and reading its output as it comes; and what no answer may claim."""

import os
import re
import select
import shlex
import shutil
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from contextlib import ExitStack, suppress
from decimal import Decimal
from itertools import pairwise
from pathlib import PurePath
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import IO, Self

import psutil

from solvers.errors import BadAnswer, InputError

_ERROR_TAIL = 2000  # bytes of a failed program's standard error that are shown
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_BLOCK = 2**16  # bytes, which is what a pipe usually holds
_LARGEST_PIPE = 2**20  # bytes
_WATCH_MILLISECONDS = 20  # how often a silent program is looked at, to see whether it has ended
_RELAY_SECONDS = 0.05  # after a program has ended, a child such as tee has this long to pass its output on
# Interpreters, and the commands that start another program.
_LAUNCHERS = re.compile(
    r"(python|pypy|java|node|nodejs|deno|perl|ruby|julia|lua|php|swipl|Rscript|dotnet|mono|uv|uvx|npx|(ba|da|k|z)?sh"
    r"|env|exec|time|timeout|nice|ionice|nohup|setsid|stdbuf|taskset|numactl|prlimit|mpirun|mpiexec)[0-9.]*"
)
_NO_PROGRAM = re.compile(r"-.*|[0-9.,-]+[smhd]?|\w+=.*|.*\{\w+\}.*|run|", re.DOTALL)  # a launcher's own arguments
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


def program_in(words: Sequence[str], is_file: Callable[[str], bool] = lambda word: False) -> str | None:
    """The word of a command line that names the solver: in `timeout 5 java -jar A.jar -s=all`, it is A.jar.

    That is the first file after any launchers. If no word is known to be a file, it is the first that could be.
    """
    candidates: list[str] = []
    launcher = ""
    for before, word in pairwise(["", *words]):
        if _LAUNCHERS.fullmatch(PurePath(word).name):
            launcher = word
        elif not launcher or (before == "-m" and "py" in launcher):
            return word
        elif launcher.endswith("sh") and re.fullmatch("-[a-z]*c", before):
            with suppress(ValueError):
                return program_in(shlex.split(word), is_file) or word
        elif before in ("-cp", "-classpath"):
            if is_file(jar := word.split(os.pathsep)[0]):
                return jar
        elif not _NO_PROGRAM.fullmatch(word):
            if is_file(word):
                return word
            candidates.append(word)
    return candidates[0] if candidates else None


def possible_count(count: int, domains: Iterable[Sized]) -> int:
    """The count that a program claims. Raises BadAnswer if variables with these domains cannot have so many."""
    if count < 0:
        raise BadAnswer("its count is negative")
    assignments = 1
    for size in sorted(map(len, domains)):
        assignments *= size
        if assignments >= count:
            break
    if count > assignments:
        raise BadAnswer(f"its count is {_briefly(count)}, but there are only {_briefly(assignments)} assignments")
    return count


def _briefly(number: int) -> str:
    if number < 10**30:
        return f"{number:,}"
    return f"about {Decimal(number):.3e}"


class ProgramRun:
    """One run of a program. Leaving the `with` block ends it if it still runs, with all that it started.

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

    def text(self) -> str:
        """All its standard output."""
        return b"".join(self._blocks()).decode(errors="replace")

    def lines(self) -> Iterator[str]:
        """Each line of its standard output that is not empty, stripped and without colours."""
        for block in self.runs_of_lines():
            for line in _COLOUR.sub("", block.decode(errors="replace")).split("\n"):
                if text := line.strip():
                    yield text

    def runs_of_lines(self, pause: float = 0.0) -> Iterator[bytes]:
        """Its standard output, as many whole lines at a time as have come. It waits `pause` seconds after few."""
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
        poller = select.poll()
        poller.register(pipe, select.POLLIN)
        deadline = None
        while deadline is None or time.monotonic() < deadline:
            if poller.poll(_WATCH_MILLISECONDS):
                block = os.read(pipe, _BLOCK)
                if not block:
                    return
                yield block
            if deadline is None and self._process.poll() is not None:
                deadline = time.monotonic() + _RELAY_SECONDS
        # If our caller was slow, the end of what the program wrote is still in the pipe.
        if poller.poll(0):
            yield os.read(pipe, _LARGEST_PIPE)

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

    def unreadable(self, line: str) -> BadAnswer:
        """The error to raise for a line that should hold an answer. To skip it could make the answer wrong."""
        return self.failure(f"printed a line that cannot be read, {line[:80]!r}")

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
