"""All the state of one search, and the trail that restores it when the search backtracks.

A model is only data in this state, so one compilation serves every model.

The trail cuts the state into blocks of eight words, and saves a block once at each depth that changes it. For a small
model that comes to copying the whole state in a few instructions. A large model saves only what it touches.
See Schulte, "Comparing trailing and copying for constraint programming", ICLP 1999.
"""

from solvers.kernels.compiling import Array, inlined
from solvers.kernels.records import Record
from solvers.kernels.vectors import LANES, load, store

# Why a routine of the search has returned.
PAUSED = 0  # so that Python can notice Ctrl-C, take solutions, or make room
FINISHED = 1
RESTARTED = 2  # Python must say when to restart next

# For dom/wdeg: a variable gains this weight when its domain is emptied, and the variables of the propagator that failed
# share twice as much.
FAILURE_WEIGHT = 64


class Engine(Record):
    """Variables are numbered in the order that the search takes them up."""

    # Domains: see domains.py
    variables: int
    state: Array  # all that backtracking restores; state[x] is variable x's own word
    start: Array  # the state before any propagation
    base: Array  # the value that bit 0 stands for
    place: Array  # where a variable that is not narrow has its bounds, or else 0
    words: Array  # how many words of bits follow those bounds
    failed: int  # whether a domain has been emptied
    changes: int  # how many changes to domains have been announced

    # The addresses of the routines that have these names. They are compiled once, and not into each of their callers.
    replace_bits: int
    move_bounds: int
    clear_bits: int
    reach_fixpoint: int
    best_ranked: int
    hinted_values: int
    note_impact: int
    depth_first: int

    # The trail: see below
    depth: int
    saved_at: Array  # for each block of the state, the depth at which it was last saved
    trail: Array
    trail_notes: Array
    trail_end: int
    trail_limit: int
    trail_marks: Array  # by depth
    retired: Array  # pairs of a word of the program and a depth; leaving that depth clears the word
    retired_end: int  # where the last pair is. The first is never taken off

    # Propagators: see schedule.py
    program: Array
    first_watch: Array  # by variable
    watches: Array
    queue: Array
    queue_mask: int
    queue_heads: Array
    queue_tails: Array
    strength: int  # of propagation
    scratch: Array  # for any propagator while it runs

    # Binary constraints: see propagation.py
    first_link: Array  # by variable
    link_blocks: Array
    link_lanes: Array
    first_row: Array  # by variable
    rows: Array
    row_events: Array  # by variable: the changes at which its rows are applied
    alert_lanes: Array  # by block: the variables of which any change matters, and not just being fixed
    pending: Array  # the variables whose rows are yet to be applied
    pending_count: int
    is_pending: Array

    # Branching: see branching.py
    candidates: Array  # the variables to decide, stage by stage
    candidate_count: int
    cursor: int  # the candidates before this one are fixed
    order: Array  # by variable, as are the next ten
    halved_from: Array  # the width from which a domain is cut in two
    stage_end: Array
    descends: Array
    value_choice: Array  # one of choices.py's, or 0
    degrees: Array
    impacts: Array
    first_task: Array  # the starts of the two tasks whose order this variable is
    second_task: Array
    weights: Array
    best_values: Array
    has_best: int
    guided_order: int  # the variables in this order first try the values that they have in the best solution
    random: int  # the last random number
    probed: int  # the variable whose impact is being measured, or -1
    space: int  # of its stage, before it was decided
    restarts: int
    last_conflict: int  # the variable whose decision failed last, or -1
    outputs: int  # the variables from here on are hidden

    # Depth-first search: see depth_first.py
    floor: int  # the depth at which it began
    is_exhausted: int
    decided: Array  # by depth, as are the next three
    decided_low: Array
    decided_high: Array
    cursors: Array
    found: int
    wanted: int
    solutions: Array
    keeps_solutions: int
    cost: int  # the variable to minimise, or -1
    ceiling: int
    bound: int  # no solution that is yet to be found costs less
    restart_at: int  # a number of failures

    # Effort
    nodes: int
    failures: int
    work: int  # in steps of a few nanoseconds
    work_limit: int

    # Counting: see counting/counter.py
    step: int
    frames: Array
    frame: int
    credit: int  # the work that the cache has saved, less the work of using it
    seen: int  # how many solutions its plain searches have found
    sizes: Array  # this and the next four: see tuning.py
    searches: int
    is_trial: int
    trial_work: Array
    stays_strong: int
    components: Array  # this and the next five: see components.py
    components_room: int
    unseen: Array
    component_of: Array
    reached: Array
    visit: int
    numbers: Array
    numbers_end: int
    cache: Array
    cache_end: int
    cache_limit: int
    buckets: Array
    bucket_mask: int
    entries: int
    flushes: int
    hits: int


LANE_BITS = 3  # a word's block is its index without these


@inlined
def save(engine: Engine, block: int) -> None:
    """Call this before changing a block."""
    if engine.saved_at[block] != engine.depth:
        end = engine.trail_end
        store(engine.trail, end * LANES, load(engine.state, block * LANES))
        engine.trail_notes[2 * end] = block
        engine.trail_notes[2 * end + 1] = engine.saved_at[block]
        engine.saved_at[block] = engine.depth
        engine.trail_end = end + 1


@inlined
def write(engine: Engine, index: int, word: int) -> None:
    """Change a word of the state, until the search backtracks."""
    save(engine, index >> LANE_BITS)
    engine.state[index] = word


@inlined
def go_deeper(engine: Engine) -> None:
    """Whatever is written from now on, `go_back` undoes."""
    engine.trail_marks[engine.depth] = engine.trail_end
    engine.depth += 1
    if engine.trail_end > engine.trail_limit:
        engine.work_limit = 0  # pause, so that Python can lengthen the trail


@inlined
def go_back(engine: Engine) -> None:
    """Restore the state as it was at the last `go_deeper`."""
    engine.depth -= 1
    mark = engine.trail_marks[engine.depth]
    end = engine.trail_end
    while end > mark:
        end -= 1
        block = engine.trail_notes[2 * end]
        store(engine.state, block * LANES, load(engine.trail, end * LANES))
        engine.saved_at[block] = engine.trail_notes[2 * end + 1]
    engine.trail_end = mark
    engine.failed = 0
    last = engine.retired_end
    while engine.retired[last + 1] > engine.depth:
        engine.program[engine.retired[last]] = 0
        last -= 2
    engine.retired_end = last
