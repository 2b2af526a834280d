"""Record a search by wrapping the methods that it calls anyway. An untraced search has no hook to pay for."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from experiments.trace.narrators import Narrator
from solvers.backends.backtracking.rules import Rule
from solvers.backends.backtracking.search import BacktrackingSearch
from solvers.backends.textbook.scan import ScanSearch
from solvers.interface import Search, taking
from solvers.problem import Solution
from solvers.search.factoring import FactoredSearch
from solvers.search.general import DecodedSearch


class Step(NamedTuple):
    """One thing that a search did."""

    kind: Literal["try", "reject", "place", "remove", "solution"]
    depth: int  # how many values were in place before this one
    variable: int = 0
    value: int = 0
    reason: str = ""  # for a rejection
    solution: Solution | None = None
    pruned: list[tuple[int, int]] | None = None  # the (variable, value) pairs that a placement ruled out


class _TooManySteps(Exception):
    """Unwinds the search from within a wrapped method."""


@dataclass
class Recorder:
    """Keeps up to `most_steps` steps of one search, and shows each to `watch` as it happens."""

    narrator: Narrator
    most_steps: int
    watch: Callable[[Step], None] = lambda _: None
    steps: list[Step] = field(default_factory=list)
    ending: Literal["complete", "limit", "cut"] = "complete"
    domains: list[list[int]] = field(default_factory=list)  # at the first step
    _assigned: dict[int, int] = field(default_factory=dict)

    def record(self, search: Search, limit: int | None) -> None:
        """Run the search to its end, to the `limit`-th solution, or until the steps run out; `ending` says which."""
        if isinstance(search, ScanSearch):
            self._wrap_rows(search)
        elif isinstance(search, DecodedSearch):
            inner = search.inner.whole if isinstance(search.inner, FactoredSearch) else search.inner
            if isinstance(inner, BacktrackingSearch):
                self._wrap_model(inner)
        self.ending = "cut"
        with suppress(_TooManySteps), taking(search.solutions(), limit) as solutions:
            for solution in solutions:
                self._add(Step("solution", len(self._assigned), solution=solution))
            self.ending = "complete"
            if self.count("solution") == limit:
                self.ending = "limit"

    def count(self, kind: str) -> int:
        """How many of the steps are of this kind."""
        return sum(step.kind == kind for step in self.steps)

    def _add(self, step: Step) -> None:
        if len(self.steps) == self.most_steps:
            raise _TooManySteps
        self.steps.append(step)
        self.watch(step)

    def _tried(self, variable: int, value: int, allowed: bool, rule: Rule | None = None) -> None:
        self._add(Step("try", len(self._assigned), variable, value))
        if not allowed:
            reason = self.narrator.objection(self._assigned, variable, value, rule)
            self._add(Step("reject", len(self._assigned), variable, value, reason))

    def _placed(self, variable: int, value: int) -> None:
        self._add(Step("place", len(self._assigned), variable, value, pruned=[]))
        self._assigned[variable] = value

    def _removed(self, variable: int) -> None:
        value = self._assigned.pop(variable)
        self._add(Step("remove", len(self._assigned), variable, value))

    def _wrap_rows(self, search: ScanSearch) -> None:
        self.domains = search.open_columns
        _after(search, "is_safe", lambda safe, row, column: self._tried(row, column, safe))
        _after(search, "place", lambda _, row, column: self._placed(row, column))
        _after(search, "remove", lambda _, row, column: self._removed(row))

    def _wrap_model(self, search: BacktrackingSearch) -> None:
        state = search.state

        def chosen(_: object) -> None:
            self.domains = self.domains or list(map(sorted, state.domains))

        def inferred(alive: bool, variable: int) -> None:
            # Read backwards, the trail leaves each variable with its domain from before this placement.
            before = dict(reversed(state.trail[state.marks[-1] :]))
            pruned = self.steps[-1].pruned
            assert pruned is not None
            for other, domain in before.items():
                pruned.extend((other, gone) for gone in sorted(domain - state.domains[other]))
            if not alive:
                emptied = next((other for other in before if not state.domains[other]), None)
                reason = self.narrator.dead_end(emptied)
                self._add(Step("reject", len(self._assigned) - 1, variable, self._assigned[variable], reason))

        _after(search, "choose", chosen)
        _after(search, "objection", lambda rule, variable, value: self._tried(variable, value, rule is None, rule))
        _after(search, "place", lambda _, variable, value: self._placed(variable, value))
        _after(search, "infer", inferred)
        _after(search, "remove", lambda _, variable: self._removed(variable))


def _after(search: Search, method: str, observe: Callable[..., None]) -> None:
    """Call observe(result, *arguments) after each call of one of this search's methods."""
    real = getattr(search, method)

    def observed(*arguments: int) -> Any:
        result = real(*arguments)
        observe(result, *arguments)
        return result

    setattr(search, method, observed)
