"""The base of the backends that find one solution and never count."""

from abc import abstractmethod
from collections.abc import Iterator

from solvers.errors import Unsupported
from solvers.interface import Search
from solvers.problem import Solution


class OneSolutionSearch(Search):
    """A search that yields what `find` returns, and refuses to go on."""

    @abstractmethod
    def find(self) -> Solution | None:
        """A solution, or None if there is certainly none. Otherwise, raise GaveUp."""

    def solutions(self) -> Iterator[Solution]:
        solution = self.find()
        if solution is not None:
            yield solution
            # Ending here would claim that there are no more.
            raise Unsupported("this backend finds one solution and cannot list the others")
