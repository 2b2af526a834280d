"""Branch and bound: after each solution, the search goes on with one more rule, that the cost be less."""

from collections.abc import Iterator

from solvers.backends.backtracking.arithmetic import AtMostRule
from solvers.backends.backtracking.ordering import Order
from solvers.backends.backtracking.search import BacktrackingSearch, Inference, Values
from solvers.flat import FlatModel
from solvers.problem import Solution


class BranchAndBound(BacktrackingSearch):
    """Its solutions each cost less than the last."""

    def __init__(self, model: FlatModel, order: Order, values: Values, inference: Inference) -> None:
        super().__init__(model, order, values, inference)
        assert model.cost
        self.cost = model.cost
        self.hidden = set()  # other values of a hidden variable may cost less
        self.least, most = model.span(self.cost.variables, self.cost.coefficients)
        self.ceiling = AtMostRule(zip(self.cost.variables, self.cost.coefficients, strict=True), most)
        hinted = {variable for hint in model.hints for variable in hint.variables}
        self.ordering.descending |= {v for v, weight in self.ceiling.weights.items() if weight < 0} - hinted

    def search(self) -> Iterator[Solution]:
        for values in super().search():
            self.ceiling.bound = self.cost.of(values) - 1
            yield values
            if self.ceiling.bound < self.least:
                return

    def infer(self, variable: int) -> bool:
        # The ceiling may have come down since this variable's values were listed, so it is applied at every step.
        if self.inference == "none":
            return self.ceiling.is_within_reach(self.state)
        return self.ceiling.prune(self.state, variable) and super().infer(variable)

    def bound(self) -> int:
        return self.least
