"""Holding models to the teacher's."""

import pytest

from tests.experiments.teaching.check.samples import notebook

PYTHON = """
from solvers import Model

def model(n=4):
    m = Model()
    q = m.int_vars("q", n, range(1, n + 1))
    m.all_different(q)
    m.all_different([q[i] + i for i in range(n)], name="rising")
    m.all_different([q[i] - i for i in range(n)], name="falling")
    m.minimize(q[0])
    return m
"""
MINIZINC = """include "alldifferent.mzn";
int: n;
array[1..n] of var 1..n: q;
constraint alldifferent(q);
constraint forall(i, j in 1..n where i < j)(
    abs(q[i] - q[j]) != j - i);
solve minimize q[1];
"""


def marks(cpbench, write, suffix, source, changes, *flags):
    for name, (old, new, *_) in changes.items():
        assert old in source
        write(f"class/{name}/mine{suffix}", source.replace(old, new))
    result = cpbench("check", "class", "--reference", write(f"class/teacher{suffix}", source), "--json", *flags)
    found = {mark["student"]: mark for mark in result.records}
    assert found.keys() >= changes.keys()
    for name, (_, _, status, words) in changes.items():
        assert found[name]["status"] == status, found[name]
        assert words in f"{found[name]['reason']} {found[name]['evidence']}"
    return found


@pytest.mark.slow
def test_python_models(cpbench, write):
    aim = "    m.minimize"
    forgets = ("q[i] - i", "q[i]", "wrong", "invents a solution, which the reference forbids: falling (")
    changes = {
        "renamed": ('"q"', '"row"', "pass", ""),
        "helper": (aim, '    m.bool_var("spare")\n' + aim, "pass", ""),
        "forgets": forgets,
        "forgets too": forgets,
        "forgets as well": forgets,
        "loses": (aim, "    m.add(q[0] != 5)\n" + aim, "wrong", "8 of 10 solutions, and loses a solution: mine.py:9"),
        "objective": ("(q[0])", "(q[0] + 1)", "wrong", "its optimum is 3, and the reference's is 2"),
        "aimless": (aim, "    ", "wrong", "it has no objective"),
        "longer": ('"q", n,', '"q", n + 1,', "error", "q (5 values), and must be q (4 values)"),
        "crashes": ("return m", "return 1 / 0", "error", "mine.py:10: ZeroDivisionError"),
        "dies": ("return m", "__import__('os')._exit(3)", "error", "exited with code 3"),
    }
    write("class/notebook.ipynb", notebook("%matplotlib inline", PYTHON))
    found = marks(cpbench, write, ".py", PYTHON, changes, "--param", "n=4..5")
    assert (found["loses"]["score"], found["notebook"]["score"], len(found)) == (0.5, 1, len(changes) + 1)


@pytest.mark.slow
def test_minizinc_models(cpbench, write, program):
    program("minizinc")
    changes = {
        "same": ("i < j", "j > i", "pass", ""),
        "forgets": ("constraint alldifferent(q);", "", "wrong", "teacher.mzn:4: constraint alldifferent(q);"),
        "loses": (
            "solve",
            "constraint q[1] != 3;\nsolve",
            "wrong",
            "mine.mzn:7: constraint q[1] != 3; q = [3, 1, 4, 2]",
        ),
        "refuted": ("solve", "constraint q[1] > 9;\nsolve", "wrong", "mine.mzn:7: constraint q[1] > 9;"),
        "slip": ("int: n;", "int n;", "error", "mine.mzn:2"),
    }
    marks(cpbench, write, ".mzn", MINIZINC, changes, "--data", write("class/four.dzn", "n = 4;"))
    result = cpbench("check", write("mine.mzn", MINIZINC + "n = 4;"), "--reference", write("teacher.py", PYTHON))
    assert "passed (teacher.py: 2 solutions, and the optimum 2)" in result.out


@pytest.mark.slow
@pytest.mark.parametrize("reference", ["class/right.py", "class/right.mzn"])
def test_a_class_that_mixes_the_languages(cpbench, write, program, reference):
    program("minizinc")
    write("class/right.py", PYTHON)
    write("class/right.mzn", MINIZINC)
    write("class/wrong.mzn", MINIZINC + "constraint q[1] != 5;")
    right, wrong = cpbench("check", "class", "--reference", reference, "--param", "n=4..5", "--json").records
    assert (right["status"], wrong["score"], wrong["instance"]) == ("pass", 0.5, f"{reference[6:]}:n=5")
    assert "wrong.mzn:8: constraint q[1] != 5;" in wrong["reason"]


@pytest.mark.slow
def test_sets_whose_possible_members_differ(cpbench, write, program):
    program("minizinc")
    source = "var set of 1..3: s;\nconstraint card(s) = 1;\n"
    changes = {
        "wider": ("1..3: s;", "1..4: s; constraint not (4 in s);", "pass", ""),
        "invents": ("1..3", "1..4", "wrong", "s = {4}"),
        "loses": ("1..3", "1..2", "wrong", "s = {3}"),
    }
    marks(cpbench, write, ".mzn", source, changes)


@pytest.mark.slow
def test_too_many_solutions_to_list(cpbench, write):
    source = 'from solvers import Model\nmodel = Model()\nx = model.int_vars("x", 6, range(10))\nmodel.add(x[0] < x[5])'
    changes = {
        "same": ("x[0] < x[5]", "x[5] > x[0]", "pass", ""),
        "invents": ("<", "<=", "wrong", "invents a solution"),
        "loses one": (
            "x[5])",
            "x[5], sum(x) != 53)",
            "wrong",
            "it has 449,999 solutions, and the reference has 450,000",
        ),
    }
    marks(cpbench, write, ".py", source, changes)


def test_bad_input(cpbench, write):
    write("mine.py", PYTHON)
    assert cpbench("check", "mine.py", "--reference", write("broken.py", "1 / 0")).is_refusal("the reference", "Zero")
    assert cpbench("check", "mine.py", "--reference", "mine.py", "--sizes", "4").is_refusal("--sizes")
    assert cpbench("check", "mine.py", "--param", "n=4").is_refusal("--reference")
    assert cpbench("check", "mine.py", "--reference", "mine.py", "--param", "n=4..").is_refusal("needs an end")
