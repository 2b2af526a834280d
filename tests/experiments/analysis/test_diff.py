import json
import shutil

import pytest

from experiments.isolation.pool import Pool
from experiments.planning.backends import named_backends
from experiments.planning.plan import Group, Plan, Settings
from experiments.running.runner import Runner
from experiments.storage.store import open_store

SOLVER = """
import time
from solvers import Queens, get_solver

def solve(n):
    time.sleep({seconds})
    return {answer}
"""


@pytest.mark.slow
def test_the_same_code_a_slowdown_and_a_changed_answer(cpbench, write, tmp_path):
    def measure(name, seconds, answer="get_solver('sets').solutions(Queens(n))", repeats=3):
        write("mine.py", SOLVER.format(seconds=seconds, answer=answer))
        group = Group([], named_backends(["mine.py"]))
        group.add_input("queens", "1..5", {}, tmp_path, print)
        with open_store(tmp_path / name) as store, Pool() as pool:  # no report: diff needs none
            list(Runner(Plan("", [group], Settings(repeats=repeats), ""), store, pool).run())

    measure("old", 0.03)
    measure("same", 0.03)
    measure("slow", 0.06)
    measure("wrong", 0, "[(0,) * n] * get_solver('sets').count(Queens(n)) if n < 5 else 9", repeats=1)

    same = cpbench("diff", "old", "same")
    assert (same.code, same.out.count("No "), same.out.count("is the same")) == (0, 2, 1)

    slow = cpbench("diff", "old", "slow", "--json")
    assert (slow.code, [record["kind"] for record in slow.records]) == (0, ["time", "environment"])
    assert (slow.records[0]["change"], slow.records[0]["instances"]) == ("slower", 5)
    assert "is faster" in cpbench("diff", "slow", "old").out
    assert "No change in time" in cpbench("diff", "old", "slow", "--threshold", 4).out

    wrong = cpbench("diff", "old", "wrong")
    assert wrong.code == 1
    assert wrong.out.startswith("Changed answers:")
    assert "queens 5, mine.py: 10 -> 9" in wrong.out
    assert "2 (one invalid)" in wrong.out
    assert "is faster" not in wrong.out
    assert "mine.py is wrong in the new folder, so its times are not compared" in wrong.err

    shutil.copytree(tmp_path / "old", tmp_path / "upgraded")
    manifest = json.loads((tmp_path / "old/experiment.json").read_text())
    manifest["conditions"][0]["ortools"] = "99"
    write("upgraded/experiment.json", json.dumps(manifest))
    assert "-> 99" in cpbench("diff", "old", "upgraded").out
    assert cpbench("diff", "old", "same", "--threshold", 0.1).is_refusal("at least 1")
