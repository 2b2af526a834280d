"""CP-SAT hands solutions to a callback. A thread turns that into an iterator, which waits until more is wanted."""

from collections.abc import Callable, Iterator, Mapping
from queue import SimpleQueue
from threading import Semaphore, Thread
from typing import Any, TypeAlias

from ortools.sat.python import cp_model

from solvers.errors import Unsupported
from solvers.problem import Solution

Reader: TypeAlias = Callable[[cp_model.CpSolverSolutionCallback], Solution]


def solver_with(seed: int, parameters: Mapping[str, Any]) -> cp_model.CpSolver:
    solver = cp_model.CpSolver()
    solver.parameters.random_seed = seed % 2**31
    solver.parameters.catch_sigint_signal = False  # its own handler would pass a partial count off as the end
    for name, value in parameters.items():
        setattr(solver.parameters, name, value)
    return solver


def relayed(
    solver: cp_model.CpSolver, model: cp_model.CpModel, read: Reader, batch_size: int, tally: Callable[..., None]
) -> Iterator[Solution]:
    """Each solution that the solver reports. It ends only if the search is complete."""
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
