"""Two choices that a count makes from the work that it has measured so far. Neither can change the count.

Whether to look for components and their cached counts. That pays if the work of a plain search, times the chance of
being spared it, is more than the work of looking. All three are estimated from earlier branches with as many open
variables, so the cache switches itself off near the leaves, and wherever it does not hit.

The propagation strength of plain searches. Weaker propagation takes more nodes, but each is cheaper. Which wins depends
on the model, so now and then one small search is run at every strength, as a trial, and their work is compared.
"""

from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.core.schedule import STRONG, WEAK
from solvers.kernels.compiling import inlined

# What `engine.sizes` has for each number of open variables
_EFFORT = 0  # of a plain search, on average
_COST = 1  # of looking
_LOOKS = 2
_GAINS = 3  # the looks that found several components, or a count
SIZE_FIELDS = 4

MOST_EFFORT = 2**26  # a greater effort would change no decision, and could overflow
_LEAST_CHANCE = 1 / 64  # so large searches are always looked at, at a small cost beside theirs
_PATIENCE = 256  # a plain search is given up when it has cost as much as this many looks
_RECENT = 4096  # after this many looks the tallies are halved, so that old ones fade


@inlined
def is_worth_a_look(engine: Engine, variables: int) -> bool:
    """Whether to look for components in a branch with so many open variables. The first time, it always is."""
    row = variables * SIZE_FIELDS
    chance = _LEAST_CHANCE + (engine.sizes[row + _GAINS] + 1) / (engine.sizes[row + _LOOKS] + 4)
    return engine.sizes[row + _EFFORT] == 0 or engine.sizes[row + _EFFORT] * chance > engine.sizes[row + _COST]


@inlined
def patience(engine: Engine, variables: int) -> int:
    """The work after which a plain search has proved to be a mistake."""
    return _PATIENCE * engine.sizes[variables * SIZE_FIELDS + _COST]


@inlined
def note_effort(engine: Engine, variables: int, effort: int) -> None:
    """Update the average effort of a branch with so many open variables. Recent branches weigh the most."""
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


STRENGTHS = WEAK + 1
_FIRST_TRIALS = 16
_SEARCHES_TO_A_TRIAL = 128


@inlined
def choose_strength(engine: Engine) -> None:
    """Set the strength of the next search. A trial begins with the strongest."""
    engine.strength = STRONG
    if engine.stays_strong:
        return
    engine.searches += 1
    engine.is_trial = engine.searches <= _FIRST_TRIALS or engine.searches % _SEARCHES_TO_A_TRIAL == 0
    if not engine.is_trial:
        for strength in range(STRENGTHS):
            if engine.trial_work[strength] < engine.trial_work[engine.strength]:
                engine.strength = strength


@inlined
def wants_another_run(engine: Engine, work: int) -> bool:
    """Whether a trial must repeat the search that has just finished. If so, the next strength has been set."""
    if not engine.is_trial:
        return False
    engine.trial_work[engine.strength] += work
    engine.strength += 1
    return engine.strength < STRENGTHS


@inlined
def note_giving_up(engine: Engine, work: int) -> None:
    """After a search that ran out of patience. The weaker strengths are charged too, as they would do no better."""
    if engine.is_trial:
        for strength in range(engine.strength, STRENGTHS):
            engine.trial_work[strength] += work
