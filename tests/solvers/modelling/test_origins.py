"""Each constraint's name, place and text, from every kind of model to every message."""

import inspect
import linecache
import pickle
import warnings

import pytest

from experiments.fuzzing.shrinking import Draft
from experiments.running.recheck import recheck
from experiments.storage.identity import fingerprint
from solvers import InputError, Model, Queens
from solvers.formats import python_writer
from solvers.formats.dimacs import reader as dimacs
from solvers.formats.flatzinc import reader as flatzinc
from solvers.formats.minizinc import reader as mzn
from solvers.formats.xcsp3 import reader as xcsp3
from solvers.loading.python import shipped_module
from solvers.loading.user_code import load_file

ROSTER = """
    from solvers import Model

    model = Model()
    x, y, z = model.int_vars("x", 3, range(3))
    model.add(x != 1, y != 1, name="ward limit")
    model.all_different(
        [y, z]
    )
    """


def origins(model):
    return [tuple(model.origin(index)) for index in range(len(model.constraints))]


def test_bool_vars_has_a_shape():
    grid = Model().bool_vars("open", (2, 3))
    assert [len(row) for row in grid] == [3, 3]
    assert (grid[1][2].name, list(grid[1][2].values)) == ("open[1][2]", [0, 1])


def test_every_method_that_adds_a_constraint_passes_on_its_name():
    methods = [method for name, method in vars(Model).items() if inspect.isfunction(method) and name != "miniature"]
    adders = [method for method in methods if "self.add(" in inspect.getsource(method)]
    assert len(adders) >= 10
    for method in adders:
        assert inspect.signature(method).parameters["name"].default is None
        assert "name=name" in inspect.getsource(method)


@pytest.mark.parametrize("name", ["", " ", 3, ["a"]])
def test_a_bad_name_adds_nothing(name):
    model = Model()
    with pytest.raises(InputError, match="a constraint's name"):
        model.add(model.bool_var("b"), name=name)
    assert not model.constraints


def test_a_python_model_knows_its_lines_even_once_its_file_is_gone(write):
    path = write("roster.py", ROSTER)
    pickled = pickle.dumps(load_file(path).model)
    path.unlink()
    model = pickle.loads(pickled)
    named = "ward limit", f"{path}:5", 'model.add(x != 1, y != 1, name="ward limit")'
    assert origins(model) == [named, named, (None, f"{path}:6", "model.all_different( [y, z] )")]
    assert model.violation([0, 1, 2]) == f"ward limit ({path}:5): x[1] != 1 does not allow x[1] = 1"
    assert model.violation([0, 2, 2]).startswith(f"{path}:6: ")


def test_a_notebooks_cell_is_a_place(monkeypatch):
    cell = "model = Model()\nmodel.add(model.bool_var('b'))\n"
    monkeypatch.setitem(linecache.cache, "<cell-3>", (len(cell), None, cell.splitlines(True), "<cell-3>"))
    names = {"Model": Model}
    exec(compile(cell, "<cell-3>", "exec"), names)
    assert origins(names["model"]) == [(None, "<cell-3>:2", "model.add(model.bool_var('b'))")]


def test_a_shipped_model_has_places_and_a_puzzle_has_none(root):
    origin = shipped_module("latin-square").model(3).origin(0)
    file, line = origin.where.split(":")
    assert file == "solvers/library/latin_square.py"
    assert (root / file).read_text().splitlines()[int(line) - 1].strip() == origin.text
    assert Queens(4).to_model().origin(0)[:2] == (None, None)


def test_names_and_places_are_no_part_of_the_identity(write):
    other = ROSTER.replace("ward limit", "cover").replace("\n\n", "\n\n\n")
    first, second = load_file(write("a.py", ROSTER)).model, load_file(write("b.py", other)).model
    assert fingerprint(first) == fingerprint(second)


def test_a_constraint_is_named_when_only_the_outputs_are_known():
    model = Model()
    x, hidden = model.int_vars("x", 2, range(4))
    model.output(x)
    model.add(hidden == x, name="channel")
    model.add(x != 1, name="direct")
    model.add(hidden != 2, name="indirect")
    assert model.violation([0]) is None
    assert model.violation([1]).startswith("direct (")
    assert "they fail most often at indirect (" in model.violation([2])


def test_shrinking_and_the_export_keep_names(write):
    model = load_file(write("roster.py", ROSTER.replace("ward limit", r"it's \"né\"\n"))).model
    shrunk = Draft.of(model).without({0}).fixing({2: 0}).model()
    assert origins(shrunk) == origins(model)[1:]
    again = load_file(write("again.py", "\n".join(python_writer.write(shrunk)))).model
    assert [name for name, _, _ in origins(again)] == ['it\'s "né"\n', None]


