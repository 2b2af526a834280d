"""Enumeration with CP-SAT: always on one worker, since several lose and repeat solutions."""

from collections.abc import Callable, Iterator
from queue import SimpleQueue
from threading import Semaphore, Thread
from typing import Any

from ortools.sat.python import cp_model

from solvers.backends.cpsat.encoding import Encoding, without_taken_values
from solvers.interface import taking
from solvers.modelling.flat import AllDifferent, FlatModel
from solvers.problem import Solution
from solvers.search.splitting import Part, Split, SplitSearch
from solvers.search.threads import in_threads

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
    patience = 200

    def __init__(self, model: FlatModel, tuned: bool, split: Split, threads: int, seed: int) -> None:
        self.clausal = (
            tuned
            and all(isinstance(constraint, AllDifferent) for constraint in model.constraints)
            and max(map(len, model.domains)) <= LARGEST_BOOLEAN_DOMAIN
        )
        model = without_taken_values(model) if self.clausal else model
        self.encoding = Encoding(model, booleans=self.clausal)
        super().__init__(model, 0 if split == "auto" and not self.encoding.can_exclude else split)
        self.tuned, self.threads, self.seed = tuned, threads, seed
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
        parameters: dict[str, Any] = {
            "num_workers": 1,
            "enumerate_all_solutions": True,
            "catch_sigint_signal": False,  # its own handler would pass a partial count off as the end
            "random_seed": self.seed % 2**31,
        }
        # A part is split off only where solutions are plentiful: there, reasoning pays less than raw speed.
        plentiful = self.tuned and bool(part.fixed) and self.split == "auto" and self.statistics.get("splits")
        if self.clausal or plentiful:
            parameters |= LEAN
        if plentiful and self.exhaustive:
            parameters["search_branching"] = cp_model.FIXED_SEARCH
        solver = cp_model.CpSolver()
        for name, value in parameters.items():
            setattr(solver.parameters, name, value)
        return solver

    def solutions_in(self, part: Part) -> Iterator[Solution]:
        if not self.exhaustive:
            return self._enumerate(part, self.encoding.read, 1)
        return self._enumerate(part, self.encoding.read if self.split == "auto" else _unread, self.patience)

    def _enumerate(self, part: Part, read: Callable[["_Relay"], Solution], batch_size: int) -> Iterator[Solution]:
        solver, model = self._solver_for(part), self.encoding.restricted(part.fixed, part.known)
        relay = _Relay(read, batch_size)
        thread = Thread(target=relay.solve, args=(solver, model), daemon=True)
        self.running.add(solver)
        thread.start()
        try:
            while isinstance(message := relay.messages.get(), list):
                yield from message
                relay.wanted.release()
        finally:
            relay.closed = True
            while thread.is_alive():
                relay.wanted.release()
                solver.stop_search()
                thread.join(0.01)
            self.running.discard(solver)
            self.tally(**relay.counters)
        if message is not None:
            raise message


def _unread(_: "_Relay") -> Solution:
    """For solutions that are only counted."""
    return ()


class _Relay(cp_model.CpSolverSolutionCallback):
    """Turns callbacks into messages: lists of solutions, then None or an error. It waits after each list."""

    def __init__(self, read: Callable[["_Relay"], Solution], batch_size: int) -> None:
        super().__init__()
        self.read, self.batch_size = read, batch_size
        self.batch: list[Solution] = []
        self.messages: SimpleQueue[list[Solution] | Exception | None] = SimpleQueue()
        self.wanted, self.closed = Semaphore(0), False
        self.counters: dict[str, int] = {}

    def on_solution_callback(self) -> None:
        self.batch.append(self.read(self))
        if len(self.batch) == self.batch_size and not self.closed:
            self.messages.put(self.batch)
            self.batch = []
            self.wanted.acquire()
        if self.closed:
            self.stop_search()

    def solve(self, solver: cp_model.CpSolver, model: cp_model.CpModel) -> None:
        try:
            status = solver.solve(model, self)
            self.counters = {"conflicts": solver.num_conflicts, "branches": solver.num_branches}
            if status not in (cp_model.OPTIMAL, cp_model.INFEASIBLE):  # FEASIBLE is a partial list
                raise RuntimeError(f"CP-SAT ended with {solver.status_name(status)} {model.validate()}")
            self.messages.put(self.batch)
            self.messages.put(None)
        except Exception as error:
            self.messages.put(error)
