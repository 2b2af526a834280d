"""Stating a Model, and what is then counted and drawn."""

import pickle
import warnings
from functools import reduce
from itertools import product

import numpy as np
import pytest

from solvers import InputError, Model, Sudoku, element, get_solver, implies, maximum, minimum
from solvers.modelling import AllDifferent

GENERAL = ["backtracking", "cpsat", "sat", "python-constraint"]


def pair(values=range(-3, 4)):
    model = Model()
    return model, model.int_var("x", values), model.int_var("y", values)


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda m, x: m.int_var("x", [1]), "already"),
        (lambda m, x: m.int_var("y", 5), "range or a list"),
        (lambda m, x: m.int_var("y", [1.5]), "whole number"),
        (lambda m, x: m.int_var("y", [2**40]), "at most"),
        (lambda m, x: m.all_different([x, "y"]), "not a variable"),
        (lambda m, x: m.all_different([x, Model().int_var("x", [1])]), "another model"),
        (lambda m, x: m.table([x], [(1, 2)]), "2 values for 1"),
        (lambda m, x: m.linear({x: 1}, "<", 1), "relation"),
        (lambda m, x: m.linear({x: 0.5}, "<=", 1), "whole number"),
        (lambda m, x: x + 0.5, "whole number"),
    ],
)
def test_misuse_is_named(misuse, cause):
    model = Model()
    with pytest.raises(InputError, match=cause):
        misuse(model, model.int_var("x", range(3)))


