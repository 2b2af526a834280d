"""Depth-first search with pywrapcp, on every variable."""

from collections.abc import Iterator, Sequence
from typing import Any

from ortools.constraint_solver.pywrapcp import Solver as Library

from solvers.backends.ortools_cp.encoding import Encoding
from solvers.flat import FlatModel
from solvers.flat.model import Hint
from solvers.interface import Search, keep_found, taking
from solvers.losses import record_restarts_dropped
from solvers.modelling.hints import Restart
from solvers.problem import Solution
from solvers.search.propagating import is_wide, left_out, open_stages
from solvers.stopwatch import TimeUp, current_stopwatch

_ORDERS = {
    "input": Library.CHOOSE_FIRST_UNBOUND,
    "first-fail": Library.CHOOSE_MIN_SIZE,
    "smallest": Library.CHOOSE_LOWEST_MIN,
    "largest": Library.CHOOSE_HIGHEST_MAX,
    "anti-first-fail": Library.CHOOSE_MAX_SIZE,
    "max-regret": Library.CHOOSE_MAX_REGRET_ON_MIN,
}
_VALUES = {
    "min": Library.ASSIGN_MIN_VALUE,
    "max": Library.ASSIGN_MAX_VALUE,
    "middle": Library.ASSIGN_CENTER_VALUE,
    "random": Library.ASSIGN_RANDOM_VALUE,
    "split": Library.SPLIT_LOWER_HALF,
    "reverse-split": Library.SPLIT_UPPER_HALF,
}
_HALVES = {"min": Library.SPLIT_LOWER_HALF, "max": Library.SPLIT_UPPER_HALF}
_MOST_SOLUTIONS = 2**63 - 1
_LONGEST_LIMIT = 10**9  # seconds


class _Alarm:
    """The library ignores signals. So it is told to return just after the time limit, when its counters can be read."""

    def __init__(self, solver: Any) -> None:
        stopwatch = current_stopwatch()
        # The library's clock runs on while we check a solution, so it is given some time to spare.
        seconds = min(stopwatch.seconds_left + stopwatch.moment / 2, _LONGEST_LIMIT)
        milliseconds = max(1, round(1000 * seconds))
        self._solver = solver
        self._earliest = solver.WallTime() + milliseconds - 1
        self.monitors = [solver.TimeLimit(milliseconds)] if seconds < _LONGEST_LIMIT else []

    def require_silent(self) -> None:
        """Raise TimeUp if the alarm may have ended the search. The library's wrapper cannot say whether it did."""
        if self._solver.WallTime() >= self._earliest:
            raise TimeUp


class OrToolsSearch(Search):
    """With `optimize`, each solution costs less than the last."""

    def __init__(self, model: FlatModel, encoding: Encoding, hinted: bool, optimize: bool) -> None:
        self._model = model
        self._encoding = encoding
        self._solver = solver = encoding.solver
        stages = open_stages(model) if hinted else []
        phases = list(map(self._phase, stages))
        rest = left_out(model, stages)
        outputs = set(model.outputs)
        hints_at_outputs = all(outputs.issuperset(stage.variables) for stage in stages)
        # With the outputs decided first, one way to fill in the other variables is enough.
        self.projects = model.cost is None and model.hides_choices and hints_at_outputs
        if self.projects:
            phases.append(self._unhinted([variable for variable in rest if variable in outputs]))
            phases.append(solver.SolveOnce(self._unhinted([v for v in rest if v not in outputs]), []))
        else:
            phases.append(self._unhinted(rest))
        self._plan = solver.Compose(phases)
        self._monitors = []
        if optimize and model.cost:
            cost = encoding.total(model.cost.variables, model.cost.coefficients)
            self._monitors.append(solver.Minimize(cost.Var(), 1))

    def _unhinted(self, variables: Sequence[int]) -> Any:
        """The smallest domain first, and auxiliary variables last."""
        declared = tuple(variable for variable in variables if variable < self._model.declared)
        auxiliary = tuple(variable for variable in variables if variable >= self._model.declared)
        return self._solver.Compose([self._phase(Hint(group, "first-fail", "min")) for group in (declared, auxiliary)])

    def _phase(self, stage: Hint) -> Any:
        """Halving a wide domain tries its values in the same order, and lets bounds rule out many at once."""
        has_wide = any(is_wide(self._model.domains[variable]) for variable in stage.variables)
        values = _VALUES | _HALVES if has_wide else _VALUES
        return self._solver.Phase(self._encoding.each(stage.variables), _ORDERS[stage.order], values[stage.values])

    def solutions(self) -> Iterator[Solution]:
        if self._model.restart is None:
            return self._found(self._monitors)
        if self._monitors:
            return self._found([*self._monitors, self._restarter(self._model.restart)])
        return self._first_and_rest(self._model.restart)

    def _restarter(self, restart: Restart) -> Any:
        if restart.schedule == "luby":
            return self._solver.LubyRestart(restart.scale)
        return self._solver.ConstantRestart(restart.scale)

    def _first_and_rest(self, restart: Restart) -> Iterator[Solution]:
        """A restart would find the same solutions again, so only the search for the first has restarts."""
        with taking(self._found([self._restarter(restart)]), 1) as solutions:
            first = next(solutions, None)
        if first is None:
            return
        yield first
        record_restarts_dropped(self.statistics, restart.name)
        compared = self._model.outputs if self.projects else range(len(first))
        with taking(self._found([])) as solutions:
            for solution in solutions:
                if any(solution[variable] != first[variable] for variable in compared):
                    yield solution

    def _found(self, monitors: Sequence[Any]) -> Iterator[Solution]:
        solver = self._solver
        variables = self._encoding.variables
        alarm = _Alarm(solver)
        solver.NewSearch(self._plan, [*monitors, *alarm.monitors])
        try:
            while solver.NextSolution():
                yield tuple([variable.Value() for variable in variables])
            alarm.require_silent()
        finally:
            self._record()
            solver.EndSearch()

    def count(self, limit: int | None = None) -> int:
        solver = self._solver
        if self._model.restart:
            record_restarts_dropped(self.statistics, self._model.restart.name)
        # Without a collector it stops at the first solution. This one holds no variable, and so costs nothing.
        monitors = [solver.LastSolutionCollector()]
        if limit is not None:
            monitors.append(solver.SolutionsLimit(min(limit, _MOST_SOLUTIONS)))
        alarm = _Alarm(solver)
        try:
            solver.Solve(self._plan, [*monitors, *alarm.monitors])
        finally:
            self._record()
            keep_found(self, int(solver.Solutions()))
        alarm.require_silent()
        return int(solver.Solutions())

    def _record(self) -> None:
        solver = self._solver
        dead_ends = solver.Failures() - solver.Solutions()  # it goes on from a solution by failing
        self.statistics.update(branches=solver.Branches(), failures=max(0, dead_ends))
