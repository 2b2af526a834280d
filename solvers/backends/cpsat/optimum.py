"""Optimising with CP-SAT's own search, which may use several workers."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ortools.sat.python import cp_model

from solvers.backends.cpsat.encoding import Encoding
from solvers.backends.cpsat.relay import relayed, solver_with
from solvers.flat import FlatModel
from solvers.interface import Search
from solvers.problem import Solution

if TYPE_CHECKING:
    from solvers.backends.cpsat import CpSat

_EXACT = 2**53  # CP-SAT gives its bound as a float


class CpSatOptimum(Search):
    """Its solutions each cost less than the last."""

    def __init__(self, model: FlatModel, options: "CpSat") -> None:
        hinted = options.hint and bool(model.hints)
        self._encoding = Encoding(model, booleans=False, hinted=hinted)
        self._least: int | None = None
        # With a gap allowed, it would call a solution optimal that only looks so in floating point.
        parameters: dict[str, Any] = {"num_workers": options.threads, "absolute_gap_limit": 0}
        if hinted:
            parameters |= {"num_workers": 1, "search_branching": cp_model.FIXED_SEARCH}
            self.statistics["hint_followed"] = True
        self._solver = solver_with(options.seed, parameters | self._encoding.needed_parameters)
        self._solver.best_bound_callback = self._proved
        proto = self._encoding.model.proto
        self.statistics.update(variables=len(proto.variables), constraints=len(proto.constraints))

    def solutions(self) -> Iterator[Solution]:
        return relayed(self._solver, self._encoding.model, self._read, 1, self.statistics.update)

    def _read(self, callback: cp_model.CpSolverSolutionCallback) -> Solution:
        self._proved(callback.best_objective_bound)
        return self._encoding.read(callback)

    def _proved(self, least: float) -> None:
        if abs(least) < _EXACT:
            self._least = round(least)

    def bound(self) -> int | None:
        return self._least
