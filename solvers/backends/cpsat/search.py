"""Enumeration with CP-SAT: always on one worker, since several lose and repeat solutions."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ortools.sat.python import cp_model

from solvers.backends.cpsat.encoding import Encoding, without_taken_values
from solvers.backends.cpsat.relay import Reader, relayed, solver_with
from solvers.flat import AllDifferent, FlatModel
from solvers.interface import taking
from solvers.problem import Solution
from solvers.search.splitting import Part, SplitSearch
from solvers.search.threads import in_threads

if TYPE_CHECKING:
    from solvers.backends.cpsat import CpSat

LARGEST_BOOLEAN_DOMAIN = 128
PARTS_PER_THREAD = 4
FEW = 2000  # solutions; with fewer, splitting a model that is not clausal costs more than it saves

# On clauses alone these steps find little, and each part or restart would pay for them again.
LEAN = {
    "linearization_level": 0,
    "cp_model_presolve": False,
    "cp_model_probing_level": 0,
    "symmetry_level": 0,
    "use_sat_inprocessing": False,
}


class CpSatSearch(SplitSearch):
    """Counts and lists, in parts once solutions are plentiful."""

    patience = 200

    def __init__(self, model: FlatModel, options: "CpSat") -> None:
        self.options = options
        self.threads = options.threads
        self.hinted = options.hint and bool(model.hints)
        self.clausal = (
            options.tuned
            and not self.hinted
            and all(isinstance(constraint, AllDifferent) for constraint in model.constraints)
            and max(map(len, model.domains)) <= LARGEST_BOOLEAN_DOMAIN
        )
        if self.clausal:
            model = without_taken_values(model)
        self.encoding = Encoding(model, self.clausal, self.hinted)
        can_split = self.encoding.can_exclude and not self.hinted
        super().__init__(model, 0 if options.split == "auto" and not can_split else options.split)
        if self.hinted:
            self.statistics["hint_followed"] = True
        self.exhaustive = False
        self.running: set[cp_model.CpSolver] = set()
        proto = self.encoding.model.proto
        self.tally(variables=len(proto.variables), constraints=len(proto.constraints))

    def count(self, limit: int | None = None) -> int:
        if limit is not None:
            return super().count(limit)
        self.exhaustive = True
        if self.split == "auto" and not self.clausal and self.threads == 1:
            with taking(self._enumerate(Part({}, (), 1.0), _unread, FEW), FEW) as solutions:
                if (count := sum(1 for _ in solutions)) < FEW:
                    return count
        parts = self.first_parts(1 if self.threads == 1 else PARTS_PER_THREAD * self.threads)
        with taking(in_threads(self.drain, parts, self.threads, self._interrupt)) as solutions:
            return sum(1 for _ in solutions)

    def _interrupt(self) -> None:
        for solver in list(self.running):
            solver.stop_search()

    def _solver_for(self, part: Part) -> cp_model.CpSolver:
        parameters: dict[str, Any] = {"num_workers": 1, "enumerate_all_solutions": True}
        # A part is split off only where solutions are plentiful: there, reasoning pays less than raw speed.
        plentiful = self.options.tuned and bool(part.spans) and self.split == "auto" and self.statistics.get("splits")
        if self.clausal or plentiful:
            parameters |= LEAN
        if self.hinted or (plentiful and self.exhaustive):
            parameters["search_branching"] = cp_model.FIXED_SEARCH
        return solver_with(self.options.seed, parameters | self.encoding.needed_parameters)

    def solutions_in(self, part: Part) -> Iterator[Solution]:
        if not self.exhaustive:
            return self._enumerate(part, self.encoding.read, 1)
        return self._enumerate(part, self.encoding.read if self.split == "auto" else _unread, self.patience)

    def _enumerate(self, part: Part, read: Reader, batch_size: int) -> Iterator[Solution]:
        solver = self._solver_for(part)
        self.running.add(solver)
        try:
            yield from relayed(solver, self.encoding.restricted(part.spans, part.known), read, batch_size, self.tally)
        finally:
            self.running.discard(solver)


def _unread(_: cp_model.CpSolverSolutionCallback) -> Solution:
    """For solutions that are only counted."""
    return ()
