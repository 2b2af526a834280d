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


def on_formulation(series: Series, name: str) -> Series:
    """The series with the cells of this formulation, and the verdicts of the whole."""
    rows = [replace(row, cells=row.parts[name].cells, formulation=name) for row in series.rows if name in row.parts]
    return replace(series, rows=rows)


def standing_of(series: Series, name: str) -> str:
    """What a reader must know of a formulation before comparing its times, or nothing."""
    verdicts = [row.verdict for row in series.rows]
    blames = {verdict.blame_of_formulation(name) for verdict in verdicts}
    for blame in ("wrong", "disputed"):
        if blame in blames:
            return blame
    if any(name in verdict.unexplained for verdict in verdicts):
        return "in doubt"
    return "breaks symmetry" if any(row.case.breaks_symmetry(name) for row in series.rows) else ""
