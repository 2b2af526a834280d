"""Start-up, limits and output files: each fails at once, in one line."""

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
