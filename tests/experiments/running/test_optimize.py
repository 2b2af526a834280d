"""The task `optimize`, through the commands."""

import csv
import json

import pytest

from experiments import compare, load
from solvers import InputError, Model, Queens, get_solver

GOLOMB = """
    from itertools import combinations, pairwise
    from solvers import Model

    def model(n):
        m = Model()
        marks = m.int_vars("mark", n, range(n * n))
        m.add(marks[0] == 0, [a < b for a, b in pairwise(marks)])
        m.all_different(b - a for a, b in combinations(marks, 2))
        m.minimize(marks[-1])
        return m
    """
# The best is (5,), worth 5 when maximising and -5 when minimising. 7 is no value of x.
SMALL = """
    from solvers import Model

    model = Model()
    x = model.int_var("x", range(6))
    model.{}
    """
# Size 1 has an objective, size 2 has none, and size 3 has no solution.
MIXED = """
    from solvers import Model

    def model(n):
        m = Model()
        x = m.int_var("x", range(4))
        m.add(x > 9 if n == 3 else x > 0)
        if n != 2:
            m.maximize(2 * x)
        return m
    """
ONCE = ("--repeats", 1, "--timeout", 20)


@pytest.fixture(autouse=True)
def models(write):
    write("golomb.py", GOLOMB)
    write("up.py", SMALL.format("maximize(x)"))
    write("down.py", SMALL.format("minimize(-x)"))
    write("mixed.py", MIXED)


@pytest.fixture
def claim(write):
    """A backend whose optimising search is `body`. That may set `self.proved`, a bound on x."""

    def claim(name, body):
        text = f"""
            import time
            from solvers import Search, Solver

            class Planted(Solver):
                def supports(self, problem):
                    return True

                def prepare(self, problem):
                    return Search()

                def warm_up(self, problem):
                    pass

                def prepare_to_optimize(self, problem):
                    return Claims(1 if problem.sense == "maximize" else -1)

            class Claims(Search):
                proved = None

                def __init__(self, sign):
                    self.sign = sign

                def bound(self):
                    return self.proved and self.sign * self.proved

                def solutions(self):
                    {body}
            """
        return write(name, text).name

    return claim


def test_solve_proves_the_optimum(cpbench):
    result = cpbench("solve", "model", "golomb.py", "--size", 6, "--threads", 2, "--timeout", 60, "--json")
    record = result.record
    assert (result.code, record["status"], record["objective"], record["bound"]) == (0, "complete", 17, 17)
    assert (record["backend"], record["options"]["threads"]) == ("cpsat", 2)
    assert (record["count"], record["formulation"]) == (None, None)
    assert [solution[-1] for solution in record["solutions"]] == [17]
    moments, objectives = zip(*record["improvements"], strict=True)
    assert list(moments) == sorted(moments)
    assert list(objectives) == sorted(set(objectives), reverse=True)


def test_each_instance_gets_its_own_task(cpbench):
    arguments = ("model", "mixed.py", "--size", "1..3", "-b", "backtracking")
    records = cpbench("solve", *arguments, "--timeout", 20, "--json").records
    assert [(r["status"], r["count"], r["objective"], r["bound"], r["solutions"]) for r in records] == [
        ("complete", None, 6, 6, [[3]]),
        ("limit", None, None, None, [[1]]),
        ("complete", 0, None, None, []),
    ]
    records = cpbench("compare", *arguments, "-b", "sat", *ONCE, "--json").records
    assert [(r["verdict"], r["count"], r["objective"], r["runs"][0]["task"]) for r in records] == [
        ("agree", None, 6, "optimize"),
        ("agree", 3, None, "count"),
        ("agree", 0, None, "optimize"),
    ]


@pytest.mark.parametrize(
    ("arguments", "found"),
    [("count", 6), ("solve --all", 6), ("solve --limit 2", 2), ("solve --task solve", 1)],
)
def test_other_tasks_ignore_the_objective_and_say_so(cpbench, arguments, found):
    result = cpbench(*arguments.split(), "model", "up.py", "-b", "backtracking", "--timeout", 20, "--json")
    assert (result.record["found"], result.record["objective"]) == (found, None)
    assert result.err.count("the objective is ignored") == 1


def test_compare_and_trace_say_so_too(cpbench):
    result = cpbench("compare", "model", "up.py", "-b", "backtracking", "--task", "count", *ONCE, "--json")
    assert result.record["count"] == 6
    assert "the objective is ignored" in result.err
    assert "the objective is ignored" in cpbench("trace", "model", "up.py").err


