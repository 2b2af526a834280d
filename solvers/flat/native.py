"""Global constraints in the flat form of the same name, for a backend that supports them natively."""

from collections.abc import Iterable, Sequence
from itertools import product
from math import prod
from typing import cast

import solvers.modelling as stated
from solvers.flat import constraints as flat
from solvers.flat.builder import Builder, Impossible
from solvers.flat.model import FALSE, TRUE, Form, Literal
from solvers.modelling.constraints.base import Global
from solvers.modelling.constraints.scheduling import in_parts
from solvers.modelling.constraints.tables import Listing
from solvers.modelling.domain import Domain

_MOST_EXPANDED = 200_000  # A table whose wildcards stand for more rows than this is decomposed.
_WIDEST_COUNTED = 10_000  # Libraries list every value that a counted term may take, so wider terms get sums.

_FLAT_KINDS = {
    stated.AllDifferent: flat.AllDifferent,
    stated.Circuit: flat.Circuit,
    stated.Cumulative: flat.Cumulative,
    stated.ForbiddenTable: flat.ForbiddenTable,
    stated.GlobalCardinality: flat.GlobalCardinality,
    stated.Inverse: flat.Inverse,
    stated.LexLess: flat.LexLess,
    stated.NoOverlap: flat.NoOverlap,
    stated.NoOverlap2D: flat.NoOverlap2D,
    stated.Regular: flat.Regular,
}


def require_native(builder: Builder, constraint: Global, operands: Sequence[Form]) -> bool:
    """Add the constraint on these operands to the flat model, and return True.

    Returns False if it must be decomposed instead. That is so if the backend lacks it, and for cases so small that
    libraries disagree on their meaning.
    """
    if type(constraint) is not stated.Table and _FLAT_KINDS.get(type(constraint)) not in builder.takes:
        return False
    if isinstance(constraint, Listing):
        return _table(builder, constraint, operands)
    native = _translated(builder, constraint, operands) if len(operands) > 1 else None
    if native:
        builder.model.constraints.append(native)
    return native is not None


def _translated(builder: Builder, constraint: Global, operands: Sequence[Form]) -> flat.Constraint | None:
    match constraint:
        case stated.AllDifferent():
            terms = [builder.term_for(operand) for operand in operands]
            variables = _apart(builder, [Form.of(variable) for variable, _ in terms])
            return flat.AllDifferent(variables, tuple(offset for _, offset in terms))
        case stated.Circuit():
            successors = _apart(builder, operands)
            for node, variable in enumerate(successors):
                builder.require_within(variable, Domain.between(0, len(successors) - 1).without(node))
            return flat.Circuit(successors)
        case stated.Inverse():
            variables = _apart(builder, operands)
            for variable in variables:
                builder.require_within(variable, Domain.between(0, constraint.length - 1))
            return flat.Inverse(variables[: constraint.length], variables[constraint.length :])
        case stated.LexLess() if 0 < constraint.length < len(operands):
            pairs = list(zip(operands[: constraint.length], operands[constraint.length :], strict=False))
            variables = _apart(builder, [form for pair in pairs for form in pair])
            return flat.LexLess(variables[0::2], variables[1::2], constraint.allows_a_tie)
        case stated.Regular() if constraint.automaton.moves and constraint.automaton.accepting:
            _, moves, accepting = constraint.automaton
            transitions = tuple((state, value, following) for (state, value), following in moves.items())
            return flat.Regular(_apart(builder, operands), transitions, tuple(accepting))
        case stated.NoOverlap():
            tasks, flags = constraint.split(operands)
            begins, lengths = in_parts(tasks, 2)
            starts, durations = map(
                tuple, in_parts(_apart(builder, [*begins, *_if_present(builder, lengths, flags)]), 2)
            )
            _require_not_negative(builder, durations)
            return flat.NoOverlap(starts, durations)
        case stated.Cumulative():
            return _cumulative(builder, *constraint.split(operands))
        case stated.NoOverlap2D() if len(operands) > 4:
            return _rectangles(builder, operands)
        case stated.GlobalCardinality() if constraint.length and (constraint.exact_values or constraint.ranges):
            return _cardinality(builder, constraint, operands)
    return None


def _cardinality(
    builder: Builder, constraint: stated.GlobalCardinality, operands: Sequence[Form]
) -> flat.GlobalCardinality | None:
    counted, counts = constraint.split(operands)
    ends = [*counts, *constraint.ranges, *(end for term in counted for end in builder.span(term))]
    if max(ends) - min(ends) > _WIDEST_COUNTED:
        return None
    for value in constraint.ranges:
        counts[value] = Form.of(builder.new_variable(constraint.times_allowed(value)))
    values = tuple(sorted(counts))
    variables = _apart(builder, [*counted, *(counts[value] for value in values)])
    for count in variables[len(counted) :]:
        builder.require_within(count, Domain.between(0, len(counted)))
    return flat.GlobalCardinality(variables[: len(counted)], values, variables[len(counted) :])


