"""Whether looking for parts and for their counts is likely to pay, judged from branches with as many open variables.

It pays if the work of a plain search, times the chance of being spared it, is more than the work of looking.
So the cache switches itself off near the leaves, and wherever it does not hit.
"""

from solvers.backends.bitset.core.engine import Engine
from solvers.kernels.compiling import inlined

# What `engine.sizes` has for each number of open variables
_EFFORT = 0  # of a plain search, on average
_COST = 1  # of looking
_LOOKS = 2
_GAINS = 3  # the looks that found several parts, or a count
SIZE_FIELDS = 4

MOST_EFFORT = 2**26  # more changes no decision, and could overflow
_LEAST_CHANCE = 1 / 64  # so large searches are always looked at, at a small cost beside theirs
_PATIENCE = 256
_RECENT = 4096  # looks


@inlined
def is_worth_a_look(engine: Engine, variables: int) -> bool:
    """At first it is, since nothing is known."""
    row = variables * SIZE_FIELDS
    chance = _LEAST_CHANCE + (engine.sizes[row + _GAINS] + 1) / (engine.sizes[row + _LOOKS] + 4)
    return engine.sizes[row + _EFFORT] == 0 or engine.sizes[row + _EFFORT] * chance > engine.sizes[row + _COST]


@inlined
def patience(engine: Engine, variables: int) -> int:
    """The work after which a plain search has proved to be a mistake."""
    return _PATIENCE * engine.sizes[variables * SIZE_FIELDS + _COST]


@inlined
def note_effort(engine: Engine, variables: int, effort: int) -> None:
    """Recent searches weigh the most."""
    place = variables * SIZE_FIELDS + _EFFORT
    effort = min(effort, MOST_EFFORT) + 1
    if engine.sizes[place]:
        effort = (effort + 7 * engine.sizes[place]) // 8
    engine.sizes[place] = effort


@inlined
def note_look(engine: Engine, variables: int, work: int) -> None:
    """`work` is that of splitting. The keys take about as much again."""
    row = variables * SIZE_FIELDS
    engine.sizes[row + _COST] = 2 * work + 60
    engine.sizes[row + _LOOKS] += 1
    if engine.sizes[row + _LOOKS] > _RECENT:
        engine.sizes[row + _LOOKS] //= 2
        engine.sizes[row + _GAINS] //= 2


@inlined
def note_gain(engine: Engine, variables: int) -> None:
    """A look has spared some work."""
    engine.sizes[variables * SIZE_FIELDS + _GAINS] += 1