def test_what_makes_no_sense_is_refused(cpbench, write):
    write("suite.toml", '[[instances]]\nproblem = "queens"\ninput = 4\ntask = "optimize"')
    for command in ("solve", "compare"):
        assert cpbench(command, "queens", 4, "--task", "optimize").is_refusal("queens 4 has no objective")
    assert cpbench("run", "suite.toml", "--out", "out").is_refusal("[[instances]] 1", "no objective")
    assert cpbench("solve", "model", "up.py", "--all", "--task", "optimize").is_refusal("--all")
    assert cpbench("solve", "model", "up.py", "--task", "count").is_refusal("cpbench count")
    with pytest.raises(InputError, match="no objective"):
        compare(Queens(4), "sets", task="optimize")


@pytest.mark.parametrize(
    ("ending", "limits", "status"),
    [
        ("time.sleep(60)", ("--timeout", 1), "timeout"),
        ("time.sleep(0.5); hoard = b'x' * 2**28; time.sleep(60)", ("--timeout", 30, "--memory", "200MB"), "memory"),
    ],
)
@pytest.mark.slow
def test_a_killed_run_keeps_its_best_and_its_latest_bound(cpbench, claim, ending, limits, status):
    backend = claim("slow.py", f"self.proved = 9; yield (1,); yield (4,); self.proved = 6; {ending}")
    solved = cpbench("solve", "model", "up.py", "-b", backend, *limits, "--json")
    compared = cpbench("compare", "model", "up.py", "-b", backend, *limits, "--json")
    assert (solved.code, compared.code) == (3, 0)
    for record in (solved.record, *compared.record["runs"]):
        assert (record["status"], record["objective"], record["bound"]) == (status, 4, 6)
        assert record["solutions"] == [[4]]
        assert [objective for _, objective in record["improvements"]] == [1, 4]
    assert (compared.record["objective"], compared.record["best"], compared.record["bound"]) == (None, 4, 6)


def test_a_best_so_far_is_not_shown_as_an_optimum(cpbench, claim):
    backend = claim("slow.py", "self.proved = 5; yield (4,); time.sleep(60)")
    shown = cpbench("solve", "model", "up.py", "-b", backend, "--timeout", 1).out
    assert shown.endswith("best 4, bound 5, gap 25.0%; no optimum is proved\n")


LIES = {
    "worse.py": ("yield (3,)", "claims the optimum"),
    "invalid.py": ("yield (3,); yield (7,)", "returns an invalid solution, (7,)"),
    "none.py": ("yield from ()", "claims no solution"),
    "bound.py": ("self.proved = 4; yield (2,); time.sleep(60)", "claims the bound"),
    "own.py": ("self.proved = 4; yield (5,)", "claims the bound"),
}


@pytest.mark.parametrize("model", ["up.py", "down.py"])
@pytest.mark.slow
def test_false_claims_are_refuted_by_a_backend_that_timed_out(cpbench, claim, model):
    honest = claim("honest.py", "yield (5,); time.sleep(60)")
    liars = [word for name, (body, _) in LIES.items() for word in ("-b", claim(name, body))]
    result = cpbench("compare", "model", model, "-b", honest, *liars, "--repeats", 1, "--timeout", 1, "--json")
    record = result.record
    assert (result.code, record["verdict"], record["objective"], abs(record["best"])) == (1, "disagree", None, 5)
    assert (record["wrong"], record["disputed"]) == (sorted(LIES), [])
    for name, (_, words) in LIES.items():
        assert any(finding.startswith(f"{name} {words}") for finding in record["findings"])
        assert f"{name} is wrong" in result.err


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("yield (7,)", "invalid solution"),
        ("yield 'best'", "invalid solution"),
        ("self.proved = 4; yield (5,)", "claimed the bound 4"),
        ("self.proved = 5.5; yield (5,)", "not a whole number"),
        ("yield (5,); yield (2,)", "after a better solution"),
    ],
)
def test_solve_catches_what_refutes_itself(cpbench, claim, body, words):
    result = cpbench("solve", "model", "up.py", "-b", claim("liar.py", body), "--timeout", 20)
    assert result.code == 1
    assert words in result.err
    assert "the optimum" not in result.out


