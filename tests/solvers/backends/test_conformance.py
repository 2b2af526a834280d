"""One suite for every registered backend. What a backend is tried on follows from what it declares."""

import threading
from itertools import islice

import pytest

from solvers import GaveUp, InputError, KnightsTour, Model, Queens, Sudoku, Unsupported, WordSearch, get_solver
from solvers.registry import AUTO, BUILT_IN


def model_of(domains, *constrain):
    model = Model()
    variables = [model.int_var(f"x{index}", domain) for index, domain in enumerate(domains)]
    for add in constrain:
        add(model, variables)
    return model


def six_queens_and_a_spare():
    model = Queens(6).to_model()
    model.int_var("spare", range(3))
    return model


def sudoku(text, box=None):
    return Sudoku([[int(cell) for cell in row] for row in text.split()], box)


KNOWN = {
    **{f"queens {n}": (Queens(n), count) for n, count in enumerate([1, 1, 0, 0, 2, 10, 4, 40, 92])},
    **{f"distinct {n}": (Queens(n, distinct=True), count) for n, count in enumerate([1, 1, 0, 0, 1, 2, 1, 6, 12])},
    "queens placed": (Queens(8, placed=["b4", "d5"]), 2),
    "queens blocked": (Queens(6, blocked=[(0, 1)]), 3),
    "queens clashing": (Queens(6, placed=["a1", "c3"]), 0),
    "queens in one row": (Queens(5, placed=["a1", "c1"]), 0),
    "queen on a blocked square": (Queens(5, placed=["a1"], blocked=["a1"]), 0),
    "no variables": (Model(), 1),
    "empty domain": (model_of([range(2), []]), 0),
    "permutations": (model_of([range(5)] * 5, Model.all_different), 120),
    "pigeonhole": (model_of([range(4)] * 5, Model.all_different), 0),
    "negative sum": (model_of([range(-1, 2)] * 2, lambda m, v: m.linear(dict.fromkeys(v, 1), "==", 0)), 3),
    "unused variable": (six_queens_and_a_spare(), 12),
    "circuits": (model_of([range(5)] * 5, Model.circuit), 24),
    "circuit of one": (model_of([range(1)], Model.circuit), 0),
    "empty 4x4": (sudoku("0000 " * 4), 288),
    "sudoku clash": (sudoku("1100 0000 0000 0000"), 0),
    "sudoku full": (sudoku("1234 3412 2143 4321"), 1),
    "sudoku full and wrong": (sudoku("1234 2341 3412 4123"), 0),
    "latin square": (sudoku("1234 0000 0000 0000", (1, 4)), 24),
    "tall boxes": (sudoku("123456 345612 561234 214365 000000 000000", (3, 2)), 4),
    "one letter": (WordSearch("aba/bab", "A"), 3),
    "palindrome": (WordSearch("aba", "aba", "straight"), 2),
    "word around a corner": (WordSearch("ca/xt", "cat"), 1),
    "no line around a corner": (WordSearch("ca/xt", "cat", "straight"), 0),
    "king": (WordSearch("aa/aa", "aaaa", "king"), 24),
    "adjacent": (WordSearch("aa/aa", "aaaa"), 8),
    "no wrapping": (WordSearch("xa/bx/xx", "ab"), 0),
    "no cell twice": (WordSearch("ab", "aba"), 0),
    "absent letter": (WordSearch(["a" * 8] * 8, "a" * 20 + "b", "king"), 0),
    **{f"tour {n}": (KnightsTour(n), count) for n, count in [(1, 1), (2, 0), (3, 0), (4, 0)]},
    "tour 3x4": (KnightsTour(3, 4), 16),
    "tour 3x7": (KnightsTour(3, 7), 104),
    "tour 4x5": (KnightsTour(4, 5), 164),
    "tour 5x5": (KnightsTour(5), 1728),
    "tour from the centre": (KnightsTour(5, start="c3"), 64),
    "tour from the wrong colour": (KnightsTour(5, start="a2"), 0),
    "closed 1x1": (KnightsTour(1, closed=True), 0),
    "closed 3x3": (KnightsTour(3, closed=True), 0),
    "closed 5x6": (KnightsTour(5, 6, closed=True), 8),
    "closed from the middle": (KnightsTour(3, 10, start=(1, 4), closed=True), 16),
}
BACKENDS = [*BUILT_IN, AUTO]


@pytest.fixture(autouse=True)
def skip_what_is_not_installed(request, solver_for):
    if "backend" in request.fixturenames:
        solver_for(request.getfixturevalue("backend"))


def able(task, lacking=None):
    solvers = {name: get_solver(name) for name in BACKENDS}
    return [name for name, solver in solvers.items() if task in solver.tasks and lacking not in solver.tasks]


def is_too_slow(backend, problem):
    """A model counter takes seconds on the tours of 3x7, and minutes on larger ones."""
    return backend == "ganak" and isinstance(problem, KnightsTour) and problem.rows * problem.columns > 12


