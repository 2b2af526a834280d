"""`solvers.read` and `experiments.solve`, and answers in a model's own terms."""

import sys

import pytest

import experiments
import solvers
from solvers import InputError, KnightsTour, Model, Queens, Sudoku, WordSearch, element, get_solver
from solvers.formats.instance import source_of

FLATZINC = """
    var 3..3: x :: output_var;
    var bool: b :: output_var;
    array [1..2] of var bool: flags :: output_array([1..2]) = [b, false];
    array [1..4] of var int: cube :: output_array([0..1, 1..1, 5..6]) = [x, 1, 2, x];
    array [1..0] of var int: none :: output_array([1..0]) = [];
    constraint bool_eq(b, true);
"""
FLATZINC_VALUES = {"x": 3, "b": True, "flags": [True, False], "cube": [[[3, 1]], [[2, 3]]], "none": []}
XCSP3 = """<instance format="XCSP3" type="CSP">
    <variables>
        <var id="idle"> 0 1 </var>
        <array id="x" size="[2][2]"><domain for="x[0][] x[1][1]"> 1..3 </domain></array>
        <array id="hue" size="[2]" type="symbolic"> red green </array>
    </variables>
    <constraints>
        <ordered><list> x[][] </list><operator> lt </operator></ordered>
        <intension> eq(hue[0],green) </intension>
        <intension> ne(hue[0],hue[1]) </intension>
    </constraints>
</instance>"""
MINIZINC = """
    enum Shift = {Off, Night, 'late day'};
    enum Post = Desk(1..2);
    array[0..1, Shift] of var Shift: shift;
    var set of Shift: used;
    var set of 1..9: days;
    array[1..2] of var opt 1..3: maybe;
    var bool: 'is on';
    var Post: post;
    constraint forall(i in 0..1, s in Shift)(shift[i, s] = if i = 0 then s else Off endif);
    constraint used = {Night, Off} /\\ days = {1, 2, 3, 7} /\\ 'is on' /\\ post = Desk(2);
    constraint absent(maybe[1]) /\\ occurs(maybe[2]) /\\ deopt(maybe[2]) = 2;
"""
MINIZINC_VALUES = {
    "shift": [["Off", "Night", "late day"], ["Off", "Off", "Off"]],
    "used": ["Off", "Night"],
    "days": [1, 2, 3, 7],
    "maybe": [None, 2],
    "is on": True,
    "post": "Desk(2)",
}


def is_exactly(values, expected):
    """True is not 1 here."""
    return repr(values) == repr(expected)


def first_of(problem):
    return next(get_solver("backtracking").solutions(problem))


def test_a_python_model_has_its_declared_shapes():
    m = Model()
    m.int_vars("cube", (2, 1, 2), [7])
    m.add(m.bool_var("on"), ~m.bool_vars("open", 1)[0])
    m.int_vars("none", (2, 0), [1])
    expected = {"cube": [[[7, 7]], [[7, 7]]], "on": True, "open": [False], "none": [[], []]}
    assert is_exactly(m.values_of(first_of(m)), expected)


def test_outputs_take_their_own_cells_and_a_shared_name_hides_nothing():
    m = Model()
    x = m.int_vars("x", 3, range(9))
    m.output(x[2], x[0], m.int_var("y", range(9)), m.int_vars("y", 1, range(9)))
    assert m.values_of((1, 2, 3, 4)) == {"x": [2, None, 1], "y": 3, "y[0]": 4}


def test_a_puzzle_has_one_name():
    assert Queens(4).values_of((1, 3, 0, 2)) == {"columns": [1, 3, 0, 2]}
    assert Sudoku([[0] * 4] * 4).values_of(((1, 2), (3, 4))) == {"grid": [[1, 2], [3, 4]]}
    assert KnightsTour(1).values_of(((0, 0),)) == {"tour": [[0, 0]]}
    assert WordSearch(["ab"], "ba").values_of(((0, 1), (0, 0))) == {"path": [[0, 1], [0, 0]]}


def test_flatzinc_and_cnf(write):
    model = solvers.read(write("a.fzn", FLATZINC + "solve satisfy;"))
    assert is_exactly(model.values_of(first_of(model)), FLATZINC_VALUES)
    assert model.draw(first_of(model)).startswith("x = 3, b = true, flags = [true, false], cube = [[[3, 1]], [[2, 3]]]")
    formula = solvers.read(write("a.cnf", "p cnf 2 2\n1 0\n-2 0\n"))
    assert is_exactly(formula.values_of(first_of(formula)), {"x1": True, "x2": False})


