"""Ctrl-C ends the command with one line, even during start-up."""

import pytest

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
