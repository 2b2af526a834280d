"""N-Queens the way each library's first lesson models it, using none of cpbench."""

from itertools import combinations, product

import constraint
import pycosat
from ortools.sat.python import cp_model


def with_pycosat(n: int) -> int:
    """A variable for each square, and a clause for each row and for each pair that attack each other."""
    number = {square: index for index, square in enumerate(product(range(n), repeat=2), 1)}
    clauses = [[number[row, column] for column in range(n)] for row in range(n)]
    for square, other in combinations(number, 2):
        down = abs(square[0] - other[0])
        across = abs(square[1] - other[1])
        if down == 0 or across == 0 or down == across:
            clauses.append([-number[square], -number[other]])
    return sum(1 for _ in pycosat.itersolve(clauses))


class _Tally(cp_model.CpSolverSolutionCallback):
    count = 0

    def on_solution_callback(self) -> None:
        self.count += 1


def with_cpsat(n: int) -> int:
    """A variable for each row, and three all-differents."""
    model = cp_model.CpModel()
    queens = [model.new_int_var(0, n - 1, "") for _ in range(n)]
    for slope in (0, 1, -1):
        model.add_all_different([queen + slope * row for row, queen in enumerate(queens)])
    solver = cp_model.CpSolver()
    solver.parameters.enumerate_all_solutions = True
    solver.parameters.num_workers = 1
    tally = _Tally()
    solver.solve(model, tally)
    return tally.count


def with_python_constraint(n: int) -> int:
    """A variable for each row, and a function for each pair of rows."""
    problem = constraint.Problem()
    problem.addVariables(range(n), range(n))
    for upper, lower in combinations(range(n), 2):
        problem.addConstraint(lambda a, b, gap=lower - upper: abs(a - b) not in (0, gap), (upper, lower))
    return len(problem.getSolutions())
