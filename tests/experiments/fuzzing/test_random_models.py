import re
from collections import Counter
from importlib.util import module_from_spec, spec_from_file_location
from itertools import product
from pathlib import Path

import pytest

from experiments.fuzzing.random_models import budget_mirror, random_lattice, random_mirror
from experiments.fuzzing.random_models.mirror import CONDITIONS, NUMBERS

# Loaded by its path, since a library installs a package named tests.
spec = spec_from_file_location("soak", Path(__file__).parents[2] / "soak.py")
soak = module_from_spec(spec)
spec.loader.exec_module(soak)

BATCH = 50
BATCHES = 8


@pytest.mark.parametrize("first", range(0, BATCH * BATCHES, BATCH))
def test_every_general_backend_agrees_with_brute_force(first):
    tally = sum(map(soak.check, range(first, first + BATCH)), Counter())
    assert tally["neither all nor none"] > BATCH / 2
    assert max((times for name, times in tally.items() if name.startswith("too ")), default=0) < BATCH / 5


def test_the_models_have_every_kind_of_expression():
    text = "\n".join(str(random_mirror(seed)) for seed in range(BATCH * BATCHES))
    assert [kind for kind in NUMBERS | CONDITIONS if f"{kind}(" not in text] == []


def test_a_seed_fixes_its_model():
    assert str(random_mirror(7)) == str(random_mirror(7)) != str(random_mirror(8))


def test_a_wrong_backend_is_caught_with_its_seed_and_model(monkeypatch):
    monkeypatch.setattr("solvers.backends.backtracking.rules.rules_for_sum", lambda linear: [])
    with pytest.raises(AssertionError, match="but brute force gives") as failure:
        list(map(soak.check, range(BATCH)))
    [note] = failure.value.__notes__
    assert re.match(r"Seed \d+, checking (Backtracking|Decomposing)", note)
    assert "x0 in " in note


@pytest.mark.slow
def test_every_installed_backend_agrees_on_budgets_and_lattices():
    tally = sum(map(soak.check_any_kind, [0, 1, 2, 10, 11, 12]), Counter())
    assert (tally["lattices"], tally["budgets"]) == (2, 4)


def test_cpsat_needs_its_guard_on_budgets(monkeypatch):
    """If this fails to fail, OR-Tools has mended its presolve, and the guard can go."""

    def check_budgets():
        for seed in range(20):
            soak.check(seed, "CpSat", budget_mirror)

    check_budgets()
    monkeypatch.setattr("solvers.backends.cpsat.encoding._safe_parameters", lambda largest_number: {})
    with pytest.raises(AssertionError, match="but brute force gives"):
        check_budgets()


@pytest.mark.parametrize("seed", range(4))
def test_the_transfer_matrix_agrees_with_brute_force_on_the_first_rows(seed):
    lattice = random_lattice(seed)
    lattice.height = 6 // lattice.width
    lattice.gains = {cell: gain for cell, gain in lattice.gains.items() if cell[0] < lattice.height}
    lattice.rules = {edge: rules for edge, rules in lattice.rules.items() if edge[1] in lattice.gains}
    model = lattice.stated()
    assignments = product(range(lattice.values), repeat=6)
    gains = [model.objective.value(values) for values in assignments if all(c.value(values) for c in model.constraints)]
    assert lattice.answers() == (len(gains), max(gains))
