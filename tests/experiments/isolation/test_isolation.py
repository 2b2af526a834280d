"""A backend that misbehaves costs its own cell, and leaves no process behind."""

import re
import signal
import sys

import pytest

from experiments.isolation.pool import Pool
from experiments.planning.backends import named_backends
from experiments.planning.objects import groups_of
from experiments.planning.plan import Plan, Settings
from experiments.running.runner import Runner
from experiments.storage.store import Store
from experiments.tasks import Count
from solvers import Queens

ESCAPE = "subprocess.Popen(['sleep', '600'], start_new_session=True)"
MISBEHAVIOUR = {
    "hangs": (f"{ESCAPE}; signal.signal(signal.SIGTERM, signal.SIG_IGN); time.sleep(600)", "timeout", 0),
    "raises": ("raise RuntimeError('boom')", "error", 1),
    "exits": ("os._exit(0)", "error", 1),
    "calls sys.exit": ("raise SystemExit", "error", 1),
    "is killed": (f"{ESCAPE}; os.kill(os.getpid(), signal.SIGKILL)", "error", 1),
    "loses its worker": (f"{ESCAPE}; os.kill(os.getppid(), signal.SIGKILL); time.sleep(600)", "error", 1),
    "eats memory": ("hoard = b'x' * 200_000_000; time.sleep(600)", "memory", 0),
}


@pytest.mark.parametrize(("body", "status", "code"), MISBEHAVIOUR.values(), ids=MISBEHAVIOUR)
def test_misbehaviour_costs_one_cell(processes, plant, body, status, code):
    backend = plant("bad.py", f"if n == 6: {body}")
    limits = ["--timeout", 1 if status == "timeout" else 30, "--memory", "100MB", "--repeats", 2]
    result = processes.run("compare", "queens", "6..7", "-b", backend, "-b", "sets", *limits, "--json")
    statuses = [[run["status"] for run in row["runs"]] for row in result.records]
    assert statuses == [[status, "complete", "complete"], ["complete"] * 4]
    assert result.records[0]["runs"][0]["count"] is None
    assert result.code == code
    assert not processes.alive()


@pytest.mark.slow
def test_a_missing_library_costs_its_own_cells(processes, write):
    hidden = write("hidden/pycosat.py", "raise ImportError('No module named pycosat')").parent
    write("suite.toml", 'backends = ["sat", "sets"]\nrepeats = 1\n[[instances]]\nproblem = "queens"\ninput = 5')
    result = processes.run("run", "suite.toml", "--out", "out", "--json", env={"PYTHONPATH": str(hidden)})
    assert [run["status"] for run in result.record["runs"]] == ["unsupported", "complete"]
    assert (result.code, result.record["verdict"]) == (0, "agree")
    assert "sat is not installed" in result.err


@pytest.mark.parametrize(("sent", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9), (signal.SIGTERM, -15)])
def test_stopping_the_command_stops_its_children(processes, plant, tmp_path, sent, code):
    backend = plant("slow.py", f"{ESCAPE}; open('started', 'w'); time.sleep(600)")
    process = processes.start("count", "queens", 6, "-b", backend)
    processes.wait_until((tmp_path / "started").exists)
    process.send_signal(sent)
    out, err = process.communicate(timeout=20)
    assert (process.returncode, out) == (code, "")
    assert "Traceback" not in err
    assert processes.all_end()


def test_larger_sizes_are_skipped_after_two_time_outs(cpbench, plant):
    backend = plant("slow.py", "if n > 5: time.sleep(600)")
    result = cpbench("compare", "queens", "5..8", "-b", backend, "--timeout", 0.3, "--repeats", 2, "--json")
    statuses = [[run["status"] for run in row["runs"]] for row in result.records]
    assert statuses == [["complete", "complete"], ["timeout"], ["timeout"], ["skipped"]]
    endless = cpbench("compare", "queens", "5..", "-b", backend, "--timeout", 0.3, "--repeats", 1, "--json")
    assert [row["instance"] for row in endless.records] == ["5", "6", "7"]


