"""A problem's CNF encoding as DIMACS. Its models differ on the `c p show` variables as its solutions do."""

import json
from collections.abc import Iterator
from itertools import pairwise

from solvers.backends.sat.cnf import AtMostOne
from solvers.backends.sat.encoding import TAKES, Encoding
from solvers.backends.sat.numbers import Binary, Number, Weighted
from solvers.errors import InputError
from solvers.flat.flatten import flatten
from solvers.flat.model import FALSE, TRUE, FlatModel
from solvers.problem import Problem


def dimacs(problem: Problem, amo: AtMostOne = "pairwise") -> Iterator[str]:
    """The file's lines. Names are written as JSON strings, so that none can break out of its comment."""
    if problem.drops_solutions:
        raise InputError(f"{problem.name} {problem.label} filters its model's solutions, so no formula has its count")
    model = flatten(problem.to_model(), TAKES, optimize=True, guard_cost=True)
    encoding = None if model.impossible else Encoding(model, amo)  # first, so that a refusal comes before any line
    yield f"c cpbench: {problem.name} {json.dumps(problem.label)}, at-most-one encoding {amo}"
    if encoding is None:
        if problem.sense:
            yield f"c cpbench {problem.sense} 0"
        yield from (
            "c Simplifying the model showed that it has no solution.",
            "p cnf 1 2",
            "c p show 1 0",
            "1 0",
            "-1 0",
        )
        return
    legends = [list(number.legend()) for number in encoding.numbers[: model.declared]]
    yield "c The primary variables, which fix all the others:"
    for variable, legend in enumerate(legends):
        for literal, meaning in legend:
            yield f"c {literal} {meaning.format(json.dumps(model.name(variable)))}"
    yield from _objective(model, encoding)  # before the header, since it may define more variables
    shown = encoding.variables_of(model.outputs)
    yield f"p cnf {encoding.cnf.variables} {len(encoding.cnf.clauses)}"
    yield " ".join(["c p show", *map(str, shown), "0"])
    for clause in encoding.cnf.clauses:
        yield " ".join(map(str, [*clause, 0]))


def _objective(model: FlatModel, encoding: Encoding) -> Iterator[str]:
    """DIMACS has no objective, so it goes in comments, which our reader understands."""
    if not (cost := model.cost):
        return
    parts = [(encoding.numbers[v], factor) for v, factor in zip(cost.variables, cost.coefficients, strict=True)]
    at_least_values = cost.as_stated(sum(factor * number.low for number, factor in parts))
    yield f"c cpbench {'minimize' if cost.sign > 0 else 'maximize'} {at_least_values}"
    for number, factor in parts:
        for weight, literal in _steps(number):
            yield f"c cpbench term {cost.sign * factor * weight} {literal}"
    for guard in model.cost_guards:
        if guard == FALSE:
            yield f"c cpbench defined {-encoding.cnf.true}"
        elif guard != TRUE:
            yield f"c cpbench defined {encoding.numbers[guard.variable].equals(guard.value)}"


def _steps(number: Number) -> Weighted:
    """What each literal adds to the number's least value."""
    if isinstance(number, Binary):
        return number.weighted()
    return [(value - before, number.at_least(value)) for before, value in pairwise(number.values)]
