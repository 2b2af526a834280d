"""The runs as one flat table: a DataFrame for Python, and a CSV file for spreadsheets."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from experiments.analysis.verdict import judge
from experiments.records import Results, Run

if TYPE_CHECKING:
    from pandas import DataFrame

_LEADING = [
    "problem",
    "instance",
    "size",
    "task",
    "backend",
    "repeat",
    "status",
    "count",
    "verdict",
    "seconds",
]
COLUMNS = _LEADING + [field.name for field in fields(Run) if field.name not in _LEADING]
_WHOLE_NUMBERS = ("size", "count", "found", "peak_memory_bytes", "loops")
_TIMES = ("seconds", "build_seconds", "solve_seconds", "cpu_seconds", "timeout")


def _rows(results: Results) -> list[dict[str, Any]]:
    rows = []
    for key, cells in results.runs.items():
        case = results.cases[key]
        shared = {"size": case.size, "verdict": judge(results, case).verdict}
        for backend in sorted(cells):
            rows += [vars(run) | shared | {"seconds": run.seconds if run.finished else None} for run in cells[backend]]
    return rows


def data_frame(results: Results) -> "DataFrame":
    import pandas as pd

    rows = _rows(results)
    columns = {}
    for name in COLUMNS:
        values, kind = [row[name] for row in rows], "float64" if name in _TIMES else None
        if name in _WHOLE_NUMBERS:  # never floats, which would round a large count
            kind = "Int64" if all(value is None or value < 2**63 for value in values) else "object"
        columns[name] = pd.Series(values, dtype=kind)
    return pd.DataFrame(columns)


def runs_csv(results: Results) -> str:
    """One row for each run and one value in each cell: options and counters get columns of their own."""
    rows = _rows(results)
    for row in rows:
        for group, prefix in (("options", "option_"), ("statistics", "statistic_")):
            row.update({prefix + name: value for name, value in row.pop(group).items()})
    plain = [name for name in COLUMNS if name not in ("options", "statistics")]
    header = plain + sorted({name for row in rows for name in row} - set(plain))
    return csv_text(header, ([row.get(name) for name in header] for row in rows))


def csv_text(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header)
    writer.writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(value: Any) -> Any:
    """A spreadsheet runs text that starts like a formula, unless it starts with an apostrophe."""
    if isinstance(value, list | dict):
        return json.dumps(value)
    return f"'{value}" if isinstance(value, str) and re.match(r"\s*[=+\-@]|[\t\r]", value) else value
