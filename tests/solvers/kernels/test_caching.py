import shutil
import sys

import pytest

from solvers.sources import ROOT

SCRIPT = """
import resource, sys
from solvers.backends.halves.queens.rotations import rotation_term

if sys.argv[1:] == ["full"]:
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
if sys.argv[1:] == ["wait"]:
    print("ready", flush=True)
    input()
total = sum(rotation_term(12, first, second) for first in range(12) for second in range(12))
print(total, "loaded" if rotation_term.stats.cache_hits else "compiled")
"""
TERM = 8 * 1787 - 14200  # by Burnside's lemma, from the counts for N=12


@pytest.fixture
def settings(tmp_path):
    return lambda **more: {"program": sys.executable, "env": {"NUMBA_CACHE_DIR": str(tmp_path / "cache"), **more}}


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


@pytest.mark.slow
def test_a_failed_write_or_a_damaged_file_costs_only_a_compilation(processes, settings, tmp_path):
    compiled = (0, f"{TERM} compiled\n", "")
    assert processes.run("-c", SCRIPT, "full", **settings()) == compiled
    assert files_in(tmp_path / "cache") == []
    assert processes.run("-c", SCRIPT, **settings()) == compiled
    [file] = files_in(tmp_path / "cache")
    file.write_bytes(file.read_bytes()[:-1000])
    assert processes.run("-c", SCRIPT, **settings()) == compiled
    assert processes.run("-c", SCRIPT, **settings()).out == f"{TERM} loaded\n"


@pytest.mark.slow
def test_unlike_processors_that_write_at_once_each_keep_their_own_file(processes, settings, tmp_path):
    generic = settings(NUMBA_CPU_NAME="generic")
    writers = [processes.start("-c", SCRIPT, "wait", stdin=-1, **each) for each in (settings(), generic, generic)]
    assert [writer.stdout.readline() for writer in writers] == ["ready\n"] * 3
    for writer in writers:
        print(file=writer.stdin, flush=True)
    assert [writer.communicate()[0].split()[0] for writer in writers] == [str(TERM)] * 3
    first, _ = files_in(tmp_path / "cache")
    first.unlink()
    answers = {processes.run("-c", SCRIPT, **each).out for each in (settings(), generic)}
    assert answers == {f"{TERM} compiled\n", f"{TERM} loaded\n"}
    assert first.exists()


CACHE_FILES = """
import sys
sys.path.insert(0, sys.argv[1])
from solvers.backends.bitset.core.depth_first import depth_first
from solvers.backends.compiled.sudoku_any import advance
from solvers.backends.halves.queens.rotations import rotation_term

for compiled in (depth_first._compiled, advance, rotation_term):
    print(compiled._cache._cache_file.path("any key").name)
"""


@pytest.mark.slow
def test_an_edit_recompiles_only_the_engines_that_it_can_change(processes, settings, tmp_path):
    shutil.copytree(ROOT / "solvers", tmp_path / "solvers", ignore=shutil.ignore_patterns("__pycache__"))

    def cache_files():
        names = processes.run("-c", CACHE_FILES, str(tmp_path), **settings()).out.split()
        return dict(zip(["bitset", "compiled", "halves"], names, strict=True))

    before = cache_files()
    for edited, stale in [
        ("backends/bitset/core/domains.py", {"bitset"}),
        ("backends/compiled/sudoku_9x9.py", {"compiled"}),
        ("backends/halves/queens/layout.py", {"halves"}),
        ("backends/bitset/shards.py", set()),
        ("kernels/bits.py", {"bitset", "compiled", "halves"}),
    ]:
        with (tmp_path / "solvers" / edited).open("a") as file:
            file.write("# An edit.\n")
        after = cache_files()
        assert {engine for engine in after if after[engine] != before[engine]} == stale, edited
        before = after
