"""A program's time is its own, and a run that is cut short keeps what it measured."""

import json
import sys

import pytest

LEAST = """\
    <instance format="XCSP3" type="COP">
      <variables> <var id="x"> 0..9 </var> </variables>
      <constraints> <intension> ge(x,2) </intension> </constraints>
      <objectives> <minimize> x </minimize> </objectives>
    </instance>
"""


def answer(value):
    return f"v <instantiation><list> x </list><values> {value} </values></instantiation>"


def when_stopped(*lines):
    """The rest of a script that searches for a minute, and prints these lines only on SIGTERM."""
    printing = "; ".join(f'echo "{line}"' for line in lines)
    return f"trap '{printing}; exit 10' TERM\nsleep 60 & wait"


def runs_in(folder):
    return [json.loads(line) for line in (folder / "runs.jsonl").read_text().splitlines()]


@pytest.fixture
def least(write):
    return write("least.xml", LEAST)


@pytest.mark.parametrize("status", ["SATISFIABLE", "OPTIMUM FOUND"])
def test_a_solution_printed_on_sigterm_is_only_the_best_so_far(cpbench, script, least, status):
    solver = script("o 3", when_stopped(f"s {status}", answer(3), "d NODES 17"))
    record = cpbench("solve", "model", least, "-b", f"xcsp3:{solver} {{file}}", "--timeout", 0.5, "--json").record
    assert (record["status"], record["objective"], record["bound"]) == ("timeout", 3, None)
    assert (record["solutions"], record["solve_seconds"], record["statistics"]["nodes"]) == ([[3]], 0.5, 17)


def test_a_solution_printed_on_sigterm_is_checked(cpbench, script, least):
    solver = script("o 1", when_stopped("s SATISFIABLE", answer(1)))
    record = cpbench("solve", "model", least, "-b", f"xcsp3:{solver} {{file}}", "--timeout", 0.5, "--json").record
    assert (record["status"], record["objective"]) == ("error", None)


def test_sigterm_reaches_the_solver_under_a_script(cpbench, script, least):
    solver = script("c", when_stopped("s SATISFIABLE", answer(4)))
    wrapper = script("c", f"{solver}\nexit", name="wrapper.sh")
    record = cpbench("solve", "model", least, "-b", f"xcsp3:{wrapper} {{file}}", "--timeout", 0.5, "--json").record
    assert (record["status"], record["objective"]) == ("timeout", 4)


@pytest.mark.slow
def test_a_program_that_ignores_sigterm_is_killed(processes, script, least):
    solver = script(answer(5), "trap '' TERM\nsleep 60 & sleep 60")
    done = processes.run("solve", "model", least, "-b", f"xcsp3:{solver} {{file}}", "--timeout", 0.3, "--json")
    assert (done.record["status"], done.record["objective"]) == ("timeout", 5)
    assert processes.all_end()


def test_a_count_printed_on_sigterm_is_no_count(cpbench, script, least):
    solver = script("c", when_stopped("s SATISFIABLE", "d FOUND SOLUTIONS 6", "d COMPLETE EXPLORATION"))
    record = cpbench("count", "model", least, "-b", f"xcsp3:{solver} {{file}}", "--timeout", 0.5, "--json").record
    assert (record["status"], record["count"], record["found"]) == ("timeout", None, 6)


def test_a_program_that_gives_up_keeps_its_time_counters_and_best(cpbench, script, least):
    solver = script(f"{answer(7)}\ns SATISFIABLE\nd NODES 17")
    record = cpbench("solve", "model", least, "-b", f"xcsp3:{solver} {{file}} {{timeout}}", "--json").record
    assert (record["status"], record["objective"], record["statistics"]["nodes"]) == ("gave-up", 7, 17)
    assert record["solve_seconds"] > 0


