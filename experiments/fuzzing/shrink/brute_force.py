"""The referee: it tries the values one variable after another, and tests each constraint as it was stated."""

from collections.abc import Iterator

from solvers.interface import Search, Solver
from solvers.modelling.logic import Condition
from solvers.problem import Problem, Solution


class BruteForce(Solver):
    """It shares nothing with the backends: no flattening, no propagation and no library."""

    def supports(self, problem: Problem) -> bool:
        return True

    def prepare(self, problem: Problem) -> Search:
        return _BruteSearch(problem)


class _BruteSearch(Search):
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        model = problem.to_model()
        self._domains = [variable.values for variable in model.variables]
        # At [k], the constraints that can be tested once the first k variables have values.
        self._due: list[list[Condition]] = [[] for _ in range(len(self._domains) + 1)]
        for constraint in model.constraints:
            self._due[max((variable.index + 1 for variable in constraint.variables()), default=0)].append(constraint)

    def solutions(self) -> Iterator[Solution]:
        values: list[int] = []
        untried: list[Iterator[int]] = []  # for each of `values`, what may take its place
        while True:
            if all(constraint.value(values) for constraint in self._due[len(values)]):
                if len(values) < len(self._domains):
                    untried.append(iter(self._domains[len(values)]))
                    values.append(0)
                elif (solution := self._problem.decode(tuple(values))) is not None:
                    yield solution
            while untried and (value := next(untried[-1], None)) is None:
                untried.pop()
                values.pop()
            if not untried or value is None:
                return
            values[-1] = value
