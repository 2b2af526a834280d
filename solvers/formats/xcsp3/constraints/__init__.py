"""One function for each constraint of XCSP3, which yields the conditions that it stands for."""

from collections.abc import Callable, Iterator

from solvers.formats.xcsp3.constraints import comparing, connecting, counting, listing, packing
from solvers.formats.xcsp3.parts import Parts
from solvers.modelling.expression import Condition

CONSTRAINTS: dict[str, Callable[[Parts], Iterator[Condition]]] = {
    "intension": listing.intension,
    "extension": listing.extension,
    "regular": listing.regular,
    "mdd": listing.mdd,
    "clause": listing.clause,
    "instantiation": listing.instantiation,
    "allDifferent": comparing.all_different,
    "allEqual": comparing.all_equal,
    "ordered": comparing.ordered,
    "lex": comparing.lex,
    "precedence": comparing.precedence,
    "sum": counting.sum_,
    "count": counting.count,
    "nValues": counting.n_values,
    "cardinality": counting.cardinality,
    "minimum": connecting.extreme,
    "maximum": connecting.extreme,
    "minimumArg": connecting.place_of_extreme,
    "maximumArg": connecting.place_of_extreme,
    "element": connecting.element,
    "channel": connecting.channel,
    "circuit": connecting.circuit,
    "stretch": packing.stretch,
    "noOverlap": packing.no_overlap,
    "cumulative": packing.cumulative,
    "binPacking": packing.bin_packing,
    "knapsack": packing.knapsack,
    "flow": packing.flow,
}
# The global constraints that a Model has no equal of.
DECOMPOSED = {
    "allEqual",
    "precedence",
    "count",
    "nValues",
    "minimumArg",
    "maximumArg",
    "binPacking",
    "knapsack",
    "flow",
}