def test_a_program_that_stops_at_the_limit_it_was_given_has_timed_out(cpbench, script, least):
    solver = script(answer(7), 'sleep "$2"; echo "s SATISFIABLE"')
    backend = f"xcsp3:{solver} {{file}} {{timeout}}"
    record = cpbench("solve", "model", least, "-b", backend, "--timeout", 0.4, "--json").record
    assert (record["status"], record["objective"], record["solve_seconds"]) == ("timeout", 7, 0.4)


def test_our_reading_is_off_a_programs_limit(cpbench, script, write):
    model = """\
        import time
        from solvers import Model

        def model():
            time.sleep(0.6)
            m = Model()
            m.add(m.int_var("x", range(3)) < m.int_var("y", range(3)))
            return m
    """
    backend = f"fzn:{script('=====UNSATISFIABLE=====')}"
    record = cpbench("count", "model", write("slow.py", model), "-b", backend, "--timeout", 0.5, "--json").record
    assert (record["status"], record["build_seconds"]) == ("complete", 0)


@pytest.mark.slow
def test_every_seed_runs_after_a_time_out_when_optimising(cpbench, script, least, tmp_path):
    solver = script("c", f'case $1 in *cpbench*) echo "{answer("$(($2 * $2 + 3))")}";; esac; sleep 60')
    backend = f"xcsp3:{solver} {{file}} {{seed}}"
    done = cpbench("compare", "model", least, "-b", backend, "--timeout", 0.3, "--repeats", 3, "--out", "out")
    runs = runs_in(tmp_path / "out")
    assert [(run["status"], run["objective"]) for run in runs] == [("timeout", 3), ("timeout", 4), ("timeout", 7)]
    assert "median: best 4; range 3 to 7 in 3 runs" in done.out
    assert "3 to 7 in 3 runs" in (tmp_path / "out" / "report.md").read_text()


@pytest.mark.slow
def test_a_programs_start_up_and_its_own_memory_are_stored(cpbench, script, least, tmp_path):
    solver = script(f"{answer(2)}\ns OPTIMUM FOUND", "sleep 0.05")
    cpbench("compare", "model", least, "-b", f"xcsp3:{solver} {{file}}", "--repeats", 1, "--out", "out")
    [run] = runs_in(tmp_path / "out")
    assert (run["status"], run["program_starts"]) == ("complete", 1)
    assert run["start_up_seconds"] > 0
    if sys.platform == "linux":
        assert 0 < run["peak_memory_bytes"] < 12 * 2**20  # less than any Python


@pytest.mark.parametrize(
    ("backend", "counter"),
    [
        ("backtracking", "nodes"),
        ("sets", "nodes"),
        ("gecode", "nodes"),
        ("ortools-cp", "branches"),
        pytest.param("cpsat", "branches", marks=pytest.mark.slow),
        *(pytest.param(name, "nodes", marks=pytest.mark.slow) for name in ("bitset", "compiled", "choco")),
    ],
)
@pytest.mark.slow
def test_a_count_at_the_limit_keeps_its_counters(cpbench, installed, backend, counter):
    if backend not in installed:
        pytest.skip(f"{backend} is not installed")
    record = cpbench("count", "queens", 20, "-b", backend, "--timeout", 1, "--json").record
    assert (record["status"], record["count"]) == ("timeout", None)
    assert record["build_seconds"] + record["solve_seconds"] == pytest.approx(1)
    assert min(record["statistics"][counter], record["cpu_seconds"], record["peak_memory_bytes"]) > 0


def test_a_search_that_cannot_be_interrupted_keeps_what_is_seen_from_outside(cpbench, plant):
    body = "if n > 6:\n    signal.signal(signal.SIGINT, signal.SIG_IGN)\n    while True: pass"
    backend = plant("deaf.py", body)
    record = cpbench("count", "queens", 7, "-b", backend, "--timeout", 0.4, "--json").record
    assert (record["status"], record["count"], record["solve_seconds"]) == ("timeout", None, 0.4)
    assert min(record["cpu_seconds"], record["peak_memory_bytes"]) > 0
