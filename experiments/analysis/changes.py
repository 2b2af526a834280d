"""What differs between two experiments."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from experiments.analysis.statistics import Ratio, mean_ratio
from experiments.analysis.summary import Cell, Row, row_of
from experiments.records import Key, Results
from experiments.tasks import task_named

# Two experiments are not interleaved, so drift between them can pass for a change.
DEFAULT_THRESHOLD = 1.5


@dataclass
class Changes:
    answers: list[tuple[Key, str | None, Any, Any]] = field(default_factory=list)  # backend, old, new
    statuses: list[tuple[Key, str, str, str]] = field(default_factory=list)
    times: dict[tuple[str, str], Ratio] = field(default_factory=dict)  # new over old, by problem and backend
    environment: list[tuple[str, Any, Any]] = field(default_factory=list)
    compared: int = 0  # cells
    unmatched: int = 0  # cells in one folder only, or on an instance that has itself changed


def changes_between(old: Results, new: Results) -> Changes:
    changes = Changes(environment=list(_environment(old, new)))
    ratios: dict[tuple[str, str], list[float]] = {}
    for key in old.runs:
        if key not in new.runs or _identity(old, key) != _identity(new, key):
            continue
        before, after = row_of(old, old.cases[key]), row_of(new, new.cases[key])
        changes.answers += _changed_answers(before, after)
        for backend in sorted(before.cells.keys() & after.cells.keys()):
            was, now = before.cells[backend], after.cells[backend]
            changes.compared += 1
            if was.solved and now.solved:
                ratios.setdefault((key.problem, backend), []).append(now.seconds / was.seconds)
            elif was.finished != now.finished or (was.status == "error") != (now.status == "error"):
                changes.statuses.append((key, backend, str(was), str(now)))
    changes.times = {group: mean_ratio(values) for group, values in ratios.items()}
    changes.unmatched = (
        sum(len(cells) for results in (old, new) for cells in results.runs.values()) - 2 * changes.compared
    )
    return changes


def _identity(results: Results, key: Key) -> tuple[str, str]:
    return results.cases[key].fingerprint, results.cases[key].task


def _changed_answers(before: Row, after: Row) -> list[tuple[Key, str | None, Any, Any]]:
    changed: list[tuple[Key, str | None, Any, Any]] = []
    for backend in sorted(before.cells.keys() & after.cells.keys()):
        was, now = before.cells[backend], after.cells[backend]
        old, new = _answer(was), _answer(now)
        if old is None or new is None:
            continue
        old_set, new_set = _set(was), _set(now)
        if old != new:
            changed.append((before.case.key, backend, old, new))
        elif old_set and new_set and old_set != new_set:
            changed.append((before.case.key, backend, f"{old} ({old_set})", f"{new} ({new_set})"))
    # The folders may have no backend in common.
    if not changed and "?" not in (before.answer, after.answer) and before.answer != after.answer:
        changed.append((before.case.key, None, before.answer, after.answer))
    return changed


def _answer(cell: Cell) -> int | str | None:
    answers = {
        "an invalid solution" if run.fault else "a solution" if run.count is None else run.count
        for run in cell.runs
        if run.finished
    }
    return " or ".join(sorted(map(str, answers))) if len(answers) > 1 else next(iter(answers), None)


def _set(cell: Cell) -> str | None:
    """What the audit made of a backend's solutions, if it was made on all of them."""
    if cell.audit is None or not task_named(cell.runs[0].task).compares_sets:
        return None
    if cell.audit.digest:
        return f"set {cell.audit.digest[:8]}"
    return cell.audit.fault and f"one {cell.audit.fault}"


def _environment(old: Results, new: Results) -> Iterator[tuple[str, Any, Any]]:
    before, after = _facts(old), _facts(new)
    for name in before:
        if name in after and before[name] != after[name]:
            yield name, before[name], after[name]


def _facts(results: Results) -> dict[str, Any]:
    facts = dict((results.manifest.get("conditions") or [{}])[-1])
    facts.pop("started", None)
    facts["host"] = ", ".join(sorted({run.host for run in results.all_runs()} - {""}))
    for label, backend in results.manifest.get("backends", {}).items():
        facts |= backend["versions"] | {f"the code of {label}": backend["digest"]}
    return facts