def _rectangles(builder: Builder, operands: Sequence[Form]) -> flat.NoOverlap2D:
    """Libraries differ on a rectangle with no area. So such a one becomes a unit square, to the left of all others."""
    xs, ys, widths, heights = map(list, in_parts(operands, 4))
    leftmost = min(builder.span(x)[0] for x in xs)
    for i, (width, height) in enumerate(zip(widths, heights, strict=True)):
        builder.require_linear(-width, "<=")
        builder.require_linear(-height, "<=")
        has_area = builder.all_of([builder.linear(-width + 1, "<="), builder.linear(-height + 1, "<=")])
        if has_area != TRUE:
            leftmost -= 1
            xs[i] = _either(builder, has_area, xs[i], leftmost)
            widths[i] = _either(builder, has_area, width, 1)
            heights[i] = _either(builder, has_area, height, 1)
    variables = _apart(builder, [*xs, *ys, *widths, *heights])
    for side in variables[2 * len(xs) :]:
        builder.require_linear(-Form.of(side) + 1, "<=")
    return flat.NoOverlap2D(*map(tuple, in_parts(variables, 4)))


def _cumulative(builder: Builder, operands: Sequence[Form], flags: Sequence[Form]) -> flat.Cumulative:
    begins, lengths, heights = in_parts(operands[:-1], 3)
    lengths = _if_present(builder, lengths, flags)
    if any(builder.span(height)[0] < 0 for height in heights):  # an absent task's demand may be negative
        heights = _if_present(builder, heights, flags)
    *tasks, capacity = _apart(builder, [*begins, *lengths, *heights, operands[-1]])
    starts, durations, demands = map(tuple, in_parts(tasks, 3))
    _require_not_negative(builder, [*durations, *demands, capacity])
    return flat.Cumulative(starts, durations, demands, capacity)


def _if_present(builder: Builder, amounts: Sequence[Form], flags: Sequence[Form]) -> Sequence[Form]:
    """The amounts, with 0 for each task that is absent. A task that takes no time is in nobody's way."""
    if not flags:
        return amounts
    pairs = zip(amounts, flags, strict=True)
    return [_either(builder, builder.linear(flag - 1, "=="), amount, 0) for amount, flag in pairs]


def _either(builder: Builder, condition: Literal, form: Form, otherwise: int) -> Form:
    """What equals the form if the condition holds, and the number if not."""
    condition = builder.settled(condition)
    if condition == TRUE:
        return form
    if condition == FALSE:
        return Form({}, otherwise)
    values = Domain.covering([*builder.intervals_of(form), (otherwise, otherwise)])
    chosen = Form.of(builder.new_variable(values))
    builder.require_linear_if(condition, chosen - form, "==")
    builder.require_linear_if(~condition, chosen - otherwise, "==")
    return chosen


def _apart(builder: Builder, operands: Sequence[Form]) -> tuple[int, ...]:
    """A different variable for each operand: its own, or a copy if that came up before."""
    scope: dict[int, None] = {}
    for operand in operands:
        variable = builder.variable_for(operand)
        scope[builder.copy_of(operand) if variable in scope else variable] = None
    return tuple(scope)


def _require_not_negative(builder: Builder, variables: Iterable[int]) -> None:
    for variable in variables:
        builder.require_linear(-Form.of(variable), "<=")


def _table(builder: Builder, table: Listing, operands: Sequence[Form]) -> bool:
    terms = [builder.term_for(operand) for operand in operands]
    variables = tuple(dict.fromkeys(variable for variable, _ in terms))
    if len(variables) == len(terms) and not table.starred and not any(offset for _, offset in terms):
        rows = cast("list[tuple[int, ...]]", table.ordered)
    else:
        patterns = [pattern for row in table.ordered if (pattern := _pattern(terms, row)) is not None]
        options = [[_options(builder, pattern, variable) for variable in variables] for pattern in patterns]
        if sum(prod(map(len, row)) for row in options) > len(patterns) + _MOST_EXPANDED:
            return False
        rows = sorted({values for row in options for values in product(*row)})

    forbidden = isinstance(table, stated.ForbiddenTable)
    if len(variables) > 1:
        kind = flat.ForbiddenTable if forbidden else flat.Table
        builder.model.constraints.append(kind(variables, tuple(rows)))
    elif variables:
        listed = Domain.of(value for (value,) in rows)
        domain = builder.domains[variables[0]]
        builder.require_within(variables[0], domain - listed if forbidden else listed)
    elif bool(rows) == forbidden:
        raise Impossible
    return True


def _pattern(terms: Sequence[tuple[int, int]], row: Sequence[int | None]) -> dict[int, int] | None:
    """The values that a row asks of the variables. None if it asks two of one variable."""
    pattern: dict[int, int] = {}
    for (variable, offset), entry in zip(terms, row, strict=True):
        if entry is not None and pattern.setdefault(variable, entry - offset) != entry - offset:
            return None
    return pattern


def _options(builder: Builder, pattern: dict[int, int], variable: int) -> Sequence[int]:
    return [pattern[variable]] if variable in pattern else builder.domains[variable]
