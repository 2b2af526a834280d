from itertools import combinations

import pytest

from solvers import Model, get_solver
from solvers.backends.bitset.building import expanding
from solvers.backends.bitset.propagators.no_overlap import no_overlap
from tests.solvers.backends.bitset.propagators.brute_force import check, every_form


def are_apart(starts, durations):
    tasks = [(start, start + duration) for start, duration in zip(starts, durations, strict=True) if duration]
    return all(
        end <= other_start or other_end <= start for (start, end), (other_start, other_end) in combinations(tasks, 2)
    )


@pytest.fixture(autouse=True)
def no_flags_for_orders(monkeypatch):
    monkeypatch.setattr(expanding, "_MOST_ORDERED", 0)


@every_form
def test_fixed_durations(form):
    def state(case):
        durations = [case.spread * case.random.choice([1, 1, 1, 2]) for _ in range(5)]
        case.model.no_overlap(case.integers(5), durations)
        return lambda *starts: are_apart(starts, durations)

    check(no_overlap, form, state)


@every_form
def test_durations_that_vary_down_to_zero(form):
    def state(case):
        starts = case.integers(3)
        durations = [case.variable([case.spread * each for each in case.random.sample(range(4), 2)]) for _ in starts]
        case.model.no_overlap(starts, durations)
        return lambda *values: are_apart(values[:3], values[3:])

    check(no_overlap, form, state)


def first_start(windows, durations):
    """The first task's start in the first solution, and the failures on the way."""
    model = Model()
    starts = [model.int_var(f"start{i}", range(*window)) for i, window in enumerate(windows)]
    model.no_overlap(starts, durations)
    model.search(starts)
    search = get_solver("bitset").prepare(model)
    solution = next(search.solutions(), None)
    return solution and solution[0], search.statistics["failures"]


def test_an_overload_is_seen_without_search():
    assert first_start([(0, 20)] * 11, [2] * 11) == (None, 1)


def test_edge_finding_puts_a_task_after_a_set():
    assert first_start([(0, 30), (1, 8), (1, 8), (1, 8)], [2, 3, 3, 3]) == (10, 0)


def test_detectable_precedences_see_what_edge_finding_does_not():
    assert first_start([(14, 31), (0, 15), (1, 18)], [5, 11, 10]) == (21, 0)
