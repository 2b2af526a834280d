"""Joining results folders."""

import json
import shutil

import pytest

from experiments import load


@pytest.fixture
def measure(cpbench):
    def measure(folder, sizes, *more):
        backend = () if "-b" in more else ("-b", "sets")
        assert cpbench("compare", "queens", sizes, *backend, "--repeats", 2, "--out", folder, *more).code in (0, 1)
        return folder

    return measure


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


@pytest.mark.slow
def test_each_run_is_kept_once_and_backends_meet_across_folders(cpbench, measure):
    folders = [measure("a", "4..5"), measure("b", "5..6"), measure("c", "6", "-b", "scan")]
    for _ in range(2):  # merging again adds nothing
        outcome = cpbench("merge", *folders, "a", "--out", "whole")
        assert (outcome.code, "warning" in outcome.err) == (0, False)
        frame = load("whole")
        assert frame.groupby(["instance", "backend"]).size().to_dict() == {
            ("4", "sets"): 2,
            ("5", "sets"): 2,
            ("6", "scan"): 2,
            ("6", "sets"): 2,
        }
    assert set(frame[frame.instance == "6"]["verdict"]) == {"agree"}


def test_runs_that_contradict_each_other_are_both_kept(cpbench, measure, tmp_path):
    shutil.copytree(measure("a", "5"), "b")
    edit(tmp_path / "b/runs.jsonl", '"count": 10', '"count": 11')
    outcome = cpbench("merge", "a", "b", "--out", "whole", "--json")
    assert (outcome.code, outcome.record["verdict"]) == (1, "disagree")


@pytest.mark.parametrize(
    ("more", "words"),
    [
        (("--timeout", 7), ("different limits", "timeout is 5.0 in a, and 7.0 in b")),
        (("--task", "solve"), ("the task on queens 5 is count in a, and solve in b",)),
        (("-b", "mine=scan"), ("'mine' stands for 'sets' in a, and 'scan' in b",)),
    ],
)
@pytest.mark.slow
def test_a_conflict_is_refused_and_nothing_is_written(cpbench, measure, tmp_path, more, words):
    outcome = cpbench("merge", measure("a", "5", "-b", "mine=sets"), measure("b", "5", *more), "--out", "whole")
    assert outcome.is_refusal(*words)
    assert not (tmp_path / "whole").exists()


def test_two_instances_of_one_name_are_refused(cpbench, write):
    for folder, clause in (("a", "1 2"), ("b", "-1 2")):
        write("one.cnf", f"p cnf 2 1\n{clause} 0\n")
        assert cpbench("compare", "model", "one.cnf", "-b", "backtracking", "--repeats", 1, "--out", folder).code == 0
    assert cpbench("merge", "a", "b", "--out", "whole").is_refusal("one.cnf is one instance in a, and another in b")


def test_unlike_machines_are_warned_of(cpbench, measure, tmp_path):
    measure("a", "4")
    manifest = tmp_path / measure("b", "5") / "experiment.json"
    edit(manifest, json.loads(manifest.read_text())["conditions"][0]["processor"], "Another chip")
    outcome = cpbench("merge", "a", "b", "--out", "whole")
    assert outcome.code == 0
    assert "warning: the machines are unlike" in outcome.err
    assert "Another chip for others" in (tmp_path / "whole/report.md").read_text()


@pytest.mark.parametrize("stored", ["format-1/results", "format-2/formulations/results"])
@pytest.mark.slow
def test_a_folder_of_an_earlier_release_merges_whole(cpbench, root, stored):
    folder = root / "tests/stored" / stored
    cpbench("merge", folder, "--out", "whole")
    assert load("whole").equals(load(folder))


SUITE = """
    backends = ["backtracking"]
    repeats = 1

    [[instances]]
    problem = "model"
    input = ["a.cnf", "broken.cnf", "b.cnf"]

    [[instances]]
    problem = "queens"
    input = "4..7"

    [[instances]]
    problem = "queens"
    input = "5..6"
    task = "solve"
"""


@pytest.mark.slow
def test_the_parts_of_a_suite_add_up_to_the_whole(cpbench, write, tmp_path):
    write("suite.toml", SUITE)
    for name, text in {"a": "p cnf 1 0\n", "b": "p cnf 2 0\n", "broken": "p cnf 1 1\n"}.items():
        write(f"{name}.cnf", text)
    whole = cpbench("run", "suite.toml", "--out", "whole", "--json")
    parts = [cpbench("run", "suite.toml", "--part", f"{k}/3", "--out", k, "--json") for k in (1, 2, 3)]
    assert sorted(len(part.records) for part in parts) == [3, 3, 3]

    assert "2/3 is missing" in cpbench("merge", 3, 1, "--out", "some").err
    assert "2/3 is missing" in (tmp_path / "some/report.md").read_text()
    merged = cpbench("merge", 3, 2, 1, "--out", "joined", "--json")
    assert "missing" not in merged.err

    def answers(outcome):
        return [(record["instance"], record["count"], record["verdict"]) for record in outcome.records]

    assert answers(merged) == answers(whole)
    assert (merged.code, "broken.cnf was not built" in merged.err) == (0, True)
    before = (tmp_path / "joined/runs.jsonl").read_text()
    cpbench("run", "suite.toml", "--out", "joined")
    assert (tmp_path / "joined/runs.jsonl").read_text() == before


def test_a_part_may_be_empty_and_a_range_may_have_no_end(cpbench, write):
    head = 'backends = ["scan"]\nrepeats = 1\ntimeout = 0.1\n[[instances]]\nproblem = "queens"\n'
    write("one.toml", head + 'input = "4"')
    assert cpbench("run", "one.toml", "--part", "2/2", "--out", "empty", "--json")[:2] == (0, "")
    write("endless.toml", head + 'input = "4.."')
    records = cpbench("run", "endless.toml", "--part", "2/2", "--out", "odd", "--json").records
    assert [record["instance"] for record in records[:3]] == ["5", "7", "9"]
    assert cpbench("merge", "empty", "odd", "--out", "joined").code == 0


@pytest.mark.parametrize("part", ["0/2", "3/2", "2", "1/0", "a/b", ""])
def test_a_part_that_does_not_exist_is_refused(cpbench, part):
    assert cpbench("run", "coursework", f"--part={part}", "--out", "out").is_refusal("K from 1 to N")
