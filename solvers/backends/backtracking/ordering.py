"""Which variable is next: the model's hints first, then its outputs, then whatever is left."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, TypeAlias

from solvers.backends.backtracking.state import State
from solvers.flat import FlatModel

Order: TypeAlias = Literal["static", "mrv"]

# How each order of a hint scores a domain. The least score is next, and ties go to the earlier variable.
_SCORES: dict[str, Callable[[frozenset[int]], int]] = {
    "input": lambda domain: 0,
    "first-fail": len,
    "smallest": min,
    "largest": lambda domain: -max(domain),
}


class Stage(NamedTuple):
    """Variables that are all assigned before any of a later stage."""

    variables: Sequence[int]
    order: str


class Ordering:
    """Chooses variables, and knows which ones try their greatest value first."""

    def __init__(self, model: FlatModel, order: Order) -> None:
        self.descending = {variable for hint in model.hints if hint.values == "max" for variable in hint.variables}
        self.stages = [Stage(hint.variables, hint.order) for hint in model.hints]
        taken = {variable for hint in model.hints for variable in hint.variables}
        self.outputs_first = taken.issubset(model.outputs)
        chosen = "input" if order == "static" else "first-fail"
        # The variables before an auxiliary one fix it. Taken out of turn, its values would be tried blindly.
        groups = [(model.outputs, chosen), (range(model.declared), chosen), (range(len(model.domains)), "input")]
        for group, its_order in groups:
            # Givens go first in every order, so that each later value is checked against them.
            left = sorted(set(group) - taken, key=lambda v: (len(model.domains[v]) > 1, v))
            taken.update(left)
            if left:
                self.stages.append(Stage(left, its_order))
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
