"""Whether the answers on an instance agree, and if not, which backend is wrong and how we know.

A valid solution that refutes a claim decides first, then a published answer, and last a vote. Variants of one backend
or program share its mistakes, so together they have one vote.
"""

import json
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Self, TypeAlias

from experiments.records import Audit, Case, Recheck, Results, Run
from experiments.tasks import Task, task_named
from experiments.tasks.task import Cells, Claim, Settled
from experiments.units import in_words
from solvers.backends.programs.command_line import program_in
from solvers.registry import AUTO, BUILT_IN, PROTOCOLS, Spec, choice_counter

Blame: TypeAlias = Literal["wrong", "disputed"]
Sides: TypeAlias = dict[Claim, list[str]]  # each answer, with the backends that gave it

_AFTER_THE_NAME = re.compile(
    r"""
      : \w [\w-]* \s* = .*   # options, such as :order=mrv
    | [ ] \# \d+ $           # the number that tells two Solver objects apart
    | : $                    # a colon with no options
    """,
    re.VERBOSE,
)
_BY_PATH = re.compile(r".+ [0-9a-f]{8}")  # an older folder's voter: a file's name, and a hash of its path
_FAULTS = {
    "invalid": "returns an invalid solution,",
    "repeated": "has a repeated solution,",
    "missing": "is missing the solution",
}

_REFERENCE = "backtracking"  # the rival in a shrink command, if no other backend contradicts the suspect


@dataclass
class Voters:
    """The voter behind each backend, on one model of an instance."""

    by_label: dict[str, str] = field(default_factory=dict)

    @classmethod
    def on(cls, results: Results, cells: Mapping[str, Sequence[Run]]) -> Self:
        """The voters behind these backends, each of which is given with its runs."""
        by_label = {}
        for label, runs in cells.items():
            finished = [run for run in runs if run.finished]
            by_label[label] = voter_of(results, (finished or runs)[0])
        return cls(by_label)

    def of(self, label: str) -> str:
        return self.by_label[label]

    def votes(self, labels: Iterable[str]) -> int:
        return votes_among(map(self.of, labels))


def votes_among(voters: Iterable[str]) -> int:
    """Older runs of `auto` do not say what it chose. That may be any of the others, so it adds no vote to theirs."""
    distinct = set(voters)
    return len(distinct - {AUTO}) or len(distinct)


def voter_of(results: Results, run: Run) -> str:
    """A name that is the same for all the variants of one backend or program."""
    facts = results.manifest.get("backends", {}).get(run.backend, {})
    if _BY_PATH.fullmatch(facts.get("voter", "")) and facts.get("programs"):
        return str(facts["programs"][0]["sha256"])
    if stored := facts.get("voter"):
        return str(stored)
    # An older folder has only labels to go by.
    name = backend_behind(results, run)
    protocol, _, command = name.partition(":")
    if protocol in PROTOCOLS:
        try:
            return program_in(shlex.split(command)) or name
        except ValueError:
            return name
    if name in BUILT_IN and (programs := Spec.parse(name).load().programs):
        return programs[0]
    return name


