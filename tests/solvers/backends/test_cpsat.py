"""CP-SAT, above all on the models that it gets wrong if they are translated plainly."""

from solvers import Model, element, get_solver
from solvers.backends.backtracking import Backtracking
from solvers.backends.cpsat import CpSat
from solvers.backends.cpsat.search import FEW
from solvers.modelling import Regular


def test_cpsat_takes_an_inverse_whose_lists_share_variables():
    model = Model()
    domains = [(1, 2, 3), (0, 1, 2), (0, 1, 3), (0, 1, 2)]
    a, b, c, d = (model.int_var(name, values) for name, values in zip("abcd", domains, strict=True))
    model.inverse([a, b, c, d], [d, b, c, a])
    assert list(CpSat(tuned=False, seed=63).solutions(model)) == list(Backtracking().solutions(model))


def test_cpsat_keeps_the_solutions_of_a_product_past_32_bits():
    m = Model()
    x = m.int_var("x", [-1073341246, -357145867, 691909282, 1609426647])
    y = m.int_var("y", range(-(10**6), 10**6))
    m.add((y - 1 != -3) - y * (x - 1) <= -166623904694323, (y + 466544) // 2 == 0)
    assert CpSat().count(m) == 4
    m.minimize(x)
    assert CpSat().optimize(m).objective == -1073341246


def test_a_quotient_times_its_divisor_is_no_larger_than_the_dividend():
    m = Model()
    x = m.int_var("x", range(-(2**31) + 1, 2**31))
    m.add(x * x // x >= -1, x >= -2, x <= 1)
    assert CpSat().count(m) == 2


def test_cpsat_takes_an_element_whose_entries_depend_on_its_result_and_index():
    m = Model()
    x, y, z = m.int_vars("x", 3, range(3))
    moves = [(0, 1, 1), (1, 0, 0), (2, 0, 1), (0, 3, 0), (1, 3, 2), (0, 0, 1), (0, 1, 0), (1, 1, 0)]
    m.add(Regular([y, z], moves, 0, [1]), element([6 - 3 * x, 0, 6 - 3 * x, z + z], z) == x)
    assert CpSat().count(m) == Backtracking().count(m) == 1


def test_cpsat_goes_on_past_its_trial_count():
    model = Model()
    model.circuit([model.int_var(f"x{index}", range(8)) for index in range(8)])
    assert get_solver("cpsat").count(model) == 5040 > FEW
