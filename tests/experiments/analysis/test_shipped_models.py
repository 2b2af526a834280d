"""The shipped models in experiments: their parameters are stored, and published answers confirm them."""

import csv
import json

import pytest

from experiments import load
from experiments.analysis.published import published_about
from experiments.records import Case
from solvers import get_solver, loading


def instances(name, **flags):
    return list(loading.read("model", name, flags))


@pytest.mark.slow
def test_parameters_are_shown_and_stored(cpbench, tmp_path):
    model = ["model", "grid-colouring", "-b", "backtracking", "--json"]
    assert cpbench("count", *model, "--size", 2).record["parameters"] == {"n": 2, "colours": 3}
    assert cpbench("solve", *model, "--param", "n=2").record["parameters"] == {"n": 2, "colours": 3}
    assert cpbench("count", "queens", 4, "--json").record["parameters"] == {}

    expected = [{"n": 1, "colours": 3}, {"n": 2, "colours": 3}]
    rows = cpbench("compare", *model, "--param", "n=1..2", "--repeats", 1, "--out", "out").records
    assert [row["parameters"] for row in rows] == [row["runs"][0]["parameters"] for row in rows] == expected
    assert [(row["verdict"], row["published"]) for row in rows] == [("agree", 3), ("agree", 18)]
    frame = load(tmp_path / "out")
    assert (frame["parameters"].tolist(), frame["size"].tolist()) == (expected, [1, 2])
    with (tmp_path / "out/runs.csv").open() as sheet:
        assert [row["parameter_n"] for row in csv.DictReader(sheet)] == ["1", "2"]


@pytest.mark.parametrize(
    ("name", "largest"),
    [
        ("langford", 8),
        ("costas", 7),
        ("all-interval", 8),
        ("latin-square", 4),
        ("magic-square", 3),
        ("magic-sequence", 9),
        ("grid-colouring", 3),
    ],
)
def test_published_counts_are_those_of_the_models(name, largest):
    for instance in instances(name, size=f"1..{largest}"):
        assert published_about(instance).solutions == get_solver("sat").count(instance.problem), instance.label


@pytest.mark.parametrize(
    ("name", "parameters", "expected"),
    [
        ("langford", ["n=11"], (35_584, None, "A014552")),
        ("magic-square", ["n=4"], (7_040, None, "A006052")),
        ("grid-colouring", ["n=8"], (40_724_629_633_188, None, "A068253")),
        ("grid-colouring", ["n=2", "colours=4"], (None, None, None)),
        ("magic-square", ["n=6"], (None, None, None)),
        ("golomb", ["n=10"], (None, 55, "A003022")),
        ("golomb", ["n=1"], (None, None, None)),
        ("knapsack", ["n=4"], (None, None, None)),
    ],
)
def test_what_is_published(name, parameters, expected):
    [instance] = instances(name, param=parameters)
    assert published_about(instance) == expected


def test_a_published_count_catches_a_lone_backend_but_not_a_file_of_the_same_name(cpbench, write):
    nothing = """
        from solvers import Search, Solver

        class Nothing(Search):
            def solutions(self):
                yield from ()

        class Lazy(Solver):
            def supports(self, problem):
                return True

            def prepare(self, problem):
                return Nothing()
        """
    command = ["compare", "model", "costas", "--param", "n=4", "-b", write("lazy.py", nothing).name, "--repeats", 1]
    result = cpbench(*command)
    assert result.code == 1
    assert "12 in OEIS A008404" in result.out
    write("costas", "from solvers.library.costas import model")
    row = cpbench(*command, "--json").record
    assert (row["verdict"], row["published"]) == ("unconfirmed", None)


def test_a_published_optimum_is_stored(cpbench, tmp_path):
    cpbench("compare", "model", "golomb", "--size", 4, "-b", "backtracking", "--repeats", 1, "--out", "out")
    case = json.loads((tmp_path / "out/instances.jsonl").read_text())
    assert (case["published"], case["published_objective"], case["published_in"]) == (None, 6, "A003022")


def test_only_the_oeis_is_called_so():
    cases = [Case(problem="model", instance="", series="", published_in=source) for source in ("A003022", "JSPLIB")]
    assert [case.published_source for case in cases] == ["OEIS A003022", "JSPLIB"]


def test_public_instances_are_known_by_their_content(shared_data, write):
    folder = shared_data / "instances"
    answers = {entry.get("file"): entry["answer"] for entry in json.loads((folder / "answers.json").read_text())}
    for name, subfolder, source in [("colouring", "col", "npbench"), ("job-shop", "job-shop", "JSPLIB")]:
        paths = sorted((folder / subfolder).iterdir())
        assert paths
        for path in paths:
            *lines, last = path.read_text().strip().splitlines()
            respaced = write("renamed", "\r\n".join([*lines, last]).replace(" ", "  "))
            changed = write(path.name, "\n".join([*lines, "e 1 23" if name == "colouring" else last + "0"]))
            same, other = instances(name, data=[str(respaced), str(changed)])
            assert published_about(same) == (None, answers[f"{subfolder}/{path.name}"], source)
            assert published_about(other) == (None, None, None)
