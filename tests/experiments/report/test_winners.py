"""Who is named the winner, on tables of times and in simulated experiments."""

import math
import random
from collections import Counter

import pytest

from experiments.analysis.ranking import Duel, rank
from experiments.analysis.summary import summarise
from experiments.records import Case, Results, Run
from experiments.report.winners import win

LIMIT = 10


def series_of(table):
    """A cell is an outcome or a list of them: seconds, a status, or "wrong"."""
    results = Results()
    for backend, cells in table.items():
        for instance, cell in enumerate(cells):
            key = {"problem": "p", "instance": str(instance)}
            results.add(Case(**key, series="s", published=1))
            for outcome in cell if isinstance(cell, list) else [cell]:
                results.add(Run(**key, backend=backend, timeout=LIMIT, **fields_of(outcome)))
    return summarise(results)[0]


def fields_of(outcome):
    if outcome == "wrong":
        return fields_of(0.1) | {"count": 2}
    if isinstance(outcome, str):
        return {"status": outcome}
    return {"status": "complete", "count": 1, "build_seconds": outcome / 4, "solve_seconds": outcome * 3 / 4}


def outcome_of(table):
    series = series_of(table)
    return win(series, series.backends)


def thrice(*times):
    return [[seconds * 0.98, seconds, seconds * 1.02] if not isinstance(seconds, str) else seconds for seconds in times]


def test_par2_the_virtual_best_and_speed_ups():
    series = series_of(
        {
            "a": [[1, 1, 9], 2, "timeout", "skipped", 5],
            "b": [4, 32, 3, [1, "timeout"], "unsupported"],
            "liar": [0.1] * 4 + ["wrong"],
        }
    )
    ranking = rank(series.rows, series.backends)
    assert len(ranking.rows) == 4
    assert [(one.backend, len(one.times), one.par2) for one in ranking.standings] == [
        ("a", 2, 43 / 4),
        ("b", 3, 59 / 4),
    ]
    assert (ranking.virtual_best.times, ranking.virtual_best.par2) == ([1, 2, 3], 26 / 4)
    speed = Duel.on(ranking.rows, "a", "b").on_both_solved
    assert (speed.value, len(speed.ratios)) == (pytest.approx(8), 2)
    assert str(series.rows[3].cells["b"]) == "> 10 s (1 of 2 runs finished, in 1.00 s)"
    assert [str(row.cells["liar"]) for row in series.rows[3:]] == ["100 ms (wrong elsewhere)", "100 ms (wrong)"]
    assert series.rows[0].fastest == "a"


CASES = {
    "twice as fast": ([1, 2, 3], [2, 4, 6.1], "a", "a won: it was 2.01 times as fast as b"),
    "level": ([1, 2, 3], [1.2, 1.9, 3.1], None, "too close"),
    "more solved": ([1, 2, 3], [2, 4, "timeout"], "a", "3 of 3"),
    "a ratio that varies": (thrice(1, 0.1, 0.001), thrice(2, 3, 4), "a", "3 instances, with ratios from 2.00 to 4,000"),
    "under the floor": (thrice(1, 2, 3), thrice(1.08, 2.16, 3.24), None, "too close"),
    "one instance": (thrice(1), thrice(2), "a", "on one instance"),
    "one run of each": ([1], [2], None, "too few or too noisy"),
    "just inside the limit": (thrice(1, 9.5), thrice(1, "timeout"), None, "too close"),
    "the only one just inside": (thrice(9.5), ["timeout"], None, "solved 1 of 1 instance, against 0 for b"),
    "one slow run": (thrice(1, 4), [[1] * 3, [4] * 6 + ["timeout"]], None, "too close"),
    "a time-out is a bound": (thrice(1, 8), thrice(8, "timeout"), "a", "at least 3.16 times"),
    "each solves its own": (
        thrice(0.1, 9, "timeout"),
        thrice(0.6, "timeout", 9),
        "a",
        "6.00 times as fast as b where both finished",
    ),
    "faster on its own alone": (thrice(6, 1e-5, "timeout"), thrice(1, "timeout", 4), None, "b was 6.00 times as fast"),
    "more solved, but slower": (thrice(6, 1), thrice(1, "timeout"), "a", "b was 6.00 times as fast"),
    "no more solved": (thrice(1, "timeout"), thrice("timeout", 9), None, "1 of 2 instances, against 1"),
    "the rival is wrong": ([1, 2], [0.1, "wrong"], None, "b is wrong, so not ranked"),
}


