"""`cpbench diff`: changed answers, then changes in time that the statistics support, then the environment."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from experiments.analysis.changes import DEFAULT_THRESHOLD, Changes, changes_between
from experiments.cli.terminal import Exit, note, show, show_json
from experiments.records import Key
from experiments.report.sentences import ratio_evidence
from experiments.storage.store import read_results
from experiments.units import best_in_words, plural, three_figures
from solvers.errors import InputError

_HEADINGS = {
    "answer": ("Changed answers:", "No answer changed."),
    "time": ("Changes in time:", "No change in time that the statistics support."),
    "status": ("Finished in one folder only:", None),
    "objective": ("Best solutions and bounds, where no optimum was proved:", None),
    "environment": ("Differences in the environment:", "The environment is the same."),
}


def diff(options: Namespace) -> Exit:
    threshold = DEFAULT_THRESHOLD if options.threshold is None else options.threshold
    if not threshold >= 1:
        raise InputError(f"the threshold is a ratio of at least 1, such as 1.2 for 20%, not {threshold:g}")
    changes = changes_between(read_results(Path(options.old)), read_results(Path(options.new)))
    entries = list(_entries(changes, threshold))
    if options.json:
        for record, _ in entries:
            show_json(record)
    else:
        _show_by_kind(entries, bool(changes.compared))
    _show_notes(changes, threshold)
    return Exit.WRONG if changes.answers else Exit.DONE


def _show_by_kind(entries: list[tuple[dict[str, Any], str]], cells_compared: bool) -> None:
    for kind, (heading, nothing) in _HEADINGS.items():
        if lines := [line for record, line in entries if record["kind"] == kind]:
            show(heading, "bad" if kind == "answer" else "best")
            show("\n".join(f"  {line}" for line in lines))
        elif nothing and (cells_compared or kind == "environment"):
            show(nothing)


def _show_notes(changes: Changes, threshold: float) -> None:
    """What could not be judged."""
    note(f"{plural(changes.compared, 'cell')} compared, and {changes.unmatched:,} had no counterpart")
    for backend, why in changes.blamed.items():
        note(f"{backend} is {why}, so its times are not compared")
    for (problem, backend), ratio in changes.times.items():
        if ratio.interval is None and max(ratio.value, 1 / ratio.value) >= threshold:
            took = f"{three_figures(ratio.value)} times as long"
            note(f"{backend} took {took} on {problem}, but one instance is too few to judge")


def _entries(changes: Changes, threshold: float) -> Iterator[tuple[dict[str, Any], str]]:
    """Each change, for a program and for a reader."""
    yield from (_in_one_cell("answer", *change) for change in changes.answers)
    for (problem, backend), ratio in changes.times.items():
        if ratio.differs(threshold):
            record = {"kind": "time", "problem": problem, "backend": backend, "ratio": ratio.value}
            record |= {"interval": ratio.interval, "instances": ratio.pairs}
            record["change"] = "slower" if ratio.value > 1 else "faster"
            line = f"{backend} on {problem} is {record['change']}: it takes {three_figures(ratio.value)} times as long"
            yield record, f"{line} ({ratio_evidence(ratio)})"
    yield from (_in_one_cell("status", *change) for change in changes.statuses)
    for key, backend, *runs in changes.objectives:
        _, line = _in_one_cell("objective", key, backend, *(best_in_words(r.objective, r.bound, r.gap) for r in runs))
        figures = ({"objective": run.objective, "bound": run.bound, "gap": run.gap} for run in runs)
        record, _ = _in_one_cell("objective", key, backend, *figures)
        yield record, line
    for name, old, new in changes.environment:
        yield {"kind": "environment", "name": name, "old": old, "new": new}, f"{name}: {old} -> {new}"


def _in_one_cell(kind: str, key: Key, backend: str | None, old: Any, new: Any) -> tuple[dict[str, Any], str]:
    record = {"kind": kind, **key._asdict(), "backend": backend, "old": old, "new": new}
    where = f"{key.problem} {key.instance}"
    if backend:
        where += f", {backend}"
    return record, f"{where}: {old} -> {new}"
