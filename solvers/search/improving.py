"""Branch and bound for a solver that can only answer: is there a solution that costs at most this?"""

from abc import abstractmethod
from collections.abc import Callable, Iterator

from solvers.errors import BadAnswer
from solvers.flat.model import FlatModel
from solvers.flat.tighten import restricted
from solvers.interface import Search, taking
from solvers.losses import HINT_FOLLOWED, has_hint_loss
from solvers.problem import Solution
from solvers.search.statistics import add_statistics


class Descent(Search):
    """Asks again and again for a solution that is cheaper than the best so far.

    After each success it asks for twice the improvement, so that a wide objective does not take a step for each value.
    """

    def __init__(self, model: FlatModel) -> None:
        assert model.cost
        self.model = model
        self.cost = model.cost
        self._least, _ = model.span(self.cost.variables, self.cost.coefficients)

    @abstractmethod
    def solve_within(self, most: int | None) -> Solution | None:
        """The values of all the variables, at a cost of at most `most`; or None if there are none."""

    def solutions(self) -> Iterator[Solution]:
        found = self.solve_within(None)
        if found is None:
            return
        best = self.cost.of(found)
        yield found
        gain = 1
        while self._least < best:
            most = max(self._least, best - gain)
            found = self.solve_within(most)
            if found is None:
                self._least = most + 1
                gain = 1
            else:
                best = self.cost.of(found)
                if best > most:  # asking again would get the same answer for ever
                    raise BadAnswer(f"asked for a cost of at most {most:,}, it gave a solution that costs {best:,}")
                gain *= 2
                yield found

    def bound(self) -> int:
        return self._least


class Restarts(Descent):
    """Translates the model again for each ceiling on the cost."""

    def __init__(self, model: FlatModel, translate: Callable[[FlatModel], Search]) -> None:
        super().__init__(model)
        self._translate = translate
        self._unbounded = translate(model)  # now, so that building is timed as building

    def solve_within(self, most: int | None) -> Solution | None:
        search = self._unbounded
        if most is not None:
            bounded = restricted(self.model, {}, most)
            if bounded.impossible:
                return None
            search = self._translate(bounded)
        try:
            with taking(search.solutions(), 1) as solutions:
                return next(solutions, None)
        finally:
            add_counters(self, search)


def add_counters(total: Search, part: Search, is_component: bool = False) -> None:
    """Add a finished search's statistics to those of the search that it was a part of."""
    add_statistics(total.statistics, part.statistics, is_component)
    if has_hint_loss(total.statistics):
        total.statistics[HINT_FOLLOWED] = False
