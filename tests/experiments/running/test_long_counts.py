"""Checkpoints and clusters, with real processes and real kills. Every address is on this machine."""

import json
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from tempfile import TemporaryDirectory

import cloudpickle
import pytest

from experiments import load
from experiments.isolation.backend import Backend
from experiments.running import remote
from experiments.storage.environment import software

COUNT = ("count", "queens", 17, "--threads", 1, "--checkpoint", "q.ckpt", "--json")


def shards_in(path):
    return [json.loads(line)["shard"] for line in path.read_text().splitlines()[1:]]


@pytest.mark.slow
def test_a_killed_count_resumes_with_each_shard_once(processes, cpbench, tmp_path):
    path, size = tmp_path / "q.ckpt", 200
    for sent in (signal.SIGKILL, signal.SIGINT):
        process = processes.start(*COUNT)
        processes.wait_until(lambda size=size: path.exists() and path.stat().st_size > size + 300)
        process.send_signal(sent)
        assert process.communicate(timeout=20)[0] == ""
        assert processes.all_end()
        size = path.stat().st_size
    path.write_bytes(path.read_bytes()[:-9])  # a torn last line
    record = cpbench(*COUNT).record
    assert record["count"] == 95815104
    assert 0 < record["statistics"]["resumed_shards"] < record["statistics"]["shards"]
    assert sorted(shards_in(path)) == list(range(record["statistics"]["shards"]))


@pytest.mark.slow
def test_the_wrong_checkpoint_is_refused_and_left_alone(cpbench, write, tmp_path):
    def count(*arguments, file="q.ckpt"):
        return cpbench("count", "queens", *arguments, "--checkpoint", file)

    assert "365,596" in count(14).out
    saved = (tmp_path / "q.ckpt").read_text()
    assert count(15).is_refusal("another board")
    assert count(14, "--distinct").is_refusal("another board")
    assert count(14, "-b", "compiled").is_refusal("another shard plan")
    assert count(14, "-b", "sets").is_refusal("shards")
    assert count("4..5").is_refusal("one instance")
    assert (tmp_path / "q.ckpt").read_text() == saved

    write("q.ckpt", saved.replace('"count": ', '"count": 2', 1))
    assert count(14).is_refusal("q.ckpt:2", "checksum")
    notes = write("notes.txt", "no line ending")
    assert count(14, file="notes.txt").is_refusal("not a checkpoint")
    assert notes.read_text() == "no line ending"


