import signal
import sys
import time
from itertools import combinations

import psutil
import pytest

from solvers.backends.sat import engines

PYSAT_ENGINES = ["cadical", "glucose", "minisat"]
SCRIPT = """
import sys, time
from solvers import Model, Queens, get_solver

solver = get_solver("sat:engine=" + sys.argv[1])
print(solver.count(Queens(6)), flush=True)
pigeons = Model()
holes = [pigeons.int_var(f"pigeon{index}", range(15)) for index in range(16)]
for index, hole in enumerate(holes):
    for other in holes[:index]:
        pigeons.all_different([hole, other])
for work in (solver.prepare(pigeons).count, solver.prepare(Queens(16)).count, lambda: sum(1 for _ in iter(int, 1))):
    try:
        print("working", flush=True)
        work()
    except KeyboardInterrupt:
        print("interrupted", flush=True)
print(solver.count(Queens(8)))
"""


@pytest.mark.parametrize("engine", PYSAT_ENGINES)
def test_ctrl_c_in_a_hard_search_then_in_a_long_listing_then_in_plain_python(processes, engine):
    process = processes.start("-c", SCRIPT, engine, program=sys.executable)
    cpu_times = psutil.Process(process.pid).cpu_times
    assert process.stdout.readline() == "4\n"
    for seconds in (1, 0.2, 0):
        assert process.stdout.readline() == "working\n"
        enough = cpu_times().user + seconds
        while cpu_times().user < enough:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.stdout.readline() == "interrupted\n"
    assert (process.stdout.read(), process.stderr.read(), process.wait()) == ("92\n", "", 0)


@pytest.mark.parametrize("engine", PYSAT_ENGINES)
@pytest.mark.parametrize(("pigeons", "count"), [(5, 120), (6, 0)])
def test_the_end_of_a_burst_is_not_the_end_of_the_solutions(monkeypatch, engine, pigeons, count):
    monkeypatch.setattr(engines, "_BURST", 1)
    rows = [list(range(5 * pigeon + 1, 5 * pigeon + 6)) for pigeon in range(pigeons)]
    clashes = [[-a, -b] for hole in zip(*rows, strict=True) for a, b in combinations(hole, 2)]
    session = engines.session_on(engine)
    session.add(rows + clashes)
    found = []
    while model := session.solve():
        found.append(tuple(model))
        session.add([[-literal for literal in model]])
    assert len(found) == len(set(found)) == count
    assert session.counters()["conflicts"] > 10
