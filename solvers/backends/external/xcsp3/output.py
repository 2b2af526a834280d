"""What a solver prints in the XCSP competitions: lines that start with s, v, o or d."""

import re
from collections import deque
from collections.abc import Iterator

from solvers.backends.external.process import ProgramRun
from solvers.errors import GaveUp, Unsupported

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_DIAGNOSTIC = re.compile(r"([A-Z][A-Z_ ]*?) +([0-9]{1,400})(?: .*)?")  # such as WRONG DECISIONS 12
_ACE_CLOCK = re.compile(r"wck:([0-9]+\.[0-9]+) +cpu:.*")  # the last one is since its search began
_OBJECTIVE = re.compile(r"-?[0-9]{1,40}\b")
_GOOD_EXITS = (0, 10, 20, 30)
_END = "</instantiation>"


class Output:
    """The attributes fill in as `instantiations` is read."""

    def __init__(self, run: ProgramRun, statistics: dict[str, int | float]) -> None:
        self.status = ""  # such as SATISFIABLE
        self.found: int | None = None  # how many solutions it says that it has found
        self.objective: int | None = None  # the last that it has claimed
        self._is_explored = False
        self._run = run
        self._statistics = statistics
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
            self.status = rest
        elif kind == "o" and (objective := _OBJECTIVE.match(rest)):
            self.objective = int(objective[0])
        elif kind == "d":
            self._note_diagnostic(rest)
        elif clock := _ACE_CLOCK.fullmatch(f"{kind} {rest}"):
            self._statistics["own_seconds"] = float(clock[1])
        elif kind:
            self._remarks.append(f"{kind} {rest}"[:200].strip())

    def _note_diagnostic(self, text: str) -> None:
        if text == "COMPLETE EXPLORATION":
            self._is_explored = True
        elif counter := _DIAGNOSTIC.fullmatch(text):
            if counter[1] == "FOUND SOLUTIONS":
                self.found = int(counter[2])
            elif counter[1] == "BOUND":
                self.objective = int(counter[2])
            elif not counter[1].startswith("WCK"):
                self._statistics["_".join(counter[1].lower().split())] = int(counter[2])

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
        if self.status not in ("SATISFIABLE", "UNSATISFIABLE", "OPTIMUM FOUND"):
            raise self._run.failure(f"printed the unknown status {self.status[:40]!r}")


def _kind_and_rest(line: str) -> tuple[str, str]:
    if "\x1b" in line:
        line = _COLOUR.sub("", line)
    kind, rest, *_ = [*line.split(maxsplit=1), "", ""]
    return kind, rest.strip()


def _content(instantiation: str) -> list[str]:
    """Without the attributes, which may differ for the same solution."""
    return instantiation.partition(">")[2].split()
