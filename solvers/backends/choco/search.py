"""Running Choco. It cannot be interrupted, so it returns after each burst of nodes, and goes on where it was."""

import signal
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from pychoco import backend
from pychoco._utils import make_criterion_var_array

from solvers.backends.choco.branching import set_search
from solvers.backends.choco.encoding import Encoding
from solvers.flat import FlatModel
from solvers.interface import Search
from solvers.problem import Solution
from solvers.search.propagating import left_out, open_stages

BURST = 2000  # nodes


class ChocoSearch(Search):
    """Counts and lists. It goes past pychoco's wrappers, which build a Python object for each solution."""

    def __init__(self, model: FlatModel, hinted: bool) -> None:
        self._encoding = encoding = Encoding(model)
        self._solver = encoding.choco.get_solver()
        self._handle = self._solver._handle
        stages = open_stages(model) if hinted else []
        if hinted and model.hints:
            self.statistics["hint_followed"] = True
        rest = encoding.each(left_out(model, stages)) + encoding.added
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
        while not self._has_ended() and (limit is None or self._found() < limit):
            # A limit that is out of reach in this burst might not fit in Choco's integers.
            is_near = limit is not None and limit <= self._found() + BURST
            self._burst(backend.find_all_solutions, limit if is_near else None)
        self._record()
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
