"""The verdict on an instance that has several formulations.

Backends are judged against each other within each formulation, and formulations against each other as wholes.
A formulation's own constraints say which solutions it has, whatever any backend lists. That is how a faulty model is
told from a faulty backend.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from experiments.analysis.verdict import Finding, Verdict, judge, votes_among
from experiments.records import Case, Exhibit, Results, Run
from experiments.tasks import Task, task_named
from experiments.tasks.task import Settled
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
    is_confirmed: bool  # whether a second backend gives the same answer, or none gives any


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
        evidence = [_by_the_checker(*way) for way in ways]
        evidence += [_falls_short(*way, task) for way in ways]
        evidence.append(_by_the_answers(one, other, task))
        if conflict := next(filter(None, evidence), None):
            conflicts.append(conflict)
    return conflicts


def _by_the_checker(owner: Position, other: Position, exhibit: Exhibit) -> Conflict | None:
    """A solution of `owner` that `other` forbids without breaking symmetry, or gives a different objective."""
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


def judge_together(results: Results, case: Case) -> Verdict:
    """The verdict on the instance, with that on each formulation in `parts`."""
    task = task_named(case.task)
    names = results.formulations_of(case)
    contrasts = list(results.contrasts.get(case.key, {}).values())
    exhibits = [exhibit for contrast in contrasts for exhibit in contrast.exhibits]
    opinions = {run.formulation: run for contrast in contrasts for run in contrast.opinions if run.finished}

    verdict = Verdict()
    for name in names:
        refutations = list(_refutations(results, case, name, exhibits))
        verdict.parts[name] = judge(results, _as_published_for(case, name, exhibits), name, refutations)
    positions = {name: _position(results, case, name, part) for name, part in verdict.parts.items()}
    for name in names:
        if opinion := opinions.get(name):
            _weigh_second_opinion(
                opinion, positions[name], list(positions.values()), verdict.parts[name], task, exhibits
            )

    _blame_formulations(verdict, positions, conflicts_between(list(positions.values()), task, exhibits))
    _gather_parts(verdict)
    _settle(verdict, list(positions.values()), task)
    verdict.cut_short_at = min((contrast.checked for contrast in contrasts if contrast.message), default=None)
    return verdict


def _as_published_for(case: Case, name: str, exhibits: Sequence[Exhibit]) -> Case:
    """A published answer is held against a backend only on a formulation that should give it."""
    differs = any(not case.breaks_symmetry(other) for exhibit in exhibits for other in exhibit.forbidden)
    if differs or any(len(set(exhibit.allowed.values())) > 1 for exhibit in exhibits):
        return replace(case, published=None, published_objective=None)
    if case.breaks_symmetry(name):
        return replace(case, published=None)
    return case


def _refutations(results: Results, case: Case, name: str, exhibits: Sequence[Exhibit]) -> Iterator[tuple[str, Finding]]:
    """The backends that missed a solution of this formulation, which we know from another."""
    task = task_named(case.task)
    audits = results.audits_of(case.key, name)
    for exhibit in (exhibit for exhibit in exhibits if name in exhibit.allowed):
        objective = exhibit.allowed[name]
        solution = as_text(exhibit) + ("" if objective is None else f", with the objective {objective:,}")
        for backend, runs in results.cells_of(case.key, name).items():
            if backend in audits and audits[backend].digest in exhibit.absent_from:
                yield backend, Finding(f"{backend} is missing the solution {solution}", exhibit.drawing)
            for claim in filter(None, (task.false_claim(run, objective) for run in runs)):
                yield backend, Finding(f"{backend} claims {claim}, but the model allows {solution}", exhibit.drawing)


def _position(results: Results, case: Case, name: str, part: Verdict) -> Position:
    """What the backends that are not blamed say of a formulation."""
    task = task_named(case.task)
    cells = {backend: runs for backend, runs in results.cells_of(case.key, name).items() if not part.blame_of(backend)}
    finished = [run for runs in cells.values() for run in runs if run.finished]
    audits = [audit for backend, audit in results.audits_of(case.key, name).items() if backend in cells]
    backends = sorted({run.backend for run in finished})
    return Position(
        name,
        case.fingerprint_of(name),
        case.breaks_symmetry(name),
        backends,
        run=finished[0] if finished else None,
        digest=next((audit.digest for audit in audits if audit.digest and task.compares_sets), None),
        is_confirmed=part.voters.votes(backends) > 1 or not finished,
    )


def _weigh_second_opinion(
    opinion: Run, own: Position, every: list[Position], part: Verdict, task: Task, exhibits: Sequence[Exhibit]
) -> None:
    """A second opinion confirms a lone backend, or convicts it by siding with the other formulations."""
    if own.run is None or own.is_confirmed or opinion.fault:
        return
    if task.answer_of(opinion) == task.answer_of(own.run):
        own.is_confirmed = True
        return
    others = [position for position in every if position is not own and position.run]
    corrected = replace(own, run=opinion, digest=None)
    if others and not any(conflicts_between([corrected, other], task, exhibits) for other in others):
        claimed, expected = (task.phrase(task.answer_of(run)) for run in (own.run, opinion))
        proof = f"{opinion.backend}, asked for a second opinion, answers {expected}, which fits the other formulations"
        for backend in own.backends:
            part.convict(backend, Finding(f"{backend} answers {claimed}, but {proof}"))
        part.verdict = "disagree"
        part.count = part.objective = part.solvable = part.upheld = None
        own.run = None
        own.digest = None


def _blame_formulations(verdict: Verdict, positions: Mapping[str, Position], conflicts: Sequence[Conflict]) -> None:
    """An outvoted formulation is wrong. Others that differ are disputed, unless a backend may be the cause."""
    rivals: dict[str, set[str]] = {name: set() for name in positions}
    for conflict in conflicts:
        rivals[conflict.first].add(conflict.second)
        rivals[conflict.second].add(conflict.first)

    def camp(leader: str, against: str) -> list[str]:
        """Those that differ from `against`, and not from `leader`."""
        return [name for name in positions if name in rivals[against] - rivals[leader]]

    def votes(names: list[str]) -> int:
        """Two names for the same model are one vote."""
        return len({positions[name].fingerprint for name in names})

    for name in positions:
        proved = [conflict for conflict in conflicts if name in conflict.sides and conflict.is_proved]
        for conflict in proved:
            rival = conflict.rival_of(name)
            if votes(camp(rival, name)) > votes(camp(name, rival)):
                verdict.wrong_formulations.add(name)
                verdict.disagreements.append(conflict.against(name, camp(rival, name)))
                break

    for conflict in conflicts:
        if verdict.wrong_formulations.isdisjoint(conflict.sides):
            named = verdict.disputed_formulations if conflict.is_proved else verdict.unexplained
            if not named.issuperset(conflict.sides):
                named.update(conflict.sides)
                verdict.disagreements.append(conflict.undecided())


def _gather_parts(verdict: Verdict) -> None:
    """What was found of the backends, on whichever formulation."""
    for name, part in verdict.parts.items():
        opening = f"on the formulation {name}, "
        verdict.disagreements += [replace(finding, text=opening + finding.text) for finding in part.disagreements]
        verdict.crashes += [replace(finding, text=opening + finding.text) for finding in part.crashes]
        verdict.wrong |= part.wrong
        verdict.disputed |= part.disputed
        verdict.published |= part.published
    verdict.disputed -= verdict.wrong


def _settle(verdict: Verdict, positions: Sequence[Position], task: Task) -> None:
    """Fill in the instance's verdict. A formulation that breaks symmetry cannot confirm the number of solutions."""
    answered = [position for position in positions if position.run]
    exact = [position for position in answered if not (position.breaks_symmetry and task.compares_sets)]
    if len(positions) == 1:
        exact = answered
    backends = [backend for position in answered for backend in position.backends]
    verdict.independent = _votes(verdict, answered) + verdict.published > 1
    sources = len(backends) + verdict.published
    checks = [verdict.parts[position.name].compared for position in exact]
    if "solutions" in checks or sum(bool(position.digest) for position in exact) > 1:
        verdict.compared = "solutions"
    elif len(exact) > 1 or task.compared in checks:
        verdict.compared = task.compared
    elif sources > 1:
        verdict.compared = "existence"

    if verdict.disagreements:
        verdict.verdict = "disagree"
        verdict.upheld = _upheld(verdict, exact, task)
    elif answered:
        verdict.verdict = "agree" if sources > 1 else "unconfirmed"
        part = verdict.parts[(exact or answered)[0].name]
        verdict.solvable = part.solvable
        verdict.objective = part.objective
        if exact or not part.solvable:
            verdict.count = part.count


def _votes(verdict: Verdict, positions: Sequence[Position]) -> int:
    """`auto` may have chosen another backend on each formulation."""
    return votes_among(verdict.parts[each.name].voters.of(backend) for each in positions for backend in each.backends)


def _upheld(verdict: Verdict, positions: Sequence[Position], task: Task) -> Settled | None:
    """The answer of the formulations that are not wrong, if two independent backends give it undisputed."""
    if verdict.disputed or verdict.disputed_formulations or verdict.unexplained:
        return None
    standing = [position for position in positions if position.name not in verdict.wrong_formulations]
    answers = {task.answer_of(position.run) for position in standing if position.run}
    parts = [verdict.parts[position.name] for position in standing]
    is_open = any(part.disagreements and not part.wrong for part in parts)  # such as against a published answer
    if len(answers) != 1 or _votes(verdict, standing) < 2 or is_open:
        return None
    return task.settle(answers.pop())