def backend_behind(results: Results, run: Run) -> str:
    """The run's backend without its name or options; for `auto`, the backend that it chose."""
    spec = results.spec_of(run.backend)
    if spec.partition(":")[0] in PROTOCOLS:
        return spec
    name = _AFTER_THE_NAME.sub("", spec)
    is_auto = name in (AUTO, "Auto")
    for registered, path in BUILT_IN.items():
        if path.endswith(f":{name}"):  # a Solver object is labelled by its class
            return registered
        if is_auto and run.statistics.get(choice_counter(registered)):
            return registered
    return AUTO if is_auto else name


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
    """What the answers on one instance show. Each backend that finished gives one, and so may a publication."""

    verdict: Literal["agree", "disagree", "unconfirmed"] = "unconfirmed"
    count: int | None = None
    objective: int | None = None  # the proved optimum
    published: bool = False  # whether there is a published answer
    solvable: bool | None = None
    upheld: Settled | None = None  # in a disagreement: the answer of the backends that are not wrong
    compared: str = "nothing"  # the strongest comparison that was made between two answers
    independent: bool = False  # whether two of the answers come from more than variants of one backend
    voters: Voters = field(default_factory=Voters)
    wrong: set[str] = field(default_factory=set)  # there is evidence against these
    disputed: set[str] = field(default_factory=set)  # these differ, and nothing shows which is right
    miscompiled_by: str | None = None  # a MiniZinc that rejects a solution of its own FlatZinc
    rejected: set[str] = field(default_factory=set)  # the wrong backends that gave a solution which MiniZinc rejects
    disagreements: list[Finding] = field(default_factory=list)
    crashes: list[Finding] = field(default_factory=list)
    parts: dict[str, "Verdict"] = field(default_factory=dict)  # on the backends, within each formulation
    wrong_formulations: set[str] = field(default_factory=set)
    disputed_formulations: set[str] = field(default_factory=set)
    unexplained: set[str] = field(default_factory=set)  # formulations that differ, perhaps through a backend's fault
    cut_short_at: int | None = None  # the solutions tried on other formulations' rules, if that check ended early

    @property
    def findings(self) -> list[Finding]:
        return self.disagreements + self.crashes

    def blame_of(self, backend: str) -> Blame | None:
        if backend in self.wrong:
            return "wrong"
        return "disputed" if backend in self.disputed else None

    def blame_of_formulation(self, name: str | None) -> Blame | None:
        if name in self.wrong_formulations:
            return "wrong"
        return "disputed" if name in self.disputed_formulations else None

    def convict(self, backend: str, finding: Finding) -> None:
        self.wrong.add(backend)
        self.disagreements.append(finding)


def judge(
    results: Results, case: Case, formulation: str | None = None, refuted: Iterable[tuple[str, Finding]] = ()
) -> Verdict:
    """The verdict on one model of an instance, from its runs and audits. `refuted` is any evidence from elsewhere."""
    task = task_named(case.task)
    cells = dict(sorted(results.cells_of(case.key, formulation).items()))
    audits = results.audits_of(case.key, formulation)
    verdict = Verdict(voters=Voters.on(results, cells))
    sides: Sides = {}
    for backend, runs in cells.items():
        answers = set()
        for claim in [task.answer_of(run) for run in runs if run.finished]:
            answer = next((known for known in sides if task.is_same(known, claim)), claim)
            if answer not in answers:
                answers.add(answer)
                sides.setdefault(answer, []).append(backend)
        for fault in _faults(task, backend, runs, answers, audits.get(backend)):
            verdict.convict(backend, fault)
        verdict.crashes += _crashes(backend, runs, audits.get(backend))[:1]

    published = task.published_answer(case)
    verdict.published = published is not None
    if len({*sides, published} - {None}) > 1:
        verdict.disagreements.insert(0, Finding(_sides_in_words(task, case, sides)))
    natives = results.native_rechecks.get(case.key, {})
    _heed_minizinc(verdict, results.rechecks_of(case.key))
    groups = [set(cells)]
    if verdict.miscompiled_by:  # then those that ran the user's own file had another model than the rest
        groups = [cells.keys() - natives.keys(), cells.keys() & natives.keys()]
    for group in groups:
        unproven = {backend for backend in group & natives.keys() if not natives[backend].is_proof}
        for backend, refutation in _refutations(task, case, cells, audits, group - unproven, unproven):
            if backend not in verdict.wrong:  # these outweigh any number of votes
                verdict.convict(backend, Finding(refutation))
    for backend, finding in refuted:
        if backend not in verdict.wrong:
            verdict.convict(backend, finding)
    if objection := task.against_published(case, cells):
        verdict.disagreements.append(Finding(objection))
    if published is None or objection:
        for group in groups:
            within = {answer: sorted(group.intersection(backends)) for answer, backends in sides.items()}
            _vote(verdict, within, _listers(task, audits))
    else:
        verdict.wrong |= _all_but(published, sides)
    digests = {backend: audit.digest for backend, audit in audits.items() if audit.digest and task.compares_sets}
    for group in groups:
        _compare_sets(verdict, {backend: digest for backend, digest in digests.items() if backend in group})

    finished = {backend for backends in sides.values() for backend in backends}
    sources = len(finished) + (published is not None)
    verdict.independent = verdict.voters.votes(finished) + (published is not None) > 1
    if sources > 1:
        verdict.compared = "solutions" if len(digests) > 1 else task.compared
    if verdict.disagreements:
        verdict.verdict = "disagree"
        standing = _upheld(verdict, sides, published)
        if standing is not None and not objection and not verdict.miscompiled_by:
            verdict.upheld = task.settle(standing)
    elif sides:
        [answer] = sides
        verdict.verdict = "agree" if sources > 1 else "unconfirmed"
        settled = task.settle(answer)
        verdict.solvable = settled.solvable
        verdict.count = settled.count
        verdict.objective = settled.objective
    return verdict


