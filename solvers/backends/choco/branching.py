"""The order of Choco's search. pychoco sets one strategy, not a sequence, and that one must cover every variable."""

from collections.abc import Callable, Sequence
from typing import Any

from pychoco import backend
from pychoco._utils import make_intvar_array

from solvers.backends.choco.encoding import Encoding
from solvers.flat.model import Hint

_LARGEST = 2**30 - 1


def _size(variable: Any) -> int:
    if variable.has_enumerated_domain():
        return len(variable.get_domain_values())
    return int(variable.get_ub() - variable.get_lb() + 1)


_KEYS: dict[str, Callable[[Any], int]] = {
    "input": lambda _: 0,
    "first-fail": _size,
    "smallest": lambda variable: variable.get_lb(),
    "largest": lambda variable: -variable.get_ub(),
}


def set_search(encoding: Encoding, solver: Any, stages: Sequence[Hint], rest: list[Any]) -> bool:
    """Decide the stages' variables in turn, and then the `rest`. True if Choco will call Python at each node."""
    if not stages:
        # The method of this name prints its arguments.
        backend.set_dom_over_w_deg_search(solver._handle, make_intvar_array(rest or encoding.variables))
        return False
    if all(stage.order == "input" for stage in stages):
        staged = [variable for stage in stages for variable in _best_value_least(encoding, stage)]
        solver.set_input_order_lb_search(*staged, *rest)
        return False
    if len(stages) == 1 and stages[0].order == "first-fail":
        factor = max(map(_size, encoding.each(stages[0].variables)))
        if all(factor * (abs(variable.get_lb()) + abs(variable.get_ub())) <= _LARGEST // 2 for variable in rest):
            stretched = [_stretched(encoding.choco, variable, factor) for variable in rest]
            solver.set_min_dom_lb_search(*_best_value_least(encoding, stages[0]), *stretched)
            return False
    _choose_in_python(encoding, solver, stages, rest)
    return True


def _best_value_least(encoding: Encoding, stage: Hint) -> list[Any]:
    """The stage's variables, negated if it wants the greatest value first."""
    variables = encoding.each(stage.variables)
    return variables if stage.values == "min" else list(map(encoding.choco.int_minus_view, variables))


def _stretched(choco: Any, variable: Any, factor: int) -> Any:
    """The variable times `factor`, as an interval. Until it is fixed it is so large that first-fail takes it last."""
    multiple = choco.intvar(factor * variable.get_lb(), factor * variable.get_ub(), bounded_domain=True)
    choco.scalar([variable, multiple], [factor, -1], "=", 0).post()
    return multiple


def _choose_in_python(encoding: Encoding, solver: Any, stages: Sequence[Hint], rest: list[Any]) -> None:
    groups = [(encoding.each(stage.variables), _KEYS[stage.order]) for stage in stages]
    groups.append((rest, _KEYS["input"]))
    greatest_first = {id(each) for stage in stages if stage.values == "max" for each in encoding.each(stage.variables)}

    def next_variable(_: list[Any]) -> Any:
        for variables, key in groups:
            if undecided := [variable for variable in variables if not variable.is_instantiated()]:
                return min(undecided, key=key)
        return None

    def first_value(variable: Any) -> Any:
        return variable.get_ub() if id(variable) in greatest_first else variable.get_lb()

    solver.set_custom_search([each for variables, _ in groups for each in variables], next_variable, first_value)
