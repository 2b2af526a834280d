"""Named backends, placeholders, choices of values, and what a run records of them."""

import csv
import json
import shlex

import pytest

import experiments
from experiments.planning.backends import named_backends
from solvers import InputError, Queens, get_solver

UNSATISFIABLE = "s UNSATISFIABLE"


def runs_in(folder):
    return [json.loads(line) for line in (folder / "runs.jsonl").read_text().splitlines() if '"backend"' in line]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("mine = sat:amo=binary", {"mine": "sat:amo=binary"}),
        ("s=sat:amo=binary|product", {"s(amo binary)": "sat:amo=binary", "s(amo product)": "sat:amo=product"}),
        ("fzn:x --lbd={2|4}", {"fzn:x --lbd=2": "fzn:x --lbd=2", "fzn:x --lbd=4": "fzn:x --lbd=4"}),
        (
            "m=fzn:x --lbd={2|4} {-r {seed}|}",
            {
                "m(lbd 2, -r {seed})": "fzn:x --lbd=2 -r {seed}",
                "m(lbd 2)": "fzn:x --lbd=2",
                "m(lbd 4, -r {seed})": "fzn:x --lbd=4 -r {seed}",
                "m(lbd 4)": "fzn:x --lbd=4",
            },
        ),
        ("m=fzn:x -a --lbd {2|4}", {"m(lbd 2)": "fzn:x -a --lbd 2", "m(lbd 4)": "fzn:x -a --lbd 4"}),
        ("m=cmd:sh -c '{ a | b; } | c ${d|e} {n}|f'", {"m": "cmd:sh -c '{ a | b; } | c ${d|e} {n}|f'"}),
    ],
)
def test_labels_and_what_they_stand_for(given, expected):
    assert {backend.label: backend.written for backend in named_backends([given])} == expected


def test_a_file_with_an_equals_sign_is_still_a_file(write, tmp_path):
    write("n=8.py", "def count(n): return 0")
    [backend] = named_backends(["n=8.py"], tmp_path)
    assert (backend.label, backend.file) == ("n=8.py", tmp_path / "n=8.py")


@pytest.mark.parametrize("given", [["a=sets", "a=scan"], ["sets", "sets=scan"], ["=sets"], ["a="]])
def test_bad_names_are_refused(given):
    with pytest.raises(InputError, match=r"is given to both|NAME=SPEC"):
        named_backends(given)


def test_one_backend_cannot_be_several(cpbench):
    outcome = cpbench("count", "queens", 4, "-b", "fzn:true {a|b}")
    assert outcome.code == 2
    assert "use compare" in outcome.err


def test_names_are_shown_share_a_vote_and_keep_their_meaning(cpbench, tmp_path):
    common = ("compare", "queens", 4, "--repeats", 1, "--out", "out")
    assert cpbench(*common, "-b", "one=backtracking", "-b", "two=backtracking:order=mrv").code == 0
    assert {run["backend"] for run in runs_in(tmp_path / "out")} == {"one", "two"}
    assert "A name for backtracking:order=mrv" in (tmp_path / "out/report.md").read_text()
    refused = cpbench(*common, "-b", "one=sets", "--allow-changes")
    assert refused.code == 2
    assert "'one' stands for 'backtracking'" in refused.err


@pytest.mark.slow
def test_a_run_records_only_what_its_program_was_given(cpbench, script, tmp_path):
    solver = script(UNSATISFIABLE, after=f'echo "$@" >> {tmp_path}/told')
    told = f"told=dimacs:{solver} {{seed}} {{threads}} {{timeout}} {{file}}"
    backends = ("-b", told, "-b", f"untold=dimacs:{solver} {{file}}", "-b", "own=cpsat:seed=1")
    settings = ("--repeats", 2, "--seed", 7, "--threads", 2, "--timeout", 30)
    assert cpbench("compare", "queens", 3, *backends, *settings, "--out", "out").code == 0
    recorded = {(run["backend"], run["seed"], run["threads"]) for run in runs_in(tmp_path / "out")}
    assert recorded == {("told", 7, 2), ("told", 8, 2), ("untold", None, None), ("own", 1, 2)}
    assert {"7 2 30", "8 2 30"} <= {line.rpartition(" ")[0] for line in (tmp_path / "told").read_text().splitlines()}
    assert "No seed was given to untold." in (tmp_path / "out/report.md").read_text()


