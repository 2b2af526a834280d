"""One program has one vote, however it is started; and a bare count does not outvote a listing."""

import shutil

import pytest

from experiments.isolation.backend import Backend
from experiments.isolation.programs import facts_of

OVERCOUNT = "s SATISFIABLE\nc s exact arb int 4"


@pytest.fixture
def voter(script, tmp_path):
    shutil.copy(script(OVERCOUNT, name="bin/over.sh"), tmp_path / "copy.sh")
    script("s UNSATISFIABLE", name="other.sh")
    script("c wrapped", after='exec "$@"', name="wrap.sh")
    return lambda command: facts_of(Backend.of(f"dimacs:{command}", tmp_path))["voter"]


@pytest.mark.parametrize(
    "command",
    [
        "./copy.sh {file}",
        "./wrap.sh bin/over.sh {file}",
        "./wrap.sh -W 10 --quiet ./wrap.sh sh ./copy.sh {file}",
        "nohup bin/over.sh {file}",
        "bin/over.sh -mode sort {file} ./other.sh",
        "sh -c 'cd bin && ./over.sh {file}'",
        "sh -c 'ulimit -s 9000; cd bin; sh over.sh \"$0\" | tee log' {file}",
    ],
)
def test_the_same_program(voter, command):
    assert voter(command) == voter("bin/over.sh {file}")


def test_two_programs_under_one_wrapper(voter):
    assert voter("./wrap.sh bin/over.sh {file}") != voter("./wrap.sh ./other.sh {file}")


def test_counts_that_nobody_could_list_only_dispute_a_listing(cpbench, script, write, tmp_path):
    write("or.cnf", "p cnf 2 1\n1 2 0\n")
    first = script(OVERCOUNT, name="first.sh")
    second = script(OVERCOUNT, after="# another program", name="second.sh")
    backends = ("-b", f"dimacs:{first} {{file}}", "-b", f"dimacs:{second} {{file}}", "-b", "backtracking")
    cpbench("compare", "model", "or.cnf", *backends, "--repeats", 1, "--out", "out")
    assert (tmp_path / "out/runs.csv").read_text().count(",disputed,") == 3
