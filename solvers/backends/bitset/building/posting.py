"""Which propagator each flat constraint gets."""

from collections import defaultdict
from typing import Any, TypeAlias

import solvers.flat as flat
from solvers.backends.bitset.building.pairs import Binary, Pairs
from solvers.backends.bitset.core.domains import FULL, WORD
from solvers.backends.bitset.core.layout import Layout, bits_of
from solvers.backends.bitset.propagators import (
    absolute,
    all_different,
    cardinality,
    circuit,
    clause,
    cumulative,
    each_value,
    element,
    extreme,
    forbidden,
    gaps,
    inverse,
    lex_less,
    linear,
    matching,
    membership,
    no_overlap,
    product,
    regular,
    reified,
    table,
    task_order,
    unit_sum,
)
from solvers.backends.bitset.propagators.no_overlap import Machine
from solvers.backends.bitset.propagators.regular import Step
from solvers.backends.bitset.propagators.task_order import TaskOrder
from solvers.errors import Unsupported, unknown_kind
from solvers.flat.components import scope_of
from solvers.flat.repertoire import dropped_propagation
from solvers.modelling.domain import Domain
from solvers.modelling.hints import Propagation

Constraint: TypeAlias = flat.constraints.Constraint | Machine | TaskOrder

_ON_BOUNDS = (flat.Clause, flat.Product, flat.Maximum, flat.Minimum, flat.Cumulative, flat.LexLess, Machine, TaskOrder)
_MOST_EDGES = 2**24  # in the graph of a matching


def variables_with_holes(constraints: list[Constraint], domains: list[Domain]) -> set[int]:
    """The variables in whose domains some propagator can make a hole. A short unit sum only passes holes on."""
    with_holes = {x for x, domain in enumerate(domains) if len(domain.intervals) > 1}
    neighbours: dict[int, list[int]] = defaultdict(list)
    for constraint in constraints:
        if isinstance(constraint, flat.Linear) and constraint.relation != "!=":
            if len(constraint.variables) < unit_sum.SHORT and _is_unit_sum(constraint):
                for x in constraint.variables:
                    neighbours[x] += constraint.variables
        elif isinstance(constraint, flat.Reified):
            if constraint.linear.relation != "<=":
                with_holes.update(constraint.linear.variables)
        elif not isinstance(constraint, _ON_BOUNDS):
            with_holes.update(scope_of(constraint))
    waiting = list(with_holes.intersection(neighbours))
    while waiting:
        reached = set(neighbours[waiting.pop()]) - with_holes
        with_holes |= reached
        waiting += reached
    return with_holes


def _is_unit_sum(equation: flat.Linear) -> bool:
    return equation.relation == "==" and set(equation.coefficients) <= {1, -1}


def post_all(layout: Layout, pairs: Pairs, constraints: list[Constraint]) -> None:
    """Rows take the binary constraints while they have room, and the rest get propagators."""
    for x, domain in enumerate(layout.domains):
        if len(domain.intervals) > 1 and layout.number[x] >= 0 and layout.is_wide(x):
            gaps.post(layout, x)
    comparisons: dict[int, dict[int, flat.Reified]] = defaultdict(dict)  # with a number, by variable and flag
    for constraint in constraints:
        if isinstance(constraint, flat.Reified):
            x = constraint.linear.variables[0]
            if _is_membership(layout, constraint) and constraint.flag not in comparisons[x]:
                comparisons[x][constraint.flag] = constraint
            else:
                reified.post(layout, constraint)
        elif not (isinstance(constraint, Binary) and _fits_rows(pairs, constraint)):
            _post(layout, pairs, constraint)
    for x, by_flag in comparisons.items():
        membership.post(layout, x, list(by_flag.values()))


def _is_membership(layout: Layout, constraint: flat.Reified) -> bool:
    comparison = constraint.linear
    if comparison.coefficients not in ((1,), (-1,)) or not layout.is_open_flag(constraint.flag):
        return False
    return comparison.relation == "<=" or not layout.is_wide(comparison.variables[0])


def _is_short_on_bits(layout: Layout, equation: flat.Linear) -> bool:
    is_short = len(equation.variables) < linear.LONG
    return is_short and _is_unit_sum(equation) and not all(map(layout.is_wide, equation.variables))