def _heed_minizinc(verdict: Verdict, rechecks: Iterable[Recheck]) -> None:
    """A solution that MiniZinc rejects is the fault of whoever compiled the model for it."""
    for recheck in rechecks:
        finding = Finding(recheck.accusation, recheck.rejected or recheck.lost)
        if recheck.is_miscompiled and not verdict.miscompiled_by:
            verdict.miscompiled_by = recheck.compiler
            verdict.disagreements.insert(0, finding)
        elif recheck.backend and recheck.rejected is not None:
            verdict.rejected.add(recheck.backend)
            verdict.convict(recheck.backend, finding)


def _refutations(
    task: Task, case: Case, cells: Cells, audits: Mapping[str, Audit], proven: set[str], unproven: set[str]
) -> Iterator[tuple[str, str]]:
    """A backend whose solutions nothing has confirmed can be refuted, but it refutes no other."""
    evidence = {backend: runs for backend, runs in cells.items() if backend in proven}
    yield from task.refutations(case, evidence, audits)
    for suspect in sorted(unproven):
        for backend, refutation in task.refutations(case, evidence | {suspect: cells[suspect]}, audits):
            if backend == suspect:
                yield backend, refutation


def blame_in(verdicts: Iterable[Verdict]) -> dict[str, Blame]:
    """The backends that are ranked nowhere, each with the worst that any verdict says of it."""
    blame: dict[str, Blame] = {}
    for verdict in verdicts:
        for backend in verdict.disputed:
            blame.setdefault(backend, "disputed")
        for backend in verdict.wrong:
            blame[backend] = "wrong"
    return blame


def _crashes(backend: str, runs: list[Run], audit: Audit | None) -> list[Finding]:
    failed = [run for run in runs if run.status == "error" and not run.fault]
    crashes = [Finding.of_message(f"{backend} crashed: ", run.message or "") for run in failed]
    if audit and audit.status == "error":
        crashes.append(Finding.of_message(f"{backend} crashed while listing its solutions: ", audit.message or ""))
    return crashes


def _faults(task: Task, backend: str, runs: list[Run], answers: set[Claim], audit: Audit | None) -> list[Finding]:
    """What is wrong with a backend's answers, whatever the others say."""
    faults = [Finding(f"{backend} returns an invalid solution, {run.fault}") for run in runs if run.fault][:1]
    if len(answers) > 1:
        faults.append(Finding(f"{backend} answers differently from one run to the next"))
    if audit and audit.fault:
        solution = audit.solution if isinstance(audit.solution, str) else json.dumps(audit.solution)
        reason = f": {audit.message}" if audit.message else ""
        faults.append(Finding(f"{backend} {_FAULTS[audit.fault]} {solution}{reason}", audit.drawing))
    elif audit and audit.listed is not None and task.compares_sets and answers - {audit.listed}:
        faults.append(Finding(f"{backend} counts {max(answers - {audit.listed}):,} but lists {audit.listed:,}"))
    return faults


