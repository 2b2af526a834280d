"""A user's Python model file, through the commands."""

import pytest


@pytest.mark.parametrize("backend", ["backtracking", "cpsat", "sat", "python-constraint"])
@pytest.mark.slow
def test_the_shipped_examples(cpbench, root, backend):
    def answers(name, *flags):
        path = root / "experiments/suites/models" / name
        return cpbench("solve", "model", path, *flags, "--all", "-b", backend, "--json").records

    assert answers("send_more_money.py")[0]["solutions"] == [[9, 5, 6, 7, 1, 0, 8, 2]]
    assert answers("map_colouring.py")[0]["count"] == 18
    assert [record["count"] for record in answers("magic_square.py", "--size", "1..3")] == [1, 0, 8]


@pytest.mark.parametrize(
    ("source", "flags", "cause"),
    [
        ("x = 1", [], "must define `model`"),
        ("def model(n): pass", [], "--size"),
        ("def model(n): pass", ["--size", "2"], "NoneType"),
        ("model = (", [], "mine.py:1: SyntaxError"),
        ("\nx = 1\nmodel = 1 / 0", [], "mine.py:2: ZeroDivisionError"),
        ("import solvers\nmodel = solvers.Model()", ["--size", "2"], "no size"),
    ],
)
def test_a_bad_model_file_gets_one_line(cpbench, write, source, flags, cause):
    write("mine.py", source)
    assert cpbench("count", "model", "mine.py", *flags).is_refusal(cause)


def test_a_model_file_is_held_to_the_limits(cpbench, write):
    write("mine.py", "import solvers\ndef model(n):\n    while n == 2: pass\n    return solvers.Model()")
    result = cpbench("count", "model", "mine.py", "--size", "1..3", "-b", "sat", "--timeout", 0.5, "--json")
    assert (result.code, [row["status"] for row in result.records]) == (3, ["complete", "timeout", "complete"])
    compared = cpbench("compare", "model", "mine.py", "--size", 2, "--build-timeout", 0.3)
    assert compared.is_refusal("mine.py:2 was not built")


def test_what_a_model_file_prints_stays_out_of_the_json(cpbench, write):
    write(
        "mine.py", "import os, solvers\nprint(1)\nos.system('echo 2')\nclass Mine(solvers.Model): pass\nmodel = Mine()"
    )
    assert cpbench("count", "model", "mine.py", "-b", "sat", "--json").record["count"] == 1
