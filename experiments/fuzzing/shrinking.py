"""Makes a model smaller for as long as it still shows a fault.

The search is delta debugging (Zeller and Hildebrandt, "Simplifying and Isolating Failure-Inducing Input", IEEE
Transactions on Software Engineering, 2002).
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from solvers.errors import InputError
from solvers.modelling import AllDifferent, Linear
from solvers.modelling.constraints.tables import Listing
from solvers.modelling.domain import Domain
from solvers.modelling.expression import Condition, Constant, Expression, Junction, Sum
from solvers.modelling.model import Model
from solvers.modelling.origins import Origin
from solvers.modelling.selection import Extreme
from solvers.modelling.variables import Term

_FEW_VALUES = 8  # a domain with more loses half at a time


@dataclass(frozen=True, eq=False)
class Draft:
    """A model in a form from which things can be taken away.

    Its expressions are still on the variables of `original`, which it knows by their indexes.
    """

    original: Model
    domains: Mapping[int, Domain]  # of the variables that are left
    constraints: tuple[Expression, ...]
    origins: tuple[Origin, ...]  # one for each constraint
    objective: Expression | None
    keeps_outputs: bool = True
    keeps_hints: bool = True

    @classmethod
    def of(cls, model: Model) -> Self:
        domains = {variable.index: variable.values for variable in model.variables}
        origins = tuple(map(model.origin, range(len(model.constraints))))
        return cls(model, domains, model.constraints, origins, model.objective)

    def model(self) -> Model:
        """A new Model of what is left. Raises InputError if that cannot be stated, as when a sum overflows."""
        model = Model()
        names = [variable.name for variable in self.original.variables]
        new = {index: model.int_var(names[index], domain) for index, domain in self.domains.items()}

        def restated(expression: Expression) -> Expression:
            return _replacing_terms(expression, lambda term: new[term.variable.index] + term.offset)

        # A constraint that has been rewritten is another one, and has no strength.
        asked = self.original.propagation if self.keeps_hints else {}
        strengths = {id(each): asked.get(index) for index, each in enumerate(self.original.constraints)}
        for constraint, origin in zip(self.constraints, self.origins, strict=True):
            model.add_from(origin, [restated(constraint)], strengths.get(id(constraint)))
        if self.keeps_outputs and self.original.has_hidden_variables:
            model.output(new[output.index] for output in self.original.outputs if output.index in new)
        if self.keeps_hints:
            for variables, order, values in self.original.hints:
                model.search([new[variable.index] for variable in variables if variable.index in new], order, values)
            if self.original.restarts:
                model.restart(*self.original.restarts)
        if self.objective is not None:
            aim = model.minimize if self.original.sense == "minimize" else model.maximize
            aim(restated(self.objective))
        return model

    def unused(self) -> list[int]:
        """The variables that are in no constraint, nor in the objective."""
        expressions = list(self.constraints)
        if self.objective is not None:
            expressions.append(self.objective)
        used = {variable.index for expression in expressions for variable in expression.variables()}
        return [index for index in self.domains if index not in used]

    def fixing(self, values: Mapping[int, int]) -> Self:
        """With numbers in place of these variables."""

        def number_or_term(term: Term) -> Expression:
            index = term.variable.index
            return Constant(values[index] + term.offset) if index in values else term

        return replace(
            self,
            domains={index: domain for index, domain in self.domains.items() if index not in values},
            constraints=tuple(_replacing_terms(constraint, number_or_term) for constraint in self.constraints),
            objective=None if self.objective is None else _replacing_terms(self.objective, number_or_term),
        )

    def without(self, variables: Collection[int]) -> Self:
        """With these variables taken out of each list. A constraint that cannot do without them goes too."""
        kept = [_without(constraint, variables) for constraint in self.constraints]
        objective = self.objective
        if objective is not None:
            objective = _without(objective, variables)
            if objective is None:
                objective = Constant(0)
        return replace(
            self,
            domains={index: domain for index, domain in self.domains.items() if index not in variables},
            constraints=tuple(constraint for constraint in kept if constraint is not None),
            origins=tuple(origin for origin, left in zip(self.origins, kept, strict=True) if left is not None),
            objective=objective,
        )


def _replacing_terms(expression: Expression, new: Callable[[Term], Expression]) -> Expression:
    if isinstance(expression, Term):
        return new(expression)
    if not expression.operands:
        return expression
    return expression.on([_replacing_terms(operand, new) for operand in expression.operands])


def _without(expression: Expression, variables: Collection[int]) -> Expression | None:
    """The expression without these variables, or None if it cannot do without them."""
    if isinstance(expression, Term):
        return None if expression.variable.index in variables else expression
    operands = [_without(operand, variables) for operand in expression.operands]
    kept = {place: operand for place, operand in enumerate(operands) if operand is not None}
    if len(kept) == len(operands):
        return expression.on(list(kept.values())) if operands else expression
    return _with_operands(expression, kept) if kept else None


def _with_operands(expression: Expression, kept: Mapping[int, Expression]) -> Expression | None:
    """The expression with only the `kept` operands, or None if its kind takes a fixed number of them."""
    match expression:
        case Sum():
            return Sum([(expression.coefficients[place], part) for place, part in kept.items()], expression.constant)
        case Linear():
            weights: dict[Expression, int] = {}
            for place, part in kept.items():
                weights[part] = weights.get(part, 0) + expression.coefficients[place]
            return Linear(weights, expression.relation, expression.bound)
        case AllDifferent() | Junction() | Extreme():
            return expression.on(list(kept.values()))
    return None


# The ways to make a draft smaller


class Reduction(NamedTuple):
    """One way to make a draft smaller: `items` lists what could go, and `apply` takes some of those away."""

    items: Callable[[Draft], Sequence[Any]]
    apply: Callable[[Draft, Sequence[Any]], Draft]
    in_bulk: bool = True  # whether several items can go at once


def _switches(draft: Draft) -> list[str]:
    in_force = {
        "keeps_hints": draft.keeps_hints and draft.original.has_hint,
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
    kept = [constraint for place, constraint in enumerate(draft.constraints) if place not in gone]
    origins = [origin for place, origin in enumerate(draft.origins) if place not in gone]
    fewer = replace(draft, constraints=tuple(kept), origins=tuple(origins))
    return fewer.without(set(fewer.unused()) - set(draft.unused()))


def _fixed_variables(draft: Draft) -> list[int]:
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
    return [
        (place, simpler)
        for place, constraint in enumerate(draft.constraints)
        for simpler in _simpler(constraint, draft)
    ]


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
        if others and (shorter := _with_operands(expression, others)) is not None:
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
    Reduction(
        _fixed_variables, lambda draft, indexes: draft.fixing({index: draft.domains[index].low for index in indexes})
    ),
    Reduction(_simplifications, _simplified, in_bulk=False),
)


# The search


def ever_smaller(model: Model, still_fails: Callable[[Model], bool]) -> Iterator[Model]:
    """Yield ever smaller versions of `model` of which `still_fails` is true, until no reduction gives another."""
    shrinker = _Shrinker(Draft.of(model), still_fails)
    before = None
    while shrinker.draft is not before:
        before = shrinker.draft
        for reduction in REDUCTIONS:
            yield from shrinker.reduce(reduction)


class _Shrinker:
    def __init__(self, draft: Draft, still_fails: Callable[[Model], bool]) -> None:
        self.draft = draft
        self._still_fails = still_fails
        self._tried: set[str] = set()

    def reduce(self, reduction: Reduction) -> Iterator[Model]:
        """Take items away in chunks: all of them, then halves, and so on down to one at a time."""
        items = reduction.items(self.draft)
        chunk = len(items) if reduction.in_bulk else 1
        while chunk:
            start = 0
            while start < len(items):
                if smaller := self._attempt(reduction.apply(self.draft, items[start : start + chunk])):
                    yield smaller
                    items = reduction.items(self.draft)
                else:
                    start += chunk
            chunk = min(chunk // 2, len(items))

    def _attempt(self, draft: Draft) -> Model | None:
        try:
            model = draft.model()
        except InputError:  # such as an overflow, once a part that cancelled another is gone
            return None
        identity = repr(model.identity())
        if identity in self._tried:
            return None
        self._tried.add(identity)
        if not self._still_fails(model):
            return None
        self.draft = draft
        return model
