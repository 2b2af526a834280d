"""The last pass of flattening: narrow what would be costly to list, and drop what the domains have settled.

A declared variable with a modest domain is left as it was stated, since pruning that is the backends' work.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from operator import itemgetter
from typing import TypeVar

from solvers.flat.builder import Builder, Impossible
from solvers.flat.constraints import Clause, Constraint, ForbiddenTable, Linear, Product, Reified, Table
from solvers.flat.model import FlatModel, Form
from solvers.modelling.domain import Domain, Span

_MODEST = 256  # A declared variable with at most this many values is not narrowed.
_MOST_ROUNDS = 12  # bounds can creep by one value a round, for as long as the domains are wide
_BOUNDING = Linear, Table, Product  # the kinds that often bound a wide variable
_TABLES = Table, ForbiddenTable

Listing = TypeVar("Listing", bound=Table | ForbiddenTable)


def tighten(builder: Builder) -> None:
    """Raises Impossible if a domain or a table is left empty."""
    model = builder.model
    domains = model.domains
    loose = {variable for variable in range(model.declared) if len(domains[variable]) > _MODEST}
    loose.update(range(model.declared, len(domains)))
    # A constraint is looked at again only if one of its variables has narrowed, in this round or the last.
    for number in range(_MOST_ROUNDS if loose else 0):
        before = domains[:]
        _restate(builder)
        for place, constraint in enumerate(model.constraints):
            if isinstance(constraint, _BOUNDING) and not (number and builder.narrowed.isdisjoint(constraint.variables)):
                model.constraints[place] = _narrow_by(builder, constraint, loose)
        builder.narrowed = {variable for variable in builder.narrowed if domains[variable] is not before[variable]}
        if not builder.narrowed:
            break
    for place, constraint in enumerate(model.constraints):
        if isinstance(constraint, _TABLES):
            model.constraints[place] = _trimmed(model, constraint)


def restricted(model: FlatModel, domains: Mapping[int, Domain], most_cost: int | None = None) -> FlatModel:
    """A copy with smaller domains for some variables, or with a ceiling on its cost."""
    builder = Builder(model.copy())
    builder.narrowed.update(range(len(model.domains)))  # The last tightening may have stopped early.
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
    narrowed = builder.narrowed
    if not narrowed:
        return
    constraints = model.constraints
    kept = model.constraints = []
    for constraint in constraints:
        if type(constraint) is Clause and not narrowed.isdisjoint(constraint.variables):
            builder.require_any(constraint.parts)
        elif type(constraint) is Reified and (
            constraint.flag in narrowed or not narrowed.isdisjoint(constraint.linear.variables)
        ):
            _restate_reified(builder, constraint)
        else:
            kept.append(constraint)


def _restate_reified(builder: Builder, reified: Reified) -> None:
    flag = builder.domains[reified.flag]
    if flag.low == flag.high:
        fact = reified.linear if flag.low else reified.linear.negated()
        builder.require_linear(Form(dict(fact.parts), -fact.bound), fact.relation)
        builder.narrowed.update(fact.variables)  # so that the new sum is looked at
    elif (truth := builder.truth_of(reified.linear)) is not None:
        builder.require_any([(reified.flag, int(truth))])
    else:
        builder.model.constraints.append(reified)


def _narrow_by(builder: Builder, constraint: Linear | Table | Product, loose: set[int]) -> Constraint:
    """Make the domains of the loose variables smaller. Returns the constraint, without the rows that are ruled out."""
    model = builder.model
    if isinstance(constraint, Linear):
        if constraint.relation != "!=" and not loose.isdisjoint(constraint.variables):
            for variable, span in _spans_within(model, constraint):
                if variable in loose:
                    builder.require_within(variable, Domain.between(*span))
    elif isinstance(constraint, Table):
        if not loose.isdisjoint(constraint.variables):
            constraint = _trimmed(model, constraint)
            for place, variable in enumerate(constraint.variables):
                if variable in loose:
                    builder.require_within(variable, Domain.of(map(itemgetter(place), constraint.rows)))
    else:
        left = model.domains[constraint.left]
        right = model.domains[constraint.right]
        corners = [one * other for one in (left.low, left.high) for other in (right.low, right.high)]
        builder.require_within(constraint.result, Domain.between(min(corners), max(corners)))
    return constraint


def _spans_within(model: FlatModel, linear: Linear) -> list[tuple[int, Span]]:
    """A variable can move from its best end only as far as the slack of the whole sum allows."""
    least = most = widest = 0
    for variable, coefficient in zip(linear.variables, linear.coefficients, strict=True):
        domain = model.domains[variable]
        low, high = coefficient * domain.low, coefficient * domain.high
        if coefficient < 0:
            low, high = high, low
        least += low
        most += high
        if high - low > widest:
            widest = high - low
    room_above = linear.bound - least
    room_below = most - linear.bound if linear.relation == "==" else most - least
    if widest <= room_above and widest <= room_below:
        return []
    spans = []
    for variable, coefficient in linear.parts:
        domain = model.domains[variable]
        up, down = (room_above, room_below) if coefficient > 0 else (room_below, room_above)
        span = domain.high - down // abs(coefficient), domain.low + up // abs(coefficient)
        if span[0] > domain.low or span[1] < domain.high:
            spans.append((variable, span))
    return spans


def _trimmed(model: FlatModel, table: Listing) -> Listing:
    """Without the rows that leave the domains."""
    rows = table.rows
    for place, variable in enumerate(table.variables):
        domain = model.domains[variable]
        outside = set(map(itemgetter(place), rows))
        if len(domain) <= len(rows):  # then listing the domain is quicker than asking it about each value
            outside.difference_update(domain)
        if outside := {value for value in outside if value not in domain}:
            rows = tuple([row for row in rows if row[place] not in outside])
    if not rows and isinstance(table, Table):
        raise Impossible
    return replace(table, rows=rows)
