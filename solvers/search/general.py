"""The base of the general backends, which translate any Model and know no puzzle by name."""

from abc import abstractmethod
from collections.abc import Collection, Iterator
from math import log10
from typing import ClassVar, get_args

from solvers.errors import Unsupported
from solvers.flat.components import components_of
from solvers.flat.constraints import Basic, Constraint
from solvers.flat.flatten import flatten
from solvers.flat.model import FlatModel
from solvers.flat.repertoire import BASIC, Repertoire, fit_hint
from solvers.formats.instance import ReadModel
from solvers.interface import Search, Solver, TaskName, found_by, keep_found, keep_sample, kept_sample, taking
from solvers.losses import HINT_FOLLOWED, HINT_IGNORED, record_hint_loss, record_loss
from solvers.modelling.model import Model
from solvers.problem import Problem, Solution
from solvers.search.factoring import FactoredSearch
from solvers.search.improving import Restarts
from solvers.search.projection import ProjectedSearch

LARGEST_MODEL = 4_000_000  # values, over all domains: queens up to N=2,000
MOST_DIGITS = 2_000_000  # in a count that the commands print
GLOBALS = frozenset(get_args(Constraint)) - frozenset(get_args(Basic))  # every kind that `takes` may hold


class GeneralSolver(Solver):
    """The base of a backend that solves any Model. A subclass writes `translate`.

    It then gets decompositions, projection onto the outputs, counting by components, and optimisation. It may set
    `takes` to the classes of `solvers.flat` that it supports natively, beyond the basic five. It may set
    `lists_domains` to False if a wide domain costs it no more memory than a narrow one.
    """

    tasks: ClassVar[tuple[TaskName, ...]] = ("count", "solve", "enumerate", "optimize")
    scope = f"any problem whose model has at most {LARGEST_MODEL:,} values"
    takes: ClassVar[Collection[type]] = ()  # the flat constraints that it translates, beyond the basic five
    lists_domains: ClassVar[bool] = True  # whether its memory grows with the number of values

    @abstractmethod
    def translate(self, model: FlatModel) -> Search:
        """A Search that yields each solution of the flat `model` once, as the values of all its variables.

        The model has at least one variable, and no empty domain. Raise Unsupported for a model that cannot be solved.
        """

    def translate_to_optimize(self, model: FlatModel) -> Search:
        """As `translate`, but each solution costs less than the last, and the final one is optimal.

        By default, the model is translated again for each bound on its cost.
        """
        return Restarts(model, self.translate)

    def _repertoire(self, model: FlatModel) -> Repertoire | None:
        """What it can follow of this model's hint. With None it gets only the basic choices, and may ignore them."""
        return None

    def _flattened(self, problem: Problem, optimize: bool = False) -> FlatModel:
        """The problem's flat model, with a hint that this backend can follow."""
        stated = problem.to_model()
        model = flatten(stated, self.takes, optimize)
        if isinstance(stated, ReadModel):
            model.hint_losses += stated.hint_losses
        repertoire = self._repertoire(model)
        fit_hint(model, repertoire or BASIC)
        if repertoire is None and model.hint_losses:
            model.hint_losses = [HINT_IGNORED]
        if stated.has_hint:
            model.hint_followed = repertoire is not None
        return model

    def supports(self, problem: Problem) -> bool:
        """Whether the model of `problem` is small enough to build."""
        if problem.model_size <= LARGEST_MODEL:
            return True
        # A puzzle lists its domains to state its model. A Model is already stated, and may only look wide.
        if not isinstance(problem, Model):
            return False
        return not self.lists_domains or _constrained_size(flatten(problem, self.takes)) <= LARGEST_MODEL

    def _why_unsupported(self, problem: Problem) -> str:
        if not isinstance(problem, Model) or not self.lists_domains or problem.model_size <= LARGEST_MODEL:
            return super()._why_unsupported(problem)
        too_wide = f"it can list at most {LARGEST_MODEL:,} values, and this model has {problem.model_size:,}"
        if sum(log10(len(output.values) or 1) for output in problem.outputs) > MOST_DIGITS:
            return f"the count could have over {MOST_DIGITS:,} digits, which is too many to print; {too_wide}"
        return too_wide

    def prepare(self, problem: Problem) -> Search:
        """A Search for the solutions of `problem`. Raises Unsupported if the backend cannot take its model."""
        model = self._flattened(problem)
        if _is_trivial(model):
            return DecodedSearch(problem, model, _Trivial(model))
        free, components = components_of(model)
        if free or len(components) > 1:
            return DecodedSearch(problem, model, FactoredSearch(model, free, components, self._search_of))
        return DecodedSearch(problem, model, self._search_of(model))

    def _search_of(self, model: FlatModel) -> Search:
        self._require_listable(model)
        search = self.translate(model)
        if model.hides_choices and not search.projects:
            return ProjectedSearch(model, search, self.translate)
        return search

    def prepare_to_optimize(self, problem: Problem) -> Search:
        """A Search for ever better solutions of `problem`. Raises Unsupported if the backend cannot take its model."""
        model = self._flattened(problem, optimize=True)
        self._require_listable(model)
        if model.cost is None and not model.impossible:  # a Problem that scores its solutions itself
            return super().prepare_to_optimize(problem)
        search = _Trivial(model) if _is_trivial(model) else self.translate_to_optimize(model)
        return DecodedSearch(problem, model, search)

    def _require_listable(self, model: FlatModel) -> None:
        if self.lists_domains and _size(model) > LARGEST_MODEL:
            widest = max(range(len(model.domains)), key=lambda variable: len(model.domains[variable]))
            raise Unsupported(
                f"lists every value, and takes at most {LARGEST_MODEL:,}: this model needs {_size(model):,}, "
                f"of which {len(model.domains[widest]):,} are for {model.name(widest)}"
            )


