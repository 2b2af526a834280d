"""MiniZinc models, through the real compiler."""

import gzip

import pytest

from solvers import InputError, get_solver
from solvers.formats.minizinc.reader import read_model


@pytest.fixture
def read(minizinc, write):
    return lambda text: read_model(write("a.mzn", text))


def count(model):
    return get_solver("backtracking").count(model)


def test_the_parts_of_outputs_are_named_as_in_the_model(read):
    model = read("""
        array[1..2, 0..1] of var 1..3: x;
        array[1..1] of var opt 1..2: maybe;
        var set of 4..5: s;
        array[7..7] of var 0..1: less;
        constraint less[7] = bool2int(x[1, 0] < x[2, 1]);
    """)
    names = [output.name for output in model.outputs]
    assert names[:4] == ["x[1,0]", "x[1,1]", "x[2,0]", "x[2,1]"]
    assert (names[4], names[-3:]) == ("occurs(maybe[1])", ["4 in s", "5 in s", "less[7]"])
    assert "x[1,1]" in model.violation((1, 9, 1, 1, 0, 0, 0, 0, 0))
    stored = dict(enumerate(name for name, _ in model.identity()["variables"]))
    assert all(stored[output.index].startswith("X_INTRODUCED_") for output in model.outputs[:4])


def test_minizinc_checks_an_array_whose_entries_are_all_absent(read):
    model = read("array[0..1] of var opt 1..2: a; var bool: b; constraint b = absent(a[0]);")
    assert model.is_accepted((0, 0, 0, 0, 1))
    assert not model.is_accepted((0, 0, 0, 0, 0))


def test_global_constraints_stay_whole(read):
    model = read("""
        include "circuit.mzn"; include "inverse.mzn"; include "all_different.mzn"; include "table.mzn";
        include "lex_less.mzn"; include "regular.mzn"; include "disjunctive.mzn"; include "cumulative.mzn";
        array[0..3] of var 0..3: next;
        array[5..6] of var -1..0: f;
        array[-1..0] of var 5..6: g;
        array[1..3] of var 1..3: x;
        constraint circuit(next) /\\ inverse(f, g) /\\ all_different(x);
        constraint table(x, [|1, 2, 3|1, 3, 2|2, 1, 3|3, 2, 1|]) /\\ lex_less(x, [3, 1, 1]);
        constraint regular(x, 1, 3, [|1, 1, 1|], 1, {1}) /\\ disjunctive(x, [2, 1, 0]);
        constraint cumulative(x, [1, 2, 2], [1, 1, 1], 2) /\\ max(x) > x[x[1]];
    """)
    kinds = {type(constraint).__name__ for constraint in model.constraints}
    assert {"Circuit", "Inverse", "AllDifferent", "Table", "LexLess", "Regular", "NoOverlap", "Cumulative"} <= kinds
    assert "maximum(" in repr(model) and "element(" in repr(model)
    assert count(model) == 6 * 2 * 2
    assert model.source is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('include "globals.mzn"; array[0..2] of var 0..2: x; constraint not circuit(x);', 25),
        ("var 1..3: x; var 1..4: y; constraint let {var 1..4: z} in x <= z; output [show(x)];", 12),
        ("var opt 0..1: x; var set of 1..3: s; constraint card(s) = 2;", 9),
        ("var opt bool: b; array[1..2] of var opt bool: a; var opt bool: c; constraint absent(c);", 27),
        ("var 1..3: x; constraint x > 5;", 0),
        ("var 1..3: x; var 1..3: y; var int: total :: add_to_output = x + y;", 5),
        ("var 1..3: x :: add_to_output; float: half :: add_to_output = 0.5;", 3),
    ],
)
def test_counts(read, text, expected):
    assert count(read(text)) == expected


def test_a_solution_is_the_values_of_the_outputs(read):
    model = read("""
        enum Colour = {Red, 'Sea green'};
        array[Colour, 0..1] of var Colour: grid;
        var 0..9: fixed; var 0..9: free; var 0..9: alias;
        var int: defined :: output = free * 2;
        var set of Colour: chosen;
        array[1..2] of var opt 1..3: maybe;
        var bool: 'is on';
        constraint forall(colour in Colour, side in 0..1)(grid[colour, side] = colour);
        constraint fixed = 2 /\\ free + fixed = 5 /\\ alias = free /\\ 'is on';
        constraint chosen = {'Sea green'} /\\ absent(maybe[1]) /\\ maybe[2] = 3;
    """)
    [solution] = get_solver("backtracking").solutions(model)
    assert solution == (1, 1, 2, 2, 2, 3, 3, 6, 1, 0, 0, 1, 3, 1)
    assert [" ".join(line.split()) for line in model.draw(solution).splitlines()] == [
        *("grid =", "Red Red", "'Sea green' 'Sea green'", "fixed = 2", "free = 3", "alias = 3", "defined = 6"),
        *("chosen = {'Sea green'}", "maybe = [<>, 3]", "is on = true"),
    ]
    assert model.is_accepted(solution)
    assert not model.is_accepted((*solution[:7], 4, *solution[8:]))


