"""The order in which variables are decided, which is also the order in which the engine numbers them."""

from typing import NamedTuple

from solvers.backends.bitset.building.aliases import Aliases
from solvers.backends.bitset.core import branching, choices
from solvers.backends.bitset.core.branching import DOM_WDEG, NEARBY_FIRST_FAIL, TASK_ORDER
from solvers.backends.bitset.propagators.task_order import TaskOrder
from solvers.flat import FlatModel
from solvers.modelling.hints import Order, Values
from solvers.search.propagating import left_out, open_stages

_ORDERS: dict[Order, int] = {
    "input": branching.INPUT,
    "first-fail": branching.FIRST_FAIL,
    "anti-first-fail": branching.ANTI_FIRST_FAIL,
    "smallest": branching.SMALLEST,
    "largest": branching.LARGEST,
    "occurrence": branching.OCCURRENCE,
    "most-constrained": branching.MOST_CONSTRAINED,
    "max-regret": branching.MAX_REGRET,
    "dom-w-deg": branching.PLAIN_DOM_WDEG,
    "impact": branching.IMPACT,
}
# The others take the least or the greatest value.
VALUE_CHOICES: dict[Values, int] = {
    "median": choices.MEDIAN,
    "middle": choices.MIDDLE,
    "random": choices.RANDOM,
    "split": choices.SPLIT,
    "reverse-split": choices.REVERSE_SPLIT,
    "split-random": choices.SPLIT_RANDOM,
    "interval": choices.INTERVAL,
    "outdomain-min": choices.OUT_MIN,
    "outdomain-max": choices.OUT_MAX,
    "outdomain-median": choices.OUT_MEDIAN,
    "outdomain-random": choices.OUT_RANDOM,
}


class Stage(NamedTuple):
    """Variables that are all decided before the next stage begins. Only a stage of the hint has `values`."""

    variables: list[int]
    order: int
    values: Values | None = None


class Stages:
    """The model's hint, and then the rest. An alias is left out, since it is fixed along with an earlier variable.

    If the model hides choices, its outputs come first, so that each assignment of them is reached once.
    """

    def __init__(self, model: FlatModel, hinted: bool) -> None:
        self.hides = model.cost is None and model.hides_choices
        shown = set(model.outputs if self.hides else range(model.declared))
        asked = open_stages(model) if hinted else []
        hints = [hint._replace(variables=tuple(x for x in hint.variables if x in shown)) for hint in asked]
        self.follows_hint = hinted and hints == asked
        in_hint = [x for hint in hints for x in hint.variables]
        rest = left_out(model, hints)
        fixed = [x for x, domain in enumerate(model.domains) if domain.low == domain.high]
        groups = [in_hint, [x for x in rest if x in shown], [x for x in rest if x not in shown], fixed]
        upright = [*in_hint, *(model.cost.variables if model.cost else ())]
        self.aliases = Aliases(model, [x for group in groups for x in group], upright)
        source = self.aliases.source
        in_hint, self._shown, self._hidden, fixed = ([x for x in group if source[x] == x] for group in groups)
        stages = [Stage([x for x in h.variables if source[x] == x], _ORDERS[h.order], h.values) for h in hints]
        self.hinted = [stage for stage in stages if stage.variables]
        self.variables = [*in_hint, *self._shown, *self._hidden, *fixed]
        self.choices = len(in_hint) + len(self._shown)  # the outputs that are open come first
        self.task_orders = [c.variables for c in self.aliases.constraints if isinstance(c, TaskOrder)]

    @property
    def are_all_hinted(self) -> bool:
        """Whether the hint leaves no output out."""
        return not self._shown

    def first_fail(self) -> list[Stage]:
        """The hint, and then the rest by first-fail, with the declared variables first."""
        return [*self.hinted, *(Stage(rest, NEARBY_FIRST_FAIL) for rest in (self._shown, self._hidden))]

    def dom_wdeg(self) -> list[Stage]:
        """The hint, and then the rest by dom/wdeg. Auxiliary variables compete too, since they may be what fails."""
        groups = [self._shown, self._hidden] if self.hides else [self._shown + self._hidden]
        return [*self.hinted, *(Stage(rest, DOM_WDEG) for rest in groups)]

    def to_solve(self) -> list[Stage]:
        """As `dom_wdeg`, but after the hint come the orders of tasks. That is not the order of the numbers."""
        if self.hides or not self.task_orders:
            return self.dom_wdeg()
        flags = dict.fromkeys([flag for flag, *_ in self.task_orders])
        rest = [x for x in self._shown + self._hidden if x not in flags]
        return [*self.hinted, Stage(list(flags), TASK_ORDER), Stage(rest, DOM_WDEG)]
