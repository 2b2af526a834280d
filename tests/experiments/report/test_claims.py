"""What real experiments say of themselves: the blame, the labels and the small print."""

import csv
import json
import shlex
from xml.etree import ElementTree

import pytest

from experiments import compare, load
from solvers import Model, Queens, Sudoku


def test_a_wrong_backend_is_honoured_nowhere(cpbench, write, tmp_path):
    write("quick.py", "def solve(n): return {7: 40, 8: 91, 9: 352}.get(n, 0)")
    result = cpbench("compare", "queens", "7..9", "-b", "sets", "-b", "quick.py", "--out", "out")
    out = tmp_path / "out"
    report = (out / "report.md").read_text()
    assert result.out.startswith("quick.py is wrong on queens 8.")
    assert result.out.count("(wrong elsewhere)") == 2
    assert report.splitlines()[2].startswith("**quick.py is wrong on queens 8.")
    assert "| queens | sets | quick.py is wrong |" in report

    lines = [line.split(" | ") for line in report.splitlines() if "s (wrong" in line]
    assert [("**" in sets, "**" in quick) for _, sets, quick in lines] == [(True, False)] * 3
    assert (out / "tables/queens-times.tex").read_text().count("textbf") == 3
    legend = set(ElementTree.parse(out / "figures/queens-times.svg").getroot().itertext())
    assert {"quick.py (wrong)", "wrong or disputed answer"} <= legend

    frame = load(out)
    assert set(frame[~frame.ranked].backend) == {"quick.py"}
    runs = csv.DictReader((out / "runs.csv").read_text().splitlines())
    assert {(run["instance"], run["backend"], run["blame"]) for run in runs if run["blame"]} == {
        ("8", "quick.py", "wrong")
    }


def m(k):
    model = Model()
    model.int_var("x", range(k))
    return model


@pytest.mark.parametrize(("task", "found"), [("count", [1, 2, 2, 4]), ("solve", [1, 1, 1, 1])])
def test_each_problem_gets_its_own_rows_in_order(task, found):
    frame = compare([m(1), m(2), m(2), m(4)], ["sat"], task=task, repeats=1, jobs=2)
    assert list(frame.instance) == ["model", "model #2", "model #3", "model #4"]
    assert list(frame.found) == found


@pytest.mark.slow
def test_labels_hold_across_kinds_tasks_and_visits(tmp_path):
    problems = [Queens(5), Sudoku([[0] * 4] * 4), Queens(4), Queens(5)]
    for task, tag in [("solve", ""), ("count", " (count)"), ("solve", ""), ("count", " (count)")]:
        frame = compare(problems, ["backtracking"], task=task, repeats=1, out=tmp_path)
        assert list(frame.instance) == [label + tag for label in ("5", problems[1].label, "4", "5 #2")]
    assert len(load(tmp_path)) == 8


@pytest.mark.slow
def test_the_small_print(cpbench, write, tmp_path):
    write("stuck.py", "def solve(n):\n    while n > 6: pass\n    return 0")
    first = cpbench("compare", "queens", "7..9", "-b", "stuck.py", "--timeout", 0.3, "--out", "out")
    second = cpbench("compare", "knights-tour", "3x4", "-b", "sat", "--timeout", 0.3, "--out=out")
    report = (tmp_path / "out/report.md").read_text()
    assert first.code == second.code == 0
    assert report.startswith("# queens 7..9; knights-tour 3x4\n")
    assert "5 runs, each in a process" in report
    assert "skipped 1 further run" in report
    assert "one run each" not in report
    assert "| sat | engine=pycosat, amo=pairwise" in report
    assert "sat (engine=pycosat, amo=pairwise" in second.out

    for command in (line for line in report.splitlines() if line.startswith("cpbench ")):
        cpbench(*shlex.split(command)[1:])
    again = map(json.loads, (tmp_path / "NEW_DIR/runs.jsonl").read_text().splitlines())
    assert [run["instance"] for run in again] == list(load(tmp_path / "out").instance)


@pytest.mark.slow
def test_general_backends_are_never_listed_as_specialised(cpbench, write, tmp_path):
    suite = """
        repeats = 1
        [[instances]]
        problem = "queens"
        input = "4..5"
        backends = ["backtracking:order=static|mrv", "sets"]
        [[instances]]
        problem = "queens"
        input = 6
        backends = ["backtracking"]
        """
    cpbench("run", write("suite.toml", suite), "--out", "out")
    tables = {path.stem: path.read_text() for path in (tmp_path / "out/tables").iterdir()}
    assert tables["ranking"].count("backtracking:") == 2
    assert "backtracking &" not in tables["ranking"]
    assert "backtracking &" in tables["scores"]
    assert "backtracking" not in tables["specialised-backends"]


def test_the_long_log_of_a_crash_is_folded(cpbench, write, tmp_path):
    write("noisy.py", "def solve(n): raise ValueError('a line\\n' * 30)")
    cpbench("compare", "queens", "4", "-b", "sets", "-b", "noisy.py", "--repeats", 1, "--out", "out")
    assert "What it printed" in (tmp_path / "out/report.html").read_text()
