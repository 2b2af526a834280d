"""One run of a FlatZinc solver. Its output is cut up in blocks, so that a count makes no call for each solution."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from solvers.backends.programs.process import ProgramRun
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
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"000000000")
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
            for lines in run.runs_of_lines(_PAUSE):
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
            if b";" in unfinished or b"---" in unfinished:
                raise run.failure(f"printed a solution with no {SEPARATOR.decode()} after it")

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
                if self._status in (None, "UNKNOWN", ""):  # no later line takes back an error, or that there is none
                    self._status = status.decode()
            lines = _STATUS.sub(b"", lines)
        return lines.translate(None, b" \t\r\n")


def values_in(solution: bytes, wanted: Iterable[tuple[str, int]]) -> tuple[int, ...]:
    """The values of the wanted outputs, each given by its name and its size."""
    assignments = _ASSIGNMENT.findall(solution)
    printed = dict(assignments)
    if len(printed) < len(assignments):
        raise BadAnswer(f"it printed a solution with two values for one variable: {_shown(solution)}")
    values: list[int] = []
    for name, size in wanted:
        entries = printed.get(name.encode(), b"").replace(b"true", b"1").replace(b"false", b"0")
        try:
            own = list(map(int, filter(None, entries.split(b","))))
        except ValueError:
            own = []
        if len(own) != size:
            raise BadAnswer(f"it printed a solution without {size} whole numbers for {name}: {_shown(solution)}")
        values += own
    return tuple(values)


def _shown(solution: bytes) -> str:
    return repr(solution[:80].decode(errors="replace"))


def layouts_in(block: bytes) -> list[bytes]:
    """Each solution with its values as 0. If one can be read, so can any other that has the same layout."""
    layouts = block.translate(_DIGITS_AS_ZERO).replace(b"true", b"0").replace(b"false", b"0")
    while b"00" in layouts:
        layouts = layouts.replace(b"00", b"0")
    return layouts.replace(b",-0", b",0").replace(b"=-0", b"=0").split(SEPARATOR)[:-1]
