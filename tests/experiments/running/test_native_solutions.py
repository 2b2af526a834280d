"""Backends that run the user's own file: how their solutions are checked, also if we cannot read that file."""

import json

import pytest

from solvers.errors import BadAnswer
from solvers.formats.flatzinc.reader import MOST_SEARCHED
from solvers.loading.models import read_model, read_unread

NATIVE = "minizinc:gecode"
SHAPES = """
    enum Shift = {Off, Night, 'on call'}; enum Post = Ward(1..2) ++ Home(Shift);
    array[Shift, 0..0] of var Shift: s; var set of Shift: t; var set of 1..3: u;
    var opt 1..1: o; var Post: p; var bool: 'is late';
    constraint forall(i in Shift)(s[i, 0] = Night) /\\ card(t) = 2 /\\ card(u) = 3 /\\ p >= Home(Night);
"""
QUARTERS = "var 1..3: x; var 0.0..1.0: f; constraint f = x / 4;"
SETS = """
    var set of 1..3: s :: output_var; var 1..2: n;
    constraint set_card(s, n);
    solve maximize n;
"""


@pytest.fixture(autouse=True)
def programs(program):
    program("minizinc")
    program("fzn-gecode")


@pytest.fixture
def pretender(write):
    """A solver for MiniZinc that prints this text, whatever the model."""

    def pretender(name, text):
        executable = write(f"{name}.sh", f"#!/bin/sh\ncat <<'END'\n{text}\n----------\n==========\nEND\n")
        executable.chmod(0o755)
        facts = {"id": f"test.{name}", "name": name, "version": "1", "executable": str(executable)}
        path = write(f"{name}.msc", json.dumps(facts | {"stdFlags": ["-a", "-s"]}))
        return f"minizinc:{path}"

    return pretender


def compare(cpbench, file, *backends, task="count", more=()):
    flags = [word for backend in backends for word in ("-b", backend)]
    return cpbench("compare", "model", file, *flags, "--task", task, "--repeats", 1, "--json", *more)


@pytest.mark.slow
def test_a_native_backend_lists_the_same_solutions_as_ours(cpbench, write):
    write("a.mzn", SHAPES)
    native, ours = (
        cpbench("solve", "model", "a.mzn", "--all", "-b", backend, "--json").record["solutions"]
        for backend in (NATIVE, "backtracking")
    )
    assert len(native) == 3 * 2 * 2 * 2
    assert sorted(native) == sorted(ours)
    shown = cpbench("solve", "model", "a.mzn", "-b", NATIVE).out
    assert "Night" in shown
    assert "u = {1, 2, 3}" in shown


@pytest.mark.parametrize("printed", [{}, {"x": [1]}, {"x": [1, 2.5]}, {"x": 3}, {"x": [1, {"e": "Off"}]}])
def test_a_printed_solution_must_have_the_shape_of_the_outputs(write, printed):
    with pytest.raises(BadAnswer, match="value for x"):
        read_model(write("a.mzn", "array[1..2] of var 1..3: x;")).solution_from(printed)


def test_without_hidden_variables_a_printed_solution_is_evaluated(write):
    model = read_model(write("a.mzn", "var 1..3: x; var 1..3: y; constraint x < y; solve maximize y;"))
    assert model.violation(model.solution_from({"x": 1, "y": 3, "_objective": 3})) is None
    assert "objective is 2" in model.violation(model.solution_from({"x": 1, "y": 2, "_objective": 3}))
    assert model.violation(model.solution_from({"x": 2, "y": 2, "_objective": 2}))


@pytest.mark.parametrize(
    "task", ["optimize", *(pytest.param(task, marks=pytest.mark.slow) for task in ("solve", "count"))]
)
@pytest.mark.slow
def test_a_rejected_solution_is_the_fault_of_the_native_backend_alone(cpbench, write, pretender, task):
    write("a.mzn", "var 1..5: x; var 1..5: y; constraint x = 2 \\/ y = 2; constraint x + y < 7; solve maximize x;")
    liar = pretender("liar", "x = 5;\ny = 1;")
    outcome = compare(cpbench, "a.mzn", liar, "backtracking", task=task)
    assert (outcome.code, outcome.record["wrong"], outcome.record["disputed"]) == (1, [liar], [])
    assert outcome.record["best"] == (4 if task == "optimize" else None)
    assert "miscompiles" not in outcome.out
    alone = cpbench("solve", "model", "a.mzn", "-b", liar)
    assert (alone.code, alone.out) == (1, "")
    assert "MiniZinc rejects" in alone.err


@pytest.mark.slow
def test_a_native_backend_is_not_accused_of_differing_from_a_wrong_compilation(minizinc, cpbench, write, pretender):
    if minizinc != (2, 6):
        pytest.skip("it needs a MiniZinc with this fault")
    gates = "var bool: a; var bool: b; var 0..1: alarm :: add_to_output; constraint alarm = (a /\\ not b);"
    write("a.mzn", gates + "constraint a - b >= 0 /\\ a - b <= 0;")
    record = compare(cpbench, "a.mzn", pretender("right", "alarm = 0;"), "backtracking", "sat").record
    assert (record["verdict"], record["wrong"], record["disputed"]) == ("disagree", [], [])
    assert "miscompiles" in record["findings"][0]


@pytest.mark.slow
def test_a_model_with_floats_is_counted_and_the_report_says_what_was_not_checked(cpbench, write, tmp_path):
    outcome = compare(cpbench, write("a.mzn", QUARTERS), NATIVE, f"{NATIVE} -O2", more=["--out", "out"])
    assert (outcome.code, outcome.record["count"], outcome.record["compared"]) == (0, 3, "counts")
    assert "not checked" in outcome.err
    assert "not checked" in (tmp_path / "out/report.md").read_text()


