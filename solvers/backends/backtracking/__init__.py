"""Hand-written backtracking over any Model. search.py has the search; rules.py and pairs.py check and prune for it."""

from solvers.backends.backtracking.search import BacktrackingSearch, BranchAndBound, Inference, Order, Values
from solvers.flat import AllDifferent, Circuit, FlatModel, ForbiddenTable
from solvers.flat.repertoire import Repertoire
from solvers.interface import Search
from solvers.search.general import GeneralSolver


class Backtracking(GeneralSolver):
    """Hand-written backtracking over any Model, with the heuristics that a course teaches."""

    takes = (AllDifferent, Circuit, ForbiddenTable)

    def __init__(self, order: Order = "mrv", values: Values = "static", inference: Inference = "forward") -> None:
        self.order = order
        self.values = values
        self.inference = inference

    def _repertoire(self, model: FlatModel) -> Repertoire:
        return Repertoire(orders=("anti-first-fail", "max-regret"), values=("median", "middle", "random"))

    def translate(self, model: FlatModel) -> Search:
        return BacktrackingSearch(model, self.order, self.values, self.inference)

    def translate_to_optimize(self, model: FlatModel) -> Search:
        return BranchAndBound(model, self.order, self.values, self.inference)
