import csv
import gc
import json
from pathlib import Path

import pytest

import experiments
from experiments.isolation.pool import Pool
from experiments.planning.backends import named_backends
from experiments.planning.plan import Group, Plan, Settings
from experiments.running.runner import Runner
from experiments.storage.store import Store
from solvers import Model, loading

PICK = "int: n; var 1..n: x; solve satisfy;"
MOST = "int: top; var 1..top: y; solve maximize y;"
ONE = "p cnf 1 1\n1 0\n"
QUICK = ("-b", "backtracking", "--repeats", 1)


def listed(*inputs, **flags):
    """The family and label of each instance, and the notes. Nothing is built."""
    items = list(loading.recipes("model", inputs, flags, Path()))
    places = [item.place(Model()) for item in items if not isinstance(item, str)]
    return [(place.folder, place.label) for place in places], [item for item in items if isinstance(item, str)]


def test_models_are_paired_with_the_data_in_and_below_their_folder(cpbench, write, program):
    program("minizinc")
    write("year/pick/model.mzn", 'include "lib/rules.mzn"; % include "other.mzn";\n' + PICK)
    write("year/pick/model.mzc.mzn", 'output ["CORRECT"];')
    write("year/pick/lib/rules.mzn", "predicate p(var int: x) = x > 0;")
    write("year/pick/10.dzn", "n = 10;")
    write("year/pick/9.dzn", "n = 9;")
    write("year/pick/data/j.json", '{"n": 2}')
    write("year/pick/metadata.json", '{"kind": "sat"}')
    write("year/pick/LICENSE", "free")
    write("year/most/model.mzn", MOST)
    write("year/most/9.dzn", "top = 9;")
    write("year/whole/a.mzn", "var bool: b; solve satisfy;")
    write("year/whole/empty.mzn", "")
    write("year/README.md", "notes")
    places, notes = listed("year")
    assert places == [
        ("most", "most/9.dzn"),
        ("pick", "pick/9.dzn"),
        ("pick", "pick/10.dzn"),
        ("pick", "pick/data/j.json"),
        ("whole", "a.mzn"),
    ]
    assert notes == ["year: left out, as no kind of model file: rules.mzn, metadata.json, model.mzc.mzn, empty.mzn"]
    assert listed("year/most", "year/whole")[0] == [("most", "model.mzn:9.dzn"), ("whole", "a.mzn")]


def test_subfolders_of_data_are_families_if_there_are_several(cpbench, write):
    write("p/m.mzn", PICK)
    write("p/easy/1.dzn", "n = 1;")
    assert listed("p")[0] == [("p", "m.mzn:easy/1.dzn")]
    write("p/hard/1.dzn", "n = 2;")
    assert listed("p")[0] == [("easy", "m.mzn:easy/1.dzn"), ("hard", "m.mzn:hard/1.dzn")]


@pytest.mark.slow
def test_minizinc_pairs_several_models_and_data_that_fits_none_is_a_row(cpbench, write, program):
    program("minizinc")
    write("p/pick.mzn", PICK)
    write("p/most.mzn", MOST)
    write("p/a.dzn", "n = 3;")
    write("p/b.dzn", "top = 4;")
    write("p/c.dzn", "n = [1, 2];")
    result = cpbench("compare", "model", "p", "--task", "best", *QUICK, "--json")
    found = [(row["instance"], row["runs"][0]["task"], row["best"]) for row in result.records]
    assert found == [("c.dzn", "solve", None), ("most.mzn:b.dzn", "optimize", 4), ("pick.mzn:a.dzn", "solve", None)]
    assert result.code == 2
    assert "fits none of most.mzn, pick.mzn" in result.records[0]["unbuilt"]


@pytest.mark.parametrize("data", [["d"], ["d/1.txt", "d/2.txt"], ["d/1.txt", "--data", "d/2.txt"]])
def test_data_takes_a_folder_or_several_files(cpbench, write, data):
    write("m.py", "import solvers\ndef model(data):\n m = solvers.Model()\n m.bool_var('b')\n return m")
    for name in ("1.txt", "2.txt", "LICENSE"):
        write(f"d/{name}", name)
    result = cpbench("count", "model", "--data", *data, "m.py", "-b", "backtracking", "--json")
    assert [record["instance"] for record in result.records] == ["m.py:1.txt", "m.py:2.txt"]


