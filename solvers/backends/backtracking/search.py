"""Backtracking search: choose a variable, try a value, infer what follows, and undo.

order      which variable is next: as declared, or the one with the minimum remaining values
values     which value is first: the smallest, or the least constraining value
inference  what follows a placement: nothing, forward checking, or maintained arc consistency

Forward checking, and choosing the smallest domain first, are from Haralick and Elliott (Artificial Intelligence,
1980). Maintaining arc consistency is from Sabin and Freuder (ECAI 1994).
"""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Sequence
from random import Random
from typing import Literal, NamedTuple, TypeAlias, cast

import solvers.flat as flat
from solvers.backends.backtracking import rules
from solvers.backends.backtracking.pairs import pair_rules
from solvers.backends.backtracking.rules import AllDifferentRule, ArcRule, AtMostRule, Rule, State
from solvers.errors import unknown_kind
from solvers.flat import FlatModel
from solvers.flat.constraints import Basic
from solvers.interface import Search
from solvers.losses import record_hint_loss
from solvers.problem import Solution
from solvers.search.choices import in_order, regret

Order: TypeAlias = Literal["static", "mrv"]

# How each order of a hint scores a domain. The least score is next, and ties go to the earlier variable.
_SCORES: dict[str, Callable[[frozenset[int]], int]] = {
    "input": lambda domain: 0,
    "first-fail": len,
    "smallest": min,
    "largest": lambda domain: -max(domain),
    "anti-first-fail": lambda domain: -len(domain),
    "max-regret": lambda domain: -regret(domain),
}

Values: TypeAlias = Literal["static", "lcv"]
Inference: TypeAlias = Literal["none", "forward", "mac"]
Taken: TypeAlias = Basic | flat.AllDifferent | flat.Circuit | flat.ForbiddenTable


class Stage(NamedTuple):
    """Variables that are all assigned before any of a later stage."""

    variables: Sequence[int]
    order: str


class Ordering:
    """Chooses the next variable: those of the model's hints first, then its outputs, then whatever is left.

    The variables in `last` come after all those, in the order given.
    It also knows the order in which each variable tries its values.
    """

    def __init__(self, model: FlatModel, order: Order, last: Sequence[int] = ()) -> None:
        self.value_orders = {variable: hint.values for hint in reversed(model.hints) for variable in hint.variables}
        self.stages = [Stage(hint.variables, hint.order) for hint in model.hints]
        taken = {variable for hint in model.hints for variable in hint.variables}
        self.outputs_first = taken.issubset(model.outputs)
        last = [variable for variable in last if variable not in taken]
        taken.update(last)
        chosen = "input" if order == "static" else "first-fail"
        # The variables before an auxiliary one fix it. Taken out of turn, its values would be tried blindly.
        groups = [(model.outputs, chosen), (range(model.declared), chosen), (range(len(model.domains)), "input")]
        for group, its_order in groups:
            # Givens go first in every order, so that each later value is checked against them.
            left = sorted(set(group) - taken, key=lambda v: (len(model.domains[v]) > 1, v))
            taken.update(left)
            if left:
                self.stages.append(Stage(left, its_order))
        if last:
            self.stages.append(Stage(last, "input"))
        self._is_plain = len(self.stages) == 1 and not model.hints

    def next_variable(self, state: State) -> int:
        domains = state.domains
        assigned = state.assigned
        if self._is_plain:
            variables, order = self.stages[0]
            if order == "input":
                return variables[len(assigned)]
            return min([(len(domains[v]), v) for v in variables if v not in assigned])[1]
        # A variable with one value left is no choice, and placing it carries its consequences on.
        for variable, domain in enumerate(domains):
            if len(domain) == 1 and variable not in assigned:
                return variable
        stage = next(stage for stage in self.stages if not all(v in assigned for v in stage.variables))
        score = _SCORES[stage.order]
        return min((v for v in stage.variables if v not in assigned), key=lambda v: score(domains[v]))


