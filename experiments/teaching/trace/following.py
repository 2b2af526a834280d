"""Follow a built-in search by wrapping the methods that it calls anyway. An untraced search has no hook to pay for."""

from collections.abc import Callable
from typing import Any

from experiments.teaching.trace.formulas import shortened
from experiments.teaching.trace.narrator import Narrator
from experiments.teaching.trace.opening import Opening
from experiments.teaching.trace.puzzles import QueensNarrator, shared_line
from experiments.teaching.trace.recorder import Recorder
from experiments.teaching.trace.removals import RemovalLog, explained
from experiments.teaching.trace.steps import Cut, Pair, Removal, Step, Trace
from solvers.backends.backtracking import Backtracking
from solvers.backends.backtracking.rules import AllDifferentRule, Rule
from solvers.backends.backtracking.search import BacktrackingSearch, Choice
from solvers.backends.textbook.scan import ScanSearch
from solvers.backends.textbook.sets import SetsSearch
from solvers.interface import Solver, taking

_STARTS_AGAIN = "the same outputs keep coming up, so the backend starts again on parts of the model"


def follow(solver: Solver, narrator: Narrator, trace: Trace, limit: int | None) -> None:
    """Run the search to its end, to the `limit`-th solution, or until the steps run out. `trace` says which."""
    recorder = Recorder(trace, narrator)
    if isinstance(solver, Backtracking):
        _after(solver, "translate", lambda search, _: _ModelWatch(search, recorder))
    search = solver.prepare(narrator.problem)
    if isinstance(search, ScanSearch):
        _watch_rows(search, recorder)
    elif narrator.model.impossible:
        trace.domains = [list(variable.values) for variable in narrator.problem.to_model().variables]
        trace.conclusion = f"No search is needed: {narrator.impossibility()}."
        return
    try:
        with taking(search.solutions(), limit) as solutions:
            for solution in solutions:
                recorder.solved(solution)
    except Cut as cut:
        trace.ending = "cut"
        trace.conclusion = f"The trace stops before the search does: {str(cut) or '--max-steps is reached'}."
        return
    if recorder.solutions == limit:
        trace.ending = "limit"
        trace.conclusion = f"The search stops here, because of --limit {limit}."
    elif not trace.conclusion:
        trace.conclusion = f"The search is over: {recorder.why_over()}."


def _after(target: object, method: str, observe: Callable[..., object]) -> None:
    """Call observe(result, *arguments) after each call of one of this object's methods."""
    real = getattr(target, method)

    def observed(*arguments: object) -> Any:
        result = real(*arguments)
        observe(result, *arguments)
        return result

    setattr(target, method, observed)


def _watch_rows(search: ScanSearch, recorder: Recorder) -> None:
    trace = recorder.trace
    narrator = recorder.narrator
    assert isinstance(narrator, QueensNarrator)
    trace.domains = search.open_columns
    trace.keeps = "sets" if isinstance(search, SetsSearch) else "board"
    if trace.givens:
        trace.introduction = "This search goes down the rows, and checks a given queen only when it reaches its row."

    def entered(_: object, row: int) -> None:
        if row < search.n:
            recorder.chose(row, len(search.open_columns[row]))

    def tested(is_safe: bool, row: int, column: int) -> None:
        recorder.tried(row, column)
        if not is_safe:
            rival = _first_attacker(search, (row, column))
            recorder.rejected(Step("reject", 0, row, column, narrator.attack((row, column), rival), rival=rival))

    def placed(_: None, row: int, column: int) -> None:
        unseen = [given for given in trace.givens.items() if given[0] > row and shared_line((row, column), given)]
        reason = ""
        if unseen:
            reason = f"it {narrator.attack((row, column), unseen[0])}, but the search has yet to reach that row"
        recorder.placed(Step("place", 0, row, column, reason))

    _after(search, "fill", entered)
    _after(search, "is_safe", tested)
    _after(search, "place", placed)
    _after(search, "remove", lambda _, row, column: recorder.removed(row))


