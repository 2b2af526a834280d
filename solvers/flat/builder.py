"""Adds variables, sums and clauses to a FlatModel. Whatever the domains already settle is left out."""

import sys
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from math import gcd
from typing import Any, TypeAlias, TypeVar

from solvers.errors import Unsupported
from solvers.flat.constraints import AllDifferent, Clause, Linear, Reified, Relation
from solvers.flat.model import FALSE, TRUE, FlatModel, Form, Literal
from solvers.modelling.domain import Domain, Span
from solvers.modelling.expression import Expression

Made = TypeVar("Made")
Claim: TypeAlias = tuple[int, int]  # a Literal, or a plain pair like one, which is quicker to make

_BOOLEAN = Domain.between(0, 1)
_ONLY = Domain.between(0, 0), Domain.between(1, 1)


class Impossible(Exception):
    """The model has turned out to have no solution."""


class Builder:
    """A method named `require...` states a fact. The others return what stands for one, and rule nothing out."""

    def __init__(self, model: FlatModel, takes: Collection[type] = ()) -> None:
        self.model = model
        self.takes = takes
        self.domains = model.domains
        self.meaning: str | Expression = ""  # of the variables that are made next
        self.narrowed: set[int] = set()  # the variables that have lost values
        self._made: dict[Hashable, Any] = {}

    def once(self, key: Hashable, make: Callable[[], Made]) -> Made:
        """What `make` returned the first time, so that a part that is written twice gets one variable."""
        made: Made | None = self._made.get(key)
        if made is None:
            made = self._made[key] = make()
        return made

    # Variables

    def new_variable(self, domain: Domain) -> int:
        if not domain.intervals:
            raise Impossible
        if domain.high - domain.low >= sys.maxsize:
            raise Unsupported("cannot take this model: a part of it can overflow 64 bits")
        self.domains.append(domain)
        self.model.meanings.append(self.meaning)
        return len(self.domains) - 1

    def require_within(self, variable: int, allowed: Domain) -> None:
        before = self.domains[variable]
        after = before & allowed
        if not after.intervals:
            raise Impossible
        if after.intervals != before.intervals:
            self.domains[variable] = after
            self.narrowed.add(variable)

    def span(self, form: Form) -> Span:
        low, high = self.model.span(form.weights, form.weights.values())
        return low + form.constant, high + form.constant

    def term_for(self, form: Form) -> tuple[int, int]:
        """A variable and an offset that add up to the form."""
        if (variable := form.lone_variable()) is not None:
            return variable, form.constant
        return self.variable_for(form), 0

    def variable_for(self, form: Form) -> int:
        if not form.constant and (variable := form.lone_variable()) is not None:
            return variable
        key = tuple(sorted(form.weights.items())), form.constant
        return self.once(key, lambda: self.copy_of(form))

    def copy_of(self, form: Form) -> int:
        """A new variable that equals the form."""
        copy = self.new_variable(Domain(self.intervals_of(form)))
        self.require_linear(form - Form.of(copy), "==")
        return copy

    def intervals_of(self, form: Form) -> Sequence[Span]:
        """Those of a domain that holds all of the form's values."""
        if not form.weights:
            return [(form.constant, form.constant)]
        if (variable := form.lone_variable()) is not None:
            return self.domains[variable].shifted(form.constant).intervals
        return [self.span(form)]

    # Sums: each method is about `form` in its relation to 0

    def require_linear(self, form: Form, relation: Relation) -> None:
        linear = self._simplest(form.weights.items(), -form.constant, relation)
        if isinstance(linear, Literal):
            if linear == FALSE:
                raise Impossible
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
        linear = self._simplest(sorted(form.weights.items()), -form.constant, relation)
        if isinstance(linear, Literal):
            return linear
        if len(linear.variables) == 1 and self._is_open_flag(linear.variables[0]):
            return Literal(linear.variables[0], self._allowed_by(linear).low)
        # A sum and its opposite share a flag.
        if relation == "!=" or (relation == "<=" and linear.coefficients[0] < 0):
            return ~self._flag_for(linear.negated())
        return self._flag_for(linear)

    def equals(self, variable: int, value: int) -> Literal:
        """What `linear` gives for the commonest sum of all, with less work."""
        domain = self.domains[variable]
        if value not in domain:
            return FALSE
        if domain.low == domain.high:
            return TRUE
        if domain.low == 0 and domain.high == 1:
            return Literal(variable, value)
        return self._flag_for(Linear((variable,), (1,), "==", value))

    def require_equal(self, variable: int, literal: Literal) -> None:
        """The variable is 1 if the literal is true, and 0 if not."""
        other, value = literal
        if variable != other >= 0 and self._is_open_flag(variable) and self._is_open_flag(other):
            self.model.constraints.append(Linear((variable, other), (1, -1) if value else (1, 1), "==", 1 - value))
        else:
            self.require_linear(Form.of(variable) - literal.form, "==")

    def _is_open_flag(self, variable: int) -> bool:
        domain = self.domains[variable]
        return domain.low == 0 and domain.high == 1

    def _flag_for(self, linear: Linear) -> Literal:
        key = linear.variables, linear.coefficients, linear.relation, linear.bound
        flag: Literal | None = self._made.get(key)
        if flag is None:
            flag = self._made[key] = Literal(self.new_variable(_BOOLEAN), 1)
            self.model.constraints.append(Reified(flag.variable, linear))
        return flag

    def _simplest(self, parts: Iterable[tuple[int, int]], bound: int, relation: Relation) -> Linear | Literal:
        """The sum of each variable times its weight, in its relation to the bound.

        It has no fixed variables and no common factor. If the domains settle it, it is TRUE or FALSE.
        """
        variables = []
        weights = []
        for variable, weight in parts:
            domain = self.domains[variable]
            if domain.low == domain.high:
                bound -= weight * domain.low
            else:
                variables.append(variable)
                weights.append(weight)
        if (factor := gcd(*weights)) > 1:
            if relation != "<=" and bound % factor:
                return TRUE if relation == "!=" else FALSE
            weights = [weight // factor for weight in weights]
            bound //= factor
        linear = Linear(tuple(variables), tuple(weights), relation, bound)
        truth = self.truth_of(linear)
        if truth is None:
            return linear
        return TRUE if truth else FALSE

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
        variable, value = literal
        if variable < 0:
            return literal
        domain = self.domains[variable]
        if domain.low < domain.high:
            return literal
        return TRUE if domain.low == value else FALSE

    def _open(self, literals: Iterable[Claim]) -> dict[int, int] | None:
        """The variables and values of those that could still be true. None if one of them must be."""
        wanted: dict[int, int] = {}
        for variable, value in literals:
            if variable < 0:
                is_true = value == 1
            elif (domain := self.domains[variable]).low == domain.high:
                is_true = domain.low == value
            else:
                is_true = wanted.setdefault(variable, value) != value  # it comes with its opposite
            if is_true:
                return None
        return wanted

    def require_any(self, literals: Iterable[Claim]) -> None:
        wanted = self._open(literals)
        if wanted is None:
            return
        if not wanted:
            raise Impossible
        if len(wanted) > 1:
            self.model.constraints.append(Clause(tuple(wanted), tuple(wanted.values())))
        else:
            [(variable, value)] = wanted.items()
            self.require_within(variable, _ONLY[value])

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
                self.require_any(zip(scope, wanted, strict=True))
                fixed.update(variable for variable in scope if len(self.domains[variable]) == 1)

    def any_of(self, literals: Iterable[Claim]) -> Literal:
        wanted = self._open(literals)
        if wanted is None:
            return TRUE
        if len(wanted) < 2:
            return Literal(*wanted.popitem()) if wanted else FALSE
        key = frozenset(wanted.items())
        made: Literal | None = self._made.get(key)
        if made is None:
            flag = self.new_variable(_BOOLEAN)
            made = self._made[key] = Literal(flag, 1)
            clauses = self.model.constraints
            clauses.append(Clause((flag, *wanted), (0, *wanted.values())))
            for variable, value in wanted.items():
                clauses.append(Clause((flag, variable), (1, 0) if value else (1, 1)))
        return made

    def all_of(self, literals: Iterable[Literal]) -> Literal:
        return ~self.any_of([(variable, 1 - value) for variable, value in literals])

    def within(self, form: Form, allowed: Domain) -> Literal:
        """That the form takes one of these values."""
        options = []
        for low, high in allowed.within(*self.span(form)).intervals:
            if low == high:
                options.append(self.linear(form - low, "=="))
            else:
                options.append(self.all_of([self.linear(-form + low, "<="), self.linear(form - high, "<=")]))
        return self.any_of(options)