def test_flatzinc_that_cannot_be_read(write):
    more = "var set of 1..5: s :: output_var;\n"
    problem = solvers.read(write("a.fzn", more + FLATZINC + "solve satisfy;"))
    printed = b"""s = 2..4; x = 3; b = true; flags = array1d(1..2, [true, false]);
        cube = array3d(0..1, 1..1, 5..6, [3, 1, 2, 3]); none = array1d(1..0, []);"""
    assert is_exactly(problem.values_of(problem.solution_in(printed)), {"s": [2, 3, 4]} | FLATZINC_VALUES)


def test_xcsp3_has_symbols_and_undefined_cells_and_its_note_is_a_warning(write):
    with pytest.warns(UserWarning, match="1 variable is in no constraint"):
        model = solvers.read(write("a.xml", XCSP3))
    assert model.values_of(first_of(model)) == {"x": [[1, 2], [None, 3]], "hue": ["green", "red"]}
    assert model.draw(first_of(model)) == "x =\n  1 2\n  * 3\nhue = [green, red]"


def test_minizinc(minizinc, write):
    result = experiments.solve(write("a.mzn", MINIZINC), "backtracking")
    assert is_exactly(result.values, MINIZINC_VALUES)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*could not check")  # MiniZinc 2.6 cannot read Desk(2) back from JSON
def test_minizinc_that_cannot_be_read_has_the_same_values(minizinc, write):
    # The compiler must not fix f, since a constant float does not keep us from reading a model.
    half = "var 0.5..1.0: f; constraint let { var 0.5..1.0: g } in f + g <= 1.0;"
    with pytest.warns(UserWarning, match="cannot read it"):
        result = experiments.solve(write("a.mzn", MINIZINC + half), "minizinc:gecode")
    assert is_exactly(result.values, MINIZINC_VALUES | {"f": 0.5})


def test_records_and_tuples():
    from solvers.formats.minizinc.outputs import Fields, Number, Option
    from solvers.unread import plain_value

    shape = Fields({"e": Number(), "t": Fields({1: Option(Number()), 2: Number.of_enum(["A"], [{"e": "A"}])})})
    printed = {"e": 4, "t": [None, {"e": "A"}]}
    assert shape.value(iter(shape.numbers(printed))) == plain_value(printed) == {"e": 4, "t": [None, "A"]}


def test_read_takes_data_and_parameters(write):
    path = write(
        "mine.py",
        """
        from solvers import Model

        def model(data, low):
            m = Model()
            m.int_var("x", range(low, int(data.read_text())))
            return m
        """,
    )
    model = solvers.read(path, data=write("high.txt", "7"), low=2)
    assert (model.label, model.variables[0].domain) == ("mine.py:high.txt:low=2", (2, 3, 4, 5, 6))


def test_a_parameter_arrives_as_it_was_given_or_is_refused(write):
    source = "from solvers import Model\ndef model(p):\n    m = Model()\n    m.bool_var(repr(p))\n    return m\n"
    path = write("echo.py", source)
    for value in ["word", -2, 0.5, 1e-7, True]:
        assert solvers.read(path, p=value).variables[0].name == repr(value)
    for value in ["007", "false", " word", "a,b", "1..", None, [1]]:
        with pytest.raises(InputError, match="the parameter p "):
            solvers.read(path, p=value)


@pytest.mark.parametrize(
    "change",
    [
        lambda model: model.add(model.variables[0] == 0),
        lambda model: model.bool_var("more"),
        lambda model: model.output([]),
        lambda model: model.minimize(model.variables[0]),
    ],
)
def test_a_file_no_longer_stands_for_a_model_that_was_changed(write, change):
    model = solvers.read(write("either.cnf", "p cnf 2 1\n1 2 0\n"))
    assert source_of(model, "dimacs")
    change(model)
    assert source_of(model, "dimacs") is None


def test_minizinc_heeds_what_was_added_to_its_file(minizinc, solver_for, write):
    model = solvers.read(write("most.mzn", "var 1..5: x; solve maximize x;"))
    model.add(model.variables[0] <= 3)
    assert solver_for("minizinc:gecode").optimize(model).objective == 3


