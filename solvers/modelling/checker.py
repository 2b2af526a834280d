"""The solution checker of a Model. It evaluates the constraints as they were stated, and uses nothing of `flatten`."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Self

from solvers.modelling.domain import Domain, Span
from solvers.modelling.expression import Assignment, Condition
from solvers.modelling.variables import Variable

_FEW = 64  # A domain with at most this many values is filtered value by value. A wider one is halved.
_MOST_SHOWN = 12  # terms in a message


class Witnessed(tuple[int, ...]):
    """A solution's outputs, together with its witness: the values of all the variables that they were found with."""

    assignment: tuple[int, ...]

    @classmethod
    def of(cls, outputs: Iterable[Variable], assignment: Sequence[int]) -> Self:
        solution = cls([assignment[variable.index] for variable in outputs])
        solution.assignment = tuple(assignment)
        return solution


def outside_domain(variables: Iterable[Variable], values: Sequence[int]) -> str | None:
    """The first of the values that its variable cannot take, in words."""
    for variable, value in zip(variables, values, strict=True):
        if value not in variable.values:
            return f"{value} is not a value of {variable.name}"
    return None


def first_broken(constraints: Iterable[tuple[int, Condition]], values: Assignment) -> tuple[int, str] | None:
    """Of these numbered constraints, the number of the first that the values break, and how they break it."""
    for number, constraint in constraints:
        scope = [values[term.variable.index] + term.offset for term in constraint.terms]
        if not constraint.holds(scope):
            pairs = zip(constraint.terms[:_MOST_SHOWN], scope, strict=False)
            shown = ", ".join(f"{term} = {value}" for term, value in pairs)
            if len(scope) > _MOST_SHOWN:
                shown += ", ..."
            return number, f"{constraint.briefly()} does not allow {shown or 'anything'}"
    return None


class Completion:
    """A plain search for values of the other variables, for a solution that shows only its outputs."""

    def __init__(self, constraints: Iterable[Condition]) -> None:
        self._constraints = list(constraints)
        self._scopes = [{term.variable.index for term in constraint.terms} for constraint in self._constraints]
        self._constraints_on: dict[int, list[int]] = {}
        self.failures: Counter[int] = Counter()  # the dead ends at each constraint, by its number
        for number, scope in enumerate(self._scopes):
            for index in scope:
                self._constraints_on.setdefault(index, []).append(number)

    def find(self, domains: Sequence[Domain]) -> tuple[int, ...] | None:
        """One value from each domain, such that every constraint holds."""
        branches = [(list(domains), set(range(len(self._constraints))))] if all(domains) else []
        while branches:
            domains, stale = branches.pop()
            if (failed := self._propagate(domains, stale)) is not None:
                self.failures[failed] += 1
                continue
            undecided = [index for index in self._constraints_on if len(domains[index]) > 1]
            if not undecided:
                return tuple(domain.low for domain in domains)
            index = min(undecided, key=lambda index: len(domains[index]))
            for half in reversed(_halves(domains[index])):
                branch = [*domains[:index], half, *domains[index + 1 :]]
                branches.append((branch, set(self._constraints_on[index])))
        return None

    def _propagate(self, domains: list[Domain], stale: set[int]) -> int | None:
        """Narrow each variable that is the last open one of a constraint. Return the number of any that fails."""
        while stale:
            number = stale.pop()
            constraint = self._constraints[number]
            undecided = [index for index in self._scopes[number] if len(domains[index]) > 1]
            values = {index: domains[index].low for index in self._scopes[number]}
            if not undecided and not constraint.value(values):
                return number
            if undecided and not _may_hold(constraint, domains):
                return number
            if len(undecided) == 1:
                [index] = undecided
                before = domains[index]
                if len(before) <= _FEW:
                    domains[index] = Domain.of(value for value in before if constraint.value(values | {index: value}))
                else:
                    _shave(constraint, domains, index)
                if not domains[index]:
                    return number
                if len(domains[index]) < len(before):
                    stale.update(self._constraints_on[index])
        return None


def _halves(domain: Domain) -> list[Domain]:
    middle = (domain.low + domain.high) // 2
    return [domain.within(domain.low, middle), domain.within(middle + 1, domain.high)]


def _may_hold(constraint: Condition, domains: Sequence[Domain]) -> bool:
    def span_of(variable: Variable) -> Span:
        return domains[variable.index].low, domains[variable.index].high

    return constraint.span_given(span_of)[1] == 1


def _shave(constraint: Condition, domains: list[Domain], index: int) -> None:
    """Halve a wide domain for as long as the bounds rule one half out."""
    while len(whole := domains[index]) > 1:
        possible = []
        for half in _halves(whole):
            domains[index] = half
            if _may_hold(constraint, domains):
                possible.append(half)
        if len(possible) != 1:
            domains[index] = whole if possible else Domain()
            return
        domains[index] = possible[0]
