"""The CNF encoding, its engines, and the formula as a file."""

import random
import subprocess
from collections import Counter
from itertools import product

import pycosat
import pytest
from pysat.formula import CNF

from solvers import KnightsTour, Model, Queens, Sudoku, WordSearch, get_solver
from solvers.backends.sat.cnf import ENCODINGS, Cnf
from solvers.loading.user_code import load_file

ENGINES = ["pycosat", "cadical", "glucose", "minisat"]


def test_sat_stays_small_on_a_wide_variable_and_on_large_weights():
    model = Model()
    model.add(model.int_var("x", range(100_000)) % 50 == 7)
    search = get_solver("sat").prepare(model)
    assert search.statistics["clauses"] < 50_000
    assert sorted(search.solutions()) == [(value,) for value in range(7, 100_000, 50)]

    weights = random.Random(1).choices(range(1, 100_001), k=25)
    subset = Model()
    subset.linear(dict(zip(subset.int_vars("in", 25, range(2)), weights, strict=True)), "==", sum(weights[::2]))
    halves = [
        [sum(map(int.__mul__, half, chosen)) for chosen in product((0, 1), repeat=len(half))]
        for half in (weights[:12], weights[12:])
    ]
    lefts = Counter(halves[0])
    assert get_solver("sat:engine=cadical").count(subset) == sum(lefts[sum(weights[::2]) - r] for r in halves[1]) > 0


@pytest.mark.parametrize("amo", ENCODINGS)
@pytest.mark.parametrize("n", [1, 2, 3, 4, 5, 9, 10, 17])
def test_at_most_one_has_exactly_one_model_for_each_choice(amo, n):
    cnf = Cnf()
    ENCODINGS[amo](cnf, [cnf.new_variable() for _ in range(n)])
    chosen = [
        [literal for literal in model[:n] if literal > 0]
        for model in pycosat.itersolve(cnf.clauses, vars=cnf.variables)
    ]
    assert sorted(chosen) == [[], *([literal] for literal in range(1, n + 1))]


@pytest.mark.parametrize(("engine", "amo"), list(product(ENGINES, ENCODINGS)))
def test_every_engine_and_encoding_on_every_problem(root, engine, amo):
    known = [
        (Queens(8), 92),
        (Queens(6, distinct=True), 1),
        (Sudoku([[0] * 4] * 4), 288),
        (WordSearch("aaa/aaa", "aaa", "straight"), 4),
        (KnightsTour(3, 4), 16),
        (KnightsTour(3, 10, closed=True), 16),
        (load_file(root / "experiments/suites/models/magic_square.py").model(3), 8),
    ]
    for problem, count in known:
        search = get_solver(f"sat:engine={engine},amo={amo}").prepare(problem)
        assert search.count() == count
        assert search.statistics["variables"] > 0 < search.statistics["clauses"]
        assert ("conflicts" in search.statistics) == (engine != "pycosat")


@pytest.mark.parametrize(
    ("arguments", "count"),
    [
        *((["queens", 6, "-b", f"sat:amo={amo}"], 4) for amo in ENCODINGS),
        (["queens", 0], 1),
        (["queens", 3], 0),
        (["knights-tour", "3x4"], 16),
        (["knights-tour", 3, "--closed"], 0),
        (["sudoku", "1234" + "." * 12], 12),
    ],
)
def test_export(cpbench, program, arguments, count):
    text = cpbench("export", *arguments).out
    formula = CNF(from_string=text)
    assert f"p cnf {formula.nv} {len(formula.clauses)}\nc p show " in text
    assert count == 0 or sum(1 for _ in pycosat.itersolve(formula.clauses)) == count
    outside = subprocess.run([program("cadical"), "--strict"], input=text, capture_output=True, text=True, check=False)
    assert outside.returncode == (10 if count else 20)


def test_the_legend_decodes_a_model(cpbench):
    text = cpbench("export", "queens", 4, "--block", "0,1").out
    model = pycosat.solve(CNF(from_string=text).clauses)
    meant = [
        line.split(" means ")[1] for line in text.splitlines() if " means " in line and int(line.split()[1]) in model
    ]
    assert meant == ['"row0" = 2', '"row1" = 0', '"row2" = 3', '"row3" = 1']
    assert cpbench("export", "queens", 6, "--distinct").is_refusal("no formula")
    assert cpbench("export", "queens", "4..5").is_refusal("one instance")
    assert cpbench("export", "queens", 4, "-b", "cpsat").is_refusal("sat")
