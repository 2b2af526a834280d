"""The backend fzn:PROGRAM ARG, for any program that follows the FlatZinc specification."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import ClassVar

import solvers.flat as flat
from solvers.backends.programs.flatzinc.search import FileSearch, TranslatedSearch
from solvers.backends.programs.process import command_words
from solvers.errors import InputError, Unsupported
from solvers.flat.model import FlatModel
from solvers.formats.flatzinc.reader import FlatZincModel
from solvers.formats.flatzinc.writer import Translation
from solvers.formats.source import source_of
from solvers.interface import Search, Solver
from solvers.problem import Problem, Solution
from solvers.search.general import LARGEST_MODEL, GeneralSolver
from solvers.search.improving import add_counters
from solvers.search.projection import ProjectedSearch

LARGEST_INTEGER = 2**31 - 2  # Gecode's limit. Some other solvers overflow 32 bits in silence


class FlatZincSolver(GeneralSolver):
    """What the protocol and `gecode` share."""

    scope = f"any model within 32 bits, and any puzzle whose model has at most {LARGEST_MODEL:,} values"
    lists_domains = False
    has_wide_sums: ClassVar[bool] = False  # whether it is known to add in 64 bits

    @abstractmethod
    def search_of(self, model: FlatModel) -> TranslatedSearch: ...

    def translate(self, model: FlatModel) -> Search:
        self._require_range(model)
        if model.hides_choices:
            return _OnOutputs(model, self.search_of)
        return self.search_of(model)

    def translate_to_optimize(self, model: FlatModel) -> Search:
        assert model.cost
        plain = replace(model, cost=model.cost._replace(constant=0, sign=1))
        self._require_range(plain)
        return self.search_of(plain)

    def _require_range(self, model: FlatModel) -> None:
        for what, numbers in self._numbers_in(model):
            if (largest := max(map(abs, numbers))) > LARGEST_INTEGER:
                name = model.name(what) if isinstance(what, int) else what
                raise Unsupported(f"takes integers up to ±{LARGEST_INTEGER:,}, but {name} reaches {largest:,}")

    def _numbers_in(self, model: FlatModel) -> Iterator[tuple[int | str, tuple[int, ...]]]:
        """Each variable or other part, with its extreme numbers."""
        for variable, domain in enumerate(model.domains):
            yield variable, (domain.low, domain.high)
        if cost := model.cost:
            yield "the objective", (*cost.coefficients, *model.span(cost.variables, cost.coefficients))
        for constraint in model.constraints:
            match constraint:
                case (flat.Linear() as linear) | flat.Reified(_, linear):
                    yield "a sum", (*linear.coefficients, linear.bound)
                    if not self.has_wide_sums:
                        yield "a sum", model.span(linear.variables, linear.coefficients)
                case flat.AllDifferent(variables, offsets):
                    for variable, offset in zip(variables, offsets, strict=True):
                        domain = model.domains[variable]
                        yield "a term", (offset, domain.low + offset, domain.high + offset)
                case flat.NoOverlap(starts, durations) | flat.Cumulative(starts, durations):
                    for task in zip(starts, durations, strict=True):
                        yield "a task's end", model.span(task, (1, 1))


class _OnOutputs(Search):
    """For a model with hidden variables. A count leaves those to the program, but a listed solution shows them."""

    projects = True

    def __init__(self, model: FlatModel, search_of: Callable[[FlatModel], TranslatedSearch]) -> None:
        self._whole = search_of(model)
        self._listing = ProjectedSearch(model, self._whole, search_of)
        self.statistics = self._listing.statistics

    def count(self, limit: int | None = None) -> int:
        try:
            return self._whole.count(limit)
        finally:
            self.first_counted = self._whole.first_counted
            add_counters(self, self._whole)

    def solutions(self) -> Iterator[Solution]:
        return self._listing.solutions()


def flatzinc_backend(command: str) -> type[Solver]:
    words = command_words(command)
    if words[-1] == "{file}":
        words.pop()
    if any("{file}" in word for word in words):
        raise InputError(f"the command {command!r} needs no {{file}}: a FlatZinc solver gets its file last")

    class FlatZincProgram(FlatZincSolver):
        """A FlatZinc solver of the user's."""

        takes = Translation.takes

        def search_of(self, model: FlatModel) -> TranslatedSearch:
            return TranslatedSearch(words, Translation(model))

        def prepare(self, problem: Problem) -> Search:
            return _as_it_is(words, problem, optimizes=False) or super().prepare(problem)

        def prepare_to_optimize(self, problem: Problem) -> Search:
            return _as_it_is(words, problem, optimizes=True) or super().prepare_to_optimize(problem)

    return FlatZincProgram


def _as_it_is(words: list[str], problem: Problem, optimizes: bool) -> Search | None:
    data = source_of(problem, "flatzinc")
    if data is None or not isinstance(problem, FlatZincModel):
        return None
    return FileSearch(words, problem, data, optimizes)
