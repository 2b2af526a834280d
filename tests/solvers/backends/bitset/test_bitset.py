import signal
import sys
import time
from itertools import pairwise
from math import comb
from random import Random

import psutil
import pytest

from solvers import Model, Queens, Unsupported, element, get_solver, implies, maximum, minimum
from solvers.backends.auto import candidates
from solvers.backends.bitset.core.depth_first import depth_first
from solvers.backends.bitset.driver import load_routines
from solvers.library import all_interval, golomb, grid_colouring, langford


def local_constraint(m, random, x, y, z):
    k = random.randrange(-1, 4)
    rows = {tuple(random.choice(v.variable.domain) for v in (x, y, z)) for _ in range(40)}
    random.choice(
        [
            lambda: m.add(x != y + k),
            lambda: m.add(x + 2 * y - z <= 4 + k),
            lambda: m.add(x + y - z != k),
            lambda: m.add((x + y + z) % 2 == k % 2),
            lambda: m.add(abs(x - y) != z),
            lambda: m.add(x * y != z + k),
            lambda: m.add((x < y) | (y == k) | (z >= 2)),
            lambda: m.add(implies(x + y == k + 2, z <= 1)),
            lambda: m.add((x == y) + (y <= z) + (x != k) >= 1),
            lambda: m.add(maximum([x, y]) >= minimum([y, z]) + k % 2),
            lambda: m.add(element([x, y, 1, x, 2], z) != k),
            lambda: m.all_different([x, y, z + k]),
            lambda: m.all_different([x, x + 2, y, z - x]),
            lambda: m.table([x, y, z], rows),
            lambda: m.table([x, y, z], sorted(rows)[::3], forbidden=True),
            lambda: m.table([x, y], sorted({row[:2] for row in rows})[::4], forbidden=True),
            lambda: m.cumulative([x, y, z], [1, 2, 1], [1, 1, 2], 2 + k % 2),
            lambda: m.no_overlap([x, y], [1, z]),
        ]
    )()


def chain(seed, length=11):
    """Large enough for components to come up again, which the random models of soak.py are not."""
    random = Random(seed)
    m = Model()
    xs = [m.int_var(f"x{i}", random.sample(range(-1, 5), random.choice((2, 3, 4, 4)))) for i in range(length)]
    for _ in range(length - 2):
        first = random.randrange(length - 3)
        local_constraint(m, random, *random.sample(xs[first : first + 4], 3))
    if random.random() < 0.4:
        m.add(sum(random.choice((1, 1, -2)) * x for x in xs[::2]) <= random.randrange(8))
    if random.random() < 0.3:
        m.add(sum(xs[1::2]) == random.randrange(4, 10))
    if random.random() < 0.3:
        m.output(random.sample(xs, length - 3))
    if random.random() < 0.3:
        m.search(random.sample(xs, 6), order=random.choice(("input", "first-fail", "smallest")))
    return m


@pytest.mark.parametrize("form", ["narrow", "long", "wide", "no rows"])
def test_the_cache_counts_as_another_solver_does(form, monkeypatch):
    bitset = "solvers.backends.bitset"
    if form in ("long", "wide"):
        monkeypatch.setattr(f"{bitset}.core.layout.NARROW", 2)
    if form == "wide":
        monkeypatch.setattr(f"{bitset}.core.layout.LONG", 0)
    if form == "no rows":
        monkeypatch.setattr(f"{bitset}.building.pairs.MOST_ROW_WORDS", 0)
    hits = 0
    for seed in range(40):
        model = chain(seed)
        search = get_solver("bitset:threads=1").prepare(model)
        assert search.count() == get_solver("ortools-cp").count(model), f"seed {seed}"
        hits += search.statistics.get("cache_hits", 0)
    assert hits > 100


def test_it_fails_as_often_as_gecode_and_choco_with_the_same_pruning(monkeypatch):
    monkeypatch.setattr("solvers.backends.bitset.propagators.each_value.post", lambda *_: None)
    model = Queens(12).to_model()
    model.search(model.variables, order="first-fail")
    search = get_solver("bitset:cache=0,threads=1").prepare(model)
    assert search.count() == 14_200
    assert search.statistics["failures"] == 101_882
    assert search.statistics["nodes"] == 2 * (101_882 + 14_200 - 1)


def test_a_count_passes_64_bits():
    assert get_solver("bitset").count(grid_colouring.model(11)) == 6_529_777_647_254_616_589_112_172  # OEIS A078099


def test_a_full_cache_is_emptied_and_the_count_is_still_exact():
    model = grid_colouring.model(6)
    search = get_solver("bitset:threads=1").prepare(model)
    search.inner.cache = 100_000  # bytes
    assert search.count() == get_solver("bitset").count(model)
    assert search.inner._whole.engine.flushes > 2


def test_a_sum_is_counted_without_listing():
    m = Model()
    m.add(sum(m.int_vars("x", 30, range(101))) == 100)
    assert get_solver("bitset").count(m) == comb(129, 29)


