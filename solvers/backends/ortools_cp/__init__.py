"""OR-Tools' classic solver. encoding.py translates a model, and search.py runs the solver."""

import solvers.flat as flat
from solvers.flat.repertoire import Repertoire
from solvers.interface import Search
from solvers.search.general import GLOBALS
from solvers.search.propagating import USUAL_STRENGTHS, PropagatingSolver


class OrToolsCp(PropagatingSolver):
    """OR-Tools' classic solver: propagation and depth-first search."""

    requires = ("ortools",)
    modules = ("ortools.constraint_solver.pywrapcp",)
    bits = 62
    takes = GLOBALS - {flat.ForbiddenTable}

    def __init__(self, hint: bool = True, bounds: bool = True) -> None:
        """With `bounds`, all-different reasons on intervals too, and not only on the values that are taken."""
        self.hint = hint
        self.bounds = bounds

    def _repertoire(self, model: flat.FlatModel) -> Repertoire | None:
        if not self.hint:
            return None
        return Repertoire(
            orders=("anti-first-fail", "max-regret"),
            values=("middle", "random", "split", "reverse-split"),
            schedules=("constant", "luby"),
            propagation={flat.AllDifferent: ("value", "bounds"), **USUAL_STRENGTHS},
        )

    def search_of(self, model: flat.FlatModel, optimize: bool) -> Search:
        from solvers.backends.ortools_cp.encoding import Encoding
        from solvers.backends.ortools_cp.search import OrToolsSearch

        return OrToolsSearch(model, Encoding(model, self.bounds, self.hint), self.hint, optimize)
