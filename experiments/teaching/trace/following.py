"""Follows a built-in search by wrapping the methods that it calls anyway, so an untraced search is not slowed."""

from collections.abc import Callable
from typing import Any

from experiments.teaching.trace.narrator import Narrator, shortened
from experiments.teaching.trace.opening import Opening
from experiments.teaching.trace.puzzles import QueensNarrator, shared_line
from experiments.teaching.trace.recorder import Recorder
from experiments.teaching.trace.removals import RemovalLog, explained, merged
from experiments.teaching.trace.steps import Cut, DeadEnd, Pair, Removal, Step, Trace
from solvers.backends.backtracking import Backtracking
from solvers.backends.backtracking.rules import AllDifferentRule, Rule
from solvers.backends.backtracking.search import BacktrackingSearch, Choice
from solvers.backends.textbook.scan import ScanSearch
from solvers.backends.textbook.sets import SetsSearch
from solvers.interface import Solver, taking

_STARTS_AGAIN = "the same outputs keep coming up, so the backend starts again on parts of the model"
# Folded steps take time too, so --max-steps allows only so many of them for each step, and always the least number.
_FOLDED_PER_STEP = 4
_LEAST_FOLDED = 100_000


def follow(solver: Solver, narrator: Narrator, trace: Trace, limit: int | None) -> None:
    """Run a built-in search on the narrator's problem, and record its steps in `trace`.

    It runs to its end, to the `limit`-th solution, or until the trace is full. `trace.ending` says which.
    """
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
    """Tells a recorder what a BacktrackingSearch does.

    Placing a helper variable is no step. What it rules out, or its failure, is put down to the placement before it,
    which is therefore held back until its helpers have had their turn.
    """

    def __init__(self, search: BacktrackingSearch, recorder: Recorder) -> None:
        trace = recorder.trace
        if trace.domains:
            raise Cut(_STARTS_AGAIN)
        trace.domains = list(map(sorted, search.state.domains))
        trace.keeps = "nothing" if search.inference == "none" else "domains"
        self._search = search
        self._recorder = recorder
        self._narrator = recorder.narrator
        self._log = RemovalLog(search, self._narrator, trace)
        self._opening = Opening(recorder, search.inference)
        self._in_force: list[tuple[Removal, ...]] = []  # what each value in place has removed
        self._held: Step | None = None
        self._failures: dict[int, list[DeadEnd]] = {}  # those of the held placement and its helpers, by depth
        self._folded: set[int] = set()  # the helpers that are being placed out of sight
        self._folded_left = max(_LEAST_FOLDED, _FOLDED_PER_STEP * trace.most_steps)
        self._left_after: dict[int, int] = {}  # how `lcv` weighs each value
        _after(search, "propagate", self._propagated)
        _after(search, "values_left_after", lambda left, _, value: self._left_after.update({value: left}))
        _after(search, "choose", self._chose)
        _after(search, "objection", self._checked)
        # What `lcv` removed while it weighed the values is no part of the trace.
        _after(search, "place", lambda *_: self._log.clear())
        _after(search, "infer", self._inferred)
        _after(search, "remove", self._removed)

    def _propagated(self, alive: bool, *_: object) -> None:
        if not self._search.state.assigned:
            self._in_force.append(tuple(self._log.removals))
            self._opening.propagated(self._log.removals, self._log.dead_end)

    def _chose(self, choice: Choice) -> None:
        if self._is_folded(choice):
            self._folded.add(choice.variable)
            return
        self._folded.discard(choice.variable)
        self._tell_placement(has_failed=False)
        self._recorder.chose(choice.variable, choice.width, self._why(choice))

    def _is_folded(self, choice: Choice) -> bool:
        """A helper must be shown if it is guessed before the model's own variables are placed, which is rare."""
        if choice.variable not in self._recorder.trace.helpers:
            return False
        has_placement = bool(self._held or self._recorder.assigned)
        return choice.width == 1 or (has_placement and not self._open_variables())

    def _open_variables(self) -> list[int]:
        helpers = self._recorder.trace.helpers
        return [v for v in self._search.variables if v not in self._search.state.assigned and v not in helpers]

    def _why(self, choice: Choice) -> str:
        search = self._search
        narrator = self._narrator
        name = narrator.name(choice.variable)
        if choice.width == 1:
            return f"it is the only {narrator.noun} left for {name}"
        reasons = []
        stage = next(stage for stage in search.ordering.stages if choice.variable in stage.variables)
        widths = [len(search.state.domains[variable]) for variable in self._open_variables()]
        if stage.order == "first-fail" and widths and min(widths) == choice.width < max(widths):
            reasons.append(f"{name} is next, as none has fewer {narrator.noun}s left than its {choice.width:,}")
        if search.values == "lcv":
            costs = (self._cost(choice, value) for value in reversed(choice.untried))
            unseen = ", counting the values of helper variables" if self._recorder.trace.helpers else ""
            reasons.append(f"the least constraining goes first ({shortened(costs)}{unseen})")
        return "; ".join(reasons)

    def _cost(self, choice: Choice, value: int) -> str:
        """How much a value would take from the other variables."""
        words = self._narrator.value(choice.variable, value)
        if not self._left_after[value]:
            return f"{words} is a dead end"
        before = sum(map(len, self._search.state.domains)) - (choice.width - 1)
        return f"{words} rules out {before - self._left_after[value]:,}"

    def _checked(self, rule: Rule | None, variable: int, value: int) -> None:
        if variable in self._folded:
            self._folded_left -= 1
            if not self._folded_left:
                self._recorder.trace.has_more = True
                raise Cut("it has tried too many values of helper variables, which are not shown")
            if rule:
                self._fail(DeadEnd(rule, None, self._narrator.statements_of(rule)))
            return
        self._recorder.tried(variable, value)
        if rule is None:
            return
        assigned = self._search.state.assigned
        rival = None
        if isinstance(rule, AllDifferentRule):
            other = rule.rival(assigned, variable, value)[0]
            assert other is not None
            rival = None if other in self._folded else (other, assigned[other])
        if rival:
            reason = self._narrator.taken(rule, (variable, value), rival)
        else:
            reason = self._narrator.objection(rule, assigned)
        step = Step("reject", 0, variable, value, reason, rule=rule, rival=rival)
        if self._opening.is_under_way:
            self._opening.refused(step)
        self._recorder.rejected(step)

    def _inferred(self, alive: bool, variable: int) -> None:
        assigned = self._search.state.assigned
        latest = tuple(self._log.removals)
        if variable not in self._folded:
            self._held = Step("place", 0, variable, assigned[variable], removals=latest)
        elif self._held:
            self._held = self._held._replace(removals=tuple(merged(self._held.removals + latest, self._narrator)))
        elif not self._recorder.assigned:
            self._in_force.append(latest)
            self._recorder.trace.opening += latest
        if self._log.dead_end:
            self._fail(self._log.dead_end)
        elif len(assigned) == len(self._search.variables):
            self._tell_placement(has_failed=False)

    def _fail(self, dead_end: DeadEnd) -> None:
        if self._held:
            self._failures.setdefault(len(self._search.state.assigned), []).append(dead_end)
        elif not self._recorder.assigned:
            self._opening.fail(dead_end, "the domains leave")

    def _removed(self, _: None, variable: int) -> None:
        if variable not in self._folded:
            self._tell_placement(has_failed=True)
            self._in_force.pop()
            self._recorder.removed(variable)

    def _tell_placement(self, has_failed: bool) -> None:
        step = self._held
        if step is None:
            return
        self._held = None
        self._recorder.placed(step)
        dead_end = self._one_dead_end() if has_failed else None
        self._failures = {}
        if self._opening.is_under_way:
            self._opening.placed(step, dead_end)
        if dead_end:
            earlier = [removal for removals in self._in_force for removal in removals]
            dead_end = explained(dead_end, self._narrator, step.removals, earlier)
            reason = f"leaves {self._narrator.dead_end(dead_end)}"
            self._recorder.failed(Step("reject", 0, step.variable, step.value, reason, dead_end=dead_end))
        self._in_force.append(step.removals)

    def _one_dead_end(self) -> DeadEnd:
        """Helpers that are guessed fail in many ways, but what matters is the constraint that the others break."""
        furthest = self._failures[max(self._failures)]
        dead_end = furthest[-1]
        if dead_end.emptied is not None or not self._recorder.trace.helpers:
            return dead_end
        stated = self._narrator.stated
        blamed = sorted({number for failure in furthest for number in failure.constraints})
        broken = stated.broken_by(self._recorder.assigned, [*blamed, *range(len(stated.statements))])
        return dead_end._replace(constraints=broken or tuple(blamed))