def _size(model: FlatModel) -> int:
    return 0 if model.impossible else sum(map(len, model.domains))


def _constrained_size(model: FlatModel) -> int:
    """The number of values that a count must list, which leaves out those of variables in no constraint.

    If those variables would make the count too long to print, they are included, so that the model is refused.
    """
    free = [] if model.impossible else components_of(model)[0]
    if sum(log10(len(model.domains[variable])) for variable in set(free).intersection(model.outputs)) > MOST_DIGITS:
        return _size(model)
    return _size(model) - sum(len(model.domains[variable]) for variable in free)


def _is_trivial(model: FlatModel) -> bool:
    return model.impossible or not model.domains


class _Trivial(Search):
    def __init__(self, model: FlatModel) -> None:
        self._impossible = model.impossible
        self.statistics["nodes"] = 0

    def solutions(self) -> Iterator[Solution]:
        if not self._impossible:
            yield ()


class DecodedSearch(Search):
    """A search over a model's values, seen as a search for the problem's solutions."""

    projects = True

    def __init__(self, problem: Problem, model: FlatModel, search: Search) -> None:
        self._problem = problem
        self.model = model
        self.inner = search
        self.statistics = search.statistics
        self.statistics.update({f"decomposed_{kind}": times for kind, times in model.decomposed.items()})
        if model.hint_followed is not None:
            self.statistics.setdefault(HINT_FOLLOWED, model.hint_followed)
        for loss in model.hint_losses:
            record_hint_loss(self.statistics, loss)
        for loss in problem.losses if isinstance(problem, ReadModel) else ():
            record_loss(self.statistics, loss)

    def solutions(self) -> Iterator[Solution]:
        with taking(self.inner.solutions()) as assignments:
            for values in assignments:
                if (solution := self._problem.decode(tuple(values[: self.model.declared]))) is not None:
                    yield solution

    def count(self, limit: int | None = None) -> int:
        if self._problem.drops_solutions:
            return super().count(limit)
        try:
            count = self.inner.count(limit)
        finally:
            keep_found(self, found_by(self.inner))
        keep_sample(self, self._decoded_sample())
        return count

    def _decoded_sample(self) -> list[Solution]:
        """A program that counts may leave out the values of hidden variables, which are then None."""
        solutions = []
        for values in kept_sample(self.inner):
            declared = tuple(values[: self.model.declared])
            if None in declared:
                solutions.append(tuple([declared[output.index] for output in self._problem.to_model().outputs]))
            elif (solution := self._problem.decode(declared)) is not None:
                solutions.append(solution)
        return solutions

    def progress(self) -> float | None:
        return self.inner.progress()

    def bound(self) -> int | None:
        least = self.inner.bound()
        return None if least is None or self.model.cost is None else self.model.cost.as_stated(least)
