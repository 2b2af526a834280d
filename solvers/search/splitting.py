"""Enumeration in disjoint parts, for solvers that slow down as the solutions they have excluded pile up.

A part fixes some variables, or holds wide ones to a slice of their values. Parts that differ in one of those
share no solution, and the parts for all values of a variable leave none out, so their counts add up exactly.
"""

from abc import abstractmethod
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import prod
from threading import Lock
from typing import ClassVar, Literal, NamedTuple, TypeAlias

from solvers.flat.model import FlatModel
from solvers.interface import Search, taking
from solvers.modelling.domain import Span
from solvers.problem import Solution

Split: TypeAlias = Literal["auto"] | int  # as needed, or once on this many variables

_WIDE = 2048  # A variable with more values than this is split into slices, not into single values.
_SLICES = 16


class Part(NamedTuple):
    """A piece of the search space."""

    spans: Mapping[int, Span]  # the bounds that it puts on some variables
    known: Sequence[Solution]  # its solutions that were reported before it was split off
    share: float  # of the whole search space


class SplitSearch(Search):
    """A subclass writes `solutions_in`."""

    patience: ClassVar[int]  # how many solutions a part may yield before "auto" splits it

    def __init__(self, model: FlatModel, split: Split) -> None:
        self.domains = model.domains
        self.split = split
        # Parts that differed in a hidden variable could share a solution's outputs.
        deciding = model.outputs if self.projects else range(model.declared)
        self._undecided = [variable for variable in deciding if len(self.domains[variable]) > 1]
        self._finished_share = 0.0
        self._lock = Lock()

    @abstractmethod
    def solutions_in(self, part: Part) -> Iterator[Solution]:
        """The solutions within the part's spans, other than its known ones."""

    def solutions(self) -> Iterator[Solution]:
        for part in self.first_parts():
            yield from self.drain(part)

    def first_parts(self, at_least: int = 1) -> Iterator[Part]:
        depth = 0 if self.split == "auto" else self.split
        pieces: list[list[Span]] = []
        for variable in self._undecided:
            if len(pieces) >= depth and prod(map(len, pieces)) >= at_least:
                break
            pieces.append(self._pieces(variable, None))
        for spans in product(*pieces):
            yield Part(dict(zip(self._undecided, spans, strict=False)), (), 1 / prod(map(len, pieces)))

    def drain(self, whole: Part) -> Iterator[Solution]:
        """All of a part's solutions, splitting it further as often as it runs out of patience."""
        pending = [whole]
        while pending:
            part = pending.pop()
            found = []
            self.tally(parts=1)
            with taking(self.solutions_in(part), self.patience if self.split == "auto" else None) as solutions:
                for solution in solutions:
                    if self.split == "auto":
                        found.append(solution)
                    yield solution
            if len(found) == self.patience:
                self.tally(splits=1)
                pending += self._divide(part, [*part.known, *found])
            else:
                self._finished_share += part.share

    def _divide(self, part: Part, known: list[Solution]) -> list[Part]:
        """Split on the variable that spreads the known solutions most evenly."""
        columns = list(zip(*known, strict=True))
        variable = min(self._undecided, key=lambda v: max(Counter(columns[v]).values()))
        pieces = self._pieces(variable, part.spans.get(variable))
        starts = [low for low, _ in pieces]
        inherited: list[list[Solution]] = [[] for _ in pieces]
        for solution in known:
            inherited[bisect_right(starts, solution[variable]) - 1].append(solution)
        share = part.share / len(pieces)
        return [Part({**part.spans, variable: span}, its, share) for span, its in zip(pieces, inherited, strict=True)]

    def _pieces(self, variable: int, within: Span | None) -> list[Span]:
        domain = self.domains[variable]
        if len(domain) <= _WIDE:
            return [(value, value) for value in domain]
        left = domain.within(*within) if within else domain
        step = -(-len(left) // _SLICES)
        return [(left[start], left[min(start + step, len(left)) - 1]) for start in range(0, len(left), step)]

    def tally(self, **counters: int) -> None:
        with self._lock:
            for name, amount in counters.items():
                self.statistics[name] = self.statistics.get(name, 0) + amount

    def progress(self) -> float | None:
        return self._finished_share or None
