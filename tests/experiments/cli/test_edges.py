"""Start-up, limits and output files: each fails at once, in one line."""

from pathlib import Path

import pytest

from experiments.isolation.worker import Limits
from experiments.planning.plan import Group
from experiments.planning.reading import instances_in
from solvers import InputError, Queens
from solvers.formats.instance import Instance, Note

INTERRUPT_AN_IMPORT = """
import os, signal, sys

class Finder:
    imports = None

    def find_spec(self, name, *_):
        if name == "experiments":
            self.imports = 0
        elif self.imports is not None and name != "experiments.cli":
            self.imports += 1
            if self.imports == int(os.environ["AT_IMPORT"]):
                signal.raise_signal(signal.SIGINT)

sys.meta_path.insert(0, Finder())
"""


@pytest.mark.parametrize("number", [1, 2, 10, 40, 100])
def test_ctrl_c_during_start_up(processes, write, number):
    site = write("site/sitecustomize.py", INTERRUPT_AN_IMPORT).parent
    result = processes.run("count", "queens", 4, env={"PYTHONPATH": str(site), "AT_IMPORT": str(number)})
    assert result == (130, "", "cpbench: interrupted\n")


def test_ctrl_c_that_lands_in_a_finaliser_is_not_lost(processes, write):
    in_a_finaliser = 'type("Doomed", (), {"__del__": lambda _: signal.raise_signal(signal.SIGINT)})()'
    script = INTERRUPT_AN_IMPORT.replace("signal.raise_signal(signal.SIGINT)", in_a_finaliser)
    site = write("site/sitecustomize.py", script).parent
    result = processes.run("count", "queens", 30, "--timeout", 20, env={"PYTHONPATH": str(site), "AT_IMPORT": "10"})
    assert result == (130, "", "cpbench: interrupted\n")


@pytest.mark.slow
def test_exactly_200_000_instances_pass_however_many_notes_there_are():
    instance = Instance("4", Queens(4))
    most = [Note("first"), Note("second"), *[instance] * 200_000, Note("last")]
    assert len(list(instances_in(iter(most), print))) == 200_000
    with pytest.raises(InputError, match="at most 200,000"):
        list(instances_in(iter([instance] * 200_001), print))
    group = Group([], [])
    group.add_input("queens", "1..200000", {}, Path(), Limits(), print)
    assert len(group.instances) == 200_000


def test_a_range_past_the_limit_is_refused_before_anything_is_built(cpbench, write):
    write("family.py", "raise SystemExit('it was built')")
    write("suite.toml", '[[instances]]\nproblem = "model"\ninput = "family.py"\nsize = "0..200000"')
    assert cpbench("compare", "model", "family.py", "--size", "1..200001").is_refusal("at most 200,000")
    assert cpbench("compare", "model", "family.py", "--size", "1..200000").is_refusal("it was built")
    assert cpbench("run", "suite.toml", "--out", "out").is_refusal("at most 200,000")
    assert cpbench("compare", "queens", "0..200000").is_refusal("at most 200,000")


@pytest.mark.parametrize(
    ("name", "cause"),
    [("missing/page.html", "folder does not exist"), (".", "it is a folder"), ("x" * 252, "too long")],
    ids=["no folder", "a folder", "a failed write"],
)
def test_a_page_that_cannot_be_written(cpbench, name, cause):
    result = cpbench("trace", "queens", 4, "--html", name)
    assert result.is_refusal(name, cause)
    assert "stored" not in result.err
