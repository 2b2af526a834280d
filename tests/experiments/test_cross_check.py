"""The cross-check can fail: each planted fault is caught and named."""

import json

import pytest

from experiments.analysis.published import published_count
from experiments.analysis.verdict import judge
from experiments.records import Audit, Case, Results, Run
from solvers import KnightsTour, Queens

FAULTS = {
    "loses one": ("del found[:1]", "is missing the solution [1, 3, 5, 0, 2, 4]"),
    "repeats one": ("found += found[:1]", "has a repeated solution, [1, 3, 5, 0, 2, 4]"),
    "adds an invalid one": ("found.append(tuple(range(n)))", "invalid solution, [0, 1, 2, 3, 4, 5]"),
    "right count, one invalid": ("found[-1] = tuple(range(n))", "share a diagonal"),
    "right count, one twice": ("found[-1] = found[0]", "repeated solution"),
    "returns nonsense": ("found[-1] = None", "invalid solution, None"),
}


@pytest.mark.parametrize(("body", "named"), FAULTS.values(), ids=FAULTS)
def test_a_planted_fault_is_caught_and_named(cpbench, plant, body, named):
    result = cpbench("compare", "queens", 6, "-b", "sets", "-b", plant("faulty.py", body), "--repeats", 1, "--json")
    assert (result.code, result.record["verdict"], result.record["count"]) == (1, "disagree", None)
    assert any(text.startswith("faulty.py") and named in text for text in result.record["findings"])
    assert not any(text.startswith("sets") for text in result.record["findings"])


def test_equal_counts_of_different_valid_sets(cpbench, plant):
    first, last = plant("first.py", "del found[0]"), plant("last.py", "del found[-1]")
    result = cpbench("compare", "queens", 7, "--block", "a1", "-b", first, "-b", last, "--repeats", 1)
    assert result.code == 1
    assert "first.py is missing the solution" in result.out
    assert "last.py is missing the solution" in result.out


def test_the_published_count_catches_a_lone_backend(cpbench, plant):
    result = cpbench("compare", "queens", 8, "-b", plant("faulty.py", "found.pop()"), "--repeats", 1)
    assert result.code == 1
    assert "91 from faulty.py; 92 in OEIS A000170" in result.out


def test_an_invalid_solution_is_never_printed(cpbench, plant):
    result = cpbench("solve", "queens", 5, "-b", plant("faulty.py", "found[0] = tuple(range(n))"))
    assert (result.code, result.out) == (1, "")
    assert "invalid solution" in result.err


def test_the_first_solution_is_checked_too(cpbench, plant):
    faulty = plant("faulty.py", "found[0] = tuple(range(n))")
    result = cpbench("compare", "queens", 5, "--task", "solve", "-b", "sets", "-b", faulty, "--repeats", 1)
    assert result.code == 1
    assert "faulty.py returns an invalid solution" in result.out


def judged(answers, published=None, task="count", audits=()):
    key, results = {"problem": "p", "instance": "i"}, Results()
    for backend, outcomes in answers.items():
        for outcome in outcomes if isinstance(outcomes, list) else [outcomes]:
            how = (
                {"status": outcome, "found": 1}
                if isinstance(outcome, str)
                else {"status": "complete", "count": outcome}
            )
            results.add(Run(**key, backend=backend, **how))
    for audit in audits:
        results.add(Audit(**key, status="listed", **audit))
    verdict = judge(results, Case(**key, series="s", published=published, task=task))
    return verdict.verdict, verdict.count, verdict.wrong


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (({"a": 4, "b": 4},), ("agree", 4, set())),
        (({"a": 0, "b": 0},), ("agree", 0, set())),
        (({"a": [4, 4]},), ("unconfirmed", 4, set())),
        (({"a": 4}, 4), ("agree", 4, set())),
        (({"a": 4, "b": "timeout", "c": "gave-up", "d": "memory"},), ("unconfirmed", 4, set())),
        (({"a": "timeout"}, 4), ("unconfirmed", None, set())),
        (({"a": 4, "b": 5},), ("disagree", None, {"a", "b"})),
        (({"a": 4, "b": 5, "c": 4},), ("disagree", None, {"b"})),
        (({"a": 4, "b": 5, "c": 4}, 5), ("disagree", None, {"a", "c"})),
        (({"a": 1}, 0), ("disagree", None, {"a"})),
        (({"a": [4, 5], "b": 4},), ("disagree", None, {"a"})),
        (({"a": "limit", "b": "limit"}, 92, "solve"), ("agree", None, set())),
        (({"a": "limit", "b": 0, "c": 0}, None, "solve"), ("disagree", None, {"b", "c"})),
        (({"a": 4, "b": 4}, None, "count", [{"backend": "a", "listed": 3}]), ("disagree", None, {"a"})),
        (
            ({"a": 4, "b": 4}, None, "count", [{"backend": name, "listed": 4, "digest": name} for name in "ab"]),
            ("disagree", None, {"a", "b"}),
        ),
    ],
)
def test_verdicts(arguments, expected):
    assert judged(*arguments) == expected


def test_published_counts_match_their_source(shared_data):
    sequences = json.loads((shared_data / "known-counts.json").read_text())["sequences"]
    sources = {
        "queens_all": (Queens, 1),
        "queens_fundamental": (lambda n: Queens(n, distinct=True), 1),
        "knight_paths_directed_nxn": (KnightsTour, 1),
        "knight_cycles_undirected_2nx2n": (lambda n: KnightsTour(2 * n, closed=True), 1),
        **{f"knight_paths_undirected_{k}xn": (lambda n, k=k: KnightsTour(k, n), 2) for k in (3, 4, 5, 6)},
        **{f"knight_cycles_undirected_{k}xn": (lambda n, k=k: KnightsTour(k, n, closed=True), 1) for k in (3, 6)},
        "knight_cycles_undirected_5x2n": (lambda n: KnightsTour(5, 2 * n, closed=True), 1),
    }
    for name, (make, factor) in sources.items():
        for n, count in sequences[name]["values"].items():
            ours = published_count(make(int(n)))
            assert ours[0] == factor * count if count else ours is None or ours[0] == 0


def test_no_solver_can_read_the_published_counts(root):
    for path in (root / "solvers").rglob("*.py"):
        assert "import experiments" not in path.read_text()
        assert "from experiments" not in path.read_text()
