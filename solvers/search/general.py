"""The base of the general backends, which translate any Model and know no puzzle by name."""

from abc import abstractmethod
from collections.abc import Iterator

from solvers.interface import Search, Solver, taking
from solvers.modelling.flat import FlatModel, flatten
from solvers.problem import Problem, Solution

LARGEST_MODEL = 4_000_000  # values, over all domains: queens up to N=2,000


class GeneralSolver(Solver):
    scope = f"any problem whose model has at most {LARGEST_MODEL:,} values"

    @abstractmethod
    def translate(self, model: FlatModel) -> Search:
        """A search that yields the values of all the variables. There is at least one, and no empty domain."""

    def supports(self, problem: Problem) -> bool:
        return problem.model_size <= LARGEST_MODEL

    def prepare(self, problem: Problem) -> Search:
        model = flatten(problem.to_model())
        search = _Trivial(model) if model.impossible or not model.domains else self.translate(model)
        return DecodedSearch(problem, model.declared, search)


class _Trivial(Search):
    def __init__(self, model: FlatModel) -> None:
        self._impossible = model.impossible
        self.statistics["nodes"] = 0

    def solutions(self) -> Iterator[Solution]:
        if not self._impossible:
            yield ()


class DecodedSearch(Search):
    """A search over a model's values, seen as a search for the problem's solutions."""

    def __init__(self, problem: Problem, declared: int, search: Search) -> None:
        self._problem, self._declared, self.inner = problem, declared, search
        self.statistics = search.statistics

    def solutions(self) -> Iterator[Solution]:
        with taking(self.inner.solutions()) as assignments:
            for values in assignments:
                if (solution := self._problem.decode(values[: self._declared])) is not None:
                    yield solution

    def count(self, limit: int | None = None) -> int:
        return super().count(limit) if self._problem.drops_solutions else self.inner.count(limit)

    def progress(self) -> float | None:
        return self.inner.progress()
