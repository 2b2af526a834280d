"""Whether the witnesses on an instance agree, and if not, who is wrong and how we know."""

import json
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from experiments.records import Audit, Case, Results, Run
from experiments.tasks import Task, task_named
from experiments.units import in_words


@dataclass(frozen=True)
class Finding:
    """One thing that went wrong, in a sentence."""

    text: str
    evidence: str | None = None  # a board or a traceback

    @classmethod
    def of_message(cls, opening: str, message: str) -> "Finding":
        """From a failure's message, whose last line says the most."""
        last_line = message.rpartition("\n")[2]
        return cls(opening + last_line, message if last_line != message else None)


@dataclass
class Verdict:
    """What the witnesses on one instance come to."""

    verdict: Literal["agree", "disagree", "unconfirmed"] = "unconfirmed"
    count: int | None = None
    solvable: bool | None = None
    compared: str = "nothing"  # the strongest check that two witnesses passed through
    wrong: set[str] = field(default_factory=set)
    disagreements: list[Finding] = field(default_factory=list)
    crashes: list[Finding] = field(default_factory=list)

    @property
    def findings(self) -> list[Finding]:
        return self.disagreements + self.crashes


Sides: TypeAlias = dict[int, list[str]]  # each answer, with the backends that gave it


def judge(results: Results, case: Case) -> Verdict:
    """The verdict on one instance, from its stored runs and audits."""
    task = task_named(case.task)
    audits = results.audits.get(case.key, {})
    verdict = Verdict()
    sides: Sides = {}
    for backend, runs in sorted(results.runs.get(case.key, {}).items()):
        answers = {task.answer_of(run) for run in runs if run.finished}
        for answer in answers:
            sides.setdefault(answer, []).append(backend)
        if faults := _faults(task, backend, runs, answers, audits.get(backend)):
            verdict.disagreements += faults
            verdict.wrong.add(backend)
        verdict.crashes += _crashes(backend, runs, audits.get(backend))[:1]

    published = None if case.published is None else task.answer_from(case.published)
    if len({*sides, published} - {None}) > 1:
        verdict.disagreements.insert(0, Finding(_sides_in_words(task, case, sides)))
        verdict.wrong |= _outvoted(task, sides, published, verdict.wrong)
    digests = {backend: audit.digest for backend, audit in audits.items() if audit.digest and task.compares_sets}
    if len(set(digests.values())) > 1 and not verdict.disagreements:
        verdict.disagreements.append(Finding(f"{in_words(sorted(digests))} list different sets of solutions"))
        verdict.wrong |= set(digests)

    witnesses = len({backend for backends in sides.values() for backend in backends}) + (published is not None)
    if witnesses > 1:
        verdict.compared = "solutions" if len(digests) > 1 else task.compared
    if verdict.disagreements:
        verdict.verdict = "disagree"
    elif sides:
        [answer] = sides
        verdict.verdict = "agree" if witnesses > 1 else "unconfirmed"
        verdict.solvable = answer > 0
        verdict.count = task.count_from(answer)
    return verdict


def _crashes(backend: str, runs: list[Run], audit: Audit | None) -> list[Finding]:
    crashes = [Finding.of_message(f"{backend} crashed: ", run.message or "") for run in runs if run.status == "error"]
    if audit and audit.status == "error":
        crashes.append(Finding.of_message(f"{backend} crashed while listing its solutions: ", audit.message or ""))
    return crashes


def _faults(task: Task, backend: str, runs: list[Run], answers: set[int], audit: Audit | None) -> list[Finding]:
    """What is wrong with a backend's answers, whatever the others say."""
    faults = [Finding(f"{backend} returns an invalid solution, {run.fault}") for run in runs if run.fault][:1]
    if len(answers) > 1:
        faults.append(Finding(f"{backend} answers differently from one run to the next"))
    if audit and audit.fault:
        what = {
            "invalid": "returns an invalid solution,",
            "repeated": "has a repeated solution,",
            "missing": "is missing the solution",
        }
        solution = audit.solution if isinstance(audit.solution, str) else json.dumps(audit.solution)
        reason = f": {audit.message}" if audit.message else ""
        faults.append(Finding(f"{backend} {what[audit.fault]} {solution}{reason}", audit.drawing))
    elif audit and audit.listed is not None and task.compares_sets and answers - {audit.listed}:
        faults.append(Finding(f"{backend} counts {max(answers - {audit.listed}):,} but lists {audit.listed:,}"))
    return faults


def _sides_in_words(task: Task, case: Case, sides: Sides) -> str:
    parts = [f"{task.phrase(answer)} from {in_words(backends)}" for answer, backends in sorted(sides.items())]
    if case.published is not None:
        parts.append(f"{case.published:,} in OEIS {case.published_in}")
    return f"the answers differ: {'; '.join(parts)}"


def _outvoted(task: Task, sides: Sides, published: int | None, faulty: set[str]) -> set[str]:
    """The published count decides, or a valid solution, or else the majority. In a tie, nobody is trusted."""
    votes = {answer: len(set(backends) - faulty) for answer, backends in sides.items()}
    proved = [answer for answer in votes if votes[answer] and task.is_self_evident(answer)]
    leaders = proved or [answer for answer in votes if votes[answer] == max(votes.values())]
    truth = published
    if truth is None and len(leaders) == 1:
        truth = leaders[0]
    return {backend for answer, backends in sides.items() if answer != truth for backend in backends}
