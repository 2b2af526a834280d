"""What a trace says of the givens, and of all else that happens before its first step."""

from experiments.teaching.trace.recorder import Recorder
from experiments.teaching.trace.removals import RemovalLog, explained, not_yet
from experiments.teaching.trace.steps import DeadEnd, Pair, Removal, Step
from experiments.units import plural
from solvers.backends.backtracking.search import BacktrackingSearch, Inference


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
            self.fail(dead_end, "arc consistency leaves")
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
            self.fail(dead_end, "the givens and what they force leave" if is_forced else "the givens leave")
        elif not self._awaited:
            self._release()

    def fail(self, dead_end: DeadEnd, cause: str) -> None:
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
        log = RemovalLog(search, self._narrator, self._trace)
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
