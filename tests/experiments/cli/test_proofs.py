import json
from pathlib import Path

import pytest

FILES = ["certificate.json", "formula.cnf", "proof.drat"]
PIGEONS = """
    from itertools import combinations
    from solvers import Model
    from solvers.modelling.logic import And
    model = Model()
    apart = And(one != other for one, other in combinations(model.int_vars("pigeon", 20, range(19)), 2))
    door = model.bool_var("door")
    model.add((door == 0) & apart, name="closed")
    model.add(door == 1, name="open")
"""


def names_in(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def test_prove_and_verify(cpbench, write):
    write("out/notes.txt", "mine")
    assert cpbench("prove", "queens", 5, "--out", "out").out.startswith("queens 5: exactly 10 solutions")
    record = cpbench("prove", "model", "golomb", "--param", "n=4", "--out", "out", "--json").record
    assert (record["verified"], record["count"], record["objective"]) == (True, None, 6)
    assert names_in("out") == sorted([*FILES, "notes.txt"])
    result = cpbench("verify", "out", "--json")
    assert (result.code, result.record["verified"], result.record["objective"]) == (0, True, 6)

    Path("out/proof.drat").unlink()
    result = cpbench("verify", "out", "--json")
    assert (result.code, result.record["verified"], result.record["objective"]) == (1, False, None)
    assert result.record["reason"] == "proof.drat is missing"
    write("out/certificate.json", json.dumps({"format": 2}))
    assert cpbench("verify", "out").is_refusal("version 2 needs a newer cpbench")


def test_refusals(cpbench, write):
    write("mine/formula.cnf", "p cnf 1 1\n1 0\n")
    assert cpbench("prove", "queens", 4, "--out", "mine").is_refusal("formula.cnf is in the way")
    assert cpbench("prove", "queens", 4, "--out", "mine/formula.cnf/below").is_refusal("is not a folder")
    assert cpbench("prove", "queens", 4).is_refusal("--out")
    assert cpbench("prove", "queens", 6, "--distinct", "--out", "out").is_refusal("no formula has its count")
    assert cpbench("prove", "queens", "4..5", "--out", "out").is_refusal("one instance")
    assert cpbench("verify", "out").is_refusal("out is not a folder")
    assert cpbench("explain", "queens", 5000).is_refusal("the limit")
    assert (names_in("."), names_in("mine")) == (["mine"], ["formula.cnf"])


@pytest.mark.parametrize(("flag", "status"), [("--timeout=1", "timeout"), ("--memory=5MB", "memory")])
def test_a_limit_leaves_nothing(cpbench, flag, status):
    result = cpbench("prove", "model", "golomb", "--param", "n=13", "--out", "out", flag, "--json")
    assert (result.code, result.record["status"], result.record["verified"]) == (3, status, False)
    assert names_in(".") == []


def test_explain(cpbench, write):
    write(
        "rota.py",
        """
        from solvers import Model
        model = Model()
        x = model.int_vars("x", 4, range(3))
        for day in range(3):
            model.add(x[day] < x[day + 1])
        model.add(x[0] != 2, name="spare")
        """,
    )
    record = cpbench("explain", "model", "rota.py", "--json").record
    assert record["minimal"] is True
    assert [(part["name"], part["where"]) for part in record["conflict"]] == [(None, "rota.py:5")] * 3
    assert cpbench("explain", "queens", 4, "--json").record["conflict"] is None
    assert "The rules alone have none" in cpbench("explain", "queens", 3).out


@pytest.mark.slow
def test_explain_at_its_time_limit(cpbench, write):
    """The two plainly clash. To see that the first fails alone, a SAT solver needs exponential time."""
    write("hard.py", PIGEONS)
    result = cpbench("explain", "model", "hard.py", "--timeout", 8, "--json")
    assert (result.code, result.record["status"], result.record["minimal"]) == (3, "timeout", False)
    assert [part["name"] for part in result.record["conflict"]] == ["closed", "open"]


def test_solve_mentions_explain_once(cpbench):
    assert cpbench("solve", "queens", "2..4").err.count("cpbench explain") == 1
    assert "cpbench explain" in cpbench("solve", "sudoku", "11" + "." * 79).err
    assert cpbench("count", "queens", 3).err == cpbench("solve", "queens", 4).err == ""
