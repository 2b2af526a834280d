from itertools import product
from random import Random

import pytest

from experiments.fuzzing.random_models import random_mirror, stated
from experiments.proofs.conflicts import conflicts
from solvers import KnightsTour, Model, Queens, Sudoku, WordSearch, element, get_solver, loading
from solvers.formats.dimacs import reader
from solvers.formats.instance import Instance


def conflict_of(problem):
    """The parts of the last conflict, or None."""
    found = list(conflicts(problem if isinstance(problem, Instance) else Instance("", problem), print))
    assert [each.is_minimal for each in found[::-1]] == [True, *[False] * len(found)][: len(found)]
    return found[-1].parts if found else None


def parts_in(path):
    [instance] = [item for item in loading.read("model", str(path), {}) if isinstance(item, Instance)]
    return conflict_of(instance)


def places_in(path):
    return [part.where.rpartition("/")[2] for part in parts_in(path)]


def test_random_models_against_brute_force():
    sizes = set()
    for seed in range(250):
        mirror = random_mirror(seed)
        if mirror.is_wide or mirror.candidates != mirror.domains:
            continue
        mirror.sense = mirror.objective = None
        model = stated(mirror)
        assert len(model.constraints) == len(mirror.constraints)
        # Each variable is also kept from some values, so that conflicts are common and have several parts.
        random = Random(seed)
        tests = [constraint.value for constraint in mirror.constraints]
        for index, variable in enumerate(model.variables):
            for value in random.sample(list(variable.values), len(variable.values) // 2):
                model.add(variable != value)
                tests.append(lambda values, index=index, value=value: values[index] != value)
        model._origins[:] = [model.origin(index)._replace(name=str(index)) for index in range(len(tests))]

        def can_hold(chosen, tests=tests, domains=mirror.domains):
            return any(all(tests[index](values) for index in chosen) for values in product(*domains))

        parts = conflict_of(model)
        assert (parts is None) == can_hold(range(len(tests))), seed
        if parts is not None:
            chosen = {int(part.name) for part in parts}
            assert not can_hold(chosen), seed
            assert all(can_hold(chosen - {index}) for index in chosen), seed
            sizes.add(len(chosen))
    assert sizes >= {1, 2, 3, 4}


@pytest.mark.parametrize("partial", [lambda x: 6 // x >= 0, lambda x: element([1, 2], x - 1) > 0, lambda x: x >= 1])
def test_what_a_constraint_implies_goes_off_with_it(partial):
    model = Model()
    x = model.int_var("x", range(1000))
    model.add(partial(x), name="needs a positive x")
    model.add(x < 500, name="spare")
    model.add(x == 0, name="zero")
    assert [part.name for part in conflict_of(model)] == ["needs a positive x", "zero"]


def test_no_name_is_spare_when_several_constraints_share_one():
    model = Model()
    x, y = model.int_vars("x", 2, range(9))
    model.add(x == 8, name="spare")
    model.add(x < y, y < 7, y < x, name="both")
    assert [(part.name, part.constraint) for part in conflict_of(model)] == [
        ("both", "x[0] < x[1]"),
        ("both", "x[1] < x[0]"),
    ]


def test_an_objective_that_is_never_defined():
    model = Model()
    x = model.int_var("x", range(3))
    model.add(x == 0, name="zero")
    model.minimize(6 // x)
    assert [part.name for part in conflict_of(model)] == ["zero", "the objective has a value"]


def test_too_many_pigeons_need_no_search():
    model = Model()
    model.all_different(model.int_vars("pigeon", 25, range(24)), name="apart")
    assert [part.name for part in conflict_of(model)] == ["apart"]


@pytest.mark.parametrize(
    ("puzzle", "givens"),
    [
        (Queens(6, distinct=True), None),
        (Queens(3, ["a1"]), []),
        (Queens(4, ["a2"], ["a1", "d3"]), [("placed queen", "a2"), ("blocked square", "d3")]),
        (KnightsTour(4, start="a1"), []),
        (KnightsTour(3, 4, start="b1"), [("start", "b1")]),
        (WordSearch("ab/cd", "abz"), [("letter z", "place 3 of the word")]),
        (WordSearch("ab/cd", "abdca"), []),
    ],
)
def test_a_puzzles_givens(puzzle, givens):
    parts = conflict_of(puzzle)
    assert (parts and [(part.name, part.where) for part in parts]) == givens


def test_a_sudokus_givens_are_minimal():
    rows = [[1, 0, 0, 0], [0, 0, 0, 2], [0, 2, 0, 0], [0, 0, 3, 4]]
    squares = {part.squares[0] for part in conflict_of(Sudoku(rows))}

    def count(kept):
        grid = [[rows[r][c] * ((r, c) in kept) for c in range(4)] for r in range(4)]
        return get_solver("backtracking").count(Sudoku(grid), limit=1)

    assert count(squares) == 0
    assert all(count(squares - {square}) for square in squares)


@pytest.mark.parametrize("most_apart", [100, 1])
def test_cnf(write, monkeypatch, most_apart):
    monkeypatch.setattr(reader, "MOST_APART", most_apart)
    assert places_in(write("f.cnf", "p cnf 3 4\n1 0\n3 2 0\n-1 2 0\n-2 0\n")) == ["f.cnf:2", "f.cnf:4", "f.cnf:5"]


def test_xcsp3(write):
    text = """
        <instance format="XCSP3" type="CSP">
        <variables><array id="x" size="[3]"> 0..5 </array></variables>
        <constraints><group><intension> lt(%0,%1) </intension>
        <args> x[0] x[1] </args>
        <args> x[1] x[2] </args>
        <args> x[1] x[0] </args>
        </group></constraints></instance>"""
    assert places_in(write("f.xml", text)) == ["f.xml:4", "f.xml:6"]


def test_flatzinc_whose_reader_infers_bounds_and_joins_variables(write):
    text = """
        var int: x :: output_var; var bool: b; var 0..1: i;
        constraint int_le(0, x);
        constraint int_le(x, 5);
        constraint bool2int(b, i);
        constraint bool_eq(b, true);
        constraint int_lin_le([7, -1], [i, x], 0);
        solve satisfy;"""
    assert places_in(write("f.fzn", text)) == [f"f.fzn:{line}" for line in (3, 4, 5, 6)]


def test_minizinc_whose_compiler_turns_constraints_into_domains(write, program):
    program("minizinc")  # and not the second one, whose sandbox hides included files
    write("more.mzn", "constraint y != 9;")
    text = """
        include "alldifferent.mzn"; include "more.mzn";
        var 1..9: x; var 1..9: y; array[1..14] of var 1..14: a;
        constraint x > 6; % constraint false;
        constraint :: "order; kept" y >
            x + 1;
        constraint let { var 1..3: k; constraint k < 3; } in k + x > 2;
        solve maximize x;
        constraint alldifferent(a) % the end"""
    assert places_in(write("f.mzn", text)) == ["f.mzn:3", "f.mzn:4", "more.mzn:1"]
    assert places_in(write("g.mzn", "var 1..3: x;\nvar 5..6: y = x;\nconstraint x > 1;\n")) == []


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        (
            """constraint forall(d in Day, i, j in 1..3 where i < j /\\ d = Tue)( % a comment ) ;
                   forall(k in [j - i] where k = 1)(x[i] < x[j]));
               constraint x[3] < 3;""",
            [
                ("2", "for d = Tue, i = 1, j = 2, k = 1"),
                ("2", "for d = Tue, i = 2, j = 3, k = 1"),
                ("4", None),
            ],
        ),
        ("constraint forall(i in 1..2)(x[i] = 1) /\\ forall(i in 2..3)(x[i] = 2);", [("2", None)]),
        ("constraint forall(i in 1..4)(x[i] > 0);", [("2", "for i = 4")]),
        ("constraint forall(i in 1..3, j in 1..[1, 2][i])(x[j] > 0);", [("2", None)]),
        ('constraint forall(s in ["a"], v in x)(v > 3);', [("2", 'for s = "a", each v')]),
        (
            "constraint maximum(x[1], x);\nconstraint minimum(x[1], x);\nconstraint x[2] != x[3];",
            [("2", None), ("3", None), ("4", None)],
        ),
        (
            "constraint subcircuit(x);\nconstraint x[1] = 2 /\\ x[2] = 1;\nconstraint x[3] < 3;",
            [("2", None), ("3", None), ("4", None)],
        ),
        (
            "constraint symmetry_breaking_constraint(value_precede(1, 2, x));\nconstraint x[1] = 2;",
            [("2", None), ("3", None)],
        ),
    ],
    ids=[
        "nested",
        "two foralls",
        "undefined body",
        "undefined generator",
        "variables",
        "maximum",
        "subcircuit",
        "value_precede",
    ],
)
def test_minizincs_foralls_and_the_globals_that_it_will_not_reify(items, expected, tmp_path, minizinc):
    path = tmp_path / "f.mzn"
    path.write_text(f'include "globals.mzn"; enum Day = {{Mon, Tue}}; array[1..3] of var 1..3: x;\n{items}')
    assert [(part.where.rpartition(":")[2], part.constraint) for part in parts_in(path)] == expected
