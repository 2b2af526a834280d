"""Every protocol: answers that cannot be read, or cannot be right."""

import pytest

from solvers import Queens, Unsupported, get_solver
from solvers.errors import BadAnswer
from solvers.formats.dimacs.reader import read_model as read_cnf
from solvers.formats.flatzinc.reader import read_model as read_fzn
from solvers.formats.xcsp3.reader import read_model as read_xml

OR = "p cnf 2 1\n1 2 0\n"
LESS = "var 1..3: x :: output_var;\nvar 1..3: y :: output_var;\nconstraint int_lt(x,y);\nsolve satisfy;\n"
PERMUTATIONS = """<instance format="XCSP3" type="CSP"><variables><array id="x" size="[7]"> 0..6 </array></variables>
<constraints><allDifferent> x[] </allDifferent></constraints></instance>"""
COMPLETE = "s SATISFIABLE\nd COMPLETE EXPLORATION\n"
PAIRS = """
    from solvers import Model

    model = Model()
    a, b, c, d, free = (model.int_var(name, range(3)) for name in "abcde")
    model.add(a != b)
    model.add(c != d)
"""


def fzn(*solutions):
    return "".join(f"{solution}\n----------\n" for solution in solutions) + "==========\n"


def v(values):
    return f"v <instantiation><list> x[] </list><values> {values} </values></instantiation>\n"


@pytest.fixture
def count(script, write):
    """The count of a small problem, from a program of this protocol."""

    def count(protocol, text, after=""):
        problems = {
            "dimacs": lambda: read_cnf(write("or.cnf", OR)),
            "fzn": lambda: read_fzn(write("less.fzn", LESS)),
            "xcsp3": lambda: read_xml(write("many.xml", PERMUTATIONS)),
            "cmd": lambda: Queens(6),
        }
        placeholder = "{n}" if protocol == "cmd" else "{file}"
        return get_solver(f"{protocol}:{script(text, after)} {placeholder}").count(problems[protocol]())

    return count


@pytest.mark.parametrize("mark", ["", ",", ".", " ", "\u202f", "\u00a0", "\u2019"])
def test_a_count_in_groups_of_digits(count, mark):
    assert count("xcsp3", f"{COMPLETE}{v('0 1 2 3 4 5 6')}d FOUND SOLUTIONS  5{mark}040") == 5040


@pytest.mark.parametrize("bound", ["-5.000  (1 sols)", "\u22125\u00a0000", "-5000"])
def test_a_bound_in_groups_of_digits(script, write, bound):
    text = """<instance format="XCSP3" type="COP"><variables><array id="x" size="[1]"> -5000..0 </array></variables>
    <objectives><minimize> x[0] </minimize></objectives></instance>"""
    model = read_xml(write("least.xml", text))
    right = get_solver(f"xcsp3:{script(f'{v(-5000)}d BOUND {bound}', 'echo s OPTIMUM FOUND')} {{file}}")
    assert right.optimize(model).objective == -5000
    wrong = get_solver(f"xcsp3:{script(f'{v(-4000)}d BOUND {bound}', 'echo s OPTIMUM FOUND')} {{file}}")
    with pytest.raises(BadAnswer, match="claimed the objective -5000"):
        wrong.optimize(model)


