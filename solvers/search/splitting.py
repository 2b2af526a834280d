"""Enumeration in disjoint parts, for solvers that slow down as the solutions they have excluded pile up.

A part fixes some variables. Parts that differ in a fixed value share no solution, and the parts for
all values of a variable leave none out, so their counts add up exactly.
"""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import prod
from threading import Lock
from typing import ClassVar, Literal, NamedTuple, TypeAlias

from solvers.interface import Search, taking
from solvers.modelling.flat import FlatModel
from solvers.problem import Solution

Split: TypeAlias = Literal["auto"] | int  # as needed, or once on this many variables


class Part(NamedTuple):
    fixed: Mapping[int, int]
    known: Sequence[Solution]  # its solutions that were reported before it was split off
    share: float  # of the whole search space


class SplitSearch(Search):
    patience: ClassVar[int]  # how many solutions a part may yield before "auto" splits it

    def __init__(self, model: FlatModel, split: Split) -> None:
        self.domains, self.split = model.domains, split
        self._finished_share, self._lock = 0.0, Lock()

    @abstractmethod
    def solutions_in(self, part: Part) -> Iterator[Solution]:
        """The solutions that have the part's fixed values, other than its known ones."""

    def solutions(self) -> Iterator[Solution]:
        for part in self.first_parts():
            yield from self.drain(part)

    def first_parts(self, at_least: int = 1) -> Iterator[Part]:
        undecided = [variable for variable, domain in enumerate(self.domains) if len(domain) > 1]
        depth = 0 if self.split == "auto" else self.split
        while depth < len(undecided) and prod(len(self.domains[v]) for v in undecided[:depth]) < at_least:
            depth += 1
        domains = [self.domains[variable] for variable in undecided[:depth]]
        for values in product(*domains):
            yield Part(dict(zip(undecided, values, strict=False)), (), 1 / prod(map(len, domains)))

    def drain(self, whole: Part) -> Iterator[Solution]:
        pending = [whole]
        while pending:
            part, found = pending.pop(), []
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
        variable = min(range(len(columns)), key=lambda v: max(Counter(columns[v]).values()))
        values = self.domains[variable]
        inherited: dict[int, list[Solution]] = {value: [] for value in values}
        for solution in known:
            inherited[solution[variable]].append(solution)
        return [Part({**part.fixed, variable: v}, inherited[v], part.share / len(values)) for v in values]

    def tally(self, **counters: int) -> None:
        with self._lock:
            for name, amount in counters.items():
                self.statistics[name] = self.statistics.get(name, 0) + amount

    def progress(self) -> float | None:
        return self._finished_share or None
