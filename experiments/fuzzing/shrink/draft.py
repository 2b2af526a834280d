"""A model in parts that can be taken away, and put together again."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Self

from solvers.modelling import AllDifferent, Linear
from solvers.modelling.arithmetic import Sum
from solvers.modelling.domain import Domain
from solvers.modelling.expression import Expression
from solvers.modelling.logic import Junction
from solvers.modelling.model import Model
from solvers.modelling.selection import Extreme
from solvers.modelling.variables import Constant, Term


@dataclass(frozen=True, eq=False)
class Draft:
    """Its expressions are still on the variables of `original`, which it knows by their indexes."""

    original: Model
    domains: Mapping[int, Domain]  # of the variables that are left
    constraints: tuple[Expression, ...]
    objective: Expression | None
    keeps_outputs: bool = True
    keeps_hints: bool = True

    @classmethod
    def of(cls, model: Model) -> Self:
        domains = {variable.index: variable.values for variable in model.variables}
        return cls(model, domains, model.constraints, model.objective)

    def model(self) -> Model:
        model = Model()
        names = [variable.name for variable in self.original.variables]
        new = {index: model.int_var(names[index], domain) for index, domain in self.domains.items()}

        def restated(expression: Expression) -> Expression:
            return _replacing_terms(expression, lambda term: new[term.variable.index] + term.offset)

        model.add(map(restated, self.constraints))
        if self.keeps_outputs and self.original.has_hidden_variables:
            model.output(new[output.index] for output in self.original.outputs if output.index in new)
        for variables, order, values in self.original.hints if self.keeps_hints else ():
            model.search([new[variable.index] for variable in variables if variable.index in new], order, values)
        if self.objective is not None:
            aim = model.minimize if self.original.sense == "minimize" else model.maximize
            aim(restated(self.objective))
        return model

    def unused(self) -> list[int]:
        """The variables that are in no constraint, nor in the objective."""
        expressions = [*self.constraints, *([] if self.objective is None else [self.objective])]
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
            objective=objective,
        )


def _replacing_terms(expression: Expression, new: Callable[[Term], Expression]) -> Expression:
    if isinstance(expression, Term):
        return new(expression)
    if not expression.operands:
        return expression
    return expression.on([_replacing_terms(operand, new) for operand in expression.operands])


def _without(expression: Expression, variables: Collection[int]) -> Expression | None:
    """None if nothing is left of it."""
    if isinstance(expression, Term):
        return None if expression.variable.index in variables else expression
    operands = [_without(operand, variables) for operand in expression.operands]
    kept = {place: operand for place, operand in enumerate(operands) if operand is not None}
    if len(kept) == len(operands):
        return expression.on(list(kept.values())) if operands else expression
    return with_operands(expression, kept) if kept else None


def with_operands(expression: Expression, kept: Mapping[int, Expression]) -> Expression | None:
    """It with only the operands at these places, if it is of a kind that takes a list of any length."""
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
