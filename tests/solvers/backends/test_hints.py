"""Search hints change no answer, and a run says which parts of one it lost."""

import json
from typing import get_args

import pytest

from experiments.storage.identity import fingerprint
from solvers import InputError, Model, get_solver
from solvers.formats.flatzinc.reader import model_of
from solvers.formats.flatzinc.writer import write as write_flatzinc
from solvers.formats.instance import Source
from solvers.losses import losses_in
from solvers.modelling import AllDifferent
from solvers.modelling.hints import Order, Schedule, Values

FOLLOWERS = ["backtracking", "bitset", "ortools-cp", "choco", "cpsat:hint=true", "gecode"]
PIGEONS = """
var {1,3,5}: a :: output_var; var {1,3,5}: b :: output_var; var {1,3,5}: c :: output_var;
var {1,3,5}: d :: output_var; var 1..9: e :: output_var;
constraint all_different_int([a,b,c,d,e]) :: domain;
solve :: int_search([a,b,c,d,e],dom_w_deg,indomain_reverse_split,complete) :: restart_luby(2) satisfy;
"""


def queens(n, order="dom-w-deg", values="random"):
    model = Model()
    rows = model.int_vars("row", n, range(n))
    for slope in (-1, 0, 1):
        model.add(AllDifferent(row + slope * column for column, row in enumerate(rows)))
    model.search(rows, order, values)
    return model


@pytest.mark.parametrize("spec", FOLLOWERS)
@pytest.mark.parametrize(
    "schedule", ["luby", *(pytest.param(name, marks=pytest.mark.slow) for name in ("linear", "geometric"))]
)
def test_restarts_neither_repeat_nor_lose_solutions(spec, schedule, solver_for):
    model = queens(6)
    model.restart(schedule, 1)
    model.maximize(model.variables[0])
    solver = solver_for(spec)
    search = solver.prepare(model)
    assert search.count() == 4
    assert search.statistics["hint_followed"] is False
    assert any(f"restart_{schedule} was dropped" in loss for loss in losses_in(search.statistics))
    assert sorted(solution[0] for solution in solver.solutions(model)) == [1, 2, 3, 4]
    assert solver.optimize(model).objective == 4


def test_a_users_file_is_counted_without_its_restarts(program):
    text = "".join(f"{line}\n" for line in write_flatzinc(queens(6))).replace(
        "satisfy", ":: restart_constant(1) satisfy"
    )
    model = model_of(text.encode(), Source("flatzinc", text.encode()))
    assert get_solver(f"fzn:{program('fzn-gecode')}").count(model) == 4


@pytest.mark.parametrize("spec", ["backtracking", "bitset", "ortools-cp", "choco"])
def test_the_middle_value_and_the_largest_domain_come_first(spec, solver_for):
    model = Model()
    x = model.int_var("x", range(3, 6))
    y = model.int_var("y", range(9))
    model.add(x != y)
    model.search([x, y], "anti-first-fail", "middle")
    search = solver_for(spec).prepare(model)
    assert next(search.solutions())[1] == 4
    assert (search.statistics["hint_followed"], losses_in(search.statistics)) == (True, [])


def test_gecode_restarts_and_propagates_as_asked(solver_for):
    search = solver_for("gecode").prepare(model_of(PIGEONS.encode()))
    assert list(search.solutions()) == []
    assert (search.statistics["nodes"], search.statistics["hint_followed"]) == (0, True)
    model = queens(3)
    model.restart("luby", 1)
    search = solver_for("gecode").prepare(model)
    assert list(search.solutions()) == []
    assert search.statistics["restarts"] > 0


def test_gecode_reads_a_plain_all_different_as_it_would_itself(solver_for):
    model = model_of(PIGEONS.replace("{1,3,5}", "1..3").replace(" :: domain", "").encode())
    for spec, needs_search in (("gecode", False), ("gecode:propagation=value", True)):
        search = solver_for(spec).prepare(model)
        assert list(search.solutions()) == []
        assert (search.statistics["nodes"] > 0) == needs_search


@pytest.mark.parametrize("schedule", get_args(Schedule))
def test_every_hint_passes_through_flatzinc(schedule):
    model = Model()
    x, y, z = model.int_vars("x", 3, range(5))
    model.add(x + y == 2 * z, propagation="bounds")
    for order in get_args(Order):
        for values in get_args(Values):
            model.search([x], order, values)
    model.restart(schedule, 7)
    again = model_of("\n".join(write_flatzinc(model)).encode())
    assert [hint[1:] for hint in again.hints] == [hint[1:] for hint in model.hints]
    assert (again.restarts, again.propagation, again.hint_losses) == (model.restarts, {0: "bounds"}, [])


def test_a_file_keeps_the_fingerprint_of_its_nearest_basic_hint():
    basic = PIGEONS.replace(" :: domain", "").replace(" :: restart_luby(2)", "")
    basic = basic.replace("dom_w_deg,indomain_reverse_split", "first_fail,indomain_max")
    assert fingerprint(model_of(PIGEONS.encode())) == fingerprint(model_of(basic.encode()))


def test_bad_hints_are_refused():
    model = Model()
    with pytest.raises(InputError, match="restart schedule"):
        model.restart("lubi", 1)
    with pytest.raises(InputError, match="scale of restarts"):
        model.restart("luby", 0)
    with pytest.raises(InputError, match="base of restarts"):
        model.restart("geometric", 5, 1.0)
    with pytest.raises(InputError, match="propagation strength"):
        model.add(model.bool_var("flag"), propagation="arc")
    assert model.constraints == ()


@pytest.mark.slow
def test_losses_are_stored_and_shown(cpbench, write, tmp_path):
    path = write("pigeons.fzn", PIGEONS.replace("satisfy", ":: warm_start([a],[1]) satisfy"))
    losses = [
        "the annotation warm_start was dropped",
        "dom_w_deg was replaced by first_fail",
        "indomain_reverse_split was replaced by indomain_max",
        "restart_luby was dropped",
        "domain propagation of all_different was dropped",
    ]
    answer = json.loads(cpbench("count", "model", path, "-b", "backtracking", "--json").out)
    assert (answer["losses"], answer["statistics"]["hint_followed"]) == (losses, False)
    assert not any("dropped" in name for name in answer["statistics"])
    assert "; ".join(losses) in cpbench("solve", "model", path, "-b", "backtracking").err
    compared = cpbench("compare", "model", path, "-b", "backtracking", "--repeats", "1", "--out", tmp_path / "out")
    assert "For backtracking, the annotation warm_start was dropped;" in compared.out
    assert "restart_luby was dropped" in (tmp_path / "out" / "report.html").read_text()


def test_a_run_names_the_globals_that_minizinc_decomposed(minizinc, cpbench, write):
    text = 'include "nvalue.mzn"; include "alldifferent.mzn"; array[1..3] of var 1..3: x;'
    path = write("few.mzn", text + "constraint nvalue(2, x) /\\ alldifferent([x[1], x[2]]);")
    answer = json.loads(cpbench("count", "model", path, "-b", "backtracking", "--json").out)
    assert (answer["count"], answer["losses"]) == (12, ["MiniZinc decomposed nvalue"])
