"""A file of many Sudoku is answered in bundles. What is printed must be what answering each alone prints."""

import random
import re
import signal
import subprocess
from dataclasses import replace

import pytest

from experiments.cli import answer
from experiments.cli.printer import Printer
from experiments.isolation.pool import Pool
from experiments.running import batch, bundles
from solvers.formats import files

SOLVED = "".join(str((r % 3 * 3 + r // 3 + c) % 9 + 1) for r in range(9) for c in range(9))
EMPTY = "." * 81
CLASH = "55" + "." * 79
DEAD_END = "12345678." + "........9" + "." * 63
TIMES = re.compile(r'[\d.]+ [µm]?s\)|_seconds": [\d.e-]+')


def puzzles(count):
    """Some have one solution, and some have several."""
    chance = random.Random(0)
    return ["".join(digit if chance.random() < 0.45 else "." for digit in SOLVED) for _ in range(count)]


@pytest.fixture(scope="module")
def warm_pool():
    with Pool("everything") as pool:
        yield pool


@pytest.fixture
def command(cpbench, warm_pool, monkeypatch):
    """The command, on a worker that is started once. It returns what it printed, and how much of that in bundles."""

    class Shared:
        def __init__(self, *_, **__):
            pass

        def __enter__(self):
            return warm_pool

        def __exit__(self, *_):
            pass

    sizes = []
    print_answers = Printer.answers

    def counting(printer, answers):
        sizes.append(len(answers.found))
        print_answers(printer, answers)

    monkeypatch.setattr(answer, "Pool", Shared)
    monkeypatch.setattr(Printer, "answers", counting)
    monkeypatch.setattr(batch, "LARGEST_CHUNK", 70)
    monkeypatch.setattr(files, "_PAGE_BYTES", 2048)

    def run(*arguments):
        sizes.clear()
        result = cpbench(*arguments)
        return result._replace(out=TIMES.sub("", result.out)), sum(sizes)

    return run


@pytest.mark.parametrize(
    "arguments", ["count --limit 100000", "count --limit 2 --json --threads 3", "solve --threads 1", "solve --json"]
)
@pytest.mark.slow
def test_bundles_print_what_single_puzzles_do(command, write, monkeypatch, arguments):
    lines = puzzles(1200)
    lines[100:104] = [CLASH, DEAD_END, SOLVED[1:], SOLVED]
    lines[30] = "1..4" * 4
    lines[600] = EMPTY  # a hundred thousand solutions take more than a burst
    lines[1190] = CLASH
    name = write('a "é\x1b" 100%.txt', "\n".join(lines)).name
    verb, *flags = arguments.split()
    together, in_bundles = command(verb, "sudoku", name, *flags)
    monkeypatch.setattr(batch, "takes_bundles", lambda *_: False)
    assert command(verb, "sudoku", name, *flags) == (together, 0)
    assert in_bundles > 700
    assert together.code == 2
    assert together.err.count("5 is given more than once") == 2


def test_a_puzzle_that_passes_the_time_limit_costs_only_itself(command, write):
    lines = puzzles(300)
    lines[150] = EMPTY
    result, in_bundles = command("count", "sudoku", write("p.txt", "\n".join(lines)).name, "--timeout", 1)
    assert (result.code, result.err) == (3, "sudoku p.txt:151: compiled did not finish: no answer within 1 s\n")
    assert re.findall(r"p.txt:(\d+)", result.out) == [str(line) for line in range(1, 301) if line != 151]
    assert in_bundles > 250


@pytest.mark.parametrize("limit", [{"seconds": 1e-9}, {"memory": 2**20}])
def test_a_bundle_answers_nothing_past_a_limit(command, write, monkeypatch, limit):
    """Only the bundles have the limit here, since failing each puzzle alone would take a process for each."""

    def limited(pool, request, alone):
        return bundles.Bundler(pool, replace(request, limits=replace(request.limits, **limit)), alone)

    monkeypatch.setattr(batch, "Bundler", limited)
    result, in_bundles = command("count", "sudoku", write("p.txt", "\n".join(puzzles(85))).name)
    assert (len(result.out.splitlines()), in_bundles) == (85, 0)


def test_answers_come_while_a_pipe_is_open_and_ctrl_c_ends_it(processes):
    process = processes.start("count", "sudoku", "-", stdin=subprocess.PIPE)
    for line in puzzles(700):
        print(line, file=process.stdin)
    process.stdin.flush()
    assert any(line.startswith("sudoku stdin:300:") for line in process.stdout)
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 130
    assert process.stderr.read() == "cpbench: interrupted\n"
    assert processes.all_end()