@pytest.mark.slow
def test_checking_is_charged_to_neither_the_time_nor_the_limit(cpbench, claim):
    slow_rules = "import solvers; solvers.Model.violation = lambda *_: time.sleep(0.4)"
    backend = claim("checked.py", f"{slow_rules}; yield from [(x,) for x in range(6)]")
    [run] = cpbench("compare", "model", "up.py", "-b", backend, "--repeats", 1, "--timeout", 2, "--json").record["runs"]
    assert (run["status"], run["objective"]) == ("complete", 5)


@pytest.mark.slow
def test_hidden_values_travel_with_a_solution(cpbench, write):
    write(
        "hidden.py",
        """
        from solvers import Model

        model = Model()
        x = model.int_var("x", range(2))
        cost = model.int_var("cost", range(9))
        model.output([x])
        model.minimize(cost)
        """,
    )
    write(
        "lazy.py",
        """
        from solvers import Search, Solver

        class Lazy(Solver):
            def supports(self, problem):
                return True

            def prepare(self, problem):
                return Search()

            def prepare_to_optimize(self, problem):
                search = Search()
                search.solutions = lambda: iter([problem.decode((1, 4))])
                return search
        """,
    )
    record = cpbench("solve", "model", "hidden.py", "-b", "lazy.py", "--timeout", 20, "--json").record
    assert (record["objective"], record["solutions"]) == (4, [[1]])  # a search for hidden values would give 0
    record = cpbench("compare", "model", "hidden.py", "-b", "lazy.py", "-b", "auto", *ONCE, "--json").record
    assert (record["best"], record["wrong"]) == (0, ["lazy.py"])


def test_from_python():
    model = Model()
    x, y = model.int_vars("v", 2, range(5))
    model.add(x + y <= 6)
    model.output([x])
    model.maximize(2 * x + y)
    assert get_solver("auto").optimize(model) == (10, (4,))
    assert get_solver("auto").count(model) == 5
    frame = compare([model], ["sat", "python-constraint"], repeats=1, timeout=20)
    assert frame[["task", "verdict", "objective", "bound", "gap"]].values.tolist() == 2 * [
        ["optimize", "agree", 10, 10, 0]
    ]


@pytest.mark.slow
def test_the_report_and_diff_show_objective_bound_and_gap(cpbench, claim, tmp_path):
    for folder, best in (("old", 2), ("new", 4)):
        backend = claim("slow.py", f"self.proved = 5; yield ({best},); time.sleep(60)")
        arguments = ("compare", "model", "up.py", "-b", backend, "--repeats", 1, "--timeout", 1, "--out", folder)
        shown = cpbench(*arguments).out
    assert "best 4, not proved 5 25.0% unconfirmed" in " ".join(shown.split())
    for name in ("report.md", "report.html", "tables.tex"):
        assert "best 4, not proved" in (tmp_path / "new" / name).read_text()
    assert "objective (higher is better)" in next(tmp_path.glob("new/figures/*-objective-1.svg")).read_text()
    [row] = csv.DictReader((tmp_path / "new/runs.csv").read_text().splitlines())
    assert (row["objective"], row["bound"], row["gap"]) == ("4", "5", "0.25")

    changed = cpbench("diff", "old", "new")
    assert changed.code == 0
    assert "best 2, bound 5, gap 150% -> best 4, bound 5, gap 25.0%" in changed.out

    journals = [path.read_bytes() for path in sorted(tmp_path.glob("new/*.jsonl"))]
    assert cpbench(*arguments).out == shown
    assert [path.read_bytes() for path in sorted(tmp_path.glob("new/*.jsonl"))] == journals


@pytest.mark.slow
def test_diff_finds_a_changed_optimum(cpbench, claim):
    for folder, best in (("old", 5), ("new", 4)):
        cpbench("compare", "model", "up.py", "-b", claim("mine.py", f"yield ({best},)"), *ONCE, "--out", folder)
    result = cpbench("diff", "old", "new")
    assert result.code == 1
    assert "optimum 5 -> optimum 4" in result.out


@pytest.mark.parametrize("damage", [{"objective": "5"}, {"objective": None}, {"improvements": [3]}, {"sense": "up"}])
def test_a_damaged_run_is_named(root, tmp_path, damage):
    lines = (root / "tests/stored/format-2/results/runs.jsonl").read_text().splitlines()
    proved = next(run for run in map(json.loads, lines) if run["status"] == "complete" and run["objective"])
    (tmp_path / "runs.jsonl").write_text(json.dumps(proved | damage) + "\n")
    with pytest.raises(InputError, match=r"runs\.jsonl.*1"):
        load(tmp_path)