def _sides_in_words(task: Task, case: Case, sides: Sides) -> str:
    parts = [f"{task.phrase(answer)} from {in_words(backends)}" for answer, backends in sorted(sides.items())]
    if (figure := task.published_figure(case)) is not None:
        parts.append(f"{figure:,} in {case.published_source}")
    return f"the answers differ: {'; '.join(parts)}"


def _listers(task: Task, audits: Mapping[str, Audit]) -> set[str]:
    """The backends that listed solutions to the end, all of them valid. An empty listing shows nothing."""
    if not task.compares_sets:
        return set()
    return {backend for backend, audit in audits.items() if audit.listed and not audit.fault}


def _vote(verdict: Verdict, sides: Sides, listers: set[str]) -> None:
    """Among the backends with nothing against them, a majority decides. Without one, all are disputed.

    A count that nobody could list does not outvote one that was listed and checked.
    """
    standing = {answer: set(backends) - verdict.wrong for answer, backends in sides.items()}
    votes = {answer: verdict.voters.votes(backends) for answer, backends in standing.items() if backends}
    if len(votes) < 2:
        return
    leader = max(votes, key=votes.__getitem__)
    opponents = [backend for answer, backends in standing.items() if answer != leader for backend in backends]
    is_hearsay = listers.isdisjoint(standing[leader]) and not listers.isdisjoint(opponents)
    if votes[leader] > verdict.voters.votes(opponents) and not is_hearsay:
        verdict.wrong |= _all_but(leader, sides)
    else:
        verdict.disputed.update(*standing.values())


def _upheld(verdict: Verdict, sides: Sides, published: Claim | None) -> Claim | None:
    """The answer that is left without the wrong backends, if two independent sources give it undisputed."""
    standing = {answer: set(backends) - verdict.wrong for answer, backends in sides.items()}
    answers = [answer for answer, backends in standing.items() if backends]
    if verdict.disputed or len(answers) != 1:
        return None
    [answer] = answers
    sources = verdict.voters.votes(standing[answer]) + (answer == published)
    return answer if sources > 1 else None


def _compare_sets(verdict: Verdict, digests: Mapping[str, str]) -> None:
    """Sets that differ are a dispute, until a solution is found that one of them lacks."""
    unblamed = sorted(backend for backend in digests if not verdict.blame_of(backend))
    if len({digests[backend] for backend in unblamed}) > 1:
        verdict.disagreements.append(Finding(f"{in_words(unblamed)} list different sets of solutions"))
        verdict.disputed.update(unblamed)


def _all_but(truth: Claim, sides: Sides) -> set[str]:
    return {backend for answer, backends in sides.items() if answer != truth for backend in backends}


def shrink_command(results: Results, case: Case, verdict: Verdict, formulation: str | None = None) -> str | None:
    """The command that shrinks a disagreement to a small model, or None if no blamed backend takes models."""
    if not verdict.disagreements:
        return None
    facts = results.manifest.get("backends", {})
    cells = results.cells_of(case.key, formulation)
    general = [backend for backend in cells if facts.get(backend, {}).get("models")]
    blamed = sorted(filter(verdict.blame_of, general))
    if not blamed or not case.arguments:
        return None
    suspect = blamed[0]
    task = task_named(case.task)

    def answers(backend: str) -> set[Claim]:
        return {task.answer_of(run) for run in cells[backend] if run.finished}

    rivals = [backend for backend in general if answers(backend) and backend not in blamed]
    rivals += [backend for backend in blamed if answers(backend) - answers(suspect)]
    others = [backend for backend in rivals if verdict.voters.votes([suspect, backend]) > 1]  # no variants of it
    fastest = min(others or rivals, key=lambda backend: cells[backend][0].seconds, default=_REFERENCE)
    rival = results.spec_of(fastest) if rivals else _REFERENCE
    chosen = [f"--formulation={formulation}"] if formulation else []
    flags = shlex.join([*chosen, "--task", case.task, "-b", results.spec_of(suspect), "-b", rival])
    where = "  # in the suite's folder" if results.manifest.get("suite") else ""
    return f"cpbench shrink {shlex.quote(case.problem)} {case.arguments} {flags}{where}"