@pytest.fixture
def cluster(processes, tmp_path):
    quiet = {"program": sys.executable, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    file = tmp_path / "scheduler.json"
    processes.start("-m", "distributed.cli.dask_scheduler", *local, "--port", 0, "--scheduler-file", file, **quiet)
    processes.wait_until(lambda: file.exists() and file.read_text().endswith("}"))
    address = json.loads(file.read_text())["address"]
    (tmp_path / "elsewhere").mkdir()

    def add_workers(number, threads=1, **settings):
        from distributed import Client

        arguments = ["-m", "distributed.cli.dask_worker", address, *local, "--nthreads", threads, "--no-nanny"]
        with Client(address, set_as_default=False) as client:
            wanted = len(client.nthreads()) + number
            workers = [
                processes.start(*arguments, cwd=tmp_path / "elsewhere", **quiet, **settings) for _ in range(number)
            ]
            client.wait_for_workers(wanted, timeout=60)
        return workers

    return address, add_workers


@pytest.mark.slow
def test_a_cluster(cluster, processes, cpbench, write, tmp_path):
    address, add_workers = cluster
    victim, _ = add_workers(2)

    write("mine.py", "def solve(n):\n    while n == 6: pass\n    return {4: 2, 5: 10}[n]")
    suite = (
        'backends = ["sets", "mine.py"]\nrepeats = 2\ntimeout = 0.5\n[[instances]]\nproblem = "queens"\ninput = "4..6"'
    )
    write("suite.toml", suite)
    assert cpbench("run", "suite.toml", "--out", "out", "--scheduler", address).code == 0
    runs = load("out")
    assert runs.status.value_counts().to_dict() == {"complete": 10, "timeout": 1}
    assert (set(runs.verdict), set(runs.host)) == ({"agree"}, {socket.gethostname()})

    write("most.py", "from solvers import Model\nmodel = Model()\nmodel.maximize(model.int_var('x', range(5)))")
    write("most.toml", 'backends = ["backtracking"]\nrepeats = 1\n[[instances]]\nproblem = "model"\ninput = "most.py"')
    [run] = cpbench("run", "most.toml", "--out", "most", "--scheduler", address, "--json").record["runs"]
    assert (run["status"], run["objective"], run["solutions"]) == ("complete", 4, [[4]])

    journal = tmp_path / "out/runs.jsonl"
    journal.write_text(journal.read_text().replace('"machine": "', '"machine": "another ', 1))
    cpbench("report", "out")
    assert "different kinds of machine" in journal.with_name("report.md").read_text()

    path = tmp_path / "q.ckpt"
    counting = processes.start("count", "queens", 18, "--scheduler", address, "--checkpoint", path, "--json")
    processes.wait_until(lambda: path.exists() and path.read_text().count("\n") > 30)
    victim.kill()
    assert path.read_text().count("\n") < 500
    record = json.loads(counting.communicate(timeout=120)[0])
    assert record["count"] == 666090624
    assert sorted(shards_in(path)) == list(range(record["statistics"]["shards"]))

    tours = cpbench("count", "knights-tour", "6x9", "--closed", "--scheduler", address, "--json").record
    assert (tours["backend"], tours["count"]) == ("halves", 3374967940)

    site = write("site/numba-0.1.dist-info/METADATA", "Metadata-Version: 2.1\nName: numba\nVersion: 0.1").parents[1]
    add_workers(1, env={"PYTHONPATH": str(site)})
    assert cpbench("count", "queens", 14, "--scheduler", address).is_refusal("another version", "numba")

    for process in processes.started:
        process.kill()
    assert processes.all_end()


@pytest.mark.slow
def test_a_workers_own_faults_and_a_lost_scheduler(cluster, processes, cpbench, write, tmp_path):
    address, add_workers = cluster
    [scheduler] = processes.started
    (tmp_path / "scratch").mkdir()
    (tmp_path / "site").mkdir()
    add_workers(1, threads=3, env={"TMPDIR": str(tmp_path / "scratch"), "PYTHONPATH": str(tmp_path / "site")})

    def run(backend, out):
        write("suite.toml", f'backends = ["{backend}"]\nrepeats = 1\n[[instances]]\nproblem = "queens"\ninput = 4')
        return "run", "suite.toml", "--out", out, "--scheduler", address, "--json"

    write("needy.py", "from later import two\ndef solve(n):\n    return two")
    assert cpbench(*run("needy.py", "out")).record["runs"][0]["status"] == "unsupported"
    write("site/later.py", "two = 2")
    assert cpbench(*run("needy.py", "out")).record["count"] == 2

    [copy] = (tmp_path / "scratch").glob("cpbench-*/needy.py")
    folder = copy.parent
    shutil.rmtree(folder)
    folder.write_text("in the way")
    assert cpbench(*run("needy.py", "other")).is_refusal("a worker on", str(folder))

    write("slow.py", f"import time\ndef solve(n):\n    open({str(tmp_path / 'started')!r}, 'w')\n    time.sleep(600)")
    command = processes.start(*run("slow.py", "third"))
    processes.wait_until((tmp_path / "started").exists)
    scheduler.kill()
    assert command.communicate(timeout=60) == ("", f"cpbench: lost the Dask scheduler at {address}\n")
    assert command.returncode == 2


def test_threads_that_start_together_share_one_pool_and_one_copy_of_a_file(write, monkeypatch):
    def slowly(**settings):
        time.sleep(0.05)
        return TemporaryDirectory(**settings)

    monkeypatch.setattr(remote, "TemporaryDirectory", slowly)
    file = write("mine.py", "def solve(n): return 'shared by threads'")
    task = remote.Task(software(), "visit", 1.0, lambda *given: given, Backend.of(str(file)), file.read_bytes(), ())
    with ThreadPoolExecutor(8) as threads:
        results = list(threads.map(remote.perform, [cloudpickle.dumps(task)] * 8))
    [(_, copy)] = {(pool, backend.file) for pool, backend in results}
    assert copy != file
    assert copy.read_bytes() == file.read_bytes()


def test_no_scheduler_or_no_extra(processes, cpbench, write, monkeypatch):
    monkeypatch.setattr("experiments.running.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = "tcp://{}:{}".format(*unheard.getsockname())
        assert cpbench("run", "coursework", "--out", "out", "--scheduler", address).is_refusal("cannot reach")
        hidden = write("hidden/distributed.py", "raise ImportError").parent
        result = processes.run("count", "queens", 14, "--scheduler", address, env={"PYTHONPATH": str(hidden)})
        assert result.is_refusal('"cluster"')