@pytest.mark.parametrize(
    ("protocol", "text", "cause"),
    [
        *(("xcsp3", f"{COMPLETE}d FOUND SOLUTIONS {n}", "cannot be read") for n in ["", "many", "5,04", "5e3", "5 04"]),
        ("xcsp3", f"{COMPLETE}o soon", "cannot be read"),
        ("xcsp3", COMPLETE + v("0 1 2 3 4 5 6") * 30 + v("0 1 2 3 4 5 ?"), "cannot be read"),
        ("xcsp3", f"{COMPLETE}d FOUND SOLUTIONS -3", "negative"),
        ("xcsp3", f"{COMPLETE}d FOUND SOLUTIONS 823,544", "only 823,543 assignments"),
        ("xcsp3", f"{COMPLETE}{v('0 1 2 3 4 5 6')}d FOUND SOLUTIONS 0", "yet printed 1"),
        ("xcsp3", f"{COMPLETE}s UNSATISFIABLE", "and then UNSATISFIABLE"),
        ("dimacs", "s mc -3", "negative"),
        ("dimacs", "s SATISFIABLE\nc s exact arb int -3", "negative"),
        ("dimacs", "s mc 5", "only 4 assignments"),
        ("dimacs", "s mc " + "9" * 5000, "only 4 assignments"),
        ("dimacs", "s mc three", "cannot be read"),
        ("dimacs", "s mc 3\nc s exact arb int 3x", "cannot be read"),
        ("dimacs", "s mc 3\ns UNSAT", "cannot be read"),
        ("dimacs", "s mc 3\nv -1 -2 0", "do not satisfy"),
        ("dimacs", "s mc 3\nv 1 -1 2 0", "both true and false"),
        ("dimacs", "s UNSATISFIABLE\nv 1 2 0", "contradicted itself"),
        ("fzn", fzn(*["x = 1; y = 2;"] * 30, "x = 1; y = ?;"), "whole numbers for y"),
        ("fzn", fzn("x = 1; y = 2;", "x = 1;"), "whole numbers for y"),
        ("fzn", fzn("x = 1; y = 2;\n---------\nx = 1; y = 3;"), "two values"),
        ("fzn", "x = 1; y = 2;\n----------\nx = 1; y = 3;\n==========", "no ---------- after it"),
        ("fzn", "=====ERROR=====\n==========", "reported ERROR"),
        ("fzn", fzn(*(f"x = 1; y = {y};" for y in range(10))), "only 9 assignments"),
        ("cmd", "46657", "only 46,656 assignments"),
        ("cmd", "Found -4 solutions", "is neither"),
        ("cmd", "Found 5 040 solutions", "is neither"),
    ],
    ids=lambda value: value[-30:],
)
def test_an_answer_that_cannot_be_read_or_be_right_is_an_error(count, protocol, text, cause):
    with pytest.raises(BadAnswer, match=cause):
        count(protocol, text)


def test_a_count_in_floating_point_is_still_only_approximate(count):
    with pytest.raises(Unsupported, match="approximate"):
        count("dimacs", "s mc 3.0e0")


@pytest.mark.parametrize("child", ["(sleep 3; echo 's ; 4') &", "while echo; do :; done &"])
@pytest.mark.parametrize(
    ("protocol", "text"),
    [
        ("fzn", fzn("x = 1; y = 2;", "x = 1; y = 3;", "x = 2; y = 3;")),
        ("dimacs", "s mc 3"),
        ("xcsp3", f"{COMPLETE}d FOUND SOLUTIONS 3"),
        ("cmd", "3"),
    ],
    ids=lambda value: value[:6],
)
def test_a_program_that_has_ended_has_answered(count, protocol, text, child):
    """The child would spoil the answer, were it waited for."""
    assert count(protocol, text, child) == 3


@pytest.mark.parametrize(
    ("problem", "protocol", "text", "cause"),
    [
        ("model less.fzn", "fzn", fzn("x = 1; y = 2;", "x = 3; y = 2;"), "invalid solution, (3, 2)"),
        ("model less.fzn", "fzn", fzn("x = 1; y = 2;", "y = 2; x = 1;"), "(1, 2) twice"),
        ("model many.xml", "xcsp3", f"{COMPLETE}{v('0x7')}d FOUND SOLUTIONS 5040", "invalid solution"),
        ("queens 4", "fzn", fzn("shown = array1d(1..4, [0, 1, 2, 3]);"), "share a diagonal"),
        ("queens 4 --distinct", "fzn", fzn("shown = array1d(1..4, [0, 1, 2, 3]);"), "share a diagonal"),
        ("model parts.py", "fzn", fzn("shown = [0, 1];", "shown = [1, 1];"), "invalid solution, (1, 1, 1, 1, 0)"),
        ("model hides.py", "fzn", fzn("shown = [7];"), "7 is not a value"),
        ("queens 4", "cmd", "[[1, 3, 0, 2], [0, 1, 2, 3]]", "share a diagonal"),
    ],
    ids=lambda value: value[:20],
)
def test_the_command_count_checks_the_first_solutions(cpbench, script, write, problem, protocol, text, cause):
    write("less.fzn", LESS)
    write("many.xml", PERMUTATIONS)
    write("parts.py", PAIRS)
    write("hides.py", PAIRS + "    model.output(a, c)\n")
    placeholder = "{n}" if protocol == "cmd" else "{file}"
    result = cpbench("count", *problem.split(), "-b", f"{protocol}:{script(text)} {placeholder}")
    assert (result.code, result.out) == (1, "")
    assert cause in result.err


@pytest.mark.parametrize(("outputs", "expected"), [("", 108), ("    model.output(free, d, a)\n", 27)])
def test_right_solutions_of_parts_pass_that_check(cpbench, program, write, outputs, expected):
    write("parts.py", PAIRS + outputs)
    result = cpbench("count", "model", "parts.py", "-b", f"fzn:{program('fzn-gecode')}", "--json")
    assert (result.code, result.record["count"]) == (0, expected)
