"""Running CP-SAT: to count and list, to optimise, and to turn its callbacks into an iterator.

Counting and listing always use one worker for each search, because several workers lose and repeat solutions.
"""

from collections.abc import Callable, Iterator, Mapping
from queue import SimpleQueue
from threading import Semaphore, Thread
from typing import TYPE_CHECKING, Any, TypeAlias

from ortools.sat.python import cp_model

from solvers.backends.cpsat.encoding import Encoding, without_taken_values
from solvers.backends.cpsat.parameters import ONLY_TO_OPTIMIZE, set_parameters
from solvers.errors import Unsupported
from solvers.flat import AllDifferent, FlatModel
from solvers.interface import Search, count_up, taking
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

if TYPE_CHECKING:
    from solvers.backends.cpsat import CpSat

_EXACT = 2**53  # CP-SAT gives its bound as a float

Reader: TypeAlias = Callable[[cp_model.CpSolverSolutionCallback], Solution]


class CpSatSearch(SplitSearch):
    """Counts and lists, in parts once solutions are plentiful."""

    patience = 200

    def __init__(self, model: FlatModel, options: "CpSat") -> None:
        for name in ONLY_TO_OPTIMIZE:
            if options.parameters.get(name):
                raise Unsupported(f"can only optimise with {name}: a listing would lose or repeat solutions")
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
                if (count := count_up(self, solutions)) < FEW:
                    return count
        parts = self.first_parts(1 if self.threads == 1 else PARTS_PER_THREAD * self.threads)
        with taking(in_threads(self.drain, parts, self.threads, self._interrupt)) as solutions:
            return count_up(self, solutions)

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
        return solver_with(self.options, parameters, self.encoding.needed_parameters)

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


class CpSatOptimum(Search):
    """Optimises with CP-SAT's own search, which may use several workers. Each solution costs less than the last."""

    def __init__(self, model: FlatModel, options: "CpSat") -> None:
        hinted = options.hint and bool(model.hints)
        self._encoding = Encoding(model, booleans=False, hinted=hinted)
        self._least: int | None = None
        # With a gap allowed, it would call a solution optimal that only looks so in floating point.
        parameters: dict[str, Any] = {"num_workers": options.threads, "absolute_gap_limit": 0}
        if hinted:
            parameters |= {"num_workers": 1, "search_branching": cp_model.FIXED_SEARCH}
        self._solver = solver_with(options, parameters, self._encoding.needed_parameters)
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


def solver_with(options: "CpSat", chosen: Mapping[str, Any], needed: Mapping[str, Any]) -> cp_model.CpSolver:
    """The user's parameters replace those that we have `chosen`, but never those `needed` against overflow."""
    for name, value in needed.items():
        if options.parameters.get(name, value) != value:
            raise Unsupported(f"needs {name}={str(value).lower()} on this model, or its large numbers could overflow")
    solver = cp_model.CpSolver()
    solver.parameters.random_seed = options.seed % 2**31
    solver.parameters.catch_sigint_signal = False  # its own handler would pass a partial count off as the end
    set_parameters(solver, {**chosen, **options.parameters, **needed})
    return solver


def relayed(
    solver: cp_model.CpSolver, model: cp_model.CpModel, read: Reader, batch_size: int, tally: Callable[..., None]
) -> Iterator[Solution]:
    """Each solution that the solver reports. It ends only if the search is complete.

    CP-SAT hands its solutions to a callback. So it runs on a thread, which waits until more of them are wanted.
    """
    relay = _Relay(read, batch_size)
    thread = Thread(target=relay.solve, args=(solver, model), daemon=True)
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
        tally(**relay.counters)
    if message is not None:
        raise message


class _Relay(cp_model.CpSolverSolutionCallback):
    """Turns callbacks into messages: lists of solutions, then None or an error. It waits after each list."""

    def __init__(self, read: Reader, batch_size: int) -> None:
        super().__init__()
        self.read = read
        self.batch_size = batch_size
        self.batch: list[Solution] = []
        self.messages: SimpleQueue[list[Solution] | Exception | None] = SimpleQueue()
        self.wanted = Semaphore(0)
        self.closed = False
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
            if status == cp_model.MODEL_INVALID:
                raise Unsupported(f"cannot take this model: {model.validate().partition(':')[0]}")
            self.counters = {"conflicts": solver.num_conflicts, "branches": solver.num_branches}
            if status not in (cp_model.OPTIMAL, cp_model.INFEASIBLE):  # FEASIBLE is a partial list
                raise RuntimeError(f"CP-SAT ended with {solver.status_name(status)}")
            self.messages.put(self.batch)
            self.messages.put(None)
        except Exception as error:
            self.messages.put(error)
