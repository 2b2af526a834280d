"""Which pass of a run is the one that is timed."""

import pytest

SLEEPER = """
import time
from pathlib import Path
calls = []

def solve(n):
    if n == 8:
        calls.append(n)
        time.sleep({first} if len(calls) == 1 else {later})
        with Path("calls").open("a") as file:
            file.write("x")
    return 92
"""


@pytest.mark.parametrize(("seconds", "passes"), [(0.02, 2), (0.25, 1)])
def test_a_run_is_timed_warm_until_a_cold_start_cannot_show(cpbench, write, tmp_path, seconds, passes):
    write("sleeper.py", SLEEPER.format(first=seconds, later=seconds))
    cpbench("compare", "queens", 8, "-b", "sleeper.py", "--repeats", 1)
    assert len((tmp_path / "calls").read_text()) == passes + 1  # and one for the untimed pass


def test_a_partly_remembered_answer_is_not_timed(cpbench, write):
    write("sleeper.py", SLEEPER.format(first=0.1, later=0.01))
    [run] = cpbench("compare", "queens", 8, "-b", "sleeper.py", "--repeats", 1, "--json").record["runs"]
    assert run["build_seconds"] + run["solve_seconds"] >= 0.1
