"""Joining results folders, such as the parts of a job array, into one."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from experiments.records import Audit, Case, Contrast, Recheck, Results, Run, cell_name
from experiments.storage.environment import differences
from experiments.storage.store import MANIFEST, open_store, read_results
from solvers.errors import InputError

_LIMITS = ("timeout", "memory", "threads", "seed")  # runs that differ in these cannot be compared
_MACHINE = ("processor", "cores", "system")
_HARMLESS = ("started", "revision", "kernel", "repeats", "jobs", "build_timeout")


def merge_folders(folders: list[Path], out: Path) -> list[str]:
    """Add to `out` all that the folders hold and it lacks. Returns what to warn the user of.

    Raises InputError, before anything is written, if the folders' limits, instances or backends' names conflict.
    """
    earlier = [out] if (out / MANIFEST).exists() else []
    sources = {folder: read_results(folder) for folder in [*earlier, *folders]}
    _require_same_limits(sources)
    _require_same_instances(sources)
    _require_same_names(sources)
    warnings = list(dict.fromkeys(_unlike_conditions(sources)))
    with open_store(out) as store:
        store.results.manifest = _joined_manifest(sources, store.results.manifest, warnings)
        store.save_manifest(finished=False)
        for case in _cases_in_order(sources):
            if store.results.cases.get(case.key) != case:
                store.add(case)
        for results in sources.values():
            for record in _new_records(results, store.results):
                store.add(record)
        store.save_manifest(finished=all(sources[folder].manifest.get("finished", True) for folder in folders))
    return warnings


def _history(results: Results) -> list[dict[str, Any]]:
    return list(results.manifest.get("conditions", []))


def _require_same_limits(sources: Mapping[Path, Results]) -> None:
    described = [(folder, results.conditions) for folder, results in sources.items() if results.conditions]
    for folder, conditions in described[1:]:
        first, wanted = described[0]
        for limit in _LIMITS:
            if conditions.get(limit) != wanted.get(limit):
                raise InputError(
                    f"cannot merge runs under different limits: {limit} is {wanted.get(limit)} in {first}, "
                    f"and {conditions.get(limit)} in {folder}"
                )


def _require_same_instances(sources: Mapping[Path, Results]) -> None:
    seen: dict[object, tuple[Path, Case]] = {}
    for folder, results in sources.items():
        for case in results.cases.values():
            if not case.fingerprint and not case.formulations:  # it could not be built
                continue
            first, other = seen.setdefault(case.key, (folder, case))
            name = f"{case.problem} {case.instance}"
            if not case.is_same_instance(other):
                raise InputError(f"cannot merge: {name} is one instance in {first}, and another in {folder}")
            if case.task != other.task:
                tasks = f"{other.task} in {first}, and {case.task} in {folder}"
                raise InputError(f"cannot merge: the task on {name} is {tasks}")


def _require_same_names(sources: Mapping[Path, Results]) -> None:
    seen: dict[str, tuple[Path, str]] = {}
    for folder, results in sources.items():
        for label in results.manifest.get("backends", {}):
            spec = results.spec_of(label)
            first, other = seen.setdefault(label, (folder, spec))
            if spec != other:
                raise InputError(f"cannot merge: {label!r} stands for {other!r} in {first}, and {spec!r} in {folder}")


def _unlike_conditions(sources: Mapping[Path, Results]) -> Iterator[str]:
    """How the machines, the software and the backends differ from folder to folder."""
    conditions = [visit for results in sources.values() for visit in _history(results)]
    for visit in conditions[1:]:
        for difference in differences(conditions[0], visit, "is {} for some runs, and {} for others", _HARMLESS):
            is_machine = difference.startswith(_MACHINE)
            yield f"the machines are unlike: {difference}" if is_machine else difference
    versions: dict[str, object] = {}
    for results in sources.values():
        for label, facts in results.manifest.get("backends", {}).items():
            hashes = [program["sha256"] for program in facts.get("programs", [])]
            version = facts.get("digest"), facts.get("versions"), hashes
            if versions.setdefault(label, version) != version:
                yield f"the backend {label} is not the same in all the folders"


def _joined_manifest(sources: Mapping[Path, Results], kept: dict[str, Any], warnings: list[str]) -> dict[str, Any]:
    every = list(sources.values())
    manifest = dict(kept or every[0].manifest)
    manifest["requests"] = _without_repeats([request for results in every for request in results.requests])
    manifest["conditions"] = _without_repeats([visit for results in every for visit in _history(results)], "started")
    manifest["series"] = list(dict.fromkeys(case.series for case in _cases_in_order(sources)))
    manifest["backends"] = {}
    for results in every:
        for label, facts in results.manifest.get("backends", {}).items():
            manifest["backends"].setdefault(label, facts)
    changes = [change for results in every for change in results.manifest.get("changes", [])]
    manifest["changes"] = list(dict.fromkeys([*changes, *warnings]))
    manifest["parts"] = _without_repeats([part for results in every for part in results.manifest.get("parts", [])])
    return manifest


def _without_repeats(items: list[Any], ignoring: str | None = None) -> list[Any]:
    """Each item once. Two dicts that differ only at the key `ignoring` are one."""
    unique: dict[str, Any] = {}
    for item in items:
        essence = sorted((item | {ignoring: None}).items()) if ignoring else item
        unique.setdefault(repr(essence), item)
    return list(unique.values())


def _cases_in_order(sources: Mapping[Path, Results]) -> list[Case]:
    """Each instance once, and those of a job array in the order of their suite."""
    cases: dict[object, Case] = {}
    for results in sources.values():
        for case in results.cases.values():
            other = cases.get(case.key)
            if other is None or (case.fingerprint and not other.fingerprint):
                cases[case.key] = case
            elif not case.formulations.keys() <= other.formulations.keys():
                cases[case.key] = replace(other, formulations=other.formulations | case.formulations)
    return sorted(cases.values(), key=lambda case: math.inf if case.position is None else case.position)


def _new_records(source: Results, merged: Results) -> Iterator[Run | Audit | Contrast | Recheck]:
    """The records that `merged` lacks. One that is there already gives way only to evidence of a fault."""
    for run in source.all_runs():
        if _is_new(run, merged.cell(run.key, run.backend, run.formulation)):
            yield run
    for key, audits in source.audits.items():
        for audit in audits.values():
            known = merged.audits.get(key, {}).get(cell_name(audit.backend, audit.formulation))
            if known is None or (audit.fault and not known.fault):
                yield audit
    for key, contrasts in source.contrasts.items():
        yield from (contrast for names, contrast in contrasts.items() if names not in merged.contrasts.get(key, {}))
    for key in source.cases:
        checks = {recheck.backend: recheck for recheck in merged.rechecks_of(key)}
        for recheck in source.rechecks_of(key):
            check = checks.get(recheck.backend)
            if check is None or (recheck.rejected is not None and check.rejected is None):
                yield recheck


def _is_new(run: Run, cell: list[Run]) -> bool:
    """A repetition that was measured twice is kept once, unless the two contradict each other."""
    if run in cell or (cell and run.is_provisional):
        return False
    twins = [other for other in cell if other.repeat == run.repeat and not other.is_provisional]
    if not twins or (run.fault and not any(other.fault for other in cell)):
        return True
    answers = {(other.count, other.objective) for other in cell if other.finished}
    return run.finished and bool(answers) and (run.count, run.objective) not in answers
