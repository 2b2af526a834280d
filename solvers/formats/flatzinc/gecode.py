"""The other integer and Boolean constraints that MiniZinc writes when it compiles for Gecode, each spelt out."""

from collections.abc import Callable, Sequence, Sized
from functools import partial
from itertools import pairwise

from solvers.errors import InputError
from solvers.formats.flatzinc.globals import GLOBALS, Terms, strictly_disjunctive
from solvers.formats.flatzinc.predicates import BUILTINS, Predicate, is_in
from solvers.formats.xcsp3.constraints.counting import cardinalities, distinct_values
from solvers.formats.xcsp3.constraints.globals import disjoint_rectangles
from solvers.modelling import Circuit, Cumulative
from solvers.modelling.domain import Domain
from solvers.modelling.expression import And, Comparison, Condition, Constant, Expression, Not, Or, Relation, Sum
from solvers.modelling.logic import implies
from solvers.modelling.selection import element, maximum, minimum


def _require_one_length(*arrays: Sized) -> None:
    lengths = sorted(set(map(len, arrays)))
    if len(lengths) > 1:
        raise InputError(f"it has arrays of {lengths[0]} and of {lengths[1]} entries, which must match")


# Arrays


def _element(index: Expression, first: int, entries: Terms, result: Expression) -> Condition:
    return result == element(entries, index - first)


def _matrix_element(
    row: Expression, column: Expression, entries: Terms, rows: Domain, columns: Domain, result: Expression
) -> Condition:
    is_grid = len(rows.intervals) == len(columns.intervals) == 1
    if not is_grid or len(entries) != len(rows) * len(columns):
        raise InputError(f"its {len(entries)} entries do not fill a range of rows by a range of columns")
    place = (row - rows.low) * len(columns) + column - columns.low
    return And([is_in(row, rows), is_in(column, columns), result == element(entries, place)])


def _place_of(extreme: Callable[[Terms], Expression], terms: Terms, first: int, index: Expression) -> Condition:
    """The index is that of the first term that is the greatest, or the least."""
    best = extreme(terms)
    not_later = [implies(term == best, index <= place) for place, term in enumerate(terms, first)]
    return And([_element(index, first, terms, best), *not_later])


def _chain(relation: Relation, terms: Terms) -> Condition:
    return And(Comparison(one, relation, following) for one, following in pairwise(terms))


def _sort(terms: Terms, ordered: Terms) -> Condition:
    _require_one_length(terms, ordered)
    as_often = [_count(terms, value) == _count(ordered, value) for value in ordered]
    return And([_chain("<=", ordered), *as_often])


def _precede(terms: Terms, earlier: int, later: int) -> Condition:
    """The value `later` occurs only after `earlier` has."""
    return And(
        implies(term == later, Or(before == earlier for before in terms[:place])) for place, term in enumerate(terms)
    )


def _precede_in_turn(terms: Terms, values: Sequence[int]) -> Condition:
    return And(_precede(terms, earlier, later) for earlier, later in pairwise(values))


# Counting


def _count(terms: Terms, value: Expression | int) -> Expression:
    return Sum((1, term == value) for term in terms)


def _among(terms: Terms, values: Domain) -> Expression:
    return Sum((1, is_in(term, values)) for term in terms)


def _sliding_among(terms: Terms, values: Domain, length: int, least: int, most: int) -> Condition:
    if length < 1:
        raise InputError(f"its window has the length {length}")
    windows = [terms[start : start + length] for start in range(len(terms) - length + 1)]
    return And(is_in(_among(window, values), Domain.between(least, most)) for window in windows)


def _sliding_count(terms: Terms, value: int, length: int, least: int, most: int) -> Condition:
    return _sliding_among(terms, Domain.of([value]), length, least, most)


def _cardinality(terms: Terms, cover: Sequence[int], counts: Sequence[Expression | range]) -> Condition:
    _require_one_length(cover, counts)
    return And(cardinalities(terms, list(map(Constant, cover)), counts))


def _cardinality_between(terms: Terms, cover: Sequence[int], least: Sequence[int], most: Sequence[int]) -> Condition:
    _require_one_length(cover, least, most)
    return _cardinality(terms, cover, [range(low, high + 1) for low, high in zip(least, most, strict=True)])


def _closed(cardinality: Callable[..., Condition], terms: Terms, cover: Sequence[int], *counts: object) -> Condition:
    """No term takes a value outside the cover."""
    values = Domain.of(cover)
    return And([cardinality(terms, cover, *counts), *(is_in(term, values) for term in terms)])


# Packing and scheduling


def _bin_packing(loads: Terms, bins: Terms, weights: Sequence[int], first: int) -> Condition:
    _require_one_length(bins, weights)
    conditions = [is_in(chosen, Domain.between(first, first + len(loads) - 1)) for chosen in bins]
    for number, load in enumerate(loads, first):
        conditions.append(load == Sum((weight, chosen == number) for weight, chosen in zip(weights, bins, strict=True)))
    return And(conditions)


def _rectangles_apart(x: Terms, widths: Terms, y: Terms, heights: Terms) -> Condition:
    """Unlike in MiniZinc's own diffn, no side may be negative."""
    _require_one_length(x, widths, y, heights)
    signs = [side >= 0 for side in (*widths, *heights) if side.span[0] < 0]
    return And([disjoint_rectangles(x, y, widths, heights, ignores_empty=False), *signs])


def _optional_cumulative(starts: Terms, durations: Terms, demands: Terms, present: Terms, capacity: int) -> Condition:
    return Cumulative(starts, durations, demands, capacity, present)


