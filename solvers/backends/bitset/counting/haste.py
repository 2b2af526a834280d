"""How hard to propagate in a count's plain searches. Propagating less takes more nodes, but each is cheaper.

Which wins depends on the model, so now and then one small search is run at every level, and their work is compared.
"""

from solvers.backends.bitset.core.engine import Engine
from solvers.backends.bitset.core.schedule import HASTY, THOROUGH
from solvers.kernels.compiling import inlined

LEVELS = HASTY + 1
_FIRST_TRIALS = 16
_SEARCHES_TO_A_TRIAL = 128


@inlined
def choose_haste(engine: Engine) -> None:
    """For the next search. A trial begins with the most thorough level."""
    engine.searches += 1
    engine.is_trial = engine.searches <= _FIRST_TRIALS or engine.searches % _SEARCHES_TO_A_TRIAL == 0
    engine.haste = THOROUGH
    if not engine.is_trial:
        for level in range(LEVELS):
            if engine.trial_work[level] < engine.trial_work[engine.haste]:
                engine.haste = level


@inlined
def wants_another_run(engine: Engine, work: int) -> bool:
    """After a search that has finished. If so, the next level has been set."""
    if not engine.is_trial:
        return False
    engine.trial_work[engine.haste] += work
    engine.haste += 1
    return engine.haste < LEVELS


@inlined
def note_giving_up(engine: Engine, work: int) -> None:
    """The hastier levels would have done no better."""
    if engine.is_trial:
        for level in range(engine.haste, LEVELS):
            engine.trial_work[level] += work