def test_read_refuses(write, tmp_path):
    write("a.cnf", "p cnf 1 1\n1 0\n")
    write("b.cnf", "p cnf 1 1\n1 0\n")
    for path, cause in [(tmp_path, "several instances"), (tmp_path / "c.fzn", "c.fzn"), (3, "not the path")]:
        with pytest.raises(InputError, match=cause):
            solvers.read(path)


def test_a_result_is_indexed_by_the_model():
    m = Model()
    x = m.int_vars("<x>", (2, 1), range(1, 4))
    hidden = m.int_var("hidden", range(9))
    m.add(x[0][0] < x[1][0], hidden == x[0][0] + x[1][0])
    m.output(x)
    m.maximize(hidden)
    result = experiments.solve(m, "backtracking")
    assert (result.status, result.objective, result.bound, result.solution) == ("complete", 5, 5, (2, 3))
    assert result[x] == result["<x>"] == [[2], [3]]
    assert is_exactly(result[{"a": [2 * hidden, hidden > 4, 7]}], {"a": [10, True, 7]})
    assert repr(result).startswith("the optimum 5 (backtracking, ")
    assert "<th>&lt;x&gt;</th><td><table><tr><td>2</td></tr>" in result._repr_html_()
    for wanted, cause in [
        (m.int_var("later", [1]), "later is not a variable of the model that was solved"),
        (Model().int_var("hidden", [1]), "not a variable of the model"),
        (element([1], hidden), "undefined"),
        ("y", "nothing named 'y'"),
        (0, "not positions"),
    ]:
        with pytest.raises(InputError, match=cause):
            result[wanted]


def test_no_solution_has_no_values():
    result = experiments.solve(Queens(3), "sets")
    assert (result.status, result.solution, result.values) == ("complete", None, None)
    with pytest.raises(InputError, match="no solution"):
        result["columns"]


def test_a_time_out_keeps_the_best_and_a_wrong_solution_is_not_given(write):
    backend = write(
        "slow.py",
        """
        import time
        from solvers import Search, Solver

        class Slow(Solver):
            tasks = ("solve", "optimize")

            def supports(self, problem):
                return True

            def prepare(self, problem):
                return Steps()

            prepare_to_optimize = prepare

        class Steps(Search):
            def solutions(self):
                yield (5,)
                yield (4,)
                time.sleep(600)
        """,
    )
    m = Model()
    x, hidden = m.int_var("x", range(9)), m.int_var("hidden", range(2))
    m.output(x)
    m.minimize(x)
    result = experiments.solve(m, f"{backend}:Slow", timeout=0.5)
    assert (result.status, result.objective, result.values) == ("timeout", 4, {"x": 4})
    assert "no optimum is proved" in repr(result)
    with pytest.raises(InputError, match="gave no value for hidden"):
        result[hidden]
    m.add(x != 5)
    with pytest.warns(UserWarning, match="invalid solution"):
        result = experiments.solve(m, f"{backend}:Slow", timeout=30)
    assert (result.status, result.values) == ("error", None)


def test_a_file_is_read_under_the_limit(write):
    result = experiments.solve(write("endless.py", "while True: pass"), timeout=0.2)
    assert (result.status, result.problem, result.values) == ("timeout", None, None)
    assert repr(result).endswith("(auto)")


def test_a_script_needs_no_guard_and_keeps_no_process(processes, write):
    write("a.cnf", "p cnf 1 1\n1 0\n")
    script = """
        import experiments, psutil
        print(experiments.solve("a.cnf", "backtracking").values, psutil.Process().children(recursive=True))
    """
    assert processes.run(write("mine.py", script), program=sys.executable) == (0, "{'x1': True} []\n", "")
    assert processes.all_end()


def test_json_has_the_values_of_the_first_solution(cpbench):
    none, two = cpbench("solve", "queens", "3..4", "--all", "-b", "sets", "--json").records
    assert none["values"] is None
    assert two["values"] == {"columns": two["solutions"][0]} and len(two["solutions"]) == 2


def test_compare_takes_paths_and_keeps_each_solution(write):
    path = write("a.cnf", "p cnf 2 2\n1 0\n-2 0\n")
    frame = experiments.compare([Queens(3), path, Queens(1)], "backtracking", task="solve", repeats=1)
    assert list(frame.instance) == ["3", "a.cnf", "1"]
    assert list(frame.solutions) == [[], [(1, 0)], [(0,)]]
