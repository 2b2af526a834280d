"""Command lines, and one run of a program."""

import shlex

import pytest

from solvers.backends.programs.command_line import program_in
from solvers.backends.programs.process import ProgramRun


def test_no_output_is_lost_when_a_program_ends_before_it_is_read():
    with ProgramRun(["sh", "-c", "seq 10000; sleep 3 &"]) as run:
        run.exit_code()
        assert list(run.lines()) == list(map(str, range(1, 10001)))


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