def _first_attacker(search: ScanSearch, square: Pair) -> Pair:
    """The queen that made the test fail: `scan` goes down the rows, and `sets` asks one set after another."""
    attackers = [queen for queen in enumerate(search.board) if shared_line(square, queen)]
    if isinstance(search, SetsSearch):
        attackers.sort(key=lambda queen: (queen[1] != square[1], sum(queen) != sum(square)))
    return attackers[0]


class _ModelWatch:
    """Tells a recorder what a BacktrackingSearch does."""

    def __init__(self, search: BacktrackingSearch, recorder: Recorder) -> None:
        trace = recorder.trace
        if trace.domains:
            raise Cut(_STARTS_AGAIN)
        trace.domains = list(map(sorted, search.state.domains))
        trace.keeps = "nothing" if search.inference == "none" else "domains"
        self._search = search
        self._recorder = recorder
        self._narrator = recorder.narrator
        self._log = RemovalLog(search, self._narrator, trace.givens)
        self._opening = Opening(recorder, search.inference)
        self._in_force: list[tuple[Removal, ...]] = []  # what each value in place has removed
        _after(search, "propagate", self._propagated)
        _after(search, "choose", self._chose)
        _after(search, "objection", self._checked)
        _after(search, "place", lambda *_: self._log.clear())  # of what lcv removed while it weighed the values
        _after(search, "infer", self._inferred)
        _after(search, "remove", self._removed)

    def _propagated(self, alive: bool, *_: object) -> None:
        if not self._search.state.assigned:
            self._in_force.append(tuple(self._log.removals))
            self._opening.propagated(self._log.removals, self._log.dead_end)

    def _chose(self, choice: Choice) -> None:
        self._recorder.chose(choice.variable, choice.width, self._why(choice))

    def _why(self, choice: Choice) -> str:
        search = self._search
        narrator = self._narrator
        name = narrator.name(choice.variable)
        if choice.width == 1:
            return f"it is the only {narrator.noun} left for {name}"
        reasons = []
        stage = next(stage for stage in search.ordering.stages if choice.variable in stage.variables)
        widths = [len(search.state.domains[v]) for v in search.variables if v not in search.state.assigned]
        if stage.order == "first-fail" and min(widths) == choice.width < max(widths):
            reasons.append(f"{name} is next, as none has fewer {narrator.noun}s left than its {choice.width:,}")
        if search.values == "lcv":
            order = shortened(map(narrator.value, reversed(choice.untried)), ", then ")
            reasons.append(f"the least constraining goes first ({order})")
        return "; ".join(reasons)

    def _checked(self, rule: Rule | None, variable: int, value: int) -> None:
        self._recorder.tried(variable, value)
        if rule is None:
            return
        assigned = self._search.state.assigned
        rival = None
        if isinstance(rule, AllDifferentRule):
            other = rule.rival(assigned, variable, value)[0]
            assert other is not None
            rival = other, assigned[other]
            reason = self._narrator.taken(rule, (variable, value), rival)
        else:
            reason = self._narrator.objection(rule, assigned)
        step = Step("reject", 0, variable, value, reason, rule=rule, rival=rival)
        if self._opening.is_under_way:
            self._opening.refused(step)
        self._recorder.rejected(step)

    def _inferred(self, alive: bool, variable: int) -> None:
        value = self._search.state.assigned[variable]
        latest = tuple(self._log.removals)
        step = Step("place", 0, variable, value, removals=latest)
        self._recorder.placed(step)
        if self._opening.is_under_way:
            self._opening.placed(step, self._log.dead_end)
        if dead_end := self._log.dead_end:
            dead_end = explained(
                dead_end, self._narrator, latest, (removal for each in self._in_force for removal in each)
            )
            reason = f"leaves {self._narrator.dead_end(dead_end)}"
            self._recorder.failed(Step("reject", 0, variable, value, reason, dead_end=dead_end))
        self._in_force.append(latest)

    def _removed(self, _: None, variable: int) -> None:
        self._in_force.pop()
        self._recorder.removed(variable)
