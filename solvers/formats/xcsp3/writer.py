"""Any problem as an XCSP3 instance, with the same count and optimum."""

from collections.abc import Iterator
from copy import copy

from solvers import flat
from solvers.errors import InputError
from solvers.flat.constraints import Constraint
from solvers.flat.flatten import flatten
from solvers.flat.model import Cost
from solvers.formats.xcsp3.undefined import is_defined, made_total
from solvers.formats.xcsp3.writing import TAKES, Writing
from solvers.modelling.domain import Domain
from solvers.modelling.model import Model
from solvers.problem import Problem


def write(problem: Problem) -> Iterator[str]:
    """The file's lines."""
    if problem.drops_solutions:
        raise InputError(f"{problem.name} {problem.label} filters its model's solutions, so no instance has its count")
    stated = problem.to_model()
    has_gaps = stated.objective is not None and stated.objective.partial
    model = flatten(_with_total_objective(stated) if has_gaps else stated, TAKES, optimize=True)
    if model.impossible:
        instance = Writing(_contradiction(stated))
    else:
        instance = Writing(model, divisor=len(stated.variables) if has_gaps else None)
    yield from instance.lines(f"{problem.name} {problem.label}")


def _with_total_objective(model: Model) -> Model:
    """With one more variable, which says whether the objective is defined. Where it is not, a solution still counts."""
    assert model.objective is not None and model.sense
    total = copy(model)
    vars(total).update(_variables=dict(model._variables), _constraints=list(model.constraints))
    name = "defined"
    while name in model._variables:
        name += "_"
    flag = total.bool_var(name)
    total.add(flag == is_defined(model.objective))
    if not model.has_hidden_variables:
        total._outputs = None
    total._goal = model.sense, made_total(model.objective)
    return total


def _contradiction(stated: Model) -> flat.FlatModel:
    """XCSP3 has no plain way to say false."""
    constraints: list[Constraint] = [flat.Linear((0, 1), (side, -side), "<=", -1) for side in (1, -1)]
    model = flat.FlatModel([Domain.of([0, 1])] * 2, ["no", "solution"], 2, (0, 1), constraints)
    if stated.sense:
        model.cost = Cost((0,), (1,), 0, 1 if stated.sense == "minimize" else -1)
    return model
