"""Outside programs: answers that cannot be right, whose vote they are, and what is recorded of them."""

import json
import shlex
import sys
from hashlib import sha256

import pytest

from experiments.analysis.verdict import judge
from experiments.records import Case, Results, Run
from solvers import Queens, Unsupported, get_solver
from solvers.backends.programs.process import ProgramRun, program_in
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
def script(write):
    """An executable that prints `text`, and then does `after`."""

    def script(text, after="", name="solver.sh"):
        path = write(name, f"#!/bin/sh\nprintf '%s\\n' {shlex.quote(text)}\n{after}\n".encode())
        path.chmod(0o755)
        return path

    return script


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


def test_no_output_is_lost_when_a_program_ends_before_it_is_read():
    with ProgramRun(["sh", "-c", "seq 10000; sleep 3 &"]) as run:
        run.exit_code()
        assert list(run.lines()) == list(map(str, range(1, 10001)))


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


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("./solver -c a.py {file}", "./solver"),
        ("java -Xmx2g -jar A.jar {file} -s=all", "A.jar"),
        ("java -cp A.jar:B.jar org.Main {file}", "A.jar"),
        ("/usr/bin/python3.11 -W ignore a.py {file}", "a.py"),
        ("python -m solver a.py", "solver"),
        ("env SEED=1 timeout 5s nice -n 3 ./solver {file}", "./solver"),
        ("bash -c 'exec ./solver -a \"$0\"' {file}", "./solver"),
        ("taskset -c 0 ./solver {file}", "./solver"),
    ],
)
def test_the_program_of_a_command_line(command, expected):
    assert program_in(shlex.split(command), {"./solver", "A.jar", "B.jar", "a.py"}.__contains__) == expected


def test_variants_of_one_program_are_one_vote(cpbench, script, write, tmp_path):
    write("or.cnf", OR)
    (tmp_path / "link").symlink_to(script("s mc 4"))
    variants = ["-b", "dimacs:./solver.sh -a {file}", "-b", "dimacs:sh solver.sh {file}", "-b", "dimacs:./link {file}"]
    result = cpbench("compare", "model", "or.cnf", *variants, "-b", "backtracking", "--repeats", 1)
    assert "are disputed" in result.out and "is wrong" not in result.out


def test_two_programs_of_one_interpreter_are_two_votes(cpbench, write):
    write("or.cnf", OR)
    backends = []
    for name in ("a.py", "b.py"):
        write(name, "print('s mc 3')")
        backends += ["-b", f"dimacs:{sys.executable} -IS {name} {{file}}"]
    assert cpbench("compare", "model", "or.cnf", *backends, "--repeats", 1, "--json").record["independent"]


@pytest.mark.slow
@pytest.mark.parametrize(("other", "independent"), [("bitmask", False), ("sets", True)])
def test_auto_votes_as_the_backend_that_it_chose(cpbench, other, independent):
    result = cpbench("compare", "queens", 6, "--block", "a1", "-b", "auto", "-b", other, "--repeats", 1, "--json")
    assert (result.record["verdict"], result.record["independent"]) == ("agree", independent)


@pytest.mark.parametrize(
    ("answers", "wrong", "independent"),
    [
        ({"gecode": 4, "fzn:fzn-gecode -p 2": 4}, "", False),
        ({"xcsp3:java -jar A.jar {file}": 4, "xcsp3:java -jar B.jar {file}": 4}, "", True),
        ({"auto": 4, "cpsat": 4}, "", False),
        ({"fzn:x -a": 4, "fzn:x -b": 5, "fzn:x -c": 6, "cpsat": 3, "sat": 3}, "fzn:x -a,fzn:x -b,fzn:x -c", True),
    ],
)
def test_votes_in_a_folder_that_has_only_labels(answers, wrong, independent):
    key, results = {"problem": "p", "instance": "i"}, Results()
    for backend, answer in answers.items():
        results.add(Run(**key, backend=backend, status="complete", count=answer))
    verdict = judge(results, Case(**key, series="s"))
    assert (",".join(sorted(verdict.wrong)), verdict.independent) == (wrong, independent)


@pytest.mark.slow
def test_the_version_and_the_hash_of_a_program_are_kept(cpbench, script, write, tmp_path):
    write("or.cnf", OR)
    silent = script("s mc 3", 'echo "$@" >> calls', name="silent.sh")
    write("told.sh", 'if [ "$1" = --version ]; then echo Told 1.2.3; else echo s mc 3; fi')
    backends = ["-b", "dimacs:./silent.sh {file}", "-b", "dimacs:sh told.sh {file}"]
    assert cpbench("compare", "model", "or.cnf", *backends, "--repeats", 1, "--out", "out").code == 0
    digest = sha256(silent.read_bytes()).hexdigest()
    facts = json.loads((tmp_path / "out/experiment.json").read_text())["backends"]
    assert facts["dimacs:./silent.sh {file}"]["programs"] == [{"name": "silent.sh", "version": None, "sha256": digest}]
    assert "version" not in (tmp_path / "calls").read_text()
    report = (tmp_path / "out/report.md").read_text()
    assert digest[:12] in report and "Told 1.2.3" in report
    assert "No reader, model, encoding or library is known to be shared" in report


@pytest.mark.slow
def test_the_report_says_what_the_backends_share(cpbench, program, write, tmp_path):
    program("minizinc")
    program("fzn-gecode")
    write("a.mzn", "var 1..3: x; var 1..3: y; constraint x < y; solve satisfy;")
    backends = ["-b", "gecode", "-b", "fzn:fzn-gecode"]
    result = cpbench("compare", "model", "a.mzn", *backends, "--repeats", 1, "--out", "out", "--json")
    assert not result.record["independent"]
    report = (tmp_path / "out/report.md").read_text()
    assert "all share the compiler MiniZinc 2." in report
    assert ", cpbench's FlatZinc reader and cpbench's flattening." in report
    assert "fzn-gecode 6." in report
