"""A results folder: a manifest, and a journal for each kind of record."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock
from types import NoneType
from typing import Any, get_args

from experiments.records import Audit, Case, Contrast, Exhibit, Recheck, Results, Run, Status
from experiments.storage.environment import differences, software
from experiments.storage.files import Journal, acquire_lock, check_version, write_whole
from solvers.errors import InputError
from solvers.problem import Sense

FORMAT = 2
MANIFEST = "experiment.json"
_JOURNALS = {
    Case: "instances.jsonl",
    Run: "runs.jsonl",
    Audit: "audits.jsonl",
    Contrast: "contrasts.jsonl",
    Recheck: "rechecks.jsonl",
}
_REPORT_FILES = ("runs.csv", "scores.csv", "report.md", "report.html", "tables.tex", "figures")
_HARMLESS = (
    "revision",
    "kernel",
    "started",
    "repeats",
    "jobs",
    "build_timeout",
)  # may change between visits to a folder

_STATUSES = frozenset(get_args(Status))

# What the summaries compute with. A line with something else there is damaged.
_RUN_TYPES = {
    **dict.fromkeys(("problem", "instance", "backend"), (str,)),
    "formulation": (str, NoneType),
    **dict.fromkeys(("count", "found", "objective", "bound", "peak_memory_bytes"), (int, NoneType)),
    **dict.fromkeys(("build_seconds", "solve_seconds", "cpu_seconds", "timeout"), (int, float, NoneType)),
    **dict.fromkeys(("parameters", "options", "statistics"), (dict,)),
    "losses": (list,),
    **dict.fromkeys(("improvements", "solutions"), (list, NoneType)),
}


def read_results(folder: Path) -> Results:
    """All that a folder holds. Damage is an error that names its line."""
    if not (folder / _JOURNALS[Run]).exists() and not (folder / MANIFEST).exists():
        raise InputError(f"{folder} is not a results folder: it has no {_JOURNALS[Run]}")
    try:
        results = Results(_read_manifest(folder / MANIFEST))
        for kind, name in _JOURNALS.items():
            journal = Journal(folder / name, FORMAT)
            for number, entry in journal.read():
                try:
                    results.add(_record(kind, entry))
                except (TypeError, ValueError) as error:
                    raise journal.damaged(number, str(error).rpartition("() ")[2]) from None
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None
    for key, cells in results.runs.items():
        if key not in results.cases:  # runs.jsonl alone still makes a report
            run = next(iter(cells.values()))[0]
            size = int(key.instance) if key.instance.isdecimal() else None
            results.add(Case(**key._asdict(), task=run.task, series=key.problem, size=size, parameters=run.parameters))
    return results


def _record(kind: type, entry: Any) -> Any:
    """Fields that this release does not know are passed over."""
    known = {field.name for field in fields(kind)}
    record = kind(**{key: value for key, value in dict(entry).items() if key in known})
    if isinstance(record, Contrast):
        record.exhibits = [_record(Exhibit, exhibit) for exhibit in record.exhibits]
        record.opinions = [_record(Run, opinion) for opinion in record.opinions]
    return _validated(record)


def _validated(record: Any) -> Any:
    if isinstance(record, Case):
        record.formulations = {name: dict(facts) for name, facts in dict(record.formulations).items()}
    if isinstance(record, Exhibit):
        record.allowed = dict(record.allowed)
        record.forbidden = dict(record.forbidden)
        record.absent_from = list(record.absent_from)
    if isinstance(record, Run):
        for name, types in _RUN_TYPES.items():
            if type(getattr(record, name)) not in types:
                raise ValueError(f"{name} cannot be {getattr(record, name)!r}")
        is_proved = record.status == "complete" and record.objective is not None
        has_answer = record.count is not None or is_proved
        if record.status not in _STATUSES or has_answer != (record.status == "complete"):
            raise ValueError(f"the status {record.status!r} does not go with the count {record.count}")
        _validate_optimising(record)
    return record


def _validate_optimising(run: Run) -> None:
    if run.sense not in get_args(Sense) and (run.sense, run.objective, run.bound) != (None, None, None):
        raise ValueError(f"sense cannot be {run.sense!r}")
    for step in run.improvements or ():
        if type(step) is not list or list(map(type, step)) not in ([float, int], [int, int]):
            raise ValueError(f"an improvement cannot be {step!r}")


def _read_manifest(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    try:
        manifest = dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise InputError(f"{path} is damaged: {error}") from None
    check_version(manifest.get("format"), FORMAT, path)
    return manifest


def _program_hashes(backend: dict[str, Any]) -> list[str]:
    return [program["sha256"] for program in backend.get("programs", [])]


class Store:
    """Results that grow, in memory and, if there is a folder, on disk first."""

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder
        self.results = read_results(folder) if folder and (folder / MANIFEST).exists() else Results()
        self._journals = {kind: Journal(folder / name, FORMAT) for kind, name in _JOURNALS.items() if folder}
        self._lock = Lock()

    def add(self, record: Case | Run | Audit | Contrast | Recheck) -> None:
        with self._lock:
            if self._journals:
                entry = asdict(record) if isinstance(record, Contrast) else vars(record)
                self._journals[type(record)].append(entry)
            self.results.add(record)

    def begin(self, manifest: dict[str, Any], conditions: dict[str, Any], changed: list[str], allow: bool) -> None:
        """Record what is about to be measured, refusing to mix it with what was measured otherwise."""
        old = self.results.manifest
        for label in {run.backend for run in self.results.all_runs()} & manifest["backends"].keys():
            spec = manifest["backends"][label].get("spec", label)
            if spec != (stored_spec := self.results.spec_of(label)):
                raise InputError(
                    f"in {self.folder}, the name {label!r} stands for {stored_spec!r}, and not for {spec!r}. "
                    "Use another name, or a new folder"
                )
        history = old.get("conditions", []) if self.results.runs else []
        if history:
            # No stored run can have used a library or a backend that was not installed.
            absent = tuple(name for name in software() if history[-1].get(name, "") is None)
            changed = differences(history[-1], conditions, ignoring=_HARMLESS + absent) + changed
            never_ran = self._never_installed()
            for label, backend in manifest["backends"].items():
                if label in never_ran:
                    continue
                stored = old["backends"].get(label, backend)
                if any(stored.get(fact) != backend.get(fact) for fact in ("digest", "versions")):
                    changed.append(f"the backend {label} has changed")
                elif "programs" in stored and _program_hashes(stored) != _program_hashes(backend):
                    changed.append(f"the program of the backend {label} has changed")
            if changed and not allow:
                raise self._mixing(changed)
        if not history or changed or differences(history[-1], conditions, ignoring=("started",)):
            started = datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC")
            history = [*history, {"started": started, **conditions}]
        requests = self.results.requests if self.results.runs else []
        request = {key: manifest[key] for key in ("title", "command", "suite")}
        if request not in requests:
            requests.append(request)
        self.results.manifest = {
            "format": FORMAT,
            **manifest,
            "requests": requests,
            "series": list(dict.fromkeys(old.get("series", []) + manifest["series"])),
            "backends": old.get("backends", {}) | manifest["backends"],
            "conditions": history,
            "changes": old.get("changes", []) + (changed if self.results.runs else []),
        }
        self.save_manifest(finished=False)

    def change(self, changed: list[str], allow: bool) -> None:
        """As in `begin`, for a change that shows only once an instance is built."""
        if not allow:
            raise self._mixing(changed)
        with self._lock:
            self.results.manifest["changes"] += changed
            self.save_manifest(finished=False)

    def _mixing(self, changed: list[str]) -> InputError:
        return InputError(
            f"{self.folder} was measured under other conditions: {'; '.join(changed[:6])}. "
            "Use a new folder, or --allow-changes to mix them"
        )

    def add_series(self, title: str) -> None:
        """The report's sections come in the order in which they are added."""
        with self._lock:
            if title not in self.results.manifest["series"]:
                self.results.manifest["series"].append(title)

    def _never_installed(self) -> set[str]:
        runs = self.results.all_runs()
        lacking = {run.backend for run in runs if run.lacks_library}
        return lacking - {run.backend for run in runs if run.status != "unsupported"}

    def finish(self) -> None:
        self.save_manifest(finished=True)

    def save_manifest(self, finished: bool) -> None:
        self.results.manifest |= {"format": FORMAT, "finished": finished}
        if self.folder:
            write_whole(self.folder / MANIFEST, json.dumps(self.results.manifest, indent=2) + "\n")

    def close(self) -> None:
        for journal in self._journals.values():
            journal.close()


@contextmanager
def open_store(folder: Path | None) -> Iterator[Store]:
    """Become the folder's only writer. With no folder, results are kept in memory."""
    if folder is None:
        yield Store()
        return
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}") from None
    lock = acquire_lock(folder / ".lock", folder)
    try:
        if not (folder / MANIFEST).exists():
            for name in (*_JOURNALS.values(), *_REPORT_FILES):
                if (folder / name).exists():
                    raise InputError(f"{folder} has a {name} but no {MANIFEST}; use a new folder")
        store = Store(folder)
        try:
            yield store
        finally:
            store.close()
    finally:
        lock.release()
