"""Which pass of a run is the one that is timed."""

import pytest

from experiments.isolation.pool import Pool
from experiments.running.site import ThisMachine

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


def test_warm_ups_come_first_and_nothing_runs_beside_a_timed_run(cpbench, monkeypatch):
    events = []

    def watch(owner, method, name_of):
        real = getattr(owner, method)

        def watched(self, *arguments):
            events.append(f"{name_of(*arguments)} begins")
            result = real(self, *arguments)
            events.append(f"{name_of(*arguments)} ends")
            return result

        monkeypatch.setattr(owner, method, watched)

    watch(Pool, "warm_up", lambda *_: "warm-up")
    watch(ThisMachine, "_perform", lambda function, *_: function.__name__)
    assert cpbench("compare", "queens", "6..7", "-b", "sets", "-b", "scan", "--repeats", 1).code == 0
    assert sorted(events[:4]) == ["warm-up begins"] * 2 + ["warm-up ends"] * 2
    for instance in (events[4:12], events[12:]):
        assert instance[:4] == ["measure begins", "measure ends"] * 2
        assert sorted(instance[4:]) == ["audit begins"] * 2 + ["audit ends"] * 2
