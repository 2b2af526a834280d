"""Local search for N-Queens. It cannot prove that there is no solution, so it only ever gives up."""

from solvers.interface import Search, Solver
from solvers.problem import Problem
from solvers.problems.queens import Queens
from solvers.validation import integer

MOST_QUEENS = 1_000_000


class MinConflicts(Solver):
    """Local search: move an attacked queen to the least attacked square of its row."""

    tasks = ("solve",)
    scope = f"queens up to N={MOST_QUEENS:,}"
    requires = ("numpy",)

    def __init__(self, seed: int = 0, steps: int = 20_000) -> None:
        """It gives up after `steps` moves."""
        self.seed = integer(seed, "seed", 0)
        self.steps = integer(steps, "steps", 1)

    def supports(self, problem: Problem) -> bool:
        return type(problem) is Queens and problem.n <= MOST_QUEENS

    def prepare(self, problem: Problem) -> Search:
        from solvers.backends.min_conflicts.search import MinConflictsSearch

        assert isinstance(problem, Queens)
        return MinConflictsSearch(problem, self.seed, self.steps)
