"""What a trace is made of."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from solvers.backends.backtracking.rules import Rule
from solvers.problem import Solution

Pair: TypeAlias = tuple[int, int]  # a variable and a value; on a board of queens, a row and a column
Standing: TypeAlias = Literal["placed", "given", "open"]


class Removal(NamedTuple):
    """Values that inference took out of the domains, for one cause."""

    rule: Rule
    source: int  # the variable whose domain set the rule off
    standing: Standing  # of the source
    value: int | None  # the source's, if it had just one
    pairs: tuple[Pair, ...]
    constraints: tuple[int, ...]  # the stated ones behind it, by number
    left: tuple[int, ...] = ()  # the source's values, if it had several and each would remove these
    is_old: bool = False  # recalled from an earlier step

    @property
    def is_direct(self) -> bool:
        """Whether it comes straight from a value on the board, and not from another removal."""
        return self.standing != "open"


class DeadEnd(NamedTuple):
    """Where inference failed."""

    rule: Rule
    emptied: int | None  # the variable that has no value left, if that is how the rule failed
    constraints: tuple[int, ...]
    chain: tuple[Removal, ...] = ()  # the removals that led to it, in order


class Spot(NamedTuple):
    """A line of a user's solver."""

    file: str
    line: int
    function: str


class Step(NamedTuple):
    """One thing that a search did."""

    kind: Literal["try", "reject", "place", "remove", "solution", "invalid"]  # the last is a wrong board that is kept
    depth: int  # how many values were in place before this one
    variable: int = 0
    value: int = 0
    reason: str = ""
    solution: Solution | None = None
    removals: tuple[Removal, ...] = ()  # what a placement ruled out
    dead_end: DeadEnd | None = None  # for a rejection by inference
    rule: Rule | None = None  # for a rejection by a check
    rival: Pair | None = None  # the value in place that this one clashes with
    spot: Spot | None = None


class Fault(NamedTuple):
    """The first step at which a user's solver goes wrong."""

    step: int  # from 1; 0 if it takes none
    reason: str
    squares: tuple[Pair, ...]  # those to point at
    cause: str = ""  # the function and the line behind it
    spots: tuple[Spot, ...] = ()  # that line, and the tests that had a say


class Cut(Exception):
    """Unwinds a search that is followed no further."""


@dataclass
class Trace:
    """Up to `most_steps` steps of one search. Each is shown to `watch` as it happens."""

    most_steps: int
    watch: Callable[[Step], None] = lambda _: None
    steps: list[Step] = field(default_factory=list)
    ending: Literal["complete", "limit", "cut"] = "complete"
    has_more: bool = False  # steps that a higher limit would show
    keeps: Literal["board", "sets", "domains", "nothing"] = "nothing"  # what the search looks at to test a value
    domains: list[list[int]] = field(default_factory=list)  # as they were stated
    givens: dict[int, int] = field(default_factory=dict)  # in place from the start, and no steps
    helpers: frozenset[int] = frozenset()  # variables that are folded away: what they do is told of the others
    opening: list[Removal] = field(default_factory=list)  # what is ruled out before the first step
    dead_end: DeadEnd | None = None  # one before the first step
    introduction: str = ""
    conclusion: str = ""  # why the search ends
    verdict: str = ""  # on a user's solver
    answer: str = ""  # what that solver itself counts or returns
    hints: list[str] = field(default_factory=list)  # those of `check`
    sources: dict[str, list[str]] = field(default_factory=dict)  # the lines of each of its files
    is_wrong: bool = False
    fault: Fault | None = None

    def add(self, step: Step) -> None:
        """Raises Cut when there is no room for it."""
        if len(self.steps) == self.most_steps:
            self.has_more = True
            raise Cut
        self.steps.append(step)
        self.watch(step)

    def count(self, kind: str) -> int:
        """How many of the steps are of this kind."""
        return sum(step.kind == kind for step in self.steps)
