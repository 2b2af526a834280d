"""The walk over a stated model: each expression becomes a linear form, and each condition a literal or a fact."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import TypeAlias

from solvers.errors import Unsupported
from solvers.flat import constraints as flat
from solvers.flat import functions, predicates
from solvers.flat.builder import Builder, Impossible
from solvers.flat.model import FALSE, TRUE, Cost, FlatModel, Form, Hint, Literal
from solvers.flat.native import require_native
from solvers.flat.repertoire import ask_for_propagation, dropped_propagation, kind_of
from solvers.flat.tighten import tighten
from solvers.modelling.constraints.base import Global
from solvers.modelling.constraints.clauses import Clauses
from solvers.modelling.constraints.linear import Linear
from solvers.modelling.domain import Domain
from solvers.modelling.expression import (
    Absolute,
    And,
    Comparison,
    Condition,
    Constant,
    Division,
    Expression,
    Not,
    Or,
    Product,
    Quotient,
    Sum,
)
from solvers.modelling.hints import Propagation
from solvers.modelling.logic import Within
from solvers.modelling.model import Model, no_collection
from solvers.modelling.selection import Element, Maximum, Minimum
from solvers.modelling.variables import Term, Variable

# The literals that must be true for an expression to be defined, such as that a divisor is not 0. Within a constraint
# that must hold, they are required at once and not collected, and this is None.
Guards: TypeAlias = list[Literal] | None


@no_collection()
def flatten(model: Model, takes: Collection[type] = (), optimize: bool = False, guard_cost: bool = False) -> FlatModel:
    """The FlatModel of `model`. Raises Unsupported for a constraint that it does not know, or one that overflows.

    `takes` has the kinds of constraint, beyond the basic five, that the backend supports natively. The objective is
    ignored unless `optimize`. Optimising rules out the assignments that leave the objective undefined. With
    `guard_cost` they stay, and the result's `cost_guards` say which they are.
    """
    variables = model.variables
    result = FlatModel(
        domains=[variable.values for variable in variables],
        meanings=[variable.name for variable in variables],
        declared=len(variables),
        outputs=tuple(sorted({variable.index for variable in model.outputs})),
        hints=tuple(Hint(tuple(v.index for v in hint.variables), hint.order, hint.values) for hint in model.hints),
        restart=model.restarts,
    )
    walk = _Walk(Builder(result, takes))
    try:
        if not all(result.domains):
            raise Impossible
        strengths = model.propagation
        for index, constraint in enumerate(model.constraints):
            if index in strengths:
                walk.require_with(strengths[index], constraint)
            else:
                walk.require(constraint)
        if optimize and model.objective is not None:
            sign = 1 if model.sense == "minimize" else -1
            cost = walk.form(model.objective, result.cost_guards if guard_cost else None) * sign
            result.cost = Cost(tuple(cost.weights), tuple(cost.weights.values()), cost.constant, sign)
        tighten(walk.builder)
    except Impossible:
        result.impossible = True
    return result


class _Walk:
    """Flattens constraints one by one. It is also the Auxiliaries that their decompositions are given."""

    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self._takes_predicates = flat.Predicate in builder.takes
        # By id, so that a shared part is walked once. Holding the expression keeps its id from being used again.
        self._forms: dict[int, tuple[Expression, Form, list[Literal]]] = {}
        self._literals: dict[int, tuple[Condition, Literal]] = {}

    def require(self, condition: Expression) -> None:
        """Make it a fact."""
        if not isinstance(condition, Condition):
            raise _unknown(condition)
        self.builder.meaning = condition
        if isinstance(condition, And):
            for operand in condition.operands:
                self.require(operand)
        elif not (self._takes_predicates and self._required_as_predicate(condition)):
            self._require_directly(condition)

    def _required_as_predicate(self, condition: Condition) -> bool:
        if isinstance(condition, Global | Within) and all(map(predicates.is_linear, condition.operands)):
            return False
        return predicates.require_predicate(self.builder, condition)

    def require_with(self, strength: Propagation, condition: Condition) -> None:
        """Make it a fact, with a strength of propagation. The parts of a decomposition cannot have the whole's."""
        model = self.builder.model
        first = len(model.constraints)
        decompositions = model.decomposed.total()
        self.require(condition)
        if model.decomposed.total() == decompositions:
            ask_for_propagation(model, first, strength)
        else:
            model.hint_losses.append(dropped_propagation(strength, condition))

    def _require_directly(self, condition: Expression) -> None:
        builder = self.builder
        match condition:
            case Comparison():
                self._require_comparison(condition)
            case Or():
                builder.require_any(list(map(self.literal, condition.operands)))
            case Within():
                variable, offset = builder.term_for(self.form(condition.operands[0], None))
                builder.require_within(variable, condition.values.shifted(-offset))
            case Clauses():
                variables = [builder.variable_for(self.form(operand, None)) for operand in condition.operands]
                builder.require_clauses(variables, condition.clauses)
            case Global():
                operands = [self.form(operand, None) for operand in condition.operands]
                if require_native(builder, condition, operands) or predicates.require_predicate(builder, condition):
                    return
                for part in self._decomposed(condition, operands):
                    self.require(part)
            case _:
                builder.require_any([self.literal(condition)])

    def _require_comparison(self, comparison: Comparison) -> None:
        """Most of a FlatZinc file says that a variable equals a condition, or that it equals itself."""
        left, right = comparison.operands
        if comparison.relation == "==" and isinstance(left, Variable):
            if isinstance(right, Condition):
                self.builder.require_equal(left.index, self.literal(right))
                return
            if left is right:
                return
        form, relation = self._against_zero(comparison, None)
        self.builder.require_linear(form, relation)

    def literal(self, condition: Expression) -> Literal:
        """A literal that is true exactly when the condition is."""
        if known := self._literals.get(id(condition)):
            return known[1]
        if not isinstance(condition, Condition):
            raise _unknown(condition)
        builder = self.builder
        outer = builder.meaning
        builder.meaning = condition
        guards: list[Literal] = []
        holds = self._literal(condition, guards)
        literal = builder.all_of([*guards, holds]) if guards else builder.settled(holds)
        builder.meaning = outer
        self._literals[id(condition)] = condition, literal
        return literal

    def _literal(self, condition: Condition, guards: list[Literal]) -> Literal:
        builder = self.builder
        if self._takes_predicates and (scope := predicates.predicate_scope(builder, condition)):
            return predicates.predicate_literal(builder, condition, scope)
        match condition:
            case Comparison():
                return self._compared(condition, guards)
            case And():
                return builder.all_of(list(map(self.literal, condition.operands)))
            case Or():
                return builder.any_of(list(map(self.literal, condition.operands)))
            case Not():
                return ~self.literal(condition.operands[0])
            case Within():
                return builder.within(self.form(condition.operands[0], guards), condition.values)
            case Global():
                operands = [self.form(operand, guards) for operand in condition.operands]
                return builder.all_of([self.literal(part) for part in self._decomposed(condition, operands)])
            case _:
                raise _unknown(condition)

    def _compared(self, comparison: Comparison, guards: list[Literal]) -> Literal:
        left, right = comparison.operands
        if isinstance(right, Constant) and isinstance(left, Term) and comparison.relation in ("==", "!="):
            is_equal = self.builder.equals(left.variable.index, right.number - left.offset)
            return is_equal if comparison.relation == "==" else ~is_equal
        form, relation = self._against_zero(comparison, guards)
        return self.builder.linear(form, relation)

    def _against_zero(self, comparison: Comparison, guards: Guards) -> tuple[Form, flat.Relation]:
        left = self.form(comparison.operands[0], guards)
        right = self.form(comparison.operands[1], guards)
        match comparison.relation:
            case "<":
                return left - right + 1, "<="
            case ">":
                return right - left + 1, "<="
            case ">=":
                return right - left, "<="
            case relation:
                return left - right, relation

    def _decomposed(self, constraint: Global, operands: Sequence[Form]) -> Iterator[Condition]:
        if len(operands) > 1 and not isinstance(constraint, Linear):
            self.builder.model.decomposed[kind_of(constraint)] += 1
        return constraint.decompose([self._term(operand) for operand in operands], self)

    def form(self, expression: Expression, guards: Guards) -> Form:
        """A form that equals the expression wherever that is defined, and has some one value elsewhere."""
        if type(expression) is Variable:
            return Form({expression.index: 1})
        if isinstance(expression, Term):
            return Form({expression.variable.index: 1}, expression.offset)
        if isinstance(expression, Constant):
            return Form({}, expression.number)
        if isinstance(expression, Condition):
            return self.literal(expression).form
        if isinstance(expression, Sum) and (form := _form_of_terms(expression)):
            return form
        if id(expression) not in self._forms:
            outer = self.builder.meaning
            self.builder.meaning = expression
            own: list[Literal] = []
            made = self._form(expression, None if guards is None else own)
            self.builder.meaning = outer
            self._forms[id(expression)] = expression, made, list(dict.fromkeys(own))
        _, form, needed = self._forms[id(expression)]
        for literal in needed:
            self._guard(literal, guards)
        return form

    def _form(self, expression: Expression, guards: Guards) -> Form:
        builder = self.builder
        scope = predicates.predicate_scope(builder, expression)
        if scope and (made := predicates.predicate_form(builder, expression, scope)):
            form, needed = made
            for literal in needed:
                self._guard(literal, guards)
            return form
        operands = [self.form(operand, guards) for operand in expression.operands]
        match expression:
            case Sum():
                return Form.total(zip(expression.coefficients, operands, strict=True), expression.constant)
            case Product():
                return functions.multiply(builder, operands[0], operands[1])
            case Division():
                divisor = self._safe_divisor(operands[1], guards)
                quotient, remainder = functions.divide(builder, operands[0], divisor, expression.truncates)
                return quotient if isinstance(expression, Quotient) else remainder
            case Absolute():
                return functions.absolute(builder, *operands)
            case Maximum():
                return functions.extreme(builder, flat.Maximum, operands)
            case Minimum():
                return functions.extreme(builder, flat.Minimum, operands)
            case Element():
                entries = operands[1:]
                index = self._safe_index(operands[0], len(entries), guards)
                return Form({}) if index is None else functions.element(builder, entries, index)
            case _:
                raise _unknown(expression)

    def _guard(self, literal: Literal, guards: Guards) -> None:
        if guards is None:
            self.builder.require_any([literal])
        else:
            guards.append(literal)

    def _safe_divisor(self, divisor: Form, guards: Guards) -> Form:
        """The divisor, or 1 where that is 0."""
        if guards is not None:
            is_zero = self.builder.linear(divisor, "==")
            guards.append(~is_zero)
            divisor += is_zero.form
        if divisor.weights:
            divisor = Form.of(*self.builder.term_for(divisor))
        self.builder.require_linear(divisor, "!=")
        return divisor

    def _safe_index(self, index: Form, length: int, guards: Guards) -> Form | None:
        """The index, or 0 where that is out of range. None if it always is."""
        if guards is None:
            return index
        builder = self.builder
        in_range = builder.settled(builder.within(index, Domain.between(0, length - 1)))
        guards.append(in_range)
        if in_range in (TRUE, FALSE):
            return index if in_range == TRUE else None
        safe = Form.of(builder.new_variable(Domain.between(0, length - 1)))
        builder.require_linear_if(in_range, safe - index, "==")
        builder.require_linear_if(~in_range, safe, "==")
        return safe

    def _term(self, form: Form) -> Expression:
        """A flat form as a stated term, for a decomposition to be written in."""
        if not form.weights:
            return Constant(form.constant)
        variable, offset = self.builder.term_for(form)
        return Term(Variable(variable, self.builder.model.name(variable), self.builder.domains[variable]), offset)

    def define(self, expression: Expression) -> Expression:
        return self._term(self.form(expression, None))

    def determine(self, values: Domain, definition: Callable[[Expression], Condition]) -> Expression:
        term = self._term(Form.of(self.builder.new_variable(values)))
        self.require(definition(term))
        return term


def _form_of_terms(total: Sum) -> Form | None:
    """The form of a sum of different variables, which needs no walk. None for any other sum."""
    weights = {}
    constant = total.constant
    for coefficient, part in total.parts:
        if isinstance(part, Variable) and part.index not in weights and coefficient:
            weights[part.index] = coefficient
        elif isinstance(part, Constant):
            constant += coefficient * part.number
        else:
            return None
    return Form(weights, constant)


def _unknown(expression: object) -> Unsupported:
    return Unsupported(f"does not know the constraint or expression {type(expression).__name__}")
