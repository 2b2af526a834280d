"""Backtracking. The state is cut into blocks of eight words, and a block is saved once at each depth that changes it.

For a small model that comes to copying the whole state in a few instructions. A large one saves only what it touches.
"""

from solvers.backends.bitset.core.engine import Engine
from solvers.kernels.compiling import inlined
from solvers.kernels.vectors import LANES, load, store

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
