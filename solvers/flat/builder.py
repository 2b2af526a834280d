"""Adds variables, sums and clauses to a FlatModel. Whatever the domains already settle is left out."""

import sys
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from math import gcd
from typing import Any, TypeVar

from solvers.errors import Unsupported
from solvers.flat.constraints import AllDifferent, Clause, Linear, Reified, Relation
from solvers.flat.model import FALSE, TRUE, FlatModel, Form, Literal
from solvers.modelling.domain import Domain, Span
from solvers.modelling.expression import Expression

Made = TypeVar("Made")

_BOOLEAN = Domain.between(0, 1)


class Impossible(Exception):
    """The model has turned out to have no solution."""


class Builder:
    """A method named `require...` states a fact. The others return what stands for one, and rule nothing out."""

    def __init__(self, model: FlatModel, takes: Collection[type] = ()) -> None:
        self.model = model
        self.takes = takes
        self.domains = model.domains
        self.meaning: str | Expression = ""  # of the variables that are made next
        self._made: dict[Hashable, Any] = {}

    def once(self, key: Hashable, make: Callable[[], Made]) -> Made:
        """What `make` returned the first time, so that a part that is written twice gets one variable."""
        if key not in self._made:
            self._made[key] = make()
        made: Made = self._made[key]
        return made

    # Variables

    def new_variable(self, domain: Domain) -> int:
        if not domain:
            raise Impossible
        if domain.high - domain.low >= sys.maxsize:
            raise Unsupported("cannot take this model: a part of it can overflow 64 bits")
        self.domains.append(domain)
        self.model.meanings.append(self.meaning)
        return len(self.domains) - 1

    def require_within(self, variable: int, allowed: Domain) -> None:
        self.domains[variable] &= allowed
        if not self.domains[variable]:
            raise Impossible

    def span(self, form: Form) -> Span:
        low, high = self.model.span(form.weights, form.weights.values())
        return low + form.constant, high + form.constant

    def term_for(self, form: Form) -> tuple[int, int]:
        """A variable and an offset that add up to the form."""
        if list(form.weights.values()) == [1]:
            return next(iter(form.weights)), form.constant
        return self.variable_for(form), 0

    def variable_for(self, form: Form) -> int:
        if list(form.weights.values()) == [1] and not form.constant:
            return next(iter(form.weights))
        return self.once((tuple(sorted(form.weights.items())), form.constant), lambda: self.copy_of(form))

    def copy_of(self, form: Form) -> int:
        """A new variable that equals the form."""
        copy = self.new_variable(self.values_of(form))
        self.require_linear(form - Form.of(copy), "==")
        return copy

    def values_of(self, form: Form) -> Domain:
        """A domain that holds all of the form's values."""
        if list(form.weights.values()) == [1]:
            return self.domains[next(iter(form.weights))].shifted(form.constant)
        return Domain.between(*self.span(form))

    # Sums: each method is about `form` in its relation to 0

    def require_linear(self, form: Form, relation: Relation) -> None:
        linear = self._simplest(form, relation)
        if isinstance(linear, Literal):
            self.require_any([linear])
        elif len(linear.variables) == 1:
            self.require_within(linear.variables[0], self._allowed_by(linear))
        elif relation == "!=" and linear.coefficients in ((1, -1), (-1, 1)) and AllDifferent in self.takes:
            offset = linear.bound * linear.coefficients[0]
            self.model.constraints.append(AllDifferent(linear.variables, (0, offset)))
        else:
            self.model.constraints.append(linear)

    def require_linear_if(self, premise: Literal, form: Form, relation: Relation) -> None:
        if self.settled(premise) == TRUE:
            self.require_linear(form, relation)
        elif self.settled(premise) != FALSE:
            self.require_any([~premise, self.linear(form, relation)])

    def linear(self, form: Form, relation: Relation) -> Literal:
        linear = self._simplest(Form(dict(sorted(form.weights.items())), form.constant), relation)
        if isinstance(linear, Literal):
            return linear
        if len(linear.variables) == 1 and self.domains[linear.variables[0]] == _BOOLEAN:
            return Literal(linear.variables[0], self._allowed_by(linear).low)
        # A sum and its opposite share a flag.
        if relation == "!=" or (relation == "<=" and linear.coefficients[0] < 0):
            return ~self._flag_for(linear.negated())
        return self._flag_for(linear)

    def _flag_for(self, linear: Linear) -> Literal:
        def make() -> Literal:
            flag = self.new_variable(_BOOLEAN)
            self.model.constraints.append(Reified(flag, linear))
            return Literal(flag, 1)

        return self.once(linear, make)

    def _simplest(self, form: Form, relation: Relation) -> Linear | Literal:
        """Without fixed variables or a common factor; or TRUE or FALSE, if the domains settle it."""
        bound = -form.constant
        weights = {}
        for variable, weight in form.weights.items():
            if len(self.domains[variable]) == 1:
                bound -= weight * self.domains[variable].low
            else:
                weights[variable] = weight
        factor = gcd(*weights.values()) or 1
        if relation != "<=" and bound % factor:
            return TRUE if relation == "!=" else FALSE
        linear = Linear(tuple(weights), tuple(w // factor for w in weights.values()), relation, bound // factor)
        truth = self.truth_of(linear)
        return linear if truth is None else Literal(TRUE.variable, int(truth))

    def truth_of(self, linear: Linear) -> bool | None:
        """Whether it holds, if the domains tell."""
        low, high = self.model.span(linear.variables, linear.coefficients)
        if linear.relation == "<=":
            if low <= linear.bound < high:
                return None
            return high <= linear.bound
        reachable = low <= linear.bound <= high
        if reachable and linear.coefficients in ((1,), (-1,)):
            reachable = linear.bound * linear.coefficients[0] in self.domains[linear.variables[0]]
        if reachable and low < high:
            return None
        return reachable == (linear.relation == "==")

    def _allowed_by(self, linear: Linear) -> Domain:
        """For a sum of one variable, whose coefficient is then 1 or -1."""
        domain = self.domains[linear.variables[0]]
        value = linear.bound * linear.coefficients[0]
        if linear.relation == "!=":
            return domain.without(value)
        if linear.relation == "==":
            return domain.within(value, value)
        if linear.coefficients[0] > 0:
            return domain.within(domain.low, value)
        return domain.within(value, domain.high)

    # Clauses

    def settled(self, literal: Literal) -> Literal:
        """TRUE or FALSE if its variable is fixed, and otherwise itself."""
        if literal.variable < 0 or len(self.domains[literal.variable]) > 1:
            return literal
        return TRUE if self.domains[literal.variable].low == literal.value else FALSE

    def _open(self, literals: Iterable[Literal]) -> list[Literal] | None:
        """Those that could still be true, each once. None if one of them must be."""
        distinct = dict.fromkeys(map(self.settled, literals))
        if TRUE in distinct or any(~literal in distinct for literal in distinct):
            return None
        return [literal for literal in distinct if literal != FALSE]

    def require_any(self, literals: Iterable[Literal]) -> None:
        match self._open(literals):
            case None:
                pass
            case []:
                raise Impossible
            case [(variable, value)]:
                self.require_within(variable, Domain.between(value, value))
            case several:
                variables, wanted = zip(*several, strict=True)
                self.model.constraints.append(Clause(variables, wanted))

    def require_clauses(self, variables: Sequence[int], clauses: Iterable[Sequence[int]]) -> None:
        """`require_any` in bulk, on literals as in DIMACS: -1 says that the first of the variables is 0."""
        numbered = [-1, *variables]
        fixed = {variable for variable in variables if len(self.domains[variable]) == 1}
        patterns: dict[tuple[int, ...], tuple[int, ...]] = {}  # shared, to save memory
        for clause in clauses:
            scope = tuple([numbered[abs(literal)] for literal in clause])
            wanted = tuple([1 if literal > 0 else 0 for literal in clause])
            if len(set(scope)) == len(scope) > 1 and fixed.isdisjoint(scope):
                self.model.constraints.append(Clause(scope, patterns.setdefault(wanted, wanted)))
            else:
                self.require_any(map(Literal, scope, wanted))
                fixed.update(variable for variable in scope if len(self.domains[variable]) == 1)

    def any_of(self, literals: Iterable[Literal]) -> Literal:
        several = self._open(literals)
        if several is None:
            return TRUE
        if len(several) < 2:
            return several[0] if several else FALSE

        def make() -> Literal:
            flag = Literal(self.new_variable(_BOOLEAN), 1)
            self.require_any([~flag, *several])
            for literal in several:
                self.require_any([flag, ~literal])
            return flag

        return self.once(frozenset(several), make)

    def all_of(self, literals: Iterable[Literal]) -> Literal:
        return ~self.any_of(~literal for literal in literals)

    def within(self, form: Form, allowed: Domain) -> Literal:
        """That the form takes one of these values."""
        options = []
        for low, high in allowed.within(*self.span(form)).intervals:
            if low == high:
                options.append(self.linear(form - low, "=="))
            else:
                options.append(self.all_of([self.linear(-form + low, "<="), self.linear(form - high, "<=")]))
        return self.any_of(options)
