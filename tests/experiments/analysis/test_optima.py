"""Verdicts and winners when optimising, from records."""

import pytest

from experiments.analysis.summary import summarise
from experiments.analysis.verdict import judge
from experiments.records import Case, Results, Run
from experiments.report.winners import win
from experiments.running.improvements import MOST_KEPT, Improvement, Log


def proved(objective, seconds=1.0):
    steps = [[seconds / 2, objective]]
    return {"status": "complete", "bound": objective, "solve_seconds": seconds, "improvements": steps}


def stopped(*improvements, bound=None):
    return {"status": "timeout", "bound": bound, "improvements": list(improvements)}


def results_of(*instances, published=None):
    """Each instance maps backends to how they ended, minimising under a limit of 10 s."""
    results = Results()
    for number, cells in enumerate(instances):
        names = {"problem": "model", "instance": str(number), "task": "optimize"}
        results.add(Case(**names, series="s", published_objective=published, published_in="A003022"))
        for backend, ending in cells.items():
            objective = ending["improvements"][-1][1] if ending["improvements"] else None
            for _ in range(5 if ending["status"] == "complete" else 1):
                results.add(Run(**names, **ending, backend=backend, sense="minimize", objective=objective, timeout=10))
    return results


@pytest.mark.parametrize(
    ("cells", "published", "verdict", "wrong"),
    [
        ({"a": proved(0), "b": proved(0)}, None, "agree", ""),
        ({"a": proved(5), "b": stopped([1, 5], bound=5)}, None, "unconfirmed", ""),
        ({"a": proved(6), "b": proved(6), "c": proved(5)}, None, "disagree", "ab"),
        ({"a": proved(5)}, 5, "agree", ""),
        ({"a": stopped([1, 5], bound=3)}, 5, "unconfirmed", ""),
        ({"a": proved(6)}, 5, "disagree", "a"),
        ({"a": stopped(bound=6)}, 5, "disagree", "a"),
        ({"a": proved(4)}, 5, "disagree", ""),
        ({"a": stopped([1, 4]), "b": proved(5)}, 5, "disagree", "b"),
    ],
)
def test_verdicts(cells, published, verdict, wrong):
    results = results_of(cells, published=published)
    judged = judge(results, *results.cases.values())
    assert (judged.verdict, judged.wrong, judged.disputed) == (verdict, set(wrong), set())


@pytest.mark.parametrize(
    ("instances", "winner", "words"),
    [
        ([{"a": proved(5), "b": stopped([0.1, 5])}], "a", "solved 1 of 1"),
        ([{"a": stopped([1, 9]), "b": stopped([2, 7])}], "b", "better objective on 1"),
        ([{"a": stopped(), "b": stopped([2, 7])}], "b", "better objective on 1"),
        ([{"a": stopped([1, 9]), "b": stopped([1, 9], [9.5, 8])}], None, "near the limit"),
        ([{"a": stopped([1, 9]), "b": stopped([2, 9])}], None, "too close"),
        ([{"a": stopped(), "b": stopped()}], None, "no ranked backend solved"),
        ([{"a": proved(5, 0.1), "b": proved(5, 2)}], "a", "times as fast"),
        # One proof outweighs two better objectives, and one better objective outweighs speed.
        ([{"a": proved(5), "b": stopped([1, 5])}, *2 * [{"a": stopped([1, 9]), "b": stopped([1, 7])}]], "a", "solved"),
        ([{"a": proved(5, 0.1), "b": proved(5, 2)}, {"a": stopped([1, 9]), "b": stopped([1, 7])}], "b", "objective"),
    ],
)
def test_winners(instances, winner, words):
    [series] = summarise(results_of(*instances))
    outcome = win(series, series.backends)
    assert outcome.winner == winner
    assert words in outcome.sentence


def test_a_long_history_is_thinned_but_keeps_its_ends():
    log = Log("maximize")
    for step in range(3 * MOST_KEPT):
        log.take(Improvement(step, step, (step,)))
    assert MOST_KEPT // 2 <= len(log.history) <= MOST_KEPT
    assert (log.history[0][1], log.history[-1][1], log.found) == (0, 3 * MOST_KEPT - 1, 3 * MOST_KEPT)
