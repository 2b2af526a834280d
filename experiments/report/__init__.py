"""Stored runs as a report: contents.py says what it holds, and one module renders each format."""

from pathlib import Path

from experiments.records import Results


def write_report(results: Results, folder: Path, baseline: str | None = None) -> None:
    """With a `baseline`, each table of times is followed by one of ratios to that backend."""
    from experiments.report import html, latex, markdown
    from experiments.report.contents import contents
    from experiments.report.document import Figure, Table, unfolded
    from experiments.report.plotting import save
    from experiments.report.scoreboard import scores_csv
    from experiments.report.tables import with_ratios
    from experiments.storage.files import cannot_write, write_whole
    from experiments.table import runs_csv

    blocks = contents(results)
    if baseline:
        blocks = list(with_ratios(blocks, baseline))
    figures = [block for block in unfolded(blocks) if isinstance(block, Figure)]
    tables = [block for block in unfolded(blocks) if isinstance(block, Table)]
    try:
        for subfolder in ("figures", "tables"):
            (folder / subfolder).mkdir(exist_ok=True)
        drawings = {figure.name: save(figure, folder / "figures") for figure in figures}
    except OSError as error:
        raise cannot_write(folder / "figures", error) from None
    for table in tables:
        write_whole(folder / "tables" / f"{table.name}.tex", latex.tabulars(table))
    write_whole(folder / "tables.tex", latex.render(tables))
    write_whole(folder / "runs.csv", runs_csv(results))
    write_whole(folder / "scores.csv", scores_csv(results))
    write_whole(folder / "report.md", markdown.render(blocks))
    write_whole(folder / "report.html", html.render(blocks, drawings))
