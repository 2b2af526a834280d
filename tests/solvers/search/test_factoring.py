"""Independent parts and free variables multiply a count."""

from typing import get_args

import pytest

from experiments.fuzzing.random_models import random_mirror, stated
from solvers import Model, get_solver
from solvers.flat import constraints
from solvers.flat.components import VARIABLE_FIELDS
from solvers.flat.constraints import Constraint, Reified


@pytest.mark.parametrize("name", ["backtracking", "python-constraint", "sat", "cpsat", "ortools-cp"])
def test_parts_multiply(name):
    model = Model()
    free = model.int_var("free", range(10**9))
    pairs = model.int_vars("x", (30, 2), range(3))
    model.add(one != other for one, other in pairs)
    solver = get_solver(name)
    assert [solver.count(model, limit) for limit in (None, 7, 10**12)] == [10**9 * 6**30, 7, 10**12]
    model.output(free, [one for one, _ in pairs[1:]])
    assert solver.count(model) == 10**9 * 3**29


def test_no_part_is_counted_out_if_a_larger_one_has_no_solution():
    model = Model()
    model.all_different(model.int_vars("many", 20, range(20)))
    model.all_different(model.int_vars("none", 30, range(29)))
    assert get_solver("sat").count(model) == 0


def test_a_free_variable_multiplies_the_count_of_any_model():
    for mirror in map(random_mirror, range(100)):
        if not mirror.is_wide:
            model = stated(mirror)
            outputs = model.outputs
            model.output(model.int_var("free", range(3)), outputs)
            assert get_solver("ortools-cp").count(model) == 3 * len(mirror.solutions), mirror


def test_every_kind_of_constraint_can_be_renumbered():
    assert {*VARIABLE_FIELDS, Reified} == {*get_args(Constraint), constraints.Predicate}
