"""Nothing measured is lost: real processes, real kills."""

import json
import random
import re
import resource
import signal
import time
from collections import Counter

import pytest

from experiments import load

SUITE = """
backends = {backends}
repeats = {repeats}
timeout = {timeout}

[[instances]]
problem = "queens"
input = "{sizes}"
"""
RUN = ("run", "suite.toml", "--out", "out")


@pytest.fixture
def suite(write):
    def suite(backends=("sets", "scan"), sizes="4..5", repeats=2, timeout=20):
        write("suite.toml", SUITE.format(backends=json.dumps(backends), sizes=sizes, repeats=repeats, timeout=timeout))

    suite()
    return suite


@pytest.fixture
def journal(tmp_path):
    return tmp_path / "out/runs.jsonl"


def cells(journal):
    runs = map(json.loads, journal.read_text().splitlines())
    return Counter((run["instance"], run["backend"], run["repeat"], run["status"]) for run in runs)


def each_once(sizes, backends=("sets", "scan"), repeats=2):
    return {
        (str(n), backend, repeat, "complete"): 1 for n in sizes for backend in backends for repeat in range(repeats)
    }


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.slow
def test_kills_at_any_moment(processes, suite, journal, jobs):
    suite(sizes="4..8", repeats=8)
    chance, kept = random.Random(jobs), b""
    for sent in (signal.SIGKILL, signal.SIGINT, signal.SIGKILL, signal.SIGKILL):
        process = processes.start(*RUN, "--jobs", jobs)
        processes.wait_until(lambda kept=kept: journal.exists() and journal.stat().st_size > len(kept))
        time.sleep(chance.uniform(0, 0.06))
        process.send_signal(sent)
        assert process.wait(20) == (130 if sent == signal.SIGINT else -9)
        assert processes.all_end()
        assert journal.read_bytes().startswith(kept)
        kept = journal.read_bytes()
    assert processes.run(*RUN, "--jobs", jobs).code == 0
    assert journal.read_bytes().startswith(kept)
    assert cells(journal) == each_once(range(4, 9), repeats=8)
    assert ("side by side" in journal.with_name("report.md").read_text()) == (jobs > 1)


@pytest.mark.slow
def test_a_full_disk(processes, cpbench, suite, journal):
    full = processes.run(*RUN, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000)))
    assert full.code == 2
    assert "cannot write" in full.err.splitlines()[-1]
    whole_lines, _, torn = journal.read_text().rpartition("\n")
    assert whole_lines and torn
    assert cpbench(*RUN).code == 0
    assert journal.read_text().startswith(whole_lines)
    assert cells(journal) == each_once([4, 5])


@pytest.mark.slow
def test_only_new_cells_are_run(cpbench, suite, journal):
    cpbench(*RUN)
    before = journal.read_text()
    suite(["bitmask", "sets", "scan"], "4..6", repeats=3)
    assert cpbench(*RUN).code == 0
    assert journal.read_text().startswith(before)
    assert cells(journal) == each_once([4, 5, 6], ["bitmask", "sets", "scan"], 3)

    lines = journal.read_text().splitlines(keepends=True)
    for damage in (
        "{broken\n",
        "[]\n",
        lines[2].replace('"count": 2', '"count": "2"'),
        lines[2].replace('"status"', '"s"'),
    ):
        journal.write_text("".join([*lines[:2], damage, *lines[3:]]))
        assert cpbench(*RUN).is_refusal("runs.jsonl:3", "damaged")
        assert cpbench("report", "out").is_refusal("runs.jsonl:3")
    journal.write_text(lines[0].replace('"format": 2', '"format": 3'))
    assert cpbench("report", "out").is_refusal("newer cpbench")


def test_a_second_writer_is_refused(processes, cpbench, suite, plant, tmp_path):
    suite([plant("slow.py", "open('started', 'w'); time.sleep(600)")])
    processes.start(*RUN)
    processes.wait_until((tmp_path / "started").exists)
    assert cpbench(*RUN).is_refusal("another cpbench")


