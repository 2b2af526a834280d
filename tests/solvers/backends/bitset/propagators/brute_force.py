"""Compares bitset with trying every assignment, on small random models that are meant to post one propagator.

A test states its constraint twice: to the model, and as a plain Python function of the variables' values.
"""

from itertools import product
from random import Random

import pytest

from solvers import Model, get_solver
from solvers.backends.bitset.building import pairs
from solvers.backends.bitset.core import layout
from solvers.backends.bitset.core.schedule import EVENT_BITS, RUN

SEEDS = 15

# How a domain is kept: see core/domains.py. Spreading the values out gives real long and wide domains, with large
# holes. Lowering the engine's limits gives the same forms to neighbouring values, which indexes must be.
SPREADS = {"narrow": 1, "long": 31, "wide": 4099}
LIMITS = {"dense long": {"NARROW": 2}, "dense wide": {"NARROW": 2, "LONG": 0}}
every_form = pytest.mark.parametrize("form", [*SPREADS, *LIMITS])
dense_forms = pytest.mark.parametrize("form", ["narrow", *LIMITS])


class Case:
    """A random model in the making."""

    def __init__(self, seed, spread):
        self.random = Random(seed)
        self.spread = spread
        self.model = Model()
        self.domains = []

    def variable(self, values):
        self.domains.append(sorted(values))
        return self.model.int_var(f"x{len(self.domains)}", self.domains[-1])

    def number(self):
        return self.spread * self.random.randrange(-3, 4)

    def integers(self, count, size=4):
        """Variables whose domains have holes and negative values."""
        values = [self.spread * value for value in range(-3, 4)]
        return [self.variable(self.random.sample(values, size)) for _ in range(count)]

    def indexes(self, count):
        """Variables that each lack one of the values from -1 to `count`, so that some are out of range."""
        return [self.variable(self.random.sample(range(-1, count + 1), count + 1)) for _ in range(count)]

    def flags(self, count):
        return [self.variable([0, 1]) for _ in range(count)]


def check(routine, form, state, rows=False, hints=True):
    """`state(case)` adds constraints to the case's model, and returns the function that says whether they hold.

    Without `rows`, binary constraints get propagators too. Flattening settles some models by itself, so not all of
    them post `routine`, but a third must do so and have solutions.
    """
    telling = 0
    with pytest.MonkeyPatch.context() as patch:
        for name, limit in LIMITS.get(form, {}).items():
            patch.setattr(layout, name, limit)
        if not rows:
            patch.setattr(pairs, "MOST_ROW_WORDS", 0)
        for seed in range(SEEDS):
            case = Case(seed, SPREADS.get(form, 1))
            holds = state(case)
            expected = [values for values in product(*case.domains) if holds(*values)]
            if hints:
                _vary_the_search(case)
            search = get_solver("bitset:threads=1").prepare(case.model)
            assert sorted(search.solutions()) == expected, f"seed {seed}"
            assert search.count() == len(expected), f"seed {seed}"
            if expected and _is_posted(routine, search):
                telling += 1
    assert telling >= SEEDS // 3


def _vary_the_search(case):
    variables = list(case.model.variables)
    case.random.shuffle(variables)
    hinted = variables[: case.random.randrange(len(variables) + 1)]
    if hinted:
        case.model.search(hinted, order="input", values=case.random.choice(["min", "max"]))


def _is_posted(routine, search):
    """Whether some variable wakes this routine. None stands for the rows, which must then do all the work."""
    engine = search.inner._solver().engine
    woken = {engine.program[(watch >> EVENT_BITS) + RUN] for watch in engine.watches}
    if routine is None:
        return len(engine.rows) > 0 and not woken
    return routine.address in woken
