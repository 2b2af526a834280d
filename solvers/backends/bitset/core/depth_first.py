"""Depth-first search: try some values of a variable, and when they are exhausted, remove them and choose again.

The same loop lists, counts and optimises. It can pause before any propagation, with all its state in the engine.
"""

from solvers.backends.bitset.core.branching import choose_values, choose_variable
from solvers.backends.bitset.core.domains import is_fixed, low
from solvers.backends.bitset.core.engine import FINISHED, PAUSED, RESTARTED, Engine, go_back, go_deeper
from solvers.backends.bitset.core.narrowing import at_least, at_most, remove, restrict
from solvers.backends.bitset.core.propagation import propagate
from solvers.backends.bitset.core.schedule import BOUNDS, FIXED, NARROWED, STRONG, announce, clear_queues
from solvers.kernels.compiling import called, inlined
from solvers.kernels.records import Routine, call

NEVER = 2**62
_NODE = 10  # the work of a decision


@Routine
def reset(engine: Engine, _: int) -> int:
    """Back to the start, with everything waiting to be propagated."""
    while engine.depth:
        go_back(engine)
    clear_queues(engine)
    engine.strength = STRONG
    engine.probed = -1
    go_deeper(engine)
    for x in range(engine.variables):
        announce(engine, x, NARROWED + BOUNDS + FIXED * is_fixed(engine, x))
    return 0


@Routine
def confine(engine: Engine, x: int) -> int:
    """Keep x between the first two numbers of the scratch array."""
    restrict(engine, x, engine.scratch[0], engine.scratch[1])
    return 0


@Routine
def depth_first(engine: Engine, _: int) -> int:
    """Search below `engine.floor`, until `engine.found` reaches `engine.wanted` or it is time to pause."""
    while not engine.is_exhausted:
        if engine.found >= engine.wanted or not propagate(engine):
            return PAUSED
        if engine.probed >= 0:
            call(engine.note_impact, engine, engine.probed)
        if engine.failed:
            engine.failures += 1
            if engine.failures >= engine.restart_at and engine.depth > engine.floor + 1:
                _restart(engine)
                return RESTARTED
            if engine.depth > engine.floor:
                engine.last_conflict = engine.decided[engine.depth]
        else:
            x = choose_variable(engine)
            if x >= 0:
                _decide(engine, x)
                continue
            _take_solution(engine)
        _backtrack(engine)
    return FINISHED


@inlined
def _decide(engine: Engine, x: int) -> None:
    least, most = choose_values(engine, x)
    if engine.cost >= 0 and engine.depth == engine.floor:
        engine.bound = low(engine, engine.cost)
    go_deeper(engine)
    engine.decided[engine.depth] = x
    engine.decided_low[engine.depth] = least
    engine.decided_high[engine.depth] = most
    engine.cursors[engine.depth] = engine.cursor
    engine.nodes += 1
    engine.work += _NODE
    if least <= most:
        restrict(engine, x, least, most)
    else:
        remove(engine, x, least - 1)


@inlined
def _backtrack(engine: Engine) -> None:
    """Undo the last decision, and remove the values that it tried."""
    if engine.depth == engine.floor:
        engine.is_exhausted = 1
        return
    x = engine.decided[engine.depth]
    least = engine.decided_low[engine.depth]
    most = engine.decided_high[engine.depth]
    engine.cursor = engine.cursors[engine.depth]
    go_back(engine)
    engine.nodes += 1
    if least > most:
        restrict(engine, x, least - 1, least - 1)
    elif least == low(engine, x):
        at_least(engine, x, most + 1)
    elif least == most:
        remove(engine, x, least)
    else:
        at_most(engine, x, least - 1)
    if engine.cost >= 0:
        at_most(engine, engine.cost, engine.ceiling)


@inlined
def _take_solution(engine: Engine) -> None:
    if engine.keeps_solutions:
        _keep(engine)
    engine.found += 1
    if engine.cost < 0:
        engine.restart_at = NEVER  # starting again could find this solution twice
    # One way to fill in the hidden variables is enough.
    while engine.depth > engine.floor and engine.decided[engine.depth] >= engine.outputs:
        go_back(engine)


@called
def _keep(engine: Engine) -> None:
    for x in range(engine.variables):
        engine.solutions[engine.found * engine.variables + x] = low(engine, x)
    if engine.cost >= 0:
        engine.ceiling = low(engine, engine.cost) - 1
        engine.has_best = 1
        for x in range(engine.variables):
            engine.best_values[x] = low(engine, x)


@called
def _restart(engine: Engine) -> None:
    """Begin again with the weights that have been learnt."""
    while engine.depth > engine.floor:
        go_back(engine)
    engine.cursor = 0
    engine.last_conflict = -1
    engine.restarts += 1
    if engine.cost >= 0:
        at_most(engine, engine.cost, engine.ceiling)
