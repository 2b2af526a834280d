"""All the state of one search. A model is only data in it, so one compilation serves every model."""

from solvers.kernels.compiling import Array
from solvers.kernels.records import Record

# Why a routine of the search has returned.
PAUSED = 0  # so that Python can notice Ctrl-C, take solutions, or make room
FINISHED = 1

BLAME = 64  # the weight that a variable gains when it is emptied. Those of the constraint share twice as much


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
    changes: int  # to domains, ever

    # Backtracking: see trail.py
    depth: int
    saved_at: Array  # for each block of the state, the depth at which it was last saved
    trail: Array
    trail_notes: Array
    trail_end: int
    trail_limit: int
    trail_marks: Array  # by depth

    # Propagators: see schedule.py
    program: Array
    first_watch: Array  # by variable
    watches: Array
    queue: Array
    queue_mask: int
    queue_heads: Array
    queue_tails: Array
    haste: int
    scratch: Array  # for any propagator while it runs

    # Binary constraints: see propagators/rows.py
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
    candidates: Array  # the variables to decide, ascending
    candidate_count: int
    cursor: int  # the candidates before this one are fixed
    order: Array  # by variable, as are the next five
    halved_from: Array  # the width from which a domain is cut in two
    stage_end: Array
    descends: Array
    weights: Array
    best_values: Array
    has_best: int
    restarts: int
    culprit: int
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
    restart_at: int  # a number of failures
    restart_gap: int
    depth_first: int  # the routine's address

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
    seen: int  # the solutions of plain searches
    sizes: Array
    searches: int
    is_trial: int
    trial_work: Array
    parts: Array
    parts_room: int
    unseen: Array
    part_of: Array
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