@pytest.mark.slow
def test_changed_conditions_are_not_mixed_unasked(cpbench, write, plant, journal):
    backend = plant("mine.py", "pass")
    write("q.param", "letting n = 5")
    command = ["compare", "queens", "q.param", "-b", backend, "--repeats", 1, "--out", "out"]
    cpbench(*command)
    before = journal.read_text()
    assert cpbench(*command, "--timeout", 9).is_refusal("timeout was 5.0, and is now 9.0", "--allow-changes")

    manifest = journal.with_name("experiment.json")
    original = manifest.read_text()
    for fact in ("source", "processor", "ortools"):
        manifest.write_text(original.replace(f'"{fact}": "', f'"{fact}": "old '))
        assert cpbench(*command).is_refusal(f"{fact} was old ")
    manifest.write_text(original)

    plant("mine.py", "found.reverse()")
    write("q.param", "letting n = 6")
    assert cpbench(*command).is_refusal("the instance queens q.param has changed", "mine.py has changed")
    assert journal.read_text() == before
    assert cpbench(*command, "--allow-changes").code == 0
    assert load("out")[["instance", "count"]].to_numpy().tolist() == [["q.param", 10], ["q.param #2", 4]]
    assert "mixed conditions" in journal.with_name("report.md").read_text()


def test_someone_elses_files_are_not_overwritten(cpbench, write, suite):
    mine = write("out/report.md", "my notes")
    assert cpbench(*RUN).is_refusal("report.md")
    assert mine.read_text() == "my notes"


@pytest.mark.slow
def test_a_suite_finds_its_files_beside_itself(cpbench, write):
    write("s/data/a.txt", "1234341221434...\n")
    write("s/data/b.txt", "................\n")
    write("s/mine.py", "def solve(n): return 2")
    suite = """
        backends = ["backtracking:order=static|mrv,inference=none", "mine.py"]
        repeats = 1
        [[instances]]
        problem = "sudoku"
        input = "data/*.txt"
        [[instances]]
        problem = "queens"
        input = [4]
        [[instances]]
        problem = "queens"
        input = 4
        task = "solve"
        backends = ["construct", "sets"]
        """
    write("s/suite.toml", suite)
    result = cpbench("run", "s/suite.toml", "--out", "out", "--json")
    assert [(row["instance"], row["verdict"], row["count"]) for row in result.records] == [
        ("a.txt:1", "agree", 1),
        ("b.txt:1", "agree", 288),
        ("4", "agree", 2),
        ("4 (solve)", "agree", None),
    ]
    assert [(run["backend"], run["status"]) for run in result.records[0]["runs"]] == [
        ("backtracking:order=static,inference=none", "complete"),
        ("backtracking:order=mrv,inference=none", "complete"),
        ("mine.py", "unsupported"),
    ]


@pytest.mark.slow
def test_what_was_not_installed_is_tried_again(processes, write, tmp_path):
    hidden = write("hidden/pycosat.py", "raise ImportError('No module named pycosat')").parent
    write("needy.py", "import pycosat\ndef solve(n):\n    return 10")
    backends = 'backends = ["sat", "needy.py", "sets"]'
    write("suite.toml", f'{backends}\nrepeats = 2\n[[instances]]\nproblem = "queens"\ninput = 5')

    def run(**settings):
        result = processes.run("run", "suite.toml", "--out", "out", "--json", **settings)
        assert result.code == 0, result.err
        return result.record["runs"]

    before = run(env={"PYTHONPATH": str(hidden)})
    assert [run["status"] for run in before] == ["unsupported", "unsupported", "complete", "complete"]
    manifest = tmp_path / "out/experiment.json"
    manifest.write_text(re.sub(r'"pycosat": "[^"]+"', '"pycosat": null', manifest.read_text()))  # as if it were absent

    after = run()
    assert [(run["count"], run["repeat"]) for run in after] == [(10, 0), (10, 1)] * 3
    assert after[4:] == before[2:]
    assert list(load(tmp_path / "out").status) == ["complete"] * 6
    assert not re.search("Not installed|mixed conditions", (tmp_path / "out/report.md").read_text())
