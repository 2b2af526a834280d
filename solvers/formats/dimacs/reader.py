"""A DIMACS CNF file as a model, whose variables are x1, x2 and so on."""

from collections.abc import Sequence
from pathlib import Path

from solvers.errors import InputError
from solvers.formats.dimacs.formula import Formula, parse
from solvers.formats.files import read_bytes
from solvers.formats.instance import ReadModel, Source
from solvers.modelling.constraints.clauses import Clauses, as_conditions
from solvers.modelling.expression import And, Expression, Sum
from solvers.modelling.origins import Origin
from solvers.modelling.variables import Variable

MOST_APART = 20_000  # clauses that are each a constraint, which a message can name and `shrink` can drop


class _LargeFormula(ReadModel):
    """All its clauses are one constraint, so it finds the line of a broken one itself."""

    def __init__(self, source: Source, path: Path, formula: Formula) -> None:
        super().__init__(source)
        self._path = path
        self._formula = formula

    def _first_broken(self, assignment: Sequence[int]) -> str | None:
        reason = super()._first_broken(assignment)
        if reason:
            true = {number if value else -number for number, value in enumerate(assignment, 1)}
            for clause, line in zip(self._formula.clauses, self._formula.lines, strict=True):
                if true.isdisjoint(clause):
                    return f"{self._path}:{line}: no literal of the clause is true"
        return reason


def read_model(path: Path) -> ReadModel:
    data = read_bytes(path)
    formula = parse(data, str(path))
    source = Source("dimacs", data)
    is_large = len(formula.clauses) > MOST_APART
    model = _LargeFormula(source, path, formula) if is_large else ReadModel(source)
    variables = [model.bool_var(f"x{number}") for number in range(1, formula.variables + 1)]
    if is_large:
        model.add_from(Origin(where=str(path)), [Clauses(variables, formula.clauses)])
    else:
        for clause, line in zip(as_conditions(variables, formula.clauses), formula.lines, strict=True):
            model.add_from(Origin(where=f"{path}:{line}"), [clause])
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
