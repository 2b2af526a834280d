"""N-Queens the way each library's first lesson models it, using none of cpbench."""

from itertools import combinations, product

import constraint
import pycosat
from ortools.sat.python import cp_model


def with_pycosat(n: int) -> int:
    number = {square: index for index, square in enumerate(product(range(n), repeat=2), 1)}
    clauses = [[number[row, column] for column in range(n)] for row in range(n)]
    for (r, c), (s, d) in combinations(number, 2):
        if r == s or c == d or abs(r - s) == abs(c - d):
            clauses.append([-number[r, c], -number[s, d]])
    return sum(1 for _ in pycosat.itersolve(clauses))


class _Tally(cp_model.CpSolverSolutionCallback):
    count = 0

    def on_solution_callback(self) -> None:
        self.count += 1


def with_cpsat(n: int) -> int:
    model, solver, tally = cp_model.CpModel(), cp_model.CpSolver(), _Tally()
    queens = [model.new_int_var(0, n - 1, "") for _ in range(n)]
    for slope in (0, 1, -1):
        model.add_all_different([queen + slope * row for row, queen in enumerate(queens)])
    solver.parameters.enumerate_all_solutions = True
    solver.parameters.num_workers = 1
    solver.solve(model, tally)
    return tally.count


def with_python_constraint(n: int) -> int:
    problem = constraint.Problem()
    problem.addVariables(range(n), range(n))
    for upper, lower in combinations(range(n), 2):
        problem.addConstraint(lambda a, b, gap=lower - upper: abs(a - b) not in (0, gap), (upper, lower))
    return len(problem.getSolutions())
