"""Pairs of a formulation and a backend, set against each other as backends are."""

from dataclasses import replace

from experiments.analysis.summary import Cell, Row, Series
from experiments.records import cell_name


def paired(series: Series) -> Series:
    """The series with a "backend" such as cpsat [dual] for each pair. Formulations that are in doubt are left out."""
    if len(series.formulations) < 2:
        return series
    rows = [replace(row, cells=_undoubted_cells(row), formulation=None, parts={}) for row in series.rows]
    backends = {cell_name(backend, name): backend for backend in series.backends for name in series.formulations}
    names = [name for name in backends if any(row.attempted_by(name) for row in rows)]
    blame = {name: series.blame[backends[name]] for name in names if backends[name] in series.blame}
    return Series(series.title, rows, names, blame)


def _undoubted_cells(row: Row) -> dict[str, Cell]:
    parts = [part for part in row.parts.values() or [row] if not part.is_doubted]
    return {name: cell for part in parts for name, cell in part.all_cells.items()}


def fastest_cell(row: Row) -> Cell | None:
    """The one with the least median, of all that may be ranked on the instance."""
    solved = [cell for cell in _undoubted_cells(row).values() if cell.solved]
    return min(solved, key=lambda cell: cell.seconds, default=None)


def formulation_in_words(part: Row) -> str:
    if part.case.breaks_symmetry(part.formulation):
        return f"{part.formulation} (breaks symmetry)"
    return part.formulation or ""
