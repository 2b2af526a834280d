"""`cpbench shrink`, and the referee and the drafts that it relies on."""

import shlex
from pathlib import Path

import pytest

from experiments.fuzzing.dispute import BruteForce
from experiments.fuzzing.random_models import random_mirror, stated
from experiments.fuzzing.shrinking import Draft
from solvers import get_solver
from solvers.formats import python_writer
from solvers.loading.user_code import load_file
from tests.experiments.fuzzing.samples import FAULTS, FAULTY, MODEL, model_from


@pytest.fixture
def faulty(write):
    write("big.py", MODEL)
    return lambda fault: write("faulty.py", FAULTY.format(fault=FAULTS.get(fault, fault))).name


@pytest.mark.slow
def test_the_findings_command_gives_a_small_model_that_still_shows_it(cpbench, faulty, write, tmp_path):
    backends = ["-b", "sat", "-b", faulty("ignores sums")]
    compared = cpbench("compare", "model", "big.py", "--param", "n=6", *backends, "--repeats", 1, "--out", "out")
    [command] = [line.strip() for line in compared.out.splitlines() if "cpbench shrink" in line]
    assert command in (tmp_path / "out/report.md").read_text()

    result = cpbench(*shlex.split(command)[1:])
    assert result.code == 1
    assert "sat is right, and faulty.py is wrong" in result.err
    small = model_from(result.out)
    assert (len(small.variables), len(small.constraints), small.hints) <= (2, 1, ())
    assert small.model_size <= 4
    write("small.py", result.out)
    assert cpbench("compare", "model", "small.py", *backends, "--repeats", 1).code == 1


@pytest.mark.slow
def test_a_crash_is_shrunk_too_and_written_in_any_format(cpbench, faulty):
    arguments = ["model", "big.py", "--size", 5, "-b", faulty("crashes on products"), "-b", "sat"]
    result = cpbench("shrink", *arguments, "--format", "dimacs")
    assert (result.code, "p cnf" in result.out) == (1, True)
    assert "2 variables and 1 constraint: faulty.py crashes: AssertionError: a product" in result.err


def test_a_wrong_optimum(cpbench, faulty, write):
    write("big.py", MODEL.replace("return m", "m.maximize(x[0] + x[1] + x[2])\n    return m"))
    result = cpbench("shrink", "model", "big.py", "--size", 6, "-b", "sat", "-b", faulty("del model.constraints[:1]"))
    assert (result.code, "sat is right" in result.err) == (1, True)
    assert len(model_from(result.out).variables) <= 3


def test_a_backend_that_ignores_the_ceiling_is_not_asked_for_ever(cpbench, faulty, write):
    write("big.py", MODEL.replace("return m", "m.maximize(x[0] + x[1] + x[2])\n    return m"))
    with pytest.raises(RuntimeError, match="asked for a cost of at most"):
        get_solver(faulty("ignores sums")).optimize(load_file(Path("big.py")).model(6))


def test_a_puzzle_is_shrunk_through_its_model(cpbench, faulty):
    backend = faulty("del model.constraints[2:]")
    result = cpbench("shrink", "queens", "4..6", "--instance", 5, "-b", "sat", "-b", backend)
    assert result.code == 1
    assert len(model_from(result.out).variables) < 5


def test_what_cannot_be_shrunk_is_still_judged(cpbench, plant):
    result = cpbench("shrink", "queens", 5, "-b", "sets", "-b", plant("faulty.py", "found.pop()"))
    assert result.code == 1
    assert "nothing was taken away" in result.err
    assert "Brute force answers 10: sets is right" in result.err
    assert "report the instance itself" in result.err


def test_a_file_whose_own_wording_shows_the_fault_is_printed_as_it_is(cpbench, write):
    formula = write("a.cnf", "c confusing\np cnf 1 1\n1 0\n")
    write("counter.sh", 'grep -q confusing "$1" && echo s mc 2 || echo s mc 1')
    result = cpbench("shrink", "model", "a.cnf", "-b", "sat", "-b", "dimacs:sh counter.sh {file}", "--format", "dimacs")
    assert (result.code, result.out) == (1, formula.read_text())
    assert "report the instance itself" not in result.err


def test_agreement_and_bad_usage(cpbench):
    result = cpbench("shrink", "queens", 5, "-b", "sat", "-b", "sets")
    assert (result.code, result.out, result.err) == (0, "", "They agree: sat answers 10; sets answers 10.\n")
    assert cpbench("shrink", "queens", 5, "-b", "sat").is_refusal("two backends")
    assert cpbench("shrink", "queens", "4..5", "-b", "sat", "-b", "sets").is_refusal("one instance")
    assert cpbench("shrink", "queens", 5, "--instance", 9, "-b", "sat", "-b", "sets").is_refusal("unknown instance")


@pytest.mark.parametrize("first", range(0, 300, 100))
def test_the_referee_the_draft_and_the_python_text_keep_a_models_meaning(first):
    for mirror in map(random_mirror, range(first, first + 100)):
        if not mirror.is_wide:
            model = stated(mirror)
            text = "\n".join(python_writer.write(model))
            for same in (model, model_from(text)):
                assert set(BruteForce().solutions(same)) == mirror.solutions, text
                best = BruteForce().optimize(same) if mirror.sense else None
                assert (best and best.objective) == mirror.optimum, text
            assert BruteForce().count(Draft.of(model).model()) == len(mirror.solutions)


def test_a_repeated_solution_is_a_fault(cpbench, plant):
    result = cpbench("shrink", "queens", 4, "-b", "sets", "-b", plant("faulty.py", "found[1] = found[0]"))
    assert result.code == 1
    assert "which it has given before" in result.err