def cases(backends):
    return [
        pytest.param(backend, problem, count, id=f"{backend}-{name}")
        for backend in backends
        for name, (problem, count) in KNOWN.items()
        if get_solver(backend).supports(problem) and not is_too_slow(backend, problem)
    ]


@pytest.mark.parametrize(("backend", "problem", "count"), cases(able("count")))
def test_counts_are_exact(backend, problem, count):
    solver = get_solver(backend)
    answer = solver.count(problem)
    assert (type(answer), answer) == (int, count)
    if backend != "ganak" or count <= 10:  # a limit saves it no work, so it would repeat its slowest counts
        assert solver.count(problem, limit=2) == min(2, count)


@pytest.mark.parametrize(("backend", "problem", "count"), cases(able("enumerate")))
def test_every_solution_is_listed_once(backend, problem, count):
    solutions = list(get_solver(backend).solutions(problem))
    assert len(solutions) == len(set(solutions)) == count
    assert all(map(problem.is_solution, solutions))
    assert "np." not in repr(solutions)


@pytest.mark.parametrize(("backend", "problem", "count"), cases(able("solve", lacking="count")))
def test_an_incomplete_method_never_denies_a_solution(backend, problem, count):
    solver = get_solver(backend)
    with pytest.raises(Unsupported):
        solver.count(problem)
    try:
        found = list(islice(solver.solutions(problem), 1))
    except GaveUp:
        assert count == 0 or not problem.plain
    else:
        assert len(found) == min(count, 1)
        assert all(map(problem.is_solution, found))


@pytest.mark.parametrize("backend", able("enumerate"))
def test_listing_is_lazy_and_leaves_no_thread(backend):
    problem, threads = Queens(17), threading.active_count()  # 95 million solutions
    solutions = get_solver(backend).solutions(problem)
    assert problem.is_solution(next(solutions))
    solutions.close()
    assert threading.active_count() <= threads


@pytest.mark.parametrize("backend", able("count"))
def test_limits(backend):
    solver = get_solver(backend)
    assert [solver.count(Queens(6), limit) for limit in (0, 4, 5, 10**30)] == [0, 4, 4, 4]
    with pytest.raises(InputError, match="limit"):
        solver.count(Queens(6), limit=-1)


@pytest.mark.parametrize("backend", able("count"))
def test_a_board_past_the_stated_limit_is_refused(backend):
    with pytest.raises(Unsupported):
        get_solver(backend).count(Queens(1_000_000))


def test_decode_takes_a_list_as_it_does_a_tuple():
    assert Queens(4, distinct=True).decode([1, 3, 0, 2]) == Queens(4).decode([1, 3, 0, 2]) == (1, 3, 0, 2)
    assert Queens(4, distinct=True).decode([2, 0, 3, 1]) is None
    grid = ((1, 2, 3, 4), (3, 4, 1, 2), (2, 1, 4, 3), (4, 3, 2, 1))
    assert Sudoku([[0] * 4] * 4).decode([digit for row in grid for digit in row]) == grid


@pytest.mark.parametrize(("problem", "count"), KNOWN.values(), ids=KNOWN)
def test_a_flatzinc_program_conforms(program, problem, count):
    program("fzn-gecode")
    test_counts_are_exact("fzn:fzn-gecode", problem, count)
    test_every_solution_is_listed_once("fzn:fzn-gecode", problem, count)


@pytest.fixture(scope="module")
def minizinc_gecode(program):
    program("minizinc")
    return get_solver("minizinc:gecode")


QUICK = ("queens 6", "circuits", "queens clashing", "tall boxes")  # each of the others costs three compilations too


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=() if name in QUICK else pytest.mark.slow) for name in KNOWN]
)
def test_a_minizinc_solver_conforms(minizinc_gecode, name):
    problem, count = KNOWN[name]
    solutions = list(minizinc_gecode.solutions(problem))
    assert minizinc_gecode.count(problem) == len(solutions) == len(set(solutions)) == count
    assert all(map(problem.is_solution, solutions))


@pytest.mark.slow
def test_a_minizinc_solver_heeds_limits_and_lists_lazily(minizinc_gecode):
    test_limits("minizinc:gecode")
    test_listing_is_lazy_and_leaves_no_thread("minizinc:gecode")
    test_a_board_past_the_stated_limit_is_refused("minizinc:gecode")


@pytest.mark.parametrize("name", [name for name, (_, count) in KNOWN.items() if count <= 10 and "distinct" not in name])
def test_a_sat_solver_by_the_dimacs_protocol(program, name):
    problem, count = KNOWN[name]
    solver = get_solver(f"dimacs:{program('cadical')} {{file}}")
    solutions = list(solver.solutions(problem))
    assert solver.count(problem) == len(solutions) == len(set(solutions)) == count
    assert all(map(problem.is_solution, solutions))