def _machines(
    starts: Terms, durations: Terms, demands: Terms, machines: Terms, limits: Sequence[int], are_upper: int
) -> Condition:
    """Whenever a machine runs a task, its load keeps to its limit. A demand may be negative, so ends count too."""
    _require_one_length(starts, durations, demands, machines)
    ends = [start + duration for start, duration in zip(starts, durations, strict=True)]
    conditions = [is_in(machine, Domain.between(0, len(limits) - 1)) for machine in machines]
    for machine, time in [*zip(machines, starts, strict=True), *zip(machines, ends, strict=True)]:
        tasks = zip(starts, ends, machines, strict=True)
        running = [And([start <= time, time < end, other == machine]) for start, end, other in tasks]
        load = Sum((1, demand * runs) for demand, runs in zip(demands, running, strict=True))
        keeps_to_limit = Comparison(load, "<=" if are_upper else ">=", element(limits, machine))
        conditions.append(Not(Or(running)) | keeps_to_limit)
    return And(conditions)


# Tours


def _steps(costs: Sequence[int], successors: Terms) -> Terms:
    """The cost of leaving each node. `costs` has a row for each."""
    nodes = len(successors)
    if len(costs) != nodes * nodes:
        raise InputError(f"its {len(costs)} costs are not {nodes} by {nodes}")
    return [element(costs[node * nodes : (node + 1) * nodes], successor) for node, successor in enumerate(successors)]


def _tour(costs: Sequence[int], successors: Terms, total: Expression) -> Condition:
    return Circuit(successors) & (total == Sum((1, step) for step in _steps(costs, successors)))


def _tour_with_steps(costs: Sequence[int], successors: Terms, steps: Terms, total: Expression) -> Condition:
    _require_one_length(successors, steps)
    each = [step == cost for step, cost in zip(steps, _steps(costs, successors), strict=True)]
    return And([Circuit(successors), *each, total == Sum((1, step) for step in steps)])


_WHOLE = "all_different_int inverse_offsets array_int_lt array_int_lq array_bool_lt array_bool_lq"

# Where two constraints share a name, one has its number of arguments after a slash.
_BY_NAMES = {
    **{name: GLOBALS[name] for name in _WHOLE.split()},
    "int_element bool_element": Predicate("viVv", _element),
    "int_element2d bool_element2d": Predicate("vvVssv", _matrix_element),
    "int_pow": BUILTINS["int_pow"],
    "maximum_arg_int_offset maximum_arg_bool_offset": Predicate("Viv", partial(_place_of, maximum)),
    "minimum_arg_int_offset minimum_arg_bool_offset": Predicate("Viv", partial(_place_of, minimum)),
    "all_equal_int": Predicate("V", partial(_chain, "==")),
    "increasing_int increasing_bool": Predicate("V", partial(_chain, "<=")),
    "decreasing_int decreasing_bool": Predicate("V", partial(_chain, ">=")),
    "sort": Predicate("VV", _sort),
    "precede": Predicate("Vii", _precede),
    "precede/2": Predicate("VI", _precede_in_turn),
    "member_int member_bool": Predicate("Vv", lambda terms, value: Or(term == value for term in terms)),
    "count count_eq": Predicate("Vvv", lambda terms, value, times: _count(terms, value) == times),
    "at_least_int": Predicate("iVi", lambda times, terms, value: _count(terms, value) >= times),
    "at_most_int": Predicate("iVi", lambda times, terms, value: _count(terms, value) <= times),
    "among": Predicate("vVs", lambda times, terms, values: _among(terms, values) == times),
    "among_seq_int": Predicate("Vsiii", _sliding_among),
    "among_seq_bool": Predicate("Viiii", _sliding_count),
    "nvalue": Predicate("vV", lambda number, terms: number == distinct_values(terms, Domain())),
    "global_cardinality": Predicate("VIV", _cardinality),
    "global_cardinality_closed": Predicate("VIV", partial(_closed, _cardinality)),
    "global_cardinality_low_up": Predicate("VIII", _cardinality_between),
    "global_cardinality_low_up_closed": Predicate("VIII", partial(_closed, _cardinality_between)),
    "bin_packing_load": Predicate("VVIi", _bin_packing),
    "nooverlap": Predicate("VVVV", _rectangles_apart),
    "schedule_unary_optional": Predicate("VVV", strictly_disjunctive),
    "schedule_cumulative_optional": Predicate("VVVVi", _optional_cumulative),
    "cumulatives": Predicate("VVVv", Cumulative),
    "cumulatives/6": Predicate("VVVVIi", _machines),
    "circuit_cost": Predicate("IVv", _tour),
    "circuit_cost_array": Predicate("IVVv", _tour_with_steps),
}
# Gecode's versions, and the one that is built into MiniZinc, differ in the prefix that they write.
GECODE = {
    prefix + name: predicate
    for names, predicate in _BY_NAMES.items()
    for name in names.split()
    for prefix in ("", "fzn_", "gecode_")
}
# These count from 0. With another prefix they would count from the array's first index, which the file has lost.
GECODE |= {
    "gecode_maximum_arg_int": Predicate("Vv", lambda terms, index: _place_of(maximum, terms, 0, index)),
    "gecode_minimum_arg_int": Predicate("Vv", lambda terms, index: _place_of(minimum, terms, 0, index)),
}
_KEPT = "element int_pow cumulatives global_cardinality nooverlap schedule_"  # parts of names
# The global constraints among them that a Model has no equal of.
DECOMPOSED = {
    name.partition("/")[0] for name in GECODE if not any(part in name for part in (*_KEPT.split(), *_WHOLE.split()))
}
