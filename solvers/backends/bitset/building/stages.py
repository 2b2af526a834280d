"""The order in which variables are taken up: the model's hint, and then the rest."""

from typing import NamedTuple

from solvers.backends.bitset.core import branching
from solvers.flat import FlatModel
from solvers.search.propagating import left_out, open_stages

_ORDERS = {
    "input": branching.INPUT,
    "first-fail": branching.FIRST_FAIL,
    "smallest": branching.SMALLEST,
    "largest": branching.LARGEST,
}


class Stage(NamedTuple):
    """Variables that are all decided before the next stage begins."""

    variables: list[int]
    order: int
    descends: bool = False


class Stages:
    """If the model hides choices, its outputs come first, so that each assignment of them is reached once."""

    def __init__(self, model: FlatModel, hinted: bool) -> None:
        self.hides = model.cost is None and model.hides_choices
        shown = set(model.outputs if self.hides else range(model.declared))
        asked = open_stages(model) if hinted else []
        hints = [hint._replace(variables=tuple(x for x in hint.variables if x in shown)) for hint in asked]
        self.follows_hint = hinted and hints == asked
        self.hinted = [Stage(list(h.variables), _ORDERS[h.order], h.values == "max") for h in hints if h.variables]
        rest = left_out(model, hints)
        self._shown = [x for x in rest if x in shown]
        self._hidden = [x for x in rest if x not in shown]
        fixed = [x for x, domain in enumerate(model.domains) if len(domain) == 1]
        self.variables = [*(x for stage in self.hinted for x in stage.variables), *self._shown, *self._hidden, *fixed]
        self.choices = len(self.variables) - len(self._hidden) - len(fixed)  # the outputs that are open come first

    @property
    def are_all_hinted(self) -> bool:
        """Whether the hint leaves no output out."""
        return not self._shown

    def steady(self) -> list[Stage]:
        """The rest by the sizes of their domains, with the declared ones first."""
        return [*self.hinted, *(Stage(rest, branching.NEARBY_FIRST_FAIL) for rest in (self._shown, self._hidden))]

    def weighted(self) -> list[Stage]:
        """Failures show which variables matter, and those may well be auxiliary."""
        groups = [self._shown, self._hidden] if self.hides else [self._shown + self._hidden]
        return [*self.hinted, *(Stage(rest, branching.WEIGHTED) for rest in groups)]
