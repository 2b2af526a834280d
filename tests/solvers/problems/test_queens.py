import signal
import sys
import time
from itertools import pairwise, permutations

import numpy as np
import pytest

from solvers import InputError, Model, Queens, get_solver


@pytest.mark.parametrize(
    ("board", "reason"),
    [
        ((0, 1, 3, 2), "diagonal"),
        ((1, 3, 2, 0), "diagonal"),
        ((1, 3, 1, 2), "column"),
        ((2, 4, 1, 3), "off the board"),
        ((1, -1, 0, 2), "off the board"),
        ((1, 3, 0), "4 whole numbers"),
        ((1.0, 3, 0, 2), "whole numbers"),
        ((True, 3, 0, 2), "whole numbers"),
        ("1302", "whole numbers"),
        (None, "whole numbers"),
    ],
)
def test_the_rules_name_the_fault(board, reason):
    assert reason in Queens(4).violation(board)


def test_the_rules_alone_give_the_known_counts():
    boards = list(permutations(range(7)))
    assert sum(map(Queens(7).is_solution, boards)) == 40
    assert sum(map(Queens(7, distinct=True).is_solution, boards)) == 6
    assert sum(map(Queens(7, placed=[(0, 0)]).is_solution, boards)) == 4
    assert sum(map(Queens(7, blocked=[(0, 0)]).is_solution, boards)) == 36
    assert Queens(4).is_solution(np.array([1, 3, 0, 2]))


def test_problems_are_immutable_values():
    assert Queens(8, placed=["b4"]) == Queens(8, placed=[(4, 1)])
    assert len({Queens(8), Queens(8), Queens(8, distinct=True)}) == 2
    with pytest.raises(AttributeError):
        Queens(8).n = 9


@pytest.mark.parametrize(
    "arguments", [(-1,), (2.5,), ("8",), (True,), (4, ["e1"]), (4, [(0, -1)]), (4, ["a1"], (), True)]
)
def test_bad_boards_are_refused(arguments):
    with pytest.raises(InputError):
        Queens(*arguments)


@pytest.mark.parametrize("backend", ["scan", "sets", "bitmask", "backtracking:order=static,inference=none"])
def test_eight_queens_places_2056(backend):
    search = get_solver(backend).prepare(Queens(8))
    assert search.count() == 92
    assert search.statistics["nodes"] == search.statistics["backtracks"] == 2056


@pytest.mark.parametrize("threads", [1, 3])
def test_symmetry_weights(threads):
    solver = get_solver(f"compiled:threads={threads}")
    assert [solver.count(Queens(n)) for n in range(9, 16)] == [352, 724, 2680, 14200, 73712, 365596, 2279184]
    assert [solver.count(Queens(n, distinct=True)) for n in range(9, 14)] == [46, 92, 341, 1787, 9233]


def test_the_widest_compiled_board():
    solution = (*tuple(range(1, 32, 2)), 2, 0, *range(6, 32, 2), 4)
    assert Queens(32).is_solution(solution)
    problem = Queens(32, placed=list(enumerate(solution))[4:-4])
    assert set(get_solver("compiled").solutions(problem)) == set(get_solver("sat").solutions(problem)) >= {solution}


def test_backtracking_has_no_recursion_limit():
    model = Model()
    variables = [model.int_var(f"x{index}", range(2)) for index in range(3 * sys.getrecursionlimit())]
    for pair in pairwise(variables):
        model.all_different(pair)
    assert get_solver("backtracking:order=static").count(model) == 2


@pytest.mark.parametrize("backend", ["compiled:threads=1", "compiled:threads=2", "cpsat", "cpsat:threads=2"])
def test_ctrl_c_raises_and_never_returns_a_partial_count(backend, processes):
    script = f"""
from solvers import *
solver = get_solver({backend!r})
solver.count(Queens(5))
print("counting", flush=True)
print(solver.count(Queens(22)))"""
    process = processes.start("-c", script, program=sys.executable)
    assert process.stdout.readline() == "counting\n"
    time.sleep(0.3)
    process.send_signal(signal.SIGINT)
    out, err = process.communicate(timeout=20)
    assert out == ""
    assert "KeyboardInterrupt" in err
