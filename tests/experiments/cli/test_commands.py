import os
import pty
import sys

import pytest

from experiments.cli.terminal import time_left
from solvers.loading import FORMATS, Flag, Format
from solvers.registry import BUILT_IN, PROTOCOLS

FIELDS = {
    "problem",
    "instance",
    "backend",
    "options",
    "status",
    "count",
    "found",
    "build_seconds",
    "solve_seconds",
    "statistics",
}


def test_every_backend_agrees_on_small_boards(cpbench, installed):
    result = cpbench("compare", "queens", "0..6", "--repeats", 1, "--json")
    assert result.code == 0
    assert [(row["verdict"], row["count"]) for row in result.records] == [("agree", n) for n in (1, 1, 0, 0, 2, 10, 4)]
    last = result.records[-1]
    assert {run["backend"] for run in last["runs"]} == set(installed) - {"construct", "min-conflicts", "knight"}
    assert all(run.keys() >= FIELDS | {"repeat"} and run["count"] == 4 for run in last["runs"])
    assert last["compared"] == "solutions"


def test_count(cpbench):
    record = cpbench("count", "queens", 8, "-b", "sat:amo=binary", "--json").record
    assert record.keys() >= FIELDS
    assert (record["instance"], record["status"], record["count"], record["found"]) == ("8", "complete", 92, 92)
    assert record["options"] == {"engine": "pycosat", "amo": "binary", "split": "auto"}
    assert cpbench("count", "queens", 8).out.startswith("queens 8: 92 solutions (bitmask, ")


@pytest.mark.parametrize(
    ("limit", "expected"), [(3, ("limit", None, 3)), (4, ("limit", None, 4)), (5, ("complete", 4, 4))]
)
@pytest.mark.parametrize("command", ["count", "solve"])
def test_a_limit_is_not_a_count(cpbench, command, limit, expected):
    result = cpbench(command, "queens", 6, "--limit", limit, "--json")
    assert (result.code, result.record["status"], result.record["count"], result.record["found"]) == (0, *expected)


def test_solve(cpbench):
    assert cpbench("solve", "queens", 4, "-b", "sets").out.startswith(". Q . .\n. . . Q\nQ . . .\n. . Q .\n")
    assert cpbench("solve", "queens", 4, "--all", "--json").record["solutions"] == [[1, 3, 0, 2], [2, 0, 3, 1]]
    assert cpbench("solve", "queens", 0, "--json").record["solutions"] == [[]]
    none = cpbench("solve", "queens", 3)
    assert none.code == 0
    assert "no solution" in none.out


def test_a_time_out_shows_no_count(cpbench):
    result = cpbench("count", "queens", 20, "-b", "sets", "--timeout", 0.2)
    assert (result.code, result.out) == (3, "")
    assert "did not finish" in result.err


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("count queens -3", "at least 0"),
        ("count queens -3..4", "at least 0"),
        ("count queens eight", "'eight'"),
        ("count queens 4.5", "whole number"),
        ("compare queens 9..4", "reversed"),
        ("count queens 8 -b cpsta", "did you mean 'cpsat'"),
        ("count queens 8 -b sat:ammo=binary", "did you mean 'amo'"),
        ("count queens 8 -b sat:amo=sequental", "did you mean 'sequential'"),
        ("count queens 8 -b sat:amo", "key=value"),
        ("count queens 8 -b sat:split=-1", "at least 0"),
        ("count queens 8 -b missing.py", "missing.py"),
        ("count queens 8 -b sets -b scan", "one backend"),
        ("count quens 8", "did you mean 'queens'"),
        ("cuont queens 8", "did you mean 'count'"),
        ("count queens 8 --timout 1", "did you mean '--timeout'"),
        ("count queens 64 -b compiled", "N=32"),
        ("count queens 30..33 -b compiled", "N=32"),
        ("compare queens 30..33 -b compiled", "N=32"),
        ("count queens 64", "limits"),
        ("count queens 99999999999", "at most"),
        ("count queens 8 --closed", "--closed"),
        ("count queens 8 --place z9", "off the 8x8 board"),
        ("count queens 8 --timeout 0", "positive"),
        ("count queens 8 --timeout nan", "positive"),
        ("count queens 8 --memory lots", "2GB"),
        ("count queens 8 --limit 0", "at least 1"),
        ("count queens 8 --threads 0", "at least 1"),
        ("compare queens 8 --repeats 0", "at least 1"),
        ("solve queens 8 --all --limit 2", "not both"),
        ("count queens", "INPUT"),
        ("run standard", "--out"),
        ("run standrd --out x", "did you mean 'standard'"),
        ("report nowhere", "not a results folder"),
    ],
)
def test_bad_input_gets_one_line(cpbench, command, cause):
    result = cpbench(*command.split())
    assert result.is_refusal(cause), result
    assert result.out == ""


GROUP = '[[instances]]\nproblem = "queens"\ninput = "4"\n'


