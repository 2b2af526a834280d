"""One run of a FlatZinc solver. Its output is cut up in blocks, so that a count makes no call for each solution."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from io import BufferedReader
from typing import cast

from solvers.backends.external.process import ProgramRun
from solvers.errors import BadAnswer, GaveUp

SEPARATOR = b"----------"  # follows each solution

_COMMENT = re.compile(rb"%.*")
_STATISTIC = re.compile(rb"%%%mzn-stat:? *(\w+) *= *(\S+)")
_STATUS = re.compile(rb"=====([A-Za-z]*)=====")
_ASSIGNMENT = re.compile(rb"(\w+)=(?:array\d+d\([^\[;]*)?\[?([^\];]*)\]?\)?;")
_COMPLETE = ("", "UNSATISFIABLE")
_COUNTERS = {
    b"solveTime": "own_seconds",
    b"nodes": "nodes",
    b"failures": "failures",
    b"propagations": "propagations",
    b"restarts": "restarts",
}
_BLOCK = 2**16  # bytes, which is what a pipe holds
_PAUSE = 0.0005  # seconds. A solver writes each solution by itself, and waking for each one would slow it


class Printout:
    """Runs `words` on the instance. `statistics` gains the program's own time and counters."""

    def __init__(self, words: Sequence[str], instance: bytes | Iterable[str], statistics: dict[str, int | float]):
        self._run = ProgramRun(words, instance, ".fzn")
        self._statistics = statistics
        self._counters: dict[str, int | float] = {}
        self._status: str | None = None  # the word in its line of equals signs

    def blocks(self, enough: int | None = None) -> Iterator[bytes]:
        """Runs of whole solutions, with no comments or spaces. Each solution ends with SEPARATOR.

        It raises at the end unless the program declared its search complete, or printed `enough` solutions.
        """
        found = 0
        unfinished = bytearray()
        with self._run as run:
            for lines in self._whole_lines():
                text = self._solutions_in(lines)
                solutions, separator, rest = text.rpartition(SEPARATOR)
                if separator:
                    found += text.count(SEPARATOR)
                    yield bytes(unfinished) + solutions + separator
                    unfinished.clear()
                unfinished += rest
            for name, amount in self._counters.items():
                self._statistics[name] = self._statistics.get(name, 0) + amount
            if code := run.exit_code():
                raise run.failure(f"ended with code {code}")
            self._check_ending(found, enough)

    def _check_ending(self, found: int, enough: int | None) -> None:
        if self._status not in (None, "UNKNOWN", *_COMPLETE):
            raise self._run.failure(f"reported {self._status}")
        if self._status == "UNSATISFIABLE" and found:
            raise self._run.failure("printed a solution, and then that there is none")
        if self._status in _COMPLETE or (enough is not None and found >= enough):
            return
        if self._status is None and not found:
            raise self._run.failure("printed neither a solution nor a status")
        raise GaveUp(f"the program stopped after {found:,} solutions, and did not declare its search complete")

    def _whole_lines(self) -> Iterator[bytes]:
        output = cast("BufferedReader", self._run.output)
        partial = bytearray()
        while block := output.read1(_BLOCK):
            lines, newline, rest = block.rpartition(b"\n")
            if newline:
                yield bytes(partial) + lines
                partial.clear()
            partial += rest
            if len(block) < _BLOCK // 4:
                time.sleep(_PAUSE)
        yield bytes(partial)

    def _solutions_in(self, lines: bytes) -> bytes:
        """Takes note of the statistics and the status, and returns the rest."""
        if b"%" in lines:
            for name, amount in dict(_STATISTIC.findall(lines)).items():
                if name in _COUNTERS:
                    with suppress(ValueError):
                        self._counters[_COUNTERS[name]] = int(amount) if amount.isdigit() else float(amount)
            lines = _COMMENT.sub(b"", lines)
        if b"=====" in lines:
            for status in _STATUS.findall(lines):
                self._status = status.decode()
            lines = _STATUS.sub(b"", lines)
        return lines.translate(None, b" \t\r\n")


def values_in(solution: bytes, wanted: Iterable[tuple[str, int]]) -> tuple[int, ...]:
    """The values of the wanted outputs, each given by its name and its size."""
    printed = dict(_ASSIGNMENT.findall(solution))
    values: list[int] = []
    for name, size in wanted:
        entries = printed.get(name.encode(), b"").replace(b"true", b"1").replace(b"false", b"0")
        try:
            own = list(map(int, filter(None, entries.split(b","))))
        except ValueError:
            own = []
        if len(own) != size:
            shown = solution[:80].decode(errors="replace")
            raise BadAnswer(f"it printed a solution without {size} whole numbers for {name}: {shown!r}")
        values += own
    return tuple(values)
