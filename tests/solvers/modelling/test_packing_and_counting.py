"""global_cardinality, no_overlap_2d and optional tasks: their corners on every general backend, and in every format."""

from itertools import product

import pytest

from solvers import InputError, Model, get_solver
from solvers.formats import python_writer
from solvers.formats.minizinc import writer as minizinc_writer
from solvers.formats.minizinc.reader import read_model as read_minizinc
from solvers.formats.xcsp3 import writer as xcsp3_writer
from solvers.formats.xcsp3.reader import read_model as read_xcsp3
from solvers.modelling import Cumulative, GlobalCardinality, NoOverlap, NoOverlap2D

DOMAINS = {"x": range(-1, 3), "y": range(-1, 3), "p": range(2), "q": range(2)}
LIBRARIES = ["cpsat", "ortools-cp", "choco", "gecode"]

# Each constraint, with its meaning worked out by hand.
CASES = {
    "counts": (
        lambda x, y, p, q: GlobalCardinality([x, y, p], {0: q + 1, 2: range(1, 9), 7: 0}),
        lambda x, y, p, q: [x, y, p].count(0) == q + 1 and 2 in (x, y),
    ),
    "a term is a count": (
        lambda x, y, p, q: GlobalCardinality([x, x, y], {1: y}),
        lambda x, y, p, q: [x, x, y].count(1) == y,
    ),
    "rectangles": (
        lambda x, y, p, q: NoOverlap2D([x, 0], [y, 0], [1 + p, 2], [1, 2]),
        lambda x, y, p, q: x + 1 + p <= 0 or x == 2 or y in (-1, 2),
    ),
    "sides of 0 or less": (
        lambda x, y, p, q: NoOverlap2D([1, 0, q], [1, 0, 0], [x, 3, p], [y, 3, 1]),
        lambda x, y, p, q: min(x, y) == 0 and p == 0,
    ),
    "optional tasks": (
        lambda x, y, p, q: NoOverlap([x, y, 0], [2, 1, 1], present=[p, q, True]),
        lambda x, y, p, q: not (p and x <= 0) and not (q and y == 0) and not (p and q and x <= y < x + 2),
    ),
    "an absent task's duration may be negative": (
        lambda x, y, p, q: NoOverlap([1, 0], [x, 3], present=[p, y > 0]),
        lambda x, y, p, q: not p or x == 0 or (x > 0 and y <= 0),
    ),
    "but not undefined": (
        lambda x, y, p, q: NoOverlap([0, 5], [2 // x, 1], present=[False, p]),
        lambda x, y, p, q: x != 0,
    ),
    "optional demands": (
        lambda x, y, p, q: Cumulative([x, 0, y], [1, 2, 1], [2, 1, 3], 2, present=[p, 1, q]),
        lambda x, y, p, q: not q and not (p and x in (0, 1)),
    ),
    "an absent task's demand may be negative": (
        lambda x, y, p, q: Cumulative([0, 0], [1, 1], [x, 1], y, present=[p, q]),
        lambda x, y, p, q: p * x >= 0 and p * x + q <= y,
    ),
}


def stated(case, negated=False):
    """The model, and its solutions."""
    make, meaning = CASES[case]
    model = Model()
    constraint = make(*(model.int_var(name, values) for name, values in DOMAINS.items()))
    model.add(~constraint if negated else constraint)
    return model, [values for values in product(*DOMAINS.values()) if bool(meaning(*values)) != negated]


@pytest.mark.parametrize("spec", ["backtracking", "sat", "python-constraint", "bitset", *LIBRARIES])
def test_the_corners_as_stated_and_negated(solver_for, spec):
    solver = solver_for(spec)
    for case, negated in product(CASES, (False, True)):
        model, solutions = stated(case, negated)
        assert sorted(solver.solutions(model)) == solutions, (case, negated)


@pytest.mark.parametrize("spec", LIBRARIES)
def test_a_library_gets_them_whole(solver_for, spec):
    for case in CASES:
        statistics = solver_for(spec).prepare(stated(case)[0]).statistics
        assert not [name for name in statistics if name.startswith("decomposed")], case


def test_a_run_names_what_was_decomposed():
    assert get_solver("sat").prepare(stated("rectangles")[0]).statistics["decomposed_no_overlap_2d"] == 1
    assert get_solver("sat").prepare(stated("counts")[0]).statistics["decomposed_global_cardinality"] == 1


def test_the_classic_solver_keeps_the_solutions_of_optional_tasks_with_varying_demands():
    model = Model()
    x, y = model.int_vars("x", 2, range(3))
    model.cumulative([y * y, x, -x], [3, 3, 2], [2, y + 1, x], x, present=[y >= 2, x >= 1, x == y])
    solutions = [values for values in product(range(3), repeat=2) if model.violation(values) is None]
    assert solutions
    assert sorted(get_solver("ortools-cp").solutions(model)) == solutions


def kinds_in(model):
    return {name for name in ("GlobalCardinality", "NoOverlap2D", "NoOverlap(", "Cumulative") if name in repr(model)}


@pytest.mark.parametrize("case", CASES)
def test_python_states_them_again(case):
    model, solutions = stated(case)
    namespace = {}
    exec("\n".join(python_writer.write(model)), namespace)
    assert kinds_in(namespace["model"]) == kinds_in(model)
    assert sorted(get_solver("backtracking").solutions(namespace["model"])) == solutions


@pytest.mark.parametrize("case", CASES)
def test_xcsp3_keeps_them(write, case):
    model, solutions = stated(case)
    again = read_xcsp3(write("a.xml", "\n".join(xcsp3_writer.write(model))))
    assert get_solver("cpsat").count(again) == len(solutions)
    assert kinds_in(model) - {"NoOverlap(", "Cumulative"} <= kinds_in(again)


@pytest.mark.parametrize("case", ["counts", "sides of 0 or less", "optional demands"])
def test_minizinc_keeps_them(minizinc, write, case):
    model, solutions = stated(case)
    again = read_minizinc(write("a.mzn", "\n".join(minizinc_writer.write(model))))
    assert get_solver("cpsat").count(again) == len(solutions)
    assert kinds_in(model) <= kinds_in(again)


@pytest.mark.parametrize(
    ("state", "message"),
    [
        (lambda m, x: m.global_cardinality([x], [1, 2]), "takes a dict"),
        (lambda m, x: m.global_cardinality([x], {x: 1}), "a value to count"),
        (lambda m, x: m.no_overlap_2d([x], [x], [1], []), "1 widths and 0 heights"),
        (lambda m, x: m.no_overlap([x, x], [1, 1], present=[x > 0]), "2 starts and 1 flags"),
        (lambda m, x: m.cumulative([x], [1], [1], 1, present=[x]), "x is a number, not a condition"),
        (lambda m, x: m.no_overlap([x], [1], present=x > 0), "present must be a list"),
    ],
)
def test_bad_arguments(state, message):
    model = Model()
    with pytest.raises(InputError, match=message):
        state(model, model.int_var("x", range(3)))
