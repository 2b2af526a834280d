"""Outside programs: whose vote they are, and what is recorded of them."""

import json
import sys
from hashlib import sha256

import pytest

from experiments.analysis.verdict import judge
from experiments.records import Case, Results, Run

OR = "p cnf 2 1\n1 2 0\n"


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
        write(name, f"print('s mc 3')  # {name}")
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
    assert "are not known to share any reader, model, encoding or library" in report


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
