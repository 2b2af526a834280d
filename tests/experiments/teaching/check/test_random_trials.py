"""Marking a general solver on random models."""

import pytest

from experiments.teaching.check import random_trials
from experiments.teaching.check.random_trials import trials
from solvers import modelling
from tests.experiments.fuzzing.samples import FAULTS, FAULTY, model_from


@pytest.mark.slow
def test_check_catches_a_solver_that_ignores_sums(cpbench, write):
    def faulty(fault):
        return write("faulty.py", FAULTY.format(fault=FAULTS.get(fault, fault))).name

    result = cpbench("check", faulty("ignores sums"), "--sizes", "1..4", "--json")
    assert (result.code, result.record["status"], result.record["problem"]) == (1, "wrong", "model")
    assert len(model_from(result.record["evidence"]).constraints) == 1
    right = cpbench("check", faulty("pass"), "--sizes", "1..4")
    assert (right.code, "150 random models" in right.out) == (0, True)


def test_check_tries_every_kind_of_constraint():
    kinds = {type(constraint).__name__ for trial in trials(lists=True) for constraint in trial.model.constraints}
    assert kinds >= {*modelling.__all__, "Comparison", "Not", "Or"}


def test_a_constraint_that_the_generator_never_draws_is_named(monkeypatch):
    monkeypatch.setattr(modelling, "__all__", [*modelling.__all__, "BinPacking"])
    monkeypatch.setattr(random_trials, "_MOST_SEEDS", 1000)
    with pytest.raises(RuntimeError, match=r"random models have BinPacking; .* experiments.fuzzing.random_models"):
        list(trials(lists=True))


@pytest.mark.slow
def test_only_the_models_that_were_run_are_claimed(cpbench, write):
    source = """
        from solvers import Model, Solver, get_solver

        class Choosy(Solver):
            def supports(self, problem):
                return isinstance(problem, Model) and len(problem.constraints) < 3

            def prepare(self, problem):
                return get_solver("backtracking").prepare(problem)
        """
    taken = {trial.seed for trial in trials(lists=True) if len(trial.model.constraints) < 3}
    mark = cpbench("check", write("mine.py", source), "--json").record
    assert 0 < mark["random_models"] == len(taken) < random_trials.MODELS
    assert mark["checked"] == [f"{len(taken)} random models"]
