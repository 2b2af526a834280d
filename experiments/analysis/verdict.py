"""Whether the witnesses on an instance agree, and if not, who is wrong and how we know."""

import json
from dataclasses import dataclass, field
from typing import Literal

from experiments.records import Audit, Case, Results, Run
from experiments.units import in_words


@dataclass(frozen=True)
class Finding:
    text: str
    evidence: str | None = None  # a board or a traceback

    @classmethod
    def of_message(cls, opening: str, message: str) -> "Finding":
        """From a failure's message, whose last line says the most."""
        last_line = message.rpartition("\n")[2]
        return cls(opening + last_line, message if last_line != message else None)


@dataclass
class Verdict:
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


def judge(results: Results, case: Case) -> Verdict:
    cells, audits = results.runs.get(case.key, {}), results.audits.get(case.key, {})
    verdict = Verdict()
    sides: dict[int, list[str]] = {}  # each answer, with the backends that gave it
    for backend, runs in sorted(cells.items()):
        answers = {_answer(case, run) for run in runs if run.finished}
        for answer in answers:
            sides.setdefault(answer, []).append(backend)
        audit = audits.get(backend)
        faults = _faults(case, backend, runs, answers, audit)
        verdict.disagreements += faults
        verdict.wrong |= {backend} if faults else set()
        crashes = [(run.message, "") for run in runs if run.status == "error"]
        if audit and audit.status == "error":
            crashes.append((audit.message, " while listing its solutions"))
        verdict.crashes += [
            Finding.of_message(f"{backend} crashed{when}: ", message or "") for message, when in crashes[:1]
        ]

    published = case.published if case.task == "count" or case.published is None else min(case.published, 1)
    if len({*sides, *([] if published is None else [published])}) > 1:
        verdict.disagreements.insert(0, Finding(_sides(case, sides)))
        verdict.wrong |= _outvoted(case, sides, published, verdict.wrong)
    digests = {backend: audit.digest for backend, audit in audits.items() if audit.digest and case.task == "count"}
    if len(set(digests.values())) > 1 and not verdict.disagreements:
        verdict.disagreements.append(Finding(f"{in_words(sorted(digests))} list different sets of solutions"))
        verdict.wrong |= set(digests)

    witnesses = len({backend for backends in sides.values() for backend in backends}) + (published is not None)
    if witnesses > 1:
        verdict.compared = "existence" if case.task == "solve" else "solutions" if len(digests) > 1 else "counts"
    if verdict.disagreements:
        verdict.verdict = "disagree"
    elif sides:
        [answer] = sides
        verdict.verdict = "agree" if witnesses > 1 else "unconfirmed"
        verdict.solvable, verdict.count = answer > 0, answer if case.task == "count" or answer == 0 else None
    return verdict


def _answer(case: Case, run: Run) -> int:
    """A count; or for the task "solve", 1 if there is a solution."""
    found = run.count if run.count is not None else run.found or 0
    return found if case.task == "count" else min(found, 1)


def _faults(case: Case, backend: str, runs: list[Run], answers: set[int], audit: Audit | None) -> list[Finding]:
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
    elif audit and audit.listed is not None and case.task == "count" and answers - {audit.listed}:
        faults.append(Finding(f"{backend} counts {max(answers - {audit.listed}):,} but lists {audit.listed:,}"))
    return faults


def _sides(case: Case, sides: dict[int, list[str]]) -> str:
    def phrase(answer: int) -> str:
        return f"{answer:,}" if case.task == "count" else "a solution" if answer else "no solution"

    parts = [f"{phrase(answer)} from {in_words(backends)}" for answer, backends in sorted(sides.items())]
    if case.published is not None:
        parts.append(f"{case.published:,} in OEIS {case.published_in}")
    return f"the answers differ: {'; '.join(parts)}"


def _outvoted(case: Case, sides: dict[int, list[str]], published: int | None, faulty: set[str]) -> set[str]:
    """The published count decides, or a valid solution, or else the majority. In a tie, nobody is trusted."""
    votes = {answer: len(set(backends) - faulty) for answer, backends in sides.items()}
    leaders = [answer for answer in votes if votes[answer] == max(votes.values())]
    truth = leaders[0] if len(leaders) == 1 else None
    if published is not None:
        truth = published
    elif case.task == "solve" and votes.get(1):
        truth = 1
    return {backend for answer, backends in sides.items() if answer != truth for backend in backends}
