"""OR-Tools' classic solver. encoding.py translates a model, and search.py runs the solver."""

import solvers.flat as flat
from solvers.interface import Search
from solvers.search.propagating import PropagatingSolver


class OrToolsCp(PropagatingSolver):
    """OR-Tools' classic solver: propagation and depth-first search."""

    requires = ("ortools",)
    modules = ("ortools.constraint_solver.pywrapcp",)
    bits = 62
    takes = (
        flat.Absolute,
        flat.AllDifferent,
        flat.Circuit,
        flat.Cumulative,
        flat.Element,
        flat.Inverse,
        flat.LexLess,
        flat.Maximum,
        flat.Minimum,
        flat.NoOverlap,
        flat.Regular,
    )

    def __init__(self, hint: bool = True, bounds: bool = True) -> None:
        """With `bounds`, all-different reasons on intervals too, and not only on the values that are taken."""
        self.hint = hint
        self.bounds = bounds

    def search_of(self, model: flat.FlatModel, optimize: bool) -> Search:
        from solvers.backends.ortools_cp.encoding import Encoding
        from solvers.backends.ortools_cp.search import OrToolsSearch

        return OrToolsSearch(model, Encoding(model, self.bounds), self.hint, optimize)
