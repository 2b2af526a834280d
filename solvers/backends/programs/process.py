"""Command lines, and running someone else's program with no shell while reading its output as it comes."""

import os
import re
import select
import shlex
import shutil
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import pairwise
from pathlib import PurePath
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import IO, Self, TypeAlias

import psutil

from solvers.errors import BadAnswer, InputError

FileContent: TypeAlias = bytes | Iterable[str]  # all its bytes, or its lines

_ERROR_TAIL = 2000  # bytes of a failed program's standard error that are shown
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_BLOCK = 2**16  # bytes, which is what a pipe usually holds
_LARGEST_PIPE = 2**20  # bytes
_WATCH_MILLISECONDS = 20  # how often a silent program is looked at, to see whether it has ended
_RELAY_SECONDS = 0.05  # after a program has ended, a child such as tee has this long to pass its output on
# Interpreters, and the commands that start another program. A version may follow the name, as in python3.11.
_LAUNCHERS = {
    *("python", "pypy", "java", "node", "nodejs", "deno", "perl", "ruby", "julia", "lua", "php", "swipl", "Rscript"),
    *("dotnet", "mono", "uv", "uvx", "npx", "sh", "bash", "dash", "ksh", "zsh", "env", "exec", "time", "timeout"),
    *("nice", "ionice", "nohup", "setsid", "stdbuf", "taskset", "numactl", "prlimit", "mpirun", "mpiexec"),
}
_LAUNCHER_ARGUMENT = re.compile(
    r"""
      -.*               # a flag
    | [0-9.,-]+[smhd]?  # a number, a list of processors or a time
    | \w+=.*            # a variable for the environment
    | .*\{\w+\}.*       # a word with a placeholder
    | run               # as in "uv run"
    |                   # an empty word
    """,
    re.VERBOSE | re.DOTALL,
)


def command_words(command: str) -> list[str]:
    """A command line, split as a shell would. Raises InputError unless it names a program that exists."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise InputError(f"cannot split the command {command!r}: {str(error).lower()}") from None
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
        if PurePath(word).name.rstrip("0123456789.") in _LAUNCHERS:
            launcher = word
        elif not launcher or (before == "-m" and "py" in launcher):
            return word
        elif launcher.endswith("sh") and re.fullmatch("-[a-z]*c", before):
            with suppress(ValueError):
                return program_in(shlex.split(word), is_file) or word
        elif before in ("-cp", "-classpath"):
            if is_file(jar := word.split(os.pathsep)[0]):
                return jar
        elif not _LAUNCHER_ARGUMENT.fullmatch(word):
            if is_file(word):
                return word
            candidates.append(word)
    return candidates[0] if candidates else None


class ProgramRun:
    """One run of a program. Leaving the `with` block ends it if it still runs, with all that it started.

    With `instance`, its bytes or its lines are written to a temporary file, whose name takes the place of {file}.
    Its standard input is `stdin`, or else empty.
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
        """Every program that is stopped from within a search is stopped here."""
        if self._process.poll() is not None:
            return
        with suppress(psutil.Error):  # a solver is often a script that starts the real one
            for descendant in psutil.Process(self._process.pid).children(recursive=True):
                with suppress(psutil.Error):
                    descendant.kill()
        self._process.kill()


def _write(file: IO[bytes], instance: FileContent) -> None:
    if isinstance(instance, bytes):
        file.write(instance)
    else:
        file.writelines(f"{line}\n".encode() for line in instance)
    file.flush()