def rules_for(constraint: Taken) -> list[Rule]:
    """The rules that enforce a constraint."""
    match constraint:
        case flat.AllDifferent():
            return [rules.AllDifferentRule(constraint)]
        case flat.Circuit():
            return [rules.AllDifferentRule(constraint.all_different()), rules.NoSubtourRule(constraint)]
        case flat.Table():
            return [rules.TableRule(constraint)]
        case flat.ForbiddenTable():
            return [rules.LastVariableRule(constraint)]
        case flat.Clause():
            return [rules.ClauseRule(constraint)]
        case flat.Linear():
            return rules.rules_for_sum(constraint)
        case flat.Reified():
            return [rules.ReifiedRule(constraint)]
        case flat.Product():
            return [rules.ProductRule(constraint)]
        case _:
            raise unknown_kind(constraint)


class Choice(NamedTuple):
    """One level of the search."""

    variable: int
    untried: list[int]  # the next value to try is last
    width: int  # how many values there were to try at first


class BacktrackingSearch(Search):
    """Each step is a method of its own, so that a trace can watch it."""

    def __init__(self, model: flat.FlatModel, order: Order, values: Values, inference: Inference) -> None:
        self.values = values
        self.inference = inference
        self.state = State(model.domains)
        self.variables = range(len(model.domains))
        self.rules_on: list[list[Rule]] = [[] for _ in model.domains]
        self.links_on: list[list[Rule]] = [[] for _ in model.domains]  # the rules that involve auxiliary variables
        self.constraint_of: dict[Rule, int] = {}  # its place in the model
        for number, constraint in enumerate(cast("list[Taken]", model.constraints)):
            for rule in rules_for(constraint):
                self.constraint_of[rule] = number
                is_link = max(rule.variables) >= model.declared
                for variable in rule.variables:
                    self.rules_on[variable].append(rule)
                    if is_link:
                        self.links_on[variable].append(rule)
        pairs = list(pair_rules(model, self.rules_on, joins=inference == "mac"))
        # The helpers of one pair are placed together, so that a wrong value is found out before another pair begins.
        self.ordering = Ordering(model, order, last=[helper for pair in pairs for helper in pair.helpers])
        for pair in pairs:
            for variable in pair.variables:
                self.rules_on[variable].append(pair)
        if inference == "mac":
            self.add_arcs()
        self.has_links = any(self.links_on)
        # With the outputs decided first, one way to fill in the other variables is enough.
        self.projects = self.ordering.outputs_first
        self.hidden = set(self.variables).difference(model.outputs) if self.projects else set()
        self.choices: list[Choice] = []  # the stack that recursion would keep, with no limit on its depth
        self.nodes = self.backtracks = 0
        self.random = Random(0)
        if model.hints and values == "lcv":
            record_hint_loss(self.statistics, "the order of values was replaced by the least constraining")

    def add_arcs(self) -> None:
        """Let the all-differents that two variables share act as one constraint between them."""
        all_differents = [rule for rule in self.constraint_of if isinstance(rule, AllDifferentRule)]
        # Without offsets, as in Sudoku, they all say the same of a pair.
        shifted = {rule for rule in all_differents if any(rule.offsets.values())}
        for variable, its_rules in enumerate(self.rules_on):
            together = [rule for rule in its_rules if isinstance(rule, AllDifferentRule)]
            if len(together) > 1 and not shifted.isdisjoint(together):
                its_rules.append(ArcRule(variable, together))

    def solutions(self) -> Iterator[Solution]:
        try:
            yield from self.search()
        finally:
            self.statistics.update(nodes=self.nodes, checks=self.state.checks, backtracks=self.backtracks)

    def search(self) -> Iterator[Solution]:
        """Yield the values of all the variables, for each solution."""
        assigned = self.state.assigned
        if self.inference == "mac" and not self.propagate(sorted(self.variables, key=self.is_open), self.rules_on):
            return
        self.choices.append(self.choose())
        while self.choices:
            variable, untried, _ = self.choices[-1]
            if variable in assigned:
                self.remove(variable)
            if not untried:
                self.choices.pop()
                continue
            value = untried.pop()
            if self.objection(variable, value) is not None:
                continue
            self.place(variable, value)
            if not self.infer(variable):
                continue
            if len(assigned) == len(self.variables):
                yield tuple([assigned[variable] for variable in self.variables])
                self.abandon_hidden_choices()
            else:
                self.choices.append(self.choose())

    def is_open(self, variable: int) -> bool:
        return not self.state.is_fixed(variable)

    def abandon_hidden_choices(self) -> None:
        """After a solution, skip the other values of the variables that are not outputs. They would only repeat it."""
        for choice in reversed(self.choices):
            if choice.variable in self.hidden:
                choice.untried.clear()
            elif choice.width > 1:
                break

    def choose(self) -> Choice:
        """The next variable, with its values in the order that they will be tried."""
        variable = self.ordering.next_variable(self.state)
        values = in_order(self.state.domains[variable], self.ordering.value_orders.get(variable, "min"), self.random)
        if self.values == "lcv" and len(values) > 1:
            values.sort(key=lambda value: -self.values_left_after(variable, value))
        return Choice(variable, values[::-1], len(values))

    def values_left_after(self, variable: int, value: int) -> int:
        """How many values all the domains would keep after this placement. The least constraining value keeps most."""
        if not all(rule.allows(self.state, variable, value) for rule in self.rules_on[variable]):
            return 0
        self.state.assign(variable, value)
        left = sum(map(len, self.state.domains)) if self.forward_check(variable) else 0
        self.state.undo()
        return left

    def objection(self, variable: int, value: int) -> Rule | None:
        """A rule that forbids this value. With inference there is none: such values are already gone."""
        if self.inference == "none":
            for rule in self.rules_on[variable]:
                if not rule.allows(self.state, variable, value):
                    return rule
        return None

    def place(self, variable: int, value: int) -> None:
        self.nodes += 1
        self.state.assign(variable, value)

    def remove(self, variable: int) -> None:
        self.backtracks += 1
        self.state.undo()

    def infer(self, variable: int) -> bool:
        """Prune after a placement. False means that it leads to a dead end."""
        if self.inference == "none":
            return True
        if self.inference == "mac":
            return self.propagate([variable], self.rules_on)
        if not self.forward_check(variable):
            return False
        # An expression was cut into several rules, so checking it forward takes a pass through all of them.
        return not self.has_links or self.propagate(self.state.narrowed_since(self.state.marks[-1]), self.links_on)

    def forward_check(self, variable: int) -> bool:
        """Let each rule on the variable prune once. False means that a domain is empty."""
        return all(rule.prune(self.state, variable) for rule in self.rules_on[variable])

    def propagate(self, changed: Iterable[int], rules_on: list[list[Rule]]) -> bool:
        """Prune from every variable whose domain shrinks, until none does. False means that a domain is empty.

        This is AC-3 (Mackworth, Artificial Intelligence, 1977), with a queue of variables in place of arcs.
        """
        queue = OrderedDict.fromkeys(changed)
        while queue:
            variable, _ = queue.popitem(last=False)
            mark = len(self.state.trail)
            if not all(rule.prune(self.state, variable) for rule in rules_on[variable]):
                return False
            queue.update(dict.fromkeys(self.state.narrowed_since(mark)))
        return True

    def progress(self) -> float:
        """The share of the search tree that is behind us, as if a choice's values all took equally long."""
        done = 0.0
        share = 1.0
        for _, untried, width in self.choices[:]:
            share /= width
            done += share * max(0, width - len(untried) - 1)
        return done


class BranchAndBound(BacktrackingSearch):
    """After each solution, the search goes on with one more rule: that the cost be less than that solution's."""

    def __init__(self, model: FlatModel, order: Order, values: Values, inference: Inference) -> None:
        super().__init__(model, order, values, inference)
        assert model.cost
        self.cost = model.cost
        self.hidden = set()  # other values of a hidden variable may cost less
        self.least, most = model.span(self.cost.variables, self.cost.coefficients)
        self.ceiling = AtMostRule(zip(self.cost.variables, self.cost.coefficients, strict=True), most)
        for variable, weight in self.ceiling.weights.items():
            if weight < 0:
                self.ordering.value_orders.setdefault(variable, "max")

    def search(self) -> Iterator[Solution]:
        for values in super().search():
            self.ceiling.bound = self.cost.of(values) - 1
            yield values
            if self.ceiling.bound < self.least:
                return

    def infer(self, variable: int) -> bool:
        # The ceiling may have come down since this variable's values were listed, so it is applied at every step.
        if self.inference == "none":
            return self.ceiling.is_within_reach(self.state)
        return self.ceiling.prune(self.state, variable) and super().infer(variable)

    def bound(self) -> int:
        return self.least
