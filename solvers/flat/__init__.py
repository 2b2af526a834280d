"""A Model reduced to the regular form that the general backends translate. See docs/own-solver.md.

constraints.py  the kinds of flat constraint
model.py        a FlatModel
builder.py      linear forms and literals, as constraints
functions.py    products, division, extremes and elements
whole.py        the global constraints that a backend takes whole
tested.py       expressions on a few variables, as Python functions
flatten.py      the walk over a stated model, which calls those four
components.py   the independent parts of a flat model
tighten.py      the last pass, over domains and what they settle
"""

from solvers.flat.constraints import (
    Absolute,
    AllDifferent,
    Circuit,
    Clause,
    Cumulative,
    Element,
    ForbiddenTable,
    Inverse,
    LexLess,
    Linear,
    Maximum,
    Minimum,
    NoOverlap,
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
    "Inverse",
    "LexLess",
    "Linear",
    "Maximum",
    "Minimum",
    "NoOverlap",
    "Product",
    "Regular",
    "Reified",
    "Table",
]
