"""A problem's CNF encoding as DIMACS, with one model for each solution."""

import json
from collections.abc import Iterator

from solvers.backends.sat.at_most_one import AtMostOne
from solvers.backends.sat.encoding import Encoding
from solvers.errors import InputError
from solvers.modelling.flat import flatten
from solvers.problem import Problem


def dimacs(problem: Problem, amo: AtMostOne) -> Iterator[str]:
    """The file's lines. Names are written as JSON strings, so that none can break out of its comment."""
    if problem.drops_solutions:
        raise InputError(f"{problem.name} {problem.label} filters its model's solutions, so no formula has its count")
    model = flatten(problem.to_model())
    yield f"c cpbench: {problem.name} {json.dumps(problem.label)}, at-most-one encoding {amo}"
    if model.impossible:
        yield from (
            "c Simplifying the model showed that it has no solution.",
            "p cnf 1 2",
            "c p show 1 0",
            "1 0",
            "-1 0",
        )
        return
    encoding = Encoding(model, amo)
    declared = list(zip(model.names[: model.declared], encoding.literals, strict=False))
    yield "c The primary variables, which fix all the others:"
    for name, literals in declared:
        for value, literal in literals.items():
            yield f"c {literal} means {json.dumps(name)} = {value}"
    yield f"p cnf {encoding.cnf.variables} {len(encoding.cnf.clauses)}"
    yield " ".join(["c p show", *(str(literal) for _, literals in declared for literal in literals.values()), "0"])
    for clause in encoding.cnf.clauses:
        yield " ".join(map(str, [*clause, 0]))