def test_wide_variables_are_counted_by_their_intervals():
    m = Model()
    x = m.int_var("x", range(10**9))
    m.int_var("free", range(10**9))
    m.add((x < 10**7) | (x > 9 * 10**8))
    assert get_solver("bitset").count(m) == (10**7 + 10**8 - 1) * 10**9


def test_free_variables_are_multiplied():
    m = Model()
    m.int_vars("x", 5000, range(3))
    m.int_vars("wide", 3, range(-(2**31) + 1, 2**31))
    assert get_solver("bitset").count(m) == 3**5000 * (2**32 - 1) ** 3


@pytest.mark.slow
def test_a_long_chain_needs_no_dense_table():
    m = Model()
    m.add(left != right for left, right in pairwise(m.int_vars("x", 20_000, range(3))))
    assert get_solver("bitset").count(m) == 3 * 2**19_999
    assert m.is_solution(next(get_solver("bitset").solutions(m)))


def test_a_component_with_no_solution_is_found_before_a_long_count():
    m = Queens(30).to_model()
    a, b, c = m.int_vars("x", 3, range(2))
    m.add(a != b, b != c, a != c)
    assert get_solver("bitset").count(m) == 0


def test_a_limit_ends_a_count_that_would_not_end():
    assert get_solver("bitset").count(Queens(30), limit=1000) == 1000


def test_long_variables_are_optimised():
    assert get_solver("bitset").optimize(golomb.model(8)).objective == 34


@pytest.mark.parametrize(
    ("problem", "count"),
    [(langford.model(8), 300), (all_interval.model(8), 40), (Queens(8, distinct=True), 12), (Model(), 1)],
)
def test_the_shards_add_up(problem, count):
    search = get_solver("bitset:threads=2").prepare(problem)
    assert search.add_up(search.count_shards(search.order()), None) == count
    assert search.progress() == 1


def test_threads_share_a_long_count():
    search = get_solver("bitset:threads=2").prepare(Queens(13))
    assert search.count() == 73_712
    assert search._shards_done == search.shard_count > 100


def test_a_number_past_its_integers_is_refused():
    m = Model()
    x, y = m.int_vars("x", 2, range(2**31 - 1))
    m.add(x * y != 5)
    with pytest.raises(Unsupported, match=f"takes integers up to ±{2**61 - 1:,}"):
        get_solver("bitset").count(m)


SCRIPT = """
from solvers import Model, Queens, get_solver

solver = get_solver("bitset:threads=2")
print(solver.count(Queens(6)), flush=True)
creeping = Model()
x, y, z = creeping.int_vars("x", 3, range(2**31 - 1))
creeping.add(x < y, y < z, z < x)
for problem in (Queens(25), creeping):
    search = solver.prepare(problem)
    try:
        print("working", flush=True)
        search.count()
    except KeyboardInterrupt:
        print("interrupted", flush=True)
"""


def test_ctrl_c_stops_threads_and_a_propagation_that_creeps(processes):
    process = processes.start("-c", SCRIPT, program=sys.executable)
    cpu_times = psutil.Process(process.pid).cpu_times
    assert process.stdout.readline() == "4\n"
    for _ in range(2):
        assert process.stdout.readline() == "working\n"
        enough = cpu_times().user + 0.3
        while cpu_times().user < enough:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.stdout.readline() == "interrupted\n"
    assert process.wait() == 0


def test_it_says_when_it_must_compile(monkeypatch, tmp_path, caplog):
    load_routines()
    caplog.clear()
    load_routines.__wrapped__()
    assert caplog.messages == []
    monkeypatch.setattr(depth_first._compiled._cache._cache_file, "_folder", tmp_path)
    load_routines.__wrapped__()
    assert caplog.messages == ["compiling bitset, once for all models; it takes up to a minute"]


def test_auto_counts_with_it_and_leaves_the_rest_to_cpsat():
    assert candidates(langford.model(8), "count")[0] == "bitset"
    assert candidates(langford.model(3), "count", sharded=True) == ("bitset",)
    schedule = Model()
    schedule.no_overlap(schedule.int_vars("start", 9, range(30)), [3] * 9)
    assert candidates(schedule, "count")[0] == "bitset"
    jobs = [
        (langford.model(3), "count"),
        (langford.model(8), "solve"),
        (golomb.model(8), "optimize"),
        (schedule, "solve"),
    ]
    assert {candidates(model, task) for model, task in jobs} == {("cpsat",)}


def test_auto_goes_on_to_cpsat_past_its_integers(cpbench, write):
    text = """
        from solvers import Model
        model = Model()
        x, y = model.int_vars("x", 2, [1, 2**31 - 1])
        model.add(x * y != 1)
        model.int_var("free", range(10**6))
        """
    record = cpbench("count", "model", write("large.py", text), "--json").record
    assert (record["backend"], record["count"]) == ("cpsat", 3 * 10**6)