@pytest.mark.parametrize(
    ("suite", "cause"),
    [
        ("repeets = 3\n" + GROUP, "did you mean 'repeats'"),
        (GROUP + "distinkt = true", "did you mean 'distinct'"),
        (GROUP + "closed = true", "'closed'"),
        (GROUP + "timeout = 3", "above the first"),
        (GROUP + 'distinct = "yes"', "true or false"),
        (GROUP + 'task = "sovle"', "did you mean 'solve'"),
        (GROUP.replace("problem", "problme"), "did you mean 'problem'"),
        ('repeats = "3"\n' + GROUP, "whole number"),
        ("backends = []\n" + GROUP, "empty"),
        ("format = 2\n" + GROUP, "newer cpbench"),
        ("title = \n", "line 1"),
        ('title = "Nothing"', "[[instances]]"),
    ],
)
def test_a_bad_suite_is_refused_before_any_work(cpbench, write, tmp_path, suite, cause):
    write("suite.toml", suite)
    assert cpbench("run", "suite.toml", "--out", "out").is_refusal("suite.toml", cause)
    assert not (tmp_path / "out").exists()


def test_backends(cpbench, installed):
    records = cpbench("backends", "--json").records
    entries = {entry["name"]: entry for entry in records if not entry["name"].startswith("minizinc:")}
    assert list(entries) == list(BUILT_IN)
    assert [name for name, entry in entries.items() if entry["available"]] == installed
    assert all(entry["summary"] and entry["solves"] for entry in entries.values())
    assert entries["sat"]["options"]["engine"]["choices"] == ["pycosat", "cadical", "glucose", "minisat"]
    assert "order=mrv|static" in cpbench("backends").out


def test_help_and_the_imports_load_no_heavy_library(processes):
    script = """
import sys, solvers, experiments, experiments.cli
try:
    experiments.cli.main(["--help"])
finally:
    print({"numpy", "numba", "ortools", "pandas", "matplotlib", "scipy", "rich"} & set(sys.modules))"""
    result = processes.run("-c", script, program=sys.executable)
    assert (result.code, result.out.splitlines()[-1]) == (0, "set()")


def test_a_closed_pipe_ends_quietly(processes):
    process = processes.start("solve", "queens", 14, "--all", "-b", "bitmask")
    assert "Q" in process.stdout.readline()
    process.stdout.close()
    assert (process.wait(60), process.stderr.read()) == (0, "")
    assert processes.all_end()


def test_a_long_count_shows_time_remaining_on_a_terminal(processes):
    ours, theirs = pty.openpty()
    processes.start("count", "queens", 15, "-b", "bitmask", "--timeout", 60, stderr=theirs, env={"TERM": "xterm"})
    os.close(theirs)
    shown = b""
    while b" left" not in shown:
        shown += os.read(ours, 1000)
    assert b"%" in shown


def test_time_left_allows_for_a_resumed_count():
    assert time_left((100, 0.5), (110, 0.6)) == pytest.approx(40)
    assert time_left((100, 0.5), (110, 0.5)) is None


def test_a_new_problem_brings_its_own_flags_and_series(cpbench, write, monkeypatch, tmp_path):
    reader = """
        from solvers import Queens
        from solvers.formats.instance import Instance

        def read(text, folder, size="1", distinct="no"):
            yield Instance(f"{text} {distinct}", Queens(int(size)), int(size), text)
        """
    monkeypatch.syspath_prepend(write("site/boards.py", reader).parent)
    flags = Flag("size", "the side", "N"), Flag("distinct", "a word here, and a switch for queens", "WORD")
    monkeypatch.setitem(FORMATS, "boards", Format("boards", "a name", flags))
    assert cpbench("count", "--distinct", "model", "boards", "b", "--size", 5).out.startswith("queens b model: 10 ")
    assert cpbench("count", "queens", "--distinct", 5, "--json").record["count"] == 2
    assert cpbench("compare", "boards", "mine", "--size", 4, "-b", "sets").out.startswith("queens, mine ")
    assert "--size is the side" in cpbench("count", "--help").out


@pytest.mark.parametrize("command", ["compare", "check"])
def test_the_help_names_every_protocol(cpbench, command):
    shown = cpbench(command, "--help").out
    forms = [f"'{name}:SOLVER" if name == "minizinc" else f"'{name}:PROGRAM" for name in PROTOCOLS]
    assert [form for form in forms if form not in shown] == []


@pytest.mark.parametrize(
    ("name", "cause"),
    [("missing/page.html", "folder does not exist"), (".", "it is a folder"), ("x" * 252, "too long")],
    ids=["no folder", "a folder", "a failed write"],
)
def test_a_page_that_cannot_be_written(cpbench, name, cause):
    result = cpbench("trace", "queens", 4, "--html", name)
    assert result.is_refusal(name, cause)
    assert "stored" not in result.err
