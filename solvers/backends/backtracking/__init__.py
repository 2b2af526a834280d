"""Hand-written search over any Model: search.py chooses and undoes, rules.py checks and prunes."""

from solvers.backends.backtracking.search import BacktrackingSearch, Inference, Order, Values
from solvers.interface import Search
from solvers.modelling.flat import FlatModel
from solvers.search.general import GeneralSolver


class Backtracking(GeneralSolver):
    """Hand-written backtracking over any Model, with the heuristics that a course teaches."""

    def __init__(self, order: Order = "mrv", values: Values = "static", inference: Inference = "forward") -> None:
        self.order, self.values, self.inference = order, values, inference

    def translate(self, model: FlatModel) -> Search:
        return BacktrackingSearch(model, self.order, self.values, self.inference)
