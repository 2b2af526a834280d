"""Files written by any release must open in every later one. Never regenerate tests/stored."""

import json
import runpy
import shutil

import pytest

from experiments import load
from experiments.storage.identity import fingerprint


@pytest.fixture(autouse=True)
def stored(root, tmp_path):
    shutil.copytree(root / "tests/stored/format-1", tmp_path, dirs_exist_ok=True)


def test_the_folder_opens_whole(tmp_path):
    runs = load(tmp_path / "results")
    assert len(runs) == 27
    assert runs.groupby("instance")["count"].max().dropna().to_dict() == {
        "4": 2,
        "5": 10,
        "6 placed b6": 1,
        "puzzle:1": 12,
        "ab": 4,
        "pair.py:3": 6,
    }
    assert set(runs.status) == {"complete", "limit", "timeout", "unsupported"}


@pytest.mark.slow
def test_the_suite_still_names_the_stored_instances(cpbench, tmp_path):
    before = (tmp_path / "results/runs.jsonl").read_bytes()
    result = cpbench("run", "suite.toml", "--out", "results", "--allow-changes")
    assert result.code == 0
    assert (tmp_path / "results/runs.jsonl").read_bytes() == before
    assert "One solution of knights-tour 3x10 closed" in (tmp_path / "results/report.md").read_text()


def test_the_folder_can_be_added_to(cpbench, tmp_path):
    journal = tmp_path / "results/runs.jsonl"
    before = journal.read_text()
    result = cpbench("compare", "queens", 6, "-b", "sets", "--repeats", 1, "--out", "results", "--allow-changes")
    assert result.code == 0
    assert json.loads(journal.read_text().removeprefix(before))["format"] == 2
    assert len(load(tmp_path / "results")) == 28
    report = journal.with_name("report.md").read_text()
    assert "cpbench run suite.toml --out NEW_DIR\ncpbench compare queens 6" in report


@pytest.mark.parametrize(
    ("arguments", "count"),
    [
        ("queens 14 -b halves --checkpoint halves-14.ckpt", 365596),
        ("queens 15 --distinct -b halves --checkpoint halves-15-distinct.ckpt", 285053),
        ("queens 8 -b compiled --checkpoint compiled-8.ckpt", 92),
        ("knights-tour 5 -b compiled --checkpoint tours-5.ckpt", 1728),
        ("queens 16 -b compiled --checkpoint compiled-16.ckpt", 14772512),
        ("knights-tour 6 -b compiled --checkpoint tours-6.ckpt", 6637920),
        ("knights-tour 6 --closed -b compiled --checkpoint tours-6-closed.ckpt", 9862),
    ],
)
def test_half_finished_checkpoints_resume(cpbench, arguments, count):
    record = cpbench("count", *arguments.split(), "--json").record
    assert record["count"] == count
    assert 0 < record["statistics"]["resumed_shards"] < record["statistics"]["shards"]


def test_a_long_checkpoint_resumes_after_later_shards_were_added(cpbench, root, tmp_path):
    """Its other half takes half a minute to count, so all but 16 of those shards are stored too."""
    with (tmp_path / "halves-19.ckpt").open("a") as checkpoint:
        checkpoint.write((root / "tests/stored/halves-19-later-shards.jsonl").read_text())
    test_half_finished_checkpoints_resume(cpbench, "queens 19 -b halves --checkpoint halves-19.ckpt", 4968057848)


def test_a_folder_of_optimisations_opens_and_resumes(cpbench, root, tmp_path):
    folder = shutil.copytree(root / "tests/stored/format-2", tmp_path / "format-2") / "results"
    runs = load(folder).query("backend == 'backtracking'")
    assert list(runs.status) == ["complete", "complete", "complete", "timeout"]
    assert list(runs.objective.fillna(-1)) == [9, -1, -1, 96]
    assert list(runs["count"].fillna(-1)) == [-1, 0, 4, -1]
    before = (folder / "runs.jsonl").read_bytes()
    assert cpbench("run", "format-2/suite.toml", "--out", folder, "--allow-changes").code == 0
    assert (folder / "runs.jsonl").read_bytes() == before
    assert "not proved" in (folder / "report.md").read_text()


def test_a_folder_of_formulations_opens_and_gains_another(cpbench, root, tmp_path):
    folder = shutil.copytree(root / "tests/stored/format-2/formulations", tmp_path / "more") / "results"
    runs = load(folder).query("parameter_n == 3 and parameter_seed == 0")
    assert runs[["formulation", "count", "ranked"]].values.tolist() == [
        ["primal", 6, True],
        ["ordered", 3, True],
        ["none", 0, False],
    ]
    assert runs.formulation_blame.fillna("").tolist() == ["", "", "wrong"]

    before = (folder / "runs.jsonl").read_text()
    suite = folder.with_name("suite.toml")
    suite.write_text(suite.read_text().replace('"ordered", "none"', '"dual"'))
    result = cpbench("run", suite, "--out", folder, "--allow-changes", "--json")
    added = (folder / "runs.jsonl").read_text().removeprefix(before).splitlines()
    assert [json.loads(line)["formulation"] for line in added] == ["dual"] * 4
    assert (result.code, result.records[2]["wrong"]) == (1, [])
    assert {name: (one["count"], one["blame"]) for name, one in result.records[2]["formulations"].items()} == {
        "primal": (6, None),
        "ordered": (3, None),
        "none": (0, "wrong"),
        "dual": (6, None),
    }
    assert "The formulation none is wrong" in (folder / "report.md").read_text()


def test_every_problem_keeps_its_fingerprint(tmp_path):
    problems = runpy.run_path(tmp_path / "problems.py")["PROBLEMS"]
    stored = json.loads((tmp_path / "fingerprints.json").read_text())
    assert {name: fingerprint(problem) for name, problem in problems.items()} == stored


def test_a_checkpoint_of_a_model_resumes(cpbench, root, tmp_path):
    shutil.copy(root / "tests/stored/bitset-langford-8.jsonl", tmp_path / "count.jsonl")
    record = cpbench("count", "model", "langford", "--param", "n=8", "--checkpoint", "count.jsonl", "--json").record
    assert (record["backend"], record["count"], record["statistics"]["resumed_shards"]) == ("bitset", 300, 150)