def test_records_and_tuples(read, minizinc):
    if minizinc < (2, 7):
        pytest.skip("this MiniZinc has no records")
    model = read("record(var opt bool: b, tuple(var opt 1..2, array[2..3] of var bool): t): r;")
    solutions = list(get_solver("backtracking").solutions(model))
    assert len(solutions) == 3 * 3 * 4
    assert model.draw(min(solutions)) == "r = (b: <>, t: (<>, array1d(2..3, [false, false])))"
    assert model.is_accepted(max(solutions))


def test_minizinc_checks_the_objective_and_the_hidden_variables(read):
    model = read("var 1..5: x :: add_to_output; var 1..2: y; constraint x = 2 * y; solve maximize x + y;")
    assert model.is_accepted((4,), objective=6)
    assert not model.is_accepted((4,), objective=7)
    assert not model.is_accepted((3,))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("var 1..3 x;", r"a.mzn:2: syntax error"),
        ("int: n; var 1..n: x;", r"a.mzn:2: .*`n' must be defined"),
        ('constraint assert(false, "too\\nsmall");', r"a.mzn:2: assertion failed: too small$"),
        ("var 0.0..1.0: f;", r"a.mzn: .*f is a float"),
    ],
)
def test_an_error_is_one_line(read, text, message):
    with pytest.raises(InputError, match=message) as caught:
        read(f"% a model\n{text}")
    assert "\n" not in str(caught.value)


def test_each_data_file_is_an_instance(program, cpbench, write):
    program("minizinc")
    write("parts/size.mzn", "int: n;")
    write("parts/-a.mzn.gz", gzip.compress(b'include "size.mzn"; var 1..n: x;'))
    write("two.dzn", "n = 2;")
    write("five.json", '{"n": 5}')
    data = ["--data", "two.dzn", "--data", "five.json"]
    outcome = cpbench("count", "model", "parts/-a.mzn.gz", *data, "-b", "backtracking", "--json")
    assert [record["count"] for record in outcome.records] == [2, 5]


def test_without_the_program_it_says_what_to_install(write, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match="apt install minizinc"):
        read_model(write("a.mzn", "var 1..3: x;"))


OPTIONAL = "var opt 0..2: s; var opt 1..2: t; var -1..1: d;"
SIDES = "var 0..2: x; var 0..2: y; var -1..1: d;"


@pytest.mark.parametrize(
    ("variables", "constraint", "kind", "expected", "assignments"),
    [
        (SIDES, "diffn([x, 0], [y, 0], [d + 2, 2], [1, 2])", "NoOverlap2D", 15, 27),
        (SIDES, "diffn([x, 0], [y, 0], [d + 1, 2], [1, 2])", "NoOverlap2D", 17, 27),
        (SIDES, "diffn([x, 0], [y, 0], [d, 2], [1, 2])", "DisjointBoxes", 21, 27),
        (SIDES, "diffn_nonstrict([x, 0], [y, 0], [d + 1, 2], [1, 2])", "NoOverlap2D", 19, 27),
        (SIDES, "global_cardinality([x, y], [0, 1], [d, 1])", "GlobalCardinality", 4, 27),
        (SIDES, "global_cardinality([x, y], [1, 1], [d + 1, d + 1])", "GlobalCardinality", 8, 27),
        (SIDES, "global_cardinality_closed([x, y], [0, 1], [d, 1])", "GlobalCardinality", 2, 27),
        (SIDES, "global_cardinality([x, y, d], [0, 2], [1, 0], [1, 1])", "GlobalCardinality", 11, 27),
        (OPTIONAL, "disjunctive([s, t, <>], [2, d, 1])", "present=", 20, 36),
        (OPTIONAL, "disjunctive_strict([s, t], [2, d])", "present=", 18, 36),
        (OPTIONAL, "cumulative([s, t, 2], [2, 1, 1], [1, d + 1, 1], 2)", "present=", 28, 36),
    ],
)
@pytest.mark.parametrize("negated", [False, True])
@pytest.mark.slow
def test_packing_counting_and_optional_tasks_stay_whole(
    read, variables, constraint, kind, expected, assignments, negated
):
    model = read(f'include "globals.mzn"; {variables} constraint {"not" * negated} {constraint};')
    assert kind in repr(model)
    assert not model.losses
    assert count(model) == (assignments - expected if negated else expected)


@pytest.mark.parametrize("extreme", ["maximum", "minimum"])
def test_an_extreme_can_be_conditional(read, extreme):
    variables = "array[1..2] of var 1..2: x; var 1..2: m; var bool: b;"
    assert count(read(f'include "{extreme}.mzn"; {variables} constraint b -> {extreme}(m, x);')) == 8 + 4
