"""The command that makes a disagreement small enough to report."""

import shlex

from experiments.analysis.verdict import Verdict
from experiments.records import Case, Results
from experiments.tasks import task_named
from experiments.tasks.task import Claim

_REFERENCE = "backtracking"  # for a backend that only a published answer contradicts


def shrink_command(results: Results, case: Case, verdict: Verdict, formulation: str | None = None) -> str | None:
    """None unless a blamed backend takes models, since those are what is shrunk."""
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
    chosen = [f"--formulation={formulation}"] if formulation else []
    flags = shlex.join([*chosen, "--task", case.task, "-b", suspect, "-b", fastest])
    where = "  # in the suite's folder" if results.manifest.get("suite") else ""
    return f"cpbench shrink {shlex.quote(case.problem)} {case.arguments} {flags}{where}"
