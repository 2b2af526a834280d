"""Global constraints as the engine propagates them: some get variables of their own, or a second constraint that helps.

Each new variable is auxiliary: the declared ones fix it. A model may be expanded again.
"""

from dataclasses import replace
from itertools import combinations, product
from math import prod
from typing import Any, Final

from solvers.backends.bitset.core.layout import LONG
from solvers.backends.bitset.propagators.no_overlap import Machine
from solvers.backends.bitset.propagators.regular import Step
from solvers.backends.bitset.propagators.task_order import TaskOrder
from solvers.backends.bitset.propagators.tasks import variables_of
from solvers.flat import AllDifferent, Cumulative, FlatModel, Linear, NoOverlap, Regular, Table
from solvers.modelling.domain import Domain

_EXPANDED: Final = "value"  # the strength that is left to a constraint once a second one does the rest
_MOST_ORDERED = 60  # tasks on one machine. Past this, a flag for each pair would cost more than it saves
_MOST_LISTED = 20_000  # assignments of an equation's variables, apart from the widest
_MOST_LISTED_IN_ALL = 500_000  # which takes about a second


def expand(model: FlatModel) -> None:
    """Replace the model's constraints, and add to its variables."""
    expansion = _Expansion(model)
    constraints: list[Any] = []
    automata = []
    for constraint in model.constraints:
        if isinstance(constraint, Regular):
            automata.append(constraint)
        elif isinstance(constraint, NoOverlap):
            constraints += expansion.machine(constraint)
        elif isinstance(constraint, Cumulative) and constraint.propagation != _EXPANDED:
            constraints += expansion.resource(constraint)
        elif getattr(constraint, "propagation", None):
            constraints += expansion.as_strong_as_asked(constraint)
        else:
            constraints.append(constraint)
    for automaton in automata:  # last, since they may empty a domain
        constraints += expansion.steps(automaton)
    model.constraints = constraints


class _Expansion:
    def __init__(self, model: FlatModel) -> None:
        self._model = model
        self._domains = model.domains
        self._hinted = {x for hint in model.hints for x in hint.variables}
        self._listed = 0

    def _new(self, domain: Domain, meaning: str) -> int:
        self._domains.append(domain)
        self._model.meanings.append(meaning)
        return len(self._domains) - 1

    def _one(self) -> int:
        return self._new(Domain.between(1, 1), "1")

    def steps(self, regular: Regular) -> list[Step]:
        moves = regular.transitions
        letters = Domain.of([letter for _, letter, _ in moves])
        reached = Domain.of([target for _, _, target in moves])
        inner = [reached] * (len(regular.variables) - 1)
        domains = [Domain.between(0, 0), *inner, reached & Domain.of(regular.accepting)]
        states = [self._new(domain, "a state") for domain in domains]
        for x in regular.variables:
            self._domains[x] &= letters
        return [Step(scope, moves) for scope in zip(states, regular.variables, states[1:], strict=False)]

    def machine(self, constraint: NoOverlap) -> list[Any]:
        """Unless the hint branches on their starts, each two tasks get a flag for their order."""
        one = self._one()
        tasks = list(zip(constraint.starts, constraint.durations, strict=True))
        resource = Cumulative(constraint.starts, constraint.durations, (one,) * len(tasks), one, propagation=_EXPANDED)
        certain = [task for task in tasks if self._domains[task[1]].low > 0]
        parts: list[Any] = []
        is_ordered = len(certain) <= _MOST_ORDERED and self._hinted.isdisjoint(constraint.starts)
        for first, second in combinations(certain, 2) if is_ordered else ():
            parts.append(TaskOrder((self._new(Domain.between(0, 1), "an order of tasks"), *first, *second)))
        if len(certain) < len(tasks):  # time-tabling can leave an optional task out
            parts.append(resource)
        if len(tasks) > 2 or not parts:
            parts.append(Machine(variables_of(resource), (0,) * len(tasks), is_implied=bool(parts)))
        return parts

    def resource(self, constraint: Cumulative) -> list[Any]:
        """If no two of its tasks can run at once, the rules for a machine see more than time-tabling does."""
        demands = [self._domains[demand].without(0) for demand in constraint.demands]
        capacity = self._domains[constraint.capacity].high
        parts: list[Any] = [replace(constraint, propagation=_EXPANDED)]
        if len(demands) > 2 and all(2 * each.low > capacity for each in demands if each):
            parts.append(Machine(variables_of(constraint), (0,) * len(demands), is_implied=True))
        return parts

    def as_strong_as_asked(self, constraint: Any) -> list[Any]:
        if isinstance(constraint, AllDifferent) and constraint.propagation == "bounds":
            # Tasks that take one unit of time are kept out of Hall intervals, which is bounds consistency.
            one = self._one()
            variables = (*(part for x in constraint.variables for part in (x, one, one)), one)
            return [replace(constraint, propagation=_EXPANDED), Machine(variables, constraint.offsets, is_implied=True)]
        if isinstance(constraint, Linear) and constraint.propagation == "domain" and constraint.relation == "==":
            if len(constraint.variables) > 2 or not set(constraint.coefficients) <= {1, -1}:
                return [self._as_table(constraint)]
            if all(self._domains[x].high - self._domains[x].low < LONG for x in constraint.variables):
                return [replace(constraint, propagation=None)]  # each is the other's domain, shifted
        return [constraint]

    def _as_table(self, equation: Linear) -> Linear | Table:
        *parts, (widest, weight) = sorted(equation.parts, key=lambda part: len(self._domains[part[0]]))
        assignments = prod([len(self._domains[x]) for x, _ in parts])
        if assignments > min(_MOST_LISTED, _MOST_LISTED_IN_ALL - self._listed):
            return equation
        self._listed += assignments
        rows = []
        for values in product(*[self._domains[x] for x, _ in parts]):
            rest = equation.bound - sum([c * value for (_, c), value in zip(parts, values, strict=True)])
            if rest % weight == 0 and rest // weight in self._domains[widest]:
                rows.append((*values, rest // weight))
        return Table((*[x for x, _ in parts], widest), tuple(rows), propagation="domain")
