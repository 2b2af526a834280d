"""The runs as one flat table: a DataFrame for Python, and a CSV file for spreadsheets."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from experiments.analysis.summary import Row, rows_of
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
_TRAILING = ["gap", "blame", "ranked", "formulation_blame", "family"]
COLUMNS = _LEADING + [field.name for field in fields(Run) if field.name not in _LEADING] + _TRAILING
_WHOLE_NUMBERS = (
    "size",
    "count",
    "found",
    "objective",
    "bound",
    "peak_memory_bytes",
    "loops",
    "program_starts",
    "seed",
    "threads",
)
_SPREAD = {"parameters": "parameter_", "options": "option_", "statistics": "statistic_"}  # by their columns' prefixes
# A DataFrame always has these, so that frames from different built-in backends have the same columns.
_USUAL_COUNTERS = {
    f"statistic_{name}"
    for name in (
        *("nodes", "backtracks", "checks", "failures", "branches", "cache_hits", "parts", "splits"),
        *("variables", "constraints", "clauses", "conflicts", "decisions", "propagations", "restarts"),
    )
}
_FRACTIONS = ("gap", "seconds", "build_seconds", "solve_seconds", "cpu_seconds", "timeout", "start_up_seconds")


def _records(rows: Iterable[Row]) -> list[dict[str, Any]]:
    """One for each run, with what the cross-check made of it."""
    records = []
    for row in rows:
        for part in row.parts.values() or [row]:
            for _, cell in sorted(part.cells.items()):
                shared = {
                    "size": row.case.size,
                    "family": row.case.folder,
                    "verdict": row.verdict.verdict,
                    "blame": cell.blame,
                    "ranked": not cell.blame_anywhere and not part.is_doubted,
                    "formulation_blame": row.verdict.blame_of_formulation(part.formulation),
                }
                records += [_own_fields(run) | shared for run in cell.runs]
    return records


def _own_fields(run: Run) -> dict[str, Any]:
    """Each parameter, option and counter also stands under a name of its own."""
    record = vars(run) | {"seconds": run.seconds if run.finished else None, "gap": run.gap}
    for group, prefix in _SPREAD.items():
        record.update({prefix + name: value for name, value in getattr(run, group).items()})
    return record


def _spread_columns(records: Iterable[dict[str, Any]]) -> list[str]:
    return sorted({name for record in records for name in record} - set(COLUMNS))


def data_frame(rows: Iterable[Row]) -> "DataFrame":
    """One row for each run on these instances, in their order."""
    import pandas as pd

    records = _records(rows)
    columns = {}
    spread = {name for name in _spread_columns(records) if not name.startswith(_SPREAD["options"])}
    for name in COLUMNS + sorted(spread | _USUAL_COUNTERS):
        values = [record.get(name) for record in records]
        columns[name] = pd.Series(values, dtype=_column_type(name, values))
    return pd.DataFrame(columns)


def _column_type(name: str, values: Sequence[Any]) -> str | None:
    is_spread = name not in COLUMNS
    kinds = {type(value) for value in values if value is not None}
    if is_spread and kinds == {bool}:
        return "boolean"
    if name in _WHOLE_NUMBERS or (is_spread and kinds <= {int}):  # never floats, which would round a large count
        fits = all(value is None or abs(value) < 2**63 for value in values)
        return "Int64" if fits else "object"
    return "float64" if name in _FRACTIONS else None


def runs_csv(results: Results) -> str:
    """One row for each run and one value in each cell: parameters, options and counters get columns of their own."""
    rows = _records(rows_of(results))
    header = [name for name in COLUMNS if name not in _SPREAD] + _spread_columns(rows)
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
