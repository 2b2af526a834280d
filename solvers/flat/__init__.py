"""A Model reduced to the few kinds of constraint that the general backends translate.

constraints.py  the kinds of flat constraint
model.py        a FlatModel, and the linear forms and literals that it is built from
flatten.py      the walk over a stated model, which calls the next four
builder.py      adds sums and clauses
functions.py    adds products, division, extremes and elements
native.py       adds the global constraints that a backend supports natively
predicates.py   adds expressions on a few variables as Python functions
tighten.py      the last pass, which narrows wide domains
repertoire.py   fits the search hint to what a backend can follow
components.py   the connected components of a flat model
overflow.py     how large its numbers can grow, for solvers with machine integers
"""

from solvers.flat.constraints import (
    Absolute,
    AllDifferent,
    Circuit,
    Clause,
    Cumulative,
    Element,
    ForbiddenTable,
    GlobalCardinality,
    Inverse,
    LexLess,
    Linear,
    Maximum,
    Minimum,
    NoOverlap,
    NoOverlap2D,
    Product,
    Regular,
    Reified,
    Table,
)
from solvers.flat.model import FlatModel

__all__ = [
    "Absolute",
    "AllDifferent",
    "Circuit",
    "Clause",
    "Cumulative",
    "Element",
    "FlatModel",
    "ForbiddenTable",
    "GlobalCardinality",
    "Inverse",
    "LexLess",
    "Linear",
    "Maximum",
    "Minimum",
    "NoOverlap",
    "NoOverlap2D",
    "Product",
    "Regular",
    "Reified",
    "Table",
]