@pytest.mark.slow
def test_a_bad_instance_costs_one_row_and_is_tried_again(cpbench, write):
    write("set/a/1.cnf", "p cnf 1 1\nx 0\n")
    write("set/a/2.py", "while True: pass")
    write("set/b/3.cnf", ONE)
    command = ("compare", "model", "set", *QUICK, "--build-timeout", 1, "--out", "out")
    result = cpbench(*command)
    assert result.code == 2
    assert "2 instances could not be built" in " ".join(result.out.split())
    for text in (result.err, Path("out/report.md").read_text()):
        assert "1.cnf was not built: " in text
        assert "2.py was not built: building it took more than 1 s" in text
    rows = list(csv.DictReader(Path("out/runs.csv").read_text().splitlines()))
    assert [(row["family"], row["status"]) for row in rows] == [("a", "unsupported")] * 2 + [("b", "complete")]

    write("set/a/1.cnf", ONE)
    write("set/a/2.py", "import solvers\nmodel = solvers.Model()\nmodel.minimize(model.int_var('x', range(3)))")
    assert cpbench(*command, "--build-timeout", 30).code == 0
    frame = experiments.load("out")
    assert sorted(zip(frame.family, frame.instance, frame.status, strict=True)) == [
        ("a", "1.cnf", "complete"),
        ("a", "2.py", "complete"),
        ("b", "3.cnf", "complete"),
    ]
    assert json.loads(Path("out/experiment.json").read_text())["series"] == ["a", "b"]


@pytest.mark.slow
def test_a_file_that_changes_or_breaks_keeps_its_runs_apart(cpbench, write):
    write("set/1.cnf", ONE)
    write("set/2.cnf", ONE)
    write("s.toml", 'backends = ["backtracking"]\nrepeats = 1\n[[instances]]\nproblem = "model"\ninput = "set"')
    command = ("run", "s.toml", "--out", "out", "--json")
    assert cpbench(*command).code == 0
    runs = Path("out/runs.jsonl").read_text()
    write("set/2.cnf", "broken")
    result = cpbench(*command)
    assert (result.code, "2.cnf was not built" in result.err) == (2, True)
    write("set/2.cnf", "p cnf 2 1\n1 0\n")
    assert cpbench(*command).is_refusal("the instance model 2.cnf has changed")
    assert Path("out/runs.jsonl").read_text() == runs
    result = cpbench(*command, "--allow-changes")
    assert [(row["instance"], row["count"]) for row in result.records] == [("1.cnf", 1), ("2.cnf #2", 2)]


def test_one_bad_size_does_not_end_a_sweep(cpbench, write):
    write("m.py", "import solvers\ndef model(n):\n m = solvers.Model()\n m.int_var('x', range(6 // n))\n return m")
    result = cpbench("compare", "model", "m.py", "--size", "0..2", *QUICK, "--jobs", 2, "--json")
    assert (result.code, [row["count"] for row in result.records]) == (2, [None, 6, 3])


@pytest.mark.slow
def test_instances_are_built_as_they_are_reached_and_then_dropped(cpbench, write):
    source = "import pathlib, solvers\npathlib.Path(__file__ + '.built').touch()\nmodel = solvers.Model()\n"
    for number in range(4):
        write(f"set/{number}.py", source + "model.named('lazy')")
    group = Group([], named_backends(["backtracking"]))
    group.add_input("model", ["set"], {}, Path(), pytest.fail)
    built = []
    held = []
    with Pool() as pool:
        for _ in Runner(Plan("", [group], Settings(repeats=1), ""), Store(), pool).run():
            built.append(len(list(Path("set").glob("*.built"))))
            gc.collect()
            held.append(sum(type(one) is Model and one.label == "lazy" for one in gc.get_objects()))
    assert built == [1, 2, 3, 4]
    assert max(held) <= 2


@pytest.mark.slow
def test_native_backends_run_a_file_that_takes_us_too_long(cpbench, write, program):
    program("minizinc")
    write("set/m.mzn", MOST)
    write("set/3.dzn", "top = 3;")
    write("set/4.dzn", "top = 4;")
    command = ("compare", "model", "set", *QUICK, "-b", "minizinc:gecode", "--timeout", 30, "--out", "out", "--json")
    for limit in (0.001, 500):  # on the second visit, it keeps the form in which it was measured
        result = cpbench(*command, "--build-timeout", limit)
        ran = {run["backend"]: run["objective"] for run in result.records[1]["runs"]}
        assert (result.code, ran) == (2, {"backtracking": None, "minizinc:gecode": 4})
        assert "m.mzn:4.dzn was not built for backtracking: building it took more than 0.001 s" in result.err
    solved = cpbench("solve", "model", "set", "-b", "minizinc:gecode", "--build-timeout", 0.001, "--json")
    assert (solved.code, [record["objective"] for record in solved.records]) == (0, [3, 4])


def test_a_linked_subfolder_is_a_family_and_a_loop_is_listed_once(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("elsewhere/b.cnf", ONE)
    write("set/own/a.cnf", ONE)
    Path("set/linked").symlink_to("../elsewhere")
    Path("set/own/again").symlink_to("..")
    places, notes = listed("set")
    assert ([family for family, _ in places], notes) == (["linked", "own"], [])
