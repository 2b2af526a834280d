"""Choco, through pychoco: encoding.py translates, branching.py orders the search, and search.py runs it."""

import solvers.flat as flat
from solvers.interface import Search
from solvers.search.propagating import PropagatingSolver


class Choco(PropagatingSolver):
    """The Choco solver: propagation and depth-first search."""

    requires = ("pychoco",)
    modules = ("pychoco",)
    keeps_threads = True
    bits = 30  # it takes differences in 32 bits, and ends the whole process if one overflows
    takes = (
        flat.Absolute,
        flat.AllDifferent,
        flat.Circuit,
        flat.Cumulative,
        flat.Element,
        flat.ForbiddenTable,
        flat.Inverse,
        flat.LexLess,
        flat.Maximum,
        flat.Minimum,
        flat.NoOverlap,
        flat.Regular,
    )

    def __init__(self, hint: bool = True) -> None:
        self.hint = hint

    def search_of(self, model: flat.FlatModel, optimize: bool) -> Search:
        from solvers.backends.choco.search import ChocoOptimum, ChocoSearch

        kind = ChocoOptimum if optimize else ChocoSearch
        return kind(model, self.hint)
