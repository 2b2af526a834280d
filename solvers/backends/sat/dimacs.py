"""A problem's CNF encoding as DIMACS. Its models differ on the `c p show` variables as its solutions do."""

import json
from collections.abc import Iterator

from solvers.backends.sat.at_most_one import AtMostOne
from solvers.backends.sat.encoding import TAKES, Encoding
from solvers.errors import InputError
from solvers.flat.flatten import flatten
from solvers.problem import Problem


def dimacs(problem: Problem, amo: AtMostOne = "pairwise") -> Iterator[str]:
    """The file's lines. Names are written as JSON strings, so that none can break out of its comment."""
    if problem.drops_solutions:
        raise InputError(f"{problem.name} {problem.label} filters its model's solutions, so no formula has its count")
    model = flatten(problem.to_model(), TAKES)
    encoding = None if model.impossible else Encoding(model, amo)  # first, so that a refusal comes before any line
    yield f"c cpbench: {problem.name} {json.dumps(problem.label)}, at-most-one encoding {amo}"
    if encoding is None:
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
    shown = dict.fromkeys(abs(literal) for output in model.outputs for literal, _ in legends[output])
    yield f"p cnf {encoding.cnf.variables} {len(encoding.cnf.clauses)}"
    yield " ".join(["c p show", *map(str, shown), "0"])
    for clause in encoding.cnf.clauses:
        yield " ".join(map(str, [*clause, 0]))
