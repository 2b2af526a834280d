"""DIMACS CNF: reading it and writing it."""

import gzip
import json
from contextlib import suppress
from random import Random

import pytest

from experiments.fuzzing.random_models import random_mirror, stated
from solvers import InputError, Model, get_solver
from solvers.backends.sat.dimacs import dimacs
from solvers.formats.dimacs.reader import read_model

COUNTS = {
    "p cnf 3 2\n1 -2 0\n2 3 0\n": 4,
    "c ind is short for independent\np cnf 3 2\n1\nc within a clause\n -2 0 2\t3\n0": 4,
    "\ufeffp  cnf 3 2\r\n1 -2 0\r2 3 0\r\n%\n0\n\n": 4,
    "p cnf 5 1\n1 2 0\n": 24,
    "p cnf 0 0\n": 1,
    "p cnf 2 1\n0\n": 0,
    "p cnf 2 3\n1 -1 0\n2 2 0\n1 2 -2 0\n": 2,
    "c t pmc\nc p show 1 0\np cnf 4 1\n1 2 0\nc p show 4 1 0\n": 4,
    "c ind 1 2 0\np cnf 3 2\n1 3 0\n2 -3 0\n": 3,
    "p cnf 2 1\nc p show 0\n1 2 0\n": 1,
    "p cnf 5 2 2\nc t pmc\nc p show 2 4 0\n-2 -4 0\n1 2 5 0\n": 3,
    "p pcnf 3 1 2\nvp 1 2 0\n-1 -2 0\n": 3,
    "p cnf 2 1\nc max width 3\nc max 10 20\nc weights are not used\n1 2 0\nc MUST MULTIPLY BY 2**0\n": 3,
}


@pytest.fixture
def cnf(write):
    return lambda text: read_model(write("a.cnf", text.encode()))


@pytest.mark.parametrize("most_apart", [0, 100])
@pytest.mark.parametrize(("text", "count"), COUNTS.items())
def test_counts(cnf, monkeypatch, most_apart, text, count):
    monkeypatch.setattr("solvers.formats.dimacs.reader.MOST_APART", most_apart)
    model = cnf(text)
    solutions = list(get_solver("sat").solutions(model))
    assert get_solver("backtracking").count(model) == len(set(solutions)) == count
    assert all(map(model.is_solution, solutions))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "1: there is no header"),
        ("1 2 0\n", "1: a clause comes before the header"),
        ("p cnf 2\n", "1: the header must be"),
        ("p cnf 2 0\np cnf 2 0\n", "2: there is a second header"),
        ("p cnf 2000000000 0\n", "1: .*the limit is"),
        ("p cnf 2 1\n1 -3 0\n", "2: the variable 3 is past"),
        ("p cnf 2 2\n1 2 0\n", "2: .*cut off"),
        ("p cnf 2 1\n1 2", "2: .*no closing 0"),
        ("p cnf 2 1\n1 0\n2 0\n", "3: there are more clauses"),
        ("p cnf 2 1\n1 2.5 0\n", "2: '2.5' stands where"),
        ("p cnf 2 1\n1 2- 0\n", "2: '2-' stands where"),
        ("p cnf 2 1\n1 0\n%\n2 0\n", "4: there is more text"),
        ("c p show 3 0\np cnf 2 0\n", "1: the variable 3 is past"),
        ("p cnf 2 0\nc ind 1 2\n", "2: .*ends with 0"),
        ("p wcnf 2 1 9\n", "1: .*weighted MaxSAT"),
        ("h 1 2 0\n", "1: .*weighted MaxSAT"),
        ("p cnf 2 0\nc p weight 1 0.5 0\n", "2: weighted counting"),
        ("p cnf 2 0\nc weights 0.5 0.5 1e-3 .9\n", "2: weighted counting"),
        ("p cnf 2 0\nc max 1 0\nc ind 2 0\n", "2: maximum model counting"),
        ("p cnf 2 1\n1 2 0\nc MUST MULTIPLY BY 1024 0\n", "3: a factor for the count, here '1024'"),
        ("c MUST MUTIPLY BY 2**10\np cnf 2 0\n", "1: a factor for the count"),
        ("p cnf 2 1 9\n1 2 0\n", "1: .*9 variables are projected, but the file shows 0"),
        ("p cnf 3 0 2\nc p show 1 0\n", "1: .*2 variables are projected, but the file shows 1"),
        ("p cnf 2 1\nx1 2 0\n", "2: an XOR"),
        ("p cnf 2 1\na 1 0\n", "2: .*QDIMACS"),
        ("p cnf 2 0\nc cpbench term 1 1\n", "2: one objective"),
    ],
)
def test_refusals(cnf, text, cause):
    with pytest.raises(InputError, match=f"a.cnf:{cause}"):
        cnf(text)


def test_a_mutated_file_is_read_or_refused(write):
    random = Random(0)
    samples = [*COUNTS, "p cnf 2 0\nc cpbench maximize 3\nc cpbench term -2 -1\nc cpbench defined 2\n"]
    accepted = 0
    for _ in range(500):
        data = bytearray(random.choice(samples).encode())
        place = random.randrange(len(data))
        data[place : place + random.randrange(3)] = random.choices(b"0123 -\ncp%x\xff", k=random.randrange(3))
        with suppress(InputError):
            read_model(write("a.cnf", bytes(data)))
            accepted += 1
    assert 0 < accepted < 500


def test_a_formula_is_not_encoded_again(cnf):
    statistics = get_solver("sat").prepare(cnf("p cnf 3 3\n1 -2 0\n2 3 0\n-3 0\n")).statistics
    assert (statistics["variables"], statistics["clauses"]) == (3, 3)


def test_the_command_reads_a_packed_file_and_prints_a_vast_count(cpbench, write):
    write("a.cnf.gz", gzip.compress(b"p cnf 15002 1\n1 2 0\n"))
    result = cpbench("count", "model", "a.cnf.gz", "-b", "sat")
    assert (result.code, str(3 * pow(2, 15000, 1000) % 1000) in result.out[-200:]) == (0, True)


def test_the_public_instances(shared_data):
    text = (shared_data / "instances/answers.json").read_text()
    entries = [json.loads(line.rstrip(",")) for line in text.splitlines() if '"file": "cnf/' in line]
    quick = [entry for entry in entries if entry["answer"] < 1000]
    assert len(quick) >= 10
    for entry in quick:
        assert get_solver("sat").count(read_model(shared_data / "instances" / entry["file"])) == entry["answer"]


def test_writing_and_reading_back_keeps_the_count_and_the_optimum(cnf):
    solver = get_solver("sat:engine=cadical")
    for mirror in map(random_mirror, range(60)):
        if not mirror.is_wide:
            model = cnf("\n".join(dimacs(stated(mirror))))
            assert solver.count(model) == len(mirror.solutions), mirror
            if mirror.objective:
                best = solver.optimize(model)
                assert (best and best.objective) == mirror.optimum, mirror


def test_wide_variables_and_an_objective_that_can_be_undefined_are_written(cnf):
    model = Model()
    x = model.int_var("x", range(-(10**6), 10**6))
    y = model.int_var("y", range(3))
    model.add(x % 400_000 == 7)
    model.output(x)
    model.maximize(x // y)
    solver = get_solver("sat:engine=cadical")
    back = cnf("\n".join(dimacs(model)))
    assert (solver.count(back), solver.optimize(back).objective) == (5, 800_007)