def test_a_batch_goes_on_after_a_limit(cpbench, plant):
    backend = plant("slow.py", "if n == 5: time.sleep(600)")
    result = cpbench("count", "queens", "4..6", "-b", backend, "--timeout", 0.5, "--json")
    assert [(row["status"], row["count"]) for row in result.records] == [
        ("complete", 2),
        ("timeout", None),
        ("complete", 4),
    ]
    assert result.code == 3


@pytest.mark.slow
def test_warm_up_is_outside_the_limit_and_building_is_inside(cpbench, write):
    source = """
        import time
        from solvers import Solver, get_solver

        class Slow(Solver):
            compiled = False

            def supports(self, problem):
                return True

            def prepare(self, problem):
                time.sleep(0.05 * (problem.n == 6) + 600 * (problem.n == 7) + 1.2 * (not Slow.compiled))
                Slow.compiled = True
                return get_solver("sets").prepare(problem)
        """
    write("slow.py", source)
    six, seven = cpbench("compare", "queens", "6..7", "-b", "slow.py", "--timeout", 1, "--repeats", 1, "--json").records
    assert six["runs"][0]["status"] == "complete"
    assert six["runs"][0]["build_seconds"] >= 0.05
    assert seven["runs"][0]["status"] == "timeout"


def test_runs_record_how_they_were_made(cpbench):
    runs = cpbench("compare", "queens", 4, "-b", "cpsat", "-b", "sets", "--repeats", 2, "--seed", 7, "--json").record[
        "runs"
    ]
    assert [(run["repeat"], run["seed"], run["options"]["seed"], run["options"]["threads"]) for run in runs[:2]] == [
        (0, 7, 7, 1),
        (1, 8, 8, 1),
    ]
    assert all(run["peak_memory_bytes"] > 2**20 and run["cpu_seconds"] > 0 and run["host"] for run in runs)
    assert max(run["loops"] for run in runs) > 1
    assert runs[-1]["peak_memory_bytes"] < runs[0]["peak_memory_bytes"]  # neither inherits the test's own


def test_a_folder_with_its_own_solvers_and_experiments(processes, write):
    write("solvers.py", "raise SystemExit('hidden')")
    write("experiments/__init__.py", "raise SystemExit('hidden')")
    assert processes.run("compare", "queens", 5, "-b", "sets", "--json").record["verdict"] == "agree"


def test_compare_in_a_script_with_no_main_guard(processes, write):
    script = """
        from experiments import compare
        from solvers import Queens, Solver, get_solver

        class Mine(Solver):
            def supports(self, problem):
                return True

            def prepare(self, problem):
                return get_solver("scan").prepare(problem)

        print("once")
        frame = compare([Queens(n) for n in (4, 5)], ["sets", Mine()], repeats=2)
        print(frame["count"].tolist(), sorted(set(frame.backend)), set(frame.verdict))
        """
    result = processes.run(write("script.py", script), program=sys.executable)
    assert result.out == "once\n[2, 2, 2, 2, 10, 10, 10, 10] ['Mine', 'sets'] {'agree'}\n"


@pytest.mark.slow
def test_repetitions_are_interleaved_in_a_seeded_shuffle():
    def order(seed):
        done = []
        plan = Plan("", groups_of([Queens(1)], Count()), Settings(repeats=4, seed=seed), "")
        plan.groups[0].backends = named_backends(["scan", "sets", "bitmask"])
        with Pool() as pool:
            list(Runner(plan, Store(), pool, doing=done.append).run())
        rounds = [re.findall(rf"(\w+), run {repeat}", " ".join(done)) for repeat in range(1, 5)]
        assert re.findall(r"run (\d)", " ".join(done)) == list("111222333444")
        return rounds

    first = order(0)
    assert len(set(map(tuple, first))) > 1
    assert first == order(0) != order(1)


def test_a_killed_run_leaves_no_temporary_file(cpbench, plant, tmp_path):
    body = "import tempfile; open('made', 'w').write(tempfile.mkstemp()[1]); time.sleep(600)"
    assert cpbench("count", "queens", 4, "-b", plant("slow.py", body), "--timeout", 1).code == 3
    made = tmp_path / (tmp_path / "made").read_text()
    assert made.name.startswith("tmp")
    assert not made.parent.exists()