def test_a_float_objective_is_optimised(cpbench, write):
    outcome = cpbench("solve", "model", write("a.mzn", QUARTERS + "solve maximize f;"), "-b", NATIVE, "--json")
    assert (outcome.code, outcome.record["objective"], outcome.record["solutions"]) == (0, 0.75, [[3, 0.75]])
    assert "not checked" in outcome.err


@pytest.mark.parametrize(("other", "verdict"), [("0.7499999", "agree"), ("0.9", "disagree")])
@pytest.mark.slow
def test_float_optima_are_compared_with_a_tolerance(cpbench, write, pretender, other, verdict):
    write("a.mzn", QUARTERS + "solve maximize f;")
    outcome = compare(cpbench, "a.mzn", NATIVE, pretender("near", f"x = 3;\nf = {other};"), task="optimize")
    assert (outcome.record["verdict"], outcome.record["wrong"]) == (verdict, [])
    assert "proves nothing" in outcome.err


@pytest.mark.parametrize("backend", ["gecode", "fzn:fzn-gecode", NATIVE])
@pytest.mark.slow
def test_flatzinc_with_sets_is_counted_and_optimised(cpbench, write, backend):
    write("a.fzn", SETS)
    assert cpbench("count", "model", "a.fzn", "-b", backend, "--json").record["count"] == 6
    outcome = cpbench("solve", "model", "a.fzn", "-b", backend, "--json")
    assert (outcome.code, outcome.record["objective"]) == (0, 2)
    assert len(outcome.record["solutions"][0][0]["set"]) == 2
    assert "not checked" in outcome.err


@pytest.mark.slow
def test_a_solvers_own_constraints_run_on_that_solver(cpbench, write, pretender):
    write("included.mzn", 'include "gecode.mzn"; array[1..2] of var 1..2: x; constraint x[1] != x[2];')
    outcome = cpbench("count", "model", "included.mzn", "-b", NATIVE, "--json")
    assert (outcome.code, outcome.record["count"]) == (0, 2)
    assert "cannot read it" in outcome.err
    write("declared.mzn", "predicate is_even(var int: x); var 1..3: x; constraint is_even(x);")
    outcome = cpbench("solve", "model", "declared.mzn", "-b", pretender("even", "x = 2;"))
    assert outcome.code == 0
    assert "x = 2" in outcome.out
    assert "is_even is not supported" in outcome.err
    assert "MiniZinc could not check" in outcome.err


@pytest.mark.parametrize(
    "command",
    [
        ["solve"],
        ["count", "-b", "cpsat"],
        ["count", "-b", "xcsp3:cat {file}"],
        ["compare", "-b", "sat"],
        ["export"],
        ["trace"],
        ["shrink", "-b", "sat", "-b", "gecode"],
    ],
    ids=" ".join,
)
def test_all_else_refuses_an_unread_file_with_the_reason(cpbench, write, command):
    outcome = cpbench(command[0], "model", write("a.fzn", SETS), *command[1:])
    assert outcome.code == 2
    assert "s is a set variable" in outcome.err


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.fzn", "var float: f;\nconstraint float_le(f, g);\nsolve satisfy;", "a.fzn:2: g is not declared"),
        ("a.fzn", "var float: f;\nconstraint float_le(f 1.0);\nsolve satisfy;", "a.fzn:2: expected"),
        ("a.fzn", "var float: f;", "no solve item"),
        ("a.mzn", "var float: f; int: n; constraint f = n;", "must be defined"),
        ("a.mzn", 'include "nowhere.mzn"; var 1..2: x;', "nowhere.mzn"),
    ],
)
def test_a_mistake_stays_an_error(cpbench, write, name, text, cause):
    outcome = cpbench("solve", "model", write(name, text), "-b", NATIVE)
    assert outcome.code == 2
    assert cause in outcome.err


def test_any_model_can_be_left_unread_and_is_known_by_its_content(write):
    def unread(name, size):
        model = write(name, "int: n; var 1..n: x; solve minimize x;")
        return read_unread(model, write("n.dzn", f"n = {size};"), "it is too large")

    problem = unread("a.mzn", 3)
    assert problem.sense == "minimize"
    assert problem.is_accepted(problem.solution_from({"x": 3}), objective=3)
    assert not problem.is_accepted(problem.solution_from({"x": 4}))
    assert problem.identity() == unread("b.mzn", 3).identity() != unread("a.mzn", 4).identity()


def test_a_check_past_32_bits_says_so(cpbench, write):
    write("a.mzn", "var 1..2: x :: add_to_output; var 5000000000..5000000003: y; constraint y mod 4 > x;")
    outcome = cpbench("solve", "model", "a.mzn", "-b", "backtracking")
    assert outcome.code == 0
    assert "past Gecode's 32 bits" in outcome.err


def test_the_hidden_variables_of_a_large_file_are_not_searched_for(cpbench, write):
    hidden = "".join(f"var 0..9: h{index} :: var_is_introduced;\n" for index in range(MOST_SEARCHED + 1))
    write("a.fzn", f"var 1..3: x :: output_var;\n{hidden}constraint int_le(h0, x);\nsolve maximize h0;")
    outcome = cpbench("solve", "model", "a.fzn", "-b", "fzn:fzn-gecode", "--json")
    assert (outcome.code, outcome.record["objective"], outcome.record["solutions"]) == (0, 3, [[3]])
    assert "neither the constraints nor the objective" in outcome.err
    assert "not checked in full" in compare(cpbench, "a.fzn", "fzn:fzn-gecode", task="optimize").err
