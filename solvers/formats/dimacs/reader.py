"""A DIMACS CNF file as a model, whose variables are x1, x2 and so on."""

from collections.abc import Sequence
from pathlib import Path

from solvers.errors import InputError
from solvers.formats.dimacs.formula import Formula, parse
from solvers.formats.files import read_bytes
from solvers.formats.instance import ReadModel, Source
from solvers.modelling.constraints.clauses import Clauses, as_conditions
from solvers.modelling.domain import Domain
from solvers.modelling.expression import And, Expression, Sum
from solvers.modelling.variables import Variable

MOST_APART = 20_000  # clauses that are each a constraint, which a message can name and `shrink` can drop


def read_model(path: Path) -> ReadModel:
    data = read_bytes(path)
    formula = parse(data, str(path))
    model = ReadModel(Source("dimacs", data))
    boolean = Domain.between(0, 1)
    variables = [model.int_var(f"x{number}", boolean) for number in range(1, formula.variables + 1)]
    if len(formula.clauses) <= MOST_APART:
        model.add(as_conditions(variables, formula.clauses))
    else:
        model.add(Clauses(variables, formula.clauses))
    if formula.shown is not None:
        model.output(variables[number - 1] for number in sorted(set(formula.shown)))
    if formula.shown == []:
        model.notes.append("the projection is empty, so all the solutions count as one")
    if formula.sense:
        aim = model.minimize if formula.sense == "minimize" else model.maximize
        try:
            aim(_objective(formula, variables))
        except InputError as error:
            raise InputError(f"{path}: its objective: {error}") from None
    return model


def _objective(formula: Formula, variables: Sequence[Variable]) -> Expression:
    def truth_of(literal: int) -> Expression:
        return variables[abs(literal) - 1] == int(literal > 0)

    total = Sum([(weight, truth_of(literal)) for weight, literal in formula.weights], formula.constant)
    if formula.defined:
        return total // And(map(truth_of, formula.defined))  # a zero divisor leaves it undefined
    return total