@pytest.mark.parametrize("backend", GENERAL)
@pytest.mark.parametrize(
    ("stated", "meant"),
    [
        (lambda x, y: x != y, lambda x, y: x != y),
        (lambda x, y: x // y == -1, lambda x, y: y != 0 and x // y == -1),
        (lambda x, y: x % y == -1, lambda x, y: y != 0 and x % y == -1),
        (lambda x, y: x // y != 1, lambda x, y: y != 0 and x // y != 1),
        (lambda x, y: ~(x // y == 1), lambda x, y: y == 0 or x // y != 1),
        (lambda x, y: (element([y, 2], x) == 2) | (y == 0), lambda x, y: x == 1 or (x, y) == (0, 2) or y == 0),
        (lambda x, y: (x > 0) + (y > 0) == 1, lambda x, y: (x > 0) != (y > 0)),
        (lambda x, y: 5 - abs(x) * y**2 > maximum(x, y), lambda x, y: 5 - abs(x) * y**2 > max(x, y)),
        (lambda x, y: implies(x == 1, ~AllDifferent([x, y, 0])), lambda x, y: x != 1 or y in (0, 1)),
        (lambda x, y: np.int64(2) * x <= np.int64(1) + y, lambda x, y: 2 * x <= 1 + y),
    ],
)
def test_conditions_mean_what_python_means(backend, stated, meant):
    model, x, y = pair()
    model.add(stated(x, y))
    assert sorted(get_solver(backend).solutions(model)) == [p for p in product(range(-3, 4), repeat=2) if meant(*p)]


@pytest.mark.parametrize("backend", ["backtracking", "cpsat", "sat"])
def test_the_example_of_the_contract(backend):
    m = Model()
    x, b, row = m.int_var("x", range(10**9)), m.bool_var("b"), m.int_vars("row", 8, range(8))
    m.add(x + 2 * row[0] <= 7, row[1] != row[2])
    m.add((row[0] < row[1]) | b, implies(b, x == 3))
    m.add(sum(v == 3 for v in row) == x)
    m.add(element(row, x) == abs(row[0] - row[1]) * row[2] % 5)
    m.all_different(row[i + 1] - row[i] for i in range(7))
    m.output(row)
    m.search(row, order="first-fail", values="min")
    m.minimize(maximum(row) - minimum(row))
    best = get_solver(backend).optimize(m)
    assert best.objective == max(best.solution) - min(best.solution) == 3
    assert m.is_solution(best.solution) and m.is_solution(list(best.solution))
    assert not m.is_solution([0] * 8)


@pytest.mark.parametrize("backend", GENERAL)
def test_a_count_is_over_the_outputs_however_many_ways_the_rest_can_go(backend):
    model, x, y = pair(range(3))
    model.add(x != y, sum(model.int_vars("hidden", 30, range(2))) >= x)
    model.output(y, x)
    assert get_solver(backend).count(model) == 6


@pytest.mark.parametrize("backend", GENERAL)
def test_killer_sudoku_on_the_model_of_sudoku(backend):
    model = Sudoku([[0] * 4] * 4).to_model()
    cells = model.variables
    model.add(cells[0] + cells[1] == 3, cells[2] < cells[3])
    assert get_solver(backend).count(model) == 24


def test_a_long_sum_is_flat():
    model = Model()
    flags = model.int_vars("flag", 20_000, range(2))
    short = sum(flags[:2])
    model.add(sum(flags) == 1, short + flags[2] == 0, short + flags[3] == 1)
    assert pickle.loads(pickle.dumps(model)).is_solution([0, 0, 0, 1] + [0] * 19_996)


def test_the_uses_of_a_term_in_release_1_keep_working_in_silence():
    model, x, y = pair()
    with warnings.catch_warnings(action="error"):
        assert y + 1 in [x, y, y + 1]
        assert x not in [y, x + 1, None, 3]
        assert [x, y].index(y) == 1
        assert len({x, x + 0, x + 1 - 1, y, model.variables[1]}) == 2
        assert {x + 1: 5}[1 + x] == 5
        assert [x, y] == [x, y] != [y, x]


@pytest.mark.parametrize(
    "slip",
    [
        lambda x, y: x == 1 or y == 1,
        lambda x, y: x != y and y != 0,
        lambda x, y: x and y,
        lambda x, y: not x,
        lambda x, y: x == y == 1,
    ],
)
def test_what_release_1_answered_is_warned_of(slip):
    _, x, y = pair()
    with pytest.warns(UserWarning, match="write &, | and ~") as caught:
        slip(x, y)
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("slip", "cause"),
    [
        (lambda m, x, y: 0 <= x <= 2, r"\(a <= x\) & \(x <= b\)"),
        (lambda m, x, y: max(x, y), "maximum and minimum"),
        (lambda m, x, y: x < 1 or y < 1, "write &"),
        (lambda m, x, y: x + y == 1 and x == 0, "write &"),
        (lambda m, x, y: not x < y, "write &"),
        (lambda m, x, y: m.add(x == 1 | y == 2), "not a condition"),
        (lambda m, x, y: m.add(x), "x is a number, not a condition"),
        (lambda m, x, y: m.add(x in (1, 2)), "a plain False"),
        (lambda m, x, y: m.add(all(v == v for v in (x, y))), "a plain True"),
        (lambda m, x, y: implies(True, x == 1), "a plain True"),
        (lambda m, x, y: x == (y in {1, 2}), "a plain False"),
        (lambda m, x, y: x == 1.5, "whole number, not 1.5"),
        (lambda m, x, y: x / 2, "write //"),
        (lambda m, x, y: x * 2**31 * (y * 2**31), "overflow"),
        (lambda m, x, y: m.minimize(x + pair()[1]), "another model"),
        (lambda m, x, y: (m.minimize(x), m.maximize(y)), "already has an objective"),
        (lambda m, x, y: m.output(x + y), "takes variables"),
        (lambda m, x, y: m.search([x], order="first-fial"), "did you mean 'first-fail'"),
        (lambda m, x, y: m.no_overlap([x, y], [1]), "2 starts and 1 durations"),
        (lambda m, x, y: m.regular([x], [(0, 1)], 0, [0]), "state, value, next state"),
        (lambda m, x, y: m.int_var("z", range(0, 10**9, 2)), "unless they are one range"),
        (lambda m, x, y: reduce(lambda e, _: abs(e - 1), range(500), x), "100 levels"),
        (lambda m, x, y: maximum([]), "at least one"),
        (lambda m, x, y: get_solver("cpsat").optimize(m), "no objective"),
    ],
)
def test_a_mistake_raises_and_names_what_to_write(slip, cause):
    with pytest.raises(InputError, match=cause):
        slip(*pair())


def test_arrays_are_drawn_as_lists():
    model = Model()
    model.int_vars("row", 2, range(9))
    model.int_var("n", range(9))
    assert model.draw((1, 2, 3)) == "row = [1, 2], n = 3"
    grid = model.int_vars("grid", (2, 2), range(99))
    model.output(grid)
    assert (grid[1][0].name, model.draw((1, 20, 3, 4))) == ("grid[1][0]", "grid =\n   1 20\n   3  4")


@pytest.mark.parametrize("inference", ["none", "forward", "mac"])
def test_trace_and_export_take_the_new_models(cpbench, write, inference):
    source = """
        from solvers import Model, maximum
        model = Model()
        x, y, z = model.int_vars("v", 3, range(3))
        model.add((x * y == 2) | (maximum(x, z) // 2 == 1), x + y + z != 4)
        model.output(x, y)
        """
    write("mine.py", source)
    steps = cpbench("trace", "model", "mine.py", "-b", f"backtracking:inference={inference}", "--json").record["steps"]
    assert all(step["reason"] for step in steps if step["kind"] == "reject")
    listed = sorted(step["solution"] for step in steps if step["kind"] == "solution")
    assert listed == [[0, 0], [0, 1], [1, 0], [1, 2], [2, 0], [2, 1], [2, 2]]
    assert "c p show 1 2 3 4 5 6 0" in cpbench("export", "model", "mine.py").out
