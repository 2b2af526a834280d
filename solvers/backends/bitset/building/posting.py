"""Which propagator each flat constraint gets."""

import solvers.flat as flat
from solvers.backends.bitset.building.pairs import Binary, Pairs, bits_where, supports_of
from solvers.backends.bitset.core.domains import FULL, WORD
from solvers.backends.bitset.core.layout import Layout, bits_of
from solvers.backends.bitset.propagators import (
    absolute,
    all_different,
    circuit,
    clause,
    cumulative,
    each_value,
    element,
    extreme,
    forbidden,
    gaps,
    inverse,
    linear,
    membership,
    product,
    reified,
    table,
    unit_sum,
)
from solvers.errors import Unsupported, unknown_kind
from solvers.flat.components import scope_of
from solvers.flat.constraints import Constraint
from solvers.modelling.domain import Domain


def variables_with_holes(constraints: list[Constraint]) -> set[int]:
    """The variables in whose domains some propagator can make a hole."""
    return {x for constraint in constraints if not _keeps_to_bounds(constraint) for x in scope_of(constraint)}


def _keeps_to_bounds(constraint: Constraint) -> bool:
    match constraint:
        case flat.Linear():
            is_short = len(constraint.variables) < unit_sum.SHORT
            return constraint.relation != "!=" and not (is_short and _is_unit_sum(constraint))
        case flat.Reified():
            return constraint.linear.relation == "<="
    return isinstance(constraint, flat.Product | flat.Maximum | flat.Minimum | flat.Cumulative)


def _is_unit_sum(equation: flat.Linear) -> bool:
    return equation.relation == "==" and set(equation.coefficients) <= {1, -1}


def post_all(layout: Layout, pairs: Pairs, constraints: list[Constraint]) -> None:
    """Rows take the binary constraints while they have room, and the rest get propagators."""
    for x, domain in enumerate(layout.domains):
        if len(domain.intervals) > 1 and layout.is_wide(x):
            gaps.post(layout, x)
    for constraint in constraints:
        scope = scope_of(constraint)
        if isinstance(constraint, Binary) and len(set(scope)) == len(scope) == 2 and pairs.make_room(scope):
            pairs.add(scope[0], scope[1], *supports_of(constraint, layout.domains[scope[0]], layout.domains[scope[1]]))
        else:
            _post(layout, pairs, constraint)


def _post(layout: Layout, pairs: Pairs, constraint: Constraint) -> None:
    match constraint:
        case flat.AllDifferent():
            _post_all_different(layout, pairs, constraint)
        case flat.Linear() if _is_unit_sum(constraint):
            unit_sum.post(layout, constraint)
        case flat.Linear():
            linear.post(layout, constraint)
        case flat.Reified():
            _post_reified(layout, constraint)
        case flat.Clause() if all(_is_open_flag(layout, x) for x in constraint.variables):
            clause.post(layout, constraint)
        case flat.Clause():
            signs = tuple(-1 if wanted else 1 for wanted in constraint.wanted)
            linear.post(layout, flat.Linear(constraint.variables, signs, "<=", signs.count(1) - 1))
        case flat.Table():
            table.post(layout, constraint)
        case flat.ForbiddenTable():
            forbidden.post(layout, constraint)
        case flat.Product():
            product.post(layout, constraint)
        case flat.Absolute():
            absolute.post(layout, constraint)
        case flat.Maximum() | flat.Minimum():
            extreme.post(layout, constraint)
        case flat.Element():
            element.post(layout, constraint)
        case flat.Inverse():
            inverse.post(layout, constraint)
            _post_all_different(layout, pairs, flat.AllDifferent(constraint.forward, (0,) * len(constraint.forward)))
        case flat.Circuit():
            circuit.post(layout, constraint)
            _post_all_different(layout, pairs, constraint.all_different())
        case flat.Cumulative():
            cumulative.post(layout, constraint)
        case flat.LexLess() | flat.Regular() | flat.NoOverlap() | flat.NoOverlap2D() | flat.GlobalCardinality():
            raise Unsupported(f"takes {type(constraint).__name__} only decomposed")
        case _:
            raise unknown_kind(constraint)


def _is_open_flag(layout: Layout, x: int) -> bool:
    return layout.domains[x].low == 0 and layout.domains[x].high == 1 and layout.are_narrow([x])


def _post_reified(layout: Layout, constraint: flat.Reified) -> None:
    comparison = constraint.linear
    x, *others = comparison.variables
    if others or not _is_open_flag(layout, constraint.flag) or not layout.are_narrow([x]):
        reified.post(layout, constraint)
        return
    [coefficient] = comparison.coefficients
    rest = comparison.bound - coefficient * layout.domains[x].low
    membership.post(layout, constraint.flag, x, bits_where(coefficient, comparison.relation, rest, WORD))


def _post_all_different(layout: Layout, pairs: Pairs, constraint: flat.AllDifferent) -> None:
    variables = constraint.variables
    offsets = constraint.offsets
    if pairs.make_room(variables):
        pairs.add_all_different(variables, offsets)
    else:
        all_different.post(layout, variables, offsets)
    if len(variables) < 3:
        return
    terms = zip(variables, offsets, strict=True)
    values = Domain.covering([(low + k, high + k) for x, k in terms for low, high in layout.domains[x].intervals])
    if len(values) <= len(variables):
        each_value.post(layout, variables, offsets, _words_of(values, len(variables)))


def _words_of(values: Domain, terms: int) -> list[tuple[int, int]]:
    """Each word's first value and its bits. With too few values, one that no term has is asked for too."""
    words = [(values.high + 1, 1)] if len(values) < terms else []
    while values:
        first = values.low
        words.append((first, bits_of(values.within(first, first + WORD - 1), first) & FULL))
        values = values.within(first + WORD, values.high)
    return words
