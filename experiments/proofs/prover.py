"""Writes a certificate of a problem's count, or of its optimum.

The solutions are found first. A fresh engine then refutes the finished formula, so its proof is about that file alone.
"""

import json
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from experiments.proofs import verifier
from experiments.proofs.verifier import CERTIFICATE, FORMAT, FORMULA, PROOF, Number, excluding, improving, without_empty
from solvers.backends.auto import candidates
from solvers.backends.sat.encoding import TAKES, Encoding
from solvers.backends.sat.engines import Cadical
from solvers.backends.sat.numbers import fitting_at_most_one
from solvers.backends.sat.search import SatDescent, SatSearch
from solvers.errors import BadAnswer, InputError
from solvers.flat.builder import Builder
from solvers.flat.flatten import flatten
from solvers.flat.model import FlatModel, Form
from solvers.formats.instance import Instance
from solvers.interface import taking
from solvers.modelling.domain import Domain
from solvers.problem import Problem, Solution
from solvers.problems.knights_tour import KnightsTour
from solvers.problems.queens import Queens
from solvers.registry import get_solver

MOST_SOLUTIONS = 10_000
MOST_TRUTHS = 50_000_000  # solutions times the formula's variables. Each is a character of the certificate
_WIDEST_QUICK = 20  # queens. With more, a SAT engine finds solutions faster than a kernel that fills rows in order
TRUSTED = "that the encoding states the problem, and that the bits given here spell its outputs and its objective"


def write_certificate(instance: Instance, folder: Path, note: Callable[[str], None]) -> list[Solution]:
    """Write the three files, and return the problem's solutions that they list.

    Raises InputError past a limit, Unsupported if there is no encoding, and BadAnswer if a solution is invalid.
    """
    problem = instance.problem
    at_least = _quick_count(problem)
    _require_few(at_least, variables=1)
    model = flatten(problem.to_model(), TAKES, optimize=True)
    if model.impossible:
        note("simplifying the model showed that it has no solution, so all of this answer rests on the encoding")
        model = FlatModel([], [], 0, ())
        encoding = Encoding(model, "pairwise")
        encoding.cnf.add()
        found = []
    else:
        objective = _objective_variable(model)
        encoding = Encoding(model, fitting_at_most_one(model))
        _require_few(at_least, encoding.cnf.variables)
        found = _best(model) if model.cost else _every(model, encoding)
    solutions = _checked(problem, found)

    # Asking for a number's bits can add clauses, so this comes before the encoding is used.
    outputs = [_in_bits(encoding, variable) for variable in model.outputs]
    goal = None
    if model.cost and found:
        low, bits = _in_bits(encoding, objective)
        goal = Number(low + model.cost.as_stated(0), bits)
    if not encoding.cnf.variables:
        encoding.cnf.new_free_variable()  # for `without_empty`
    clauses = without_empty(encoding.cnf.clauses)
    assignments = list(_assignments(encoding, found))
    record: dict[str, Any] = {
        "format": FORMAT,
        "problem": problem.name,
        "instance": instance.label,
        "count": len(found),
        "objective": None,
        "trusted": TRUSTED,
        "digest": None,
        "variables": encoding.cnf.variables,
        "encoding_clauses": len(clauses),
    }
    if goal and problem.sense:
        optimum = problem.objective_of(solutions[0])
        record.update(count=None, objective=optimum, goal={"sense": problem.sense, **goal._asdict()})
        added = improving(goal, problem.sense, assignments[0])
    else:
        added = [excluding(outputs, assignment) for assignment in assignments]
    record["outputs"] = [
        {"name": model.name(variable), **output._asdict()}
        for variable, output in zip(model.outputs, outputs, strict=True)
    ]
    record["solutions"] = [
        {"values": [values[variable] for variable in model.outputs], "assignment": assignment}
        for values, assignment in zip(found, assignments, strict=True)
    ]
    _write_refutation(encoding.cnf.variables, [*clauses, *without_empty(added)], folder)
    record["digest"] = verifier.digest_of(record, verifier.formula_in(folder)[1])
    (folder / CERTIFICATE).write_text(_as_json(record))
    return solutions


