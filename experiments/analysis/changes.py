"""What differs between two experiments."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from experiments.analysis.statistics import Ratio, mean_ratio
from experiments.analysis.summary import Cell, Row, rows_of
from experiments.records import Case, Key, Results, Run
from experiments.tasks import task_named

# Two experiments are not interleaved, so drift between them can pass for a change.
DEFAULT_THRESHOLD = 1.5


@dataclass
class Changes:
    """All that `diff` reports."""

    answers: list[tuple[Key, str | None, Any, Any]] = field(default_factory=list)  # backend, old, new
    statuses: list[tuple[Key, str, str, str]] = field(default_factory=list)
    objectives: list[tuple[Key, str, Run, Run]] = field(default_factory=list)  # where neither proved an optimum
    times: dict[tuple[str, str], Ratio] = field(default_factory=dict)  # new over old, by problem and backend
    environment: list[tuple[str, Any, Any]] = field(default_factory=list)
    blamed: dict[str, str] = field(default_factory=dict)  # why a backend's times are not compared
    compared: int = 0  # cells
    unmatched: int = 0  # cells in one folder only, or on an instance that has itself changed


def changes_between(old: Results, new: Results) -> Changes:
    """Instances are matched by label, content and task."""
    changes = Changes(environment=list(_environment(old, new)))
    ratios: dict[tuple[str, str], list[float]] = {}
    edited: dict[str, list[Key]] = {}
    new_rows = {row.case.key: row for row in rows_of(new)}
    for before in rows_of(old):
        key = before.case.key
        if key not in new_rows or not _is_same(before.case, new_rows[key].case):
            continue
        after = new_rows[key]
        changes.answers += _changed_answers(before, after)
        for name in before.parts.keys() & after.parts.keys():
            if before.case.fingerprint_of(name) != after.case.fingerprint_of(name):
                edited.setdefault(name, []).append(key)
        for backend, was, now in _shared_cells(before, after):
            changes.compared += 1
            for folder, cell in (("old", was), ("new", now)):
                if cell.blame_anywhere:
                    changes.blamed[backend] = f"{cell.blame_anywhere} in the {folder} folder"
            doubted = [folder for folder, row in (("old", before), ("new", after)) if _is_doubted(row, was)]
            if doubted:
                changes.blamed.setdefault(backend, f"on a formulation that is in doubt in the {doubted[0]} folder")
            if was.solved and now.solved and not doubted:
                ratios.setdefault((key.problem, backend), []).append(now.seconds / was.seconds)
            elif was.finished != now.finished or (was.status == "error") != (now.status == "error"):
                changes.statuses.append((key, backend, str(was), str(now)))
            elif was.best_so_far and now.best_so_far and was.best_so_far != now.best_so_far:
                changes.objectives.append((key, backend, was.run, now.run))
    for name, keys in sorted(edited.items()):
        was_hash, now_hash = (results.cases[keys[0]].fingerprint_of(name) for results in (old, new))
        changes.environment.append((f"the formulation {name}, as on {' '.join(keys[0])}", was_hash, now_hash))
    changes.times = {group: mean_ratio(values) for group, values in ratios.items()}
    all_cells = sum(len(cells) for results in (old, new) for cells in results.runs.values())
    changes.unmatched = all_cells - 2 * changes.compared
    return changes


def _shared_cells(before: Row, after: Row) -> Iterator[tuple[str, Cell, Cell]]:
    old = before.all_cells
    new = after.all_cells
    for name in sorted(old.keys() & new.keys()):
        yield name, old[name], new[name]


def _is_same(old: Case, new: Case) -> bool:
    """One formulation may have been edited, so long as an unchanged one shows that the instance is the same."""
    shared = old.formulations.keys() & new.formulations.keys()
    is_anchored = any(old.fingerprint_of(name) == new.fingerprint_of(name) for name in shared)
    return old.task == new.task and (is_anchored or old.is_same_instance(new))


def _is_doubted(row: Row, cell: Cell) -> bool:
    return cell.run.formulation is not None and row.parts[cell.run.formulation].is_doubted


def _changed_answers(before: Row, after: Row) -> list[tuple[Key, str | None, Any, Any]]:
    changed: list[tuple[Key, str | None, Any, Any]] = []
    for backend, was, now in _shared_cells(before, after):
        old = _answer(was)
        new = _answer(now)
        if old is None or new is None:
            continue
        old_set = _set(was)
        new_set = _set(now)
        if old != new:
            changed.append((before.case.key, backend, old, new))
        elif old_set and new_set and old_set != new_set:
            changed.append((before.case.key, backend, f"{old} ({old_set})", f"{new} ({new_set})"))
    # The folders may have no backend in common.
    unknown = {"?"}
    if before.verdict.solvable == after.verdict.solvable:  # breaking symmetry leaves the count open
        unknown.add("some")
    if not changed and unknown.isdisjoint([before.answer, after.answer]) and before.answer != after.answer:
        changed.append((before.case.key, None, before.answer, after.answer))
    return changed


def _answer(cell: Cell) -> int | str | None:
    answers = {_answer_of(run) for run in cell.runs if run.finished or run.fault}
    if len(answers) > 1:
        return " or ".join(sorted(map(str, answers)))
    return next(iter(answers), None)


def _answer_of(run: Run) -> int | str:
    if run.fault:
        return "an invalid solution"
    return task_named(run.task).answer_for_diff(run)


def _set(cell: Cell) -> str | None:
    """The hash of a backend's whole set of solutions, or the fault that the audit found in it."""
    if cell.audit is None or not task_named(cell.runs[0].task).compares_sets:
        return None
    if cell.audit.digest:
        return f"set {cell.audit.digest[:8]}"
    return cell.audit.fault and f"one {cell.audit.fault}"


def _environment(old: Results, new: Results) -> Iterator[tuple[str, Any, Any]]:
    before = _facts(old)
    after = _facts(new)
    for name in before:
        if name in after and before[name] != after[name]:
            yield name, before[name], after[name]


def _facts(results: Results) -> dict[str, Any]:
    facts = results.conditions
    facts.pop("started", None)
    facts["host"] = ", ".join(sorted({run.host for run in results.all_runs()} - {""}))
    for label, backend in results.manifest.get("backends", {}).items():
        facts |= backend["versions"] | {f"the code of {label}": backend["digest"]}
    return facts
