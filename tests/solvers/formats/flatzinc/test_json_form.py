"""Reading FlatZinc's JSON form."""

import gzip
import json

import pytest

from solvers import InputError, get_solver
from solvers.formats.flatzinc.reader import read_model

SEARCH = {"id": "int_search", "args": [["x"], "first_fail", "indomain_max", "complete"]}
SAMPLE = {
    "variables": {
        "x": {"type": "int", "domain": [[1, 3]], "ann": [{"id": "mzn_path", "args": [{"string": 'a";\n%é'}]}]},
        "y": {"type": "int", "domain": [[1, 1], [3, 4]]},
        "same": {"type": "int", "rhs": "y"},
        "odd": {"type": "bool", "domain": [[True, True]], "introduced": True},
        "less": {"type": "bool", "defined": True},
        "total": {"type": "int"},
    },
    "arrays": {"signs": {"a": [1, 1, -1]}, "flags": {"a": [False, "less"]}},
    "constraints": [
        {"id": "set_in_reif", "args": ["x", {"set": [[1, 1], [3, 3]]}, "odd"]},
        {"id": "int_lt_reif", "args": ["x", "y", "less"], "defines": "less"},
        {"id": "int_lin_eq", "args": ["signs", ["x", "y", "total"], 0], "ann": ["domain"]},
    ],
    "output": ["x", "same", "flags"],
    "solve": {"method": "maximize", "objective": "total", "ann": [{"id": "seq_search", "args": [[SEARCH]]}]},
    "version": "1.0",
}
SOLUTIONS = [(x, y, 0, int(x < y)) for x in (1, 3) for y in (1, 3, 4)]


@pytest.fixture
def read(write):
    return lambda **changes: read_model(write("a.fzn.json", json.dumps(SAMPLE | changes)))


def test_every_kind_of_part(read):
    model = read()
    assert sorted(get_solver("backtracking").solutions(model)) == SOLUTIONS
    assert get_solver("backtracking").optimize(model).objective == 7
    assert [(hint.order, hint.values) for hint in model.hints] == [("first-fail", "max")]


def test_a_program_gets_the_text_form(read, program):
    gecode = get_solver(f"fzn:{program('fzn-gecode')}")
    assert sorted(gecode.solutions(read())) == SOLUTIONS
    assert gecode.optimize(read()).objective == 7


@pytest.mark.parametrize("last", ["infinity", "4000000000"])
def test_a_vast_set_with_gaps(write, last):
    constraints = [*SAMPLE["constraints"], {"id": "set_in", "args": ["y", {"set": [[1, 1], [4, "LAST"]]}]}]
    model = read_model(write("a.fzn.json", json.dumps(SAMPLE | {"constraints": constraints}).replace('"LAST"', last)))
    assert get_solver("backtracking").count(model) == 4


@pytest.mark.parametrize("name", ["a.fzn.json.gz", "a.fzn.gz"])
def test_the_command_finds_it_compressed_in_a_folder(cpbench, write, name):
    folder = write(name, gzip.compress(json.dumps(SAMPLE, indent=2).encode("utf-16"))).parent
    assert cpbench("count", "model", folder, "-b", "backtracking", "--json").records[0]["count"] == len(SOLUTIONS)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"version": "2.0"}, "version '2.0'"),
        ({"extra": 1}, "the key 'extra' is not supported"),
        ({"output": ["w"]}, "the output w is not declared"),
        ({"constraints": {}}, "expected a list"),
        ({"constraints": [{"id": "int_le"}]}, 'constraint 1: the key "args" is missing'),
        ({"constraints": [{"id": "int_le", "args": ["x", None]}]}, "constraint 1: None is no value"),
        ({"constraints": [{"id": "int_le", "args": ["x", "w"]}]}, "constraint 1: w is not declared"),
        ({"constraints": [{"id": "int_le", "args": ["x, y"]}]}, "constraint 1: 'x, y' is not a name"),
        ({"constraints": [{"id": "knit", "args": []}]}, "constraint 1: the constraint knit is not supported"),
        ({"variables": SAMPLE["variables"] | {"f": {"type": "float"}}}, "variable 'f': f is a float"),
        ({"variables": SAMPLE["variables"] | {"s": {"type": "set of int"}}}, "variable 's': s is a set variable"),
        ({"variables": SAMPLE["variables"] | {"w": {"type": "int", "domain": [1, 2]}}}, "variable 'w': expected a"),
        ({"solve": {"method": "minimize"}}, "solve: the method must be"),
    ],
)
def test_refusals_name_the_part(read, changes, cause):
    with pytest.raises(InputError, match=f"a.fzn.json: {cause}"):
        read(**changes)


@pytest.mark.parametrize(
    ("text", "cause"),
    [('{\n"variables": {', ":2: .*cut off"), ('{"a": 1, "a": 2}', "given twice"), ("[" * 100_000, "too deep")],
    ids=["cut off", "repeated", "deep"],
)
def test_damaged_json(write, text, cause):
    with pytest.raises(InputError, match=cause):
        read_model(write("a.fzn.json", text))
