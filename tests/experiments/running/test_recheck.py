"""Solutions of a MiniZinc model go back to MiniZinc, which catches a fault of its compiler."""

import pytest

import experiments

# The hidden gates are tied together, so the alarm never rings. MiniZinc 2.6.4 loses the tie, and lets it.
GATES = """
    var bool: inner; var bool: outer;
    var 0..1: alarm :: add_to_output;
    constraint inner - outer >= 0 /\\ inner - outer <= 0;
    constraint alarm = (inner /\\ not outer);
    solve maximize alarm;
"""
LAMP = """
    var bool: lamp; var bool: bell; var bool: fan;
    constraint lamp - bell >= 0 /\\ lamp - bell <= 0 /\\ lamp + fan >= 1;
    solve maximize lamp - fan;
"""
SOUND_LAMP = LAMP.replace("lamp - bell >= 0 /\\ lamp - bell <= 0", "lamp = bell")


@pytest.fixture
def gates(minizinc, write):
    if minizinc != (2, 6):
        pytest.skip("it needs a MiniZinc with this fault")
    return write("gates.mzn", GATES).name


@pytest.mark.parametrize("command", [["count"], ["solve"], ["solve", "--all"]], ids=" ".join)
def test_a_miscompiled_answer_is_withdrawn(gates, cpbench, command):
    outcome = cpbench(*command, "model", gates, "-b", "backtracking", "--json")
    assert outcome.code == 1
    assert (outcome.record["status"], outcome.record["count"], outcome.record["objective"]) == ("error", None, None)
    assert not outcome.record.get("solutions")
    assert "gates.mzn: MiniZinc 2.6" in outcome.err
    assert "alarm = 1" in outcome.err


@pytest.mark.parametrize("task", ["count", "optimize"])
def test_agreement_on_a_miscompiled_model_is_a_finding(gates, cpbench, tmp_path, task):
    backends = ["-b", "backtracking", "-b", "sat", "--repeats", 1]
    outcome = cpbench("compare", "model", gates, "--task", task, *backends, "--out", "out", "--json")
    record = outcome.record
    assert (outcome.code, record["verdict"], record["wrong"]) == (1, "disagree", [])
    assert [record[name] for name in ("count", "objective", "best", "bound")] == [None] * 4
    assert "miscompiles" in record["findings"][0]
    assert "miscompiles" in (tmp_path / "out/report.md").read_text()
    assert set(experiments.load(tmp_path / "out")["verdict"]) == {"disagree"}


@pytest.mark.parametrize(
    ("text", "field", "expected"),
    [
        ("var 0..5: x; var 0..5: y; constraint x + y <= 6; solve maximize (ub(y) + 1) * x + y;", "objective", 31),
        ('array[1..2] of var 1..3: x; include "rule.mzn";', "count", 6),
    ],
)
def test_a_model_that_asks_for_bounds_is_no_ground_for_an_accusation(program, cpbench, write, text, field, expected):
    program("minizinc")
    write("rule.mzn", "int: most = ub_array(x); constraint sum(x) <= most + 1;")
    command = "count" if field == "count" else "solve"
    outcome = cpbench(command, "model", write("bounds.mzn", text), "-b", "backtracking", "--json")
    assert (outcome.code, outcome.record[field]) == (0, expected)
    assert "could not check" in outcome.err
    assert "the model calls ub" in outcome.err


def test_an_undefined_expression_is_no_ground_for_an_accusation(program, cpbench, write):
    program("minizinc")
    text = """
        enum Piece = {Bishop, Empty};
        array[1..3, 1..3] of var Piece: x;
        constraint forall(d in 3..5)(count(r in 1..3)(x[r, d - r] != Empty) <= 1);
        solve maximize count(x, Bishop);
    """
    outcome = cpbench("solve", "model", write("bishops.mzn", text), "-b", "backtracking", "--json")
    assert (outcome.code, outcome.record["objective"]) == (0, 5)


def test_a_count_is_right_or_withdrawn(minizinc, cpbench, write):
    outcome = cpbench("count", "model", write("lamp.mzn", LAMP), "-b", "backtracking", "--json")
    assert (outcome.code, outcome.record["count"]) == ((1, None) if minizinc == (2, 6) else (0, 3))


@pytest.mark.slow
def test_a_model_that_is_compiled_rightly_passes(minizinc, cpbench, write, tmp_path):
    write("lamp.mzn", SOUND_LAMP)
    assert cpbench("count", "model", "lamp.mzn", "-b", "backtracking", "--json").record["count"] == 3
    flags = ["--repeats", 1, "--timeout", 120, "--out", "out", "--json"]
    outcome = cpbench("compare", "model", "lamp.mzn", "-b", "backtracking", *flags)
    assert (outcome.code, outcome.record["objective"]) == (0, 1)
    assert "MiniZinc was given back 1 solution of 1 instance" in (tmp_path / "out/report.md").read_text()
