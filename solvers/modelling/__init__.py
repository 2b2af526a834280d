"""Models as they are stated. Each constraint here is a condition, so it can be negated, combined and counted.

A class takes the same arguments as the method of Model that adds it. Where that is a list of terms, each may be a
variable, an expression or a whole number, and anything else raises InputError.
"""

from solvers.modelling.constraints.cardinality import GlobalCardinality
from solvers.modelling.constraints.linear import Linear
from solvers.modelling.constraints.permutations import AllDifferent, Circuit, Inverse
from solvers.modelling.constraints.scheduling import Cumulative, NoOverlap, NoOverlap2D
from solvers.modelling.constraints.sequences import LexLess, Regular
from solvers.modelling.constraints.tables import ForbiddenTable, Table

__all__ = [
    "AllDifferent",
    "Circuit",
    "Cumulative",
    "ForbiddenTable",
    "GlobalCardinality",
    "Inverse",
    "LexLess",
    "Linear",
    "NoOverlap",
    "NoOverlap2D",
    "Regular",
    "Table",
]
