"""A worker takes long to start, so most samples are put through the trials in this process."""

import pytest

from experiments.teaching.check import hints
from experiments.teaching.check.attempts import one_call
from experiments.teaching.check.diagnosis import example, fault_in
from experiments.teaching.check.trials import Assignment
from solvers import Queens, get_solver


@pytest.fixture
def verdict(write):
    """The kind of answer that a right solver gives; or for a wrong one, the instance, the fault and the hints."""

    def verdict(source, puzzle="queens", name="mine.py", task=None, spec="{}"):
        solver = get_solver(spec.format(write(name, source)))
        expected = one_call(solver, Queens(5), None).kind if puzzle == "queens" else None
        kinds = []
        for trial in Assignment(sizes=range(1, 6)).trials(puzzle):
            attempt = one_call(solver, trial.problem, expected)
            if fault := fault_in(attempt, task):
                return f"{trial.label}: {fault.text} {hints.in_attempt(attempt, trial)}\n{fault.evidence}"
            if attempt.is_fixed:
                return f"{attempt.kind}, only {attempt.problem.label}"
            kinds += [attempt.kind] * bool(example(trial.problem))
        return kinds[-1]

    return verdict