def _fits_rows(pairs: Pairs, constraint: Binary) -> bool:
    scope = scope_of(constraint)
    return len(scope) == 2 and scope[0] != scope[1] and pairs.add(constraint, *scope)


def _post(layout: Layout, pairs: Pairs, constraint: Constraint) -> None:
    match constraint:
        case flat.Clause() if all(map(layout.is_open_flag, constraint.variables)):
            clause.post(layout, constraint)
        case flat.Clause():
            signs = tuple(-1 if wanted else 1 for wanted in constraint.wanted)
            linear.post(layout, flat.Linear(constraint.variables, signs, "<=", signs.count(1) - 1))
        case flat.Linear() if _is_short_on_bits(layout, constraint):
            unit_sum.post(layout, constraint)
        case flat.Linear():
            linear.post(layout, constraint)
        case flat.Reified():
            reified.post(layout, constraint)
        case flat.AllDifferent():
            _post_all_different(layout, pairs, constraint)
        case Step():
            regular.post(layout, constraint)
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
            _post_permutation(layout, pairs, constraint.forward, constraint.propagation)
        case flat.Circuit():
            circuit.post(layout, constraint)
            _post_permutation(layout, pairs, constraint.variables, constraint.propagation)
        case flat.Cumulative():
            cumulative.post(layout, constraint)
        case Machine():
            no_overlap.post(layout, constraint)
        case TaskOrder():
            task_order.post(layout, constraint)
        case flat.LexLess():
            lex_less.post(layout, constraint)
        case flat.GlobalCardinality():
            cardinality.post(layout, constraint, _words_of(Domain.of(constraint.values)))
        case flat.Regular() | flat.NoOverlap() | flat.NoOverlap2D():
            raise Unsupported(f"takes {type(constraint).__name__} only expanded or decomposed")
        case _:
            raise unknown_kind(constraint)


def _post_permutation(layout: Layout, pairs: Pairs, variables: tuple[int, ...], strength: Propagation | None) -> None:
    _post_all_different(layout, pairs, flat.AllDifferent(variables, (0,) * len(variables), propagation=strength))


def strengths_lost(layout: Layout, constraints: list[Constraint]) -> set[str]:
    """Where the model asks for domain consistency, and its domains are too wide for that."""
    return {
        dropped_propagation("domain", constraint)
        for constraint in constraints
        if getattr(constraint, "propagation", None) == "domain" and not _can_keep_domains(layout, constraint)
    }


def _can_keep_domains(layout: Layout, constraint: Any) -> bool:
    if isinstance(constraint, flat.Linear) and constraint.relation != "!=":
        return constraint.relation == "<="  # a short equation has become a table
    if isinstance(constraint, flat.LexLess):
        return True  # it can only ever move bounds
    scope = scope_of(constraint)
    return layout.are_exact(scope) and sum(len(layout.domains[x]) for x in scope) <= _MOST_EDGES


def _post_all_different(layout: Layout, pairs: Pairs, constraint: flat.AllDifferent) -> None:
    variables = constraint.variables
    offsets = constraint.offsets
    if pairs.make_room(variables):
        pairs.add_all_different(variables, offsets)
    else:
        all_different.post(layout, variables, offsets)
    if len(variables) < 3 or constraint.propagation == "value":
        return
    if constraint.propagation == "domain" and _can_keep_domains(layout, constraint):
        matching.post(layout, variables, offsets)
        return
    terms = zip(variables, offsets, strict=True)
    values = Domain.covering([(low + k, high + k) for x, k in terms for low, high in layout.domains[x].intervals])
    if len(values) <= len(variables):
        missing = [(values.high + 1, 1)] if len(values) < len(variables) else []  # so that it fails at once
        each_value.post(layout, variables, offsets, [*missing, *_words_of(values)])


def _words_of(values: Domain) -> list[tuple[int, int]]:
    """Each word's first value and its bits."""
    words = []
    while values:
        first = values.low
        words.append((first, bits_of(values.within(first, first + WORD - 1), first) & FULL))
        values = values.within(first + WORD, values.high)
    return words
