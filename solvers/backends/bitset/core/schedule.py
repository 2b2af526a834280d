"""Which propagators are to run.

A propagator is a stretch of `engine.program`, and is known by where that starts: a header, its variables, and then data
of its own. It watches each variable for some events, and waits in one of two queues, for the cheap and the costly.
See Schulte and Stuckey, "Efficient constraint propagation engines", TOPLAS 2008.
"""

from solvers.backends.bitset.core.engine import Engine
from solvers.kernels.compiling import called, inlined

# Events
RAISED = 1  # the least value has gone
LOWERED = 2  # the greatest value has gone
FIXED = 4
NARROWED = 8  # any value has gone
BOUNDS = RAISED | LOWERED
EVENT_BITS = 4  # a watch is a propagator, and then the events that wake it

# Propagation strengths
STRONG = 0  # every change is announced
MEDIUM = 1  # a change is announced only if it fixes the variable
WEAK = 2  # likewise, and redundant propagators never run: only they watch for NARROWED without FIXED

# The header
RUN = 0  # the address of its routine, which returns whether running it again at once would be useless
IS_QUEUED = 1  # 1 if so, plus 2 if it has retired
IS_COSTLY = 2
ARITY = 3
MEMORY = 4  # what it remembers of its fixed variables: see below
RESIDUE = 5
VISITED = 6
HEADER = 7

# A count caches components, and a component's key must hold whatever its propagators remember of their fixed
# variables, beyond what the domains of the open ones show. MEMORY is one of these four, or else the address of a
# routine that works out the propagator's residue.
REMEMBERS_VALUES = 0  # the key holds the values of its fixed variables
REMEMBERS_WHILE_TWO_ARE_OPEN = 1  # likewise, but once only one is open, all the values that it has left are solutions
REMEMBERS_NOTHING = 2  # the domains of its open variables say it all, and it cannot fail once only one is open
REDUNDANT = 3  # other constraints imply it, so a count ignores it

# A residue is one number that stands for all that a propagator remembers, such as a partial sum, or one of these.
ENTAILED = -(2**63) + 1  # it can no longer fail
NO_RESIDUE = ENTAILED + 1  # it can still fail, but adds nothing to the key
BY_VALUES = ENTAILED + 2  # the key holds the values of its fixed variables


@inlined
def arity(engine: Engine, propagator: int) -> int:
    """How many variables it has."""
    return engine.program[propagator + ARITY]


@inlined
def variable(engine: Engine, propagator: int, position: int) -> int:
    """One of its variables."""
    return engine.program[propagator + HEADER + position]


@inlined
def data_of(engine: Engine, propagator: int) -> int:
    """Where its own data starts."""
    return propagator + HEADER + engine.program[propagator + ARITY]


@inlined
def enqueue(engine: Engine, propagator: int) -> None:
    """The two queues are rings, in the even and the odd places of one array."""
    engine.program[propagator + IS_QUEUED] = 1
    ring = engine.program[propagator + IS_COSTLY]
    tail = engine.queue_tails[ring]
    engine.queue[2 * (tail & engine.queue_mask) + ring] = propagator
    engine.queue_tails[ring] = tail + 1


@inlined
def dequeue(engine: Engine) -> int:
    """The next propagator, or 0 if none is waiting. It stays marked as queued, so that it does not wake itself."""
    for ring in range(2):
        head = engine.queue_heads[ring]
        if head != engine.queue_tails[ring]:
            engine.queue_heads[ring] = head + 1
            return engine.queue[2 * (head & engine.queue_mask) + ring]
    return 0


@inlined
def retire(engine: Engine, propagator: int) -> None:
    """The running propagator has nothing more to do, whatever happens. It is not woken until the search backtracks."""
    engine.program[propagator + IS_QUEUED] |= 2
    engine.retired_end += 2
    engine.retired[engine.retired_end] = propagator + IS_QUEUED
    engine.retired[engine.retired_end + 1] = engine.depth


@inlined
def announce(engine: Engine, x: int, events: int) -> None:
    """Wake all that waits for one of these changes to x."""
    if engine.strength != STRONG:
        if not events & FIXED:
            return
        events = FIXED + BOUNDS + NARROWED * (engine.strength == MEDIUM)  # to make up for what went unannounced
    engine.changes += 1
    engine.work += 3 + (engine.first_watch[x + 1] - engine.first_watch[x]) // 2
    if events & engine.row_events[x] and not engine.is_pending[x]:
        engine.is_pending[x] = 1
        engine.pending[engine.pending_count] = x
        engine.pending_count += 1
    for index in range(engine.first_watch[x], engine.first_watch[x + 1]):
        watch = engine.watches[index]
        propagator = watch >> EVENT_BITS
        if watch & events and not engine.program[propagator + IS_QUEUED]:
            enqueue(engine, propagator)


@called
def clear_queues(engine: Engine) -> None:
    """After a failure, nothing that was waiting needs to run."""
    for index in range(engine.pending_count):
        engine.is_pending[engine.pending[index]] = 0
    engine.pending_count = 0
    propagator = dequeue(engine)
    while propagator:
        engine.program[propagator + IS_QUEUED] = 0
        propagator = dequeue(engine)
