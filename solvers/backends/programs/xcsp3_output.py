"""What a solver prints in the XCSP competitions: lines that start with s, v, o or d."""

import re
from collections import deque
from collections.abc import Iterator

from solvers.backends.programs.process import ProgramRun
from solvers.errors import GaveUp, Unsupported
from solvers.search.statistics import Statistic, leading_statistic, snake_case

# ACE writes numbers by its locale. It groups digits in threes with a comma, a point, an apostrophe or a special space.
_GROUP_MARKS = ",.'\u2019\u066c\u00a0\u2009\u202f"
_DIRECTION_MARKS = "\u061c\u200e"  # in a script that runs from the right, one of these comes before a minus
_SIGN = rf"[{_DIRECTION_MARKS}]?[-+\u2212]?"
# A number has at most about 400 digits, so that converting it is quick.
_PLAIN_DIGITS = r"\d{1,400}"
_GROUPED_DIGITS = rf"\d{{1,3}}(?:[{_GROUP_MARKS}]\d{{3}}){{1,133}}"
_SPACED_DIGITS = r"\d{1,3}(?: \d{3}){1,133}"
_NUMBER = f"{_SIGN}(?:{_GROUPED_DIGITS}|{_PLAIN_DIGITS})"

_LEADING_NUMBER = re.compile(rf"({_NUMBER})(?:[ \t].*)?")  # the time often follows an objective
_COUNT = re.compile(rf"({_NUMBER}|{_SPACED_DIGITS})(?:[ \t]+\(.*)?")  # a remark in brackets may follow
_FOUND = re.compile(r"FOUND[\s_]*SOLUTIONS?\s*(.*)", re.IGNORECASE)
_BOUND = re.compile(r"BOUND\b\s*(.*)")
# A name in capitals may have several words, as in WRONG DECISIONS 12. Any other is one word, or ends at : or =.
_DIAGNOSTIC = re.compile(
    r"""
    (?P<name> [A-Za-z][\w -]*? (?=\s*[:=]) | [A-Z][A-Z0-9_-]* (?:[ ][A-Z][A-Z0-9_-]*)* | [A-Za-z][\w-]* )
    (?: \s*[:=]\s* | \s+ ) (?P<value> \S.* )
    """,
    re.VERBOSE,
)
_DECIMAL = re.compile(r"[-+]?(0\.[0-9]+|[0-9]+\.([0-9]{1,2}|[0-9]{4,}))( .*)?")  # its point cannot be grouping digits
_STATUSES = ("SATISFIABLE", "UNSATISFIABLE", "OPTIMUM FOUND", "UNKNOWN", "UNSUPPORTED")
_ACE_CLOCK = re.compile(r"wck:([0-9]+\.[0-9]+) +cpu:.*")  # the last such line gives the time of its search
_GOOD_EXITS = (0, 10, 20, 30)
_END = "</instantiation>"


class Output:
    """The output of one run. Its attributes are filled in while `instantiations` is read."""

    def __init__(self, run: ProgramRun) -> None:
        self.status = ""  # such as SATISFIABLE
        self.found: int | None = None  # how many solutions it says that it has found
        self.objective: int | None = None  # the last that it has claimed
        self.counters: dict[str, Statistic] = {}
        self._is_explored = False
        self._run = run
        self._remarks: deque[str] = deque(maxlen=4)  # its last lines of no known kind, which may say why it failed

    @property
    def is_complete(self) -> bool:
        """Whether it has declared that there are no more solutions."""
        return self._is_explored or self.status == "UNSATISFIABLE"

    def instantiations(self) -> Iterator[str]:
        """The text of each solution, as it comes. It ends only if the program has given an answer."""
        pieces: list[str] = []
        last = None  # the last solution before the status, which a solver may repeat after it
        for line in self._run.lines():
            kind, rest = _kind_and_rest(line)
            if kind != "v":
                self._note(kind, rest)
                continue
            pieces.append(rest)
            if rest.endswith(_END):
                text = " ".join(pieces)
                pieces = []
                if not self.status:
                    last = text
                    yield text
                elif last is None or _content(text) != _content(last):
                    yield text
        if any(pieces):
            raise self._run.failure("printed v lines that are no whole <instantiation>")
        self._require_an_answer()

    def _note(self, kind: str, rest: str) -> None:
        if kind == "s":
            self._note_status(rest)
        elif kind == "o":
            self.objective = self._number(_LEADING_NUMBER, rest, f"o {rest}")
        elif kind == "d":
            self._note_diagnostic(rest)
        elif clock := _ACE_CLOCK.fullmatch(f"{kind} {rest}"):
            self.counters["own_seconds"] = float(clock[1])
        elif kind:
            self._remarks.append(f"{kind} {rest}"[:200].strip())

    def _note_status(self, status: str) -> None:
        if status not in _STATUSES:
            raise self._run.failure(f"printed the unknown status {status[:40]!r}")
        both = {self.status, status}
        if "UNSATISFIABLE" in both and not both.isdisjoint(["SATISFIABLE", "OPTIMUM FOUND"]):
            raise self._run.failure(f"said {self.status}, and then {status}")
        self.status = status

    def _note_diagnostic(self, text: str) -> None:
        if text == "COMPLETE EXPLORATION":
            self._is_explored = True
        elif found := _FOUND.fullmatch(text):
            self.found = self._number(_COUNT, found[1], f"d {text}")
        elif bound := _BOUND.fullmatch(text):
            self.objective = self._number(_LEADING_NUMBER, bound[1], f"d {text}")
        elif line := _DIAGNOSTIC.fullmatch(text):
            name = snake_case(line["name"])
            self.counters[name] = _diagnostic_value(name, line["value"])

    def _number(self, pattern: re.Pattern[str], text: str, line: str) -> int:
        number = pattern.fullmatch(text)
        if not number:
            raise self._run.unreadable(line)
        return _ungrouped(number[1])

    def _require_an_answer(self) -> None:
        code = self._run.exit_code()
        if self.status == "UNSUPPORTED":
            raise Unsupported("says that it does not support this instance")
        if code not in _GOOD_EXITS:
            raise self._run.failure(f"ended with code {code}")
        if self.status == "UNKNOWN":
            raise GaveUp("it stopped with the status UNKNOWN")
        if not self.status:
            said = f"; its output ends: {' / '.join(self._remarks)}" if self._remarks else ""
            raise self._run.failure(f"printed no status line, such as s SATISFIABLE{said}")


def _diagnostic_value(name: str, printed: str) -> Statistic:
    """1.250 is a count with its digits grouped, unless the name says that it is a time."""
    number = _LEADING_NUMBER.fullmatch(printed)
    is_time = re.search("wck|cpu|time|seconds", name)
    if number and not is_time and not _DECIMAL.fullmatch(printed):
        return _ungrouped(number[1])
    return leading_statistic(printed)


def _ungrouped(number: str) -> int:
    return int(re.sub(f"[{_GROUP_MARKS}{_DIRECTION_MARKS} ]", "", number).replace("\u2212", "-"))


def _kind_and_rest(line: str) -> tuple[str, str]:
    kind, rest, *_ = [*line.split(maxsplit=1), "", ""]
    return kind, rest.strip()


def _content(instantiation: str) -> list[str]:
    """Without the attributes, which may differ for the same solution."""
    return instantiation.partition(">")[2].split()
