"""Each assignment of the outputs once, from a solver that lists assignments of all the variables.

Repeats are dropped. If they keep coming, the hidden variables have many values for these outputs, and
listing them all could take for ever. The search then starts again in parts that leave those outputs out.
"""

from collections.abc import Callable, Iterator

from solvers.flat.model import FlatModel
from solvers.flat.tighten import restricted
from solvers.interface import Search, taking
from solvers.modelling.domain import Domain
from solvers.problem import Solution
from solvers.search.improving import add_counters

# Starting again is costly, so a search may first yield this many repeats, and as many more for each new solution.
_REPEATS_ALLOWED = 30


class ProjectedSearch(Search):
    """`whole` is the search of the model as it stands, and `translate` makes those of its parts."""

    projects = True

    def __init__(self, model: FlatModel, whole: Search, translate: Callable[[FlatModel], Search]) -> None:
        self._model = model
        self._whole = whole
        self._translate = translate
        self._seen: set[Solution] = set()
        self._pending: list[dict[int, Domain]] = []  # the outputs' domains in each part that is left

    def solutions(self) -> Iterator[Solution]:
        yield from self._drain(self._model, self._whole)
        while self._pending:
            part = restricted(self._model, self._pending.pop())
            if not part.impossible:
                yield from self._drain(part, self._translate(part))

    def _drain(self, part: FlatModel, search: Search) -> Iterator[Solution]:
        has_choice = any(len(part.domains[output]) > 1 for output in part.outputs)
        allowance = _REPEATS_ALLOWED
        try:
            with taking(search.solutions(), None if has_choice else 1) as assignments:
                for values in assignments:
                    shown = tuple([values[output] for output in part.outputs])
                    if shown not in self._seen:
                        self._seen.add(shown)
                        allowance += _REPEATS_ALLOWED
                        yield values
                    elif (allowance := allowance - 1) < 0:
                        self._pending += _parts_without(part, values)
                        return
        finally:
            add_counters(self, search)


def _parts_without(part: FlatModel, values: Solution) -> Iterator[dict[int, Domain]]:
    """One part for each output that can be the first to differ from `values`."""
    domains = {output: part.domains[output] for output in part.outputs}
    for output in part.outputs:
        if others := domains[output].without(values[output]):
            yield domains | {output: others}
        domains[output] = Domain.between(values[output], values[output])
