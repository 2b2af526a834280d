"""Follows a built-in search by wrapping the methods that it calls anyway, so an untraced search is not slowed."""

from collections.abc import Callable
from typing import Any

from experiments.teaching.trace.narrator import Narrator, shortened
from experiments.teaching.trace.puzzles import QueensNarrator, shared_line
from experiments.teaching.trace.recorder import Recorder, RemovalLog, explained, not_yet
from experiments.teaching.trace.steps import Cut, DeadEnd, Pair, Removal, Step, Trace
from experiments.units import plural
from solvers.backends.backtracking import Backtracking
from solvers.backends.backtracking.rules import AllDifferentRule, Rule
from solvers.backends.backtracking.search import BacktrackingSearch, Choice, Inference
from solvers.backends.textbook.scan import ScanSearch
from solvers.backends.textbook.sets import SetsSearch
from solvers.interface import Solver, taking

_STARTS_AGAIN = "the same outputs keep coming up, so the backend starts again on parts of the model"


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
        # What `lcv` removed while it weighed the values is no part of the trace.
        _after(search, "place", lambda *_: self._log.clear())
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
            earlier = [removal for removals in self._in_force for removal in removals]
            dead_end = explained(dead_end, self._narrator, latest, earlier)
            reason = f"leaves {self._narrator.dead_end(dead_end)}"
            self._recorder.failed(Step("reject", 0, variable, value, reason, dead_end=dead_end))
        self._in_force.append(latest)

    def _removed(self, _: None, variable: int) -> None:
        self._in_force.pop()
        self._recorder.removed(variable)


class Opening:
    """Fills in what a trace says of the givens, which it shows as placed before the first step.

    `backtracking` places givens like any other values, and may place a value that they force before it is through with
    them. It makes no choice until then, so their order changes nothing. The steps are held back until the last given
    is in place, and are then told with the givens first.
    """

    def __init__(self, recorder: Recorder, inference: Inference) -> None:
        self._recorder = recorder
        self._trace = recorder.trace
        self._narrator = recorder.narrator
        self._inference = inference
        self._awaited = set(self._trace.givens)
        self._placements: list[Step] = []
        if self._awaited:
            recorder.hold()

    @property
    def is_under_way(self) -> bool:
        return bool(self._awaited)

    def propagated(self, removals: list[Removal], dead_end: DeadEnd | None) -> None:
        """Arc consistency has made its first pass, with nothing placed."""
        self._trace.opening = list(removals)
        if dead_end:
            self._fail(dead_end, "arc consistency leaves")
        elif not self._awaited:
            self._introduce()

    def refused(self, step: Step) -> None:
        """A check has failed, so the search will only unwind."""
        choice = self._narrator.choice(step.variable, step.value)
        self._trace.conclusion = (
            f"The search ends before its first step. It must take {choice}, but rejects it: {step.reason}."
        )
        self._awaited.clear()

    def placed(self, step: Step, dead_end: DeadEnd | None) -> None:
        self._placements.append(step)
        self._awaited.discard(step.variable)
        if dead_end:
            self._trace.opening += [_off_the_board(removal) for each in self._placements for removal in each.removals]
            is_forced = any(each.variable not in self._trace.givens for each in self._placements)
            self._fail(dead_end, "the givens and what they force leave" if is_forced else "the givens leave")
        elif not self._awaited:
            self._release()

    def _fail(self, dead_end: DeadEnd, cause: str) -> None:
        trace = self._trace
        trace.dead_end = explained(dead_end, self._narrator, trace.opening)
        trace.conclusion = f"The search ends before its first step: {cause} {self._narrator.dead_end(dead_end)}."
        self._awaited.clear()

    def _release(self) -> None:
        trace = self._trace
        gone: set[Pair] = set()
        trace.opening = list(not_yet(trace.opening + self._removed_by_givens(), gone))
        told: dict[int, list[Removal]] = {}
        latest = trace.opening
        for step in self._placements:
            if step.variable not in trace.givens:
                latest = told[step.variable] = []
            latest += not_yet(step.removals, gone)
        self._introduce()
        for step in self._recorder.release():
            trace.add(step._replace(removals=tuple(told[step.variable])) if step.kind == "place" else step)

    def _removed_by_givens(self) -> list[Removal]:
        """What forward checking removes for the givens alone. Arc consistency has done that already."""
        if self._inference != "forward":
            return []
        search = BacktrackingSearch(self._narrator.model, "static", "static", "forward")
        log = RemovalLog(search, self._narrator, self._trace.givens)
        for variable, value in self._trace.givens.items():
            search.place(variable, value)
            search.infer(variable)
        return log.removals

    def _introduce(self) -> None:
        trace = self._trace
        sentences = []
        if trace.givens:
            sentences.append(f"The search starts with {plural(len(trace.givens), 'given')} in place.")
        if removed := sum(len(removal.pairs) for removal in trace.opening):
            method = "Arc consistency" if self._inference == "mac" else "Forward checking"
            sentences.append(f"{method} rules out {plural(removed, 'candidate')} before the first step.")
        trace.introduction = " ".join(sentences)


def _off_the_board(removal: Removal) -> Removal:
    """A forced value whose placement is not shown is told as its variable's last candidate."""
    return removal._replace(standing="open") if removal.standing == "placed" else removal
