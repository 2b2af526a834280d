"""CP-SAT's own parameters, as options of cpsat."""

import pytest
from ortools.sat.sat_parameters_pb2 import SatParameters

from solvers import InputError, Model, Queens, Unsupported, get_solver
from solvers.backends.cpsat.parameters import ONLY_TO_OPTIMIZE, REFUSED
from solvers.backends.cpsat.search import solver_with


def test_parameters_are_typed_and_replace_our_own_choices():
    solver = get_solver(
        "cpsat:search_branching=portfolio_search,symmetry_level=1,random_seed=9,restart_algorithms=luby_restart+1"
    )
    assert solver.count(Queens(6)) == 4
    assert (solver.options["symmetry_level"], solver.options["seed"]) == (1, 9)
    given = solver_with(solver, {"symmetry_level": 0}, {}).parameters
    assert (given.symmetry_level, given.search_branching.name) == (1, "PORTFOLIO_SEARCH")
    assert len(given.restart_algorithms) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("linearisation_level=2", "did you mean 'linearization_level'"),
        ("linearization_level=two", "a whole number"),
        ("linearization_level=-1", "non-negative"),
        ("cut_level=9999999999", "32 bits"),
        ("use_lns=perhaps", "true, false"),
        ("search_branching=fixed", "fixed_search"),
        ("hint=true,search_branching=lp_search", "only one"),
        ("relative_gap_limit=0.1", "calls a solution optimal"),
        ("fill_tightened_domains_in_response=true", "leaves out solutions"),
        ("max_number_of_conflicts=5", "partial"),
    ],
)
def test_what_is_refused_at_once(options, message):
    with pytest.raises(InputError, match=message):
        get_solver(f"cpsat:{options}")


def test_the_parameters_that_we_name_exist():
    assert {*REFUSED, *ONLY_TO_OPTIMIZE} - {"workers"} <= set(SatParameters.DESCRIPTOR.fields_by_name)


def test_a_search_that_cannot_list_only_optimises():
    model = Model()
    model.maximize(model.int_var("x", range(5)) - model.int_var("y", range(5)))
    solver = get_solver("cpsat:interleave_search=true")
    assert solver.optimize(model).objective == 4
    with pytest.raises(Unsupported, match="can only optimise"):
        solver.count(Queens(6))


def test_the_guard_against_overflow_cannot_be_turned_off():
    model = Model()
    x, y = model.int_vars("x", 2, range(3))
    model.add((2**58 + 1) * x + (2**58 - 1) * y >= 2**58)
    assert get_solver("cpsat:cp_model_presolve=false").count(model) == 7
    with pytest.raises(Unsupported, match="needs cp_model_presolve=false"):
        get_solver("cpsat:cp_model_presolve=true").count(model)
