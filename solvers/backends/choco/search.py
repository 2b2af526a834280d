"""Running Choco, and choosing the order of its search.

Choco cannot be interrupted, so it is asked to return after each burst of nodes, and then goes on where it was.
"""

import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from random import Random
from typing import Any

from pychoco import backend
from pychoco._utils import make_criterion_var_array, make_intvar_array

from solvers.backends.choco.encoding import Encoding
from solvers.flat import FlatModel
from solvers.flat.model import Hint
from solvers.interface import Search, keep_found
from solvers.losses import record_hint_loss
from solvers.problem import Solution
from solvers.search.choices import in_order, regret
from solvers.search.propagating import left_out, open_stages

BURST = 2000  # nodes

_LARGEST = 2**30 - 1


class ChocoSearch(Search):
    """Counts and lists. It goes past pychoco's wrappers, which build a Python object for each solution."""

    def __init__(self, model: FlatModel, hinted: bool) -> None:
        self._encoding = encoding = Encoding(model, hinted)
        self._solver = encoding.choco.get_solver()
        self._handle = self._solver._handle
        stages = open_stages(model) if hinted else []
        for loss in encoding.losses:
            record_hint_loss(self.statistics, loss)
        unstaged = left_out(model, stages)
        if stages and stages[0].order == "dom-w-deg" and any(variable < model.declared for variable in unstaged):
            record_hint_loss(self.statistics, "dom_w_deg also chose among the variables outside the hint")
        rest = encoding.each(unstaged) + encoding.added
        self._calls_python = set_search(encoding, self._solver, stages, rest)

    def solutions(self) -> Iterator[Solution]:
        try:
            while True:
                before = self._found()
                self._burst(backend.find_solution)
                if self._found() > before:
                    yield self._values()
                elif self._has_ended():
                    return
        finally:
            self._record()

    def count(self, limit: int | None = None) -> int:
        try:
            while not self._has_ended() and (limit is None or self._found() < limit):
                # A limit that is out of reach in this burst might not fit in Choco's integers.
                is_near = limit is not None and limit <= self._found() + BURST
                self._burst(backend.find_all_solutions, limit if is_near else None)
        finally:
            self._record()
            keep_found(self, self._found())
        return self._found() if limit is None else min(limit, self._found())

    def _burst(self, find: Any, most_solutions: int | None = None) -> None:
        model = self._encoding.choco._handle
        limits = [backend.node_counter(model, backend.get_node_count(self._handle) + BURST)]
        if most_solutions is not None:
            limits.append(backend.solution_counter(model, most_solutions))
        stop = make_criterion_var_array(limits)
        with self._guard():
            found = find(self._handle, stop)
        for handle in (found, stop, *limits):  # or Choco would keep every solution
            if handle is not None:
                backend.chocosolver_handles_destroy(handle)

    def _guard(self) -> AbstractContextManager[None]:
        is_main_thread = threading.current_thread() is threading.main_thread()
        return _ctrl_c_held() if self._calls_python and is_main_thread else nullcontext()

    def _has_ended(self) -> bool:
        return bool(backend.get_search_state(self._handle) == "TERMINATED")

    def _found(self) -> int:
        return int(backend.get_solution_count(self._handle))

    def _values(self) -> Solution:
        return tuple([variable.get_lb() for variable in self._encoding.variables])

    def _record(self) -> None:
        nodes = backend.get_node_count(self._handle)  # the solver's method of this name returns a time
        self.statistics.update(nodes=nodes, failures=backend.get_fail_count(self._handle))


class ChocoOptimum(ChocoSearch):
    """Choco's own branch and bound. It has no bursts, since it would forget its bound between them."""

    def __init__(self, model: FlatModel, hinted: bool) -> None:
        super().__init__(model, hinted)
        assert model.cost
        variables, coefficients, _, _ = model.cost
        choco = self._encoding.choco
        cost = choco.intvar(*model.span(variables, coefficients), bounded_domain=True)
        if variables:
            choco.scalar(self._encoding.each(variables), list(coefficients), "=", cost).post()
        choco.set_objective(cost, maximize=False)

    def solutions(self) -> Iterator[Solution]:
        try:
            while self._improves():
                yield self._values()
        finally:
            self._record()

    def _improves(self) -> bool:
        with self._guard():
            return bool(self._solver.solve())


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """An exception within a call from Choco would be lost, and Choco would go on with a garbage answer."""
    held: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, _: held.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if held:
            signal.raise_signal(signal.SIGINT)


def _size(variable: Any) -> int:
    if variable.has_enumerated_domain():
        return len(variable.get_domain_values())
    return int(variable.get_ub() - variable.get_lb() + 1)


def _values_of(variable: Any) -> Sequence[int]:
    if variable.has_enumerated_domain():
        return list(variable.get_domain_values())
    return range(variable.get_lb(), variable.get_ub() + 1)


_KEYS: dict[str, Callable[[Any], int]] = {
    "input": lambda _: 0,
    "first-fail": _size,
    "smallest": lambda variable: variable.get_lb(),
    "largest": lambda variable: -variable.get_ub(),
    "anti-first-fail": lambda variable: -_size(variable),
    "max-regret": lambda variable: -regret(_values_of(variable)),
}


def set_search(encoding: Encoding, solver: Any, stages: Sequence[Hint], rest: list[Any]) -> bool:
    """Decide the stages' variables in turn, and then the `rest`. True if Choco will call Python at each node.

    pychoco takes one strategy, not a sequence of them, and that one must cover every variable.
    """
    if not stages or stages[0].order == "dom-w-deg":
        staged = [variable for stage in stages for variable in encoding.each(stage.variables)]
        # The method of this name prints its arguments.
        backend.set_dom_over_w_deg_search(solver._handle, make_intvar_array(staged + rest or encoding.variables))
        return False
    tries_ends = all(stage.values in ("min", "max") for stage in stages)
    if tries_ends and all(stage.order == "input" for stage in stages):
        staged = [variable for stage in stages for variable in _best_value_least(encoding, stage)]
        solver.set_input_order_lb_search(*staged, *rest)
        return False
    if tries_ends and len(stages) == 1 and stages[0].order == "first-fail":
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
    value_orders = {id(each): stage.values for stage in stages for each in encoding.each(stage.variables)}
    random = Random(0)

    def next_variable(_: list[Any]) -> Any:
        for variables, key in groups:
            if undecided := [variable for variable in variables if not variable.is_instantiated()]:
                return min(undecided, key=key)
        return None

    def first_value(variable: Any) -> Any:
        order = value_orders.get(id(variable), "min")
        if order == "max":
            return variable.get_ub()
        if order == "min" or not variable.has_enumerated_domain():
            return variable.get_lb()
        return in_order(variable.get_domain_values(), order, random)[0]

    solver.set_custom_search([each for variables, _ in groups for each in variables], next_variable, first_value)