def test_a_command_with_no_limit_gets_a_long_one(cpbench, script, tmp_path):
    solver = script("2", after=f'echo "$@" > {tmp_path}/told')
    assert cpbench("count", "queens", 4, "--seed", 3, "-b", f"cmd:{solver} {{n}} {{seed}} {{timeout}}").code == 0
    assert (tmp_path / "told").read_text() == "4 3 1000000\n"


def test_every_statistic_is_a_column_and_text_stays_text(script, tmp_path):
    printed = '%%%mzn-stat: peakDepth=7\n%%%mzn-stat: method="=a b"\n%%%mzn-stat-end\n=====UNSATISFIABLE====='
    frame = experiments.compare([Queens(3)], [f"m=fzn:{script(printed)}"], repeats=1, out=tmp_path / "out")
    assert (frame.backend[0], frame.statistic_peak_depth[0], frame.statistic_method[0]) == ("m", 7, "=a b")
    [row] = csv.DictReader((tmp_path / "out/runs.csv").read_text().splitlines())
    assert (row["statistic_peak_depth"], row["statistic_method"], row["seed"]) == ("7", "'=a b", "")


@pytest.mark.parametrize(
    ("protocol", "printed", "expected"),
    [
        ("dimacs", "c Learned clauses : 12 (3 per second)", {"learned_clauses": 12}),
        ("dimacs", "c o maximum-resident-set-size: 4.5 MB", {"maximum_resident_set_size": 4.5}),
        ("dimacs", "c mode: very stable", {"mode": "very stable"}),
        ("xcsp3", "d WRONG DECISIONS 1,250", {"wrong_decisions": 1250}),
        ("xcsp3", "d CPU 1.250\nd ratio 0.125", {"cpu": 1.25, "ratio": 0.125}),
        ("xcsp3", "d peakDepth 4\nd HEURISTIC dom/wdeg", {"peak_depth": 4, "heuristic": "dom/wdeg"}),
    ],
)
def test_the_statistics_of_each_protocol(script, protocol, printed, expected):
    solver = script(f"{printed}\n{UNSATISFIABLE}")
    search = get_solver(f"{protocol}:{solver} {{file}}").prepare(Queens(3))
    assert search.count() == 0
    assert expected.items() <= search.statistics.items()


def test_a_suggested_shrink_names_the_backends_by_their_specs(cpbench, script, write):
    spec = f"dimacs:{script(UNSATISFIABLE)} {{file}}"
    write("or.cnf", "p cnf 2 1\n1 2 0\n")
    outcome = cpbench("compare", "model", "or.cnf", "-b", f"a={spec}", "-b", "b=backtracking", "--repeats", 1)
    assert shlex.join(["-b", spec, "-b", "backtracking"]) in " ".join(outcome.out.split())


def test_the_free_search_of_gecode_depends_on_its_seed(program):
    program("fzn-gecode")
    nodes = set()
    for seed in range(3):
        search = get_solver(f"gecode:hint=false,seed={seed}").prepare(Queens(7))
        assert search.count() == 40
        assert not search.statistics.get("hint_followed")
        nodes.add(search.statistics["nodes"])
    assert len(nodes) > 1


@pytest.mark.slow
def test_named_backends_have_their_teaching_tables(cpbench, tmp_path):
    specs = ["slow=scan", "quick=sets", "plain=backtracking:inference=none", "clever=backtracking"]
    flags = [word for spec in specs for word in ("-b", spec)]
    assert cpbench("compare", "queens", "4..5", *flags, "--repeats", 1, "--out", "out").code == 0
    report = (tmp_path / "out/report.md").read_text()
    assert "Checks, scan" in report
    assert "What each heuristic saves" in report


@pytest.mark.slow
def test_the_report_of_a_program_lists_its_seeds(cpbench, program, write, tmp_path):
    program("fzn-gecode")
    text = """var 1..3: x :: output_var; var 1..3: y :: output_var; constraint int_lt(x, y);
        solve :: int_search([x, y], input_order, indomain_min, complete) satisfy;"""
    flags = ["-b", "gecode", "--seed", 4, "--repeats", 3, "--out", "out"]
    assert cpbench("compare", "model", write("less.fzn", text), *flags).code == 0
    report = (tmp_path / "out/report.md").read_text()
    assert "the seeds 4 to 6" in report
    assert "For the others" not in report
    counters = report.partition("Hint followed")[2]
    assert "| yes |" in " ".join(counters.split())
