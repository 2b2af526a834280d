"""Propagation: apply rows and run propagators until none has anything to remove."""

from solvers.backends.bitset.core.engine import BLAME, Engine
from solvers.backends.bitset.core.schedule import IS_QUEUED, RUN, arity, clear_queues, dequeue, enqueue, variable
from solvers.backends.bitset.propagators.rows import apply_rows
from solvers.kernels.compiling import inlined
from solvers.kernels.records import call

_CALL = 6  # the work of calling a propagator


@inlined
def propagate(engine: Engine) -> bool:
    """False if it is time to pause first; it can then be called again. `engine.failed` tells the outcome."""
    while not engine.failed:
        if engine.work >= engine.work_limit:
            return False
        if engine.pending_count:
            engine.pending_count -= 1
            x = engine.pending[engine.pending_count]
            engine.is_pending[x] = 0
            apply_rows(engine, x)
        else:
            propagator = dequeue(engine)
            if not propagator:
                return True
            _run(engine, propagator)
    clear_queues(engine)
    return True


@inlined
def _run(engine: Engine, propagator: int) -> None:
    changes = engine.changes
    is_settled = call(engine.program[propagator + RUN], engine, propagator)
    engine.program[propagator + IS_QUEUED] = 0
    engine.work += _CALL + arity(engine, propagator)
    if engine.failed:
        share = 1 + 2 * BLAME // arity(engine, propagator)
        for position in range(arity(engine, propagator)):
            engine.weights[variable(engine, propagator, position)] += share
    elif not is_settled and engine.changes != changes:
        enqueue(engine, propagator)
