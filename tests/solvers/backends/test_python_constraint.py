"""python-constraint tests a nested expression, and does not search through its parts."""

from itertools import product

from solvers import Model, element, get_solver, implies, minimum
from solvers.flat.flatten import flatten

SOLVER = get_solver("python-constraint")


def auxiliary_variables(model):
    flat = flatten(model, SOLVER.takes, optimize=True)
    return len(flat.domains) - flat.declared


def test_nested_constraints_need_no_auxiliary_variable():
    model = Model()
    domains = {"a": [0, 3, 4], "b": [0, 1, 3], "c": [-3, -1, 1, 2], "d": [-3, 1, 2, 4]}
    a, b, c, d = (model.int_var(name, values) for name, values in domains.items())
    model.add(element([a, -2, c], minimum(a, d) % 3) >= minimum(c, d) - 1)
    model.add(implies(element([a, -3, c], abs(c - a) % 3) >= b, abs(b - a) < (b == 3) + (b < 1) - 1))
    assert auxiliary_variables(model) == 0
    assert SOLVER.count(model) == 84


def test_a_long_sum_keeps_its_pruning_and_has_one_variable_for_each_nested_term():
    model = Model()
    numbers = model.int_vars("x", 30, range(4))
    model.add(sum(abs(number * number - 2) % 3 for number in numbers) == 60)  # only 0 and 2 add 2
    model.add(sum(numbers) <= 2)
    assert auxiliary_variables(model) == 30
    assert SOLVER.count(model) == 31


def test_an_objective_that_can_be_undefined():
    model = Model()
    x, y = model.int_vars("x", 2, range(-3, 4))
    model.add(x != y)
    model.minimize((x * x + 50) // abs(y * x))
    defined = [(one, other) for one, other in product(range(-3, 4), repeat=2) if one != other and one * other]
    assert SOLVER.optimize(model).objective == min((one * one + 50) // abs(other * one) for one, other in defined)
