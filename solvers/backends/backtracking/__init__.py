"""Hand-written search over any Model: search.py chooses and undoes, rules.py checks and prunes."""

from solvers.backends.backtracking.search import BacktrackingSearch, Inference, Order, Values
from solvers.backends.flat import FlatModel
from solvers.backends.general import GeneralSolver
from solvers.interface import Search


class Backtracking(GeneralSolver):
    """Hand-written backtracking over any Model, with the heuristics that a course teaches."""

    def __init__(self, order: Order = "mrv", values: Values = "static", inference: Inference = "forward") -> None:
        self.order, self.values, self.inference = order, values, inference

    def translate(self, model: FlatModel) -> Search:
        return BacktrackingSearch(model, self.order, self.values, self.inference)
