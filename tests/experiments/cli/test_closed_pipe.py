import os
import subprocess
import sys
from pathlib import Path

import pytest

CPBENCH = Path(sys.executable).with_name("cpbench")


def unread(*arguments, folder):
    """The exit code of a command whose output goes to a pipe that is already closed."""
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        return subprocess.run([CPBENCH, *arguments], stdout=pipe, stderr=pipe, cwd=folder, timeout=100).returncode


@pytest.mark.parametrize(
    "arguments",
    [
        ["check", "wrong.py", "--sizes", "4"],
        ["compare", "queens", "4", "-b", "sets", "-b", "bitmask", "-b", "wrong.py", "--repeats", "1", "--json"],
    ],
)
def test_a_closed_pipe_does_not_hide_a_wrong_answer(arguments, tmp_path):
    (tmp_path / "wrong.py").write_text("def count_queens(n):\n    return n + 3\n")
    assert unread(*arguments, folder=tmp_path) == 1


def test_a_closed_pipe_ends_a_listing(tmp_path):
    assert unread("solve", "queens", "20", "--all", "-b", "bitmask", folder=tmp_path) == 0
