"""The cross-check can fail: each planted fault is caught and named."""

import json

import pytest

from experiments import compare
from experiments.analysis.published import published_count
from experiments.analysis.verdict import judge
from experiments.records import Audit, Case, Results, Run
from solvers import KnightsTour, Model, Queens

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
    assert "? disagree" in " ".join(result.out.split())
    result = cpbench("compare", "queens", 7, "-b", first, "-b", "sets", "--repeats", 1)
    assert "7 40 disagree" in " ".join(result.out.split())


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


def verdict_on(answers, published=None, task="count", audits=()):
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
    return judge(results, Case(**key, series="s", published=published, task=task))


def judged(*arguments):
    verdict = verdict_on(*arguments)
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
        (({"a": 4, "b": 5, "c": 4},), ("disagree", None, {"b"})),
        (({"a": 4, "b": 5, "c": 4}, 5), ("disagree", None, {"a", "c"})),
        (({"a": 1}, 0), ("disagree", None, {"a"})),
        (({"a": [4, 5], "b": 4},), ("disagree", None, {"a"})),
        (({"a": "limit", "b": "limit"}, 92, "solve"), ("agree", None, set())),
        (({"a": "limit", "b": 0, "c": 0}, None, "solve"), ("disagree", None, {"b", "c"})),
        (({"a": 4, "b": 4}, None, "count", [{"backend": "a", "listed": 3}]), ("disagree", None, {"a"})),
    ],
)
def test_verdicts(arguments, expected):
    assert judged(*arguments) == expected


@pytest.mark.parametrize(
    ("answers", "audits", "wrong", "disputed"),
    [
        ({"a": 4, "b": 5}, [], "", "a b"),
        ({"a": 4, "b": 4, "c": 5, "d": 6}, [], "", "a b c d"),
        ({"a": 4, "b": 4}, [{"backend": name, "listed": 4, "digest": name} for name in "ab"], "", "a b"),
        ({"a": 4, "b": 0, "c": 0}, [{"backend": "a", "listed": 4}], "b c", ""),
        ({"a": 4, "b": 5}, [{"backend": "a", "listed": 4}], "", "a b"),  # nothing shows that there is no fifth
        ({"a": 900, "b": 50}, [{"backend": "a", "checked": 51}], "b", ""),
        ({"a": 900, "b": 50}, [{"backend": "a", "checked": 50}], "", "a b"),
        ({"a": 50, "b": 50}, [{"backend": "a", "checked": 51}], "a b", ""),
        ({"sat": 4, "sat:amo=binary": 4, "Sat:amo=product #3": 4, "b": 5}, [], "", None),
        ({"m.py:k=1": 4, "m.py:k=2": 4, "b": 5}, [], "", None),
        ({"m.py:k=1": 4, "m.py:k=2": 4, "m.py:k=3": 4, "b": 5, "c": 5}, [], "m.py:k=1 m.py:k=2 m.py:k=3", ""),
        ({"m.py:One": 4, "m.py:Two:k=1": 4, "b": 5}, [], "b", ""),
        ({"cmd:x=1": 4, "cmd:x=2": 4, "b": 5}, [], "b", ""),
    ],
)
def test_wrong_needs_evidence(answers, audits, wrong, disputed):
    verdict = verdict_on(answers, audits=audits)
    assert (verdict.verdict, verdict.wrong) == ("disagree", set(wrong.split()))
    assert verdict.disputed == set(answers if disputed is None else disputed.split())


@pytest.mark.parametrize(
    ("answers", "published", "audits", "count"),
    [
        ({"a": 4, "b": 5, "c": 4}, None, [], 4),
        ({"a": 0, "b": 5, "c": 0}, None, [], 0),
        ({"a": 4, "b": 5}, 5, [], 5),
        ({"a": 4}, 5, [], None),
        ({"a": 4, "b": 5}, None, [], None),
        ({"a": 4, "b": 0}, None, [{"backend": "a", "listed": 4}], None),
        ({"sat": 4, "sat:amo=binary": 4, "b": 0}, None, [{"backend": "sat", "listed": 4}], None),
        ({"a": 4, "b": 4}, None, [{"backend": name, "listed": 4, "digest": name} for name in "ab"], None),
    ],
)
def test_a_count_is_upheld_against_a_wrong_backend_by_two_sources(answers, published, audits, count):
    verdict = verdict_on(answers, published, audits=audits)
    assert (verdict.verdict, verdict.upheld and verdict.upheld.count) == ("disagree", count)


