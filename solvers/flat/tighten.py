"""The last pass of flattening: narrow what would be costly to list, and drop what the domains have settled.

A declared variable with a modest domain is left as it was stated, since pruning that is the backends' work.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from solvers.flat.builder import Builder, Impossible
from solvers.flat.constraints import Clause, Constraint, ForbiddenTable, Linear, Product, Reified, Table
from solvers.flat.model import FlatModel, Form, Literal
from solvers.modelling.domain import Domain, Span

_MODEST = 256  # A declared variable with at most this many values is not narrowed.
_MOST_ROUNDS = 12  # bounds can creep by one value a round, for as long as the domains are wide


def tighten(builder: Builder) -> None:
    """Raises Impossible if a domain or a table is left empty."""
    model = builder.model
    loose = {v for v, domain in enumerate(model.domains) if v >= model.declared or len(domain) > _MODEST}
    for _ in range(_MOST_ROUNDS if loose else 0):
        before = model.domains[:]
        _restate(builder)
        for constraint in model.constraints:
            for variable, allowed in _consequences(model, constraint, loose):
                builder.require_within(variable, allowed)
        if model.domains == before:
            break
    model.constraints = [_trimmed(model, constraint) for constraint in model.constraints]


def restricted(model: FlatModel, domains: Mapping[int, Domain], most_cost: int | None = None) -> FlatModel:
    """A copy with smaller domains for some variables, or with a ceiling on its cost."""
    builder = Builder(model.copy())
    with suppress(Impossible):
        for variable, domain in domains.items():
            builder.require_within(variable, domain)
        if model.cost and most_cost is not None:
            weights = dict(zip(model.cost.variables, model.cost.coefficients, strict=True))
            builder.require_linear(Form(weights, -most_cost), "<=")
        tighten(builder)
        return builder.model
    return replace(builder.model, impossible=True)


def _restate(builder: Builder) -> None:
    """State the clauses and the reified sums again, now that more of their variables are fixed."""
    model = builder.model
    constraints = model.constraints
    model.constraints = []
    for constraint in constraints:
        match constraint:
            case Clause():
                builder.require_any(Literal(*part) for part in constraint.parts)
            case Reified(flag, linear) if len(model.domains[flag]) == 1:
                fact = linear if model.domains[flag].low else linear.negated()
                builder.require_linear(Form(dict(fact.parts), -fact.bound), fact.relation)
            case Reified(flag, linear) if (truth := builder.truth_of(linear)) is not None:
                builder.require_any([Literal(flag, int(truth))])
            case _:
                model.constraints.append(constraint)


def _consequences(model: FlatModel, constraint: Constraint, loose: set[int]) -> Iterator[tuple[int, Domain]]:
    """Smaller domains for the loose variables. Only the kinds that often bound a wide variable are looked at."""
    if isinstance(constraint, Linear) and constraint.relation != "!=" and not loose.isdisjoint(constraint.variables):
        for variable, span in _spans_within(model, constraint):
            if variable in loose:
                yield variable, Domain.between(*span)
    elif isinstance(constraint, Table):
        for place, variable in enumerate(constraint.variables):
            if variable in loose:
                yield variable, Domain.of(row[place] for row in _rows_within(model, constraint))
    elif isinstance(constraint, Product):
        left = model.domains[constraint.left]
        right = model.domains[constraint.right]
        corners = [one * other for one in (left.low, left.high) for other in (right.low, right.high)]
        yield constraint.result, Domain.between(min(corners), max(corners))


def _spans_within(model: FlatModel, linear: Linear) -> list[tuple[int, Span]]:
    """A variable can move from its best end only as far as the slack of the whole sum allows."""
    least, most = model.span(linear.variables, linear.coefficients)
    room_above = linear.bound - least
    room_below = most - linear.bound if linear.relation == "==" else most - least
    spans = []
    for variable, coefficient in linear.parts:
        domain = model.domains[variable]
        up, down = (room_above, room_below) if coefficient > 0 else (room_below, room_above)
        span = domain.high - down // abs(coefficient), domain.low + up // abs(coefficient)
        if span[0] > domain.low or span[1] < domain.high:
            spans.append((variable, span))
    return spans


def _rows_within(model: FlatModel, table: Table | ForbiddenTable) -> tuple[tuple[int, ...], ...]:
    rows = table.rows
    for place, variable in enumerate(table.variables):
        domain = model.domains[variable]
        if outside := {value for value in {row[place] for row in rows} if value not in domain}:
            rows = tuple(row for row in rows if row[place] not in outside)
    return rows


def _trimmed(model: FlatModel, constraint: Constraint) -> Constraint:
    if not isinstance(constraint, Table | ForbiddenTable):
        return constraint
    rows = _rows_within(model, constraint)
    if not rows and isinstance(constraint, Table):
        raise Impossible
    return replace(constraint, rows=rows)