def _quick_count(problem: Problem) -> int:
    """At least this many solutions. On a small board, a kernel passes the limit long before a SAT engine would."""
    suits_kernel = isinstance(problem, KnightsTour) or (isinstance(problem, Queens) and problem.n <= _WIDEST_QUICK)
    if not suits_kernel or candidates(problem, "count", MOST_SOLUTIONS + 1)[:1] != ("compiled",):
        return 0
    return get_solver("compiled").count(problem, limit=MOST_SOLUTIONS + 1)


def _most_solutions(variables: int) -> int:
    return min(MOST_SOLUTIONS, MOST_TRUTHS // max(1, variables))


def _require_few(solutions: int, variables: int) -> None:
    if solutions > (most := _most_solutions(variables)):
        formula = "" if most == MOST_SOLUTIONS else " with a formula this large"
        raise InputError(f"a certificate{formula} lists at most {most:,} solutions, and there are more")


def _objective_variable(model: FlatModel) -> int:
    """Add a variable that is the objective, less its constant. With no objective, that is 0."""
    builder = Builder(model)
    if not model.cost or not model.cost.variables:
        return builder.new_variable(Domain.between(0, 0))
    weights = dict(zip(model.cost.variables, model.cost.coefficients, strict=True))
    return builder.variable_for(Form(weights) * model.cost.sign)


def _best(model: FlatModel) -> list[Solution]:
    """The values of the declared variables at an optimum, if there is a solution."""
    # The search adds clauses for its bounds, so it has an encoding of its own.
    descent = SatDescent(model, Encoding(model, fitting_at_most_one(model)), Cadical())
    return [values[: model.declared] for values in deque(descent.solutions(), maxlen=1)]


def _every(model: FlatModel, encoding: Encoding) -> list[Solution]:
    """The values of the declared variables, for each choice of the outputs."""
    most = _most_solutions(encoding.cnf.variables)
    # Glucose goes from one solution to the next several times faster than CaDiCaL.
    with taking(SatSearch(model, encoding, "glucose", split=0).solutions(), most + 1) as solutions:
        found = sorted(solutions)
    _require_few(len(found), encoding.cnf.variables)
    return found


def _checked(problem: Problem, found: Sequence[Solution]) -> list[Solution]:
    """The problem's own checker knows nothing of the encoding, so this tests half of what stays trusted."""
    solutions = [solution for solution in map(problem.decode, found) if solution is not None]
    for solution in solutions:
        if violation := problem.violation(solution):
            raise BadAnswer(f"the formula has a solution that is invalid: {violation}")
    if len(set(solutions)) < len(found):
        raise InputError(f"the model of {problem.name} {problem.label} has more solutions than the problem itself")
    return solutions


def _in_bits(encoding: Encoding, variable: int) -> Number:
    return Number(encoding.numbers[variable].low, encoding.numbers[variable].bits)


def _assignments(encoding: Encoding, found: Sequence[Solution]) -> Iterator[str]:
    """For each solution, the truth of all the formula's variables."""
    if not found:
        return
    engine = Cadical()
    engine.add(encoding.cnf.clauses)
    for values in found:
        spellings = (number.spelling(value) for number, value in zip(encoding.numbers, values, strict=False))
        truths = engine.solve([literal for spelling in spellings for literal in spelling])
        if truths is None:
            raise BadAnswer("a solution that the SAT engine found does not satisfy the formula")
        yield "".join(["1" if literal > 0 else "0" for literal in truths]).ljust(encoding.cnf.variables, "0")


def _write_refutation(variables: int, clauses: list[list[int]], folder: Path) -> None:
    with (folder / FORMULA).open("w") as file:
        file.write(f"p cnf {variables} {len(clauses)}\n")
        file.writelines(" ".join(map(str, [*clause, 0])) + "\n" for clause in clauses)
    if not Cadical.refute(clauses, folder / PROOF):
        raise BadAnswer("the SAT engine missed a solution, which it found when it was asked for a proof")


def _as_json(record: dict[str, Any]) -> str:
    """A line for each field, and for each item of a list."""

    def text_of(value: Any) -> str:
        if isinstance(value, list) and value:
            return "[\n    " + ",\n    ".join(map(json.dumps, value)) + "\n  ]"
        return json.dumps(value)

    return "{\n" + ",\n".join(f'  "{name}": {text_of(value)}' for name, value in record.items()) + "\n}\n"
