"""Variables that are another under a second name, or are its negation. The engine has one variable for each such set.

A FlatZinc file gives most of its flags two names, so this halves both its variables and the steps of propagation.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from solvers.flat import Clause, FlatModel, Linear, Reified
from solvers.flat.components import VARIABLE_FIELDS, scope_of
from solvers.modelling.domain import Domain

_FLAG = Domain.between(0, 1)


class Aliases:
    """Of each set, the variable that is first in `order` stands for the rest. None of `upright` is taken as a negation.

    The variable x equals source[x], or 1 - source[x] if it is_negated[x]. `constraints` and `domains` are the model's,
    in terms of the variables that are their own sources.
    """

    def __init__(self, model: FlatModel, order: Sequence[int], upright: Collection[int]) -> None:
        self.domains = model.domains[:]
        self.source = list(range(len(order)))
        self.is_negated = [0] * len(order)
        self._rank = dict(zip(order, self.source, strict=True))
        others = [constraint for constraint in model.constraints if not self._merges(constraint)]
        self.constraints: list[Any] = others
        if len(others) == len(model.constraints):
            return
        for x in order:  # each source comes before those that name it
            source = self.source[x]
            self.is_negated[x] ^= self.is_negated[source]
            self.source[x] = self.source[source]
        links = [self._part(x) for x in self._needed(others, upright)]
        self.constraints = [*map(self._renamed, others), *links]

    def _root(self, x: int) -> tuple[int, int]:
        """The variable that stands for x so far, and whether x is its negation. It shortens the path on the way."""
        is_negated = 0
        while (source := self.source[x]) != x:
            self.is_negated[x] ^= self.is_negated[source]
            self.source[x] = self.source[source]
            is_negated ^= self.is_negated[x]
            x = self.source[x]
        return x, is_negated

    def _merges(self, constraint: object) -> bool:
        """Join two sets if the constraint says no more than that they are one."""
        if type(constraint) is not Linear or constraint.relation != "==" or len(constraint.variables) != 2:
            return False
        x, y = constraint.variables
        is_negation = constraint.coefficients in ((1, 1), (-1, -1)) and constraint.bound == constraint.coefficients[0]
        if not is_negation and (constraint.bound or sum(constraint.coefficients)):
            return False
        x, one_sign = self._root(x)
        y, other_sign = self._root(y)
        if self._rank[x] > self._rank[y]:
            x, y = y, x
        domain = self.domains[x]
        if x == y:
            return False
        if is_negation or one_sign or other_sign:
            if not domain.intervals == self.domains[y].intervals == _FLAG.intervals:
                return False
        elif domain.intervals != self.domains[y].intervals:
            domain &= self.domains[y]
            if len(domain) < 2:
                return False
            self.domains[x] = domain
        self.source[y] = x
        self.is_negated[y] = one_sign ^ other_sign ^ is_negation
        return True

    def _needed(self, constraints: list[Any], upright: Collection[int]) -> set[int]:
        """The aliases that must stay variables: a constraint cannot have a variable twice, and few take negations."""
        source = self.source
        is_negated = self.is_negated
        needed = {x for x in upright if is_negated[x]}
        for constraint in constraints:
            scope = scope_of(constraint)
            sources = {source[x] for x in scope}
            if len(sources) < len(scope) and len(sources) < len(set(scope)):
                seen = {x for x in scope if source[x] == x}
                for x in set(scope) - seen:
                    if source[x] in seen:
                        needed.add(x)
                    seen.add(source[x])
            if type(constraint) not in (Clause, Linear, Reified):
                needed.update([x for x in scope if is_negated[x]])
        return needed

    def _part(self, x: int) -> Linear:
        """Make an alias a variable again. Returns the equation that ties it to its source."""
        source = self.source[x]
        is_negated = self.is_negated[x]
        self.source[x] = x
        self.is_negated[x] = 0
        self.domains[x] = self.domains[source]
        return Linear((x, source), (1, 1 if is_negated else -1), "==", is_negated)

    def _renamed(self, constraint: Any) -> Any:
        source = self.source
        is_negated = self.is_negated
        if type(constraint) is Clause:
            wanted = tuple([value ^ is_negated[x] for x, value in constraint.parts])
            return Clause(tuple([source[x] for x in constraint.variables]), wanted)
        if type(constraint) is Reified:
            linear = self._renamed(constraint.linear)
            flag = constraint.flag
            return Reified(source[flag], linear.negated() if is_negated[flag] else linear)
        if type(constraint) is Linear:
            variables = tuple([source[x] for x in constraint.variables])
            if variables == constraint.variables:
                return constraint
            coefficients = tuple([-c if is_negated[x] else c for x, c in constraint.parts])
            bound = constraint.bound - sum([c for x, c in constraint.parts if is_negated[x]])
            return Linear(variables, coefficients, constraint.relation, bound, propagation=constraint.propagation)
        changes = {}
        for field in VARIABLE_FIELDS.get(type(constraint), ("variables",)):
            held = getattr(constraint, field)
            changes[field] = source[held] if isinstance(held, int) else tuple([source[x] for x in held])
        return replace(constraint, **changes)
