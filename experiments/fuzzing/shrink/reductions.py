"""The ways to make a draft smaller. Each takes away some of a list of items, and is tried on ever fewer at once."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from experiments.fuzzing.shrink.draft import Draft, with_operands
from solvers.modelling.constraints.tables import Listing
from solvers.modelling.domain import Domain
from solvers.modelling.expression import Expression
from solvers.modelling.logic import Condition
from solvers.modelling.variables import Constant, Term

_FEW_VALUES = 8  # a domain with more loses half at a time


class Reduction(NamedTuple):
    """`apply` takes some of the draft's `items` away."""

    items: Callable[[Draft], Sequence[Any]]
    apply: Callable[[Draft, Sequence[Any]], Draft]
    in_bulk: bool = True  # whether several items can go at once


def _switches(draft: Draft) -> list[str]:
    in_force = {
        "keeps_hints": draft.keeps_hints and draft.original.hints,
        "keeps_outputs": draft.keeps_outputs and draft.original.has_hidden_variables,
        "objective": draft.objective is not None,
    }
    return [name for name, is_in_force in in_force.items() if is_in_force]


def _switched_off(draft: Draft, names: Sequence[str]) -> Draft:
    return replace(
        draft,
        keeps_hints=draft.keeps_hints and "keeps_hints" not in names,
        keeps_outputs=draft.keeps_outputs and "keeps_outputs" not in names,
        objective=None if "objective" in names else draft.objective,
    )


def _without_constraints(draft: Draft, places: Sequence[int]) -> Draft:
    """Variables that this leaves unused go too, or each would multiply the count."""
    gone = set(places)
    fewer = replace(draft, constraints=tuple(c for place, c in enumerate(draft.constraints) if place not in gone))
    return fewer.without(set(fewer.unused()) - set(draft.unused()))


def _settled(draft: Draft) -> list[int]:
    return [index for index, domain in draft.domains.items() if len(domain) == 1]


def _value_cuts(draft: Draft) -> list[tuple[int, Domain]]:
    """Each variable with some values that it might lose."""
    cuts = []
    for index, domain in draft.domains.items():
        if len(domain) > 2:
            middle = domain[len(domain) // 2]
            cuts += [(index, domain.within(middle, domain.high)), (index, domain.within(domain.low, middle - 1))]
        if 1 < len(domain) <= _FEW_VALUES:
            cuts += [(index, Domain.of([value])) for value in reversed(domain)]
    return cuts


def _without_values(draft: Draft, cuts: Sequence[tuple[int, Domain]]) -> Draft:
    [(index, values)] = cuts
    return replace(draft, domains={**draft.domains, index: draft.domains[index] - values})


def _simplifications(draft: Draft) -> list[tuple[int, Expression]]:
    """Each constraint's place, with something simpler to put there."""
    return [(place, simpler) for place, c in enumerate(draft.constraints) for simpler in _simpler(c, draft)]


def _simpler(expression: Expression, draft: Draft) -> list[Expression]:
    """Expressions with one part less: an operand in its place, a list without one item, or a simpler operand."""
    operands = expression.operands
    is_condition = isinstance(expression, Condition)
    simpler = [operand for operand in operands if isinstance(operand, Condition) or not is_condition]
    if operands and not is_condition and not any(True for _ in expression.variables()):
        simpler.insert(0, Constant(expression.span[0]))
    if isinstance(expression, Listing):
        simpler += _with_fewer_rows(expression, draft)
    for place, operand in enumerate(operands):
        others = {at: other for at, other in enumerate(operands) if at != place}
        if others and (shorter := with_operands(expression, others)) is not None:
            simpler.append(shorter)
        for part in _simpler(operand, draft):
            simpler.append(expression.on([*operands[:place], part, *operands[place + 1 :]]))
    return simpler


def _with_fewer_rows(table: Listing, draft: Draft) -> list[Expression]:
    def is_reachable(operand: Expression, entry: int | None) -> bool:
        if isinstance(operand, Term) and entry is not None:
            return entry - operand.offset in draft.domains[operand.variable.index]
        return True

    rows = table.ordered
    reachable = [row for row in rows if all(map(is_reachable, table.operands, row))]
    options = [reachable, rows[: len(rows) // 2], rows[len(rows) // 2 :]]
    return [type(table)(table.operands, fewer) for fewer in options if len(fewer) < len(rows)]


def _simplified(draft: Draft, changes: Sequence[tuple[int, Expression]]) -> Draft:
    [(place, simpler)] = changes
    return replace(draft, constraints=(*draft.constraints[:place], simpler, *draft.constraints[place + 1 :]))


# Those that can take the most away come first.
REDUCTIONS = (
    Reduction(_switches, _switched_off),
    Reduction(lambda draft: list(draft.domains), lambda draft, indexes: draft.without(set(indexes))),
    Reduction(lambda draft: range(len(draft.constraints)), _without_constraints),
    Reduction(_value_cuts, _without_values, in_bulk=False),
    Reduction(_settled, lambda draft, indexes: draft.fixing({index: draft.domains[index].low for index in indexes})),
    Reduction(_simplifications, _simplified, in_bulk=False),
)
