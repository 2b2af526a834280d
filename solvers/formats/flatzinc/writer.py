"""Any problem as a FlatZinc file, with the same count and the same optimum."""

import json
from collections.abc import Iterator
from copy import deepcopy

from solvers.errors import InputError
from solvers.flat.flatten import flatten
from solvers.flat.model import Cost, FlatModel
from solvers.formats.flatzinc.translation import Translation
from solvers.formats.flatzinc.wide import declare
from solvers.modelling.arithmetic import Sum
from solvers.modelling.domain import Domain
from solvers.modelling.model import Model
from solvers.problem import Problem


def write(problem: Problem) -> Iterator[str]:
    """The file's lines. The label is written as a JSON string, so that it cannot break out of its comment."""
    if problem.drops_solutions:
        raise InputError(f"{problem.name} {problem.label} filters its model's solutions, so no file has its count")
    stated = problem.to_model()
    model = _flattened(stated)
    yield f"% cpbench: {problem.name} {json.dumps(problem.label)}"
    if model.impossible:
        yield "% Simplifying the model showed that it has no solution."
        yield "var 0..0: nothing :: output_var;"
        yield "constraint int_ne(nothing,0);"
        yield f"solve {stated.sense} nothing;" if stated.sense else "solve satisfy;"
        return
    if stated.objective is not None and stated.objective.partial:
        yield f"% A score of {_worst(stated)} means that the objective is undefined."
    translation = Translation(model)
    stages = [translation.stage(hint) for hint in model.hints if hint.variables]
    yield from translation.lines(model.outputs, stages)


def _flattened(model: Model) -> FlatModel:
    """A solution still counts where the objective is undefined. It gets a score there that is worse than any other."""
    if model.objective is None or not model.objective.partial:
        return flatten(model, Translation.takes, optimize=True)
    scored = deepcopy(model)
    scored.output(scored.outputs)
    objective = scored.objective
    assert objective is not None
    sign = 1 if model.sense == "minimize" else -1
    low, high = objective.span
    name = "score"
    while any(variable.name.startswith(name) for variable in model.variables):
        name += "_"
    score = declare(scored, name, Domain.between(low - 1, high + 1))
    is_defined = objective == objective
    scored.add((score == objective) | (~is_defined & (score == _worst(model))))
    flat = flatten(scored, Translation.takes)
    cost = Sum.of(score * sign)
    flat.cost = Cost(tuple(digit.index for digit in cost.variables()), cost.coefficients, 0, sign)
    return flat


def _worst(model: Model) -> int:
    assert model.objective is not None
    low, high = model.objective.span
    return high + 1 if model.sense == "minimize" else low - 1