@pytest.mark.parametrize(("a", "b", "winner", "words"), CASES.values(), ids=CASES)
def test_the_winner_in_words(a, b, winner, words):
    for table in ({"a": a, "b": b}, {"b": b, "a": a}):
        outcome = outcome_of(table)
        assert outcome.winner == winner
        assert words in outcome.sentence


def test_the_margin_is_over_the_rival_that_solved_most():
    table = {"a": thrice(0.1, 0.1, 1), "quick": thrice(0.2, 0.2, "timeout"), "steady": thrice(0.9, 0.9, 9)}
    assert outcome_of(table).margin == "9.00\N{MULTIPLICATION SIGN} steady"
    table = {backend: cells + thrice(1 if backend == "a" else "timeout") for backend, cells in table.items()}
    assert outcome_of(table).margin == "1 more solved than steady"


def test_a_winner_beats_every_rival():
    outcome = outcome_of({"a": thrice(1, 1), "b": thrice(1.3, 1.3), "noisy": [[0.5, 2, 3]] * 2})
    assert (outcome.winner, outcome.leaders) == (None, ["a", "noisy"])


@pytest.mark.parametrize("others", [["unsupported"], [0.01, "unsupported"]], ids=["one such", "two that share none"])
def test_a_narrow_backend_does_not_shrink_the_ranking(others):
    table = {"a": thrice(1, 1, 1, 1), "b": thrice(2, 2, 2, 2), "narrow": ["unsupported"] * 3 + thrice(0.1), "c": others}
    series = series_of(table)
    ranking = rank(series.rows, series.backends)
    assert (ranking.backends, len(ranking.rows)) == (["a", "b"], 4)
    outcome = win(series, series.backends)
    assert outcome.winner == "a"
    assert (
        "narrow attempted only 1 of 4 instances, so it is not ranked, but it beat a where both ran" in outcome.sentence
    )


def simulated(chance, speed_up, instances, repeats, noise, near):
    """Sizes that triple in time up to about `near` times the limit, on a machine that is shared.

    Each run varies by `noise`, one in twenty is slowed by up to 1.8 times, and the load drifts between repetitions.
    """
    hardest = near * LIMIT * chance.uniform(0.7, 1.3)
    table = {"a": [], "b": []}
    for size in range(instances):
        loads = [chance.lognormvariate(0, 0.1) for _ in range(repeats)]
        for backend, speed in (("a", speed_up), ("b", 1)):
            cell = []
            for load in loads:
                stall = chance.uniform(1, 1.8) if chance.random() < 0.05 else 1
                seconds = hardest / 3**size / speed * load * stall * math.exp(chance.gauss(0, noise))
                cell.append(seconds if seconds < LIMIT else "timeout")
                if seconds >= LIMIT:
                    break
            table[backend].append(cell)
    return table


def winners_of_1000(speed_up, instances, repeats, noise=0.15, near=1):
    chance = random.Random(f"{speed_up} {instances} {repeats}")
    tables = (simulated(chance, speed_up, instances, repeats, noise, near) for _ in range(1000))
    return Counter(outcome_of(table).winner for table in tables)


@pytest.mark.parametrize("design", [(5, 7), (3, 3), (3, 1), (1, 3, 0.3, 0.1)], ids=str)
@pytest.mark.slow
def test_twins_seldom_get_a_winner(design):
    assert winners_of_1000(1, *design)[None] >= 950


@pytest.mark.parametrize(("instances", "repeats", "least"), [(3, 7, 950), (4, 3, 950), (3, 3, 900)])
@pytest.mark.slow
def test_a_backend_half_as_fast_again_is_named(instances, repeats, least):
    winners = winners_of_1000(1.5, instances, repeats)
    assert winners["a"] >= least
    assert winners["b"] == 0


def test_backends_that_crashed_at_the_same_objective_are_not_called_close():
    results = Results()
    key = {"problem": "p", "instance": "1"}
    results.add(Case(**key, series="s", task="optimize"))
    reached = {"sense": "minimize", "objective": 3, "improvements": [[0.1, 3]]}
    for backend in "ab":
        results.add(Run(**key, backend=backend, timeout=LIMIT, status="error", **reached))
    [series] = summarise(results)
    assert win(series, series.backends).margin == "they all crashed"
