"""What release 1.1 stored must open in every later one. Never regenerate tests/stored."""

import json
import runpy
import shutil
from pathlib import Path

import pytest

from experiments import load
from experiments.storage.identity import fingerprint

COUNTS = {
    "shop.py:horizon=3,kind=all": 48,
    "shop.py:horizon=3,kind=hinted": 48,
    "all-interval:4": 4,
    "costas:4": 12,
    "langford:4": 2,
    "magic-square:3": 8,
    "plain.cnf": 10,
    "shown.cnf": 3,
    "steps.xml": 6,
    "pair.fzn": 6,
}
OPTIMA = {
    "golomb:3": 3,
    "golomb:4": 6,
    "knapsack:5": 138,
    "colouring:paw.col": 3,
    "job-shop:two.jobs": 5,
    "least.xml": 4,
}


@pytest.fixture(autouse=True)
def stored(root, tmp_path, monkeypatch):
    shutil.copytree(root / "tests/stored/format-2/release-1.1", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def same_minizinc(minizinc):
    if minizinc != (2, 6):
        pytest.skip("the stored models were compiled by MiniZinc 2.6")


def lines_of(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def runs_added(cpbench, suite, folder):
    journal = Path(folder, "runs.jsonl")
    before = journal.read_text()
    assert cpbench("run", suite, "--out", folder, "--allow-changes").code == 0
    assert journal.read_text().startswith(before)
    return lines_of(journal)[len(before.splitlines()) :]


def assert_resumes(cpbench, name, arguments, count):
    path = f"checkpoints/{name}.ckpt"
    header, *saved = lines_of(path)
    backend = name.partition("-")[0]
    record = cpbench("count", *arguments.split(), "-b", backend, "--checkpoint", path, "--json").record
    assert record["count"] == count
    assert 0 < record["statistics"]["resumed_shards"] == len(saved) < header["checkpoint"]["shards"]


def test_an_xcsp3_checkpoint_resumes_though_globals_are_no_longer_decomposed(cpbench):
    assert_resumes(cpbench, "bitset-tiles-xml", "model files/tiles.xml", 512)


def test_the_folder_opens_whole():
    runs = load("results")
    assert len(runs) == len(lines_of("results/runs.jsonl"))
    assert runs.groupby("instance")["count"].max()[list(COUNTS)].to_dict() == COUNTS
    assert runs.groupby("instance").objective.max().dropna().to_dict() == OPTIMA
    assert list(runs.query("status != 'complete' and task == 'count'").instance) == ["latin-square:9"]
    assert sorted(runs.query("task == 'solve'").parameter_tightness) == [0.2] * 4 + [0.4] * 4


@pytest.mark.parametrize(
    ("folder", "words"),
    [
        pytest.param("results", [*OPTIMA, "tightness", "steps.xml", "latin-square:9"], marks=pytest.mark.slow),
        ("outside", ["plain.cnf", "cadical"]),
        ("minizinc", ["row.mzn:three.dzn", "mixed.mzn", "best.mzn"]),
    ],
)
def test_a_folder_is_reported_on_without_its_inputs(cpbench, folder, words):
    shutil.rmtree("files")
    assert cpbench("report", folder).code == 0
    report = Path(folder, "report.md").read_text()
    assert [word for word in words if word not in report] == []


@pytest.mark.slow
def test_shipped_models_and_instance_files_are_known_again(cpbench):
    """An instance whose fingerprint had changed would be run again, under a new label."""
    Path("files/tiles.xml").unlink()  # the suite's pattern takes it in, but it has a folder of its own
    assert runs_added(cpbench, "suite.toml", "results") == []


def test_a_file_whose_globals_were_decomposed_is_known_again(cpbench):
    assert runs_added(cpbench, "tiles.toml", "tiles") == []


def test_a_folder_with_an_outside_program_makes_only_its_missing_run(cpbench, program):
    program("cadical")
    journal = Path("outside/runs.jsonl")
    kept = [line for line in journal.read_text().splitlines(keepends=True) if "cadical" in line]
    journal.write_text("".join(kept))
    [run] = runs_added(cpbench, "outside.toml", "outside")
    assert (run["instance"], run["backend"], run["found"]) == ("plain.cnf", "sat", 1)


def test_every_kind_of_constraint_keeps_its_fingerprint():
    problems = runpy.run_path("problems.py")["PROBLEMS"]
    stored = json.loads(Path("fingerprints.json").read_text())
    assert {name: fingerprint(problem) for name, problem in problems.items()} == stored


@pytest.mark.parametrize(
    ("name", "arguments", "count"),
    [
        ("compiled-queens", "queens 9", 352),
        ("compiled-tours", "knights-tour 5", 1728),
        ("halves", "queens 14", 365596),
        ("bitset-queens", "queens 5", 10),
        ("bitset-shop", "model shop.py --param horizon=3", 48),
        ("bitset-hinted", "model shop.py --param horizon=3 --param kind=hinted", 48),
        ("bitset-outputs", "model shop.py --param horizon=5 --param kind=outputs", 45),
        ("bitset-cnf", "model files/shown.cnf", 3),
        ("bitset-xml", "model files/steps.xml", 6),
        ("bitset-fzn", "model files/pair.fzn", 6),
    ],
)
def test_half_finished_checkpoints_resume(cpbench, name, arguments, count):
    assert_resumes(cpbench, name, arguments, count)


@pytest.mark.slow
@pytest.mark.usefixtures("same_minizinc")
class TestMiniZinc:
    """Release 1.1 ordered the outputs as the FlatZinc does, with arrays last. mixed.mzn declares its array first."""

    @pytest.mark.slow
    def test_only_a_model_whose_outputs_moved_is_run_again(self, cpbench):
        [run] = runs_added(cpbench, "minizinc.toml", "minizinc")
        assert (run["instance"], run["count"]) == ("mixed.mzn #2", 9)

    def test_a_checkpoint_resumes(self, cpbench):
        assert_resumes(cpbench, "bitset-row-mzn", "model files/row.mzn --data files/three.dzn", 3)

    def test_a_checkpoint_resumes_though_globals_are_no_longer_decomposed(self, cpbench):
        assert_resumes(cpbench, "bitset-tiles-mzn", "model files/tiles.mzn", 512)

    def test_a_checkpoint_resumes_though_the_outputs_moved(self, cpbench):
        assert_resumes(cpbench, "bitset-mixed-mzn", "model files/mixed.mzn", 9)
