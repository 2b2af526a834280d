"""The python-constraint library."""

from solvers.flat import AllDifferent, Circuit, FlatModel, ForbiddenTable
from solvers.flat.constraints import Predicate
from solvers.interface import Search
from solvers.search.general import GeneralSolver


class PythonConstraint(GeneralSolver):
    """The python-constraint library."""

    requires = ("python-constraint2",)
    takes = (AllDifferent, Circuit, ForbiddenTable, Predicate)

    def __init__(self, tuned: bool = True) -> None:
        """`tuned=False` is the tutorial's way: the default solver, and a function for each pair."""
        self.tuned = tuned

    def translate(self, model: FlatModel) -> Search:
        from solvers.backends.python_constraint.search import LibrarySearch

        return LibrarySearch(model, self.tuned)