def test_options_of_one_backend_do_not_confirm_each_other(cpbench):
    command = ["compare", "queens", 5, "-b", "sat:amo=pairwise|binary", "--repeats", 1]
    assert "every answer came from" not in cpbench(*command).out  # the published count is one
    result = cpbench(*command, "--block", "a1")
    assert "On 1 instance, every answer came from one backend with different options" in result.out
    assert "confirmed by" not in result.out


def test_valid_solutions_refute_a_lower_count(cpbench, plant):
    zero = plant("zero.py", "found.clear()")
    result = cpbench("compare", "queens", "6..7", "--block", "a1", "-b", "sets", "-b", zero, "--repeats", 1, "--json")
    assert [(record["wrong"], record["disputed"]) for record in result.records] == [([zero], [])] * 2
    assert result.err.startswith("zero.py is wrong on queens 6")


LISTER = """
import itertools, time
from solvers import Search, Solver

class Lister(Solver):
    def supports(self, problem):
        return True

    def prepare(self, problem):
        return Listing()

class Listing(Search):
    def count(self, limit=None):
        return {count}

    def solutions(self):
        yield from {solutions}
        {then}
"""


@pytest.mark.parametrize(
    ("all_different", "count", "solutions", "then", "wrong", "words"),
    [
        (True, 6**6, "itertools.product(range(6), repeat=6)", "pass", "lister.py", "invalid solution"),
        (False, 5, "itertools.product(range(6), repeat=6)", "pass", "lister.py", "20,001 distinct valid"),
        (True, 2, "itertools.islice(itertools.permutations(range(6)), 3)", "time.sleep(99)", "lister.py", "gave 3"),
    ],
    ids=["invalid in a long listing", "more than it counts", "a listing that is killed"],
)
def test_a_partial_listing_is_checked(write, monkeypatch, all_different, count, solutions, then, wrong, words):
    monkeypatch.chdir(write("lister.py", LISTER.format(count=count, solutions=solutions, then=then)).parent)
    model = Model()
    variables = [model.int_var(name, range(6)) for name in "abcdef"]
    if all_different:
        model.all_different(variables)
    rivals = ["sat"] if count > 720 else []
    if "sleep" in then:
        monkeypatch.setattr("experiments.running.audit.LEAST_AUDIT_SECONDS", 0)
    with pytest.warns(UserWarning, match="model") as caught:
        frame = compare(model, [*rivals, "lister.py"], repeats=1, timeout=0.5 if "sleep" in then else 10)
    assert frame.dropna(subset="blame")[["backend", "blame"]].to_numpy().tolist() == [[wrong, "wrong"]]
    assert any(words in str(warning.message) for warning in caught)


@pytest.mark.slow
def test_a_listing_that_every_count_says_is_too_long_is_only_sampled(cpbench, write, tmp_path):
    slowly = "(time.sleep(0.02) or one for one in itertools.product(range(6), repeat=6))"
    write("lister.py", LISTER.format(count=6**6, solutions=slowly, then="pass"))
    write("free.py", "from solvers import Model\nmodel = Model()\nmodel.int_vars('x', 6, range(6))")
    assert cpbench("compare", "model", "free.py", "-b", "lister.py", "--repeats", 1, "--out", "out").code == 0
    audit = json.loads((tmp_path / "out/audits.jsonl").read_text())
    assert (audit["status"], audit["message"]) == ("skipped", "more than 20,000 solutions")
    assert 1 < audit["checked"] < 60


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
