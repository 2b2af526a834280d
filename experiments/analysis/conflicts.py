"""How two formulations of one instance differ, and the evidence that it is the models that do."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from experiments.analysis.verdict import Finding
from experiments.records import Exhibit, Run
from experiments.tasks import Task
from experiments.units import in_words


@dataclass
class Position:
    """One formulation, and the answer that its backends give for it."""

    name: str
    fingerprint: str
    breaks_symmetry: bool
    backends: list[str]  # those that finished, and are not blamed
    run: Run | None  # one of theirs
    digest: str | None  # of its solutions, if they were all listed
    is_confirmed: bool  # whether nothing rests on the word of one backend


@dataclass
class Conflict:
    """Two formulations that cannot both be right. Where there is an exhibit, `first` allows it."""

    first: str
    second: str
    is_proved: bool  # that the models differ, and not just one backend's answers
    answers: dict[str, str]  # each side's in words, if they are part of the evidence
    exhibit: Exhibit | None = None

    @property
    def sides(self) -> tuple[str, str]:
        return self.first, self.second

    def rival_of(self, name: str) -> str:
        return self.second if name == self.first else self.first

    def against(self, name: str, majority: list[str]) -> Finding:
        """The finding that convicts one side."""
        rival = self.rival_of(name)
        exhibit = self.exhibit
        if exhibit is None:
            fault = f"gives {self.answers[name]}, against {self.answers[rival]} from {rival}"
        elif self.second in exhibit.allowed:
            objectives = f"the objective {exhibit.allowed[name]:,}, against {exhibit.allowed[rival]:,} from {rival}"
            fault = f"gives the solution {as_text(exhibit)} {objectives}"
        elif name == self.first:
            fault = f"invents the solution {as_text(exhibit)}, which {rival} forbids: {exhibit.forbidden[rival]}"
        else:
            fault = f"loses the solution {as_text(exhibit)}: {exhibit.forbidden[name]}"
            if name in self.answers:
                fault = f"gives {self.answers[name]}, and so {fault}"
        return self._finding(f"the formulation {name} differs from {in_words(majority)}. It {fault}")

    def undecided(self) -> Finding:
        """The finding where neither side is outvoted."""
        first = self.first
        second = self.second
        exhibit = self.exhibit
        if exhibit is None:
            how = f"{first} gives {self.answers[first]}, and {second} gives {self.answers[second]}"
        elif second in exhibit.allowed:
            objectives = f"{exhibit.allowed[first]:,} in {first} and {exhibit.allowed[second]:,} in {second}"
            how = f"the solution {as_text(exhibit)} has the objective {objectives}"
        else:
            how = f"{first} has the solution {as_text(exhibit)}, which {second} forbids: {exhibit.forbidden[second]}"
            if second in self.answers:
                how = f"{second} gives {self.answers[second]}, but {how}"
        if self.is_proved:
            return self._finding(f"the formulations {first} and {second} differ: {how}")
        return self._finding(f"the answers differ, and nothing shows whether a model or a backend is at fault: {how}")

    def _finding(self, text: str) -> Finding:
        return Finding(text, self.exhibit.drawing if self.exhibit else None)


def as_text(exhibit: Exhibit) -> str:
    return exhibit.solution if isinstance(exhibit.solution, str) else json.dumps(exhibit.solution)


def conflicts_between(positions: Sequence[Position], task: Task, exhibits: Sequence[Exhibit]) -> list[Conflict]:
    """For each pair that differs, the strongest evidence."""
    conflicts = []
    for one, other in combinations(positions, 2):
        ways = [(one, other, exhibit) for exhibit in exhibits] + [(other, one, exhibit) for exhibit in exhibits]
        evidence = [_by_the_rules(*way) for way in ways]
        evidence += [_falls_short(*way, task) for way in ways]
        evidence.append(_by_the_answers(one, other, task))
        if conflict := next(filter(None, evidence), None):
            conflicts.append(conflict)
    return conflicts


def _by_the_rules(owner: Position, other: Position, exhibit: Exhibit) -> Conflict | None:
    """A solution of one that the other forbids, though it claims to have them all; or that it values otherwise."""
    if owner.name not in exhibit.allowed:
        return None
    objective = exhibit.allowed[owner.name]
    is_lost = other.name in exhibit.forbidden and not other.breaks_symmetry
    if is_lost or exhibit.allowed.get(other.name, objective) != objective:
        return Conflict(owner.name, other.name, True, {}, exhibit)
    return None


def _falls_short(owner: Position, other: Position, exhibit: Exhibit, task: Task) -> Conflict | None:
    """Breaking symmetry may forbid any one solution, but must keep another that is as good."""
    if owner.name not in exhibit.allowed or other.name not in exhibit.forbidden or other.run is None:
        return None
    if claim := task.false_claim(other.run, exhibit.allowed[owner.name]):
        return Conflict(owner.name, other.name, other.is_confirmed, {other.name: claim}, exhibit)
    return None


def _by_the_answers(one: Position, other: Position, task: Task) -> Conflict | None:
    if one.run is None or other.run is None:
        return None
    first = task.answer_of(one.run)
    second = task.answer_of(other.run)
    answers = {one.name: task.phrase(first), other.name: task.phrase(second)}
    if task.compares_sets and (one.breaks_symmetry or other.breaks_symmetry):
        has_too_many = (first > second and not other.breaks_symmetry) or (second > first and not one.breaks_symmetry)
        differ = bool(first) != bool(second) or has_too_many
    elif first == second and one.digest and other.digest:
        differ = one.digest != other.digest
        answers = {side.name: f"the set {str(side.digest)[:8]}" for side in (one, other)}
    else:
        differ = first != second
    return Conflict(one.name, other.name, one.is_confirmed and other.is_confirmed, answers) if differ else None
