import os
import shlex
from importlib.metadata import PackageNotFoundError, files

import pytest

from solvers import GaveUp, InputError, Model, Queens, Unsupported, get_solver
from solvers.errors import BadAnswer
from solvers.formats.xcsp3.reader import read_model
from tests.xcsp3_samples import every_global, formula, instance, tag


@pytest.fixture(scope="module")
def ace(program):
    """The start of a spec. The jar is only located: importing pycsp3 would act on the command line."""
    try:
        [jar] = [file.locate() for file in files("pycsp3") if file.match("ACE*.jar")]
    except PackageNotFoundError:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("pycsp3 is not installed")
    return f"xcsp3:{program('java')} -XX:TieredStopAtLevel=1 -jar {shlex.quote(str(jar))} {{file}}"


def test_ace_lists_the_solutions_of_every_constraint_that_we_write(ace):
    expected = sorted(get_solver("backtracking").solutions(every_global()))
    assert len(expected) > 10
    assert sorted(get_solver(f"{ace} -s=all -xe").solutions(every_global())) == expected


def test_ace_optimises(ace):
    model = Queens(6).to_model()
    model.maximize(7 - 2 * model.variables[0] + model.variables[1])
    best = get_solver(ace).optimize(model)
    assert best.objective == 8
    assert model.is_solution(best.solution)


def test_ace_counts_a_file_without_its_objective(ace, write):
    text = instance(formula("lt(x[0],x[1])"), rest="<objectives><minimize> x[3] </minimize></objectives>")
    search = get_solver(f"{ace} -s=all").prepare(read_model(write("a.xml", text)))
    assert search.count() == 6 * 4
    assert {"own_seconds", "wrong_decisions"} <= search.statistics.keys()


def test_ace_stays_wrong_where_it_is_wrong(ace, write):
    model = read_model(write("a.xml", instance(tag("noOverlap", origins="x[0..1]", lengths="x[2..3]"))))
    assert get_solver("backtracking").count(model) == 172
    assert get_solver(f"{ace} -s=all").count(model) == 156


# What other programs may print. The instance has the six solutions of x[0] < x[1].


@pytest.fixture
def pair(write):
    return read_model(write("pair.xml", instance(formula("lt(x[0],x[1])"))))


@pytest.fixture
def least(write):
    objective = "<objectives><minimize> x[1] </minimize></objectives>"
    return read_model(write("least.xml", instance(formula("lt(x[0],x[1])"), rest=objective)))


@pytest.fixture
def printing(write):
    def solver(*lines, code=0):
        script = write("solver.sh", f"cat {write('said.txt', chr(10).join(lines))}; exit {code}")
        return get_solver(f"xcsp3:sh {script} {{file}}")

    return solver


def v(values, names="x[0] x[1]"):
    lines = ["<instantiation id='s'>", f"\t<list>{names}</list>", f"<values> {values} </values>", "</instantiation>"]
    return "\n".join(f"v {line}" for line in lines)


SAT = "s SATISFIABLE"
COMPLETE = "d COMPLETE EXPLORATION"


def test_a_program_that_lists_all_and_repeats_the_last(printing, pair):
    solver = printing(
        "c hello", v("0 1"), v("2 0 *x2", "x[1] x[0] x[2..3]"), v("1 2 * *", "x[]"), SAT, v("1 2 * *", "x[]"), COMPLETE
    )
    assert list(solver.solutions(pair)) == [(0, 1), (0, 2), (1, 2)]
    assert solver.count(pair) == 3


def test_a_star_stands_for_every_value(printing, pair):
    solver = printing(SAT, v("* 3"), COMPLETE)
    assert list(solver.solutions(pair)) == [(0, 3), (1, 3), (2, 3), (3, 3)]
    assert solver.count(pair) == 4


def test_a_program_that_stops_at_one_solution_gives_no_count(printing, pair):
    solver = printing(SAT, v("0 1"), "d FOUND SOLUTIONS 1", "d INCOMPLETE EXPLORATION")
    assert next(solver.solutions(pair)) == (0, 1)
    assert solver.count(pair, limit=1) == 1
    for ask in (solver.count, lambda problem: list(solver.solutions(problem))):
        with pytest.raises(Unsupported, match="COMPLETE EXPLORATION"):
            ask(pair)


def test_a_program_that_only_counts_gives_no_list(printing, pair):
    solver = printing(f"\x1b[92m{SAT}\x1b[0m", v("2 3"), "d FOUND SOLUTIONS\x1b[0m  6", COMPLETE)
    assert [solver.count(pair, limit) for limit in (None, 4, 7)] == [6, 4, 6]
    with pytest.raises(Unsupported, match="only 1 of"):
        list(solver.solutions(pair))
    pair.output(pair.variables[0])  # its count is of all the variables
    with pytest.raises(Unsupported, match="only 1 of"):
        solver.count(pair)


def test_no_solution(printing, pair, least):
    solver = printing("s UNSATISFIABLE", code=20)
    assert solver.count(pair) == solver.count(pair, limit=1) == 0
    assert solver.optimize(least) is None


def test_only_a_proved_optimum_is_one(printing, least):
    improving = ["o 3 0.1", v("0 3"), "o 1", v("0 1")]
    assert printing(*improving, "s OPTIMUM FOUND").optimize(least) == (1, (0, 1))
    with pytest.raises(GaveUp):
        printing(*improving, SAT).optimize(least)
    with pytest.raises(BadAnswer, match="claimed the objective 0"):
        printing(*improving, "o 0", "s OPTIMUM FOUND").optimize(least)


@pytest.mark.parametrize(
    ("lines", "code", "error", "words"),
    [
        (["! ERROR: bad luck"], 0, BadAnswer, "no status line.*bad luck"),
        ([SAT, v("0 1"), COMPLETE], 1, BadAnswer, "code 1"),
        ([SAT, v("0 1")[:-9], COMPLETE], 0, BadAnswer, "no whole <instantiation>"),
        ([SAT, v("0", "x[0]"), COMPLETE], 0, BadAnswer, r"no value for x\[1\]"),
        ([SAT, v("0 1 2"), COMPLETE], 0, BadAnswer, "3 values for 2"),
        ([v("0 1"), "s UNSATISFIABLE"], 0, BadAnswer, "and then said UNSAT"),
        (["s UNKNOWN"], 0, GaveUp, "UNKNOWN"),
        (["s UNSUPPORTED"], 0, Unsupported, "does not support"),
    ],
)
def test_what_is_no_answer(printing, pair, lines, code, error, words):
    with pytest.raises(error, match=words):
        list(printing(*lines, code=code).solutions(pair))


def test_a_file_goes_to_the_program_as_it_is(pair, tmp_path):
    solver = get_solver(f"""xcsp3:sh -c 'cp "$0" {tmp_path}/given; echo s UNSATISFIABLE' {{file}}""")
    solver.count(pair)
    assert (tmp_path / "given").read_bytes() == (tmp_path / "pair.xml").read_bytes()


def test_refusals(printing):
    with pytest.raises(InputError, match="file"):
        get_solver("xcsp3:sh")
    model = Model()
    x, y = model.int_vars("x", 2, range(2**31))
    model.add(x * y >= 2**40)
    with pytest.raises(Unsupported, match="up to ±2,147,483,647"):
        printing(SAT).count(model)