def test_xcsp3_names_are_ids_and_notes(write):
    text = """
        <instance format="XCSP3" type="CSP">
          <variables><array id="x" size="[3]">0..2</array></variables>
          <constraints>
            <intension id="first" note="unused">ne(x[0],0)</intension>
            <block note="no ties">
              <group>
                <intension>ne(%0,%1)</intension>
                <args>x[0] x[1]</args>
                <args>x[1] x[2]</args>
              </group>
            </block>
            <allDifferent>x[]</allDifferent>
          </constraints>
        </instance>
        """
    path = write("a.xml", text)
    model = xcsp3.read_model(path)
    expected = [("first", 4), ("no ties", 8), ("no ties", 9), (None, 12)]
    assert [origin[:2] for origin in origins(model)] == [(name, f"{path}:{line}") for name, line in expected]
    assert model.violation([1, 2, 2]).startswith(f"no ties ({path}:9): ")


def test_flatzinc_has_lines_and_minizincs_names(write):
    text = r"""
        var 0..3: x :: output_var;
        constraint int_ne(x, 1) :: mzn_constraint_name("pas \"un\"; é");
        constraint int_ne(x, 2);
        solve satisfy;
        """
    path = write("a.fzn", text)
    model = flatzinc.read_model(path)
    assert model.violation([1]).startswith(f'pas "un"; é ({path}:2): ')
    assert model.violation([2]).startswith(f"{path}:3: ")


@pytest.mark.parametrize("most_apart", [1, 100])
def test_a_clause_is_known_by_the_line_that_it_starts_on(write, monkeypatch, most_apart):
    monkeypatch.setattr(dimacs, "MOST_APART", most_apart)
    path = write("a.cnf", "p cnf 2 3\n1 2 0 -1\n-2 0\nc so\n-1 2 0\n")
    model = pickle.loads(pickle.dumps(dimacs.read_model(path)))
    for solution, line in [([0, 0], 2), ([1, 1], 2), ([1, 0], 5)]:
        assert model.violation(solution).startswith(f"{path}:{line}: ")
    assert model.violation([0, 1]) is None


def test_minizinc_gives_names_and_lines(write, minizinc):
    text = """
        include "all_different.mzn";
        array[1..3] of var 0..5: x;
        constraint :: "ward limit" x[1] + x[2] <= 6;
        constraint
          all_different(x);
        solve satisfy;
        """
    path = write("a.mzn", text)
    model = pickle.loads(pickle.dumps(mzn.read_model(path)))
    before = fingerprint(model)
    assert model.violation([4, 5, 0]).startswith(f"ward limit ({path}:3): ")
    assert (None, f"{path}:5", "all_different(x);") in origins(model)
    assert fingerprint(model) == before


def test_minizinc_names_the_file_if_it_cannot_be_compiled_again(write, program):
    program("minizinc")
    path = write("a.mzn", 'var 0..5: x; var 0..5: y;\nconstraint :: "order" x < y;\nsolve satisfy;\n')
    model = mzn.read_model(path)
    path.unlink()
    assert model.violation([1, 0]).startswith(f"order ({path}): ")


def test_a_pair_of_values_warns_once_for_each_place():
    model = Model()
    with pytest.warns(UserWarning, match=r"range\(0, 6\).*\[0, 5\]") as warned:
        for high in (5, 6, 7):
            z = model.int_var(f"z{high}", (0, high))
        model.int_vars("many", 3, (0, 5))
    assert [warning.filename for warning in warned] == [__file__] * 2
    assert list(z.values) == [0, 7]


@pytest.mark.parametrize("values", [(0, 1), (3, 3), (5, 0), (0, 2, 5), (4,), [0, 5], {0, 5}, range(0, 6, 5)])
def test_other_values_do_not_warn(values):
    with warnings.catch_warnings(action="error"):
        assert set(Model().int_var("z", values).values) == set(values)


def test_the_warning_reaches_the_command_line(cpbench, write):
    write("pair.py", 'from solvers import Model\nmodel = Model()\nmodel.int_var("z", (0, 5))\n')
    outcome = cpbench("count", "model", "pair.py", "-b", "backtracking")
    assert outcome.code == 0
    assert outcome.err.count("pair.py:3: (0, 5) means only the two values") == 1


def test_minizincs_own_check_names_the_line(write, minizinc):
    path = write("a.mzn", "var 0..5: x; var 0..5: y;\nconstraint x != y;\nconstraint x * y != 4;\nsolve satisfy;\n")
    record = recheck(mzn.read_model(path), "a.mzn", [((1, 4), None)], native="mine")
    assert "since it breaks the constraint at a.mzn:3;" in record.accusation
